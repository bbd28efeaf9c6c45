/* The estimator's error on the recordings and on simulated cards, and its speed.
 * Usage: estimator [SEEDS [FIRST_SEED [TITLE]]], where TITLE keeps only the rows that start so. */
#include "support/simulated_card.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    const char *title;
    const char *recording; /* or NULL for a simulated card */
    int group;
    gboolean is_alone; /* a run with one region */
    SimulatedLoad load;
    gboolean has_no_gauge;
    double sample_s, window_s; /* with these, the card has only this gauge */
    double quiet_s;            /* the run starts this much sooner, with its other bursts unmarked */
    gboolean is_unknown;       /* a recording passes for a card whose response was never measured */
} Case;

static const Case cases[] = {
    {"H100 bursts", "h100-bursts", 1},
    {"H100 phases", "h100-phases", 1},
    {"H100 phases by 3", "h100-phases", 3},
    {"H100 one burst alone", "h100-bursts", 1, TRUE},
    {"H100 first mark after 5 s", "h100-bursts", 1, TRUE, .quiet_s = 5},
    {"unknown card, bursts", "h100-bursts", 1, .is_unknown = TRUE},
    {"unknown card, phases", "h100-phases", 1, .is_unknown = TRUE},
    {"unknown card, phases by 3", "h100-phases", 3, .is_unknown = TRUE},
    {"unknown card, one burst", "h100-bursts", 1, TRUE, .is_unknown = TRUE},
    {"simulated bursts", .load = LOAD_BURSTS},
    {"simulated phases", .load = LOAD_PHASES},
    {"simulated phases by 3", .load = LOAD_VARYING},
    {"simulated one burst alone", .is_alone = TRUE},
    {"simulated steps, totals", .load = LOAD_STEPS},
    {"simulated uneven, totals", .load = LOAD_UNEVEN},
    {"simulated 3 and 6 ms, totals", .load = LOAD_ALTERNATING},
    {"simulated counter, bursts", .has_no_gauge = TRUE},
    {"simulated counter, phases", .load = LOAD_PHASES, .has_no_gauge = TRUE},
    {"simulated 20 ms gauge", .sample_s = 0.02},
    {"simulated 100 ms gauge", .load = LOAD_VARYING, .sample_s = 0.1, .window_s = 0.025},
    {"simulated 1 s mean", .sample_s = 0.1, .window_s = 1},
    {"simulated 5 s wall meter", .sample_s = 5},
};

static Tape *tape_of(const Case *test, guint32 seed) {
    SimulatedCard card = simulated_card_draw(seed);
    if (test->sample_s > 0) {
        card.tick_s = 0;
        card.gain = 1;
        card.sample_s = test->sample_s;
        card.window_s = card.stated_window_s = test->window_s;
        card.noise *= test->window_s > card.sample_s ? 0.1 : 1;
    }
    card.sample_s *= !test->has_no_gauge;
    Tape *tape = test->is_unknown ? tape_of_unknown_card(test->recording, test->group, seed)
                 : test->recording
                     ? tape_from_recording(test->recording, test->group, seed)
                     : simulated_card_tape(card, test->load, test->is_alone ? 8 : 30, seed);
    if (test->is_alone)
        tape_keep_one(tape, (int)(seed % tape->spans->len), 0.45);
    tape->start_s = fmax(tape->start_s - test->quiet_s, fmin(tape->start_s, 0.5));
    return tape;
}

static void report(const Case *test, int seeds, int first_seed) {
    Score mean = {0}, worst = {.covered = 1};
    seeds *= test->is_alone ? 8 : 1;
    for (int seed = first_seed; seed < first_seed + seeds; seed++) {
        g_autoptr(Tape) tape = tape_of(test, seed);
        Score score = tape_score(tape, seed);
        for (int i = 0; i < SCORE_LENGTHS; i++) {
            mean.counts[i] += score.counts[i];
            mean.error_percent[i] += score.error_percent[i] * score.counts[i];
            worst.error_percent[i] = fmax(worst.error_percent[i], score.error_percent[i]);
        }
        mean.covered += score.covered / seeds;
        mean.width += 1 / score.width / seeds;
        worst.covered = fmin(worst.covered, score.covered);
        worst.width = fmax(worst.width, score.width);
    }
    printf("%-29s", test->title);
    for (int i = 0; i < SCORE_LENGTHS; i++)
        if (mean.counts[i])
            printf("%6.1f/%-4.*f", mean.error_percent[i] / mean.counts[i],
                   worst.error_percent[i] < 99, worst.error_percent[i]);
        else
            printf("%11s", "");
    printf("%5.0f/%-3.0f%5.1f/%.1f\n", 100 * mean.covered, 100 * worst.covered, 1 / mean.width,
           worst.width);
}

/* A card at 300 W with a span every span_s, or with no marks and the sampler's summaries. */
static void time_run(const char *title, double length_s, double span_s) {
    g_autoptr(JmLedger) ledger = jm_ledger_new();
    JmRecord sensor = simulated_sensor(0, 0, 0.012);
    int64_t span_ns = llround(span_s * JM_NS_PER_S), mark_ns = 0, marks = 0, records = 0;
    int64_t step_ns = span_ns ? 20000000 : 900000000;
    clock_t began = clock();
    jm_ledger_add(ledger, &sensor);
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_START});
    for (int64_t now_ns = 0; now_ns < length_s * JM_NS_PER_S; now_ns += step_ns, records++) {
        for (; span_ns && mark_ns < now_ns; mark_ns += span_ns / 2)
            jm_ledger_add(ledger, &(JmRecord){marks++ % 2 ? JM_RECORD_END : JM_RECORD_BEGIN,
                                              .time_ns = mark_ns, .name = "step"});
        jm_ledger_add(ledger, &(JmRecord){JM_RECORD_GAUGE, 0, now_ns, span_ns ? 0 : step_ns,
                                          .value = 297 + now_ns / step_ns % 7});
        if (now_ns % 100000000 == 0 && ++records)
            jm_ledger_add(
                ledger, &(JmRecord){JM_RECORD_COUNTER, 0, now_ns, 2000000, .value = 3e-7 * now_ns});
    }
    clock_t added = clock();
    jm_balance_free(jm_ledger_balance(ledger));
    double cpu_s = (double)(added - began) / CLOCKS_PER_SEC;
    printf("%-32s%7.3f s %9.0f records/s %8.4f%% of a core; a balance %5.2f ms\n", title, cpu_s,
           (records + marks) / cpu_s, 100 * cpu_s / length_s,
           1e3 * (clock() - added) / CLOCKS_PER_SEC);
}

/* Eight cards and a region each minute. One card loses its counter on the first day, and one falls
 * silent altogether. Prints the heap in use at the end of each day. */
static void weigh_week(void) {
    enum { CARDS = 8, DAY_S = 86400 };
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    g_autoptr(JmLedger) ledger = jm_ledger_new();
    for (int card = 0; card < CARDS; card++) {
        JmRecord sensor = simulated_sensor(card, 0.01, 0.007);
        jm_ledger_add(ledger, &sensor);
    }
    jm_ledger_add(ledger, &(JmRecord){JM_RECORD_START});
    printf("a week on 8 cards, MiB by day:");
    for (int second = 1; second <= 7 * DAY_S; second++) {
        int64_t now_ns = second * JM_NS_PER_S;
        for (int card = second > 3600; card < CARDS; card++) {
            jm_ledger_add(ledger,
                          &(JmRecord){JM_RECORD_GAUGE, card, now_ns, JM_NS_PER_S, .value = 300});
            if (card > 1 || second < 3600)
                jm_ledger_add(ledger, &(JmRecord){JM_RECORD_COUNTER, card, now_ns, 2000000,
                                                  .value = 300.0 * second});
        }
        if (second % 30 == 0)
            jm_ledger_add(ledger, &(JmRecord){second % 60 ? JM_RECORD_BEGIN : JM_RECORD_END,
                                              .time_ns = now_ns, .name = "step"});
        if (second % DAY_S == 0)
            printf(" %.1f", (mallinfo2().uordblks + mallinfo2().hblkhd - before) / 1048576.0);
    }
    printf("\n");
}

int main(int argc, char **argv) {
    int seeds = argc > 1 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 50;
    int first_seed = argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 0;
    printf("Mean absolute error in %%, intervals that cover in %%, half-width over median error:\n"
           "over %d seeds / on the worst seed\n%-29s",
           seeds, "");
    for (int i = 0; i < SCORE_LENGTHS; i++)
        printf("%6d ms  ", score_lengths_ms[i]);
    printf("  covered  width\n");
    for (size_t i = 0; seeds > 0 && i < G_N_ELEMENTS(cases); i++)
        if (argc <= 3 || g_str_has_prefix(cases[i].title, argv[3]))
            report(&cases[i], seeds, first_seed);
    if (argc > 3)
        return 0;
    time_run("a quiet day", 86400, 0);
    time_run("a span every 100 ms for 100 s", 100, 0.1);
    time_run("a span every 9 ms for 100 s", 100, 0.009);
    time_run("a million spans in 100 s", 100, 0.0001);
    time_run("a million spans in 1000 s", 1000, 0.001);
    weigh_week();
    return 0;
}
