/* The driver's buffer of power samples, turned into a stream. Its stamps are wall-clock time, which
 * can step either way; each sample comes out once, in order, on the clock of jm_os_now_ns(). */
#pragma once

#include "sensor/beat.h"
#include "sensor/nvml_library.h"
#include "sensor/sensor.h"

/* Starts as all zero but for the period and keeps_beat. */
typedef struct {
    JmBeat beat;
    gboolean keeps_beat; /* known of this kind of card; any other's stamps are believed */
    int64_t offset_ns;   /* from the stamps to our clock, as it was for the newest sample */
    uint64_t newest_us;
    int64_t newest_ns;
} JmNvmlRing;

typedef struct {
    const JmNvmlSample *samples; /* oldest first, in milliwatts */
    unsigned count;
    int type;
    int64_t now_ns;    /* after the driver answered */
    int64_t offset_ns; /* our clock less the wall clock, at present */
} JmNvmlBatch;

/* States how the samples follow the power. */
void jm_nvml_ring_describe(JmSensorInfo *info, gboolean is_hopper);

/* The usual step between a batch's samples, or 0 if it shows none. */
int64_t jm_nvml_ring_period_ns(const JmNvmlBatch *batch);

/* The stamp after which to ask the driver for samples. */
uint64_t jm_nvml_ring_cursor_us(const JmNvmlRing *ring, int64_t offset_ns);

/* Appends the batch's new samples as JmSamples. */
void jm_nvml_ring_take(JmNvmlRing *ring, const JmNvmlBatch *batch, GArray *samples);
