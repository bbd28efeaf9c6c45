#include "search/optimiser.h"

#include "search/breed.h"

#include <math.h>

/* For each trial, this many offspring of the population are screened, and then as many of the best
 * child so far. */
enum { OFFSPRING = 64, TRIALS_PER_TUNING = 10 };

/* Every child is set against the front, so a longer one is thinned to half of this, where it is
 * most crowded. The result's front is found apart, and is whole. */
enum { LONGEST_FRONT = 512 };

struct JmOptimiser {
    const JmSpace *space;
    JmOptimiserSettings settings;
    GPtrArray *trials; /* JmIndividual, oldest first; the arrays below borrow them */
    GPtrArray *population, *front;
    GPtrArray *tuning_sample; /* for the next proposal to tune on; NULL once that is done */
    GHashTable *tried;        /* points, as GBytes */
    JmScreen *screen;
};

static void free_individual(void *data) {
    JmIndividual *individual = data;
    g_free(individual->point);
    g_free(individual->outcomes);
    g_free(individual);
}

JmOptimiser *jm_optimiser_new(const JmSpace *space, JmOptimiserSettings settings) {
    JmOptimiser *optimiser = g_new(JmOptimiser, 1);
    *optimiser = (JmOptimiser){
        space,
        settings,
        .trials = g_ptr_array_new_with_free_func(free_individual),
        .population = g_ptr_array_new(),
        .front = g_ptr_array_new(),
        .tried =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .screen = jm_screen_new(space, settings.objectives, settings.constraints),
    };
    return optimiser;
}

void jm_optimiser_free(JmOptimiser *optimiser) {
    jm_screen_free(optimiser->screen);
    g_hash_table_unref(optimiser->tried);
    g_clear_pointer(&optimiser->tuning_sample, g_ptr_array_unref);
    g_ptr_array_unref(optimiser->front);
    g_ptr_array_unref(optimiser->population);
    g_ptr_array_unref(optimiser->trials);
    g_free(optimiser);
}

static size_t point_size(const JmOptimiser *optimiser) {
    return optimiser->space->count * sizeof(double);
}

static gboolean was_tried(const JmOptimiser *optimiser, const double *point) {
    g_autoptr(GBytes) key = g_bytes_new_static(point, point_size(optimiser));
    return g_hash_table_contains(optimiser->tried, key);
}

/* What the models learn from: the best of the population, and the latest trials. */
static GPtrArray *take_sample(const JmOptimiser *optimiser) {
    GPtrArray *sample = g_ptr_array_new();
    for (guint i = 0; i < MIN(optimiser->population->len, JM_SURROGATE_POINTS / 2); i++)
        g_ptr_array_add(sample, optimiser->population->pdata[i]);
    for (guint i = optimiser->trials->len; i-- > 0 && sample->len < JM_SURROGATE_POINTS;)
        if (!g_ptr_array_find(sample, optimiser->trials->pdata[i], NULL))
            g_ptr_array_add(sample, optimiser->trials->pdata[i]);
    return sample;
}

static void update_screen(JmOptimiser *optimiser) {
    g_autoptr(GPtrArray) due = g_steal_pointer(&optimiser->tuning_sample);
    g_autoptr(GPtrArray) sample = take_sample(optimiser);
    if (due)
        jm_screen_tune(optimiser->screen, due);
    jm_screen_fit(optimiser->screen, sample, optimiser->front);
}

/* Leaves the most promising new child in `best`; FALSE if every child had been tried. */
static gboolean breed(JmOptimiser *optimiser, GRand *random, double *best) {
    gboolean screens = !optimiser->settings.unscreened, found = FALSE;
    if (screens)
        update_screen(optimiser);
    double child[JM_MOST_PARAMETERS], most = -INFINITY;
    for (int i = 0; i < 2 * OFFSPRING && (screens || !found); i++) {
        gboolean refines = found && i >= OFFSPRING;
        const double *mother =
            refines ? best : jm_population_draw(optimiser->population, random)->point;
        const double *father =
            refines && i % 2 ? best : jm_population_draw(optimiser->population, random)->point;
        jm_breed_child(optimiser->space, mother, father, random, child);
        if (was_tried(optimiser, child))
            continue;
        double promise = screens ? jm_screen_promise(optimiser->screen, child) : 0;
        if (!found || promise > most) {
            memcpy(best, child, point_size(optimiser));
            most = promise;
            found = TRUE;
        }
    }
    return found;
}

gboolean jm_optimiser_ask(JmOptimiser *optimiser, int64_t *levels) {
    const JmSpace *space = optimiser->space;
    JmOptimiserSettings settings = optimiser->settings;
    if (g_hash_table_size(optimiser->tried) >= jm_space_size(space))
        return FALSE;
    int index = (int)optimiser->trials->len;
    g_autoptr(GRand) random = g_rand_new_with_seed_array((guint32[]){settings.seed, index}, 2);
    double point[JM_MOST_PARAMETERS];
    if (index < settings.population)
        jm_breed_founder(space, settings.seed, index, settings.population, point);
    else if (isinf(((JmIndividual *)optimiser->population->pdata[0])->violation) ||
             !breed(optimiser, random, point))
        jm_breed_founder(space, g_rand_int(random), 0, 1, point);
    while (was_tried(optimiser, point))
        jm_breed_successor(space, point);
    for (int k = 0; k < space->count; k++)
        levels[k] = jm_parameter_level(&space->parameters[k], point[k]);
    return TRUE;
}

static JmIndividual *new_individual(const JmOptimiser *optimiser, const int64_t *levels,
                                    const double *outcomes) {
    int objectives = optimiser->settings.objectives;
    int count = objectives + optimiser->settings.constraints;
    JmIndividual *individual = g_new(JmIndividual, 1);
    *individual =
        (JmIndividual){g_malloc(point_size(optimiser)),
                       g_memdup2(outcomes, count * sizeof *outcomes), outcomes ? 0 : INFINITY};
    for (int k = 0; k < optimiser->space->count; k++)
        individual->point[k] = jm_parameter_place(&optimiser->space->parameters[k], levels[k]);
    for (int k = objectives; outcomes && k < count; k++)
        individual->violation += fmax(outcomes[k], 0);
    return individual;
}

void jm_optimiser_tell(JmOptimiser *optimiser, const int64_t *levels, const double *outcomes) {
    JmOptimiserSettings settings = optimiser->settings;
    JmIndividual *individual = new_individual(optimiser, levels, outcomes);
    g_ptr_array_add(optimiser->trials, individual);
    g_hash_table_add(optimiser->tried,
                     g_bytes_new_static(individual->point, point_size(optimiser)));
    jm_front_offer(optimiser->front, individual, settings.objectives);
    if (optimiser->front->len > LONGEST_FRONT)
        jm_population_select(optimiser->front, settings.objectives, LONGEST_FRONT / 2);
    int count = (int)optimiser->trials->len;
    if (count % settings.population == 0) {
        for (int i = count - settings.population; i < count; i++)
            g_ptr_array_add(optimiser->population, optimiser->trials->pdata[i]);
        jm_population_select(optimiser->population, settings.objectives, settings.population);
    }
    if ((count - settings.population) % TRIALS_PER_TUNING == 0) {
        g_clear_pointer(&optimiser->tuning_sample, g_ptr_array_unref);
        optimiser->tuning_sample = take_sample(optimiser);
    }
}
