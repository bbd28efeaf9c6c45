#include "search/optimiser.h"
#include "support/check.h"

#include <math.h>

/* Sets the outcomes for the places of a configuration; FALSE if it fails. */
typedef gboolean (*Problem)(const double *x, double *outcomes);

static void fill(JmSpace *space, const char *values, int count) {
    while (count-- > 0) {
        g_autofree char *text = g_strdup_printf("x%d=%s", space->count, values);
        assert_true(jm_space_add(space, text, NULL));
    }
}

static void locate(const JmSpace *space, const int64_t *levels, double *x) {
    for (int k = 0; k < space->count; k++)
        x[k] = jm_parameter_place(&space->parameters[k], levels[k]);
}

static gboolean tell(JmOptimiser *optimiser, const JmSpace *space, const int64_t *levels,
                     Problem problem, double *outcomes) {
    double x[JM_MOST_PARAMETERS] = {0};
    locate(space, levels, x);
    gboolean finished = problem(x, outcomes);
    jm_optimiser_tell(optimiser, levels, finished ? outcomes : NULL);
    return finished;
}

/* On its front the two objectives add up to 1. */
static gboolean bowl(const double *x, double *outcomes) {
    double off = 0;
    for (int k = 1; k < 6; k++)
        off += (x[k] - 0.1 * k - 0.2) * (x[k] - 0.1 * k - 0.2);
    outcomes[0] = x[0];
    outcomes[1] = 1 - x[0] + 4 * off;
    return TRUE;
}

/* It fails or breaks the constraint on five sixths of the space. */
static gboolean fenced_bowl(const double *x, double *outcomes) {
    outcomes[2] = x[1] - 1.0 / 3;
    return bowl(x, outcomes) && x[2] < 0.5;
}

static double late_distance_from_front(gboolean unscreened, guint32 seed) {
    g_auto(JmSpace) space = {0};
    fill(&space, "0.0..1.0", 6);
    g_autoptr(JmOptimiser) optimiser =
        jm_optimiser_new(&space, (JmOptimiserSettings){2, 0, 20, seed, unscreened});
    double sum = 0, outcomes[2];
    for (int trial = 0; trial < 80; trial++) {
        int64_t levels[6];
        assert_true(jm_optimiser_ask(optimiser, levels));
        tell(optimiser, &space, levels, bowl, outcomes);
        sum += trial < 60 ? 0 : outcomes[0] + outcomes[1] - 1;
    }
    return sum / 20;
}

static void screening_brings_trials_much_nearer_to_the_front(G_GNUC_UNUSED void **state) {
    for (guint32 seed = 1; seed <= 3; seed++)
        assert_true(late_distance_from_front(FALSE, seed) <
                    late_distance_from_front(TRUE, seed) / 4);
}

static void it_learns_to_avoid_failures_and_broken_constraints(G_GNUC_UNUSED void **state) {
    g_auto(JmSpace) space = {0};
    fill(&space, "0.0..1.0", 6);
    g_autoptr(JmOptimiser) optimiser = jm_optimiser_new(&space, (JmOptimiserSettings){2, 1, 20, 1});
    int good = 0;
    for (int trial = 0; trial < 80; trial++) {
        int64_t levels[6];
        double outcomes[3];
        assert_true(jm_optimiser_ask(optimiser, levels));
        good += tell(optimiser, &space, levels, fenced_bowl, outcomes) && outcomes[2] <= 0 &&
                trial >= 40;
    }
    assert_in_range(good, 32, 40);
}

/* All of 2,000 trials are on the front, which has a hole from 0.6 to 0.7. */
static void a_front_that_was_thinned_still_shows_where_its_hole_is(G_GNUC_UNUSED void **state) {
    g_auto(JmSpace) space = {0};
    fill(&space, "0..9999", 1);
    g_autoptr(JmOptimiser) optimiser = jm_optimiser_new(&space, (JmOptimiserSettings){2, 0, 20, 1});
    int64_t level;
    for (int trial = 0; trial < 2000; trial++) {
        level = trial * 3467 % 9000;
        level += level >= 6000 ? 1000 : 0;
        jm_optimiser_tell(optimiser, &level, (double[]){level, 9999 - level});
    }
    assert_true(jm_optimiser_ask(optimiser, &level));
    assert_in_range(level, 6200, 6800);
}

static void a_new_optimiser_that_is_told_the_same_proposes_the_same(G_GNUC_UNUSED void **state) {
    g_auto(JmSpace) space = {0};
    fill(&space, "0.0..1.0", 3);
    fill(&space, "1..500:log", 2);
    fill(&space, "a,b,c", 1);
    JmOptimiserSettings settings = {2, 1, 7, 5};
    g_autoptr(JmOptimiser) unbroken = jm_optimiser_new(&space, settings);
    int64_t history[130][6], levels[6];
    double outcomes[3];
    for (int trial = 0; trial < 130; trial++) {
        assert_true(jm_optimiser_ask(unbroken, history[trial]));
        tell(unbroken, &space, history[trial], fenced_bowl, outcomes);
        if (trial % 7 != 0 && trial > 10)
            continue;
        g_autoptr(JmOptimiser) resumed = jm_optimiser_new(&space, settings);
        for (int i = 0; i < trial; i++)
            tell(resumed, &space, history[i], fenced_bowl, outcomes);
        assert_true(jm_optimiser_ask(resumed, levels));
        assert_memory_equal(levels, history[trial], sizeof levels);
    }
}

static gboolean flat(G_GNUC_UNUSED const double *x, double *outcomes) {
    outcomes[0] = outcomes[1] = 7;
    return TRUE;
}

static gboolean wild(const double *x, double *outcomes) {
    outcomes[0] = x[0] < 0.5 ? -1e300 : 1e300;
    outcomes[1] = 1e-300 * x[1];
    return x[2] < 0.9;
}

static gboolean broken(const double *x, double *outcomes) {
    return !flat(x, outcomes);
}

static void each_configuration_of_a_small_space_is_proposed_once(G_GNUC_UNUSED void **state) {
    const Problem problems[] = {bowl, flat, wild, broken};
    for (size_t p = 0; p < G_N_ELEMENTS(problems); p++) {
        g_auto(JmSpace) space = {0};
        fill(&space, "a,b,c", 1);
        fill(&space, "-1..2", 1);
        fill(&space, "1..5:log", 1);
        g_autoptr(JmOptimiser) optimiser =
            jm_optimiser_new(&space, (JmOptimiserSettings){2, 0, 10, 3});
        int seen[3][4][5] = {0}, count = 0;
        double outcomes[2];
        for (int64_t levels[3]; jm_optimiser_ask(optimiser, levels); count++) {
            assert_int_equal(seen[levels[0]][levels[1]][levels[2]]++, 0);
            tell(optimiser, &space, levels, problems[p], outcomes);
        }
        assert_int_equal(count, 60);
    }
}

static void survivors_go_by_rank_then_room_then_violation(G_GNUC_UNUSED void **state) {
    double rows[][2] = {{0, 0}, {5, 5}, {1, 8}, {0, 10}, {2, 7}, {6, 6}, {10, 0}, {0, 0}};
    const double violations[] = {2, 0, 0, 0, 0, 0, 0, 1};
    JmIndividual all[8];
    g_autoptr(GPtrArray) population = g_ptr_array_new();
    for (int i = 0; i < 8; i++) {
        all[i] = (JmIndividual){NULL, rows[i], violations[i]};
        g_ptr_array_add(population, &all[i]);
    }
    jm_population_select(population, 2, 7);
    /* The ends, then crowding distances of 1.5, 0.7 and 0.5, the second rank, and the nearer miss.
     */
    const int expected[] = {3, 6, 1, 4, 2, 5, 7};
    assert_int_equal(population->len, 7);
    for (int i = 0; i < 7; i++)
        assert_ptr_equal(population->pdata[i], &all[expected[i]]);
}

static void every_level_has_a_place_and_a_text_of_its_own(G_GNUC_UNUSED void **state) {
    const char *ranges[] = {
        "-0.3..0.7",       "1e-9..1e9:log",        "1.0..1.001:log",
        "9999.0..10000.0", "1..1000000000000:log", "-1000000000000..1000000000000"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++) {
        g_auto(JmSpace) space = {0};
        fill(&space, ranges[r], 1);
        const JmParameter *it = space.parameters;
        for (int i = 0; i < 300; i++) {
            double share = i < 2 ? i : g_rand_double(random);
            int64_t level = (int64_t)(share * (double)(it->levels - 2)), next = level + 1;
            assert_int_equal(jm_parameter_level(it, jm_parameter_place(it, level)), level);
            g_autoptr(json_t) low = jm_space_values(&space, &level);
            g_autoptr(json_t) high = jm_space_values(&space, &next);
            double a = jm_json_get_number(low, "x0", NAN), b = jm_json_get_number(high, "x0", NAN);
            assert_true(it->low <= a && a < b && b <= it->high);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(screening_brings_trials_much_nearer_to_the_front),
        cmocka_unit_test(it_learns_to_avoid_failures_and_broken_constraints),
        cmocka_unit_test(a_front_that_was_thinned_still_shows_where_its_hole_is),
        cmocka_unit_test(a_new_optimiser_that_is_told_the_same_proposes_the_same),
        cmocka_unit_test(each_configuration_of_a_small_space_is_proposed_once),
        cmocka_unit_test(survivors_go_by_rank_then_room_then_violation),
        cmocka_unit_test(every_level_has_a_place_and_a_text_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
