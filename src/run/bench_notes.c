#include "run/bench_notes.h"

#include "figure/digits.h"
#include "figure/note.h"
#include "figure/scatter.h"

#include <math.h>

/* Beyond these, idle and temperature have drifted. */
static const double IDLE_DRIFT = 0.05, TEMPERATURE_DRIFT_C = 5;

G_GNUC_PRINTF(4, 5)
static void add(json_t *run, const json_t *result, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *note = jm_note_new(code, format, arguments);
    va_end(arguments);
    json_t *name = json_object_get(result, "name");
    if (name)
        json_object_set_new(note, "about", json_pack("[O]", name));
    json_array_append_new(json_object_get(run, "notes"), note);
}

static double setting(const json_t *run, const char *key) {
    return jm_json_get_number(json_object_get(run, "bench"), key, NAN);
}

static void note_scatter(json_t *run, const json_t *result) {
    double outliers = jm_json_get_number(result, "outliers", 0);
    if (json_is_false(json_object_get(result, "repeatable")))
        add(run, result, "unrepeatable",
            "Its runs vary by %.0f%%, which is over 20%%, so it is given as a range. Quiet the "
            "machine, or give each run the same work.",
            100 * jm_json_get_number(result, "variation", NAN));
    if (outliers > 0)
        add(run, result, "outliers",
            "%.0f of %zu samples lie far from the rest, and are counted all the same. Something "
            "else may have used the machine.",
            outliers, json_array_size(json_object_get(result, "samples")));
}

static void note_result(json_t *run, const json_t *result) {
    JmFigure time = jm_figure_get(result, "time");
    const char *region = jm_json_get_text(json_object_get(run, "bench"), "region", NULL);
    double shell_s = setting(run, "shell_s");
    note_scatter(run, result);
    if (!region && shell_s > setting(run, "precision") * time.value)
        add(run, result, "shell-start",
            "Starting the shell takes about %.0f%% of a run's time, and is in the figures. "
            "--shell=none leaves it out.",
            fmin(100 * shell_s / time.value, 100));
    const json_t *estimate = json_object_get(result, "estimate");
    gboolean is_unmeasured = jm_figure_get(result, "energy").work_unmeasured;
    gboolean shows_estimate = is_unmeasured || json_is_true(json_object_get(estimate, "counted"));
    if (shows_estimate && json_is_true(json_object_get(estimate, "elsewhere")))
        add(run, result, "result-elsewhere",
            "It mostly waited while the machine was busy, so its CPU estimate goes up to every "
            "process of the machine, yours or not.");
    if (is_unmeasured)
        add(run, result, "result-unmeasured",
            "It ran on the CPU, which no sensor saw, while the GPU stayed idle. --with-estimates "
            "adds the CPU.");
}

static gboolean is_within(const json_t *run, JmFigure figure) {
    return jm_figure_precision(figure) <= setting(run, "precision");
}

/* The figures that are not within the precision, in words; NULL if all are. */
static const char *imprecise_figures(const json_t *run) {
    const json_t *results = json_object_get(run, "results");
    gboolean by_unit = json_is_true(json_object_get(json_object_get(run, "bench"), "by_unit"));
    gboolean of_run = FALSE, of_unit = FALSE;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        JmFigure whole = jm_figure_get(result, "energy"), unit = jm_figure_get(result, "per_unit");
        gboolean has_unit = !jm_figure_is_missing(unit);
        if (jm_figure_is_missing(whole))
            whole = jm_figure_get(result, "time");
        of_run |= !(by_unit && has_unit) && !is_within(run, whole);
        of_unit |= has_unit && !is_within(run, unit);
    }
    return of_run ? "every interval" : of_unit ? "every energy per unit" : NULL;
}

/* The bench stopped on the figures that it had then. What is said of them goes by the final ones.
 */
static void note_stop(json_t *run) {
    json_t *bench = json_object_get(run, "bench");
    const char *stopped = jm_json_get_text(bench, "stopped", ""), *what = imprecise_figures(run);
    double percent = 100 * setting(run, "precision");
    if (!what)
        return;
    if (g_str_equal(stopped, "time"))
        add(run, NULL, "imprecise",
            "Time ran out before %s was within %g%%. --max-time allows more.", what, percent);
    if (g_str_equal(stopped, "resolution"))
        add(run, NULL, "imprecise",
            "The sensor is too coarse to bring %s within %g%%, and more runs would not help. Give "
            "a "
            "run, or its region, more work.",
            what, percent);
    if (g_str_equal(stopped, "precision")) {
        json_object_set_new(bench, "stopped", json_string("revised"));
        add(run, NULL, "imprecise",
            "The bench stopped with %s within %g%%, but the last readings or "
            "another accounting have widened one. --min-runs asks for more runs.",
            what, percent);
    }
}

static const char *state_of(const json_t *parent, const char *key) {
    return jm_json_get_text(json_object_get(parent, key), "state", "");
}

/* A closing baseline of another kind says nothing about drift. */
static void note_drift(json_t *run) {
    const json_t *bench = json_object_get(run, "bench");
    JmFigure before = jm_figure_get(run, "idle"), after = jm_figure_get(bench, "idle_after");
    JmFigure change = jm_figure_subtract(after, before);
    if (g_str_equal(state_of(run, "idle"), state_of(bench, "idle_after")) &&
        fabs(change.value) > fmax(IDLE_DRIFT * before.value, jm_figure_margin(change))) {
        g_autofree char *from = jm_figure_text(before), *to = jm_figure_text(after);
        add(run, NULL, "idle-drift",
            "Idle drifted from %s to %s. Above idle rests on the first, and is less sure than it "
            "looks; the totals stand.",
            from, to);
    }
    const json_t *temperature = json_object_get(bench, "temperature_c");
    double first_c = jm_json_get_number(temperature, "first", NAN);
    double last_c = jm_json_get_number(temperature, "last", NAN);
    if (fabs(last_c - first_c) > TEMPERATURE_DRIFT_C)
        add(run, NULL, "temperature-drift",
            "The temperature drifted from %.0f to %.0f °C over the rounds, and a warmer chip draws "
            "more. The contenders shared that; for a settled figure, give a longer --warmup.",
            first_c, last_c);
}

/* The cold run may well be too short to resolve, and where work ran is said of each result. */
static void drop_misleading_notes(json_t *run) {
    static const char *const CODES[] = {"short-region", "work-elsewhere", NULL};
    json_t *notes = json_object_get(run, "notes");
    for (size_t i = json_array_size(notes); i-- > 0;)
        if (g_strv_contains(CODES, jm_json_get_text(json_array_get(notes, i), "code", "")))
            json_array_remove(notes, i);
}

void jm_bench_add_notes(json_t *run) {
    drop_misleading_notes(run);
    const json_t *results = json_object_get(run, "results");
    note_stop(run);
    for (size_t i = 0; i < json_array_size(results); i++)
        note_result(run, json_array_get(results, i));
    note_drift(run);
}
