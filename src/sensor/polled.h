/* A meter that is slow to answer or to refresh, as a sensor. A thread of its own asks it, no more
 * often than is useful, and the sensor gives the latest answer at once. */
#pragma once

#include "sensor/habits.h"
#include "sensor/sensor.h"

#include <stdatomic.h>

typedef struct JmProbe JmProbe;

/* A back end's own struct starts with this. */
struct JmProbe {
    /* Sets what the meter shows, of a readout that comes as NaN. A JM_ERROR_USAGE, such as a wrong
     * password, ends the asking for good. */
    gboolean (*ask)(JmProbe *probe, JmReadout *readout, GError **error);
    void (*close)(JmProbe *probe); /* releases what it holds, but not itself; or NULL */
    double least_interval_s;       /* between questions */
    double refresh_s;              /* assumed until the meter's own has been seen */
    _Atomic int64_t deadline_ns;   /* 0 if there is none; see jm_probe_must_end */
};

void jm_probe_free(JmProbe *probe);

/* Whether a question under way is to be given up. A probe that waits looks ten times a second. */
gboolean jm_probe_must_end(const JmProbe *probe);

/* Takes over the probe and asks it once, which must succeed. The sensor is a gauge if the meter
 * shows power, else a counter. The caller describes it further. `refresh_s` is 0 unless known. */
JmSensor *jm_polled_sensor_new(JmProbe *probe, double refresh_s, GError **error);
