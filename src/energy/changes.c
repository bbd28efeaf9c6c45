/* How power tends to move: freely at marks, and elsewhere mostly not at all but now and then by a
 * lot. So the change at each knot has a variance of its own, which each round learns afresh. */
#include "energy/fit_state.h"

#include <math.h>

/* Deviations of an unmarked change: the first guess, as a share of the contrast; then, as shares of
 * the mean power, the least one, and what a window with few knots is believed to hide. */
#define FIRST_GUESS 0.0125
#define LEAST_CHANGE 0.001
#define UNPROVEN_CHANGE 0.1
/* A knot's variance mixes the squares of its own change, its neighbours' and the roughness. */
#define OWN_WEIGHT 0.65
#define NEIGHBOUR_WEIGHT 0.25
#define ROUGH_WEIGHT 0.15
/* The roughness near a knot fades by this much a knot, and is this much the whole window's. */
#define ROUGH_FADING 0.12
#define ROUGH_WINDOW_SHARE 0.3
/* The fit understates how much the occurrences of a setting differ, having pulled them together. */
#define RECURRING_WEIGHT 8
#define LEAST_RECURRING_CHANGE 0.1
/* A knot with less of a change in the setting counts as unmarked. */
#define UNMARKED 0.1
/* A prompt counter moves in steps: RAPL every millisecond, a CPU clock at the scheduler's tick. */
#define GRAIN_S 0.004

/* The change in power at a knot, less what the recurring settings account for. */
static double jump_w(const JmFit *fit, int knot, JmEquation *row) {
    const JmPowerCell *after = &fit->cells.at[knot], *before = after - 1;
    row->first = knot - 1;
    row->count = 3;
    row->chain[0] = 1 / before->length_s;
    row->chain[2] = 1 / after->length_s;
    row->chain[1] = -row->chain[0] - row->chain[2];
    double jump = jm_fit_power_w(fit, knot) - jm_fit_power_w(fit, knot - 1);
    for (int k = 0, at = fit->trait_count; k < fit->cells.settings; k++, at++) {
        row->border[at] = before->shares[k] - after->shares[k];
        jump += row->border[at] * fit->border[at];
    }
    return jump;
}

void jm_fit_guess_changes(JmFit *fit) {
    for (int i = 1; i < fit->cells.count; i++)
        fit->jump_variance[i] =
            jm_square(fit->contrast_w * fmax(fit->cells.at[i].change, FIRST_GUESS));
}

void jm_fit_add_changes(JmFit *fit) {
    JmEquation row = {0};
    for (int i = 1; i < fit->cells.count; i++) {
        double jump = jump_w(fit, i, &row);
        jm_system_add(fit->system, &row, -jump, fit->jump_variance[i]);
    }
}

/* A steady stretch keeps most of its certainty beside a restless one. */
static void learn_roughness_near(JmFit *fit, const double *unmarked_w2) {
    double before = fit->rough_w2, after = fit->rough_w2, side = (1 - ROUGH_WINDOW_SHARE) / 2;
    for (int i = 0; i <= fit->cells.count; i++) {
        before += ROUGH_FADING * (unmarked_w2[i] - before);
        fit->rough_near_w2[i] = ROUGH_WINDOW_SHARE * fit->rough_w2 + side * before;
    }
    for (int i = fit->cells.count; i >= 0; i--) {
        after += ROUGH_FADING * (unmarked_w2[i] - after);
        fit->rough_near_w2[i] += side * after;
    }
}

/* How much of a cell's power is the load's. Between two close readings, one step of the counter
 * passes for a spike, which must not make the whole window seem restless. */
static double credit(const JmPowerCell *cell) {
    return cell[0].reading >= 0 && cell[1].reading >= 0 ? fmin(1, cell->length_s / GRAIN_S) : 1;
}

void jm_fit_learn_changes(JmFit *fit) {
    int count = fit->cells.count, unmarked_count = 1, recurring_count = 1;
    double *moved_w2 = g_new0(double, 2 * (size_t)(count + 1)), *unmarked_w2 = moved_w2 + count + 1;
    double contrast_w2 = jm_square(fit->contrast_w), recurring_sum = contrast_w2;
    double unmarked_sum = jm_square(UNPROVEN_CHANGE * fit->level_w);
    JmEquation row;
    for (int i = 1; i < count; i++) {
        moved_w2[i] = jm_square(jump_w(fit, i, &row));
        if (fit->cells.at[i].change < UNMARKED) {
            const JmPowerCell *cell = &fit->cells.at[i];
            unmarked_w2[i] = moved_w2[i] * jm_square(fmin(credit(cell - 1), credit(cell)));
            unmarked_sum += unmarked_w2[i];
            unmarked_count++;
        } else if (fit->cells.at[i].recurs) {
            recurring_sum += moved_w2[i];
            recurring_count++;
        }
    }
    fit->rough_w2 = unmarked_sum / unmarked_count;
    learn_roughness_near(fit, unmarked_w2);
    double recurring_w2 =
        fmin(RECURRING_WEIGHT * recurring_sum / recurring_count, 2 * contrast_w2) +
        jm_square(LEAST_RECURRING_CHANGE) * contrast_w2;
    for (int i = 1; i < count; i++) {
        const JmPowerCell *cell = &fit->cells.at[i];
        fit->jump_variance[i] =
            jm_square(LEAST_CHANGE * fit->level_w) + OWN_WEIGHT * moved_w2[i] +
            NEIGHBOUR_WEIGHT * (unmarked_w2[i - 1] + unmarked_w2[i + 1]) +
            ROUGH_WEIGHT * fit->rough_near_w2[i] +
            jm_square(cell->change) * (cell->recurs ? recurring_w2 : contrast_w2);
    }
    g_free(moved_w2);
}
