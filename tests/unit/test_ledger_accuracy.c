/* The estimator's error and the honesty of its intervals, on recordings and simulated cards. */
#include "support/check.h"
#include "support/simulated_card.h"

enum { SEEDS = 6, FIRST_SEED = 5000 };

/* The largest mean error in percent for each of score_lengths_ms; 0 for no limit. */
typedef double Limits[SCORE_LENGTHS];

static void check_errors(Score score, const Limits limits) {
    for (int i = 0; i < SCORE_LENGTHS; i++)
        if (limits[i] > 0) {
            assert_true(score.counts[i] > 0);
            assert_near(score.error_percent[i], 0, limits[i]);
        }
}

static void check_recording(const char *name, int group, const Limits limits) {
    for (guint32 seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        g_autoptr(Tape) tape = tape_from_recording(name, group, seed);
        Score score = tape_score(tape, seed);
        check_errors(score, limits);
        assert_near(score.covered, 1, 0.1);
        assert_near(score.width, 0, 5);
    }
}

static void recorded_bursts_are_within_a_tenth_of_reading_both_ends(void **state) {
    (void)state;
    check_recording("h100-bursts", 1, (Limits){0, 0, 4, 2, 0, 1, 0.6});
}

static void recorded_phases_are_told_apart_back_to_back(void **state) {
    (void)state;
    check_recording("h100-phases", 1, (Limits){0, 0, 4, 1.5, 1.5, 1.2, 0.8});
}

static void recorded_regions_may_vary_inside(void **state) {
    (void)state;
    check_recording("h100-phases", 3, (Limits){0, 0, 0, 0, 0, 1.8, 1});
}

static void a_card_whose_timing_is_not_known_is_learnt_from_its_recording(void **state) {
    (void)state;
    for (guint32 seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        g_autoptr(Tape) tape = tape_of_unknown_card("h100-phases", 1, seed);
        Score score = tape_score(tape, seed);
        check_errors(score, (Limits){0, 0, 10, 2, 1.5, 1.2, 0.8});
        assert_near(score.covered, 1, 0.1);
    }
}

static void lone_recorded_burst_needs_no_others_to_learn_from(void **state) {
    (void)state;
    enum { FIRST_OF_50_MS = 16, BURSTS = 8 };
    double mean_percent = 0;
    for (int i = 0; i < BURSTS; i++) {
        g_autoptr(Tape) tape = tape_from_recording("h100-bursts", 1, FIRST_SEED + i);
        tape_keep_one(tape, FIRST_OF_50_MS + i, 0.45);
        Score score = tape_score(tape, FIRST_SEED + i);
        assert_int_equal(score.counts[3], 1);
        mean_percent += score.error_percent[3] / BURSTS;
    }
    assert_near(mean_percent, 0, 2.5);
}

/* The mean score of simulated cards under a load. `change` alters each card first. */
static Score simulate(SimulatedLoad load, double length_s, void (*change)(SimulatedCard *card)) {
    Score mean = {0};
    for (guint32 seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        SimulatedCard card = simulated_card_draw(seed);
        if (change)
            change(&card);
        g_autoptr(Tape) tape = simulated_card_tape(card, load, length_s, seed);
        Score score = tape_score(tape, seed);
        for (int i = 0; i < SCORE_LENGTHS; i++) {
            mean.counts[i] += score.counts[i];
            mean.error_percent[i] += score.error_percent[i] / SEEDS;
        }
        mean.covered += score.covered / SEEDS;
    }
    return mean;
}

static void other_cards_are_learnt_from_their_readings(void **state) {
    (void)state;
    Score bursts = simulate(LOAD_BURSTS, 25, NULL), phases = simulate(LOAD_PHASES, 20, NULL);
    check_errors(bursts, (Limits){0, 0, 4, 2, 0, 1, 0.5, 0.3});
    check_errors(phases, (Limits){0, 0, 8, 2.5, 1.5, 1, 0.5});
    assert_near(bursts.covered, 1, 0.1);
    assert_near(phases.covered, 1, 0.1);
}

static void repeats_make_a_total_surer_than_one_occurrence(void **state) {
    (void)state;
    g_autoptr(Tape) tape = simulated_card_tape(simulated_card_draw(1), LOAD_UNEVEN, 20, 1);
    g_autoptr(GArray) records = tape_records(tape, 1);
    g_autoptr(JmLedger) ledger = ledger_of_records((JmRecord *)records->data, records->len);
    TapeSpan span = g_array_index(tape->spans, TapeSpan, 300);
    g_autoptr(JmBalance) all = jm_ledger_balance(ledger);
    g_autoptr(JmBalance) one = jm_ledger_balance_between(ledger, "w0", llround(span.start_s * 1e9),
                                                         llround(span.end_s * 1e9));
    JmTotal total = *g_array_index(all->regions, JmRegionBalance, 0).totals;
    JmTotal single = *g_array_index(one->regions, JmRegionBalance, 0).totals;
    assert_near(span.reference_j, single.value, single.high - single.value);
    assert_true(1 - total.low / total.value < (1 - single.low / single.value) / 2);
}

static void regions_too_fast_to_tell_apart_say_so(void **state) {
    (void)state;
    Score score = simulate(LOAD_ALTERNATING, 15, NULL);
    assert_true(score.error_percent[0] > 10);
    assert_near(score.covered, 1, 1e-9);
}

static void leave_a_trailing_mean(SimulatedCard *card) {
    card->tick_s = 0;
    card->gain = 1;
    card->noise /= 10;
    card->sample_s = 0.1;
    card->window_s = card->stated_window_s = 1;
}

static void trailing_mean_is_corrected_for_its_lag(void **state) {
    (void)state;
    Score score = simulate(LOAD_BURSTS, 20, leave_a_trailing_mean);
    check_errors(score, (Limits){0, 0, 0, 0, 0, 2, 1, 1});
    assert_near(score.covered, 1, 0.1);
}

static void slow_meter_knows_a_short_run_poorly_and_a_long_one_well(void **state) {
    (void)state;
    static const int lengths_s[] = {3, 3600};
    double reach[2];
    for (int run = 0; run < 2; run++) {
        JmRecord first[] = {simulated_sensor(0, 0, 0),
                            {JM_RECORD_GAUGE, .value = 200},
                            {JM_RECORD_START, .time_ns = JM_NS_PER_S}};
        g_autoptr(JmLedger) ledger = ledger_of_records(first, G_N_ELEMENTS(first));
        for (int64_t now_s = 2; now_s < lengths_s[run] + 12; now_s++) {
            if (now_s == 1 + lengths_s[run])
                jm_ledger_add(ledger, &(JmRecord){JM_RECORD_STOP, .time_ns = now_s * JM_NS_PER_S});
            if (now_s % 10 == 0)
                jm_ledger_add(ledger,
                              &(JmRecord){JM_RECORD_GAUGE, 0, now_s * JM_NS_PER_S, .value = 200});
        }
        g_autoptr(JmBalance) balance = jm_ledger_balance(ledger);
        assert_near(balance->whole.totals->value, 200 * lengths_s[run], 1e-3);
        reach[run] = balance->whole.totals->high / balance->whole.totals->value - 1;
    }
    assert_true(reach[0] > 1);
    assert_near(reach[1], 0, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_bursts_are_within_a_tenth_of_reading_both_ends),
        cmocka_unit_test(recorded_phases_are_told_apart_back_to_back),
        cmocka_unit_test(recorded_regions_may_vary_inside),
        cmocka_unit_test(a_card_whose_timing_is_not_known_is_learnt_from_its_recording),
        cmocka_unit_test(lone_recorded_burst_needs_no_others_to_learn_from),
        cmocka_unit_test(other_cards_are_learnt_from_their_readings),
        cmocka_unit_test(repeats_make_a_total_surer_than_one_occurrence),
        cmocka_unit_test(regions_too_fast_to_tell_apart_say_so),
        cmocka_unit_test(trailing_mean_is_corrected_for_its_lag),
        cmocka_unit_test(slow_meter_knows_a_short_run_poorly_and_a_long_one_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
