/* What a trace says about a sensor: all that is needed to turn its readings into figures. */
#pragma once

#include "figure/boundary.h"
#include "figure/json.h"

typedef enum {
    JM_ROLE_PART,  /* adds to the run's energy; no two parts overlap */
    JM_ROLE_WHOLE, /* overlaps the parts, so it stands beside their sum */
    /* CPU clocks count CPU seconds, not joules, and feed the estimate. */
    JM_ROLE_TREE_CLOCK,    /* the workload's process tree */
    JM_ROLE_MACHINE_CLOCK, /* every process of the machine */
} JmRole;

/* A number that is not known is 0. */
typedef struct {
    char *id;     /* the device, stable between runs: "GPU-<uuid>", "package-0" */
    char *name;   /* "NVIDIA H100 80GB HBM3" */
    char *method; /* "energy counter", "integrated power", "RAPL (powercap)" */
    JmBoundary boundary;
    JmRole role;
    double bias;    /* typical relative error of the sensor itself: 0.05 */
    double limit_w; /* the most that the device is set to draw */
    /* A gauge's sample is the mean power over gauge_window_s, ending gauge_lag_s before its stamp.
     * These are the back end's best knowledge; a fit against the counter may refine them. */
    double gauge_window_s, gauge_lag_s;
    /* Standard deviations, where this kind of sensor has been measured, and else 0: of that lag
     * between devices, and of one sample's time. */
    double gauge_lag_doubt_s, gauge_jitter_s;
    json_t *facts; /* an object of provenance: driver, power limit, index, "shared" */
} JmSensorInfo;

void jm_sensor_info_clear(JmSensorInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JmSensorInfo, jm_sensor_info_clear)

gboolean jm_sensor_info_is_clock(const JmSensorInfo *info);

json_t *jm_sensor_info_to_json(const JmSensorInfo *info);

/* Fills an empty info from the text of a SENSOR record. */
gboolean jm_sensor_info_parse(JmSensorInfo *info, const char *text, GError **error);
