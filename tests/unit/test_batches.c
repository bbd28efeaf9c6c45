#include "support/check.h"

#include "figure/figure.h"
#include "run/run.h"
#include "support/tape.h"

static void add(JmRunBuilder *builder, JmRecord record, int64_t time_ms) {
    record.time_ns = time_ms * JM_NS_PER_MS;
    jm_run_builder_add(builder, &record);
}

/* Two runs of 100 s at 100 W. Each opens a region for 10 ms in every 20: 5,000 spans, which is more
 * than the ledger remembers. */
static json_t *thousands_of_spans(const char *plan) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    add(builder, simulated_sensor(0, 0, 0), 0);
    add(builder, (JmRecord){JM_RECORD_FACT, .name = "bench", .text = plan}, 0);
    add(builder, (JmRecord){JM_RECORD_START}, 0);
    for (int64_t ms = 0; ms <= 200000; ms += 20) {
        if (ms % 100 == 0)
            add(builder, (JmRecord){JM_RECORD_COUNTER, .value = ms / 10.0}, ms);
        if (ms > 0 && ms % 1000 == 0)
            add(builder, (JmRecord){JM_RECORD_TALLY, .name = "step", .value = 50}, ms);
        if (ms > 0 && ms % 100000 == 0) {
            g_autofree char *text =
                g_strdup_printf("{\"contender\": 0, \"round\": %d}", (int)(ms / 100000 - 1));
            add(builder, (JmRecord){JM_RECORD_BATCH, .name = "timed", .count = 1, .text = text},
                ms);
        }
        if (ms < 200000) {
            add(builder, (JmRecord){JM_RECORD_BEGIN, .name = "step"}, ms + 5);
            add(builder, (JmRecord){JM_RECORD_END, .name = "step"}, ms + 15);
        }
    }
    add(builder, (JmRecord){JM_RECORD_STOP, .name = "complete"}, 200000);
    return jm_run_builder_result(builder, NULL);
}

static void a_region_with_thousands_of_spans_in_a_run_is_counted_whole(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) run = thousands_of_spans("{\"contenders\": [{}], \"region\": \"step\"}");
    const json_t *result = json_array_get(json_object_get(run, "results"), 0);
    assert_near(jm_json_get_number(result, "runs", 0), 2, 0);
    assert_near(jm_figure_get(result, "time").value, 50, 1e-3);
    assert_near(jm_figure_get(result, "energy").value, 5000, 25);
    assert_near(jm_figure_get(result, "per_unit").value, 1, 0.005);
}

static void so_it_is_where_it_only_counts_the_units(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) run = thousands_of_spans("{\"contenders\": [{}]}");
    const json_t *result = json_array_get(json_object_get(run, "results"), 0);
    assert_near(jm_figure_get(json_object_get(result, "per_unit_of"), "time").value, 50, 1e-3);
    assert_near(jm_figure_get(result, "per_unit").value, 1, 0.005);
}

/* Batches of 0.2 s on a card that ticks every 0.1 s, and whose power leaps from tick to tick. */
static double resolution_with_gaps(int64_t gap_us) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    add(builder, simulated_sensor(0, 0, 0), 0);
    add(builder, (JmRecord){JM_RECORD_FACT, .name = "bench", .text = "{\"contenders\": [{}]}"}, 0);
    add(builder, (JmRecord){JM_RECORD_START}, 0);
    double joules = 0;
    for (int tick = 0; tick <= 82; tick++) {
        add(builder, (JmRecord){JM_RECORD_COUNTER, .value = joules += 60 + tick * 7 % 11},
            100 * tick);
        int64_t ms = 100 * tick + 50;
        g_autofree char *text = g_strdup_printf("{\"contender\": 0, \"round\": %d}", tick / 2 - 1);
        JmRecord end = {JM_RECORD_END, .name = "bench 1 timed",
                        .time_ns = ms * JM_NS_PER_MS - gap_us * 1000};
        if (tick % 2 == 0 && tick > 0 && tick <= 80) {
            jm_run_builder_add(builder, &end);
            add(builder, (JmRecord){JM_RECORD_BATCH, .name = "timed", .count = 1, .text = text},
                ms);
        }
        if (tick % 2 == 0 && tick < 80)
            add(builder, (JmRecord){JM_RECORD_BEGIN, .name = "bench 1 timed"}, ms);
    }
    add(builder, (JmRecord){JM_RECORD_STOP, .name = "complete"}, 8200);
    g_autoptr(json_t) run = jm_run_builder_result(builder, NULL);
    JmFigure energy = jm_figure_get(json_array_get(json_object_get(run, "results"), 0), "energy");
    return energy.uncertainty.resolution / energy.value;
}

/* In doubt are 39 moments of 0.6 ms at 650 W, of 5,200 J, and far less at the two outer ends. */
static void at_the_joints_of_batches_only_the_gaps_are_in_doubt(G_GNUC_UNUSED void **state) {
    assert_near(resolution_with_gaps(600), 39 * 0.6e-3 * 650 / 5200, 2e-4);
}

static void damaged_batches_are_passed_over(G_GNUC_UNUSED void **state) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    const char *texts[] = {"", "[]", "{\"contender\": -4, \"round\": 0}",
                           "{\"contender\": 2147483647, \"round\": 0}", "{\"contender\": 0}"};
    add(builder, (JmRecord){JM_RECORD_FACT, .name = "bench", .text = "{\"contenders\": [1, {}]}"},
        0);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add(builder, (JmRecord){JM_RECORD_BATCH, .name = "timed", .count = 1, .text = texts[i]}, 0);
    g_autoptr(json_t) run = jm_run_builder_result(builder, NULL);
    const json_t *result = json_array_get(json_object_get(run, "results"), 0);
    assert_near(jm_json_get_number(result, "runs", NAN), 0, 0);
    assert_true(jm_figure_is_missing(jm_figure_get(result, "energy")));
}

/* Six runs of 1 s, at 100 W and 104 W in turn, with a baseline after the third and the last. */
static json_t *bench_that_stopped(const char *reason, double precision) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    g_autofree char *plan = g_strdup_printf(
        "{\"contenders\": [{}], \"stopped\": \"%s\", \"precision\": %g}", reason, precision);
    add(builder, simulated_sensor(0, 0, 0), 0);
    add(builder, (JmRecord){JM_RECORD_FACT, .name = "bench", .text = plan}, 0);
    add(builder, (JmRecord){JM_RECORD_START}, 0);
    double joules = 0;
    for (int64_t ms = 0; ms <= 6000; ms += 100) {
        add(builder, (JmRecord){JM_RECORD_COUNTER, .value = joules}, ms);
        joules += ms / 1000 % 2 ? 10.4 : 10;
        g_autofree char *text =
            g_strdup_printf("{\"contender\": 0, \"round\": %d}", (int)ms / 1000);
        if (ms % 1000 == 0 && ms > 0) {
            add(builder, (JmRecord){JM_RECORD_END, .name = "bench 1 timed"}, ms);
            add(builder, (JmRecord){JM_RECORD_BATCH, .name = "timed", .count = 1, .text = text},
                ms);
        }
        if (ms % 3000 == 0 && ms > 0)
            add(builder,
                (JmRecord){JM_RECORD_IDLE, .value = ms / 100.0, .name = "bare", .count = 1}, ms);
        if (ms % 1000 == 0 && ms < 6000)
            add(builder, (JmRecord){JM_RECORD_BEGIN, .name = "bench 1 timed"}, ms);
    }
    add(builder, (JmRecord){JM_RECORD_STOP, .name = "complete"}, 6000);
    return jm_run_builder_result(builder, NULL);
}

static void what_is_said_of_the_precision_holds_for_the_final_interval(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) first = bench_that_stopped("runs", 1);
    JmFigure energy = jm_figure_get(json_array_get(json_object_get(first, "results"), 0), "energy");
    double reached = jm_figure_margin(energy) / energy.value;
    const struct {
        const char *then, *finally;
        double precision;
    } cases[] = {{"precision", "precision", 1.01 * reached},
                 {"precision", "revised", 0.99 * reached},
                 {"time", "time", 1.01 * reached},
                 {"time", "time", 0.99 * reached}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) run = bench_that_stopped(cases[i].then, cases[i].precision);
        g_autofree char *notes = jm_json_line(json_object_get(run, "notes"));
        assert_string_equal(jm_json_get_text(json_object_get(run, "bench"), "stopped", ""),
                            cases[i].finally);
        assert_int_equal(strstr(notes, "imprecise") != NULL, cases[i].precision < reached);
    }
}

/* Six runs of 1 s at 100 W. The middle 0.4 s of each counts 10 units, or 8 in every other. */
static JmRunBuilder *uneven_units(const char *plan) {
    JmRunBuilder *builder = jm_run_builder_new();
    add(builder, simulated_sensor(0, 0, 0), 0);
    add(builder, (JmRecord){JM_RECORD_FACT, .name = "bench", .text = plan}, 0);
    add(builder, (JmRecord){JM_RECORD_START}, 0);
    for (int ms = 0; ms <= 6000; ms += 100) {
        add(builder, (JmRecord){JM_RECORD_COUNTER, .value = ms / 10.0}, ms);
        g_autofree char *text = g_strdup_printf("{\"contender\": 0, \"round\": %d}", ms / 1000);
        if (ms % 1000 == 0 && ms > 0) {
            add(builder, (JmRecord){JM_RECORD_END, .name = "bench 1 timed"}, ms);
            add(builder, (JmRecord){JM_RECORD_BATCH, .name = "timed", .count = 1, .text = text},
                ms);
        }
        if (ms % 1000 == 0 && ms < 6000)
            add(builder, (JmRecord){JM_RECORD_BEGIN, .name = "bench 1 timed"}, ms);
        if (ms % 1000 == 300)
            add(builder, (JmRecord){JM_RECORD_BEGIN, .name = "predict"}, ms);
        if (ms % 1000 == 700) {
            add(builder, (JmRecord){JM_RECORD_END, .name = "predict"}, ms);
            add(builder,
                (JmRecord){JM_RECORD_TALLY, .name = "predict", .value = ms / 1000 % 2 ? 8 : 10},
                ms);
        }
    }
    add(builder, (JmRecord){JM_RECORD_STOP, .name = "complete"}, 6000);
    return builder;
}

/* A unit costs 40 J / 9 in all. A sample of 10 units lies 40 / 9 J under its share, or 40 / 81 J
 * for each of the mean 9. */
static void the_stopping_rule_and_its_note_go_by_the_unit_too(G_GNUC_UNUSED void **state) {
    const char *regions[] = {"null", "\"predict\""};
    for (size_t i = 0; i < G_N_ELEMENTS(regions); i++) {
        g_autofree char *plan =
            g_strdup_printf("{\"contenders\": [{}], \"stopped\": \"precision\", \"precision\": "
                            "0.05, \"region\": %s}",
                            regions[i]);
        g_autoptr(JmRunBuilder) builder = uneven_units(plan);
        g_autoptr(json_t) costs = jm_run_builder_costs(builder, TRUE);
        double execution_j, first_j, second_j;
        assert_int_equal(json_unpack(costs, "[[{s[F]} n {s[FF]} n]]", "values", &execution_j,
                                     "values", &first_j, &second_j),
                         0);
        assert_near(execution_j, i ? 40 : 100, 1e-3);
        assert_near(first_j, 40.0 / 9 - 40.0 / 81, 1e-3);
        assert_near(second_j, 40.0 / 9 + 40.0 / 81, 1e-3);

        g_autoptr(json_t) run = jm_run_builder_result(builder, NULL);
        g_autofree char *notes = jm_json_line(json_object_get(run, "notes"));
        assert_string_equal(jm_json_get_text(json_object_get(run, "bench"), "stopped", ""),
                            "revised");
        assert_non_null(strstr(notes, "every energy per unit within 5%"));
    }
}

static void the_closing_baseline_is_the_last_one_taken(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) run = bench_that_stopped("precision", 1);
    assert_near(jm_figure_get(json_object_get(run, "bench"), "idle_after").value, 60, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_with_thousands_of_spans_in_a_run_is_counted_whole),
        cmocka_unit_test(so_it_is_where_it_only_counts_the_units),
        cmocka_unit_test(at_the_joints_of_batches_only_the_gaps_are_in_doubt),
        cmocka_unit_test(damaged_batches_are_passed_over),
        cmocka_unit_test(what_is_said_of_the_precision_holds_for_the_final_interval),
        cmocka_unit_test(the_stopping_rule_and_its_note_go_by_the_unit_too),
        cmocka_unit_test(the_closing_baseline_is_the_last_one_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
