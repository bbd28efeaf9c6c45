/* A source of readings. Each back end fills one table of callbacks, and the meter never asks a back
 * end's name: a callback that is NULL is a capability that the sensor lacks. */
#pragma once

#include "trace/cadence.h"
#include "trace/record.h"
#include "trace/sensor_info.h"

typedef enum {
    JM_READ_OK,
    JM_READ_SKIPPED, /* nothing usable this time; the next read may work */
    JM_READ_LOST,    /* the device is gone for good */
} JmRead;

typedef struct {
    int64_t time_ns; /* on the clock of jm_os_now_ns() */
    double power_w;
} JmSample;

enum { JM_MAX_DEVICE_PROCESSES = 64 };

typedef struct {
    double temperature_c; /* NaN if unknown */
    char throttled[96];   /* reasons with commas between them, such as "power cap"; or empty */
    int process_count;    /* -1 if unknown */
    gboolean is_awake;    /* no process is on it, but its clocks are up */
    int pids[JM_MAX_DEVICE_PROCESSES];
    guint64 memory_bytes[JM_MAX_DEVICE_PROCESSES]; /* that each holds; 0 if unknown */
    double busy[JM_MAX_DEVICE_PROCESSES];          /* the fraction of the time, from read_use */
} JmDeviceState;

typedef struct JmSensor JmSensor;

struct JmSensor {
    JmSensorInfo info;

    /* The counter as the hardware has it, in joules (CPU seconds for a clock): it may wrap, dip or
     * restart. */
    JmRead (*read_counter)(JmSensor *sensor, double *raw);
    /* Appends the JmSamples that are new since the last call, oldest first. */
    JmRead (*read_gauge)(JmSensor *sensor, GArray *samples);
    JmRead (*read_state)(JmSensor *sensor, JmDeviceState *state);
    /* Adds to a state how busy each of its processes kept the device over the last span_ns. */
    JmRead (*read_use)(JmSensor *sensor, int64_t span_ns, JmDeviceState *state);
    /* For a meter that holds each value for a while. Safe from any thread. */
    JmCadence (*read_cadence)(JmSensor *sensor);
    /* In place of all those, for a sensor that another meter samples: its records since the last
     * call, dated by this machine's clock. */
    JmRead (*read_records)(JmSensor *sensor, JmSink sink);
    /* Releases what the back end holds, but not info or the sensor's own memory. */
    void (*close)(JmSensor *sensor);

    double wrap_j;          /* the counter's range; 0 if it does not wrap or that is unknown */
    double gauge_history_s; /* how far back read_gauge reaches; 0 if it gives only the present */
    /* A prompt sensor answers in microseconds with a value that is current. The others are costly
     * or latch on a clock of their own: they get a thread, and their ticks are tracked. */
    gboolean prompt;
    char problem[256]; /* why the latest read was not OK, set by the back end */
};

void jm_sensor_free(JmSensor *sensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmSensor, jm_sensor_free)

/* Hardware that has no readable sensor, or that was left out. */
typedef struct {
    char *name;
    JmBoundary boundary;
    char *reason;
    char *fix;         /* exact commands, with what they expose; NULL if nothing would help */
    gboolean left_out; /* excluded on purpose, so the work is not expected to run there */
} JmBlindSpot;

typedef struct {
    const char *sysfs;           /* "/sys", or JOULEMARK_SYSFS */
    const char *gpus;            /* --gpu: indices or UUIDs with commas between them; or NULL */
    const char *visible_devices; /* CUDA_VISIBLE_DEVICES, or NULL if unset */
    const char *device_order;    /* CUDA_DEVICE_ORDER, or NULL if unset */
    const char *rocr_devices;    /* ROCR_VISIBLE_DEVICES, likewise */
    const char *hip_devices;     /* HIP_VISIBLE_DEVICES, likewise */
    GStrv named;                 /* the values of --sensor, or NULL */
} JmSensorQuery;

typedef struct {
    GPtrArray *sensors;     /* JmSensor, open and proven readable */
    GPtrArray *clocks;      /* JmSensor: the CPU clocks of served machines, for their estimate */
    GPtrArray *blind_spots; /* JmBlindSpot */
    GPtrArray *warnings;    /* sentences, such as that a GPU index is ambiguous */
} JmSurvey;

/* The query of --gpu and --sensor, which may be NULL, with the rest from the environment. */
JmSensorQuery jm_sensor_query(const char *gpus, char **named);

/* Asks every back end. Fails only if the query names a GPU or a meter that is not there
 * (JM_ERROR_USAGE). */
JmSurvey *jm_survey_new(const JmSensorQuery *query, GError **error);
void jm_survey_free(JmSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmSurvey, jm_survey_free)

/* An array of {"name", "boundary", "reason", "fix", "left_out"}; the run's fact "blind_spots". */
json_t *jm_survey_blind_spots_json(const JmSurvey *survey);
