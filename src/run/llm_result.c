#include "run/llm_result.h"

#include "bench/result.h"
#include "figure/figure.h"
#include "figure/scatter.h"
#include "run/batches.h"
#include "run/extend.h"
#include "run/llm_notes.h"
#include "run/units.h"

#include <math.h>

static const char CUT_SHORT[] = "the run was cut short, so its last request's energy has no tokens";

static JmFigure per(JmFigure figure, double count, const char *unit, const char *refusal) {
    if (!refusal && !(count > 0))
        refusal = "no timed request finished";
    return refusal ? jm_figure_missing(unit, figure.boundary, refusal)
                   : jm_figure_scale(figure, 1 / count, unit);
}

/* Rounds are not split by part, so a part is taken to vary by the same share as the whole. */
static JmFigure varying_as(JmFigure part, JmFigure whole) {
    if (jm_figure_is_missing(part) || !(whole.value > 0))
        return part;
    double scale = part.value / whole.value;
    if (!whole.unrepeatable || scale <= 0)
        return jm_figure_repeated(part, whole.uncertainty.repeatability * fabs(scale));
    /* The whole's range holds the rating's already. */
    part.unrepeatable = TRUE;
    part.low = whole.low * scale;
    part.high = jm_figure_is_lower_bound(part) ? INFINITY : whole.high * scale;
    return part;
}

/* A region of the timed requests, over the tokens that it dealt with. */
static json_t *part_json(const json_t *run, const json_t *result, const char *name, double tokens,
                         const char *refusal) {
    double requests = jm_json_get_number(json_object_get(result, "timed"), "requests", 0);
    const json_t *region = jm_result_find_region(run, name);
    if (!g_str_equal(jm_json_get_text(run, "status", ""), "complete"))
        refusal = CUT_SHORT;
    double duration_s = refusal ? NAN : jm_json_get_number(region, "duration_s", NAN);
    JmFigure energy =
        varying_as(jm_figure_get(region, "energy"), jm_figure_get(result, "per_unit"));
    JmFigure above = varying_as(jm_figure_get(region, "above_idle"),
                                jm_figure_get(result, "above_idle_per_unit"));
    json_t *part = json_pack("{so}", "tokens_per_s", jm_json_number(tokens / duration_s));
    jm_figure_set(part, "per_unit", per(energy, tokens, "J/token", refusal));
    jm_figure_set(part, "above_idle_per_unit", per(above, tokens, "J/token", refusal));
    jm_figure_set(part, "per_request", per(energy, requests, "J", refusal));
    return part;
}

static const char *why_unsplit(const json_t *result) {
    const json_t *timed = json_object_get(result, "timed");
    if (jm_json_get_number(result, "concurrency", 1) > 1)
        return "concurrent requests prefill and decode at the same time";
    if (jm_llm_streams_other_text(result))
        return "the first piece of an answer may not be a token";
    if (jm_json_get_number(timed, "requests", 0) > 0 &&
        !(jm_json_get_number(timed, "decode_tokens", 0) > 0))
        return "each answer came in one piece";
    return NULL;
}

static void set_parts(json_t *result, const json_t *run, int index) {
    const json_t *timed = json_object_get(result, "timed");
    double decoded = jm_json_get_number(timed, "decode_tokens", 0);
    const char *refusal = why_unsplit(result);
    g_autofree char *prefill = jm_llm_key(JM_PREFILL_REGION, index);
    g_autofree char *decode = jm_llm_key(JM_DECODE_REGION, index);
    g_autofree char *whole = jm_batch_region(JM_BATCH_TIMED, index);
    json_object_set_new(
        result, "prefill",
        part_json(run, result, prefill, jm_json_get_number(timed, "prompt_tokens", 0), refusal));
    json_object_set_new(result, "decode", part_json(run, result, decode, decoded, refusal));
    json_object_set_new(
        result, "whole",
        part_json(run, result, whole, jm_json_get_number(timed, "tokens", 0), NULL));
}

static JmFigure throughput(const json_t *result) {
    double rate = jm_json_get_number(result, "units", NAN) / jm_figure_get(result, "time").value;
    if (!isfinite(rate))
        return jm_figure_missing("token/s", 0, "no timed request finished");
    g_autoptr(GArray) rates = jm_result_series(result, "units");
    g_autoptr(GArray) times = jm_result_series(result, "time_s");
    guint count = MIN(rates->len, times->len);
    for (guint i = 0; i < count; i++)
        g_array_index(rates, double, i) /= g_array_index(times, double, i);
    JmFigure figure = jm_figure_scattered(jm_figure_new(JM_KIND_MEASURED, rate, "token/s", "clock"),
                                          (double *)(void *)rates->data, count,
                                          !json_is_false(json_object_get(result, "repeatable")));
    figure.low = fmax(figure.low, 0);
    return figure;
}

static json_t *configuration_json(const json_t *run, const json_t *asked, const json_t *server) {
    json_t *configuration = json_deep_copy(asked);
    json_object_del(configuration, "server");
    const char *const KEYS[] = {"model", "software", "precision", "gpu_share"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        json_object_set(configuration, KEYS[i], json_object_get(server, KEYS[i]));
    json_object_set_new(
        configuration, "baseline",
        json_pack("s?", jm_json_get_text(json_object_get(run, "idle"), "state", NULL)));
    return configuration;
}

static void extend_result(json_t *run, json_t *result, const json_t *asked, int index) {
    double server = jm_json_get_number(asked, "server", 0);
    const json_t *servers = json_object_get(run, "servers");
    json_object_set(result, "concurrency", json_object_get(asked, "concurrency"));
    json_object_set(result, "server", json_object_get(asked, "server"));
    json_object_set_new(
        result, "configuration",
        configuration_json(run, asked, json_array_get(servers, (size_t)CLAMP(server, 0, 1e6))));
    g_autofree char *key = jm_llm_key(JM_COUNTS_FACT, index);
    json_object_update_new(result, jm_result_take_fact(run, key));

    jm_figure_set(result, "per_request",
                  per(jm_figure_get(result, "energy"), jm_json_get_number(asked, "concurrency", 1),
                      "J", NULL));
    jm_figure_set(result, "per_1000_tokens",
                  jm_figure_scale(jm_figure_get(result, "per_unit"), 1000 / JM_J_PER_WH, "Wh"));
    jm_figure_set(result, "tokens_per_s", throughput(result));
    jm_figure_set(
        result, "idle_share",
        jm_figure_divide(jm_figure_get(run, "idle"), jm_figure_get(result, "mean_power"), "1"));
    set_parts(result, run, index);
    if (jm_llm_streams_other_text(result))
        json_object_update_new(json_object_get(json_object_get(result, "latency"), "first_token_s"),
                               json_pack("{sn sn}", "p50", "p99"));
}

static json_int_t total_of(const json_t *results, const char *key) {
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        total += json_integer_value(json_object_get(json_object_get(result, "timed"), key)) +
                 json_integer_value(json_object_get(json_object_get(result, "untimed"), key));
    }
    return total;
}

static void set_headline(json_t *run, const json_t *results) {
    const char *const KEYS[] = {"per_unit",    "above_idle_per_unit", "mean_power",   "idle_share",
                                "per_request", "per_1000_tokens",     "tokens_per_s", "latency",
                                "concurrency", "configuration"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        json_object_set(run, KEYS[i], json_object_get(json_array_get(results, 0), KEYS[i]));
    json_object_del(run, JM_PER_UNIT_OF);
    json_object_update_new(
        run, json_pack("{sI ss sI so}", "units", total_of(results, "tokens"), "unit", "token",
                       "requests", total_of(results, "requests"), "per_unit_wh",
                       jm_json_number(jm_figure_get(run, "per_unit").value / JM_J_PER_WH)));
}

static JmFigure polled(const json_t *fact, const char *key) {
    double power_w = jm_json_get_number(fact, key, NAN);
    JmFigure figure = jm_figure_new(JM_KIND_MEASURED, power_w, "W", "polled power");
    figure.boundary = JM_BOUNDARY_GPU_BOARD;
    return isnan(power_w) ? jm_figure_missing("W", JM_BOUNDARY_GPU_BOARD,
                                              "no NVIDIA GPU's power was polled in that time")
                          : figure;
}

static json_t *course_json(const json_t *run, const json_t *fact) {
    double tokens = jm_json_get_number(fact, "tokens", NAN);
    double rate = tokens / jm_json_get_number(fact, "duration_s", NAN);
    JmFigure power = polled(fact, "mean_w"), idle = polled(fact, "idle_w");
    JmFigure per_token = per(power, rate, "J/token", NULL);
    json_t *course = json_deep_copy(fact);
    json_object_del(course, "mean_w");
    json_object_del(course, "idle_w");
    json_object_set_new(course, "tokens_per_s", jm_json_number(rate));
    jm_figure_set(course, "mean_power", power);
    jm_figure_set(course, "idle", idle);
    jm_figure_set(course, "per_unit", per_token);
    jm_figure_set(course, "above_idle_per_unit",
                  per(jm_figure_subtract(power, idle), rate, "J/token", NULL));
    jm_figure_set(course, "idle_share", jm_figure_divide(idle, power, "1"));
    jm_figure_set(course, "per_1000_tokens", jm_figure_scale(per_token, 1000 / JM_J_PER_WH, "Wh"));
    jm_figure_set(course, "counter_power",
                  jm_figure_get(jm_result_find_region(run, JM_COURSE_REGION), "mean_power"));
    json_object_set_new(course, "gap",
                        jm_json_number(per_token.value / jm_figure_get(run, "per_unit").value - 1));
    return course;
}

void jm_result_add_llm(json_t *run) {
    g_autoptr(json_t) contenders = jm_result_take_fact(run, JM_LLM_FACT);
    if (!contenders || !jm_run_is_bench(run))
        return;
    jm_result_set_kind(run, "llm");
    json_object_set_new(run, "servers", jm_result_take_fact(run, "servers"));
    const json_t *results = json_object_get(run, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        extend_result(run, json_array_get(results, i), json_array_get(contenders, i), (int)i);
    set_headline(run, results);
    g_autoptr(json_t) course = jm_result_take_fact(run, JM_COURSE_FACT);
    if (course)
        json_object_set_new(run, "course", course_json(run, course));
    const json_t *load = jm_result_find_region(run, "load");
    json_object_set_new(run, "load", load ? json_deep_copy(load) : json_null());
    json_t *closing = json_object_get(json_object_get(run, "bench"), "idle_after");
    if (json_object_get(closing, "state")) /* also where no device lists the server */
        json_object_set_new(closing, "state", json_string("loaded"));
    jm_llm_add_notes(run);
}
