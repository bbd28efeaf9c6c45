#include "cluster/merge.h"

#include "cluster/counting.h"
#include "cluster/lists.h"
#include "cluster/roster.h"
#include "cluster/sum.h"
#include "run/units.h"

static const char *const SHARE_KEYS[] = {"energy", "idle", "rest"};

typedef struct {
    JmSum sum;
    const char *name;
    const json_t *node; /* the runs that last added to it, and for how long it was open there */
    double node_s;
} Region;

typedef struct {
    Region whole;
    Region counting;        /* the regions that count the units, together */
    json_t *counting_names; /* their names, as keys */
    GPtrArray *regions;     /* Region, in the order of their first marks */
    GHashTable *by_name;
    GHashTable *parts; /* JmPart, by its run */
    JmFigureSum idle, share[G_N_ELEMENTS(SHARE_KEYS)];
    gboolean idle_loaded, idle_unsteady, has_unmarked_node;
    json_t *nodes;
    JmLists *lists;
    const json_t *worst; /* the run whose status is the job's */
    const char *share_method;
} Merge;

/* A node's runs follow each other, but a helper's lies beside them. */
static void add_to(Region *region, const json_t *runs, const json_t *part, const JmTerm *entry,
                   gboolean is_counted) {
    gboolean follows = region->node == runs && !jm_part_is_helper(part);
    region->node_s = entry->duration_s + (follows ? region->node_s : 0);
    region->node = runs;
    region->sum.duration_s = MAX(region->sum.duration_s, region->node_s);
    jm_sum_add_work(&region->sum, entry);
    if (is_counted)
        jm_sum_add_figures(&region->sum, entry);
}

static void add_regions(Merge *merge, const json_t *runs, const JmPart *part, gboolean is_counted) {
    const json_t *source = jm_counting_passes_over(merge->counting_names, part->run)
                               ? NULL
                               : json_object_get(part->run, JM_PER_UNIT_OF);
    for (guint i = 0; i < part->regions->len; i++) {
        const JmTerm *entry = &g_array_index(part->regions, JmTerm, i);
        const char *name = entry->name;
        Region *region = g_hash_table_lookup(merge->by_name, name);
        if (!region) {
            region = g_memdup2(&(Region){.name = name}, sizeof *region);
            g_hash_table_insert(merge->by_name, (char *)name, region);
            g_ptr_array_add(merge->regions, region);
        }
        add_to(region, runs, part->run, entry, is_counted);
        /* One rank may count for all, so a region that counts none here may count elsewhere. */
        if (!source && json_object_get(merge->counting_names, name))
            add_to(&merge->counting, runs, part->run, entry, is_counted);
    }
    if (source) {
        JmTerm term = jm_term_from_json(source);
        add_to(&merge->counting, runs, part->run, &term, is_counted);
    }
}

static void add_idle_and_share(Merge *merge, const json_t *runs, size_t index) {
    const json_t *part = json_array_get(runs, index), *idle = json_object_get(part, "idle");
    const json_t *share = json_object_get(part, "share");
    for (size_t i = 0; i < G_N_ELEMENTS(SHARE_KEYS); i++)
        jm_figure_sum_add(&merge->share[i], jm_figure_get(share, SHARE_KEYS[i]));
    merge->share_method = jm_json_get_text(share, "method", merge->share_method);
    for (size_t i = 0; i < index; i++)
        if (jm_parts_share_a_device(json_array_get(runs, i), part))
            return;
    jm_figure_sum_add(&merge->idle, jm_figure_from_json(idle));
    merge->idle_loaded |= g_str_equal(jm_json_get_text(idle, "state", ""), "loaded");
    merge->idle_unsteady |= json_is_false(json_object_get(idle, "steady"));
}

static const json_t *worse(const json_t *a, const json_t *b) {
    static const char *const ORDER[] = {"running", "recovered", "failed", "interrupted"};
    for (size_t i = 0; a && i < G_N_ELEMENTS(ORDER); i++) {
        if (g_str_equal(jm_json_get_text(a, "status", ""), ORDER[i]))
            return a;
        if (g_str_equal(jm_json_get_text(b, "status", ""), ORDER[i]))
            return b;
    }
    return a ? a : b;
}

/* A helper's GPUs count unless the node's own figure holds them, or other hardware was asked for.
 */
static gboolean counts(const json_t *runs, const json_t *part) {
    const json_t *lead = json_array_get(runs, 0);
    JmBoundary own = jm_figure_get(part, "energy").boundary;
    JmBoundary wanted =
        jm_boundary_from_json(json_object_get(json_object_get(lead, "accounting"), "boundary"));
    return !jm_part_is_helper(part) ||
           (!jm_boundary_nests(jm_figure_get(lead, "energy").boundary | own) &&
            (!wanted || wanted & own));
}

static void add_node(Merge *merge, const char *name, const json_t *runs) {
    Region node = {0};
    const json_t *worst = NULL;
    gboolean has_marks = FALSE;
    json_t *ranks = json_array(), *ids = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *part = json_array_get(runs, i);
        gboolean is_counted = counts(runs, part);
        const JmPart *terms = g_hash_table_lookup(merge->parts, part);
        JmTerm whole = terms->whole;
        whole.has_work &= !jm_counting_passes_over(merge->counting_names, part);
        add_to(&node, runs, part, &whole, is_counted);
        add_to(&merge->whole, runs, part, &whole, is_counted);
        add_regions(merge, runs, terms, is_counted);
        has_marks |= terms->regions->len > 0;
        jm_lists_add(merge->lists, part, name, is_counted);
        if (is_counted)
            add_idle_and_share(merge, runs, i);
        if (!jm_part_is_helper(part))
            json_array_extend(ranks, json_object_get(jm_part_job(part), "ranks"));
        json_array_append(ids, json_object_get(part, "id"));
        worst = worse(worst, part);
    }
    merge->worst = worse(merge->worst, worst);
    merge->has_unmarked_node |= !has_marks;
    json_array_append_new(
        merge->nodes,
        json_pack("{ss ss sf so so so so}", "name", name, "status",
                  jm_json_get_text(worst, "status", ""), "duration_s", node.sum.duration_s,
                  "energy", jm_figure_to_json(jm_figure_sum_total(&node.sum.energy, NULL)),
                  "above_idle", jm_figure_to_json(jm_figure_sum_total(&node.sum.above_idle, NULL)),
                  "ranks", ranks, "runs", ids));
}

/* The sum's boundary is all that any node saw, of which another may have seen less. */
static const char *find_unlike(const Merge *merge, json_t *notes) {
    size_t i;
    json_t *node;
    json_array_foreach(merge->nodes, i, node) {
        if (jm_figure_get(node, "energy").boundary == merge->whole.sum.energy.sum.boundary ||
            jm_figure_is_missing(jm_figure_sum_total(&merge->whole.sum.energy, NULL)))
            continue;
        json_array_append_new(
            notes,
            json_pack("{ss so}", "code", "nodes-differ", "text",
                      json_sprintf("The total is a lower bound: %s counts less hardware than "
                                   "other nodes. --boundary picks what they all have.",
                                   jm_json_get_text(node, "name", ""))));
        return "the nodes count different hardware";
    }
    return NULL;
}

static json_t *append_values(json_t *list, json_t *object) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append(list, json_object_iter_value(at));
    return list;
}

static json_t *regions_json(const Merge *merge, const JmRoster *roster) {
    json_t *list = json_array();
    for (guint i = 0; i < merge->regions->len; i++) {
        const Region *region = merge->regions->pdata[i];
        json_t *entry = json_pack("{ss sI so* sn sn}", "name", region->name, "count",
                                  (json_int_t)CLAMP(region->sum.count, 0, 0x1p62), "open",
                                  region->sum.is_open ? json_true() : NULL, "from_s", "until_s");
        jm_sum_write(&region->sum, roster->shortfall, roster->refusal, entry);
        json_array_append_new(list, entry);
    }
    return list;
}

static void set_idle_and_share(json_t *run, const Merge *merge, const JmRoster *roster) {
    JmFigure idle = jm_figure_sum_total(&merge->idle, roster->shortfall);
    json_t *figure = jm_figure_to_json(idle);
    json_t *share = json_pack("{ss?}", "method", merge->share_method);
    if (!jm_figure_is_missing(idle))
        json_object_update_new(figure,
                               json_pack("{ss sb}", "state", merge->idle_loaded ? "loaded" : "bare",
                                         "steady", !merge->idle_unsteady));
    for (size_t i = 0; i < G_N_ELEMENTS(SHARE_KEYS); i++)
        jm_figure_set(share, SHARE_KEYS[i],
                      roster->refusal ? jm_figure_missing("J", 0, roster->refusal)
                                      : jm_figure_sum_total(&merge->share[i], roster->shortfall));
    json_object_set_new(run, "idle", figure);
    json_object_set_new(run, "share", share);
}

static json_t *provenance_json(const Merge *merge, const json_t *first) {
    json_t *facts = json_copy(json_object_get(first, "provenance"));
    size_t others = json_array_size(merge->nodes) - 1;
    json_object_del(facts, "job");
    json_object_del(facts, "focus");
    json_object_del(facts, "owner");
    if (others > 0)
        json_object_set_new(facts, "host",
                            json_sprintf("%s and %d more",
                                         jm_json_get_text(jm_part_job(first), "node", ""),
                                         (int)others));
    return facts;
}

/* Where only the first rank marks, the other nodes' part in the work is not known. */
static json_t *counting_json(const Merge *merge, const JmRoster *roster) {
    static const char *const KEYS[] = {"energy", "above_idle", "per_unit", "above_idle_per_unit"};
    json_t *source = jm_units_source_json(append_values(json_array(), merge->counting_names));
    jm_sum_write(&merge->counting.sum, roster->shortfall, roster->refusal, source);
    for (size_t i = 0; merge->has_unmarked_node && i < G_N_ELEMENTS(KEYS); i++)
        jm_figure_set(source, KEYS[i],
                      jm_figure_at_least(jm_figure_get(source, KEYS[i]),
                                         "a node marked nothing; mark the region on every node"));
    return source;
}

static json_t *job_json(const Merge *merge, const JmRoster *roster) {
    const json_t *first = roster->first, *job = jm_part_job(first);
    json_t *run = json_pack("{si ss ss}", "format", JM_FORMAT, "id",
                            jm_json_get_text(job, "id", ""), "kind", "job");
    jm_json_copy_keys(run, first, (const char *[]){"name", "parent", "started_at", NULL});
    jm_json_copy_keys(run, merge->worst, (const char *[]){"status", "exit_status", "signal", NULL});
    if (json_array_size(roster->missing_ranks) > 0 &&
        g_str_equal(jm_json_get_text(run, "status", ""), "complete"))
        json_object_update_new(run, json_pack("{ss sn}", "status", "recovered", "exit_status"));
    jm_sum_write(&merge->whole.sum, roster->shortfall, roster->refusal, run);
    if (json_object_size(merge->counting_names) > 0 && jm_json_get_number(run, "units", 0) > 0)
        jm_units_adopt(run, counting_json(merge, roster));
    json_object_set(json_object_get(run, "estimate"), "rating",
                    json_object_get(json_object_get(first, "estimate"), "rating"));
    set_idle_and_share(run, merge, roster);
    json_object_update_new(
        run, json_pack("{s{sO? sO? sO sO} sO so sO so so so}", "job", "launcher",
                       json_object_get(job, "launcher"), "size", json_object_get(job, "size"),
                       "missing_nodes", roster->missing_nodes, "missing_ranks",
                       roster->missing_ranks, "nodes", merge->nodes, "notes",
                       append_values(json_copy(roster->notes), merge->lists->notes), "sensors",
                       merge->lists->sensors, "blind_spots",
                       append_values(json_array(), merge->lists->blind_spots), "regions",
                       regions_json(merge, roster), "metrics",
                       append_values(json_array(), merge->lists->metrics)));
    jm_json_copy_keys(run, first, (const char *[]){"command", "accounting", "estimator", NULL});
    json_object_set_new(run, "provenance", provenance_json(merge, first));
    return run;
}

json_t *jm_cluster_merge(JmPart *const *parts, guint count, const json_t *unread) {
    g_autoptr(json_t) all = json_array();
    g_autoptr(GHashTable) by_run = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        json_array_append(all, parts[i]->run);
        g_hash_table_insert(by_run, parts[i]->run, parts[i]);
    }
    g_auto(JmRoster) roster = jm_roster_take(all, unread);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) nodes = json_array();
    g_auto(JmLists) lists = jm_lists_new();
    g_autoptr(json_t) names = jm_counting_names(parts, count);
    Merge merge = {.counting_names = names,
                   .regions = regions,
                   .by_name = by_name,
                   .parts = by_run,
                   .nodes = nodes,
                   .lists = &lists};
    const char *name;
    json_t *runs;
    json_object_foreach(roster.nodes, name, runs) add_node(&merge, name, runs);
    const char *unlike = find_unlike(&merge, roster.notes);
    roster.shortfall = roster.shortfall ? roster.shortfall : unlike;
    return job_json(&merge, &roster);
}
