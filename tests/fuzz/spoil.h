/* Changed bytes seldom leave JSON whole, so these change its values instead. */
#pragma once

#include "figure/json.h"

size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t most);

static inline void gather(json_t *node, GPtrArray *containers) {
    if (json_array_size(node) || json_object_size(node))
        g_ptr_array_add(containers, node);
    for (size_t i = 0; i < json_array_size(node); i++)
        gather(json_array_get(node, i), containers);
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        gather(json_object_iter_value(at), containers);
}

static inline void spoil_member(json_t *node, GRand *random) {
    static const char *const ODD[] = {"null",
                                      "0",
                                      "-1",
                                      "1e300",
                                      "-1e300",
                                      "1e-300",
                                      "\"\"",
                                      "[]",
                                      "{}",
                                      "[null]",
                                      "[{}]",
                                      "true",
                                      "\"x\"",
                                      "4294967296",
                                      "2147483647",
                                      "-2147483648",
                                      "9223372036854775807",
                                      "-9223372036854775808"};
    size_t place = g_rand_int(random) % (json_array_size(node) + json_object_size(node));
    json_t *odd = json_loads(ODD[g_rand_int(random) % G_N_ELEMENTS(ODD)], JSON_DECODE_ANY, NULL);
    void *at = json_object_iter(node);
    for (size_t i = 0; at && i < place; i++)
        at = json_object_iter_next(node, at);
    if (!at) {
        json_array_set_new(node, place, odd);
    } else if (g_rand_int(random) % 4) {
        json_object_iter_set_new(node, at, odd);
    } else {
        json_object_del(node, json_object_iter_key(at));
        json_decref(odd);
    }
}

static inline void spoil(json_t *object, unsigned times, GRand *random) {
    for (unsigned i = 0; i < times && json_object_size(object); i++) {
        g_autoptr(GPtrArray) containers = g_ptr_array_new();
        gather(object, containers);
        spoil_member(containers->pdata[g_rand_int(random) % containers->len], random);
    }
}

/* A mutator for text that has JSON objects within it. Half the time it changes bytes. */
static inline size_t spoil_within(guint8 *data, size_t size, size_t most, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t from = size ? g_rand_int(random) % size : 0;
    while (from > 0 && data[from] != '{')
        from--;
    json_error_t end;
    g_autoptr(json_t) object =
        seed % 2 ? json_loadb((const char *)data + from, size - from, JSON_DISABLE_EOF_CHECK, &end)
                 : NULL;
    if (!object)
        return LLVMFuzzerMutate(data, size, most);
    spoil(object, 1, random);
    g_autofree char *line = jm_json_line(object);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_string_insert(g_string_erase(text, (gssize)from, end.position), (gssize)from, line);
    size = MIN(text->len, most);
    memcpy(data, text->str, size);
    return size;
}
