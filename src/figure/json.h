/* Jansson, with GLib's automatic clean-up. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The version of every file and result that joulemark writes. */
#define JM_FORMAT 1

#define JM_JSON_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(12))

/* Jansson refuses bytes that are not UTF-8, which file names and arguments may hold. */
static inline json_t *jm_json_text(const char *bytes) {
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_string(text);
}

/* JSON has no NaN or infinity: they become null. */
static inline json_t *jm_json_number(double value) {
    json_t *number = json_real(value);
    return number ? number : json_null();
}

/* The way back: NaN for anything but a number. */
static inline double jm_json_value(const json_t *number) {
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* A member of an object, or `otherwise` if it is absent or of another type. */
static inline double jm_json_get_number(const json_t *object, const char *key, double otherwise) {
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : otherwise;
}

/* Likewise, and `otherwise` too unless it is from 0 to 2^30, which leaves room to count on. */
static inline int jm_json_get_count(const json_t *object, const char *key, int otherwise) {
    double number = jm_json_get_number(object, key, -1);
    return number >= 0 && number <= 0x1p30 ? (int)number : otherwise;
}

static inline const char *jm_json_get_text(const json_t *object, const char *key,
                                           const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

/* The first entry of an array that has this text under `key`, or NULL. */
static inline json_t *jm_json_find(const json_t *array, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (g_strcmp0(jm_json_get_text(json_array_get(array, i), key, NULL), text) == 0)
            return json_array_get(array, i);
    return NULL;
}

/* Shares the members that the NULL-terminated `keys` name, where `from` has them. */
static inline void jm_json_copy_keys(json_t *to, const json_t *from, const char *const *keys) {
    for (; *keys; keys++)
        json_object_set(to, *keys, json_object_get(from, *keys));
}

/* The value on one line, for a row of a trace or the control channel. Free it with g_free. */
static inline char *jm_json_line(const json_t *value) {
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
}
