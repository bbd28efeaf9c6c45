/* Latched counters. At a flat 100 W a reading's value tells its true latch time. */
#include "support/check.h"
#include "support/sim_sensor.h"

typedef struct {
    double rms_s, worst_s, longest_step_s;
} Dating;

static Dating dating_since(const Sim *sim, double from_s) {
    g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
    Dating dating = {0};
    int count = 0;
    for (guint i = 1; i < readings->len; i++) {
        const JmRecord *reading = &g_array_index(readings, JmRecord, i);
        assert_true(reading->time_ns > reading[-1].time_ns);
        assert_int_equal(reading->time_ns % 100000, 0);
        double time_s = sim_s(reading->time_ns);
        if (time_s < from_s)
            continue;
        double error_s = fabs(time_s - (sim->origin_j + reading->value) / 100);
        dating.rms_s += error_s * error_s;
        dating.worst_s = fmax(dating.worst_s, error_s);
        dating.longest_step_s = fmax(dating.longest_step_s, time_s - sim_s(reading[-1].time_ns));
        count++;
    }
    assert_true(count > 0);
    dating.rms_s = sqrt(dating.rms_s / count);
    return dating;
}

static int readings_between(const Sim *sim, double from_s, double to_s) {
    g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
    int count = 0;
    for (guint i = 0; i < readings->len; i++) {
        double time_s = sim_s(g_array_index(readings, JmRecord, i).time_ns);
        count += time_s >= from_s && time_s < to_s;
    }
    return count;
}

static void mark_densely(Sim *sim, double from_s, double to_s) {
    for (int i = 0; from_s + i * 0.03 < to_s; i++)
        sim_mark(sim, from_s + i * 0.03);
}

static void
any_period_is_learned_wherever_in_a_call_the_value_is_taken(void **state G_GNUC_UNUSED) {
    const double ticks_s[] = {0.02, 0.05, 0.095, 0.100003, 0.25, 1}, moments[] = {0, 1, -1};
    for (size_t t = 0; t < G_N_ELEMENTS(ticks_s); t++) {
        double rms_s = 0;
        for (int trial = 0; trial < 12; trial++) {
            g_autoptr(Sim) sim = sim_new_gpu();
            sim->tick_s = ticks_s[t];
            sim->phase_s = sim->tick_s * trial / 12;
            sim->moment = moments[trial % 3];
            sim_run_until(sim, 40);
            mark_densely(sim, 40, 45);
            Dating dating = dating_since(sim, 0);
            assert_near(dating.worst_s, 0, sim->tick_s / 2);
            assert_near(dating.longest_step_s, 0, 5.55 + sim->tick_s);
            rms_s += dating_since(sim, 10).rms_s / 12;
        }
        assert_near(rms_s, 0, fmax(0.002, ticks_s[t] / 100));
    }
}

static void an_hour_of_drift_is_followed_on_a_read_in_two_seconds(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim_run_until(sim, 60);
    int reads = sim->counter_reads;
    for (int minute = 2; minute <= 60; minute++) {
        /* The period swings by 30 ppm, with no jump in phase. */
        double ticks = floor((sim_s(sim->now_ns) - sim->phase_s) / sim->tick_s);
        sim->phase_s += ticks * sim->tick_s;
        sim->tick_s = minute / 10 % 2 ? 0.1 : 0.100003;
        sim_run_until(sim, minute * 60);
    }
    assert_near((sim->counter_reads - reads) / 3540.0, 0.5, 0.1);
    assert_near(dating_since(sim, 60).rms_s, 0, 0.002);
    assert_near(dating_since(sim, 60).worst_s, 0, 0.005);
}

static void a_quiet_card_is_seldom_called_and_not_while_it_is_busy(void **state G_GNUC_UNUSED) {
    for (int trial = 0; trial < 12; trial++) {
        g_autoptr(Sim) sim = sim_new_costed_gpu();
        sim->phase_s = trial * 0.008;
        sim->moment = trial % 3 - 1;
        sim_mark(sim, sim_run_until_ready(sim));
        sim_run_until(sim, 30);
        sim->calls_s = sim->wakes = 0;
        sim_run_until(sim, 90);
        assert_near(sim->calls_s / 60, 0, 0.003);
        assert_in_range(sim->wakes, 600, 14 * 60);
        assert_near(dating_since(sim, 30).worst_s, 0, 0.006);
    }
}

static double reach_s(const Sim *sim) {
    int64_t reach_ns = 0;
    for (guint i = 0; i < sim->records->len; i++) {
        const JmRecord *record = &g_array_index(sim->records, JmRecord, i);
        if (record->type == JM_RECORD_COUNTER || record->type == JM_RECORD_GAUGE)
            reach_ns = MAX(reach_ns, record->time_ns);
    }
    return sim_s(reach_ns);
}

static void a_kill_loses_under_a_second_whatever_the_gauge(void **state G_GNUC_UNUSED) {
    enum { BUFFERED, POLLED, ABSENT, FAILING };
    for (int gauge = BUFFERED; gauge <= FAILING; gauge++) {
        g_autoptr(Sim) sim = sim_new_costed_gpu();
        if (gauge == POLLED)
            sim->sensor.gauge_history_s = 0;
        if (gauge == ABSENT)
            sim->sensor.read_gauge = NULL;
        if (gauge == FAILING)
            sim->gauge_outcome = JM_READ_SKIPPED;
        for (int i = 20; i < 4000; i++) {
            sim_run_until(sim, i * 0.011);
            if (i % 700 == 0)
                sim_mark(sim, i * 0.011);
            assert_near(reach_s(sim), i * 0.011, 0.98);
        }
    }
}

static void a_freeze_between_sparse_reads_is_all_in_the_gap(void **state G_GNUC_UNUSED) {
    for (int trial = 0; trial < 30; trial++) {
        g_autoptr(Sim) sim = sim_new_costed_gpu();
        double frozen_s = 60 + trial * 0.19;
        sim_run_until(sim, frozen_s);
        sim->counter_script = (const SimStep[]){{0, SIM_FIRST_RAW_J + 100 * frozen_s}, {INFINITY}};
        if (trial % 2)
            sim_mark(sim, frozen_s + 1);
        sim_run_until(sim, 80);
        assert_non_null(sim_note(sim, "counter-frozen"));
        assert_near(dating_since(sim, 30).worst_s, 0, 0.4);
    }
}

static void dense_marks_get_every_tick_on_twelve_reads_a_second(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim_run_until(sim, 5);
    int reads = sim->counter_reads;
    mark_densely(sim, 5, 35);
    assert_int_equal(readings_between(sim, 5, 34), 290);
    assert_near((sim->counter_reads - reads) / 30.0, 11, 1);
}

static void a_mark_after_a_quiet_spell_gets_the_tick_before_it(void **state G_GNUC_UNUSED) {
    for (int ms = 2; ms < 85; ms += 5) {
        g_autoptr(Sim) sim = sim_new_costed_gpu();
        double tick_s = sim->phase_s + (300 + ms) * sim->tick_s;
        sim_mark(sim, tick_s + ms / 1e3);
        sim_run_until(sim, tick_s + 3);
        assert_int_equal(readings_between(sim, tick_s - 0.01, tick_s + 0.31), 4);
        assert_in_range(readings_between(sim, tick_s + 0.51, tick_s + 3), 0, 3);
    }
}

static void an_empty_run_takes_little_over_two_ticks(void **state G_GNUC_UNUSED) {
    for (int trial = 0; trial < 50; trial++) {
        g_autoptr(Sim) sim = sim_new_gpu();
        sim->phase_s = trial * 0.002;
        double start_s = sim_run_until_ready(sim);
        assert_int_equal(readings_between(sim, -1, start_s), 1);
        sim_run_until(sim, start_s + 0.002);
        sim_settle(sim);
        assert_true(readings_between(sim, start_s + 0.002, 1) >= 1);
        assert_near(sim_s(sim->now_ns), 0, 0.225);
    }
}

static void a_request_is_met_by_the_next_tick(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    for (int i = 1; i <= 100; i++) {
        sim_run_until(sim, i * 2.013);
        double asked_s = sim_s(sim->now_ns);
        assert_near(sim_settle(sim), 0, 0.125);
        assert_true(readings_between(sim, asked_s, asked_s + 1) >= 1);
    }
}

static void a_jump_in_phase_is_found_and_followed(void **state G_GNUC_UNUSED) {
    for (int ms = 10; ms < 100; ms += 16) {
        for (int is_dense = 0; is_dense <= 1; is_dense++) {
            g_autoptr(Sim) sim = sim_new_gpu();
            sim_run_until(sim, 100);
            sim->phase_s += ms / 1e3;
            if (is_dense)
                mark_densely(sim, 100, 130);
            sim_run_until(sim, 160);
            assert_near(dating_since(sim, 120).worst_s, 0, 0.008); /* less passes for jitter */
        }
    }
}

static void late_wake_ups_never_cost_a_whole_tick(void **state G_GNUC_UNUSED) {
    for (int seed = 0; seed < 20; seed++) {
        g_autoptr(Sim) sim = sim_new_gpu();
        g_rand_set_seed(sim->random, seed);
        sim->late_s = 0.02;
        sim_run_until(sim, 20);
        sim->late_s = 0.15;
        sim_run_until(sim, 50);
        mark_densely(sim, 50, 60);
        assert_near(dating_since(sim, 0).worst_s, 0, 0.03);
    }
}

static void calls_that_queue_at_first_leave_no_error_behind(void **state G_GNUC_UNUSED) {
    for (int trial = 0; trial < 20; trial++) {
        g_autoptr(Sim) sim = sim_new_gpu();
        sim->phase_s = trial * 0.005;
        sim->call_s = 8 * 0.003;
        sim_run_until(sim, 0.6);
        sim->call_s = 0.003;
        sim_run_until(sim, 30);
        assert_near(dating_since(sim, 0).worst_s, 0, 0.03);
        assert_near(dating_since(sim, 10).rms_s, 0, 0.003);
    }
}

static void a_counter_that_is_always_current_is_dated_by_its_calls(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim->tick_s = sim->slow_call_s = 0;
    assert_near(sim_run_until_ready(sim), 0, 0.015);
    sim_run_until(sim, 200);
    assert_near(sim->counter_reads / 200.0, 1.2, 0.15);
    assert_near(sim_settle(sim), 0, 0.05);
    assert_near(dating_since(sim, 0).worst_s, 0, 0.005);
}

static void a_counter_that_steps_at_random_is_cheap_and_loses_nothing(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    g_autofree SimStep *script = g_new0(SimStep, 4001);
    for (int i = 1; i < 4000; i++)
        script[i] = (SimStep){script[i - 1].at_s + g_rand_double_range(sim->random, 0.1, 0.6), i};
    script[4000].at_s = INFINITY;
    sim->counter_script = script;
    sim_run_until(sim, 300);
    int reads = sim->counter_reads;
    sim_run_until(sim, 1300);
    assert_near((sim->counter_reads - reads) / 1000.0, 1.3, 0.3);
    sim_settle(sim);
    assert_near(sim_counted(sim), sim->raw - 1, 0);
}

static void the_phase_is_found_again_after_a_suspend(void **state G_GNUC_UNUSED) {
    g_autoptr(Sim) sim = sim_new_gpu();
    sim_run_until(sim, 10);
    sim_suspend(sim, 600);
    sim->phase_s += 0.043;
    sim_run_until(sim, 630);
    assert_near(sim_gap_s(sim, "counter"), 603, 3);
    assert_near(sim_gap_s(sim, "gauge"), 601.5, 1.5);
    assert_non_null(g_strrstr(sim_note(sim, "suspended")->text, "600.0 s"));
    sim_settle(sim);
    assert_near(sim_counted(sim), 100 * (630 - sim_gap_s(sim, "counter")), 11);

    g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
    double last_s = sim_s(g_array_index(readings, JmRecord, readings->len - 1).time_ns);
    assert_near(remainder(last_s - sim->phase_s, sim->tick_s), 0, 0.004);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_period_is_learned_wherever_in_a_call_the_value_is_taken),
        cmocka_unit_test(an_hour_of_drift_is_followed_on_a_read_in_two_seconds),
        cmocka_unit_test(a_quiet_card_is_seldom_called_and_not_while_it_is_busy),
        cmocka_unit_test(a_kill_loses_under_a_second_whatever_the_gauge),
        cmocka_unit_test(a_freeze_between_sparse_reads_is_all_in_the_gap),
        cmocka_unit_test(dense_marks_get_every_tick_on_twelve_reads_a_second),
        cmocka_unit_test(a_mark_after_a_quiet_spell_gets_the_tick_before_it),
        cmocka_unit_test(an_empty_run_takes_little_over_two_ticks),
        cmocka_unit_test(a_request_is_met_by_the_next_tick),
        cmocka_unit_test(a_jump_in_phase_is_found_and_followed),
        cmocka_unit_test(late_wake_ups_never_cost_a_whole_tick),
        cmocka_unit_test(calls_that_queue_at_first_leave_no_error_behind),
        cmocka_unit_test(a_counter_that_is_always_current_is_dated_by_its_calls),
        cmocka_unit_test(a_counter_that_steps_at_random_is_cheap_and_loses_nothing),
        cmocka_unit_test(the_phase_is_found_again_after_a_suspend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
