/* The results of lm-evaluation-harness: one model's accuracy, and no energy. Keys are "acc,none"
 * and "acc_stderr,none" from version 0.4 on, and "acc" and "acc_stderr" before. */
#include "import/format.h"

#include "figure/json_parse.h"
#include "figure/note.h"
#include "run/stated.h"
#include "sheet/stamp.h"

#include <math.h>

enum { MOST_BYTES = 32 << 20 };
static const double Z_95 = 1.959964;

/* Those that are shares of right answers, the preferred first. */
static const char *const ACCURACIES[] = {
    "acc", "acc_norm",       "exact_match", "em", "pass@1", "pass_at_1", "prompt_level_strict_acc",
    "mc1", "pct_stereotype", NULL};

static gboolean recognise(JmImport *import) {
    g_autoptr(JmLines) head = jm_lines_head(import->lines);
    for (JmLine line; jm_lines_next(head, &line, NULL);)
        if (line.text[strspn(line.text, " \t")])
            return line.text[strspn(line.text, " \t")] == '{';
    return FALSE;
}

/* Python writes NaN and Infinity, which JSON lacks. */
static void append_line(GString *text, const char *at) {
    static const char *const WORDS[] = {"NaN", "Infinity", "-Infinity"};
    for (gboolean quoted = FALSE; *at; at++) {
        for (size_t i = 0; !quoted && i < G_N_ELEMENTS(WORDS); i++)
            if (*at == WORDS[i][0] && g_str_has_prefix(at, WORDS[i]) &&
                g_string_append(text, "null"))
                at += strlen(WORDS[i]);
        if (!*at)
            break;
        g_string_append_c(text, *at);
        quoted ^= *at == '"';
        if (*at == '\\' && at[1])
            g_string_append_c(text, *++at);
    }
    g_string_append_c(text, '\n');
}

static json_t *load(JmImport *import, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (JmLine line; text->len <= MOST_BYTES && jm_lines_next(import->lines, &line, error);)
        append_line(text, line.text);
    if (*error ||
        (text->len > MOST_BYTES &&
         !jm_import_fail(import, error, "it is over 32 MiB, so it is no file of results")))
        return NULL;
    json_error_t cause;
    g_autoptr(json_t) file = jm_json_parse(text->str, text->len, JSON_DECODE_INT_AS_REAL, &cause);
    if (json_object_size(json_object_get(file, "results")))
        return g_steal_pointer(&file);
    if (file)
        jm_import_fail(import, error,
                       "it has no \"results\"; the only JSON that can be imported is lm-eval's "
                       "results_*.json");
    else
        jm_lines_fail(import->lines, cause.line, error, "this is not JSON that can be read: %s",
                      cause.text);
    return NULL;
}

static json_t *of_task(const json_t *file, const char *key, const char *task) {
    return json_object_get(json_object_get(file, key), task);
}

static json_t *metrics_of(const json_t *file, const char *task) {
    json_t *results = of_task(file, "results", task), *metrics = json_array(), *value;
    const char *key;
    json_object_foreach(results, key, value) {
        int length = (int)strcspn(key, ",");
        if (!json_is_number(value) || strstr(key, "_stderr") || g_str_has_prefix(key, "sample_"))
            continue;
        g_autofree char *error_key = g_strdup_printf("%.*s_stderr%s", length, key, key + length);
        json_array_append_new(
            metrics, json_pack("{ss# ss sO si so}", "name", key,
                               g_str_equal(key + length, ",none") ? length : (int)strlen(key),
                               "item", task, "value", value, "count", 1, "standard_error",
                               jm_json_number(jm_json_get_number(results, error_key, NAN))));
    }
    return metrics;
}

/* By its name, with its filter or without. */
static json_t *find_metric(const json_t *metrics, const char *wanted) {
    g_autofree char *plain = g_strndup(
        wanted, strlen(wanted) - (g_str_has_suffix(wanted, ",none") ? strlen(",none") : 0));
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const char *name = jm_json_get_text(json_array_get(metrics, i), "name", "");
        if (g_str_has_prefix(name, plain) && strchr(",", name[strlen(plain)]))
            return json_array_get(metrics, i);
    }
    return NULL;
}

static json_t *main_metric(const json_t *metrics, const char *wanted, gboolean *is_share) {
    json_t *metric = wanted ? find_metric(metrics, wanted) : NULL;
    for (const char *const *name = ACCURACIES; !wanted && !metric && *name; name++)
        metric = find_metric(metrics, *name);
    double value = jm_json_get_number(metric, "value", NAN);
    *is_share = value >= 0 && value <= 1;
    return metric || wanted ? metric : json_array_get(metrics, 0);
}

/* The members of the groups that sum theirs up, as the keys of an object. */
static json_t *subtasks_of(const json_t *file) {
    const char *group;
    json_t *subtasks = json_object(), *members;
    json_object_foreach(json_object_get(file, "group_subtasks"), group, members) {
        for (size_t i = 0; of_task(file, "groups", group) && i < json_array_size(members); i++)
            json_object_set_new(subtasks, json_string_value(json_array_get(members, i)),
                                json_true());
    }
    return subtasks;
}

/* A group that sums nothing up has labels at most. */
static gboolean has_metrics(const json_t *results) {
    size_t labels = 0;
    for (const char **key = (const char *[]){"alias", "name", " ", NULL}; *key; key++)
        labels += json_object_get(results, *key) != NULL;
    return json_object_size(results) > labels;
}

/* A group is not in "n-samples". */
static double questions_of(const json_t *file, const char *task) {
    return jm_json_get_number(
        of_task(file, "n-samples", task), "effective",
        jm_json_get_number(of_task(file, "results", task), "sample_len", NAN));
}

/* Lists each task with its main metric, and adds all metrics to the run's. */
static json_t *tasks_of(const json_t *file, const char *wanted, json_t *run) {
    json_t *tasks = json_array(), *unused;
    const char *name;
    json_object_foreach(json_object_get(file, "results"), name, unused) {
        g_autoptr(json_t) metrics = metrics_of(file, name);
        json_array_extend(json_object_get(run, "metrics"), metrics);
        gboolean is_share;
        json_t *metric = main_metric(metrics, wanted, &is_share);
        if (metric)
            json_array_append_new(tasks,
                                  json_pack("{ss sO sO sO so sO? sb}", "name", name, "metric",
                                            json_object_get(metric, "name"), "value",
                                            json_object_get(metric, "value"), "standard_error",
                                            json_object_get(metric, "standard_error"), "questions",
                                            jm_json_number(questions_of(file, name)), "shots",
                                            of_task(file, "n-shot", name), "is_share", is_share));
    }
    return tasks;
}

/* The one that was asked for, or else the only one that is no part of a group. */
static const json_t *main_task(const json_t *file, const json_t *tasks, const char *wanted) {
    const char *name, *only = NULL;
    g_autoptr(json_t) subtasks = subtasks_of(file);
    json_t *results;
    int count = 0;
    json_object_foreach(json_object_get(file, "results"), name, results) {
        if (has_metrics(results) && !json_object_get(subtasks, name) && !count++)
            only = name;
    }
    wanted = wanted ? wanted : count == 1 ? only : NULL;
    return wanted ? jm_json_find(tasks, "name", wanted) : NULL;
}

static void set_accuracy(json_t *run, const json_t *task) {
    JmFigure accuracy = jm_figure_missing(
        "1", 0,
        task ? "the task's metric is not a share of right answers; --metric picks one"
             : "the file has several tasks; import it again with --task NAME");
    if (json_is_true(json_object_get(task, "is_share"))) {
        double value = jm_json_get_number(task, "value", NAN),
               count = jm_json_get_number(task, "questions", NAN);
        double margin = Z_95 * jm_json_get_number(task, "standard_error", NAN);
        g_autofree char *name = g_strdup_printf(
            "lm-eval %s, %s, %g-shot", jm_json_get_text(task, "name", ""),
            jm_json_get_text(task, "metric", ""), jm_json_get_number(task, "shots", NAN));
        if (!json_is_number(json_object_get(task, "shots")))
            *strrchr(name, ',') = '\0';
        /* Wilson's interval holds near 0 and 1, but only for a count of right answers. */
        gboolean is_counted = fabs(value * count - round(value * count)) < 1e-3;
        accuracy = jm_import_accuracy(JM_KIND_MEASURED, value, is_counted ? count : NAN, name);
        if (!is_counted && margin >= 0)
            accuracy = jm_figure_within(accuracy, fmax(0, value - margin), fmin(1, value + margin));
        json_object_set_new(run, "bank",
                            json_pack("{ss so}", "name", name, "questions", jm_json_number(count)));
    }
    jm_figure_set(run, "accuracy", accuracy);
}

/* Nothing else is taken from model_args, which may hold a key. */
static char *model_name(const json_t *file) {
    const json_t *arguments = of_task(file, "config", "model_args");
    g_autoptr(GRegex) pattern =
        g_regex_new("(?:^|,)\\s*(?:pretrained|model|engine)=([^,]+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (json_is_string(arguments) &&
        g_regex_match(pattern, json_string_value(arguments), 0, &match))
        return g_match_info_fetch(match, 1);
    const char *name =
        jm_json_get_text(arguments, "pretrained", jm_json_get_text(arguments, "model", NULL));
    name = name ? name : jm_json_get_text(file, "model_name", "");
    return *name ? g_strdup(name) : NULL;
}

static json_t *blank_run(const json_t *file, const char *name) {
    double date_s = jm_json_get_number(file, "date", NAN);
    g_autofree char *start =
        date_s > 0 && date_s < 4e9 ? jm_stamp_text(llround(date_s * 1e9)) : NULL;
    json_t *run = jm_stated_new(&(JmStated){name, start, NAN, NAN});
    double parameters =
        jm_json_get_number(json_object_get(file, "config"), "model_num_parameters", NAN);
    if (parameters > 0)
        jm_figure_set(run, "parameters",
                      jm_figure_new(JM_KIND_MEASURED, parameters, "1", "lm-eval"));
    json_object_update_new(
        json_object_get(run, "provenance"),
        json_pack("{ss* ss*}", "lm_eval_version", jm_json_get_text(file, "lm_eval_version", NULL),
                  "precision",
                  jm_import_precision(json_string_value(of_task(file, "config", "model_dtype")))));
    if (json_is_number(of_task(file, "config", "limit")))
        jm_note_add(run, "part-of-bank",
                    "lm-eval ran with --limit, so this is not the whole task's score.");
    return run;
}

static gboolean read_results(JmImport *import, GError **error) {
    const JmImportOptions *options = import->options;
    g_autoptr(json_t) file = load(import, error);
    if (!file)
        return FALSE;
    g_autofree char *name = model_name(file);
    g_autoptr(json_t) run = blank_run(file, name ? name : import->file);
    json_t *tasks = tasks_of(file, options->metric, run);
    json_object_set_new(run, "tasks", tasks);
    const json_t *task = main_task(file, tasks, options->task);
    if (!json_array_size(tasks) || (options->task && !task))
        return jm_import_fail(import, error, "it has no result for task '%s' and metric '%s'",
                              options->task ? options->task : "*",
                              options->metric ? options->metric : "*");
    set_accuracy(run, task);
    g_autofree char *results =
        json_dumps(json_object_get(file, "results"), JSON_SORT_KEYS | JSON_REAL_PRECISION(9));
    g_autofree char *identity = g_strjoin("\n", "lm-eval", results, name, NULL);
    jm_import_add(import, run, identity, 0);
    return TRUE;
}

const JmImportFormat jm_lm_eval_format = {"lm-eval", "--task --metric", recognise, read_results};
