/* Pareto ranking. Every objective is minimised, and NaN is worse than any number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether a is no worse than b in any objective, and better in one. */
bool jm_pareto_dominates(const double *a, const double *b, size_t objectives);

/* `points` holds one row of objectives after another. Rank 0 is the front, and rank n is the front
 * once the lower ranks are taken away. Time is quadratic in `count`, memory linear. */
void jm_pareto_rank(const double *points, size_t count, size_t objectives, size_t *ranks);

/* Flags the points of rank 0. It takes a sort and, beyond two objectives, count x the front's size.
 */
void jm_pareto_front(const double *points, size_t count, size_t objectives, bool *is_on_front);
