#include "cluster/counting.h"

#include "run/units.h"

static const json_t *chosen_by(const json_t *run) {
    return json_object_get(json_object_get(run, JM_PER_UNIT_OF), "names");
}

static void add_names(json_t *set, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++)
        json_object_set(set, json_string_value(json_array_get(names, i)), json_array_get(names, i));
}

/* A region whose units a run passed over for another's is a training, whatever its name. */
static void drop_passed_over(json_t *uses, const JmPart *part) {
    g_autoptr(json_t) chosen = json_object();
    add_names(chosen, chosen_by(part->run));
    for (guint i = 0; json_object_size(chosen) > 0 && i < part->regions->len; i++) {
        const JmTerm *region = &g_array_index(part->regions, JmTerm, i);
        if (region->has_work && !json_object_get(chosen, region->name))
            json_object_del(uses, region->name);
    }
}

json_t *jm_counting_names(JmPart *const *parts, guint count) {
    g_autoptr(json_t) all = json_object();
    for (guint i = 0; i < count; i++)
        add_names(all, chosen_by(parts[i]->run));
    g_autoptr(json_t) uses = json_copy(all);
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at))
        if (jm_region_is_training(json_object_iter_key(at)))
            json_object_del(uses, json_object_iter_key(at));
    for (guint i = 0; i < count; i++)
        drop_passed_over(uses, parts[i]);
    return json_incref(json_object_size(uses) > 0 ? uses : all);
}

gboolean jm_counting_passes_over(const json_t *names, const json_t *run) {
    const char *first = json_string_value(json_array_get(chosen_by(run), 0));
    return first && !json_object_get(names, first);
}
