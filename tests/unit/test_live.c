/* The library's live runs, against the real meter on a simulated card of 100 W. */
#include "support/check.h"

#include "client/link.h"
#include "os/clock.h"

#include <errno.h>
#include <glib.h>
#include <joulemark.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static JmLive *start(void) {
    JmLive *live = jm_live_start((const char *[]){"--idle", "0", NULL});
    assert_non_null(live);
    return live;
}

static void a_region_and_a_window_of_it_are_read_as_structs(G_GNUC_UNUSED void **state) {
    JmLive *live = start();
    JmLiveWindow window = {jm_now_ns(), .count = 1, .units = 0.25};
    jm_begin("a b%");
    g_usleep(300000);
    jm_end("a b%", 4);
    window.to_ns = jm_now_ns();

    JmLiveResult whole, part;
    assert_int_equal(jm_live_read(live, "a b%", NULL, &whole), 0);
    assert_true(jm_live_horizon_ns(live) >= window.to_ns);
    assert_int_equal(jm_live_stop(live, JM_LIVE_COMPLETE), 0);
    assert_int_equal(jm_live_read(live, "a b%", &window, &part), 0);
    assert_int_equal(whole.energy.kind, JM_LIVE_MEASURED);
    assert_int_equal(whole.above_idle.kind, JM_LIVE_MISSING);
    assert_near(whole.per_unit.value, 100 * whole.duration_s / 4, whole.duration_s * 2);
    assert_near(part.per_unit.value, 4 * part.energy.value, 1e-3);
    assert_int_equal(jm_live_stop(live, JM_LIVE_COMPLETE), -1);
    jm_live_close(live);
    assert_int_equal(jm_marks_status(), JM_MARKS_NO_METER);
}

static void failures_give_a_reason_and_missing_figures(G_GNUC_UNUSED void **state) {
    assert_null(jm_live_start((const char *[]){"--gpu", "7", NULL}));
    assert_int_equal(errno, EINVAL);
    assert_non_null(strstr(jm_live_error(), "7"));
    assert_null(jm_live_join());
    JmLiveResult result;
    assert_int_equal(jm_live_read(NULL, "a", NULL, &result), -1);
    assert_true(isnan(result.energy.value));
    assert_string_equal(result.energy.text, "[to be measured] (no meter is running)");
    assert_int_equal(jm_live_idle(NULL, NAN), -1);
    jm_live_close(NULL);
}

static void only_the_parent_can_end_a_run(G_GNUC_UNUSED void **state) {
    JmLive *live = start(), *joined = jm_live_join();
    pid_t child = fork();
    if (child == 0) {
        int refused = jm_live_stop(live, JM_LIVE_COMPLETE) == -1;
        jm_live_close(live);
        _exit(!refused);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(jm_live_stop(joined, JM_LIVE_COMPLETE), -1);

    JmLink *link = jm_link_new(jm_os_channel_connect(g_getenv("JOULEMARK_MARKS")));
    const char *text;
    assert_int_equal(jm_link_ask(link, "as", "json stop 0 complete 0 0", 30 * JM_NS_PER_S, &text),
                     JM_REPLY_ERROR);
    jm_link_free(link);

    g_autofree char *run = jm_live_report(joined, NULL, NULL, JM_LIVE_JSON);
    assert_non_null(strstr(run, "\"status\":\"running\""));
    assert_int_equal(jm_live_stop(live, JM_LIVE_COMPLETE), 0);
    jm_live_close(live);
    assert_null(jm_live_report(joined, NULL, NULL, JM_LIVE_JSON));
    jm_live_close(joined);
}

static void times_at_the_edges_of_64_bits_give_no_negative_length(G_GNUC_UNUSED void **state) {
    JmLink *link = jm_link_new(jm_os_channel_spawn(
        (const char *[]){JM_BUILD_DIR "/joulemark", "meter", "--idle=0", NULL}));
    const char *requests[] = {"start", "region a -9223372036854775808 9223372036854775807 1 1",
                              "stop -9223372036854775808 complete 0 0"};
    const char *text;
    assert_int_equal(jm_link_greeting(link, 30 * JM_NS_PER_S, &text), JM_REPLY_OK);
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        assert_int_equal(jm_link_ask(link, requests[i], NULL, 30 * JM_NS_PER_S, &text),
                         JM_REPLY_OK);
        assert_null(strstr(text, "\"duration_s\":-"));
    }
    jm_link_free(link);
}

int main(void) {
    g_unsetenv("JOULEMARK_MARKS");
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_setenv("PATH", JM_BUILD_DIR, TRUE);
    g_setenv("LD_LIBRARY_PATH", JM_BUILD_DIR "/tests/fake_nvml", TRUE);
    g_setenv("FAKE_NVML_TICK_S", "0.02", TRUE);
    g_setenv("JOULEMARK_SYSFS", "/dev/null", TRUE);
    g_setenv("JOULEMARK_DIR", "/dev/null/runs", TRUE); /* measured, and not stored */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_and_a_window_of_it_are_read_as_structs),
        cmocka_unit_test(failures_give_a_reason_and_missing_figures),
        cmocka_unit_test(only_the_parent_can_end_a_run),
        cmocka_unit_test(times_at_the_edges_of_64_bits_give_no_negative_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
