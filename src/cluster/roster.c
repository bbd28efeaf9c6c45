#include "cluster/roster.h"

#include "cluster/hostlist.h"
#include "figure/note.h"

enum { MOST_NAMED = 8 };

json_t *jm_part_job(const json_t *part) {
    return json_object_get(json_object_get(part, "provenance"), "job");
}

gboolean jm_part_is_helper(const json_t *part) {
    return json_is_true(json_object_get(jm_part_job(part), "helper"));
}

static const char *job_text(const json_t *part, const char *key) {
    return jm_json_get_text(jm_part_job(part), key, "");
}

static gboolean counts(const json_t *part, const char *id) {
    const json_t *sensors = json_object_get(part, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        if (json_is_true(json_object_get(sensor, "counted")) &&
            g_strcmp0(jm_json_get_text(sensor, "id", ""), id) == 0)
            return TRUE;
    }
    return FALSE;
}

gboolean jm_parts_share_a_device(const json_t *a, const json_t *b) {
    const json_t *sensors = json_object_get(a, "sensors");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const char *id = jm_json_get_text(json_array_get(sensors, i), "id", "");
        if (counts(a, id) && counts(b, id))
            return TRUE;
    }
    return FALSE;
}

static double start_s(const json_t *part) {
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(jm_json_get_text(part, "started_at", ""), NULL);
    return time ? (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6 : 0;
}

/* For two runs of one node, which have one clock. */
static gboolean count_twice(const json_t *a, const json_t *b) {
    return jm_parts_share_a_device(a, b) &&
           start_s(a) < start_s(b) + jm_json_get_number(b, "duration_s", 0) &&
           start_s(b) < start_s(a) + jm_json_get_number(a, "duration_s", 0);
}

static gboolean has_status(const json_t *object, const char *status) {
    return g_str_equal(jm_json_get_text(object, "status", ""), status);
}

/* A note that names the first few of `names`, if there are any. Returns its text. */
static const char *note(JmRoster *roster, const char *code, const char *what, const json_t *names) {
    size_t count = json_array_size(names);
    if (count == 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(what);
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(text, "%s %s", i ? "," : "",
                               json_string_value(json_array_get(names, i)));
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %zu more", count - MOST_NAMED);
    json_array_append_new(
        roster->notes, json_pack("{ss so}", "code", code, "text", json_sprintf("%s.", text->str)));
    text->str[0] = g_ascii_tolower(text->str[0]);
    return g_intern_string(text->str);
}

static void lack(JmRoster *roster, const char *code, const char *what, const json_t *names) {
    const char *text = note(roster, code, what, names);
    if (!text)
        return;
    roster->shortfall = roster->shortfall ? roster->shortfall : text;
    json_object_set_new(json_array_get(roster->notes, json_array_size(roster->notes) - 1), "leads",
                        json_true());
}

static double lowest_rank(const json_t *part) {
    const json_t *ranks = json_object_get(jm_part_job(part), "ranks");
    double lowest = G_MAXINT;
    for (size_t i = 0; i < json_array_size(ranks); i++)
        lowest = MIN(lowest, jm_json_get_number(json_array_get(ranks, i), "rank", lowest));
    return lowest;
}

/* Of two copies of a run, the one that was copied later comes first. */
static int by_precedence(const void *first, const void *second) {
    const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;
    double order = jm_part_is_helper(a) - jm_part_is_helper(b);
    order = order ? order : lowest_rank(a) - lowest_rank(b);
    order = order ? order
                  : json_is_null(json_object_get(a, "exit_status")) -
                        json_is_null(json_object_get(b, "exit_status"));
    order = order ? order
                  : jm_json_get_number(b, "duration_s", 0) - jm_json_get_number(a, "duration_s", 0);
    return (order > 0) - (order < 0);
}

static void enrol(JmRoster *roster, json_t *part, json_t *doubled) {
    const char *name = job_text(part, "node");
    if (!json_object_get(roster->nodes, name))
        json_object_set_new(roster->nodes, name, json_array());
    json_t *runs = json_object_get(roster->nodes, name);
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (json_equal(json_object_get(json_array_get(runs, i), "id"), json_object_get(part, "id")))
            return;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        if (count_twice(json_array_get(runs, i), part)) {
            json_array_append_new(doubled, json_string(name));
            return;
        }
    }
    json_array_append(runs, part);
}

static void enrol_all(JmRoster *roster, json_t *parts) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(parts); i++)
        g_ptr_array_add(sorted, json_array_get(parts, i));
    g_ptr_array_sort(sorted, by_precedence);
    roster->first = sorted->pdata[0];
    g_autoptr(json_t) doubled = json_array();
    for (guint i = 0; i < sorted->len; i++) {
        if (!g_str_equal(job_text(sorted->pdata[i], "id"), job_text(roster->first, "id")))
            roster->refusal = "the folder holds runs of different jobs; show each node's run";
        enrol(roster, sorted->pdata[i], doubled);
    }
    lack(roster, "counted-twice",
         "A run is left out, since ranks that could not reach each other metered one device on",
         doubled);
}

static gboolean has_its_helpers(const json_t *runs, const json_t *part) {
    const json_t *ids = json_object_get(jm_part_job(part), "elsewhere");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        gboolean is_counted = FALSE;
        for (size_t k = 0; k < json_array_size(runs); k++)
            is_counted |=
                counts(json_array_get(runs, k), json_string_value(json_array_get(ids, i)));
        if (!is_counted)
            return FALSE;
    }
    return TRUE;
}

static gboolean has_died(G_GNUC_UNUSED const json_t *runs, const json_t *part) {
    return has_status(part, "recovered") || jm_note_text(part, "abandoned");
}

static gboolean is_running(G_GNUC_UNUSED const json_t *runs, const json_t *part) {
    return has_status(part, "running");
}

static gboolean lacks_a_gpu(const json_t *runs, const json_t *part) {
    return !has_its_helpers(runs, part);
}

static void lack_nodes(JmRoster *roster, const char *code, const char *what,
                       gboolean (*test)(const json_t *runs, const json_t *part)) {
    g_autoptr(json_t) names = json_array();
    const char *name;
    json_t *runs;
    json_object_foreach(roster->nodes, name, runs) {
        gboolean holds = FALSE;
        for (size_t i = 0; i < json_array_size(runs); i++)
            holds |= test(runs, json_array_get(runs, i));
        if (holds)
            json_array_append_new(names, json_string(name));
    }
    lack(roster, code, what, names);
}

static void find_missing_nodes(JmRoster *roster) {
    g_autoptr(GPtrArray) names = jm_hostlist_expand(job_text(roster->first, "nodelist"));
    for (guint i = 0; names && i < names->len; i++)
        if (!json_object_get(roster->nodes, names->pdata[i]))
            json_array_append_new(roster->missing_nodes, jm_json_text(names->pdata[i]));
    lack(roster, "node-missing", "The total is a lower bound: there is no run from",
         roster->missing_nodes);
}

static void call_ranks(JmRoster *roster, const json_t *part, GTree *homes, json_t *killed) {
    const json_t *ranks = json_object_get(jm_part_job(part), "ranks");
    for (size_t i = 0; i < json_array_size(ranks) && !jm_part_is_helper(part); i++) {
        int rank = jm_json_get_count(json_array_get(ranks, i), "rank", -1);
        if (rank < 0)
            continue;
        const json_t *other = g_tree_lookup(homes, GINT_TO_POINTER(rank));
        if (other && !(g_str_equal(job_text(other, "node"), job_text(part, "node")) &&
                       g_str_equal(job_text(other, "launch"), job_text(part, "launch"))))
            roster->refusal = "two launches were given this job's id; show each node's run";
        g_tree_insert(homes, GINT_TO_POINTER(rank), (void *)part);
        if (has_status(json_array_get(ranks, i), "killed"))
            json_array_append_new(killed, json_sprintf("%d", rank));
    }
}

static int by_number(const void *a, const void *b) {
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

static void find_missing_ranks(JmRoster *roster) {
    g_autoptr(GTree) homes = g_tree_new(by_number);
    g_autoptr(json_t) killed = json_array();
    g_autoptr(json_t) names = json_array();
    const char *name;
    json_t *runs;
    json_object_foreach(roster->nodes, name, runs) {
        for (size_t i = 0; i < json_array_size(runs); i++)
            call_ranks(roster, json_array_get(runs, i), homes, killed);
    }
    int size = jm_json_get_count(jm_part_job(roster->first), "size", 0), next = 0;
    for (GTreeNode *at = g_tree_node_first(homes); next < size;
         at = at ? g_tree_node_next(at) : NULL) {
        int last = (at ? MIN(GPOINTER_TO_INT(g_tree_node_key(at)), size) : size) - 1;
        if (last >= next) {
            json_array_append_new(roster->missing_ranks, json_pack("[ii]", next, last));
            json_array_append_new(names, last > next ? json_sprintf("%d to %d", next, last)
                                                     : json_sprintf("%d", next));
        }
        next = last + 2;
    }
    lack(roster, "rank-missing", "The total is a lower bound: no run holds rank", names);
    note(roster, "rank-killed", "Killed before its command's end was seen: rank", killed);
}

JmRoster jm_roster_take(json_t *parts, const json_t *unread) {
    JmRoster roster = {json_object(), NULL, json_array(), json_array(), json_array()};
    enrol_all(&roster, parts);
    lack_nodes(&roster, "node-died", "The total is a lower bound: metering ended early on",
               has_died);
    lack_nodes(&roster, "node-running", "The total is a lower bound: the job still runs on",
               is_running);
    find_missing_nodes(&roster);
    find_missing_ranks(&roster);
    lack_nodes(&roster, "gpu-missing", "The total is a lower bound: a rank's GPU has no run on",
               lacks_a_gpu);
    lack(&roster, "run-unreadable", "A run is left out:", unread);
    return roster;
}

void jm_roster_clear(JmRoster *roster) {
    json_decref(roster->nodes);
    json_decref(roster->missing_nodes);
    json_decref(roster->missing_ranks);
    json_decref(roster->notes);
}
