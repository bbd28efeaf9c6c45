/* What the meter's three files share: meter.c opens and closes a run, turning.c keeps the readings
 * and marks coming, and idle.c takes baselines. */
#pragma once

#include "intake/intake.h"
#include "meter/meter.h"
#include "meter/recorder.h"
#include "meter/station.h"
#include "meter/workload.h"
#include "sampler/baseline.h"

#include <stdatomic.h>

/* An end that is this fresh is dated now, together with the prompt sensors' last readings. */
#define JM_METER_FRESH_NS (10 * JM_NS_PER_MS)

struct JmMeter {
    const JmMeterOptions *options;
    JmWorkload workload;
    JmSurvey *survey; /* its sensors, then the CPU clocks */
    guint power_sensor_count;
    GPtrArray *stations; /* one for each sensor, from the start on */
    JmInbox *inbox;
    JmIntake *intake; /* NULL if there is no place for its file */
    JmRecorder *recorder;
    JmBaseline *baseline; /* while one is being taken */
    json_t *lap_metrics;  /* NULL before the first lap */
    JmMeterPhase phase;
    gboolean is_saved;
    /* The latest START, STOP or settling; INT64_MAX while every reading is wanted. */
    _Atomic int64_t own_mark_ns;
    atomic_bool is_hurried;
};

static inline JmSensor *jm_meter_sensor(const JmMeter *meter, guint index) {
    return meter->survey->sensors->pdata[index];
}

/* The sink of all records; the context is the meter. */
void jm_meter_record(void *context, const JmRecord *record);

void jm_meter_open_stations(JmMeter *meter);

/* Does what is due. Returns when there will be more to do. */
int64_t jm_meter_work(JmMeter *meter);

/* Turns until every station says yes, and notes those that keep it waiting too long. */
void jm_meter_await(JmMeter *meter, gboolean (*is_done)(JmStation *));

/* The time of a mark of the meter's own, made now. Prompt sensors are read for that instant. */
int64_t jm_meter_mark_now(JmMeter *meter);

/* The baseline gets all records from its beginning on. Taking it turns until it is done. */
void jm_meter_begin_baseline(JmMeter *meter, int64_t length_ns);
void jm_meter_take_baseline(JmMeter *meter);
