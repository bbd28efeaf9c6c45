#include "model/fit.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/style.h"
#include "figure/error.h"
#include "meter/provenance.h"
#include "model/size.h"
#include "report/fit_text.h"
#include "sensor/sensor.h"
#include "store/store.h"
#include "trace/redact.h"

#include <math.h>

typedef struct {
    char *params, *memory, *gpus, *precision, *context, *sequences, *kv_precision, *name,
        *json_path;
} Options;

static void clear_options(Options *options) {
    char *all[] = {options->params,       options->memory,  options->gpus,
                   options->precision,    options->context, options->sequences,
                   options->kv_precision, options->name,    options->json_path};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        g_free(all[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static gboolean parse_precision(const char *option, const char *text, const JmPrecision **precision,
                                GError **error) {
    if (!text || (*precision = jm_precision_named(text)))
        return TRUE;
    g_set_error(
        error, JM_ERROR, JM_ERROR_USAGE,
        "%s takes f32, f16, bf16, f8, int8, int4 or one GGUF type such as q8_0 or q4_k, not '%s'",
        option, text);
    return FALSE;
}

static gboolean parse_query(const Options *options, JmFitQuery *query, GError **error) {
    return parse_precision("--precision", options->precision, &query->precision, error) &&
           parse_precision("--kv-precision", options->kv_precision, &query->cache_precision,
                           error) &&
           jm_size_parse_tokens("--context", options->context, &query->context, error) &&
           jm_cli_number("--sequences", options->sequences, "", 1, 1e6, &query->sequences, error) &&
           (query->sequences == floor(query->sequences) ||
            jm_refuse(error, "--sequences takes a whole number")) &&
           jm_cli_check_output(options->json_path, error);
}

static void add_device(GArray *devices, const char *name, double memory_bytes) {
    JmFitDevice device = {g_intern_string(name), memory_bytes};
    g_array_append_val(devices, device);
}

/* Each GPU that a workload would see, and then all of them together. */
static gboolean add_gpus(GArray *devices, const char *chosen, GError **error) {
    JmSensorQuery query = jm_sensor_query(chosen, NULL);
    g_autoptr(JmSurvey) survey = jm_survey_new(&query, error);
    if (!survey)
        return FALSE;
    double total_bytes = 0;
    for (guint i = 0; i < survey->sensors->len; i++) {
        const JmSensorInfo *info = &((JmSensor *)survey->sensors->pdata[i])->info;
        double bytes = jm_json_get_number(info->facts, "memory_bytes", 0);
        g_autofree char *name = g_strdup_printf(
            "GPU %.0f, %s", jm_json_get_number(info->facts, "index", 0), info->name);
        if (bytes > 0 && json_object_get(info->facts, "shared")) {
            jm_cli_warn("%s is divided among users; give your share with --memory", name);
        } else if (bytes > 0) {
            add_device(devices, name, bytes);
            total_bytes += bytes;
        }
    }
    if (devices->len > 1)
        add_device(devices, "these GPUs together", total_bytes);
    return TRUE;
}

static gboolean find_devices(const Options *options, GArray *devices, GError **error) {
    if (!options->memory)
        return add_gpus(devices, options->gpus, error);
    if (options->gpus)
        return jm_refuse(error, "--memory takes the place of the GPUs, so give it or --gpu");
    double bytes;
    if (!jm_size_parse_memory("--memory", options->memory, &bytes, error))
        return FALSE;
    add_device(devices, "the memory given", bytes);
    return TRUE;
}

static JmModel *open_model(GStrv words, const char *params, GError **error) {
    if (g_strv_length(words) + (params != NULL) != 1) {
        jm_refuse(error, "fit takes one model, or --params; see 'joulemark fit --help'");
        return NULL;
    }
    double count;
    if (!params)
        return jm_model_open(words[0], error);
    return jm_size_parse_count("--params", params, &count, error) ? jm_model_of_size(params, count)
                                                                  : NULL;
}

static json_t *fit(GStrv words, const Options *options, GError **error) {
    JmFitQuery query = {0};
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(JmFitDevice));
    if (!parse_query(options, &query, error) || !find_devices(options, devices, error))
        return NULL;
    g_autoptr(JmModel) model = open_model(words, options->params, error);
    if (!model)
        return NULL;
    query.devices = (const JmFitDevice *)(void *)devices->data;
    query.device_count = devices->len;
    g_autofree char *name = jm_redact_label(options->name ? options->name : model->name);
    json_t *result =
        json_pack("{si sn ss ss so ss}", "format", JM_FORMAT, "id", "name", name, "kind", "fit",
                  "started_at", jm_provenance_now(), "status", "complete");
    json_object_update_new(result, jm_fit_to_json(model, query));
    return result;
}

int jm_cli_fit(char **argv) {
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"params", 0, 0, G_OPTION_ARG_STRING, &options.params,
         "Size a model by its parameters alone: 7B, 3.09e9", "COUNT"},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &options.memory,
         "Judge against this, not the local GPUs: 4GB (4 GiB), 256KiB", "SIZE"},
        {"gpu", 0, 0, G_OPTION_ARG_STRING, &options.gpus,
         "Judge against these GPUs, by index or UUID", "GPU,..."},
        {"precision", 0, 0, G_OPTION_ARG_STRING, &options.precision,
         "Judge the weights at f16, int8, int4, q4_k..., not as stored", "TYPE"},
        {"context", 0, 0, G_OPTION_ARG_STRING, &options.context,
         "Tokens in each sequence's KV cache (4096)", "TOKENS"},
        {"sequences", 0, 0, G_OPTION_ARG_STRING, &options.sequences, "Sequences served at once (1)",
         "N"},
        {"kv-precision", 0, 0, G_OPTION_ARG_STRING, &options.kv_precision,
         "The KV cache's type (f16)", "TYPE"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &options.name,
         "Store the result under this name, not the model's id", "NAME"},
        JM_CLI_JSON_OPTION(&options.json_path),
        {NULL}};
    JmCliSyntax syntax = {
        "MODEL",
        "Tells from its headers whether a model fits in memory. MODEL is a safetensors, GGUF or\n"
        "ONNX file, a folder, or a name in the Hugging Face or Ollama cache."};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words =
        jm_cli_parse(argv, syntax, (const GOptionEntry *[]){entries, NULL}, &error);
    g_autoptr(json_t) result = words ? fit(words, &options, &error) : NULL;
    if (!result)
        return jm_cli_fail(error);

    g_autofree char *root = jm_store_root();
    g_autoptr(GError) unstored = NULL;
    if (!jm_store_add(root, result, &unstored))
        jm_cli_warn("the result is not stored: %s", unstored->message);
    if (!jm_cli_json_is_stdout(options.json_path)) {
        g_autofree char *text = jm_fit_text(result, jm_cli_style(stdout));
        fputs(text, stdout);
    }
    return jm_cli_write_json(options.json_path, result, &error) ? 0 : jm_cli_fail(error);
}
