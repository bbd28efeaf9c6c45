/* The readings of NVIDIA GPUs, on the simulated driver. */
#include "os/clock.h"
#include "sensor/nvml_ring.h"
#include "support/check.h"

#include <dlfcn.h>
#include <string.h>

/* Surveys a driver that is scripted by "NAME=VALUE" words, each without its FAKE_NVML_. */
static JmSurvey *survey_with(const char *script) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "FAKE_NVML_"))
            g_unsetenv(*name);
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        g_autofree char *name = g_strconcat("FAKE_NVML_", pair[0], NULL);
        g_setenv(name, pair[1], TRUE);
    }
    JmSurvey *survey = jm_survey_new(&(JmSensorQuery){.sysfs = JM_TESTS_DIR}, NULL);
    assert_true(survey->sensors->len > 0);
    return survey;
}

static double gauge_w(JmSensor *sensor) {
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(JmSample));
    assert_int_equal(sensor->read_gauge(sensor, samples), JM_READ_OK);
    assert_true(samples->len > 0);
    return g_array_index(samples, JmSample, samples->len - 1).power_w;
}

static void the_counter_is_in_joules(G_GNUC_UNUSED void **state) {
    int64_t start_ns = jm_os_now_ns();
    g_autoptr(JmSurvey) survey = survey_with("WATTS=250 TICK_S=0");
    JmSensor *sensor = survey->sensors->pdata[0];
    double energy_j;
    assert_int_equal(sensor->read_counter(sensor, &energy_j), JM_READ_OK);
    /* The card ran for 1000 s before the survey. */
    assert_near(energy_j, 250000, 250e-9 * (jm_os_now_ns() - start_ns) + 0.001);
    assert_near(sensor->gauge_history_s, 2.4, 0.001);
    assert_int_equal(survey->warnings->len, 0);
}

static void without_a_counter_power_is_integrated_with_one_warning(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *script;
        double window_s;
    } CASES[] = {
        {"FAULTS=energy=27,processes=13", 0.010},
        {"FAULTS=energy=27 CAPABILITY=9.0", 0.002},
        {"FAULTS=energy=3,samples=3", 1},
        {"FAULTS=energy=3,samples=6 CAPABILITY=8.6", 1},
        {"FAULTS=energy=3,samples=3 CAPABILITY=8.0", 0},
        {"FAULTS=energy=3,samples=3,capability=13", 1},
        {"FAULTS=energy=3,samples=3,power=3", 1},
        {"FAULTS=energy=3,samples=3,power=3 CAPABILITY=6.0", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(JmSurvey) survey = survey_with(CASES[i].script);
        JmSensor *sensor = survey->sensors->pdata[0];
        assert_null(sensor->read_counter);
        assert_string_equal(sensor->info.method, "integrated power");
        assert_near(sensor->info.gauge_window_s, CASES[i].window_s, 0);
        assert_near(gauge_w(sensor), 100, 0.002);
        assert_int_equal(survey->warnings->len, 1);
    }
}

static void
a_failing_counter_leaves_the_gauge_and_a_lost_gpu_the_others(G_GNUC_UNUSED void **state) {
    g_autoptr(JmSurvey) survey = survey_with("GPUS=2 WATTS=100,200");
    JmSensor *first = survey->sensors->pdata[0], *second = survey->sensors->pdata[1];
    g_setenv("FAKE_NVML_FAULTS", "all:0=15,energy:1=999", TRUE);
    assert_int_equal(first->read_counter(first, &(double){0}), JM_READ_LOST);
    assert_int_equal(first->read_state(first, &(JmDeviceState){0}), JM_READ_LOST);
    assert_non_null(strstr(first->problem, "lost"));
    assert_int_equal(second->read_counter(second, &(double){0}), JM_READ_SKIPPED);
    assert_near(gauge_w(second), 200, 0.002);
}

static void state_names_throttles_and_each_process_once(G_GNUC_UNUSED void **unused) {
    g_autoptr(JmSurvey) survey = survey_with("THROTTLE=0x65 PIDS=101,102,103 GRAPHICS_PIDS=103,7");
    JmSensor *sensor = survey->sensors->pdata[0];
    JmDeviceState state;
    assert_int_equal(sensor->read_state(sensor, &state), JM_READ_OK);
    assert_string_equal(state.throttled, "power cap,heat");
    assert_int_equal(state.process_count, 4);
    assert_memory_equal(state.pids, ((int[]){101, 102, 103, 7}), 4 * sizeof(int));
    assert_near(state.temperature_c, 40, 0);

    g_setenv("FAKE_NVML_FAULTS", "processes=13,temperature=3", TRUE);
    assert_int_equal(sensor->read_state(sensor, &state), JM_READ_OK);
    assert_int_equal(state.process_count, -1);
    assert_true(isnan(state.temperature_c));
}

static void grace_hopper_is_a_module_that_covers_the_cpu(G_GNUC_UNUSED void **state) {
    const char *scripts[] = {"NAMES=GH200 MODULE_WATTS=60",
                             "NAMES=GH200 MODULE_WATTS=60 FAULTS=samples=3"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(JmSurvey) survey = survey_with(scripts[i]);
        JmSensor *sensor = survey->sensors->pdata[0];
        assert_int_equal(sensor->info.boundary, JM_BOUNDARY_MODULE);
        assert_near(gauge_w(sensor), 160, 0.002);
        assert_int_equal(survey->blind_spots->len, 0);
    }
}

enum { DEPTH = 120, PERIOD_US = 20000, FIRST = 1000, STEP_AT = 1203, LAST = 1500 };

/* Sample i is i mW, taken at i periods. The wall clock steps just before sample STEP_AT. */
static void drain_across_step(int64_t step_us, gboolean stamps_follow, int stride) {
    const int64_t epoch_us = INT64_C(1700000000000000);
    JmNvmlRing ring = {.beat.period_ns = PERIOD_US * 1000, .keeps_beat = TRUE};
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(JmSample));
    for (int newest = FIRST; newest <= LAST; newest += stride) {
        JmNvmlSample buffer[DEPTH];
        JmNvmlBatch batch = {buffer, 0, 1, (int64_t)(newest * PERIOD_US + 3000) * 1000,
                             -1000 * (epoch_us + (newest >= STEP_AT ? step_us : 0))};
        uint64_t cursor_us = jm_nvml_ring_cursor_us(&ring, batch.offset_ns);
        for (int i = newest - DEPTH + 1; i <= newest; i++) {
            uint64_t wall_us =
                epoch_us + i * PERIOD_US + (stamps_follow && i >= STEP_AT ? step_us : 0);
            if (wall_us > cursor_us)
                buffer[batch.count++] = (JmNvmlSample){wall_us, {.narrow = i}};
        }
        jm_nvml_ring_take(&ring, &batch, samples);
    }
    assert_int_equal(samples->len, LAST - FIRST + DEPTH);
    for (guint n = 0; n < samples->len; n++) {
        int64_t i = FIRST - DEPTH + 1 + n;
        assert_int_equal(g_array_index(samples, JmSample, n).time_ns, i * PERIOD_US * 1000);
        assert_near(g_array_index(samples, JmSample, n).power_w, i / 1e3, 1e-12);
    }
}

static void each_sample_comes_once_and_on_time_across_a_clock_step(G_GNUC_UNUSED void **state) {
    const int64_t steps_us[] = {0, 7001, 130001, 1000001, INT64_C(3600000000)};
    const int strides[] = {1, 5, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(steps_us); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(strides); j++)
            for (int follow = FALSE; follow <= TRUE; follow++) {
                drain_across_step(steps_us[i], follow, strides[j]);
                drain_across_step(-steps_us[i], follow, strides[j]);
            }
}

static void only_a_card_that_keeps_a_beat_has_its_stamps_moved(G_GNUC_UNUSED void **state) {
    JmNvmlSample buffer[] = {{1000000, {.narrow = 1}}, {1035000, {.narrow = 1}}};
    for (gboolean keeps_beat = FALSE; keeps_beat <= TRUE; keeps_beat++) {
        JmNvmlRing ring = {.beat.period_ns = 20000000, .keeps_beat = keeps_beat};
        g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(JmSample));
        jm_nvml_ring_take(&ring, &(JmNvmlBatch){buffer, 2, 1, 1040000000}, samples);
        assert_int_equal(samples->len, 2);
        assert_int_equal(g_array_index(samples, JmSample, 1).time_ns,
                         keeps_beat ? 1020000000 : 1035000000);
    }
}

static void a_value_is_read_by_its_type(G_GNUC_UNUSED void **state) {
    JmNvmlValue ones = {.wide = UINT64_MAX};
    assert_near(jm_nvml_number(JM_NVML_TYPE_UNSIGNED_SHORT, ones), 65535, 0);
    assert_near(jm_nvml_number(JM_NVML_TYPE_UNSIGNED, ones), 4294967295, 0);
    assert_near(jm_nvml_number(JM_NVML_TYPE_INT, ones), -1, 0);
    assert_near(jm_nvml_number(JM_NVML_TYPE_LONG_LONG, ones), -1, 0);
    assert_true(isnan(jm_nvml_number(99, ones)));
}

int main(void) {
    /* Once it is loaded, it answers to the real library's name. */
    if (!dlopen(JM_BUILD_DIR "/tests/fake_nvml/libnvidia-ml.so.1", RTLD_NOW))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_read_by_its_type),
        cmocka_unit_test(the_counter_is_in_joules),
        cmocka_unit_test(without_a_counter_power_is_integrated_with_one_warning),
        cmocka_unit_test(a_failing_counter_leaves_the_gauge_and_a_lost_gpu_the_others),
        cmocka_unit_test(state_names_throttles_and_each_process_once),
        cmocka_unit_test(grace_hopper_is_a_module_that_covers_the_cpu),
        cmocka_unit_test(each_sample_comes_once_and_on_time_across_a_clock_step),
        cmocka_unit_test(only_a_card_that_keeps_a_beat_has_its_stamps_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
