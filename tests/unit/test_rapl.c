/* RAPL and the CPU's rating, on simulated sysfs trees. */
#include "os/clock.h"
#include "os/perf.h"
#include "sensor/cpu_rating.h"
#include "support/check.h"
#include "support/fake_sysfs.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PACKAGE "class/powercap/intel-rapl:0/"
#define PMU "bus/event_source/devices/power/"
#define VENDOR "devices/system/cpu/modalias"

static double counter_j(JmSensor *sensor) {
    double energy_j = NAN;
    assert_int_equal(sensor->read_counter(sensor, &energy_j), JM_READ_OK);
    return energy_j;
}

static double sum_j(const JmSurvey *survey, JmRole role) {
    double total_j = 0;
    for (guint i = 0; i < survey->sensors->len; i++) {
        JmSensor *sensor = survey->sensors->pdata[i];
        total_j += sensor->info.role == role ? counter_j(sensor) : 0;
    }
    return total_j;
}

static const JmBlindSpot *spot_on(const JmSurvey *survey, JmBoundary boundary) {
    const JmBlindSpot *found = NULL;
    for (guint i = 0; i < survey->blind_spots->len; i++) {
        const JmBlindSpot *spot = survey->blind_spots->pdata[i];
        if (spot->boundary == boundary) {
            assert_null(found);
            found = spot;
        }
    }
    return found;
}

static void nested_and_repeated_zones_count_once(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "10000000");
    fake_sysfs_zone(*root, "intel-rapl:0:0", "core", "6000000");
    fake_sysfs_zone(*root, "intel-rapl:0:1", "uncore", "1000000");
    fake_sysfs_zone(*root, "intel-rapl:0:2", "dram", "2000000");
    fake_sysfs_zone(*root, "intel-rapl:1", "psys", "20000000");
    fake_sysfs_zone(*root, "intel-rapl-mmio:0", "package-0", "10000001");
    fake_sysfs_zone(*root, "intel-rapl-mmio:0:0", "dram", "2000001");
    fake_sysfs_zone(*root, "dtpm:0", "package-7", "5000000");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_near(sum_j(survey, JM_ROLE_PART), 12, 1e-9);
    assert_near(sum_j(survey, JM_ROLE_WHOLE), 20, 1e-9);
    assert_near(((JmSensor *)survey->sensors->pdata[0])->wrap_j, 262143.32885, 1e-6);
    assert_null(spot_on(survey, JM_BOUNDARY_CPU_PACKAGE));
}

static void sockets_add_and_mmio_fills_what_is_missing(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:a", "package-1", "7000000");
    fake_sysfs_zone(*root, "intel-rapl:a:0", "dram", "2000000");
    fake_sysfs_zone(*root, "intel-rapl-mmio:0", "package-0", "7000000");
    fake_sysfs_zone(*root, "intel-rapl-mmio:0:0", "dram", "2000000");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_near(sum_j(survey, JM_ROLE_PART), 18, 1e-9);
}

static double two_dies_j(const char *root, const char *second_uj) {
    fake_sysfs_zone(root, "intel-rapl:1", "package-0-die-0", "70000000");
    fake_sysfs_zone(root, "intel-rapl:0", "package-0-die-1", second_uj);
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(root);
    return sum_j(survey, JM_ROLE_PART);
}

static void mirrored_dies_are_known_by_value_or_by_vendor(void **root) {
    assert_near(two_dies_j(*root, "70000061"), 70, 1e-9);
    assert_near(two_dies_j(*root, "900000000"), 970, 1e-9);
    fake_sysfs_put(*root, VENDOR, "cpu:type:x86,ven0000fam0006mod0055:feature:,0000");
    assert_near(two_dies_j(*root, "70000000"), 140, 1e-9);
    fake_sysfs_put(*root, VENDOR, "cpu:type:x86,ven0002fam0017mod0001:feature:,0000");
    assert_near(two_dies_j(*root, "90000000"), 70, 1e-9);
}

static void bad_reads_are_skipped_however_the_file_changes(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "50000000000");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    JmSensor *sensor = survey->sensors->pdata[0];
    const char *const bad[] = {
        "", "12x", "-5", "nan", "1 2", "262143328851", "99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        fake_sysfs_put(*root, PACKAGE "energy_uj", bad[i]);
        assert_int_equal(sensor->read_counter(sensor, &(double){0}), JM_READ_SKIPPED);
        assert_non_null(strstr(sensor->problem, "energy_uj"));
    }
    g_autofree char *path = g_build_filename(*root, PACKAGE "energy_uj", NULL);
    FILE *in_place = fopen(path, "w");
    fputs("50020000000\n", in_place);
    fclose(in_place);
    assert_near(counter_j(sensor), 50020, 1e-9);
}

static void an_unknown_range_is_not_invented(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "7000000000");
    fake_sysfs_put(*root, PACKAGE "max_energy_range_uj", "");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_near(((JmSensor *)survey->sensors->pdata[0])->wrap_j, 0, 0);
    assert_near(sum_j(survey, JM_ROLE_PART), 7000, 1e-9);
}

static void a_denied_counter_gives_the_fix_and_its_risk(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "1");
    g_autofree char *path = g_build_filename(*root, PACKAGE "energy_uj", NULL);
    assert_int_equal(chmod(path, 0), 0);
    uid_t user = geteuid();
    if (user == 0 && seteuid(65534) != 0) /* root ignores the mode */
        skip();
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(survey->sensors->len, 0);
    const JmBlindSpot *spot = spot_on(survey, JM_BOUNDARY_CPU_PACKAGE);
    assert_non_null(strstr(spot->reason, "no permission"));
    assert_non_null(strstr(spot->fix, "chmod g+r"));
    assert_non_null(strstr(spot->fix, "CVE-2020-8694"));
}

static void one_broken_socket_of_two_is_a_blind_spot(void **root) {
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "5000000");
    fake_sysfs_zone(*root, "intel-rapl:1", "package-1", "");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_near(sum_j(survey, JM_ROLE_PART), 5, 1e-9);
    assert_string_equal(spot_on(survey, JM_BOUNDARY_CPU_PACKAGE)->name, "CPU package 1");
}

/* The kernel's software clock stands in for the PMU: at 1e-7 J a nanosecond it is 100 W. */
static void perf_is_read_where_powercap_is_not(void **root) {
    int handle = jm_os_perf_open(1, 0, 0, NULL);
    if (handle < 0)
        skip();
    jm_os_perf_close(handle);
    fake_sysfs_put(*root, PMU "type", "1");
    fake_sysfs_put(*root, PMU "cpumask", "0");
    fake_sysfs_put(*root, PMU "events/energy-pkg", "event=0x00");
    fake_sysfs_put(*root, PMU "events/energy-pkg.scale", "1e-7");
    fake_sysfs_put(*root, PMU "events/energy-psys", "event=0x09"); /* the dummy, which stays 0 */
    fake_sysfs_put(*root, PMU "events/energy-psys.scale", "1e-7");
    g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
    assert_int_equal(survey->sensors->len, 1);
    int64_t start_ns = jm_os_now_ns();
    double before_j = sum_j(survey, JM_ROLE_PART);
    g_usleep(20000);
    double gained_j = sum_j(survey, JM_ROLE_PART) - before_j;
    assert_true(gained_j > 1.98 && gained_j < 101e-9 * (jm_os_now_ns() - start_ns));

    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "3000000");
    g_autoptr(JmSurvey) both = fake_sysfs_survey(*root);
    assert_near(sum_j(both, JM_ROLE_PART), 3, 1e-9);
}

static void a_perf_event_whose_scale_cannot_be_is_no_sensor(void **root) {
    static const char *const SCALES[] = {"inf", "1e300", "nan", "-1e-7"};
    fake_sysfs_put(*root, PMU "type", "1");
    fake_sysfs_put(*root, PMU "cpumask", "-2000000000-0");
    fake_sysfs_put(*root, PMU "events/energy-pkg", "event=0x00");
    for (size_t i = 0; i < G_N_ELEMENTS(SCALES); i++) {
        fake_sysfs_put(*root, PMU "events/energy-pkg.scale", SCALES[i]);
        g_autoptr(JmSurvey) survey = fake_sysfs_survey(*root);
        assert_int_equal(survey->sensors->len, 0);
    }
}

static void check_rating(const char *root, const char *model, int threads, gboolean virtual,
                         double tdp_w, const double expected_w[3]) {
    g_autoptr(json_t) cpu =
        json_pack("{ss si sb}", "model", model, "threads", threads, "virtual", virtual);
    g_autoptr(json_t) rating = jm_cpu_rating_of(cpu, root, tdp_w);
    const char *keys[] = {"low_w", "thread_w", "high_w"};
    for (int i = 0; i < 3; i++)
        assert_near(json_real_value(json_object_get(rating, keys[i])), expected_w[i], 1e-9);
}

static void the_rating_is_the_users_else_the_systems_else_published(void **root) {
    check_rating(*root, "laptop", 16, FALSE, 0, (double[]){0.845, 4.19, 25});
    fake_sysfs_zone(*root, "intel-rapl:0", "package-0", "");
    fake_sysfs_zone(*root, "intel-rapl-mmio:0", "package-0", "");
    fake_sysfs_put(*root, "class/powercap/intel-rapl-mmio:0/constraint_0_max_power_uw", "16000000");
    fake_sysfs_put(*root, PACKAGE "constraint_0_max_power_uw", "0");
    fake_sysfs_put(*root, PACKAGE "constraint_0_power_limit_uw", "4095875000");
    check_rating(*root, "laptop", 16, FALSE, 0, (double[]){0.5, 1, 16});
    fake_sysfs_put(*root, PACKAGE "constraint_0_power_limit_uw", "32000000");
    check_rating(*root, "laptop", 16, FALSE, 0, (double[]){1, 2, 25});
    check_rating(*root, "laptop", 4, FALSE, 100, (double[]){12.5, 25, 50});
}

static void a_virtual_machine_gets_only_its_share(void **root) {
    check_rating(*root, "AMD EPYC", 2, TRUE, 0, (double[]){1.69, 4.19, 8.58});
    check_rating(*root, "AMD EPYC", 2, TRUE, 256, (double[]){0.5, 4, 16});
    check_rating(*root, "AMD EPYC 7763 64-Core Processor", 2, TRUE, 256, (double[]){1, 2, 4});
    check_rating(*root, "2000000000-Core", 2, TRUE, 256, (double[]){0.5, 4, 16});
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, fake_sysfs_setup, fake_sysfs_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nested_and_repeated_zones_count_once),
        TEST(sockets_add_and_mmio_fills_what_is_missing),
        TEST(mirrored_dies_are_known_by_value_or_by_vendor),
        TEST(bad_reads_are_skipped_however_the_file_changes),
        TEST(an_unknown_range_is_not_invented),
        TEST(a_denied_counter_gives_the_fix_and_its_risk),
        TEST(one_broken_socket_of_two_is_a_blind_spot),
        TEST(perf_is_read_where_powercap_is_not),
        TEST(a_perf_event_whose_scale_cannot_be_is_no_sensor),
        TEST(the_rating_is_the_users_else_the_systems_else_published),
        TEST(a_virtual_machine_gets_only_its_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
