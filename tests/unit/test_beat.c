#include "sensor/beat.h"
#include "support/check.h"

#include <glib.h>

enum { MS = 1000000, START_MS = 7000 };

/* Both lists are in ms from the first sample, and end with -1. */
static void expect_dates(const int *stamps_ms, const int *taken_ms) {
    JmBeat beat = {20 * MS};
    for (; *stamps_ms >= 0; stamps_ms++, taken_ms++)
        assert_int_equal(jm_beat_date(&beat, (int64_t)(START_MS + *stamps_ms) * MS),
                         (int64_t)(START_MS + *taken_ms) * MS);
}

static void late_stamps_go_back_to_their_beat(G_GNUC_UNUSED void **state) {
    expect_dates((int[]){0, 20, 50, 60, 83, 114, 120, -1}, (int[]){0, 20, 40, 60, 80, 100, 120});
}

static void a_missing_sample_leaves_its_beat_empty(G_GNUC_UNUSED void **state) {
    expect_dates((int[]){0, 40, 90, 100, -1}, (int[]){0, 40, 80, 100});
}

static void the_beat_is_found_after_a_late_first_stamp(G_GNUC_UNUSED void **state) {
    expect_dates((int[]){10, 20, 40, 70, 80, -1}, (int[]){10, 20, 40, 60, 80});
}

static void a_beat_that_moves_or_pauses_is_followed(G_GNUC_UNUSED void **state) {
    expect_dates((int[]){0, 27, 47, 67, 87, 107, -1}, (int[]){0, 20, 40, 60, 87, 107});
    expect_dates((int[]){0, 20, 507, 527, -1}, (int[]){0, 20, 507, 527});
}

static void any_stamps_give_rising_dates_within_a_period_before(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    JmBeat beat = {20 * MS};
    for (int64_t i = 0, stamp_ns = MS, last_ns = 0; i < 100000; i++) {
        stamp_ns += g_rand_int_range(random, MS, 70 * MS);
        int64_t taken_ns = jm_beat_date(&beat, stamp_ns);
        assert_true(taken_ns > last_ns && taken_ns <= stamp_ns && taken_ns > stamp_ns - 20 * MS);
        last_ns = taken_ns;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_stamps_go_back_to_their_beat),
        cmocka_unit_test(a_missing_sample_leaves_its_beat_empty),
        cmocka_unit_test(the_beat_is_found_after_a_late_first_stamp),
        cmocka_unit_test(a_beat_that_moves_or_pauses_is_followed),
        cmocka_unit_test(any_stamps_give_rising_dates_within_a_period_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
