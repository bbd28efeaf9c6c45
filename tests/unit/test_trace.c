#include "support/check.h"

#include "trace/trace.h"

#include <glib/gstdio.h>

#define HEAD "record,time_s,sensor,value,span_s,extra,name,count,text\nformat,,,1\n"

typedef struct {
    char *path;
    GArray *records;
    GStringChunk *strings;
} Fixture;

static int set_up(void **state) {
    Fixture *f = *state = g_new(Fixture, 1);
    g_close(g_file_open_tmp("trace-XXXXXX.csv", &f->path, NULL), NULL);
    f->records = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    f->strings = g_string_chunk_new(256);
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    g_remove(f->path);
    g_free(f->path);
    g_array_unref(f->records);
    g_string_chunk_free(f->strings);
    g_free(f);
    return 0;
}

static void keep(void *context, const JmRecord *record) {
    Fixture *f = context;
    JmRecord copy = *record;
    copy.name = g_string_chunk_insert(f->strings, record->name);
    copy.text = g_string_chunk_insert(f->strings, record->text);
    g_array_append_val(f->records, copy);
}

static const JmRecord *kept(const Fixture *f, guint index) {
    assert_true(index < f->records->len);
    return &g_array_index(f->records, JmRecord, index);
}

static void append(Fixture *f, const JmRecord *records, size_t count) {
    g_autoptr(JmTraceWriter) writer = jm_trace_writer_new(5 * JM_NS_PER_S, (JmSink){0});
    assert_true(jm_trace_writer_open(writer, f->path, NULL));
    for (size_t i = 0; i < count; i++)
        jm_trace_writer_add(writer, &records[i]);
    assert_true(jm_trace_writer_flush(writer, NULL));
}

static gboolean read_text(Fixture *f, const char *text, gssize length, GError **error) {
    assert_true(g_file_set_contents_full(f->path, text, length, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
    g_array_set_size(f->records, 0);
    return jm_trace_read(f->path, (JmSink){keep, f}, error);
}

static char *contents(const Fixture *f) {
    char *text;
    assert_true(g_file_get_contents(f->path, &text, NULL, NULL));
    return text;
}

static const JmRecord SAMPLE[] = {
    {JM_RECORD_FACT, .name = "command", .text = "[\"a\",\"b\"]"},
    {JM_RECORD_COUNTER, 1, 4999900000, 400000, .value = 1234.5},
    {JM_RECORD_GAUGE, 0, 6500000000, 900000000, .value = 72.2921, .extra = 80},
    {JM_RECORD_BEGIN, .time_ns = 7000000001, .name = "=sum(a1)"},
    {JM_RECORD_METRIC, .time_ns = 8000000000, .value = 1.5e-12, .name = "loss"},
    {JM_RECORD_NOTE, JM_NO_SENSOR, 8000000000, .count = 3, .name = "code", .text = "One,\ntwo."},
};

static void rows_have_the_documented_layout(void **state) {
    append(*state, SAMPLE, G_N_ELEMENTS(SAMPLE));
    g_autofree char *text = contents(*state);
    assert_string_equal(text, HEAD "fact,0,,,,,command,,\"[\"\"a\"\",\"\"b\"\"]\"\n"
                                   "c,-0.0001,1,1234.5,0.0004\n"
                                   "g,1.5,0,72.292,0.9,80\n"
                                   "begin,2.000000001,,,,,\\075sum(a1)\n"
                                   "metric,3,,1.5e-12,,,loss\n"
                                   "note,3,,,,,code,3,\"One,\\012two.\"\n");
}

static void any_name_comes_back_as_it_was(void **state) {
    Fixture *f = *state;
    const char *names[] = {" a ",  "\"", ",",  "a,",       "\\", "\\n",
                           "\r\n", "-1", "@x", "naïve 名", "\t"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        append(f, &(JmRecord){JM_RECORD_TALLY, .name = names[i], .text = names[i]}, 1);
    assert_true(jm_trace_read(f->path, (JmSink){keep, f}, NULL));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_string_equal(kept(f, i)->name, names[i]);
        assert_string_equal(kept(f, i)->text, names[i]);
    }
}

static void the_echo_is_rounded_as_the_file_is(void **state) {
    Fixture *f = *state;
    g_autoptr(JmTraceWriter) writer = jm_trace_writer_new(5 * JM_NS_PER_S, (JmSink){keep, f});
    jm_trace_writer_add(writer, &SAMPLE[2]);
    assert_true(kept(f, 0)->value == 72.292);
    assert_int_equal(kept(f, 0)->time_ns, 1500000000);
}

static void a_trace_cut_at_any_byte_gives_its_whole_rows(void **state) {
    Fixture *f = *state;
    append(f, SAMPLE, G_N_ELEMENTS(SAMPLE));
    g_autofree char *text = contents(f);
    int lines = 0;
    for (gssize length = 0; text[length]; lines += text[length++] == '\n') {
        assert_true(read_text(f, text, length, NULL));
        assert_int_equal(f->records->len, MAX(lines - 2, 0));
    }
}

static void a_row_appended_to_a_cut_one_stands_alone(void **state) {
    Fixture *f = *state;
    const char *cuts[] = {HEAD "c,1,0,12", HEAD "note,1,,,,,code,,\"One,"};
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        assert_true(read_text(f, cuts[i], -1, NULL));
        append(f, &(JmRecord){JM_RECORD_STOP, .time_ns = 7 * JM_NS_PER_S, .name = "failed"}, 1);
        assert_true(jm_trace_read(f->path, (JmSink){keep, f}, NULL));
        assert_int_equal(f->records->len, 2);
        assert_string_equal(kept(f, 0)->name, "failed");
        assert_string_equal(kept(f, 1)->name, "trace-damaged");
    }
}

static void damaged_rows_are_counted_and_never_read_as_zero(void **state) {
    Fixture *f = *state;
    assert_true(read_text(f,
                          HEAD "c,1,0,5\r\n\r\nc,2,0\nc,3,0,x\nc,1e99,0,1\nc,4,999,1\nwhat,5\n"
                               "begin,6,,,,,\\377\nc,7,0,9\n",
                          -1, NULL));
    assert_int_equal(f->records->len, 3);
    assert_near(kept(f, 1)->value, 9, 0);
    assert_int_equal(kept(f, 2)->count, 6);
    assert_non_null(strstr(kept(f, 2)->text, "line 5"));
}

static void a_zero_byte_damages_its_row_and_cuts_no_name_short(void **state) {
    Fixture *f = *state;
    static const char TEXT[] = HEAD "begin,1,,,,,a\\040\0b\nbegin,2,,,,,a\\\0b\nc,3,0,9\n";
    assert_true(read_text(f, TEXT, sizeof TEXT - 1, NULL));
    assert_int_equal(f->records->len, 2);
    assert_int_equal(kept(f, 1)->count, 2);
}

static void other_files_are_refused_with_the_cause(void **state) {
    g_autofree char *endless = g_strnfill(JM_TRACE_LONGEST_ROW + 1, 'x');
    const char *cases[][2] = {
        {"time,watts\n1,2\n", "starts with"},
        {"no line end", "starts with"},
        {"record,time_s,sensor,value,span_s,extra,name,count,text\nformat,,,2\n", "newer format"},
        {endless, "1 MiB"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(read_text(*state, cases[i][0], -1, &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
}

static void a_decimal_of_any_length_is_read_as_the_nearest_double(void **state) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(HEAD);
    double wanted[5000];
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_snprintf(number, sizeof number, "%.*f", g_rand_int_range(chance, 0, 12),
                   g_rand_double(chance) * (double)(INT64_C(1) << i % 50));
        wanted[i] = g_ascii_strtod(number, NULL);
        g_string_append_printf(text, "c,1,0,%s\n", number);
    }
    assert_true(read_text(*state, text->str, -1, NULL));
    for (guint i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_true(kept(*state, i)->value == wanted[i]);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_decimal_of_any_length_is_read_as_the_nearest_double),
        TEST(rows_have_the_documented_layout),
        TEST(any_name_comes_back_as_it_was),
        TEST(the_echo_is_rounded_as_the_file_is),
        TEST(a_trace_cut_at_any_byte_gives_its_whole_rows),
        TEST(a_row_appended_to_a_cut_one_stands_alone),
        TEST(damaged_rows_are_counted_and_never_read_as_zero),
        TEST(a_zero_byte_damages_its_row_and_cuts_no_name_short),
        TEST(other_files_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
