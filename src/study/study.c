#include "study/study.h"

#include "cost/scenario.h"
#include "model/size.h"
#include "study/steps.h"
#include "trace/redact.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Three of them, with what joins them, are a run's name. */
enum { LONGEST_NAME = 80 };

static void free_cell(void *data) {
    JmStudyCell *cell = data;
    for (int kind = 0; kind < JM_STEP_KINDS; kind++)
        g_clear_pointer(&cell->steps[kind], jm_step_free);
    g_free(cell->name);
    g_free(cell);
}

void jm_study_free(JmStudy *study) {
    GPtrArray *lists[] = {study->contenders, study->data,  study->devices,
                          study->cells,      study->steps, study->training};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    json_decref(study->scenario);
    jm_yaml_free(study->file);
    g_free(study);
}

gboolean jm_study_has_matrix(const JmStudy *study) {
    return study->data->len > 1 || study->devices->len > 1;
}

static gboolean is_same(const void *a, const void *b) {
    return g_strcmp0(a, b) == 0;
}

static gboolean holds(GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func(names, name, is_same, NULL);
}

static gboolean add_name(GPtrArray *names, const JmYaml *node, const char *key, GError **error) {
    if (!node->text || !*node->text || strlen(node->text) > LONGEST_NAME)
        return jm_yaml_fail(node, error, "%s takes text of 1 to %d bytes", key, LONGEST_NAME);
    if (holds(names, node->text))
        return jm_yaml_fail(node, error, "%s: '%s' is given twice", key, node->text);
    if (names->len >= JM_MOST_CELLS)
        return jm_yaml_fail(node, error, "a study has at most %d cells", JM_MOST_CELLS);
    g_ptr_array_add(names, node->text);
    return TRUE;
}

/* One name, or a list of them. */
static gboolean read_names(const JmYaml *map, const char *key, GPtrArray *names, GError **error) {
    const JmYaml *node = jm_yaml_get(map, key);
    if (node && node->type != JM_YAML_LIST)
        return add_name(names, node, key, error);
    for (guint i = 0; node && i < node->values->len; i++)
        if (!add_name(names, node->values->pdata[i], key, error))
            return FALSE;
    return TRUE;
}

/* Whether the key, which picks some values of an axis, has this one. If absent, it has all. */
static gboolean picks(const JmYaml *map, const char *key, const char *value) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    return !jm_yaml_get(map, key) || (read_names(map, key, names, NULL) && holds(names, value));
}

static gboolean check_picks(const JmYaml *map, const char *key, GPtrArray *axis, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (!read_names(map, key, names, error))
        return FALSE;
    for (guint i = 0; i < names->len; i++)
        if (!holds(axis, names->pdata[i]))
            return jm_yaml_fail(jm_yaml_get(map, key), error, "%s: the matrix has no '%s'", key,
                                (const char *)names->pdata[i]);
    return TRUE;
}

static gboolean read_matrix(JmStudy *study, const JmYaml *root, GError **error) {
    const JmYaml *matrix = jm_yaml_get(root, "matrix"), *repeats = jm_yaml_get(root, "repeats");
    if ((matrix && !jm_yaml_check_keys(matrix, KEYS("data", "devices"), error)) ||
        !read_names(matrix, "data", study->data, error) ||
        !read_names(matrix, "devices", study->devices, error))
        return FALSE;
    if (study->data->len == 0)
        g_ptr_array_add(study->data, NULL);
    if (study->devices->len == 0)
        g_ptr_array_add(study->devices, NULL);
    if (repeats && repeats->text)
        return g_strv_contains(KEYS("all", "none"), repeats->text) ||
               jm_yaml_fail(repeats, error, "repeats takes all, none, or 'data: [...]'");
    return !repeats || (jm_yaml_check_keys(repeats, KEYS("data", "devices"), error) &&
                        check_picks(repeats, "data", study->data, error) &&
                        check_picks(repeats, "devices", study->devices, error));
}

static gboolean mentions(const JmYaml *node, const char *place) {
    for (guint i = 0; node && node->values && i < node->values->len; i++)
        if (mentions(node->values->pdata[i], place))
            return TRUE;
    return node && node->text && strstr(node->text, place);
}

/* A mistyped place would measure the same thing under several names. */
static gboolean check_place(const JmYaml *root, const JmYaml *contender, const GPtrArray *axis,
                            const char *key, GError **error) {
    const char *place = g_str_equal(key, "data") ? "{data}" : "{device}";
    const JmYaml *protocol = jm_yaml_get(root, "protocol"), *own = jm_yaml_get(contender, key);
    gboolean is_server = !jm_yaml_get(contender, "command");
    gboolean is_used = mentions(contender, place) ||
                       mentions(jm_yaml_get(protocol, "gpu"), place) ||
                       (is_server && (mentions(jm_yaml_get(protocol, "prompts"), place) ||
                                      mentions(jm_yaml_get(root, "bank"), place)));
    guint count = !own ? axis->len : own->values ? own->values->len : 1;
    if (is_used && !axis->pdata[0])
        return jm_yaml_fail(contender, error, "%s is used, but the matrix has no %s", place, key);
    return is_used || count == 1 ||
           jm_yaml_fail(contender, error, "this contender has no %s, so its cells would not differ",
                        place);
}

static gboolean check_contender(JmStudy *study, const JmYaml *root, const JmYaml *it,
                                GError **error) {
    const char *text = NULL, *weights = NULL, *parameters = NULL;
    double count = 0;
    if (!jm_yaml_check_keys(it,
                            KEYS("name", "command", "serve", "url", "model", "weights",
                                 "parameters", "devices", "inputs"),
                            error) ||
        !jm_yaml_get_text(it, "url", &text, error) ||
        !jm_yaml_get_text(it, "model", &text, error) ||
        !jm_yaml_get_text(it, "weights", &weights, error) ||
        !jm_yaml_get_text(it, "parameters", &parameters, error))
        return FALSE;
    if (!jm_size_parse_count("parameters", parameters, &count, error))
        return jm_yaml_locate(jm_yaml_get(it, "parameters"), error);
    gboolean is_server = jm_yaml_get(it, "serve") || jm_yaml_get(it, "url");
    const JmYaml *first = jm_yaml_get(root, "contenders")->values->pdata[0];
    const char *fault =
        !jm_yaml_get(it, "name") ? "a contender needs a name"
        : is_server == !!jm_yaml_get(it, "command")
            ? "a contender has a command, or else serve or url"
        : is_server == !!jm_yaml_get(first, "command")
            ? "commands and servers do not compare; give each kind its own study"
        : weights && parameters                    ? "give weights or parameters, not both"
        : !is_server && jm_yaml_get(it, "model")   ? "model is for a server"
        : !is_server && jm_yaml_get(root, "bank")  ? "a command cannot take a bank; name its metric"
        : is_server && jm_yaml_get(root, "metric") ? "a server reports no metric; give a bank"
                                                   : NULL;
    if (fault)
        return jm_yaml_fail(it, error, "%s", fault);
    return add_name(study->contenders, jm_yaml_get(it, "name"), "name", error) &&
           check_picks(it, "devices", study->devices, error) &&
           check_place(root, it, study->data, "data", error) &&
           check_place(root, it, study->devices, "devices", error);
}

static gboolean read_metric(JmStudy *study, const JmYaml *root, GError **error) {
    const JmYaml *metric = jm_yaml_get(root, "metric");
    const char *better = "";
    study->metric = jm_yaml_get(root, "bank") ? "accuracy" : NULL;
    if (!metric)
        return TRUE;
    if (!metric->text && (!jm_yaml_check_keys(metric, KEYS("name", "better"), error) ||
                          !jm_yaml_get_text(metric, "name", &study->metric, error) ||
                          !jm_yaml_get_text(metric, "better", &better, error)))
        return FALSE;
    study->lower_is_better = g_str_equal(better, "lower");
    return (study->metric && g_strv_contains(KEYS("lower", "higher"), better)) ||
           jm_yaml_fail(metric, error, "write 'metric: {name: MASE, better: lower}', or higher");
}

static gboolean read_options(JmStudy *study, const JmYaml *root, GError **error) {
    const char *memory = NULL, *context = NULL;
    double size = 0;
    if (!jm_yaml_get_text(root, "title", &study->title, error) ||
        !jm_yaml_get_text(root, "note", &study->note, error) ||
        !jm_yaml_get_text(root, "memory", &memory, error) ||
        !jm_yaml_get_text(root, "context", &context, error) ||
        !jm_yaml_get_text(root, "inference", &study->inference, error) ||
        !read_names(root, "training", study->training, error) || !jm_steps_check(root, error) ||
        !jm_yaml_get_text(jm_yaml_get(root, "protocol"), "region", &study->region, error))
        return FALSE;
    study->names_training = jm_yaml_get(root, "training") != NULL;
    if (!jm_size_parse_memory("memory", memory, &study->memory_bytes, error))
        return jm_yaml_locate(jm_yaml_get(root, "memory"), error);
    if (!jm_size_parse_tokens("context", context, &size, error))
        return jm_yaml_locate(jm_yaml_get(root, "context"), error);
    study->scenario = jm_scenario_read(jm_yaml_get(root, "scenario"), NULL, error);
    return study->scenario && read_metric(study, root, error);
}

static gboolean add_cell(JmStudy *study, JmStudyCell place, JmStepSource source, GError **error) {
    if (!picks(source.contender, "devices", place.device))
        return TRUE;
    const JmYaml *repeats = jm_yaml_get(source.root, "repeats");
    source.repeats = !(repeats && g_strcmp0(repeats->text, "none") == 0) &&
                     picks(repeats, "data", place.data) && picks(repeats, "devices", place.device);
    g_autofree char *name = g_strjoin(", ", place.contender, place.data ? place.data : place.device,
                                      place.data ? place.device : NULL, NULL);
    place.name = jm_redact_label(name);
    JmStudyCell *cell = g_memdup2(&place, sizeof place);
    g_ptr_array_add(study->cells, cell);
    return jm_steps_make(cell, source, error);
}

static gboolean cross(JmStudy *study, const JmYaml *root, const GPtrArray *metering,
                      GError **error) {
    const GPtrArray *contenders = jm_yaml_get(root, "contenders")->values;
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if ((double)study->devices->len * study->data->len * contenders->len > JM_MOST_CELLS)
        return jm_yaml_fail(root, error, "a study has at most %d cells", JM_MOST_CELLS);
    for (guint device = 0; device < study->devices->len; device++)
        for (guint data = 0; data < study->data->len; data++)
            for (guint i = 0; i < contenders->len; i++) {
                JmStudyCell place = {study->contenders->pdata[i], study->data->pdata[data],
                                     study->devices->pdata[device]};
                JmStepSource source = {root, contenders->pdata[i], metering, .digests = digests};
                if (!add_cell(study, place, source, error))
                    return FALSE;
            }
    for (int kind = 0; kind < JM_STEP_KINDS; kind++)
        for (guint i = 0; i < study->cells->len; i++) {
            JmStep *step = ((JmStudyCell *)study->cells->pdata[i])->steps[kind];
            if (step)
                g_ptr_array_add(study->steps, step);
        }
    return study->steps->len > 0 || jm_yaml_fail(root, error, "no contender has a device");
}

JmStudy *jm_study_new(JmYamlDocument *file, const GPtrArray *metering, GError **error) {
    g_autoptr(JmStudy) study = g_new(JmStudy, 1);
    *study = (JmStudy){file,
                       g_ptr_array_new(),
                       g_ptr_array_new(),
                       g_ptr_array_new(),
                       g_ptr_array_new_with_free_func(free_cell),
                       g_ptr_array_new(),
                       .training = g_ptr_array_new()};
    const JmYaml *root = jm_yaml_root(file);
    const GPtrArray *contenders = NULL;
    if (!jm_yaml_check_keys(root,
                            KEYS("contenders", "title", "note", "matrix", "repeats", "protocol",
                                 "bank", "metric", "memory", "context", "training", "inference",
                                 "inputs", "scenario"),
                            error) ||
        !jm_yaml_get_list(root, "contenders", &contenders, error) ||
        !read_matrix(study, root, error) || !read_options(study, root, error))
        return NULL;
    if (!contenders || contenders->len == 0) {
        jm_yaml_fail(root, error,
                     "a study needs contenders, each with a name and a command or url");
        return NULL;
    }
    for (guint i = 0; i < contenders->len; i++)
        if (!check_contender(study, root, contenders->pdata[i], error))
            return NULL;
    return cross(study, root, metering, error) ? g_steal_pointer(&study) : NULL;
}
