#include "cluster/part.h"

#include "cluster/roster.h"

gboolean jm_run_is_part(const json_t *run) {
    return json_is_string(json_object_get(jm_part_job(run), "node"));
}

/* What is derived anew from the sums; and repeatability, which one run does not have. */
json_t *jm_part_unwanted(void) {
    g_autoptr(json_t) figure = json_pack("{s{sn}}", "uncertainty", "repeatability");
    json_t *per_unit = json_pack("{sn sn sn sn sn sn sn}", "unit", "kind", "boundary", "low",
                                 "high", "uncertainty", "source");
    json_t *term = json_pack("{sO sO s{sO sO} so sn sn sn sn sn sn sn}", "energy", figure,
                             "above_idle", figure, "estimate", "energy", figure, "cpu_time", figure,
                             "per_unit", per_unit, "from_s", "until_s", "above_idle_per_unit",
                             "per_unit_wh", "mean_power", "idle_share", "energy_wh");
    json_t *run = json_copy(term);
    json_object_set_new(run, "regions", term);
    return run;
}

JmPart *jm_part_new(const json_t *run) {
    const json_t *regions = json_object_get(run, "regions");
    guint count = (guint)json_array_size(regions);
    JmPart part = {json_copy((json_t *)run), jm_term_from_json(run),
                   g_array_sized_new(FALSE, FALSE, sizeof(JmTerm), count)};
    for (guint i = 0; i < count; i++) {
        JmTerm term = jm_term_from_json(json_array_get(regions, i));
        g_array_append_val(part.regions, term);
    }
    json_object_del(part.run, "regions");
    return g_memdup2(&part, sizeof part);
}

void jm_part_free(JmPart *part) {
    json_decref(part->run);
    g_array_unref(part->regions);
    g_free(part);
}
