#include "stats/pareto.h"
#include "support/check.h"

#include <glib.h>
#include <math.h>

static void twins_share_a_rank_and_unknown_is_worst(G_GNUC_UNUSED void **state) {
    const double points[] = {2, 2, 1, 5, 2, 2, 3, 3, 5, 1, 3, NAN, 1, 6};
    const size_t expected[] = {0, 0, 0, 1, 0, 2, 1};
    size_t ranks[7];
    jm_pareto_rank(points, 7, 2, ranks);
    assert_memory_equal(ranks, expected, sizeof expected);
}

static void a_rank_is_one_above_that_of_the_worst_dominator(G_GNUC_UNUSED void **state) {
    enum { COUNT = 200, OBJECTIVES = 3 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double points[COUNT][OBJECTIVES];
    for (size_t i = 0; i < COUNT; i++)
        for (size_t k = 0; k < OBJECTIVES; k++)
            points[i][k] = g_rand_int_range(random, 0, 6);
    size_t ranks[COUNT];
    jm_pareto_rank((const double *)points, COUNT, OBJECTIVES, ranks);
    for (size_t i = 0; i < COUNT; i++) {
        size_t expected = 0;
        for (size_t j = 0; j < COUNT; j++) {
            const double *a = points[j], *b = points[i];
            if (a[0] <= b[0] && a[1] <= b[1] && a[2] <= b[2] &&
                a[0] + a[1] + a[2] < b[0] + b[1] + b[2])
                expected = MAX(expected, ranks[j] + 1);
        }
        assert_int_equal(ranks[i], expected);
    }
}

static void the_front_is_the_points_of_the_first_rank(G_GNUC_UNUSED void **state) {
    enum { COUNT = 150, MOST_OBJECTIVES = 4 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t trial = 0; trial < 40; trial++) {
        size_t objectives = 1 + trial % MOST_OBJECTIVES, ranks[COUNT];
        double points[COUNT * MOST_OBJECTIVES];
        for (size_t i = 0; i < COUNT * objectives; i++) /* the second opposes the first */
            points[i] =
                g_rand_int_range(random, 0, 9) - (i % objectives == 1 ? 3 * points[i - 1] : 0);
        bool is_on_front[COUNT];
        jm_pareto_rank(points, COUNT, objectives, ranks);
        jm_pareto_front(points, COUNT, objectives, is_on_front);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(is_on_front[i], ranks[i] == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twins_share_a_rank_and_unknown_is_worst),
        cmocka_unit_test(a_rank_is_one_above_that_of_the_worst_dominator),
        cmocka_unit_test(the_front_is_the_points_of_the_first_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
