/* The work that a region or a whole run delivered, and which regions a run's energy per unit is
 * that of. docs/figures.md has the rule. */
#pragma once

#include "figure/per_unit.h"
#include "run/evidence.h"

typedef struct {
    double count;        /* NaN if a run's regions do not add up to one count */
    const char *name;    /* "token"; NULL if nobody named it */
    const char *refusal; /* why nothing may be divided by the count; else NULL */
} JmUnits;

JmUnits jm_units_of_region(const JmJournal *journal, const JmRegionBalance *region);

/* From the region's first mark to its last. An end that is not known is the type's limit. */
JmExtent jm_region_extent(const JmJournal *journal, const JmRegionBalance *region);

/* By its name: "train", "fit" and the like. */
gboolean jm_region_is_training(const char *name);

/* Appends to `chosen` the regions, of an array of JmRegionBalance, that deliver the units of them
 * all, and gives those units. Chooses none if it refuses. */
JmUnits jm_units_choose(const JmJournal *journal, const GArray *regions, GPtrArray *chosen);

/* {"name", "names"} for those regions' names, a JSON array, which it takes. */
json_t *jm_units_source_json(json_t *names);

JmFigure jm_units_divide(JmFigure energy, JmUnits units);

/* Sets "per_unit", "above_idle_per_unit" and "per_unit_wh". */
void jm_units_set_figures(json_t *object, JmFigure energy, JmFigure above_idle, JmUnits units);

/* Gives the result the figures per unit of `source`, which it takes and holds. */
void jm_units_adopt(json_t *result, json_t *source);
