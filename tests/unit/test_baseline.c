#include "sampler/baseline.h"
#include "stats/median.h"
#include "support/check.h"
#include "support/sim_sensor.h"

typedef struct {
    JmRecord idle; /* zeros if none was written */
    double length_s;
} Outcome;

static void keep_idle(void *context, const JmRecord *record) {
    *(JmRecord *)context = *record;
}

/* Takes a baseline as the meter does. The power follows power_at, in steps of 10 ms. */
static Outcome take(Sim *sim, int64_t length_ns, double (*power_at)(Sim *sim, double time_s)) {
    sim_set_power(sim, power_at(sim, 0));
    double start_s = sim_run_until_ready(sim);
    g_autoptr(JmBaseline) baseline = jm_baseline_new(sim->now_ns, length_ns);
    sim->is_baseline = TRUE;
    for (guint fed = 0; !jm_baseline_is_done(baseline, sim->now_ns);) {
        sim_set_power(sim, power_at(sim, sim_s(sim->now_ns) - start_s));
        sim_run_until(sim, sim_s(sim->now_ns) + 0.01);
        while (fed < sim->records->len)
            jm_baseline_add(baseline, &g_array_index(sim->records, JmRecord, fed++));
    }
    Outcome outcome = {.length_s = sim_s(sim->now_ns) - start_s};
    jm_baseline_finish(baseline, sim->now_ns, (JmSink){keep_idle, &outcome.idle});
    return outcome;
}

static double flat(Sim *sim G_GNUC_UNUSED, double time_s G_GNUC_UNUSED) {
    return 72;
}

static double falling(Sim *sim G_GNUC_UNUSED, double time_s) {
    return time_s < 0.75 ? 126 : 72;
}

static double rising(Sim *sim G_GNUC_UNUSED, double time_s) {
    return 72 + 10 * time_s;
}

static double noisy(Sim *sim, double time_s G_GNUC_UNUSED) {
    return g_rand_double_range(sim->random, 2, 38);
}

/* A card at 120 W that a process leaves after half a second, and that falls to 70 W at rest_s. */
static Outcome after_a_job(int64_t length_ns, double rest_s) {
    const int64_t start_ns = 10 * JM_NS_PER_S, tick_ns = 20 * JM_NS_PER_MS;
    g_autoptr(JmBaseline) baseline = jm_baseline_new(start_ns, length_ns);
    int64_t now_ns = start_ns;
    for (; !jm_baseline_is_done(baseline, now_ns); now_ns += tick_ns) {
        double time_s = (now_ns - start_ns) / 1e9;
        gboolean is_held = time_s < 0.5, is_up = time_s < rest_s;
        jm_baseline_add(baseline, &(JmRecord){JM_RECORD_STATE, 0, now_ns, .count = is_held,
                                              .name = is_up && !is_held ? JM_STATE_AWAKE : ""});
        jm_baseline_add(baseline,
                        &(JmRecord){JM_RECORD_GAUGE, 0, now_ns, .value = is_up ? 120 : 70});
    }
    Outcome outcome = {.length_s = (now_ns - start_ns) / 1e9};
    jm_baseline_finish(baseline, now_ns, (JmSink){keep_idle, &outcome.idle});
    return outcome;
}

static void a_card_that_has_just_worked_is_given_time_to_wind_down(void **state G_GNUC_UNUSED) {
    const int64_t lengths_ns[] = {JM_BASELINE_AUTO, JM_NS_PER_S};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths_ns); i++) {
        Outcome settling = after_a_job(lengths_ns[i], 2.5), locked = after_a_job(lengths_ns[i], 99);
        assert_near(settling.idle.value, 70, 0.01);
        assert_string_equal(settling.idle.name, "bare");
        assert_near(settling.length_s, 3.5, 0.05);
        assert_near(locked.idle.value, 120, 0.01);
        assert_near(locked.length_s, 5, 0.05);
    }
}

static void a_flat_draw_takes_a_second_on_any_sensor(void **state G_GNUC_UNUSED) {
    for (int trial = 0; trial < 40; trial++) {
        g_autoptr(Sim) sim = trial % 4 ? sim_new_gpu() : sim_new_rapl();
        sim->phase_s = trial * 0.0025;
        if (trial % 4 >= 2)
            sim->sensor.read_counter = NULL;
        if (trial % 4 == 3)
            sim->sensor.gauge_history_s = 0;
        Outcome outcome = take(sim, JM_BASELINE_AUTO, flat);
        assert_near(outcome.length_s, 1.1, 0.11);
        assert_near(outcome.idle.value, 72, 0.5);
        assert_int_equal(outcome.idle.count, 1);
        assert_string_equal(outcome.idle.name, "bare");
    }
}

typedef struct {
    double bias_w, rms_w, covered;
} Errors;

/* Over 200 flat baselines, in which every wake-up is late by up to late_s. */
static Errors errors_when_late(double late_s, int64_t length_ns) {
    enum { TRIALS = 200 };
    Errors errors = {0};
    for (int seed = 0; seed < TRIALS; seed++) {
        g_autoptr(Sim) sim = sim_new_gpu();
        g_rand_set_seed(sim->random, seed);
        sim->phase_s = g_rand_double(sim->random) * sim->tick_s;
        sim->late_s = late_s;
        sim->moment = -1;
        JmRecord idle = take(sim, length_ns, flat).idle;
        errors.bias_w += (idle.value - 72) / TRIALS;
        errors.rms_w = hypot(errors.rms_w, (idle.value - 72) / sqrt(TRIALS));
        errors.covered += (fabs(idle.value - 72) <= idle.extra + 1e-9) / (double)TRIALS;
    }
    return errors;
}

static void a_busy_machine_gives_the_same_idle_and_owns_to_its_doubt(void **state G_GNUC_UNUSED) {
    const double lates_s[] = {0.0002, 0.01, 0.04, 0.08};
    for (size_t i = 0; i < G_N_ELEMENTS(lates_s); i++) {
        Errors waited = errors_when_late(lates_s[i], JM_BASELINE_AUTO);
        Errors hurried = errors_when_late(lates_s[i], JM_NS_PER_S);
        assert_near(waited.bias_w, 0, 0.001 * 72);
        assert_near(waited.rms_w, 0, 0.005 * 72);
        assert_near(hurried.bias_w, 0, 0.005 * 72);
        assert_near(waited.covered, 1, 0.05);
        assert_near(hurried.covered, 1, 0.05);
    }
}

static void only_the_steady_tail_counts(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    Outcome outcome = take(sim, JM_BASELINE_AUTO, falling);
    assert_near(outcome.idle.value, 72, 0.5);
    assert_near(outcome.length_s, 1.65, 0.2);
    assert_near(outcome.idle.span_ns / 1e9, outcome.length_s - 0.8, 0.1);
}

static void a_trend_is_given_up_on_after_five_seconds(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    Outcome outcome = take(sim, JM_BASELINE_AUTO, rising);
    assert_near(outcome.length_s, 5, 0.03);
    assert_int_equal(outcome.idle.count, 0);
    assert_near(outcome.idle.value, 97, 1);
}

static void noise_with_no_trend_is_steady_and_widens_the_interval(void **state G_GNUC_UNUSED) {
    int covered = 0;
    double length_s = 0;
    for (int seed = 0; seed < 100; seed++) {
        g_autoptr(Sim) sim = sim_new_rapl();
        g_rand_set_seed(sim->random, seed);
        Outcome outcome = take(sim, JM_BASELINE_AUTO, noisy);
        assert_int_equal(outcome.idle.count, 1);
        covered += fabs(outcome.idle.value - 20) <= outcome.idle.extra;
        length_s += outcome.length_s / 100;
    }
    assert_in_range(covered, 88, 100);
    assert_near(length_s, 1.1, 0.1);
}

static void a_set_length_is_kept_and_a_process_makes_it_loaded(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim->state = (JmDeviceState){.process_count = 1, .pids = {7}};
    Outcome outcome = take(sim, 3 * JM_NS_PER_S, falling);
    assert_near(outcome.length_s, 3, 0.03);
    assert_int_equal(outcome.idle.count, 0);
    assert_string_equal(outcome.idle.name, "loaded");
}

static void a_frozen_counter_gives_no_baseline(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim->is_frozen = TRUE;
    Outcome outcome = take(sim, JM_BASELINE_AUTO, flat);
    assert_null(outcome.idle.name);
    assert_near(outcome.length_s, 2.2, 0.05);
}

/* Feeds a recording's counter from start_s until the baseline is done. */
static Outcome take_recorded(const char *name, double start_s) {
    g_autofree char *path = g_build_filename(JM_TESTS_DIR, "recordings", name, "counter.csv", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(JmBaseline) baseline = jm_baseline_new(sim_ns(start_s), JM_BASELINE_AUTO);
    JmRecord record = {.type = JM_RECORD_COUNTER};
    for (int i = 1; !jm_baseline_is_done(baseline, record.time_ns); i++) {
        char *comma = NULL;
        record.time_ns = sim_ns(g_ascii_strtod(lines[i], &comma));
        record.value = g_ascii_strtod(comma + 1, NULL) / 1e3;
        jm_baseline_add(baseline, &record);
    }
    Outcome outcome = {.length_s = sim_s(record.time_ns) - start_s};
    jm_baseline_finish(baseline, record.time_ns, (JmSink){keep_idle, &outcome.idle});
    return outcome;
}

static void a_recorded_h100_is_steady_until_a_context_is_made(void **state G_GNUC_UNUSED) {
    /* The counter gains 7.21 J a tick until 7.8 s, and 12.1 J from 8.3 s. */
    Outcome bare = take_recorded("h100-bursts", 4.5), loaded = take_recorded("h100-bursts", 7.2);
    assert_near(bare.idle.value, 72.2, 0.3);
    assert_near(bare.length_s, 1.05, 0.06);
    assert_near(loaded.idle.value, 121.5, 1);
    assert_near(loaded.length_s, 1.8, 0.4);
}

static void the_median_and_its_interval_come_from_ranks(void **state G_GNUC_UNUSED) {
    /* The sign test's tables give the 2nd and 9th of 10 values, and the 40th and 61st of 100. */
    double values[100];
    for (int i = 0; i < 100; i++)
        values[i] = i * 37 % 100;
    assert_near(jm_median(values, 100), 49.5, 0);
    assert_near(jm_median_half_width(values, 100), (60 - 39) / 2.0, 0);
    assert_near(jm_median_half_width(values, 10), (85 - 11) / 2.0, 0);
    assert_near(jm_median(values, 3), 37, 0);
    assert_true(isnan(jm_median(values, 0)) && isnan(jm_median_half_width(values, 1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_that_has_just_worked_is_given_time_to_wind_down),
        cmocka_unit_test(a_flat_draw_takes_a_second_on_any_sensor),
        cmocka_unit_test(a_busy_machine_gives_the_same_idle_and_owns_to_its_doubt),
        cmocka_unit_test(only_the_steady_tail_counts),
        cmocka_unit_test(a_trend_is_given_up_on_after_five_seconds),
        cmocka_unit_test(noise_with_no_trend_is_steady_and_widens_the_interval),
        cmocka_unit_test(a_set_length_is_kept_and_a_process_makes_it_loaded),
        cmocka_unit_test(a_frozen_counter_gives_no_baseline),
        cmocka_unit_test(a_recorded_h100_is_steady_until_a_context_is_made),
        cmocka_unit_test(the_median_and_its_interval_come_from_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
