#include "support/check.h"

#include "store/result_file.h"
#include "store/store.h"
#include "trace/trace.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int make_root(void **state) {
    *state = g_dir_make_tmp("joulemark-store-XXXXXX", NULL);
    return *state == NULL;
}

static int remove_root(void **state) {
    g_autofree char *root = *state;
    return !g_spawn_sync(NULL, (char *[]){"rm", "-r", root, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL,
                         NULL, NULL, NULL, NULL, NULL);
}

static void ignore(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const JmRecord *record) {
}

static char *start_run(const char *root, const json_t *owner) {
    char *folder = jm_store_create(root, NULL);
    g_autofree char *path = g_build_filename(folder, JM_TRACE_FILE, NULL);
    g_autofree char *fact = json_dumps(owner, JSON_ENCODE_ANY);
    g_autoptr(JmTraceWriter) writer = jm_trace_writer_new(0, (JmSink){ignore});
    assert_true(jm_trace_writer_open(writer, path, NULL));
    jm_trace_writer_add(writer, &(JmRecord){JM_RECORD_FACT, .name = "owner", .text = fact});
    jm_trace_writer_add(writer, &(JmRecord){JM_RECORD_START});
    assert_true(jm_trace_writer_flush(writer, NULL));
    return folder;
}

static void check_status(const char *root, const json_t *owner, const char *expected) {
    g_autofree char *folder = start_run(root, owner);
    g_autoptr(json_t) run = jm_store_load(folder, NULL, NULL);
    assert_string_equal(jm_json_get_text(run, "status", ""), expected);
}

static void ids_sort_by_time_within_a_second(void **state) {
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 20; i++)
        g_ptr_array_add(made, start_run(*state, json_null()));
    g_autoptr(GPtrArray) listed = jm_store_folders(*state, NULL);
    assert_int_equal(listed->len, 20);
    for (guint i = 0; i < listed->len; i++)
        assert_string_equal(listed->pdata[i], made->pdata[i]);
}

static void a_run_is_running_while_that_very_process_lives(void **state) {
    g_autoptr(json_t) owner = jm_store_owner_json();
    check_status(*state, owner, "running");
    json_object_set_new(owner, "birth", json_string("1")); /* an earlier holder of this pid */
    check_status(*state, owner, "recovered");
}

static void a_meter_that_was_not_reaped_is_dead(void **state) {
    g_autofree char *path = g_build_filename(*state, "owner.json", NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(json_dump_file(jm_store_owner_json(), path, 0));
    siginfo_t ended;
    assert_int_equal(waitid(P_PID, child, &ended, WEXITED | WNOWAIT), 0);
    g_autoptr(json_t) owner = json_load_file(path, 0, NULL);
    assert_non_null(jm_json_get_text(owner, "birth", NULL));
    check_status(*state, owner, "recovered");
    waitpid(child, NULL, 0);
}

static void a_saved_run_reads_back_whole_or_as_its_head(void **state) {
    g_autofree char *folder = start_run(*state, json_null());
    g_autoptr(json_t) run = jm_store_load(folder, NULL, NULL);
    json_object_set_new(run, "name", json_string("only in\n  \"energy\": the result"));
    assert_true(jm_store_save(folder, run, NULL));
    g_autoptr(json_t) again = jm_store_load(folder, NULL, NULL);
    assert_true(json_equal(run, again));
    g_autoptr(json_t) head = jm_store_load_head(folder, NULL);
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    g_autoptr(json_t) quick = jm_result_file_read_head(path);
    g_autoptr(json_t) slow = jm_result_head(run);
    assert_true(json_equal(head, slow) && json_equal(quick, slow));
}

static char *saved_text(const char *folder, json_t *run, const JmOmitted *omitted) {
    g_autofree char *path = g_build_filename(folder, JM_RESULT_FILE, NULL);
    char *text = NULL;
    assert_true(jm_store_save_abridged(folder, run, omitted, NULL));
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void an_abridged_run_is_saved_as_the_same_bytes_and_read_as_abridged(void **state) {
    g_autoptr(JmRunBuilder) builder = jm_run_builder_new();
    jm_run_builder_add(builder, &(JmRecord){JM_RECORD_START});
    for (int i = 0; i < 1003; i++) {
        g_autofree char *name = g_strdup_printf("https://me:secret@host/%d", i);
        jm_run_builder_add(builder, &(JmRecord){JM_RECORD_TALLY, .name = name, .count = i});
    }
    jm_run_builder_add(builder, &(JmRecord){JM_RECORD_STOP, .time_ns = 1, .name = "complete"});
    g_autofree char *folder = start_run(*state, json_null());
    g_autoptr(JmOmitted) omitted = NULL;
    g_autoptr(json_t) whole = jm_run_builder_result(builder, NULL);
    g_autoptr(json_t) abridged = jm_run_builder_abridged(builder, NULL, &omitted);
    g_autofree char *expected = saved_text(folder, whole, NULL);
    g_autofree char *text = saved_text(folder, abridged, omitted);
    assert_true(g_str_equal(text, expected) && !strstr(text, "secret"));

    g_autoptr(json_t) again = jm_store_load_abridged(folder, NULL, NULL);
    const json_t *regions = json_object_get(again, "regions");
    assert_true(json_equal(regions, json_object_get(abridged, "regions")));
    assert_int_equal(json_array_size(regions), 1003);
    assert_true(json_is_object(json_array_get(regions, 999)));
    assert_true(json_is_null(json_array_get(regions, 1000)));
}

static void a_root_that_cannot_be_made_is_named(void **state) {
    g_autofree char *file = g_build_filename(*state, "file", NULL);
    assert_true(g_file_set_contents(file, "", 0, NULL));
    g_autoptr(GError) error = NULL;
    assert_null(jm_store_create(file, &error));
    assert_non_null(strstr(error->message, file));
}

#define IN_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_ROOT(ids_sort_by_time_within_a_second),
        IN_ROOT(a_run_is_running_while_that_very_process_lives),
        IN_ROOT(a_meter_that_was_not_reaped_is_dead),
        IN_ROOT(a_saved_run_reads_back_whole_or_as_its_head),
        IN_ROOT(an_abridged_run_is_saved_as_the_same_bytes_and_read_as_abridged),
        IN_ROOT(a_root_that_cannot_be_made_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
