/* What is done to JSON text before it is parsed. */
#include "support/check.h"

#include "figure/json_parse.h"
#include "figure/json_prune.h"

static char *pruned(const char *text, size_t size) {
    g_autoptr(json_t) unwanted = json_pack("{s{sn s{sn}}}", "list", "a", "b", "c");
    g_autofree char *exact = g_memdup2(text, size); /* so that a sanitizer sees any step past it */
    return g_strndup(exact, jm_json_prune(exact, size, unwanted));
}

static const char TEXT[] = "{\"a\": 1, \"list\": [{\"a\": {\"x\": [\"}\\\"\", {}]}, \"c\": 2}, "
                           "{\"b\": {\"a\": 3, \"c\": \",\"}, \"d\": {\"a\": 4}, \"a\":[5]}], "
                           "\"z\": \"\\\"list\\\": {\\\"a\\\": 6}\"}";

static void only_the_unwanted_places_are_cut(G_GNUC_UNUSED void **state) {
    g_autofree char *text = pruned(TEXT, strlen(TEXT));
    assert_string_equal(text, "{\"a\": 1, \"list\": [{ \"c\": 2}, "
                              "{\"b\": {\"a\": 3, \"c\":0}, \"d\": {\"a\": 4}, \"a\":0}], "
                              "\"z\": \"\\\"list\\\": {\\\"a\\\": 6}\"}");
}

static void text_that_ends_early_stays_damaged(G_GNUC_UNUSED void **state) {
    for (size_t size = 1; size < strlen(TEXT); size++) {
        g_autofree char *text = pruned(TEXT, size);
        assert_null(json_loads(text, 0, NULL));
    }
}

static void text_of_another_shape_is_left_alone(G_GNUC_UNUSED void **state) {
    const char *texts[] = {"{\"list\": [[[[[[[[[[{\"a\": 1}]]]]]]]]]]}", "]]}\"a\": 1",
                           "{\"list\": {\"b\": 1, \"d\" : {\"c\": 2}}}", "{\"list\": {\"a\":}}"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *text = pruned(texts[i], strlen(texts[i]));
        assert_string_equal(text, texts[i]);
    }
}

static gboolean is_too_dense(const char *head, const char *piece, int count) {
    g_autoptr(GString) text = g_string_new(head);
    while (count-- > 0)
        g_string_append(text, piece);
    return jm_json_is_too_dense(text->str, text->len, 6);
}

static void past_a_million_values_each_needs_its_bytes(G_GNUC_UNUSED void **state) {
    assert_false(is_too_dense("", "1,", 1000000));
    assert_true(is_too_dense("", "1,", 1000001));
    assert_true(is_too_dense("", "1234,", 1100000));
    assert_false(is_too_dense("", "12345,", 1100000));
    assert_false(is_too_dense("", "{},", 250000));
    assert_true(is_too_dense("", "{},", 250001));
    assert_false(is_too_dense("\"\\\"", "{},", 300000));
    assert_true(is_too_dense("\"cut short\\\n", "{},", 300000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_unwanted_places_are_cut),
        cmocka_unit_test(text_that_ends_early_stays_damaged),
        cmocka_unit_test(text_of_another_shape_is_left_alone),
        cmocka_unit_test(past_a_million_values_each_needs_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
