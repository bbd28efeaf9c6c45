#include "meter/rank.h"

#include "client/link.h"
#include "client/live.h"
#include "figure/error.h"
#include "meter/node.h"
#include "meter/remote.h"
#include "os/process_identity.h"
#include "store/store.h"

#define PATIENCE_NS JM_METER_PATIENCE_NS
enum { MOST_ATTEMPTS = 20, RETRY_PAUSE_US = 50000, MOST_METERS = JM_MAX_SENSORS };

struct JmRank {
    const JmLaunch *launch;
    GPtrArray *links; /* the node's meter first; the last takes this rank's marks */
    char *marks_path;
};

static const char *job_text(const JmRank *rank, const char *key) {
    return jm_json_get_text(rank->launch->job, key, "");
}

char *jm_rank_job_folder(const JmRank *rank) {
    g_autofree char *root = jm_store_root();
    return g_build_filename(root, job_text(rank, "id"), NULL);
}

char *jm_rank_node_folder(const JmRank *rank) {
    g_autofree char *job = jm_rank_job_folder(rank);
    g_autofree char *node = g_uri_escape_string(job_text(rank, "node"), NULL, FALSE);
    g_autofree char *name = g_strconcat(JM_NODE_PREFIX, node, NULL);
    return g_build_filename(job, name, NULL);
}

static json_t *parse_answer(const char *text, GError **error) {
    json_t *answer = json_loads(text, 0, NULL);
    if (!answer)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "the meter's answer made no sense");
    return answer;
}

/* Only a process in this rank's cgroup and environment can tell. A driver may crash it. */
static json_t *own_sensors(const GPtrArray *options, GError **error) {
    g_autoptr(JmRemote) probe = jm_remote_new(options, error);
    const char *ids = probe ? jm_remote_ask(probe, "sensors", NULL, PATIENCE_NS, error) : NULL;
    return ids ? parse_answer(ids, error) : NULL;
}

/* Of those that several ranks start at once, all but one end again. */
static gboolean start_meter(const JmRank *rank, const GPtrArray *options, const char *door,
                            GError **error) {
    g_autofree char *folder = jm_rank_node_folder(rank);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < options->len; i++)
        g_ptr_array_add(all, g_strdup(options->pdata[i]));
    if (rank->launch->local_size > 1) /* the other ranks may see other GPUs */
        g_ptr_array_add(all, g_strdup("--gpu=all"));
    g_ptr_array_add(all, g_strconcat("--door=", door, NULL));
    g_ptr_array_add(all, g_strconcat("--folder=", folder, NULL));
    g_autoptr(JmRemote) meter = jm_remote_new(all, error);
    return meter != NULL;
}

/* The answer to `join`. A meter that is just ending hangs up, and another is then started. */
static json_t *call_at(JmRank *rank, const GPtrArray *options, const char *place,
                       const json_t *request, int64_t deadline_ns, GError **error) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, place, -1);
    g_autofree char *door = g_strconcat("joulemark-node-", name, NULL);
    g_autofree char *line = jm_json_line(request);
    for (int i = 0; i < MOST_ATTEMPTS && jm_os_now_ns() < deadline_ns; i++) {
        JmLink *link = jm_link_new(jm_os_channel_connect_own(door));
        if (!link && !start_meter(rank, options, door, error))
            return NULL;
        link = link ? link : jm_link_new(jm_os_channel_connect_own(door));
        const char *text;
        if (link &&
            jm_link_ask(link, "join", line, deadline_ns - jm_os_now_ns(), &text) == JM_REPLY_OK) {
            g_ptr_array_add(rank->links, link);
            return parse_answer(text, error);
        }
        g_clear_pointer(&link, jm_link_free);
        g_usleep(RETRY_PAUSE_US);
    }
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "the node's meter does not answer");
    return NULL;
}

/* A helper that cannot be had is missed by the merge, which knows what it was to meter. */
static gboolean join(JmRank *rank, const GPtrArray *options, const char *place, json_t *request,
                     int64_t deadline_ns, GError **error) {
    g_autoptr(json_t) doors = call_at(rank, options, place, request, deadline_ns, error);
    const char *door;
    json_t *sensors;
    json_object_foreach(doors, door, sensors) {
        g_autofree char *further = g_strjoin(" ", place, door, NULL);
        json_object_update_new(
            request, json_pack("{sO sb si}", "sensors", sensors, "helper", TRUE, "local_size", 1));
        if (rank->links->len < MOST_METERS)
            join(rank, options, further, request, deadline_ns, NULL);
    }
    return doors != NULL;
}

static gboolean await_start(JmRank *rank, int64_t deadline_ns, GError **error) {
    for (guint i = 0; i < rank->links->len; i++) {
        const char *text;
        if (jm_link_ask(rank->links->pdata[i], "start", NULL, deadline_ns - jm_os_now_ns(),
                        &text) == JM_REPLY_OK) {
            g_free(rank->marks_path);
            rank->marks_path = g_strdup(text);
        } else if (i == 0) {
            g_set_error_literal(error, JM_ERROR, JM_ERROR_FAILED, text);
            return FALSE;
        }
    }
    return TRUE;
}

JmRank *jm_rank_join(const JmLaunch *launch, const GPtrArray *options, json_t *facts,
                     int64_t idle_ns, GError **error) {
    int64_t deadline_ns = jm_os_now_ns() + JM_GATHERING_NS + MAX(idle_ns, 0) + PATIENCE_NS;
    g_autoptr(json_t) sensors = own_sensors(options, error);
    if (!sensors)
        return NULL;
    g_autoptr(JmRank) rank = g_new(JmRank, 1);
    *rank = (JmRank){launch, g_ptr_array_new_with_free_func((GDestroyNotify)jm_link_free)};
    g_autofree char *space = jm_os_process_space();
    g_autoptr(json_t) request = json_pack(
        "{sO si si ss? si sO sO}", "job", launch->job, "rank", launch->rank, "pid", jm_os_own_pid(),
        "space", space, "local_size", launch->local_size, "sensors", sensors, "facts", facts);
    g_autofree char *place =
        g_strjoin(" ", g_get_user_name(), job_text(rank, "id"), job_text(rank, "node"), NULL);
    return join(rank, options, place, request, deadline_ns, error) &&
                   await_start(rank, deadline_ns, error)
               ? g_steal_pointer(&rank)
               : NULL;
}

void jm_rank_free(JmRank *rank) {
    g_ptr_array_unref(rank->links);
    g_free(rank->marks_path);
    g_free(rank);
}

GStrv jm_rank_environment(const JmRank *rank) {
    return g_environ_setenv(jm_workload_environment(rank->marks_path, job_text(rank, "id")),
                            JM_STEP_VARIABLE, rank->launch->step, TRUE);
}

json_t *jm_rank_leave(JmRank *rank, const JmOutcome *outcome, GError **error) {
    g_autoptr(json_t) end =
        json_pack("{sI ss si ss* sf}", "time_ns", (json_int_t)outcome->time_ns, "status",
                  outcome->status, "exit_status", outcome->exit_status, "signal",
                  *outcome->signal_name ? outcome->signal_name : NULL, "cpu_s", outcome->cpu_s);
    g_autofree char *line = jm_json_line(end);
    const char *text = NULL;
    JmReply reply = JM_REPLY_NONE;
    /* Helpers first, so that all the node's runs are saved when its last rank hears that it is. */
    for (guint i = rank->links->len; i-- > 0;)
        reply = jm_link_ask(rank->links->pdata[i], "leave", line, PATIENCE_NS, &text);
    if (reply == JM_REPLY_OK)
        return json_loads(text, 0, NULL);
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s, so this node's figures are a lower bound",
                text);
    return NULL;
}
