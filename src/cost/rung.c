#include "cost/rung.h"

#include "bench/result.h"
#include "cost/words.h"

#include <math.h>

static void free_rung(void *data) {
    JmRung *rung = data;
    jm_operand_free(rung->operand);
    jm_quality_clear(&rung->quality);
    json_decref(rung->setting);
    g_free(rung->name);
    g_free(rung->label);
    g_free(rung);
}

JmBasis jm_rung_basis(const JmRung *rung, const char *accounting) {
    const char *unit = jm_operand_unit(rung->operand);
    return (JmBasis){accounting, g_str_equal(unit, "execution") ? NULL : unit};
}

static gboolean is_kind(const json_t *run, const char *kind) {
    return g_str_equal(jm_json_get_text(run, "kind", ""), kind);
}

static const char *precision_of(const json_t *part) {
    static const char *const HOLDERS[] = {"configuration", "server", "provenance"};
    const char *precision = jm_json_get_text(part, "precision", NULL);
    for (size_t i = 0; !precision && i < G_N_ELEMENTS(HOLDERS); i++)
        precision = jm_json_get_text(json_object_get(part, HOLDERS[i]), "precision", NULL);
    return precision;
}

static gboolean has_precision(const JmRung *rung, const json_t *part) {
    const char *other = precision_of(part);
    return !rung->precision || !other || g_ascii_strcasecmp(rung->precision, other) == 0;
}

static void add_rung(GPtrArray *rungs, JmOperand *operand, const char *name) {
    JmRung *rung = g_new0(JmRung, 1);
    rung->name = g_strdup(name);
    rung->operand = operand;
    jm_operand_narrow(operand);
    rung->precision =
        precision_of(operand->part) ? precision_of(operand->part) : precision_of(operand->run);
    rung->quality.figure = jm_figure_missing("1", 0, "no run of this name has it");
    rung->memory = jm_figure_missing("B", 0, "`joulemark fit --name` under this name gives it");
    rung->parameters = jm_figure_missing("1", 0, rung->memory.reason);
    g_ptr_array_add(rungs, rung);
}

/* The results of one served model go by the run's name, as does a bench's only command unless it
 * has a name of its own. */
static const char *result_name(const json_t *run, const json_t *result) {
    const char *own = jm_json_get_text(result, "name", "");
    gboolean is_nameless = g_str_equal(own, jm_json_get_text(result, "command", own));
    if (json_array_size(json_object_get(run, "servers")) == 1 ||
        (is_nameless && json_array_size(json_object_get(run, "results")) == 1))
        return jm_json_get_text(run, "name", own);
    return jm_json_get_text(json_object_get(result, "configuration"), "model", own);
}

static void add_rungs(GPtrArray *rungs, json_t *run, const JmLadderQuery *query, json_t *notes) {
    const json_t *results = json_object_get(run, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        if (!query->concurrency ||
            jm_json_get_number(result, "concurrency", 1) == query->concurrency)
            add_rung(rungs, jm_operand_new(run, result), result_name(run, result));
    }
    if (results || is_kind(run, "score") || !json_object_get(run, "energy"))
        return;
    g_autoptr(GError) error = NULL;
    JmOperand *operand = jm_operand_of_run(run, query->region, &error);
    if (operand)
        add_rung(rungs, operand, jm_json_get_text(run, "name", operand->label));
    else
        jm_words_note(notes, "no-region", "Left out: %s.", error->message);
}

static void take_quality(JmRung *rung, const json_t *run, const char *metric) {
    if (!jm_figure_is_missing(rung->quality.figure) || !has_precision(rung, run))
        return;
    jm_quality_clear(&rung->quality);
    rung->quality = jm_quality_of(run, metric);
}

/* Ollama and LM Studio name a GGUF's mix of types, such as q4_k_m, and `fit` one type: q4_k, or
 * whichever holds most bytes. Whatever they call it, the very file is served as it is stored. */
static gboolean is_served_size(const JmRung *rung, const json_t *fit, const json_t *sizing) {
    if (has_precision(rung, sizing))
        return TRUE;
    g_autofree char *family = g_strconcat(precision_of(sizing), "_", NULL);
    return g_str_has_prefix(rung->precision, family) ||
           (json_is_true(json_object_get(sizing, "stored")) &&
            g_ascii_strcasecmp(jm_json_get_text(fit, "model_format", ""), "gguf") == 0 &&
            g_str_equal(jm_json_get_text(fit, "model", ""), rung->name));
}

static void take_size(JmRung *rung, const json_t *run) {
    if (jm_figure_is_missing(rung->parameters) && json_object_get(run, "parameters"))
        rung->parameters = jm_figure_get(run, "parameters");
    const json_t *others = json_object_get(run, "other_precisions");
    for (size_t i = 0; i <= json_array_size(others) && jm_figure_is_missing(rung->memory); i++) {
        const json_t *sizing = i ? json_array_get(others, i - 1) : run;
        if (json_object_get(sizing, "weights") && is_served_size(rung, run, sizing))
            rung->memory = jm_figure_at_least(
                jm_figure_get(sizing, json_object_get(sizing, "floor") ? "floor" : "weights"),
                "activations and the runtime come on top");
    }
}

/* From its own run, or else from the latest of its name. What another energy run reported belongs
 * to that run's configuration. */
static void join(JmRung *rung, const json_t *namesakes, const char *metric) {
    take_quality(rung, rung->operand->run, metric);
    take_size(rung, rung->operand->run);
    for (size_t i = json_array_size(namesakes); i-- > 0;) {
        const json_t *run = json_array_get(namesakes, i);
        gboolean is_complete = g_str_equal(jm_json_get_text(run, "status", ""), "complete");
        gboolean is_benched = jm_run_is_bench(rung->operand->run);
        if (is_complete && (is_kind(run, "score") || !json_object_get(run, "energy") ||
                            (is_benched && !is_kind(run, "import"))))
            take_quality(rung, run, metric);
        take_size(rung, run);
    }
}

/* Some servers list a model by the path that they were given, and `fit` names it by the last part.
 */
static void join_by_path(JmRung *rung, const json_t *index) {
    if (!g_path_is_absolute(rung->name) && *rung->name != '.' &&
        !g_str_has_suffix(rung->name, ".gguf"))
        return;
    g_autofree char *last = g_path_get_basename(rung->name);
    const json_t *namesakes = json_object_get(index, last);
    for (size_t i = json_array_size(namesakes); i-- > 0;)
        if (is_kind(json_array_get(namesakes, i), "fit"))
            take_size(rung, json_array_get(namesakes, i));
}

static json_t *setting_of(const JmRung *rung) {
    const JmOperand *operand = rung->operand;
    const json_t *provenance = json_object_get(operand->run, "provenance");
    const json_t *asked = json_object_get(operand->part, "configuration");
    const json_t *sensors = json_object_get(operand->run, "sensors");
    json_t *limits = json_array();
    for (size_t i = 0; i < json_array_size(sensors); i++)
        if (json_is_true(json_object_get(json_array_get(sensors, i), "counted")))
            json_array_append(limits,
                              json_object_get(json_object_get(json_array_get(sensors, i), "facts"),
                                              "power_limit_w"));
    JmFigure energy = jm_operand_energy(operand);
    return json_pack("{s[bO?] ss si s[O?o] ss? sO? s[O?O?O?O?] ss ss? sb}", "source",
                     energy.kind == JM_KIND_BORROWED, json_object_get(provenance, "citation"),
                     "machine", jm_side_devices(jm_operand_side(operand)), "boundary",
                     energy.boundary, "power mode", json_object_get(provenance, "power_mode"),
                     limits, "kind of baseline", jm_operand_baseline(operand), "concurrency",
                     json_object_get(asked, "concurrency"), "length or prompt",
                     json_object_get(asked, "max_tokens"), json_object_get(asked, "input_tokens"),
                     json_object_get(asked, "output_tokens"), json_object_get(asked, "prompts"),
                     "unit", jm_operand_unit(operand), "test of quality", rung->quality.test,
                     "CPU clock", jm_side_counts_machine(jm_operand_side(operand)));
}

static const char *why_unfit(const JmRung *rung, const JmLadderQuery *query) {
    JmFigure energy = jm_operand_figure(rung->operand, jm_rung_basis(rung, query->accounting));
    if (!g_str_equal(jm_json_get_text(rung->operand->run, "status", ""), "complete"))
        return "did not complete";
    if (jm_figure_is_missing(energy))
        return energy.reason;
    if (jm_figure_is_lower_bound(energy))
        return "only a lower bound";
    g_autofree char *lack = g_strconcat("no ", query->metric, NULL);
    return jm_figure_is_missing(rung->quality.figure) ? g_intern_string(lack) : NULL;
}

/* On a machine where one model worked unmeasured, all are counted with their estimates. */
static void add_estimates(const GPtrArray *rungs) {
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    for (int adding = 0; adding < 2; adding++) {
        for (guint i = 0; i < rungs->len; i++) {
            const JmRung *rung = rungs->pdata[i];
            char *host = (char *)g_intern_string(jm_operand_host(rung->operand));
            if (!adding && !rung->listed && jm_operand_energy(rung->operand).work_unmeasured)
                g_hash_table_add(hosts, host);
            if (adding && g_hash_table_contains(hosts, host))
                jm_operand_add_estimate(rung->operand);
        }
    }
}

/* A single run beside a bench of its name, on that machine, is there for its metric. */
static void prefer_benches(const GPtrArray *rungs) {
    g_autoptr(GHashTable) benched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int listing = 0; listing < 2; listing++) {
        for (guint i = 0; i < rungs->len; i++) {
            JmRung *rung = rungs->pdata[i];
            if (rung->listed || jm_run_is_bench(rung->operand->run) == listing)
                continue;
            g_autofree char *key =
                g_strjoin("\n", rung->name, jm_side_devices(jm_operand_side(rung->operand)), NULL);
            if (!listing)
                g_hash_table_add(benched, g_steal_pointer(&key));
            else if (g_hash_table_contains(benched, key))
                rung->listed = "its bench is used";
        }
    }
}

/* Of rows that are the same measurement taken again, only the latest stays. */
static void drop_repeats(GPtrArray *rungs, json_t *notes) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = rungs->len; i-- > 0;) {
        const JmRung *rung = rungs->pdata[i];
        const json_t *part = rung->operand->part;
        g_autoptr(json_t) identity =
            json_pack("[s O s? s? O? O?]", rung->name, rung->setting, rung->precision, rung->listed,
                      json_object_get(part, "configuration"),
                      json_object_get(json_object_get(part, "command") ? part : rung->operand->run,
                                      "command"));
        if (g_hash_table_add(seen, jm_json_line(identity)))
            continue;
        jm_words_note(notes, "repeated",
                      "Where a model was measured again in the same way, the latest run is used.");
        g_ptr_array_remove_index(rungs, i);
    }
}

static const json_t *commonest_setting(const GPtrArray *rungs) {
    g_autoptr(json_t) counts = json_object();
    const json_t *commonest = NULL;
    double most = 0;
    for (guint i = 0; i < rungs->len; i++) {
        const JmRung *rung = rungs->pdata[i];
        if (rung->listed)
            continue;
        g_autofree char *key = jm_json_line(rung->setting);
        double count = jm_json_get_number(counts, key, 0) + 1;
        json_object_set_new(counts, key, json_real(count));
        /* Two rows of one's own outrank any number that are borrowed. */
        if (count > 1 && jm_operand_energy(rung->operand).kind != JM_KIND_BORROWED)
            count += rungs->len;
        if (count >= most) {
            most = count;
            commonest = rung->setting;
        }
    }
    return commonest;
}

static const char *difference_from(const json_t *setting, json_t *other) {
    const char *words;
    json_t *value;
    json_object_foreach(other, words, value) {
        g_autofree char *text = g_strconcat("another ", words, NULL);
        if (!json_equal(value, json_object_get(setting, words)))
            return g_intern_string(text);
    }
    return NULL;
}

static void give_labels(const GPtrArray *rungs) {
    g_autoptr(json_t) counts = json_object();
    for (guint i = 0; i < rungs->len; i++) {
        const JmRung *rung = rungs->pdata[i];
        json_object_set_new(counts, rung->name,
                            json_real(jm_json_get_number(counts, rung->name, 0) + 1));
    }
    g_autoptr(json_t) taken = json_object();
    for (guint i = 0; i < rungs->len; i++) {
        JmRung *rung = rungs->pdata[i];
        double number = jm_json_get_number(taken, rung->name, 0) + 1;
        json_object_set_new(taken, rung->name, json_real(number));
        rung->label = jm_json_get_number(counts, rung->name, 0) > 1
                          ? g_strdup_printf("%s #%.0f", rung->name, number)
                          : g_strdup(rung->name);
    }
}

static json_t *by_name(const json_t *runs) {
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const char *name = jm_json_get_text(json_array_get(runs, i), "name", "");
        if (!json_object_get(index, name))
            json_object_set_new(index, name, json_array());
        json_array_append(json_object_get(index, name), json_array_get(runs, i));
    }
    return index;
}

GPtrArray *jm_rungs_join(const json_t *runs, const JmLadderQuery *query, json_t *notes) {
    GPtrArray *rungs = g_ptr_array_new_with_free_func(free_rung);
    g_autoptr(json_t) index = by_name(runs);
    for (size_t i = 0; i < json_array_size(runs); i++)
        add_rungs(rungs, json_array_get(runs, i), query, notes);
    for (guint i = 0; i < rungs->len; i++) {
        JmRung *rung = rungs->pdata[i];
        join(rung, json_object_get(index, rung->name), query->metric);
        join_by_path(rung, index);
        rung->listed = why_unfit(rung, query);
    }
    add_estimates(rungs);
    for (guint i = 0; i < rungs->len; i++) {
        JmRung *rung = rungs->pdata[i];
        rung->setting = setting_of(rung);
        rung->listed = why_unfit(rung, query);
    }
    prefer_benches(rungs);
    drop_repeats(rungs, notes);
    const json_t *setting = commonest_setting(rungs);
    for (guint i = 0; i < rungs->len; i++) {
        JmRung *rung = rungs->pdata[i];
        rung->listed = rung->listed ? rung->listed : difference_from(setting, rung->setting);
    }
    give_labels(rungs);
    return rungs;
}
