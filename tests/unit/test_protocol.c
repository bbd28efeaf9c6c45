#include "support/check.h"

#include "stats/mean.h"
#include "support/mock_bench.h"

/* Takes keys and values in turn, up to a NULL. */
static MockOutcome run_with(MockBench bench, const char *const *options) {
    g_auto(JmPlan) plan;
    jm_plan_init(&plan);
    plan.seed = 1;
    for (; *options; options += 2)
        assert_true(jm_plan_set(&plan, options[0], options[1], NULL));
    return mock_bench_run(bench, &plan);
}
#define RUN(bench, ...) run_with(bench, (const char *[]){__VA_ARGS__, NULL})

static const MockBench SLOW_PAIR = {2, {1, 1}, {10, 20}};

static char *order_of(const MockOutcome *outcome) {
    GString *order = g_string_new(NULL);
    for (guint i = 0; i < outcome->steps->len; i++) {
        JmStep step = g_array_index(outcome->steps, JmStep, i);
        if (step.action == JM_STEP_RUN && step.phase == JM_BATCH_TIMED)
            g_string_append_c(order, (char)('A' + step.contender));
    }
    return g_string_free(order, FALSE);
}

static void even_work_gets_a_cold_run_one_warmup_and_five_runs(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) outcome = RUN(SLOW_PAIR, NULL);
    for (int i = 0; i < 2; i++)
        assert_memory_equal(outcome.runs[i], ((int64_t[]){1, 1, 5}), sizeof outcome.runs[i]);
    assert_string_equal(outcome.stop_reason, "precision");
}

static void each_round_holds_all_in_an_order_that_the_seed_fixes(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) first = RUN(SLOW_PAIR, "runs", "40", "seed", "7");
    g_auto(MockOutcome) again = RUN(SLOW_PAIR, "runs", "40", "seed", "7");
    g_auto(MockOutcome) other = RUN(SLOW_PAIR, "runs", "40", "seed", "8");
    g_autofree char *a = order_of(&first), *b = order_of(&again), *c = order_of(&other);
    assert_string_equal(a, b);
    assert_string_not_equal(a, c);
    assert_true(g_regex_match_simple("^(AB|BA){40}$", a, 0, 0));
    assert_true(strstr(a, "AA") && strstr(a, "BB"));
}

/* The excess goes 64%, 32%, ... 2%, 1%: the step from 4% to 2% is the first under 2%. */
static void warm_up_lasts_until_the_cost_is_steady(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) outcome = RUN(((MockBench){1, {0.5}, {10}, .cold_excess = 0.64}), NULL);
    assert_int_equal(outcome.runs[0][JM_BATCH_WARMUP], 5);
    assert_near(g_array_index(outcome.samples[0], double, 0), 10.1, 1e-9);
}

static void long_work_gets_no_warm_up_beyond_its_cold_run(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) outcome = RUN(((MockBench){1, {600}, {10}, .deviation = 0.1}), NULL);
    assert_memory_equal(outcome.runs[0], ((int64_t[]){1, 0, 5}), sizeof outcome.runs[0]);
    assert_string_equal(outcome.stop_reason, "time");
}

static void short_work_is_looped_with_no_look_between_batches(G_GNUC_UNUSED void **state) {
    const char *warmups[] = {"0", "1", "3"};
    for (int i = 0; i < 3; i++) {
        g_auto(MockOutcome) outcome = RUN(((MockBench){1, {1e-8}, {10}}), "warmup", warmups[i]);
        assert_int_equal(outcome.samples[0]->len, 10);
        assert_near(outcome.elapsed_s, 10 * 0.2, 0.01);
        for (guint s = 0; s + 2 < outcome.steps->len; s++)
            assert_int_equal(g_array_index(outcome.steps, JmStep, s).action, JM_STEP_RUN);
    }
}

static void a_change_of_contender_is_led_in_uncounted(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) outcome = RUN(((MockBench){2, {0.01, 0.05}, {1, 5}}), NULL);
    const JmStep *steps = (JmStep *)outcome.steps->data;
    for (guint i = 1; i < outcome.steps->len; i++) {
        if (steps[i].action != JM_STEP_RUN || steps[i].phase != JM_BATCH_TIMED)
            continue;
        assert_int_equal(steps[i].runs, steps[i].contender ? 6 : 30);
        assert_int_equal(steps[i - 1].action, JM_STEP_RUN);
        assert_int_equal(steps[i - 1].contender, steps[i].contender);
    }
}

static void counts_that_are_given_are_kept(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 300; trial++) {
        MockBench bench = {2,
                           {pow(10, g_rand_double_range(random, -5, 1)), 0.003},
                           {1, 1},
                           .deviation = trial % 2 ? 0.2 : 0,
                           .seed = trial};
        int few = (int)pow(10, g_rand_double_range(random, 0, 3)), warmup = trial % 4;
        int many = few + trial % 3 * few / 2;
        g_autofree char *low = g_strdup_printf("%d", few), *high = g_strdup_printf("%d", many);
        const char before[] = {(char)('0' + warmup), 0};
        g_auto(MockOutcome) exact = RUN(bench, "runs", low, "warmup", before);
        g_auto(MockOutcome) within = RUN(bench, "min-runs", low, "max-runs", high);
        g_auto(MockOutcome) capped = RUN(bench, "max-runs", low);
        for (int i = 0; i < 2; i++) {
            assert_int_equal(exact.runs[i][JM_BATCH_TIMED], few);
            assert_int_equal(exact.runs[i][JM_BATCH_COLD] + exact.runs[i][JM_BATCH_WARMUP], warmup);
            assert_in_range(within.runs[i][JM_BATCH_TIMED], few, many);
            assert_in_range(capped.runs[i][JM_BATCH_TIMED], MIN(few, 5), few);
        }
    }
}

static void noise_is_met_with_more_rounds_until_time_is_up(G_GNUC_UNUSED void **state) {
    MockBench bench = {1, {0.05}, {10}, .deviation = 0.04};
    g_auto(MockOutcome) enough = RUN(bench, NULL);
    JmMean mean = jm_mean((double *)enough.samples[0]->data, enough.samples[0]->len);
    assert_string_equal(enough.stop_reason, "precision");
    assert_true(enough.samples[0]->len > 15 && jm_mean_margin(mean) <= 0.02 * mean.value);
    g_auto(MockOutcome) cut = RUN(bench, "precision", "0.1%", "max-time", "20");
    assert_string_equal(cut.stop_reason, "time");
    assert_near(cut.elapsed_s, 20, 0.3);
}

static void a_resolution_that_stays_is_not_fought_with_more_runs(G_GNUC_UNUSED void **state) {
    g_auto(MockOutcome) outcome = RUN(((MockBench){1, {0.05}, {10}, .resolution = 0.5}), NULL);
    assert_string_equal(outcome.stop_reason, "resolution");
    assert_int_equal(outcome.samples[0]->len, 15);
}

/* The executions are even, which alone would stop it after five rounds. */
static void the_cost_of_a_unit_must_become_precise_too(G_GNUC_UNUSED void **state) {
    MockBench bench = SLOW_PAIR;
    bench.unit_swing = 0.03;
    g_auto(MockOutcome) outcome = RUN(bench, NULL);
    assert_string_equal(outcome.stop_reason, "precision");
    /* The textbook's interval, 2.2 x 3% / sqrt(n - 1), is within 2% from 12 rounds on. */
    assert_in_range(outcome.samples[0]->len, 12, 24);
    bench.unit_swing = 0.15;
    g_auto(MockOutcome) cut = RUN(bench, NULL);
    assert_string_equal(cut.stop_reason, "time");
}

/* It takes a second look, after 1.5 times the pilot, to see that the resolution stays. */
static void a_unit_that_cannot_be_resolved_ends_only_its_own_claim(G_GNUC_UNUSED void **state) {
    MockBench bench = {1, {1}, {10}, .unit_swing = 0.03, .unit_resolution = 0.6};
    g_auto(MockOutcome) even = RUN(bench, NULL);
    assert_string_equal(even.stop_reason, "resolution");
    assert_int_equal(even.samples[0]->len, 8);

    bench.deviation = 0.04;
    g_auto(MockOutcome) noisy = RUN(bench, "max-time", "500");
    JmMean whole = jm_mean((double *)noisy.samples[0]->data, noisy.samples[0]->len);
    assert_string_equal(noisy.stop_reason, "resolution");
    assert_true(noisy.samples[0]->len > 8 && jm_mean_margin(whole) <= 0.02 * whole.value);
}

/* Joules for each call of a 50 ms matrix product, in batches of four, on an H200 at its power cap.
 */
static const double CAPPED_J[] = {35.76, 35.54, 35.65, 35.84, 32.86, 35.45, 35.6,  35.43, 34.77,
                                  34.2,  35.92, 35.9,  35.96, 35.94, 31.86, 35.47, 35.67, 35.6,
                                  34.83, 33.84, 36.77, 35.94, 36.26, 35.91, 32.79, 35.6,  35.77,
                                  35.93, 34.63, 34.86, 35.03, 36.1,  35.58, 34.49, 34.95, 35.38,
                                  35.91, 35.26, 34.62, 34.98, 36.52, 35.42, 35.52, 35.93, 34.19,
                                  35.62, 35.67, 35.84, 35.86, 34.81, 35.24, 35.73, 35.63};

/* That card's two baselines took 2.1 s. Its cold run and warm-up, 0.45 s here, do not count. */
static void
a_capped_card_is_mostly_known_to_one_percent_in_ten_seconds(G_GNUC_UNUSED void **state) {
    MockBench bench = {1,
                       {0.0505},
                       {35.3},
                       .resolution = 0.125,
                       .recording = CAPPED_J,
                       .recorded = G_N_ELEMENTS(CAPPED_J),
                       .look_s = 0.11};
    int in_time = 0;
    for (bench.seed = 0; bench.seed < bench.recorded; bench.seed++) {
        g_auto(MockOutcome) outcome = RUN(bench, "precision", "1%");
        assert_string_equal(outcome.stop_reason, "precision");
        in_time += outcome.elapsed_s + 2.1 - 0.45 <= 10;
    }
    assert_in_range(in_time, 40, 53);
}

static void time_left_counts_down_to_the_end(G_GNUC_UNUSED void **state) {
    JmPlan plan = {.warmup = 0, .runs = 6};
    g_autoptr(JmProtocol) protocol = jm_protocol_new(&plan, 1, 0.2);
    assert_true(isnan(jm_protocol_progress(protocol).left_s));
    for (int done = 1; done < 6; done++) {
        jm_protocol_ran(protocol, 2, 2);
        assert_near(jm_protocol_progress(protocol).left_s, 2 * (6 - done), 1e-9);
    }
}

/* Joules of five batches on an H200, before and after the readings of its closing baseline. */
static void a_stop_that_later_readings_undo_is_taken_back(G_GNUC_UNUSED void **state) {
    const JmSamples first = {(double[]){33.2, 33.16, 33.29, 33.34, 33.29}, 5, 0.1};
    const JmSamples revised = {(double[]){33.2, 33.16, 33.72, 33.39, 33.31}, 5, 0.1};
    const JmCosts early = {{first, first}}, late = {{first, revised}};
    JmPlan plan = {.warmup = 0, .precision = 0.02};
    g_autoptr(JmProtocol) protocol = jm_protocol_new(&plan, 1, 0.2);
    while (jm_protocol_step(protocol).action == JM_STEP_RUN)
        jm_protocol_ran(protocol, 1, 1);
    jm_protocol_look(protocol, &early);
    jm_protocol_confirm(protocol, &early);
    assert_string_equal(jm_protocol_stop_reason(protocol), "precision");
    jm_protocol_confirm(protocol, &late);
    assert_null(jm_protocol_stop_reason(protocol));
    assert_int_equal(jm_protocol_step(protocol).action, JM_STEP_RUN);
    assert_int_equal(jm_protocol_step(protocol).round, 5);
}

/* With 1,500 trials a rate is known to 0.6 points. Skewed noise is covered only 1.6 points over the
 * limit, so it gets four times as many. bench/coverage.c makes more, on any seeds. */
static void intervals_cover_the_truth(G_GNUC_UNUSED void **state) {
    const double deviations[] = {0.01, 0.03, 0.05, 0.1};
    guint32 seed = 0;
    for (Noise noise = 0; noise < NOISE_KINDS; noise++) {
        for (size_t d = 0; d < G_N_ELEMENTS(deviations); d++) {
            MockBench bench = {1, {0.5}, {10}, noise, deviations[d], 0.5, .seed = seed += 10000};
            int trials = noise == NOISE_SKEWED || noise == NOISE_DIPPING ? 6000 : 1500;
            double covered = mock_bench_rates(bench, trials).covered;
            if (covered < 0.93)
                fail_msg("noise %d of %g: %g covered", noise, deviations[d], covered);
        }
    }
}

static void a_workload_is_not_told_from_itself(G_GNUC_UNUSED void **state) {
    const double deviations[] = {0.01, 0.03, 0.1};
    guint32 seed = 1000000;
    for (Noise noise = 0; noise < NOISE_KINDS; noise++) {
        for (size_t d = 0; d < G_N_ELEMENTS(deviations); d++) {
            MockBench bench = {2,   {0.5, 0.5},           {10, 10}, noise, deviations[d],
                               0.5, .seed = seed += 10000};
            double separated = mock_bench_rates(bench, 400).separated;
            if (separated > 0.07)
                fail_msg("noise %d of %g: %g separated", noise, deviations[d], separated);
        }
    }
}

static void five_percent_more_is_told_apart(G_GNUC_UNUSED void **state) {
    for (Noise noise = 0; noise < NOISE_KINDS; noise++) {
        MockBench bench = {2, {0.05, 0.05}, {10, 10.5}, noise, 0.03, 0.5};
        assert_true(mock_bench_rates(bench, 200).separated > 0.95);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_work_gets_a_cold_run_one_warmup_and_five_runs),
        cmocka_unit_test(each_round_holds_all_in_an_order_that_the_seed_fixes),
        cmocka_unit_test(warm_up_lasts_until_the_cost_is_steady),
        cmocka_unit_test(long_work_gets_no_warm_up_beyond_its_cold_run),
        cmocka_unit_test(short_work_is_looped_with_no_look_between_batches),
        cmocka_unit_test(a_change_of_contender_is_led_in_uncounted),
        cmocka_unit_test(counts_that_are_given_are_kept),
        cmocka_unit_test(noise_is_met_with_more_rounds_until_time_is_up),
        cmocka_unit_test(a_resolution_that_stays_is_not_fought_with_more_runs),
        cmocka_unit_test(the_cost_of_a_unit_must_become_precise_too),
        cmocka_unit_test(a_unit_that_cannot_be_resolved_ends_only_its_own_claim),
        cmocka_unit_test(a_capped_card_is_mostly_known_to_one_percent_in_ten_seconds),
        cmocka_unit_test(time_left_counts_down_to_the_end),
        cmocka_unit_test(a_stop_that_later_readings_undo_is_taken_back),
        cmocka_unit_test(intervals_cover_the_truth),
        cmocka_unit_test(a_workload_is_not_told_from_itself),
        cmocka_unit_test(five_percent_more_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
