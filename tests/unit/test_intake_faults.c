/* Bad marks, floods and a damaged file: each becomes a note, and the run keeps the rest. */
#include "support/check.h"
#include "support/intake_rig.h"

#include <unistd.h>

#define MS JM_NS_PER_MS

static void bad_units_leave_the_span(void **state) {
    IntakeRig *rig = *state;
    const double units[] = {5, -1, NAN, INFINITY, 2};
    for (int i = 0; i < 5; i++)
        rig_span(rig, "a", i * 20 * MS, (i * 20 + 10) * MS, units[i]);
    rig_put(rig, JM_MARK_END, 150 * MS, "a", NULL, 100);
    rig_put(rig, JM_MARK_END, 150 * MS, "typo", NULL, 100);
    jm_intake_flush(rig->intake, 200 * MS);
    assert_int_equal(rig_region(rig, "a").count, 5);
    assert_near(rig_region(rig, "a").units, 7, 0);
    assert_int_equal(rig_noted(rig, "bad-units:a"), 3);
    assert_int_equal(rig_noted(rig, "unmatched-end:a"), 1);
    assert_int_equal(rig_region(rig, "typo").rows, 0);
    const JmRecord *note = rig_last(rig, JM_RECORD_NOTE, "unmatched-end:typo");
    assert_true(g_str_has_prefix(note->text, "Region 'typo' ended with no begin."));
    assert_int_equal(note->sensor, JM_NO_SENSOR);
}

static void names_are_checked_and_made_valid(void **state) {
    IntakeRig *rig = *state;
    g_autofree char *longest = g_strnfill(255, 'x'), *overlong = g_strnfill(256, 'x');
    const char *names[] = {longest, overlong, "", NULL, "caf\xe9"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        rig_span(rig, names[i], MS, 2 * MS, 1);
    rig_put(rig, JM_MARK_METRIC, MS, "mase", overlong, 1);
    jm_intake_flush(rig->intake, 2 * MS);
    assert_int_equal(rig_region(rig, longest).count, 1);
    assert_int_equal(rig_region(rig, "caf\uFFFD").count, 1);
    assert_int_equal(rig_noted(rig, "empty-name"), 4);
    assert_int_equal(rig_noted(rig, "long-name:xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx..."), 2);
    assert_int_equal(rig_noted(rig, "long-name:mase"), 1);
    assert_int_equal(rig_count(rig, JM_RECORD_METRIC, NULL), 0);
}

static void a_region_keeps_its_first_unit(void **state) {
    IntakeRig *rig = *state;
    rig_put(rig, JM_MARK_UNIT, 1, "a", "token", 0);
    rig_put(rig, JM_MARK_UNIT, 2, "a", "token", 0);
    rig_put(rig, JM_MARK_UNIT, 3, "a", "image", 0);
    rig_span(rig, "a", MS, 2 * MS, 1);
    jm_intake_flush(rig->intake, 2 * MS);
    assert_string_equal(rig_region(rig, "a").unit, "token");
    assert_int_equal(rig_noted(rig, "unit-conflict:a"), 1);
}

static void mark_many_names(IntakeRig *rig, JmMarkType type, int count, int64_t time_ns) {
    for (int i = 0; i < count; i++) {
        char name[16];
        g_snprintf(name, sizeof name, "r%d", i);
        rig_put(rig, type, time_ns + i, name, NULL, 0);
    }
    jm_intake_flush(rig->intake, time_ns + count);
}

static void names_and_notes_are_bounded(void **state) {
    IntakeRig *rig = *state;
    mark_many_names(rig, JM_MARK_END, 1000, 0);
    assert_int_equal(rig_count(rig, JM_RECORD_NOTE, NULL), 101);
    assert_int_equal(rig_noted(rig, "unmatched-end"), 900);
    mark_many_names(rig, JM_MARK_BEGIN, JM_MAX_REGIONS + 3, MS);
    assert_int_equal(rig_count(rig, JM_RECORD_BEGIN, NULL), JM_MAX_REGIONS);
    assert_int_equal(rig_noted(rig, "too-many-regions"), 3);
    mark_many_names(rig, JM_MARK_METRIC, 10002, 2 * MS);
    assert_int_equal(rig_count(rig, JM_RECORD_METRIC, NULL), 10000);
}

static void a_repeated_fault_is_written_as_its_count_doubles(void **state) {
    IntakeRig *rig = *state;
    for (int i = 0; i < 100; i++) {
        rig_put(rig, JM_MARK_END, i * 200 * MS, "a", NULL, 0);
        jm_intake_drain(rig->intake, (i + 1) * 200 * MS);
    }
    assert_int_equal(rig_count(rig, JM_RECORD_NOTE, NULL), 7);
    jm_intake_flush(rig->intake, 20000 * MS);
    assert_int_equal(rig_noted(rig, "unmatched-end:a"), 100);
}

static void a_flood_of_one_metric_spares_the_others(void **state) {
    IntakeRig *rig = *state;
    for (int i = 0; i < 100500; i++)
        rig_put(rig, JM_MARK_METRIC, i, "loss", NULL, i);
    rig_put(rig, JM_MARK_METRIC, MS, "mase", "Seoul", 0.66);
    rig_put(rig, JM_MARK_METRIC, MS, "mase", "Beijing", NAN);
    rig_put(rig, JM_MARK_METRIC, 1000 * MS, "loss", NULL, -2);
    jm_intake_flush(rig->intake, 1000 * MS);
    assert_int_equal(rig_noted(rig, "metric-flood:loss"), 500);
    assert_near(rig_last(rig, JM_RECORD_METRIC, "loss")->value, -2, 0);
    assert_string_equal(rig_last(rig, JM_RECORD_METRIC, "mase")->text, "Seoul");
    assert_near(rig_last(rig, JM_RECORD_METRIC, "mase")->value, 0.66, 0);
    assert_int_equal(rig_noted(rig, "bad-metric:mase"), 1);
}

static void a_second_at_the_promised_rate_needs_no_drain(void **state) {
    IntakeRig *rig = *state;
    for (int64_t i = 0; i < 50000; i++)
        rig_span(rig, "decode one token", i * 20000, i * 20000 + 10000, 1);
    jm_intake_flush(rig->intake, 1000 * MS);
    assert_int_equal(rig_region(rig, "decode one token").count, 50000);
    assert_int_equal(rig_count(rig, JM_RECORD_NOTE, NULL), 0);
}

static void dropped_marks_are_counted_named_and_unbalance_nothing(void **state) {
    IntakeRig *rig = *state;
    rig_put(rig, JM_MARK_BEGIN, 0, "loses end", NULL, 0);
    rig_put(rig, JM_MARK_BEGIN, 0, "untouched", NULL, 0);
    for (int64_t i = 0; i < 100000; i++)
        rig_span(rig, "flooding", i * 10, i * 10 + 5, 1);
    rig_put(rig, JM_MARK_END, 10 * MS, "loses end", NULL, 1);
    rig_put(rig, JM_MARK_BEGIN, 11 * MS, "loses begin", NULL, 0);
    jm_intake_drain(rig->intake, 50 * MS);
    rig_put(rig, JM_MARK_END, 60 * MS, "loses begin", NULL, 1);
    rig_put(rig, JM_MARK_END, 60 * MS, "untouched", NULL, 1);
    jm_intake_flush(rig->intake, 100 * MS);

    int64_t lost = rig_noted(rig, "region-in-doubt:flooding");
    assert_int_equal(rig_region(rig, "flooding").count, (200000 - lost) / 2);
    assert_false(rig_region(rig, "flooding").is_open);
    assert_int_equal(rig_noted(rig, "marks-dropped"), lost + 2);
    assert_int_equal(rig_noted(rig, "region-in-doubt:loses end"), 1);
    assert_int_equal(rig_region(rig, "loses end").open_ns, 10 * MS);
    assert_int_equal(rig_region(rig, "loses begin").open_ns, 49 * MS);
    assert_int_equal(rig_noted(rig, "region-in-doubt:untouched"), 0);
    assert_int_equal(rig_region(rig, "untouched").open_ns, 60 * MS);
}

static void wait_until_emptied(const IntakeRig *rig) {
    int64_t deadline_ns = jm_os_now_ns() + 60 * JM_NS_PER_S;
    for (int chunk = 0; chunk < JM_CHUNK_COUNT; chunk++)
        for (; rig->file->states[chunk].state != 0; g_usleep(1000))
            assert_true(jm_os_now_ns() < deadline_ns);
}

/* The file holds some 65,000 of these spans. */
static void dense_marks_outlast_the_file_while_the_meter_is_busy(void **state) {
    IntakeRig *rig = *state;
    for (int64_t i = 0; i < 160000; i++) {
        rig_span(rig, "flooding", i * 10, i * 10 + 4, 1);
        if (i == 5000) {
            jm_intake_drain(rig->intake, 50 * MS);
            jm_intake_stand_by(rig->intake);
        }
        if (i % 40000 == 39999)
            wait_until_emptied(rig);
    }
    jm_intake_flush(rig->intake, 100 * MS);
    assert_int_equal(rig_count(rig, JM_RECORD_NOTE, NULL), 0);
    assert_int_equal(rig_region(rig, "flooding").count, 160000);
    assert_int_equal(rig_region(rig, "flooding").open_ns, 160000 * 4);
}

static void a_writer_that_died_in_a_mark_stalls_nobody(void **state) {
    IntakeRig *rig = *state;
    rig_put(rig, JM_MARK_BEGIN, MS, "a", NULL, 0);
    rig->file->states[0].state |= JM_CHUNK_BUSY;
    jm_intake_drain(rig->intake, 2 * MS);
    rig_put(rig, JM_MARK_END, 9 * MS, "a", NULL, 1);
    jm_intake_flush(rig->intake, 10 * MS);
    assert_int_equal(rig_region(rig, "a").open_ns, 8 * MS);
    assert_false(rig_region(rig, "a").is_open);
}

static void assert_damage_is_noted_and_mended(IntakeRig *rig, int64_t time_ns) {
    jm_intake_flush(rig->intake, time_ns);
    assert_true(rig_noted(rig, "marks-damaged") > 0);
    int64_t count = rig_region(rig, "after").count;
    rig_span(rig, "after", time_ns + MS, time_ns + 2 * MS, 1);
    jm_intake_flush(rig->intake, time_ns + 2 * MS);
    assert_int_equal(rig_region(rig, "after").count, count + 1);
}

static void a_scribbled_file_is_noted_and_mended(void **state) {
    IntakeRig *rig = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    unsigned char *bytes = (unsigned char *)rig->file;
    for (int64_t round = 0; round < 200; round++) {
        for (int i = 0; i < 100; i++)
            rig_span(rig, "a", round * MS + i, round * MS + i + 1, 1);
        for (int i = 0; i < 300; i++)
            bytes[g_rand_int_range(random, 0, i % 50 ? 200000 : 200)] = g_rand_int(random);
        jm_intake_drain(rig->intake, round * MS);
    }
    for (size_t i = 0; i < sizeof *rig->file; i++)
        bytes[i] = i < 200000 ? g_rand_int(random) : 0xff;
    rig_span(rig, "a", 0, 1, 1);
    assert_damage_is_noted_and_mended(rig, 300 * MS);
}

static void a_scribbled_clock_or_closing_turns_no_writer_away_for_good(void **state) {
    IntakeRig *rig = *state;
    JmClockId clock = rig->file->clock;
    rig->file->clock.boot[3] ^= 1;
    jm_intake_drain(rig->intake, MS);
    rig->file->clock.offset_ns++;
    jm_intake_drain(rig->intake, MS);
    rig->file->is_closed = true;
    jm_intake_flush(rig->intake, MS);
    assert_int_equal(rig_noted(rig, "marks-damaged"), 3);
    assert_memory_equal(&rig->file->clock, &clock, sizeof clock);
    assert_false(rig->file->is_closed);
}

/* cmocka's own SIGBUS handler comes after the set-up, so this test makes its intake itself. */
static void a_truncated_file_is_noted_and_mended(G_GNUC_UNUSED void **unused) {
    void *state;
    rig_set_up(&state);
    IntakeRig *rig = state;
    const off_t sizes[] = {offsetof(JmMarksFile, chunks), 5000, 0};
    for (int i = 0; i < 3; i++) {
        rig_span(rig, "a", i * 10 * MS, i * 10 * MS + 1, 1);
        assert_int_equal(truncate(jm_intake_path(rig->intake), sizes[i]), 0);
        assert_damage_is_noted_and_mended(rig, (i * 10 + 1) * MS);
    }
    rig_tear_down(&state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(bad_units_leave_the_span),
        rig_test(names_are_checked_and_made_valid),
        rig_test(a_region_keeps_its_first_unit),
        rig_test(names_and_notes_are_bounded),
        rig_test(a_repeated_fault_is_written_as_its_count_doubles),
        rig_test(a_flood_of_one_metric_spares_the_others),
        rig_test(a_second_at_the_promised_rate_needs_no_drain),
        rig_test(dropped_marks_are_counted_named_and_unbalance_nothing),
        rig_test(dense_marks_outlast_the_file_while_the_meter_is_busy),
        rig_test(a_writer_that_died_in_a_mark_stalls_nobody),
        rig_test(a_scribbled_file_is_noted_and_mended),
        rig_test(a_scribbled_clock_or_closing_turns_no_writer_away_for_good),
        cmocka_unit_test(a_truncated_file_is_noted_and_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
