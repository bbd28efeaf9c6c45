/* What holds for every trace: seeded simulated runs, cut short, interrupted and damaged. */
#include "support/check.h"
#include "support/simulated_card.h"

static GArray *draw_records(guint32 seed) {
    SimulatedCard card = simulated_card_draw(seed);
    if (seed % 4 == 1)
        card.tick_s = 0;
    if (seed % 4 == 2)
        card.sample_s = 0;
    g_autoptr(Tape) tape = simulated_card_tape(card, seed / 4 % (LOAD_ALTERNATING + 1), 10, seed);
    return tape_records(tape, seed);
}

static void check_region(const JmRegionBalance *region, int sensors) {
    assert_true(region->open_s >= 0 && isfinite(region->units));
    for (const JmTotal *total = region->totals; total < region->totals + sensors; total++) {
        assert_true(total->low >= 0 && total->low <= total->value);
        assert_true(total->value <= total->high && isfinite(total->high));
        assert_near(total->seen_s + total->unseen_s, region->open_s, 1e-5);
        assert_true(total->gauge_s >= 0 && total->gauge_s <= total->seen_s + 1e-5);
    }
}

static JmBalance *sane_balance(JmLedger *ledger) {
    JmBalance *balance = jm_ledger_balance(ledger);
    check_region(&balance->whole, balance->sensor_count);
    for (guint i = 0; i < balance->regions->len; i++)
        check_region(&g_array_index(balance->regions, JmRegionBalance, i), balance->sensor_count);
    return balance;
}

static void balances_on_the_way_are_sane_and_change_nothing(void **state) {
    (void)state;
    for (guint32 seed = 0; seed < 24; seed++) {
        g_autoptr(GArray) array = draw_records(seed);
        const JmRecord *records = (JmRecord *)array->data;
        g_autoptr(JmLedger) plain = ledger_of_records(records, array->len);
        g_autoptr(JmLedger) asked = jm_ledger_new();
        g_autoptr(JmBalance) expected = sane_balance(plain);
        for (guint i = 0; i < array->len; i++) {
            jm_ledger_add(asked, &records[i]);
            if ((i + seed) % (array->len / 5))
                continue;
            g_autoptr(JmBalance) cut = sane_balance(asked);
            if (cut->sensor_count)
                assert_true(cut->whole.totals->low <= expected->whole.totals->high);
        }
        g_autoptr(JmBalance) actual = sane_balance(asked);
        assert_memory_equal(actual->whole.totals, expected->whole.totals, sizeof(JmTotal));
        for (guint i = 0; i < expected->regions->len; i++)
            assert_memory_equal(g_array_index(actual->regions, JmRegionBalance, i).totals,
                                g_array_index(expected->regions, JmRegionBalance, i).totals,
                                sizeof(JmTotal));
    }
}

static void regions_that_tile_the_run_are_positive_and_add_up_to_it(void **state) {
    (void)state;
    for (guint32 seed = 0; seed < 30; seed++) {
        SimulatedLoad load = LOAD_PHASES + seed % 5;
        g_autoptr(Tape) tape = simulated_card_tape(simulated_card_draw(seed), load, 10, seed);
        tape->start_s = g_array_index(tape->spans, TapeSpan, 0).start_s;
        tape->stop_s = g_array_index(tape->spans, TapeSpan, tape->spans->len - 1).end_s;
        g_autoptr(GArray) records = tape_records(tape, seed);
        g_autoptr(JmLedger) ledger = ledger_of_records((JmRecord *)records->data, records->len);
        g_autoptr(JmBalance) balance = sane_balance(ledger);
        double sum_j = 0, true_j = 0;
        for (guint i = 0; i < balance->regions->len; i++) {
            double value = g_array_index(balance->regions, JmRegionBalance, i).totals->value;
            assert_true(value > 0);
            sum_j += value;
        }
        for (guint i = 0; i < tape->spans->len; i++)
            true_j += g_array_index(tape->spans, TapeSpan, i).reference_j;
        assert_near(sum_j, balance->whole.totals->value, 1e-6);
        /* A strictly periodic load hides the counter's lag, and with it where the run ends. */
        assert_near(sum_j / true_j, 1, load == LOAD_ALTERNATING ? 0.003 : 0.001);
    }
}

static void damage(JmRecord *record, GRand *random) {
    static const double values[] = {NAN, INFINITY, -1, 0, 1e-300, 1e8, 1e14, 1e300};
    static const int64_t times[] = {INT64_MIN, -1, 0, 1, 1000000000, INT64_MAX / 9, INT64_MAX};
    static const char *const names[] = {NULL, "", "w0", "w1", "counter", "gauge"};
    int pick = g_rand_int_range(random, 0, 1000);
    switch (g_rand_int_range(random, 0, 7)) {
    case 0:
        record->value = record->extra = values[pick % G_N_ELEMENTS(values)];
        break;
    case 1:
        record->time_ns = times[pick % G_N_ELEMENTS(times)];
        break;
    case 2:
        record->time_ns += (pick - 500) * INT64_C(10000000);
        break;
    case 3:
        record->span_ns = record->count = times[pick % G_N_ELEMENTS(times)];
        break;
    case 4:
        record->sensor = pick - 500;
        break;
    case 5:
        record->span_ns = pick * INT64_C(3000000);
        record->type = pick % 2 ? JM_RECORD_BIN : JM_RECORD_GAP;
        record->name = names[pick / 2 % G_N_ELEMENTS(names)];
        break;
    default:
        record->type = pick % (JM_RECORD_STOP + 2);
    }
}

static void damaged_records_leave_the_totals_sane(void **state) {
    (void)state;
    for (guint32 seed = 0; seed < 24; seed++) {
        g_autoptr(GArray) records = draw_records(seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int trial = 0; trial < 6; trial++) {
            g_autoptr(JmLedger) ledger = ledger_of_records((JmRecord *)records->data, 1);
            for (guint i = 1; i < records->len; i++) {
                JmRecord record = g_array_index(records, JmRecord, i);
                if (g_rand_double(random) < (trial % 2 ? 0.1 : 0.01))
                    damage(&record, random);
                jm_ledger_add(ledger, &record);
            }
            jm_balance_free(sane_balance(ledger));
            jm_balance_free(jm_ledger_balance_between(ledger, "w0", INT64_MIN, INT64_MAX));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balances_on_the_way_are_sane_and_change_nothing),
        cmocka_unit_test(regions_that_tile_the_run_are_positive_and_add_up_to_it),
        cmocka_unit_test(damaged_records_leave_the_totals_sane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
