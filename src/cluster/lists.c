#include "cluster/lists.h"

JmLists jm_lists_new(void) {
    return (JmLists){json_array(), json_object(), json_object(), json_object()};
}

void jm_lists_clear(JmLists *lists) {
    json_decref(lists->sensors);
    json_decref(lists->notes);
    json_decref(lists->metrics);
    json_decref(lists->blind_spots);
}

/* The earlier entry with the same two members; or NULL, and then this one is kept. */
static json_t *keep_once(json_t *kept, json_t *entry, const char *first, const char *second) {
    g_autofree char *key = g_strjoin("\n", jm_json_get_text(entry, first, ""),
                                     jm_json_get_text(entry, second, ""), NULL);
    json_t *earlier = json_object_get(kept, key);
    if (!earlier)
        json_object_set(kept, key, entry);
    return earlier;
}

static void add_note(JmLists *lists, json_t *note, const char *node) {
    g_autoptr(json_t) about = json_array();
    const json_t *labels = json_object_get(note, "about");
    for (size_t i = 0; i < json_array_size(labels); i++)
        json_array_append_new(
            about, json_sprintf("%s %s", node, json_string_value(json_array_get(labels, i))));
    if (!labels)
        json_array_append_new(about, json_string(node));
    json_t *earlier = keep_once(lists->notes, note, "code", "text");
    if (earlier)
        json_array_extend(json_object_get(earlier, "about"), about);
    else
        json_object_set(note, "about", about);
}

static void add_entries(JmLists *lists, const json_t *part, const char *node) {
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(part, "notes"), i, entry) add_note(lists, entry, node);
    json_array_foreach(json_object_get(part, "blind_spots"), i, entry) {
        if (!json_is_true(json_object_get(entry, "left_out")))
            keep_once(lists->blind_spots, entry, "name", "reason");
    }
    json_array_foreach(json_object_get(part, "metrics"), i, entry) {
        const json_t *earlier = keep_once(lists->metrics, entry, "name", "item");
        if (!earlier ||
            json_equal(json_object_get(earlier, "value"), json_object_get(entry, "value")))
            continue;
        const char *item = jm_json_get_text(entry, "item", NULL);
        json_object_set_new(entry, "item",
                            json_sprintf("%s%s%s", item ? item : "", item ? " on " : "", node));
        keep_once(lists->metrics, entry, "name", "item");
    }
}

static gboolean is_left_out(const json_t *part, const json_t *sensor) {
    const json_t *focus = json_object_get(json_object_get(part, "provenance"), "focus");
    const json_t *ids = json_object_get(focus, "left_out");
    for (size_t i = 0; i < json_array_size(ids); i++)
        if (json_equal(json_array_get(ids, i), json_object_get(sensor, "id")))
            return TRUE;
    return FALSE;
}

static void add_sensors(JmLists *lists, const json_t *part, const char *node, gboolean is_counted) {
    size_t i;
    json_t *sensor;
    json_array_foreach(json_object_get(part, "sensors"), i, sensor) {
        if (is_left_out(part, sensor))
            continue;
        json_t *entry = is_counted ? json_incref(sensor) : json_copy(sensor);
        json_object_set_new(entry, "node", json_string(node));
        json_object_set_new(entry, "label",
                            json_sprintf("%s %s", node, jm_json_get_text(sensor, "label", "")));
        if (!is_counted)
            json_object_set_new(entry, "counted", json_false());
        json_array_append_new(lists->sensors, entry);
    }
}

void jm_lists_add(JmLists *lists, const json_t *part, const char *node, gboolean is_counted) {
    add_sensors(lists, part, node, is_counted);
    add_entries(lists, part, node);
}
