#include "figure/boundary.h"

#include "figure/error.h"

static const char *const NAMES[JM_BOUNDARY_COUNT + 1] = {"cpu-package", "dram",   "gpu-board",
                                                         "module",      "system", "wall"};
static const char *const LABELS[JM_BOUNDARY_COUNT] = {"CPU package", "memory", "GPU board",
                                                      "module",      "system", "wall"};

const char *jm_boundary_name(JmBoundary one) {
    return one == JM_BOUNDARY_UNSTATED ? "unstated" : NAMES[g_bit_nth_lsf(one, -1)];
}

static JmBoundary named(const char *name) {
    for (int bit = 0; bit < JM_BOUNDARY_COUNT; bit++)
        if (g_ascii_strcasecmp(name, NAMES[bit]) == 0)
            return 1 << bit;
    return 0;
}

gboolean jm_boundary_parse(const char *names, JmBoundary *set, GError **error) {
    g_auto(GStrv) parts = g_strsplit(names, ",", -1);
    *set = 0;
    for (char **part = parts; *part; part++) {
        JmBoundary one = named(g_strstrip(*part));
        if (!one) {
            g_autofree char *known = g_strjoinv(", ", (char **)NAMES);
            g_set_error(error, JM_ERROR, JM_ERROR_USAGE, "'%s' is not a boundary; these are: %s",
                        *part, known);
            return FALSE;
        }
        *set |= one;
    }
    return TRUE;
}

/* The bits from module up hold all the bits below them. */
static JmBoundary inside(JmBoundary set) {
    for (JmBoundary outer = JM_BOUNDARY_UNSTATED; outer >= JM_BOUNDARY_MODULE; outer >>= 1)
        if (set & outer)
            return outer - 1;
    return 0;
}

JmBoundary jm_boundary_reach(JmBoundary set) {
    return set | inside(set);
}

gboolean jm_boundary_nests(JmBoundary set) {
    return (set & inside(set)) != 0;
}

json_t *jm_boundary_to_json(JmBoundary set) {
    json_t *names = json_array();
    for (int bit = 0; bit < JM_BOUNDARY_COUNT; bit++)
        if (set & 1 << bit)
            json_array_append_new(names, json_string(NAMES[bit]));
    return names;
}

JmBoundary jm_boundary_from_json(const json_t *names) {
    JmBoundary set = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        set |= name ? named(name) : 0;
    }
    return set;
}

char *jm_boundary_text(JmBoundary set) {
    GString *text = g_string_new(NULL);
    for (int bit = 0; bit < JM_BOUNDARY_COUNT; bit++)
        if (set & 1 << bit)
            g_string_append_printf(text, "%s%s", text->len ? " + " : "", LABELS[bit]);
    return g_string_free(text, FALSE);
}
