#include "cli/llm_servers.h"

#include "cli/options.h"
#include "figure/error.h"
#include "http/url.h"
#include "meter/provenance.h"
#include "sensor/named.h"

/* A laptop's CPU may take minutes over a long prompt, and vLLM as long to start. */
enum { DEFAULT_TIMEOUT_S = 600, LONGEST_TIMEOUT_S = 86400, MOST_TARGETS = 16 };

void jm_cli_servers_init(JmCliServers *s) {
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    *s = (JmCliServers){{
        {"url", 0, 0, texts, (void *)&s->urls, "An OpenAI-compatible server", "URL"},
        {"serve", 0, 0, texts, (void *)&s->commands,
         "Start the server with this shell line, and stop it at the end", "COMMAND"},
        {"model", 0, 0, texts, (void *)&s->models, "The model, if the server lists several", "ID"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, (void *)&s->timeout,
         "Give up on a server that loads or is silent for this long (default: 600)", "SECONDS"},
    }};
    jm_cli_metering_init(&s->metering);
    s->targets = g_array_new(FALSE, FALSE, sizeof(JmTargetOptions));
}

void jm_cli_servers_clear(JmCliServers *s) {
    jm_cli_metering_clear(&s->metering);
    g_strfreev(s->urls);
    g_strfreev(s->commands);
    g_strfreev(s->models);
    g_free(s->timeout);
    g_clear_pointer(&s->targets, g_array_unref);
}

static guint length(GStrv list) {
    return list ? g_strv_length(list) : 0;
}

/* One value serves every target. */
static const char *value_for(GStrv list, guint index) {
    return list ? list[length(list) == 1 ? 0 : index] : NULL;
}

static const char *find_fault(const JmCliServers *s, guint count) {
    guint urls = length(s->urls), commands = length(s->commands), models = length(s->models);
    if (urls + commands == 0)
        return "name a server: --url http://localhost:8080, or --serve 'llama-server -m "
               "model.gguf'";
    if (commands && urls && urls != commands)
        return "beside --serve, --url says where that server will listen: give one for each, or "
               "none";
    if (commands && models > commands)
        return "each --serve takes one --model";
    if ((urls > 1 && urls != count) || (models > 1 && models != count))
        return "give one --model for all the servers, or one for each";
    return count > MOST_TARGETS ? "at most 16 servers can be compared at once" : NULL;
}

gboolean jm_cli_servers_finish(JmCliServers *s, GError **error) {
    guint count = MAX(length(s->urls), MAX(length(s->commands), length(s->models)));
    const char *fault = find_fault(s, count);
    if (fault) {
        g_set_error_literal(error, JM_ERROR, JM_ERROR_USAGE, fault);
        return FALSE;
    }
    double timeout_s = DEFAULT_TIMEOUT_S;
    if (!jm_cli_number("--timeout", s->timeout, "s", 0.1, LONGEST_TIMEOUT_S, &timeout_s, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        JmTargetOptions target = {value_for(s->urls, i), value_for(s->commands, i),
                                  value_for(s->models, i), (int64_t)(timeout_s * JM_NS_PER_S)};
        g_array_append_val(s->targets, target);
    }
    s->metering.takes_display &= count == 1;
    return jm_cli_metering_finish(&s->metering, error);
}

static json_t *command_facts(char **argv) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "joulemark");
    for (; *argv; argv++)
        g_strv_builder_add(builder, *argv);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return jm_provenance_of_command((const char **)words);
}

/* A container reaches its host, or its neighbour, by an address that looks like another machine's.
 * A `serve` on loopback is more likely this machine's RAPL than the meter of a distant server. */
static gboolean names_their_machine(GStrv sensors) {
    for (; sensors && *sensors; sensors++) {
        g_autoptr(JmSpec) spec = jm_named_parse(*sensors, NULL);
        g_autoptr(GUri) url =
            spec && spec->kind == &jm_served_kind ? jm_url_parse(spec->target, NULL) : NULL;
        if (url && !jm_url_is_loopback(url))
            return TRUE;
    }
    return FALSE;
}

JmRig *jm_cli_servers_open(JmCliServers *s, char **argv, gboolean unload_first, GError **error) {
    JmRigOptions options = {(JmTargetOptions *)(void *)s->targets->data,
                            s->targets->len,
                            s->metering.options.idle_ns,
                            s->metering.gpus != NULL,
                            unload_first,
                            names_their_machine(s->metering.sensors)};
    /* This process's CUDA_VISIBLE_DEVICES need not be the server's. */
    if (!options.gpus_named)
        s->metering.gpus = g_strdup("all");
    JmRemote *meter = jm_cli_metering_spawn(&s->metering, error);
    g_autoptr(json_t) facts = command_facts(argv);
    return meter ? jm_rig_open(meter, &options, facts, error) : NULL;
}
