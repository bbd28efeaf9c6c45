/* The meter: reads the sensors and takes in the marks of one run, on behalf of its parent process.
 * It does so only while one of these calls is under way, so its owner keeps it turning. */
#pragma once

#include "run/run.h"

typedef struct {
    const char *name; /* of the run; NULL leaves it to the facts */
    const char *gpus; /* --gpu, or NULL */
    double tdp_w;     /* --tdp, or 0 */
    int64_t idle_ns;  /* the baseline's length: JM_BASELINE_AUTO, or 0 for none */
    JmAccounting accounting;
    void (*warn)(const char *message); /* for what the user should hear of before the end */
    GStrv sensors;                     /* the values of --sensor, or NULL */
    const char *cgroup; /* the folder of one that is the workload, whatever is followed; or NULL */
    char *(*view)(json_t *result, const char *format); /* renders one for a client; or NULL */
} JmMeterOptions;

/* How the work ended. */
typedef struct {
    int64_t time_ns;
    const char *status; /* "complete", "failed" or "interrupted" */
    int exit_status;
    double cpu_s;            /* of the processes that the parent reaped, which it knows exactly */
    const char *signal_name; /* or empty */
} JmOutcome;

JmRecord jm_outcome_record(const JmOutcome *outcome);

typedef enum { JM_METER_NEW, JM_METER_RUNNING, JM_METER_STOPPED } JmMeterPhase;

typedef struct JmMeter JmMeter;

/* Opens the sensors. Borrows the options. */
JmMeter *jm_meter_new(const JmMeterOptions *options, GError **error);

/* FALSE if a thread is stuck inside a driver, so that the process must end without clean-up. */
gboolean jm_meter_close(JmMeter *meter);

/* Adds each member of the object to the run's provenance. */
void jm_meter_add_facts(JmMeter *meter, json_t *facts);
void jm_meter_add_note(JmMeter *meter, const char *code, const char *text);

/* From now on the workload is this process with its descendants, instead of the parent's
 * descendants: the parent itself, or a server. Their CPU time is the estimate's, and they are not
 * "other processes" on a device. FALSE if there is no such process. */
gboolean jm_meter_follow(JmMeter *meter, int pid);

/* Follows the parent, and records its command. */
void jm_meter_embed(JmMeter *meter);

/* For a node's meter: it has no parent to outlast, and the workload is its ranks' descendants. The
 * other two are as for the tree clock. */
void jm_meter_disown(JmMeter *meter);
int jm_meter_add_rank(JmMeter *meter, int pid);
void jm_meter_settle_rank(JmMeter *meter, int index, double cpu_s);

/* A list of the power sensors' ids. */
json_t *jm_meter_sensor_ids(const JmMeter *meter);

/* Takes the baseline and starts the run. FALSE if the parent died or hurried it first. */
gboolean jm_meter_start(JmMeter *meter);
JmMeterPhase jm_meter_phase(const JmMeter *meter);

/* As the options' `view` has it; NULL if that does not know the format. */
char *jm_meter_view(const JmMeter *meter, json_t *result, const char *format);

/* The value for JOULEMARK_MARKS, and the run's folder. Either is NULL if it could not be made. */
const char *jm_meter_marks_path(const JmMeter *meter);
const char *jm_meter_folder(const JmMeter *meter);

/* Does what is due, and sleeps until more is or jm_meter_wake is called. FALSE once the parent has
 * died. */
gboolean jm_meter_turn(JmMeter *meter);

/* Safe from any thread. */
void jm_meter_wake(JmMeter *meter);

/* Takes in the marks up to time_ns, which has gone by, and turns until every sensor's readings
 * reach past it: two ticks at most. Returns at once for a time up to jm_meter_horizon_ns. */
void jm_meter_settle(JmMeter *meter, int64_t time_ns);
int64_t jm_meter_horizon_ns(const JmMeter *meter);

/* Settles, and returns one entry of the result's "regions": the whole region, or its spans within
 * the window, whose times are those of jm_os_now_ns(). Works after jm_meter_stop too. */
json_t *jm_meter_region(JmMeter *meter, const char *name, const JmWindow *window);

/* Takes a further baseline, of this length or JM_BASELINE_AUTO. It is loaded if a process is on the
 * device. A run keeps its first bare baseline and its latest loaded one. */
void jm_meter_idle(JmMeter *meter, int64_t length_ns);

/* For a bench. Takes a further baseline as the first was taken, if one was. */
void jm_meter_idle_again(JmMeter *meter);

/* Takes in the marks so far, and adds the record after them, dated now. Prompt sensors are read for
 * this instant, and no other is waited for. */
void jm_meter_add_record(JmMeter *meter, JmRecord added);

/* Parts one command of a series from the next, as jm_intake_turn_over does. cpu_s is that of all
 * that the parent has reaped. Returns the lap that ends here: its "time_ns", and its "metrics",
 * each name or name[item] with its latest value, or null if any of its values was left out. */
json_t *jm_meter_lap(JmMeter *meter, double cpu_s, const char *region);

/* jm_run_builder_costs, as far as the readings have come. */
json_t *jm_meter_costs(JmMeter *meter, gboolean timed);

/* Gives up any further baseline, also one under way. Safe from any thread. */
void jm_meter_hurry(JmMeter *meter);

/* The run as far as the readings have come. */
json_t *jm_meter_result(JmMeter *meter);

/* Only its "duration_s" and "energy". */
json_t *jm_meter_totals(JmMeter *meter);

/* Has the next two return the run as jm_run_builder_abridged does. They still save all of it. */
void jm_meter_abridge(JmMeter *meter);

/* Saves a run that has stopped once more, with the facts added since, and returns it. */
json_t *jm_meter_save(JmMeter *meter);

/* Waits for the readings that close the run, saves it and returns it. */
json_t *jm_meter_stop(JmMeter *meter, const JmOutcome *outcome);
