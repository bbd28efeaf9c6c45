#include "llm/rig.h"

#include "client/attachment.h"
#include "figure/error.h"
#include "llm/chat.h"
#include "llm/gpus.h"
#include "llm/residence.h"
#include "os/stop.h"
#include "store/store.h"
#include "trace/redact.h"

#include <glib/gstdio.h>

#define METER_PATIENCE_NS (30 * JM_NS_PER_S)

json_t *jm_rig_ask(JmRig *rig, const char *verb, const char *argument) {
    const char *text = jm_remote_ask(rig->meter, verb, argument, METER_PATIENCE_NS, NULL);
    return text ? json_loads(text, 0, NULL) : NULL;
}

static void tell_meter(JmRig *rig, const char *verb, const char *argument) {
    jm_remote_ask(rig->meter, verb, argument, METER_PATIENCE_NS, NULL);
}

void jm_rig_add_fact(JmRig *rig, const char *key, json_t *value) {
    g_autoptr(json_t) facts = json_pack("{so}", key, value);
    g_autofree char *line = jm_json_line(facts);
    tell_meter(rig, "facts", line);
}

G_GNUC_PRINTF(3, 4)
static void add_note(JmRig *rig, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat(code, " ", g_strdelimit(text, "\r\n", ' '), NULL);
    tell_meter(rig, "note", line);
}

/* The root of all that works for the server: a started one may have helpers beside its listener. */
static int root_pid(const JmTarget *target) {
    return target->service && target->pid ? jm_os_service_pid(target->service) : target->pid;
}

void jm_rig_follow(JmRig *rig, const JmTarget *target) {
    if (!root_pid(target) || root_pid(target) == rig->followed_pid)
        return;
    rig->followed_pid = root_pid(target);
    g_autofree char *pid = g_strdup_printf("%d", rig->followed_pid);
    tell_meter(rig, "follow", pid);
}

/* Servers that run already are reached before the baseline, so that a mistake costs no time. */
static gboolean reach_running(JmRig *rig, const JmRigOptions *options, GError **error) {
    gboolean is_loaded = FALSE;
    for (guint i = 0; i < options->count; i++) {
        JmTarget *target = jm_target_new(rig->http, &options->targets[i], error);
        if (!target)
            return FALSE;
        g_ptr_array_add(rig->targets, target);
        if (target->options.command)
            continue;
        if (!jm_target_reach(target, error))
            return FALSE;
        if (options->unload_first && !target->remote)
            jm_model_unload(target->server);
        is_loaded |= !jm_model_is_unloaded(target->server);
    }
    json_object_set_new(rig->focus, "loaded", json_boolean(is_loaded));
    jm_rig_follow(rig, jm_rig_target(rig, 0));
    return TRUE;
}

static gboolean start_run(JmRig *rig, const JmRigOptions *options, const json_t *facts,
                          GError **error) {
    jm_rig_add_fact(rig, "focus", json_incref(rig->focus));
    rig->is_running = jm_remote_start(rig->meter, facts, options->idle_ns, error);
    rig->idle_ns = options->idle_ns;
    rig->start_ns = jm_os_now_ns();
    if (!rig->is_running)
        return FALSE;
    g_auto(GStrv) environment = jm_remote_environment(rig->meter);
    JmMarksStatus status = jm_marks_attach(g_environ_getenv(environment, "JOULEMARK_MARKS"));
    if (status != JM_MARKS_METERED)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "the meter cannot take marks");
    return status == JM_MARKS_METERED;
}

static gboolean load(JmTarget *target, GError **error) {
    if (!target->options.command && !jm_model_is_unloaded(target->server))
        return TRUE;
    jm_begin(JM_LOAD_REGION);
    gboolean is_ready = (!target->options.command || jm_target_reach(target, error)) &&
                        jm_model_load(target->server, error);
    jm_end(JM_LOAD_REGION, 0);
    return is_ready;
}

static json_t *select_gpus(const json_t *gpus, json_type held) {
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(gpus); i++)
        if (json_typeof(json_object_get(json_array_get(gpus, i), "held")) == held)
            json_array_append(chosen, json_array_get(gpus, i));
    return chosen;
}

static void describe(JmTarget *target, const json_t *gpus) {
    const JmServer *server = target->server;
    g_autofree char *command =
        target->options.command ? jm_redact_text(target->options.command) : NULL;
    json_decref(target->description);
    target->description =
        json_pack("{ss ss? ss ss sb so}", "url", server->shown_url, "command", command, "software",
                  server->dialect->name, "model", server->model, "local", !target->remote, "gpus",
                  select_gpus(gpus, JSON_TRUE));
    json_object_update_new(
        target->description,
        jm_model_residence(target, json_object_get(target->description, "gpus")));
}

static gboolean holds_a_gpu(const JmTarget *target) {
    return json_array_size(json_object_get(target->description, "gpus")) > 0;
}

static gboolean is_placed(const JmTarget *target) {
    return holds_a_gpu(target) || jm_json_get_number(target->description, "gpu_share", 1) == 0;
}

/* Returns every GPU. */
static json_t *look_for(JmTarget *target, gboolean must_tell) {
    if (jm_model_is_unloaded(target->server)) /* a later model has taken its place */
        jm_model_load(target->server, NULL);
    json_t *gpus = target->remote ? json_array() : jm_gpus_held_by(root_pid(target));
    describe(target, gpus);
    if (!must_tell || json_array_size(gpus) < 2 || is_placed(target) || !target->pid)
        return gpus;
    /* Some servers load on their first request. */
    JmAnswer *answer =
        jm_chat_ask(target->server, &(JmChat){.prompt = "Hello", .max_tokens = 1}, NULL);
    g_clear_pointer(&answer, jm_answer_free);
    json_decref(gpus);
    gpus = jm_gpus_held_by(root_pid(target));
    describe(target, gpus);
    return gpus;
}

static gboolean holds(const JmTarget *target, const json_t *gpu) {
    const json_t *held = json_object_get(target->description, "gpus");
    for (size_t i = 0; i < json_array_size(held); i++)
        if (json_equal(json_object_get(json_array_get(held, i), "id"), json_object_get(gpu, "id")))
            return TRUE;
    return FALSE;
}

static guint count_holders(const JmRig *rig, const json_t *gpu) {
    guint count = 0;
    for (guint i = 0; i < rig->targets->len; i++)
        count += holds(jm_rig_target(rig, i), gpu);
    return count;
}

static gboolean focus_on_gpus(JmRig *rig, gboolean gpus_named, GError **error) {
    g_autoptr(json_t) all = json_array();
    for (guint i = 0; i < rig->targets->len; i++) {
        JmTarget *target = jm_rig_target(rig, i);
        g_autoptr(json_t) gpus = look_for(target, !gpus_named);
        if (gpus_named || json_array_size(gpus) < 2)
            continue;
        if (!is_placed(target)) {
            g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                        "cannot tell which of the %zu GPUs %s uses; name them with --gpu, or give "
                        "--gpu none if it runs on the CPU",
                        json_array_size(gpus), target->server->shown_url);
            return FALSE;
        }
        json_array_clear(all);
        json_array_extend(all, gpus);
    }
    json_t *left_out = json_array();
    gboolean are_apart = FALSE;
    for (size_t i = 0; i < json_array_size(all); i++) {
        guint holders = count_holders(rig, json_array_get(all, i));
        if (holders == 0)
            json_array_append(left_out, json_object_get(json_array_get(all, i), "id"));
        are_apart |= holders > 0 && holders < rig->targets->len;
    }
    json_object_set_new(rig->focus, "left_out", left_out);
    if (are_apart)
        g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                    "the servers hold different GPUs, so each would be charged the other's idle "
                    "draw; measure each alone and use 'joulemark compare', or count all for both "
                    "with --gpu all");
    return !are_apart;
}

static void focus_on_processes(JmRig *rig, gboolean machine_named) {
    json_object_set_new(rig->focus, "cpu", json_string("tree"));
    for (guint i = 0; i < rig->targets->len; i++) {
        const JmTarget *target = jm_rig_target(rig, i);
        if (target->remote && !machine_named) {
            g_autofree char *why =
                g_strdup_printf("%s %s, which no sensor here sees; run joulemark on that machine, "
                                "or name its meter or its `joulemark serve` with --sensor (with "
                                ",remote if that is on this kernel and at a loopback address)",
                                target->server->shown_url, target->remote);
            json_object_set_new(rig->focus, "unseen", jm_json_text(why));
        } else if (!target->pid) {
            json_object_set_new(rig->focus, "cpu", json_string("machine"));
        }
    }
}

static void record_servers(JmRig *rig) {
    json_t *servers = json_array();
    g_autoptr(GString) name = g_string_new(NULL);
    const JmTarget *first = jm_rig_target(rig, 0);
    for (guint i = 0; i < rig->targets->len; i++) {
        const JmTarget *target = jm_rig_target(rig, i);
        json_array_append(servers, target->description);
        if (i == 0 || !g_str_equal(target->server->model, first->server->model))
            g_string_append_printf(name, "%s%s", i ? " vs " : "", target->server->model);
    }
    jm_rig_add_fact(rig, "name", jm_json_text(name->str));
    jm_rig_add_fact(rig, "servers", servers);
    jm_rig_add_fact(rig, "focus", json_incref(rig->focus));
}

/* A second baseline would replace a first that was loaded too, as under a desktop. */
static void take_loaded_baseline(JmRig *rig) {
    g_autoptr(json_t) run = jm_rig_ask(rig, "result", NULL);
    if (!g_str_equal(jm_json_get_text(json_object_get(run, "idle"), "state", ""), "bare") ||
        !(jm_boundary_from_json(json_object_get(json_object_get(run, "idle"), "boundary")) &
          JM_BOUNDARY_GPU_BOARD))
        return;
    tell_meter(rig, "idle", NULL);
}

JmRig *jm_rig_open(JmRemote *meter, const JmRigOptions *options, const json_t *facts,
                   GError **error) {
    jm_os_stop_hold();
    g_autoptr(JmRig) rig = g_new(JmRig, 1);
    *rig = (JmRig){jm_http_new(error), meter,
                   g_ptr_array_new_with_free_func((GDestroyNotify)jm_target_free), json_object()};
    if (!rig->http || !reach_running(rig, options, error) || !start_run(rig, options, facts, error))
        return NULL;
    for (guint i = 0; i < rig->targets->len; i++)
        if (!load(jm_rig_target(rig, i), error))
            return NULL;
    if (!focus_on_gpus(rig, options->gpus_named, error))
        return NULL;
    focus_on_processes(rig, options->machine_named);
    record_servers(rig);
    jm_rig_follow(rig, jm_rig_target(rig, 0));
    if (options->idle_ns != 0)
        take_loaded_baseline(rig);
    return g_steal_pointer(&rig);
}

json_t *jm_rig_close(JmRig *rig, const GError *failure, GError **error) {
    gboolean is_interrupted = jm_os_stop_is_asked(), rescued;
    if (failure && !is_interrupted)
        add_note(rig, "failed", "It stopped early: %s.", failure->message);
    const char *status = is_interrupted ? "interrupted" : failure ? "failed" : "complete";
    JmOutcome outcome = {jm_os_now_ns(), status, .signal_name = ""};
    rig->is_running = FALSE;
    return jm_remote_stop(rig->meter, &outcome, &rescued, error);
}

static void discard_run(JmRig *rig) {
    const char *answer = jm_remote_ask(rig->meter, "folder", NULL, METER_PATIENCE_NS, NULL);
    g_autofree char *folder = answer && *answer ? g_uri_unescape_string(answer, NULL) : NULL;
    json_decref(jm_rig_close(rig, NULL, NULL));
    if (!folder)
        return;
    g_autofree char *trace = g_build_filename(folder, JM_TRACE_FILE, NULL);
    g_autofree char *result = g_build_filename(folder, JM_RESULT_FILE, NULL);
    g_remove(result);
    g_remove(trace);
    g_rmdir(folder);
}

void jm_rig_free(JmRig *rig) {
    if (rig->is_running)
        discard_run(rig);
    jm_marks_detach();
    jm_remote_free(rig->meter);
    g_clear_pointer(&rig->http, jm_http_free);
    g_ptr_array_unref(rig->targets);
    json_decref(rig->focus);
    g_free(rig);
}
