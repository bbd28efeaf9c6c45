/* The uncertainty of a span's energy: what the solve gives, and what the model leaves out. */
#include "energy/fit_state.h"

#include <math.h>

/* An unmarked change this close to a mark passes for part of the mark's own. A gauge whose
 * timing has been measured sees closer. */
#define HIDDEN_S 0.018
#define HIDDEN_FROM_SHARP_S 0.013
/* No response has quite the assumed shape, which misplaces a step by about this long. Mostly that
 * shifts both ends of a span alike; the share is what each end keeps for itself, in variance. */
#define MISPLACED_S 0.0004
#define MISPLACED_OWN_SHARE 0.2
/* Work comes in steps of a few milliseconds, which two or three samples catch unevenly. That errs
 * by this long at the power of the span's own steps, and differently each time. */
#define UNEVEN_S 0.00035
/* A tail too slow to learn misplaces this share of the rise time, in spans at least that long. */
#define SLOW_TAIL_SHARE 0.045
#define SLOW_TAIL_S 0.3
/* An H100 stays a few watts up for 0.2 s after tensor work, and may or may not really draw that.
 * It is worth this long at the work's power, in spans at least as long as LINGERING_FROM_S. */
#define LINGERING_S 0.0007
#define LINGERING_FROM_S 0.15

/* What a gauge alone cannot know: the power between its samples. */
static double unsampled_variance(const JmFit *fit, double length_s) {
    const JmWindow *window = fit->window;
    if (window->counter.count)
        return 0;
    double blind_s = fmax(0, window->gauge_step_s - window->gauge_window_s);
    /* A few samples that happen to agree are no proof of steady power, least of all slow ones. */
    double unproven_w2 = jm_square(fit->contrast_w / window->gauge.count) * fmin(1, blind_s);
    return (fit->rough_w2 + unproven_w2) * length_s * fmin(length_s, blind_s);
}

static double step_at_w(const JmFit *fit, const JmPlace *place) {
    int knot = place ? place->cell + (place->part > 0.5) : 0;
    if (knot == 0 || knot == fit->cells.count)
        return 0;
    return jm_fit_power_w(fit, knot) - jm_fit_power_w(fit, knot - 1);
}

static double roughness_at_w2(const JmFit *fit, const JmPlace *place) {
    return place ? fit->rough_near_w2[place->cell] : 0;
}

static void add_edge_doubt(const JmFit *fit, const JmPlace *from, const JmPlace *to,
                           double length_s, JmDoubt *doubt) {
    gboolean is_sharp = fit->traits->gauge_jitter_s > 0 && fit->window->gauge_step_s > 0;
    doubt->variance += jm_square(fmin(is_sharp ? HIDDEN_FROM_SHARP_S : HIDDEN_S, length_s)) *
                       (roughness_at_w2(fit, from) + roughness_at_w2(fit, to));
    double up_w = step_at_w(fit, from), down_w = step_at_w(fit, to);
    double steps_w2 = jm_square(up_w) + jm_square(down_w);
    doubt->variance += is_sharp ? jm_square(fmin(UNEVEN_S, length_s)) * steps_w2 : 0;
    double misplaced_s = fmin(MISPLACED_S, length_s);
    double tail_s =
        SLOW_TAIL_SHARE * jm_fit_trait(fit, JM_GAUGE_RISE) * fmin(1, length_s / SLOW_TAIL_S);
    if (is_sharp)
        tail_s = hypot(tail_s, LINGERING_S * fmin(1, length_s / LINGERING_FROM_S));
    doubt->bias =
        sqrt(jm_square(doubt->bias) + jm_square(tail_s) * steps_w2 +
             jm_square(misplaced_s) * (jm_square(up_w + down_w) + MISPLACED_OWN_SHARE * steps_w2));
}

static JmDoubt doubt_of(JmFit *fit, const JmTerm *terms, int count) {
    JmSpread spread = jm_system_spread(fit->system, terms, count);
    /* The part that comes from what was believed beforehand is the same in every window. */
    double believed = 0;
    for (int k = 0; k < fit->border_count; k++)
        believed += jm_square(spread.border[k]) / fit->border_variance[k];
    return (JmDoubt){spread.variance, sqrt(fmax(0, spread.border_variance - believed)),
                     sqrt(believed)};
}

/* Thousands of spans may lie in one cell. */
static JmDoubt doubt_within_cell(JmFit *fit, int cell, double part) {
    if (fit->cached_cell != cell)
        fit->cached_doubt = doubt_of(fit, (JmTerm[]){{cell, -1}, {cell + 1, 1}}, 2);
    fit->cached_cell = cell;
    JmDoubt whole = fit->cached_doubt;
    return (JmDoubt){whole.variance * part * part, whole.shared * part, whole.bias * part};
}

static double time_of(const JmFit *fit, const JmPlace *place) {
    return fit->cells.at[place->cell].start_s + place->part * fit->cells.at[place->cell].length_s;
}

JmDoubt jm_fit_doubt(JmFit *fit, const JmPlace *from, const JmPlace *to) {
    double length_s = (to ? time_of(fit, to) : fit->cells.at[fit->cells.count].start_s) -
                      (from ? time_of(fit, from) : 0);
    if (!fit->is_solved)
        return (JmDoubt){.bias = fit->contrast_w * length_s};
    JmTerm terms[4];
    int count = 0;
    if (from) {
        terms[count++] = (JmTerm){from->cell, from->part - 1};
        terms[count++] = (JmTerm){from->cell + 1, -from->part};
    }
    if (to) {
        terms[count++] = (JmTerm){to->cell, 1 - to->part};
        terms[count++] = (JmTerm){to->cell + 1, to->part};
    }
    JmDoubt doubt = {0};
    if (from && to && from->cell == to->cell)
        doubt = doubt_within_cell(fit, to->cell, to->part - from->part);
    else if (count)
        doubt = doubt_of(fit, terms, count);
    if (!fit->window->is_exact)
        add_edge_doubt(fit, from, to, length_s, &doubt);
    doubt.variance += unsampled_variance(fit, length_s);
    return doubt;
}
