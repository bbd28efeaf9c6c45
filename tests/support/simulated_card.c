#include "support/simulated_card.h"

#include <math.h>

#define STEP_S 0.00025
#define LEAD_S 3.0

SimulatedCard simulated_card_draw(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed + 77777);
    SimulatedCard card = {.stated_window_s = 0.010, .stated_lag_s = 0.007};
    card.idle_w = g_rand_double_range(random, 30, 150);
    card.busy_w = card.idle_w * g_rand_double_range(random, 2.5, 6);
    card.wander = g_rand_double_range(random, 0, 0.01);
    card.delay_s = g_rand_double_range(random, 0, 0.006);
    card.rise_s = g_rand_double_range(random, 0.001, 0.02);
    card.slow_share = g_rand_double_range(random, 0, 0.05);
    card.tick_s = g_rand_double_range(random, 0.05, 0.12);
    card.tick_jitter_s = g_rand_double_range(random, 0, 0.001);
    card.counter_is_unfiltered = g_rand_double(random) < 0.3;
    card.sample_s = g_rand_double_range(random, 0.015, 0.03);
    card.window_s = g_rand_double_range(random, 0, 0.025);
    card.lag_s = g_rand_double_range(random, 0, 0.015);
    card.sample_jitter_s = g_rand_double_range(random, 0, 0.003);
    card.gain = g_rand_double_range(random, 0.92, 1.08);
    card.noise = g_rand_double_range(random, 0.002, 0.02);
    card.slow_rise_s = card.rise_s * g_rand_double_range(random, 2, 10);
    return card;
}

typedef struct {
    double length_s, level; /* from 0 at idle to 1 */
    int region;             /* or -1 */
} Phase;

static Phase draw_phase(SimulatedLoad load, int index, GRand *random) {
    static const double bursts_s[] = {0.02, 0.05, 0.2, 0.5, 1};
    static const double phases_s[] = {0.01, 0.02, 0.05, 0.1, 0.2, 0.5};
    static const Phase steps[] = {{0.03, 0.6, 0}, {0.06, 1, 1}, {0.015, 0.2, 2}};
    double level = g_rand_double(random), draw = g_rand_double(random);
    switch (load) {
    case LOAD_BURSTS:
        return index % 2 ? (Phase){0.6 + draw, 0, -1}
                         : (Phase){bursts_s[index / 2 % 5], 0.7 + 0.3 * level, index / 2};
    case LOAD_PHASES:
    case LOAD_VARYING:
        return (Phase){phases_s[(int)(draw * 6)], level, load == LOAD_PHASES ? index : index / 3};
    case LOAD_STEPS:
    case LOAD_UNEVEN:
        return (Phase){steps[index % 3].length_s * (0.95 + draw / 10),
                       steps[index % 3].level * (load == LOAD_STEPS ? 1 : level), index % 3};
    case LOAD_ALTERNATING:
        break;
    }
    return index % 2 ? (Phase){0.006, 1, 1} : (Phase){0.003, 0.3, 0};
}

/* Draws the power at each step, and notes the spans on the tape. */
static GArray *draw_load(Tape *tape, SimulatedCard card, SimulatedLoad load, double length_s,
                         GRand *random) {
    GArray *power_w = g_array_new(FALSE, FALSE, sizeof(double));
    double lead_s = LEAD_S + card.sample_s, drift = 0;
    Phase phase = {lead_s + g_rand_double(random), 0, -1};
    for (int index = 0, region = -1, is_last = FALSE;; index++) {
        TapeSpan span = {power_w->len * STEP_S, .region = phase.region};
        if (phase.region >= 0 && phase.region != region)
            g_array_append_val(tape->spans, span);
        region = phase.region;
        TapeSpan *open =
            region < 0 ? &span : &g_array_index(tape->spans, TapeSpan, tape->spans->len - 1);
        for (long step = lround(phase.length_s / STEP_S); step > 0; step--) {
            /* Uniform kicks that give the drift a deviation of 1 and a memory of 0.25 s. */
            drift = 0.999 * drift + 0.155 * (g_rand_double(random) - 0.5);
            double now_w = card.idle_w + phase.level * (card.busy_w - card.idle_w);
            now_w *= 1 + card.wander * drift;
            open->reference_j += now_w * STEP_S;
            g_array_append_val(power_w, now_w);
        }
        open->end_s = power_w->len * STEP_S;
        if (is_last)
            return power_w;
        is_last = open->end_s > lead_s + length_s;
        tape->stop_s = open->end_s + 0.4;
        phase = is_last ? (Phase){lead_s, 0, -1} : draw_phase(load, index, random);
    }
}

/* The energy up to each step, as it comes through the filter or without it. */
static double *integrate(const GArray *power_w, SimulatedCard card, gboolean is_filtered) {
    double *energy_j = g_new0(double, power_w->len + 1), fast_w = card.idle_w, slow_w = card.idle_w;
    for (guint i = 0; i < power_w->len; i++) {
        double now_w = g_array_index(power_w, double, i);
        fast_w += (now_w - fast_w) * STEP_S / (card.rise_s + STEP_S);
        slow_w += (now_w - slow_w) * STEP_S / (card.slow_rise_s + STEP_S);
        if (is_filtered)
            now_w = fast_w + card.slow_share * (slow_w - fast_w);
        energy_j[i + 1] = energy_j[i] + now_w * STEP_S;
    }
    return energy_j;
}

static double energy_at(const double *energy_j, double time_s) {
    double step = floor(time_s / STEP_S);
    const double *at = energy_j + (long)step;
    return at[0] + (at[1] - at[0]) * (time_s / STEP_S - step);
}

Tape *simulated_card_tape(SimulatedCard card, SimulatedLoad load, double length_s, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Tape *tape = tape_new();
    g_autoptr(GArray) power_w = draw_load(tape, card, load, length_s, random);
    double *sensed_j = integrate(power_w, card, TRUE);
    double *counted_j = integrate(power_w, card, !card.counter_is_unfiltered);
    double end_s = power_w->len * STEP_S - 0.1, window_s = fmax(card.window_s, STEP_S);
    double first_s = 0.2 + g_rand_double(random) * card.tick_s;
    for (int i = 0; card.tick_s > 0 && first_s + i * card.tick_s < end_s; i++) {
        TapeReading tick = {first_s + i * card.tick_s};
        double true_s = tick.time_s - card.delay_s + card.tick_jitter_s * draw_normal(random);
        tick.value = energy_at(counted_j, true_s);
        g_array_append_val(tape->counter, tick);
    }
    first_s = 0.2 + window_s + g_rand_double(random) * card.sample_s;
    for (int i = 0; card.sample_s > 0 && first_s + i * card.sample_s < end_s; i++) {
        TapeReading sample = {first_s + i * card.sample_s};
        double true_s =
            sample.time_s - card.delay_s - card.lag_s + card.sample_jitter_s * draw_normal(random);
        sample.value = (energy_at(sensed_j, true_s) - energy_at(sensed_j, true_s - window_s)) /
                       window_s * card.gain * (1 + card.noise * draw_normal(random));
        g_array_append_val(tape->gauge, sample);
    }
    g_free(sensed_j);
    g_free(counted_j);
    tape->start_s = g_array_index(tape->spans, TapeSpan, 0).start_s - 0.5;
    tape->stated.gauge_window_s = card.stated_window_s;
    tape->stated.gauge_lag_s = card.stated_lag_s;
    return tape;
}
