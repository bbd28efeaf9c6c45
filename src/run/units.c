#include "run/units.h"

#include <math.h>

static const char NONE[] = "no units were counted; give their number when a region ends";
static const char INCOMPLETE[] = "the count of units is incomplete or mixes kinds; see the notes";

JmUnits jm_units_of_region(const JmJournal *journal, const JmRegionBalance *region) {
    JmUnits units = {.count = region->units, .name = region->unit};
    if (jm_journal_has_bad_units(journal, region->name))
        units.refusal = INCOMPLETE;
    else if (!(region->units > 0))
        units.refusal = NONE;
    return units;
}

JmExtent jm_region_extent(const JmJournal *journal, const JmRegionBalance *region) {
    const JmExtent *marked = g_hash_table_lookup(journal->extents, region->name);
    if (!marked)
        return (JmExtent){INT64_MIN, INT64_MAX};
    return (JmExtent){marked->from_ns, region->is_open ? INT64_MAX : marked->until_ns};
}

gboolean jm_region_is_training(const char *name) {
    static const char *const NAMES[] = {"train",     "training",    "retrain",    "retraining",
                                        "fit",       "tune",        "tuning",     "finetune",
                                        "fine-tune", "fine_tune",   "finetuning", "fine-tuning",
                                        "pretrain",  "pretraining", "fine_tuning"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (g_ascii_strcasecmp(name, NAMES[i]) == 0)
            return TRUE;
    return FALSE;
}

/* Only of one unbroken span is it known that it holds whatever lies within its extent. */
static GArray *unbroken_trainings(const JmJournal *journal, const GArray *regions) {
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(JmExtent));
    for (guint i = 0; i < regions->len; i++) {
        const JmRegionBalance *region = &g_array_index(regions, JmRegionBalance, i);
        if (region->count + region->is_open != 1 || !jm_region_is_training(region->name))
            continue;
        JmExtent extent = jm_region_extent(journal, region);
        g_array_append_val(extents, extent);
    }
    return extents;
}

static gboolean lies_within(JmExtent extent, const GArray *others) {
    for (guint i = 0; i < others->len; i++)
        if (g_array_index(others, JmExtent, i).from_ns <= extent.from_ns &&
            extent.until_ns <= g_array_index(others, JmExtent, i).until_ns)
            return TRUE;
    return FALSE;
}

/* A training's steps or samples are the run's units only if it delivered nothing else. */
static void gather_counting(const JmJournal *journal, const GArray *regions, GPtrArray *counting) {
    g_autoptr(GArray) trainings = unbroken_trainings(journal, regions);
    g_autoptr(GPtrArray) of_training = g_ptr_array_new();
    for (guint i = 0; i < regions->len; i++) {
        JmRegionBalance *region = &g_array_index(regions, JmRegionBalance, i);
        if (jm_units_of_region(journal, region).refusal == NONE)
            continue;
        gboolean trains = jm_region_is_training(region->name) ||
                          lies_within(jm_region_extent(journal, region), trainings);
        g_ptr_array_add(trains ? of_training : counting, region);
    }
    if (counting->len == 0)
        g_ptr_array_extend(counting, of_training, NULL, NULL);
}

static int by_start(const void *a, const void *b) {
    int64_t first = ((const JmExtent *)a)->from_ns, second = ((const JmExtent *)b)->from_ns;
    return (first > second) - (first < second);
}

static gboolean follow_each_other(GArray *extents) {
    g_array_sort(extents, by_start);
    for (guint i = 1; i < extents->len; i++)
        if (g_array_index(extents, JmExtent, i).from_ns <
            g_array_index(extents, JmExtent, i - 1).until_ns)
            return FALSE;
    return TRUE;
}

static JmUnits refused(const char *why) {
    return (JmUnits){.count = NAN, .refusal = why};
}

static JmUnits sum_of(const JmJournal *journal, const GPtrArray *counting) {
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(JmExtent));
    JmUnits sum = {0};
    for (guint i = 0; i < counting->len; i++) {
        JmUnits units = jm_units_of_region(journal, counting->pdata[i]);
        if (units.refusal)
            return refused(units.refusal);
        if (i > 0 && (!units.name || g_strcmp0(units.name, sum.name) != 0))
            return refused("the regions count different or unnamed units; see each region");
        sum = (JmUnits){.count = sum.count + units.count, .name = units.name};
        JmExtent extent = jm_region_extent(journal, counting->pdata[i]);
        g_array_append_val(extents, extent);
    }
    if (!follow_each_other(extents))
        return refused("the regions nest or alternate, so they may count the same units twice; "
                       "see each region");
    return counting->len > 0 ? sum : refused(NONE);
}

JmUnits jm_units_choose(const JmJournal *journal, const GArray *regions, GPtrArray *chosen) {
    g_autoptr(GPtrArray) counting = g_ptr_array_new();
    gather_counting(journal, regions, counting);
    JmUnits units = sum_of(journal, counting);
    if (!units.refusal)
        g_ptr_array_extend(chosen, counting, NULL, NULL);
    return units;
}

json_t *jm_units_source_json(json_t *names) {
    enum { MOST_NAMED = 3 };
    g_autoptr(GString) name = g_string_new(NULL);
    size_t count = json_array_size(names), named = count > MOST_NAMED ? MOST_NAMED - 1 : count;
    for (size_t i = 0; i < named; i++)
        g_string_append_printf(name, "%s%s", i ? " + " : "",
                               json_string_value(json_array_get(names, i)));
    if (named < count)
        g_string_append_printf(name, " + %zu more", count - named);
    return json_pack("{ss so}", "name", name->str, "names", names);
}

JmFigure jm_units_divide(JmFigure energy, JmUnits units) {
    g_autofree char *unit = g_strconcat(energy.unit, "/", units.name ? units.name : "unit", NULL);
    return units.refusal ? jm_figure_missing(unit, energy.boundary, units.refusal)
                         : jm_figure_scale(energy, 1 / units.count, unit);
}

void jm_units_set_figures(json_t *object, JmFigure energy, JmFigure above_idle, JmUnits units) {
    JmFigure per_unit = jm_units_divide(energy, units);
    jm_figure_set(object, "per_unit", per_unit);
    jm_figure_set(object, "above_idle_per_unit", jm_units_divide(above_idle, units));
    json_object_set_new(object, "per_unit_wh", jm_json_number(per_unit.value / JM_J_PER_WH));
}

void jm_units_adopt(json_t *result, json_t *source) {
    jm_json_copy_keys(
        result, source,
        (const char *[]){"units", "unit", "per_unit", "above_idle_per_unit", "per_unit_wh", NULL});
    json_object_set_new(result, JM_PER_UNIT_OF, source);
}
