#include "sensor/cpu_rating.h"

#include "os/cpu.h"
#include "sensor/backend.h"

#include <string.h>

/* The least, median and greatest "Max Watts" per thread among nine x86 server generations, from
 * SPECpower results: output/coefficients-aws-use.csv at commit e31b0d5 of
 * github.com/cloud-carbon-footprint/cloud-carbon-coefficients. */
#define SERVER_LOW_W 1.69
#define SERVER_MEDIAN_W 4.19
#define SERVER_HIGH_W 8.58
#define SERVER_SOURCE "Cloud Carbon Footprint's watts per busy server thread (from SPECpower)"

/* The rest are assumptions. A lone busy thread wakes the whole package and runs at its top clock;
 * light work stays under the rating, and turbo goes over it. */
#define LONE_THREAD_W 25.0
#define LIGHT_WORK 0.5
#define TURBO 2.0
enum { HOST_FEWEST_THREADS = 16, HOST_USUAL_THREADS = 64, HOST_MOST_THREADS = 256 };

static json_t *rating(double thread_w, double low_w, double high_w, const char *source,
                      int threads) {
    return json_pack("{sf sf sf ss si}", "thread_w", thread_w, "low_w", low_w, "high_w", high_w,
                     "source", source, "threads", threads);
}

/* From a name such as "AMD EPYC 7763 64-Core Processor"; 0 if it does not say. */
static int threads_in_name(const char *model) {
    const char *digits = strstr(model, "-Core");
    if (!digits)
        return 0;
    while (digits > model && g_ascii_isdigit(digits[-1]))
        digits--;
    guint64 cores = g_ascii_strtoull(digits, NULL, 10);
    return cores <= G_MAXINT / 2 ? 2 * (int)cores : 0;
}

static json_t *share_of_host(const char *model, int threads, double chip_w, const char *origin) {
    int named = threads_in_name(model);
    int usual = named ? named : MAX(threads, HOST_USUAL_THREADS);
    int fewest = named ? MAX(named / 2, 1) : MAX(threads, HOST_FEWEST_THREADS);
    int most = named ? named : MAX(threads, HOST_MOST_THREADS);
    g_autofree char *source =
        g_strdup_printf("a virtual machine's share of %g W (%s), over %s%d host threads", chip_w,
                        origin, named ? "" : "an assumed ", usual);
    return rating(chip_w / usual, LIGHT_WORK * chip_w / most, chip_w / fewest, source, threads);
}

json_t *jm_cpu_rating_of(const json_t *cpu, const char *sysfs, double tdp_w) {
    int threads = MAX((int)json_integer_value(json_object_get(cpu, "threads")), 1);
    gboolean virtual = json_is_true(json_object_get(cpu, "virtual"));
    double chip_w = tdp_w > 0 ? tdp_w : jm_system_cpu_limit_w(sysfs);
    const char *origin = tdp_w > 0 ? "--tdp" : "the system's power limit";
    if (chip_w <= 0 && virtual)
        return rating(SERVER_MEDIAN_W, SERVER_LOW_W, SERVER_HIGH_W, SERVER_SOURCE, threads);
    if (chip_w <= 0)
        return rating(SERVER_MEDIAN_W, LIGHT_WORK * SERVER_LOW_W, LONE_THREAD_W,
                      SERVER_SOURCE ", widened for laptops and desktops", threads);
    if (virtual)
        return share_of_host(json_string_value(json_object_get(cpu, "model")), threads, chip_w,
                             origin);

    double thread_w = chip_w / threads;
    double high_w = MAX(TURBO * thread_w, MIN(chip_w, LONE_THREAD_W));
    g_autofree char *source = g_strdup_printf("%g W (%s) over %d threads", chip_w, origin, threads);
    json_t *result = rating(thread_w, LIGHT_WORK * thread_w, high_w, source, threads);
    json_object_set_new(result, "machine_high_w", json_real(TURBO * chip_w));
    return result;
}

json_t *jm_cpu_rating(const char *sysfs, double tdp_w) {
    g_autoptr(json_t) cpu = jm_os_cpu_json();
    return jm_cpu_rating_of(cpu, sysfs, tdp_w);
}
