#include "stats/pareto.h"

#include <glib.h>
#include <math.h>

static int compare(double a, double b) {
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return (a > b) - (a < b);
}

bool jm_pareto_dominates(const double *a, const double *b, size_t objectives) {
    bool better = false;
    for (size_t i = 0; i < objectives; i++) {
        int order = compare(a[i], b[i]);
        if (order > 0)
            return false;
        better |= order < 0;
    }
    return better;
}

typedef struct {
    const double *point;
    size_t index;
} Entry;

static int by_objectives(const void *a, const void *b, void *objectives) {
    int order = 0;
    for (size_t i = 0; order == 0 && i < *(size_t *)objectives; i++)
        order = compare(((const Entry *)a)->point[i], ((const Entry *)b)->point[i]);
    return order;
}

/* In dictionary order a point comes after all that dominate it, so one pass can judge them. */
static GArray *in_order(const double *points, size_t count, size_t objectives) {
    GArray *sorted = g_array_sized_new(FALSE, FALSE, sizeof(Entry), count);
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(sorted, &(Entry){points + i * objectives, i}, 1);
    g_array_sort_with_data(sorted, by_objectives, &objectives);
    return sorted;
}

/* With two objectives, the front's latest member dominates whatever an earlier one does. */
void jm_pareto_front(const double *points, size_t count, size_t objectives, bool *is_on_front) {
    g_autoptr(GArray) sorted = in_order(points, count, objectives);
    Entry *entries = (Entry *)sorted->data; /* the front so far takes the first places */
    for (size_t i = 0, members = 0; i < count; i++) {
        size_t first = objectives <= 2 && members ? members - 1 : 0, j = members;
        while (j > first &&
               !jm_pareto_dominates(entries[j - 1].point, entries[i].point, objectives))
            j--;
        is_on_front[entries[i].index] = j == first;
        if (j == first)
            entries[members++] = entries[i];
    }
}

void jm_pareto_rank(const double *points, size_t count, size_t objectives, size_t *ranks) {
    g_autoptr(GArray) sorted = in_order(points, count, objectives);
    for (size_t i = 0; i < count; i++) {
        Entry entry = g_array_index(sorted, Entry, i);
        size_t rank = 0;
        for (size_t j = i; j-- > 0;) {
            Entry earlier = g_array_index(sorted, Entry, j);
            if (ranks[earlier.index] >= rank &&
                jm_pareto_dominates(earlier.point, entry.point, objectives))
                rank = ranks[earlier.index] + 1;
        }
        ranks[entry.index] = rank;
    }
}
