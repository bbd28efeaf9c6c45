/* Counters that wrap, dip, restart, freeze or fail; and the pace of prompt ones. */
#include "support/check.h"
#include "support/sim_sensor.h"

#define SCRIPT(...) ((const SimStep[]){__VA_ARGS__, {INFINITY}})

static Sim *play(const SimStep *script, double range_j, double end_s) {
    Sim *sim = sim_new_rapl();
    sim->counter_script = script;
    sim->sensor.wrap_j = range_j;
    sim_run_until(sim, end_s);
    sim_settle(sim);
    return sim;
}

/* A total in watt-hours behind a slow call, as a smart plug has. */
static Sim *play_plug(const SimStep *script, double end_s) {
    Sim *sim = sim_new_rapl();
    sim->counter_script = script;
    sim->sensor.wrap_j = 0;
    sim->sensor.prompt = FALSE;
    sim->sensor.info.role = JM_ROLE_WHOLE;
    sim->call_s = 0.02;
    sim_run_until(sim, end_s);
    return sim;
}

static guint count_of(const Sim *sim, JmRecordType type) {
    g_autoptr(GArray) records = sim_records(sim, type);
    return records->len;
}

static const double range_j = 262143.32885;

static void a_wrap_is_counted(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play(SCRIPT({0, 262100}, {1, 56.67115}), range_j, 1.5);
    assert_near(sim_counted(sim), 100, 1e-4);
    assert_int_equal(count_of(sim, JM_RECORD_GAP) + count_of(sim, JM_RECORD_NOTE), 0);
}

static void a_long_run_loses_no_wrap(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim_set_power(sim, 200);
    sim_run_until(sim, 3000);
    sim_settle(sim);
    assert_near(sim_counted(sim), 600000, 0.01);
    assert_near(count_of(sim, JM_RECORD_COUNTER), 3000 / 0.9, 60);
}

static void a_pause_in_which_wraps_could_hide_is_a_gap(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim_set_power(sim, 200);
    sim_run_until(sim, 10);
    sim->now_ns = sim_ns(2990);
    sim_run_until(sim, 3000);
    sim_settle(sim);
    assert_near(sim_gap_s(sim, "counter"), 2980.45, 0.46);
    assert_near(sim_counted(sim), 200 * (3000 - sim_gap_s(sim, "counter")), 0.01);
    assert_non_null(sim_note(sim, "counter-unwatched"));
}

static void a_slow_read_brings_no_burst_of_reads(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim_set_power(sim, 50);
    sim_run_until(sim, 5);
    sim->call_s = 0.35;
    sim_run_until(sim, 5.03);
    sim->call_s = 10e-6;
    int reads = sim->counter_reads;
    sim_run_until(sim, sim_s(sim->now_ns) + 0.1);
    assert_in_range(sim->counter_reads - reads, 4, 6);
    sim_run_until(sim, 10);
    sim_settle(sim);
    assert_near(sim_counted(sim), 500, 0.01);
}

static void a_drop_with_no_known_range_is_a_gap(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play(SCRIPT({0, 7000}, {1, 7100}, {2, 0.005}, {3, 100.005}), 0, 3.1);
    assert_near(sim_counted(sim), 200, 1e-6);
    assert_int_equal(count_of(sim, JM_RECORD_GAP), 1);
    assert_near(sim_gap_s(sim, "counter"), 1, 0.05);
}

static void a_restart_is_not_taken_for_a_wrap(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play(SCRIPT({0, 7000}, {1, 7100}, {2, 0}, {3, 100}), range_j, 3.1);
    assert_near(sim_counted(sim), 200, 1e-6);
    assert_int_equal(count_of(sim, JM_RECORD_GAP), 1);
}

static void failed_reads_are_skipped_and_counted_in_one_note(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play(SCRIPT({0, 50000}, {1, NAN}, {2, 50020}), range_j, 2.1);
    assert_near(sim_counted(sim), 20, 1e-6);
    assert_int_equal(count_of(sim, JM_RECORD_GAP), 0);
    assert_int_equal(sim_note(sim, "counter-failed")->count, 50);
    assert_in_range(count_of(sim, JM_RECORD_NOTE), 1, 3);
}

static void a_dip_or_spike_that_passes_adds_nothing(void **state G_GNUC_UNUSED) {
    const double glitches_j[] = {150, 0, 1.8e13};
    for (size_t i = 0; i < G_N_ELEMENTS(glitches_j); i++) {
        g_autoptr(Sim) sim = play(SCRIPT({0, 9e6}, {1, glitches_j[i]}, {2, 9000060}), 0, 2.1);
        assert_near(sim_counted(sim), 60, 1e-6);
        assert_int_equal(count_of(sim, JM_RECORD_GAP), 0);
        assert_int_equal(sim_note(sim, "counter-jumped")->count, 1);
    }
}

static void a_dip_that_lasts_or_moves_is_not_counted_on_recovery(void **state G_GNUC_UNUSED) {
    const double heights_j[] = {9e6, 5000};
    for (size_t i = 0; i < G_N_ELEMENTS(heights_j); i++) {
        double top_j = heights_j[i];
        g_autoptr(Sim) sim = play(SCRIPT({0, top_j}, {0.5, top_j + 10}, {1, 0}, {1.1, 1},
                                         {2, top_j + 40}, {2.5, top_j + 50}),
                                  0, 2.6);
        assert_near(sim_counted(sim), 35, 15);
    }
}

static void a_small_step_backwards_costs_only_itself(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play_plug(
        SCRIPT({0, 799 * 3600}, {0.5, 800.0004 * 3600}, {60, 800 * 3600}, {120, 801 * 3600}), 125);
    assert_near(sim_counted(sim), 3600, 2);
}

static void a_reset_leaves_one_unmeasured_interval(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = play_plug(
        SCRIPT({0, 799 * 3600}, {0.5, 800 * 3600}, {60.5, 801 * 3600}, {120.5, 0}, {180.5, 3600}),
        185);
    assert_near(sim_counted(sim), 7200, 1e-6);
    assert_int_equal(count_of(sim, JM_RECORD_GAP), 1);
    assert_near(sim_gap_s(sim, "counter"), 60, 1);
}

static void a_brief_lull_is_not_stretched_over_an_interval(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    for (int i = 0; i < 4; i++) {
        sim_set_power(sim, 5);
        sim_run_until(sim, 15 * i + 0.01);
        sim_set_power(sim, 50);
        sim_run_until(sim, 15 * i + 15);
    }
    sim_settle(sim);
    assert_near(sim_counted(sim), 2998.2, 0.01);
}

static void a_counter_that_never_moves_does_not_measure_zero(void **state G_GNUC_UNUSED) {
    for (int end_s = 1; end_s < 10; end_s += 8) {
        g_autoptr(Sim) sim = play(SCRIPT({0, 0}), range_j, end_s);
        assert_int_equal(count_of(sim, JM_RECORD_COUNTER), 1);
        assert_true((sim_note(sim, "counter-frozen") != NULL) == (end_s == 9));
    }
}

static void a_freeze_is_a_gap_and_its_energy_is_not_counted_twice(void **state G_GNUC_UNUSED) {
    for (int is_gpu = 0; is_gpu <= 1; is_gpu++) {
        g_autoptr(Sim) sim = is_gpu ? sim_new_gpu() : sim_new_rapl();
        sim_run_until(sim, 10);
        sim->is_frozen = TRUE;
        sim_run_until(sim, 40);
        assert_near(sim_settle(sim), 0, 0.05);
        sim->is_frozen = FALSE;
        sim_run_until(sim, 50);
        sim_settle(sim);
        assert_near(sim_gap_s(sim, "counter"), is_gpu ? 33 : 30.5, is_gpu ? 3 : 0.6);
        assert_near(sim_counted(sim), 100 * (50 - sim_gap_s(sim, "counter")), 15);
        assert_int_equal(sim_note(sim, "counter-frozen")->count, 1);
    }
}

static void a_stuck_gpu_counter_holds_nobody_up(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim->is_frozen = TRUE;
    assert_near(sim_run_until_ready(sim), 0.13, 0.02);
    sim_run_until(sim, 100);
    int reads = sim->counter_reads;
    sim_run_until(sim, 200);
    assert_near(sim->counter_reads - reads, 111, 2);
    assert_int_equal(count_of(sim, JM_RECORD_COUNTER), 0);
    assert_non_null(sim_note(sim, "counter-frozen"));
}

static void a_failing_counter_leaves_the_gauge_working(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim_run_until(sim, 5);
    sim->counter_outcome = JM_READ_SKIPPED;
    g_strlcpy(sim->sensor.problem, "not ready", sizeof sim->sensor.problem);
    int reads = sim->counter_reads;
    sim_run_until(sim, 105);
    assert_near(sim_settle(sim), 0, 0.05);
    assert_near(sim->counter_reads - reads, 115, 10);
    assert_non_null(g_strrstr(sim_note(sim, "counter-failed")->text, "not ready"));
    g_autoptr(GArray) samples = sim_records(sim, JM_RECORD_GAUGE);
    assert_true(sim_s(g_array_index(samples, JmRecord, samples->len - 1).time_ns) > 105);

    sim->counter_outcome = JM_READ_OK;
    sim_run_until(sim, 110);
    sim_settle(sim);
    assert_near(sim->origin_j + sim_counted(sim), 11005, 6);
}

static void a_lost_device_is_read_no_more(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim_run_until(sim, 5);
    sim->counter_outcome = JM_READ_LOST;
    sim_run_until(sim, 11);
    int reads = sim->counter_reads + sim->gauge_reads + sim->state_reads;
    sim_run_until(sim, 20);
    assert_near(sim_settle(sim), 0, 0);
    assert_int_equal(sim->counter_reads + sim->gauge_reads + sim->state_reads, reads);
    assert_int_equal(count_of(sim, JM_RECORD_NOTE), 1);
    assert_non_null(sim_note(sim, "sensor-lost"));
}

static void
a_mark_after_a_quiet_spell_has_readings_close_on_both_sides(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim_mark(sim, 10.4321);
    assert_near(sim->counter_reads, 10.4321 * 50, 2);
    sim_run_until(sim, 12);
    g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
    int after = 0, before = 0;
    for (guint i = 1; i < readings->len; i++) {
        const JmRecord *reading = &g_array_index(readings, JmRecord, i);
        double from_mark_s = sim_s(reading->time_ns) - 10.4321;
        assert_near(reading->time_ns - reading[-1].time_ns, 0, 0.901e9);
        before += from_mark_s > -0.02 && from_mark_s <= 0;
        after += from_mark_s > 0 && from_mark_s < 0.3;
    }
    assert_int_equal(before, 1);
    assert_in_range(after, 56, 60);
}

static void a_prompt_reading_is_dated_as_requested(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim->sensor.info.role = JM_ROLE_TREE_CLOCK;
    sim->is_frozen = TRUE;
    sim_run_until(sim, 7.05);
    jm_sampler_request(sim->sampler, sim_ns(7.0499));
    assert_true(jm_sampler_is_settled(sim->sampler));
    const JmRecord *last = &g_array_index(sim->records, JmRecord, sim->records->len - 1);
    assert_int_equal(last->type, JM_RECORD_COUNTER);
    assert_int_equal(last->time_ns, sim_ns(7.0499));
    assert_int_equal(count_of(sim, JM_RECORD_NOTE), 0); /* an idle process is no frozen counter */
}

/* A single reading in doubt would make the estimator take the counter for one that lags. */
static void a_preempted_read_leaves_a_prompt_counter_exact(void **state G_GNUC_UNUSED) {
    const double usual_calls_s[] = {10e-6, 0.002};
    for (size_t k = 0; k < G_N_ELEMENTS(usual_calls_s); k++) {
        g_autoptr(Sim) sim = sim_new_rapl();
        sim->is_baseline = TRUE;
        sim->call_s = usual_calls_s[k];
        sim->slow_call_s = 0.04;
        sim_run_until(sim, 20);
        g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
        assert_true(readings->len > 100);
        const JmRecord *first = (JmRecord *)readings->data;
        for (const JmRecord *it = first; it < first + readings->len; it++) {
            assert_int_equal(it->span_ns, 0);
            assert_near(it->value, 100 * (sim_s(it->time_ns) - sim_s(first->time_ns)), 0.02);
        }
    }
}

static void a_slow_clock_is_read_less_often(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_rapl();
    sim->sensor.info.role = JM_ROLE_TREE_CLOCK;
    sim->call_s = 0.0005;
    sim_run_until(sim, 100);
    assert_near(sim->counter_reads * sim->call_s / 100, 0, 0.001);
    assert_true(count_of(sim, JM_RECORD_COUNTER) > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrap_is_counted),
        cmocka_unit_test(a_long_run_loses_no_wrap),
        cmocka_unit_test(a_pause_in_which_wraps_could_hide_is_a_gap),
        cmocka_unit_test(a_slow_read_brings_no_burst_of_reads),
        cmocka_unit_test(a_drop_with_no_known_range_is_a_gap),
        cmocka_unit_test(a_restart_is_not_taken_for_a_wrap),
        cmocka_unit_test(failed_reads_are_skipped_and_counted_in_one_note),
        cmocka_unit_test(a_dip_or_spike_that_passes_adds_nothing),
        cmocka_unit_test(a_dip_that_lasts_or_moves_is_not_counted_on_recovery),
        cmocka_unit_test(a_small_step_backwards_costs_only_itself),
        cmocka_unit_test(a_reset_leaves_one_unmeasured_interval),
        cmocka_unit_test(a_brief_lull_is_not_stretched_over_an_interval),
        cmocka_unit_test(a_counter_that_never_moves_does_not_measure_zero),
        cmocka_unit_test(a_freeze_is_a_gap_and_its_energy_is_not_counted_twice),
        cmocka_unit_test(a_stuck_gpu_counter_holds_nobody_up),
        cmocka_unit_test(a_failing_counter_leaves_the_gauge_working),
        cmocka_unit_test(a_lost_device_is_read_no_more),
        cmocka_unit_test(a_mark_after_a_quiet_spell_has_readings_close_on_both_sides),
        cmocka_unit_test(a_prompt_reading_is_dated_as_requested),
        cmocka_unit_test(a_preempted_read_leaves_a_prompt_counter_exact),
        cmocka_unit_test(a_slow_clock_is_read_less_often),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
