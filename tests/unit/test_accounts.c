/* Where two blocks meet. Each block here brings its own view of a steady 600 W counter. */
#include "energy/accounts.h"
#include "support/check.h"

enum { MS = 1000000, SPANS = 40, BLOCK_MS = 4000 };

/* Posts two blocks, the second of which finds the counter 2.4 J higher. Regions 1, 2 and so on
 * follow each other from 100 ms, each span_ms long. */
static void post_two_blocks(JmAccounts *accounts, int span_ms, int spans) {
    JmRegionMark marks[2 * SPANS];
    for (int i = 0; i < 2 * spans; i++)
        marks[i] = (JmRegionMark){(int64_t)(100 + (i + 1) / 2 * span_ms) * MS, i % 2 == 0,
                                  .region = 1 + i / 2, .kind = JM_REGION_EDGE};
    jm_accounts_init(accounts);
    for (int64_t b = 0, posted = 0; b < 2; b++) {
        JmBlock block = {b * BLOCK_MS * MS, (b + 1) * BLOCK_MS * MS, JM_SEEN_BY_COUNTER};
        double from_j = (double)b * (2400 + 2.4), to_j = from_j + 2400;
        JmReading counter[] = {{block.from_ns, 0, from_j, from_j}, {block.to_ns, 0, to_j, to_j}};
        block.window.counter = (JmSeries){counter, 2};
        int end = jm_marks_from((JmMarks){marks, 2 * spans}, block.to_ns);
        jm_accounts_post(accounts, &block, NULL, (JmMarks){marks + posted, end - (int)posted});
        posted = end;
    }
}

static void short_spans_share_a_seam_and_keep_the_sum(G_GNUC_UNUSED void **state) {
    JmAccounts accounts;
    post_two_blocks(&accounts, 200, 39);
    double sum_j = 0;
    for (int region = 1; region <= 39; region++) {
        assert_near(jm_accounts_total(&accounts, region).value, 120, 0.13);
        sum_j += jm_accounts_total(&accounts, region).value;
    }
    assert_near(sum_j, 39 * 120 + 2.4, 1e-6);
    jm_accounts_clear(&accounts);
}

static void a_long_span_takes_all_of_its_seam(G_GNUC_UNUSED void **state) {
    JmAccounts accounts;
    post_two_blocks(&accounts, 2500, 3);
    assert_near(jm_accounts_total(&accounts, 2).value, 1502.4, 1e-6);
    assert_near(jm_accounts_total(&accounts, 3).value, 1500, 1e-6);
    jm_accounts_clear(&accounts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_spans_share_a_seam_and_keep_the_sum),
        cmocka_unit_test(a_long_span_takes_all_of_its_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
