/* Decides when to read one sensor, and turns what it reads into records: every reading near a mark,
 * one summary a second elsewhere. It owns no thread and never sleeps; the caller steps it, and
 * makes all calls on one sampler from one thread at a time. */
#pragma once

#include "sampler/world.h"
#include "sensor/sensor.h"
#include "trace/record.h"

typedef struct JmSampler JmSampler;

/* Borrows the sensor, and writes COUNTER, GAUGE, GAP, STATE and NOTE records for it. */
JmSampler *jm_sampler_new(JmSensor *sensor, int index, JmWorld world, JmSink sink);
void jm_sampler_free(JmSampler *sampler);

/* Does what is due and returns when to call again. An early call is harmless. */
int64_t jm_sampler_step(JmSampler *sampler);

/* Whether work may start: a first reading is on record, or waiting longer would not help. */
gboolean jm_sampler_is_ready(const JmSampler *sampler);

/* Asks for records that reach past time_ns, which has only just gone by, as soon as the sensor can
 * give them. A prompt sensor is read within this call and its reading is dated time_ns, so that a
 * run's ends need no splitting; any other needs steps. */
void jm_sampler_request(JmSampler *sampler, int64_t time_ns);

/* Whether the latest request is met, or never will be. */
gboolean jm_sampler_is_settled(const JmSampler *sampler);
