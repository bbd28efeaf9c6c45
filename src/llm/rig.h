/* Servers under a meter that follows them: the common start and end of `llm` and `score`. */
#pragma once

#include "llm/target.h"
#include "meter/remote.h"

#define JM_LOAD_REGION "load"

typedef struct {
    const JmTargetOptions *targets;
    guint count;
    int64_t idle_ns;     /* as the meter was told */
    gboolean gpus_named; /* else the meter reads all, and those that no server holds are dropped */
    gboolean unload_first;  /* for a bare baseline, where the server allows */
    gboolean machine_named; /* --sensor names the `joulemark serve` of the servers' machine */
} JmRigOptions;

typedef struct {
    JmHttp *http;
    JmRemote *meter;
    GPtrArray *targets; /* JmTarget */
    json_t *focus;      /* see run/focus.h */
    int followed_pid;
    int64_t idle_ns, start_ns; /* the baseline, as the meter was told it, ended at the start */
    gboolean is_running;
} JmRig;

/* Takes over a meter that has not started. Takes the baseline, starts the run with these further
 * facts, starts or loads what needs it within the region JM_LOAD_REGION, and returns once every
 * server is ready. From then on this process's marks (joulemark.h) go to the run, and Ctrl-C only
 * fails the open requests (os/stop.h).
 *
 * The run is named after the models. Its fact "servers" lists each target's description: "url",
 * "command", "software", "model", "local", "gpus" and the members of jm_model_residence. */
JmRig *jm_rig_open(JmRemote *meter, const JmRigOptions *options, const json_t *facts,
                   GError **error);

/* Stops the servers that it started. A run that was not closed is deleted: it measured nothing. */
void jm_rig_free(JmRig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmRig, jm_rig_free)

static inline JmTarget *jm_rig_target(const JmRig *rig, guint index) {
    return rig->targets->pdata[index];
}

/* Makes this server the meter's workload. The first is that already. */
void jm_rig_follow(JmRig *rig, const JmTarget *target);

/* Takes over the value. */
void jm_rig_add_fact(JmRig *rig, const char *key, json_t *value);

/* The meter's answer to a request of meter/control.h, as JSON; NULL if it has died. */
json_t *jm_rig_ask(JmRig *rig, const char *verb, const char *argument);

/* Ends and saves the run, and returns it. It is "interrupted" after Ctrl-C, else "failed" if there
 * is a `failure`, which becomes a note. */
json_t *jm_rig_close(JmRig *rig, const GError *failure, GError **error);
