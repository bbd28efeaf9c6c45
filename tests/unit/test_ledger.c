/* The ledger's bookkeeping, on traces whose answers are plain arithmetic. */
#include "support/check.h"
#include "support/tape.h"

static int64_t ns(double time_s) {
    return llround(time_s * JM_NS_PER_S);
}

static JmLedger *ledger_with(double gauge_window_s) {
    JmRecord sensor = simulated_sensor(0, gauge_window_s, 0);
    return ledger_of_records(&sensor, 1);
}

static void mark(JmLedger *ledger, JmRecordType type, const char *name, double time_s) {
    jm_ledger_add(ledger, &(JmRecord){type, .time_ns = ns(time_s), .name = name});
}

static void reading(JmLedger *ledger, JmRecordType type, double time_s, double value) {
    jm_ledger_add(ledger, &(JmRecord){type, 0, ns(time_s), .value = value});
}

static void gap(JmLedger *ledger, const char *series, double from_s, double to_s) {
    jm_ledger_add(ledger,
                  &(JmRecord){JM_RECORD_GAP, 0, ns(to_s), ns(to_s - from_s), .name = series});
}

/* Readings of 100 W every tenth of a second, from one tenth up to another. */
static void steady(JmLedger *ledger, JmRecordType type, int from, int to) {
    for (int i = from; i <= to; i++)
        reading(ledger, type, i / 10.0, type == JM_RECORD_GAUGE ? 100 : 10.0 * i);
}

static const JmRegionBalance *region(const JmBalance *balance, int index) {
    assert_in_range(index, 0, balance->regions->len - 1);
    return &g_array_index(balance->regions, JmRegionBalance, index);
}

static void steady_100_w_for_10_s_is_1000_j_by_either_method(void **state) {
    (void)state;
    for (JmRecordType type = JM_RECORD_COUNTER; type <= JM_RECORD_GAUGE; type++) {
        g_autoptr(JmLedger) ledger = ledger_with(0);
        mark(ledger, JM_RECORD_START, NULL, 0.03);
        steady(ledger, type, 0, 100);
        mark(ledger, JM_RECORD_STOP, NULL, 10.03);
        steady(ledger, type, 101, 103);
        g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
        assert_near(balance->whole.totals->value, 1000, 1e-6);
        assert_near(balance->whole.open_s, 10, 1e-9);
        assert_near(balance->whole.totals->seen_s, 10, 1e-9);
        assert_near(balance->whole.totals->unseen_s, 0, 0);
        assert_near(balance->whole.totals->gauge_s, type == JM_RECORD_GAUGE ? 10 : 0, 1e-9);
        assert_false(balance->whole.is_open);
    }
}

static void counter_read_at_start_and_stop_gives_its_difference(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    reading(ledger, JM_RECORD_COUNTER, 1, 17);
    mark(ledger, JM_RECORD_START, NULL, 1);
    mark(ledger, JM_RECORD_BEGIN, "a", 901);
    mark(ledger, JM_RECORD_END, "a", 1801);
    mark(ledger, JM_RECORD_STOP, NULL, 3601);
    reading(ledger, JM_RECORD_COUNTER, 3601, 4017);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_near(balance->whole.totals->value, 4000, 1e-9);
    assert_near(balance->whole.totals->high, 4000, 1e-3);
    /* Nothing says how that was spread over the hour. */
    JmTotal quarter = *region(balance, 0)->totals;
    assert_near(quarter.value, 1000, 1e-3);
    assert_true(quarter.low < 600 && quarter.high > 1400);
}

static void nested_overlapping_and_repeated_regions_each_get_their_time(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_COUNTER, 0, 30);
    mark(ledger, JM_RECORD_BEGIN, "outer", 0.25);
    mark(ledger, JM_RECORD_BEGIN, "twice", 0.51);
    mark(ledger, JM_RECORD_END, "twice", 0.54);
    mark(ledger, JM_RECORD_BEGIN, "twice", 1.01);
    mark(ledger, JM_RECORD_END, "twice", 1.23);
    mark(ledger, JM_RECORD_BEGIN, "unclosed", 1.5);
    mark(ledger, JM_RECORD_END, "outer", 2.25);
    mark(ledger, JM_RECORD_END, "never begun", 2.3);
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_TALLY, .time_ns = ns(2.4), .count = 2, .value = 7,
                                      .name = "twice", .text = "token"});
    mark(ledger, JM_RECORD_STOP, NULL, 2.8);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_int_equal(balance->regions->len, 3);
    assert_near(region(balance, 0)->totals->value, 200, 1e-6);
    assert_near(region(balance, 1)->totals->value, 25, 1e-6);
    assert_int_equal(region(balance, 1)->count, 2);
    assert_near(region(balance, 1)->units, 7, 0);
    assert_string_equal(region(balance, 1)->unit, "token");
    assert_false(region(balance, 1)->is_open);
    assert_near(region(balance, 2)->totals->value, 130, 1e-6);
    assert_true(region(balance, 2)->is_open);
}

static void microsecond_region_is_positive_and_admits_any_power(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_COUNTER, 0, 20);
    mark(ledger, JM_RECORD_BEGIN, "blink", 1.05);
    mark(ledger, JM_RECORD_END, "blink", 1.050001);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    JmTotal blink = *region(balance, 0)->totals;
    assert_near(blink.value, 100e-6, 1e-9);
    assert_true(blink.low < 10e-6 && blink.high > 300e-6);
}

/* 100 W, read every 20 ms. A last read, 0.15 ms after another, finds 4 ms of energy more. */
static void a_step_between_two_close_readings_widens_no_other_region(void **state G_GNUC_UNUSED) {
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    mark(ledger, JM_RECORD_BEGIN, "a", 0.51);
    mark(ledger, JM_RECORD_END, "a", 0.91);
    for (int i = 0; i <= 50; i++)
        reading(ledger, JM_RECORD_COUNTER, i * 0.02, 2.0 * i);
    reading(ledger, JM_RECORD_COUNTER, 1.00015, 100.4);
    mark(ledger, JM_RECORD_STOP, NULL, 1.00015);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    JmTotal total = *region(balance, 0)->totals;
    assert_near(total.value, 40, 0.1);
    /* The readings on either side of each mark allow 38 to 42 J. */
    assert_near(total.low, 40, 2);
    assert_near(total.high, 40, 2);
}

static void counter_gap_is_unseen_unless_the_gauge_saw_it(void **state) {
    (void)state;
    for (int has_gauge = 0; has_gauge <= 1; has_gauge++) {
        g_autoptr(JmLedger) ledger = ledger_with(0);
        mark(ledger, JM_RECORD_START, NULL, 0);
        for (int i = 0; i <= 1000; i++) {
            if (i == 700)
                gap(ledger, "counter", 20, 70);
            if (i <= 200 || i >= 700)
                reading(ledger, JM_RECORD_COUNTER, i / 10.0, 10.0 * (i <= 200 ? i : i - 500));
            if (has_gauge)
                steady(ledger, JM_RECORD_GAUGE, i, i);
        }
        mark(ledger, JM_RECORD_STOP, NULL, 100);
        g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
        assert_near(balance->whole.totals->value, has_gauge ? 10000 : 5000, 1e-3);
        assert_near(balance->whole.totals->gauge_s, has_gauge ? 50 : 0, 1e-9);
        assert_near(balance->whole.totals->unseen_s, has_gauge ? 0 : 50, 1e-9);
    }
}

static void gauge_bridges_a_short_hole_but_not_a_gap_or_a_long_silence(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_GAUGE, 10, 50);
    steady(ledger, JM_RECORD_GAUGE, 60, 100);
    gap(ledger, "gauge", 10, 12);
    steady(ledger, JM_RECORD_GAUGE, 120, 150);
    steady(ledger, JM_RECORD_GAUGE, 750, 800);
    mark(ledger, JM_RECORD_STOP, NULL, 84);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_near(balance->whole.totals->unseen_s, 1 + 2 + 60 + 4, 1e-9);
    assert_near(balance->whole.totals->value, 1700, 1e-3);
}

static void counter_and_gauge_are_compared_over_the_same_time(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    for (int i = 0; i <= 200; i++) {
        steady(ledger, JM_RECORD_COUNTER, i, i);
        if (i >= 100)
            reading(ledger, JM_RECORD_GAUGE, i / 10.0, 110);
    }
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_near(balance->sensors->compared_s, 10, 1e-9);
    assert_near(balance->sensors->counter_j, 1000, 1e-6);
    assert_near(balance->sensors->gauge_j, 1100, 1e-6);
    assert_near(balance->sensors->period_s, 0.1, 1e-9);
    assert_near(balance->sensors->peak_w, 110, 1e-6);
    assert_near(balance->whole.totals->value, 2000, 1e-6);
    assert_true(balance->whole.is_open);
}

static void bin_overrides_the_marks_and_keeps_a_wide_interval(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_COUNTER, 0, 0);
    mark(ledger, JM_RECORD_BEGIN, "dense", 0.9);
    for (int i = 1; i <= 620; i++) {
        steady(ledger, JM_RECORD_COUNTER, i, i);
        if (i > 10 && i <= 610)
            jm_ledger_add(ledger, &(JmRecord){JM_RECORD_BIN, 0, ns(i / 10.0), ns(0.1),
                                              .value = 0.025, .name = "dense"});
    }
    mark(ledger, JM_RECORD_END, "dense", 61.2);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    JmTotal dense = *region(balance, 0)->totals;
    assert_near(region(balance, 0)->open_s, 0.1 + 15 + 0.2, 1e-6);
    assert_near(dense.value, 1530, 1e-3);
    assert_true(dense.low < 500 && dense.high > 3000);
}

static void a_bin_that_comes_late_counts_as_one_that_came_on_time(void **state G_GNUC_UNUSED) {
    for (int tenths_late = 0; tenths_late <= 28; tenths_late += 7) {
        g_autoptr(JmLedger) ledger = ledger_with(0);
        mark(ledger, JM_RECORD_START, NULL, 0);
        for (int i = 0; i <= 300; i++) {
            steady(ledger, JM_RECORD_COUNTER, i, i);
            if (i % 10 == 3 || i % 10 == 5)
                mark(ledger, i % 10 == 3 ? JM_RECORD_BEGIN : JM_RECORD_END, "sparse", i / 10.0);
            int end = i - tenths_late;
            if (end % 10 == 0 && end >= 20 && end <= 210)
                jm_ledger_add(ledger, &(JmRecord){JM_RECORD_BIN, 0, ns(end / 10.0), ns(1),
                                                  .value = 0.25, .name = "dense"});
        }
        g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
        assert_near(region(balance, 0)->totals->value, 30 * 20, 1e-3);
        assert_near(region(balance, 1)->totals->value, 20 * 25, 1e-3);
    }
}

static void a_bin_that_breaks_the_order_harms_no_other_region(void **state G_GNUC_UNUSED) {
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    mark(ledger, JM_RECORD_BEGIN, "long", 1);
    steady(ledger, JM_RECORD_COUNTER, 0, 300);
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_BIN, 0, ns(5), ns(1), .value = 1, .name = "late"});
    mark(ledger, JM_RECORD_END, "long", 31);
    steady(ledger, JM_RECORD_COUNTER, 301, 320);
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_near(region(balance, 0)->totals->value, 3000, 1e-3);
    assert_near(region(balance, 1)->totals->seen_s, 0, 0); /* unknown, and not 0 J */
}

/* A flat 100 W with a tick at 1 s, samples each 20 ms, and a run that starts 3 ms after the tick.
 */
static JmTotal brief_run(double length_s) {
    g_autoptr(JmLedger) ledger = ledger_with(0.01);
    mark(ledger, JM_RECORD_START, NULL, 1.003);
    mark(ledger, JM_RECORD_STOP, NULL, 1.003 + length_s);
    for (int i = 35; i <= 56; i++)
        reading(ledger, JM_RECORD_GAUGE, i * 0.02 + 0.007, 100);
    for (int i = 0; i < 2; i++)
        jm_ledger_add(ledger, &(JmRecord){JM_RECORD_COUNTER, 0, ns(1 + i / 10.0), ns(0.002),
                                          .value = 10 * i});
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    return *balance->whole.totals;
}

static void samples_from_before_the_first_tick_narrow_a_brief_run(void **state G_GNUC_UNUSED) {
    for (int ms = 10; ms <= 50; ms += 10) {
        JmTotal total = brief_run(ms / 1e3);
        assert_near(total.high - total.low, 0, 0.45);
        assert_near(total.value, ms / 10.0, 1e-3);
    }
}

static void recent_spans_can_be_asked_for_by_time(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    for (int i = 0; i < 6000; i++) {
        steady(ledger, JM_RECORD_COUNTER, i, i);
        mark(ledger, JM_RECORD_BEGIN, "call", i / 10.0 + 0.02);
        mark(ledger, JM_RECORD_END, "call", i / 10.0 + 0.07);
    }
    steady(ledger, JM_RECORD_COUNTER, 6000, 6000);
    g_autoptr(JmBalance) last = jm_ledger_balance_between(ledger, "call", ns(580), ns(600));
    assert_int_equal(last->regions->len, 1);
    assert_near(region(last, 0)->open_s, 10, 1e-5);
    assert_near(region(last, 0)->totals->value, 1000, 1e-3);
    assert_null(jm_ledger_balance_between(ledger, "call", ns(1), ns(2)));
}

/* Spans of 1 ms in every 3, with a reading at each mark. The nth takes n mJ, and each pause 7 mJ.
 */
static void a_window_between_two_prompt_readings_is_their_difference(void **state G_GNUC_UNUSED) {
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    reading(ledger, JM_RECORD_COUNTER, 0, 0);
    double joules = 0;
    for (int n = 1; n <= 3000; n++) {
        double from_s = 0.003 * n, to_s = from_s + 0.001;
        mark(ledger, JM_RECORD_BEGIN, "trial", from_s);
        reading(ledger, JM_RECORD_COUNTER, from_s, joules += 0.007);
        mark(ledger, JM_RECORD_END, "trial", to_s);
        reading(ledger, JM_RECORD_COUNTER, to_s, joules += 0.001 * n);
        if (n % 100 != 1)
            continue;
        g_autoptr(JmBalance) last =
            jm_ledger_balance_between(ledger, "trial", ns(from_s), ns(to_s));
        assert_near(region(last, 0)->totals->low, 0.001 * n, 1e-9);
        assert_near(region(last, 0)->totals->high, 0.001 * n, 1e-9);
    }
}

static void sensor_that_joins_late_did_not_see_the_time_before(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_COUNTER, 0, 200);
    JmRecord late = simulated_sensor(1, 0, 0);
    jm_ledger_add(ledger, &late);
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_COUNTER, 1, ns(20)});
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_COUNTER, 1, ns(21), .value = 5});
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_near(balance->whole.totals[1].value, 5, 1e-9);
    assert_near(balance->whole.totals[1].unseen_s, 20, 1e-9);
    assert_near(balance->whole.totals[0].unseen_s, 1, 1e-9);
    assert_null(jm_ledger_sensor(ledger, 2));
}

static void thousands_of_names_in_one_tick_share_it(void **state) {
    (void)state;
    g_autoptr(JmLedger) ledger = ledger_with(0);
    mark(ledger, JM_RECORD_START, NULL, 0);
    steady(ledger, JM_RECORD_COUNTER, 0, 20);
    for (int i = 0; i < JM_MAX_REGIONS + 10; i++) {
        char name[16];
        g_snprintf(name, sizeof name, "%d", i);
        mark(ledger, JM_RECORD_BEGIN, name, 1 + i * 1e-6);
        mark(ledger, JM_RECORD_END, name, 1 + (i + 1) * 1e-6);
    }
    g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
    assert_int_equal(balance->regions->len, JM_MAX_REGIONS);
    for (int i = 0; i < JM_MAX_REGIONS; i++)
        assert_near(region(balance, i)->totals->value, 100e-6, 1e-8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_100_w_for_10_s_is_1000_j_by_either_method),
        cmocka_unit_test(counter_read_at_start_and_stop_gives_its_difference),
        cmocka_unit_test(nested_overlapping_and_repeated_regions_each_get_their_time),
        cmocka_unit_test(microsecond_region_is_positive_and_admits_any_power),
        cmocka_unit_test(a_step_between_two_close_readings_widens_no_other_region),
        cmocka_unit_test(counter_gap_is_unseen_unless_the_gauge_saw_it),
        cmocka_unit_test(gauge_bridges_a_short_hole_but_not_a_gap_or_a_long_silence),
        cmocka_unit_test(counter_and_gauge_are_compared_over_the_same_time),
        cmocka_unit_test(bin_overrides_the_marks_and_keeps_a_wide_interval),
        cmocka_unit_test(a_bin_that_comes_late_counts_as_one_that_came_on_time),
        cmocka_unit_test(a_bin_that_breaks_the_order_harms_no_other_region),
        cmocka_unit_test(samples_from_before_the_first_tick_narrow_a_brief_run),
        cmocka_unit_test(recent_spans_can_be_asked_for_by_time),
        cmocka_unit_test(a_window_between_two_prompt_readings_is_their_difference),
        cmocka_unit_test(sensor_that_joins_late_did_not_see_the_time_before),
        cmocka_unit_test(thousands_of_names_in_one_tick_share_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
