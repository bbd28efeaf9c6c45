/* What the survey and the CPU clocks cost. For GPUs, run it on a real card or with a simulated
 * driver on LD_LIBRARY_PATH. */
#include "os/clock.h"
#include "sensor/cpu_clock.h"
#include "sensor/cpu_rating.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { READS = 100, PERIOD_US = 20000, CROWD = 500 };

static double ms_since(int64_t start_ns) {
    return (double)(jm_os_now_ns() - start_ns) / JM_NS_PER_MS;
}

static void time_reads(const char *title, JmSensor *sensor) {
    double used_us = 0, cpu_s;
    for (int i = 0; i < READS; i++) {
        g_usleep(PERIOD_US);
        clock_t start = clock();
        sensor->read_counter(sensor, &cpu_s);
        used_us += 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC;
    }
    printf("%-28s %6.0f us of CPU a read\n", title, used_us / READS);
}

static void *sleep_on(G_GNUC_UNUSED void *data) {
    pause();
    return NULL;
}

/* A workload whose first thread keeps running beside sleeping ones. */
static void time_tree(const char *title, int processes, int threads) {
    g_autoptr(JmSensor) tree = jm_tree_clock_new();
    jm_tree_clock_follow(tree, getpid(), FALSE);
    pid_t pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        for (int i = 1; i < processes; i++)
            if (fork() == 0)
                _exit(pause());
        for (int i = 1; i < threads; i++)
            g_thread_new("sleeper", sleep_on, NULL);
        for (;;)
            g_usleep(PERIOD_US / 4);
    }
    time_reads(title, tree);
    if (pid > 0 && kill(-pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
}

int main(void) {
    g_autoptr(JmSensor) machine = jm_machine_clock_new();
    time_reads("machine clock", machine);
    time_tree("tree clock, one process", 1, 1);
    time_tree("tree clock, 500 processes", CROWD, 1);
    time_tree("tree clock, 500 threads", 1, CROWD);

    JmSensorQuery query = jm_sensor_query(NULL, NULL);
    int64_t start_ns = jm_os_now_ns();
    json_decref(jm_cpu_rating(query.sysfs, 0));
    printf("%-28s %6.2f ms\n", "CPU rating", ms_since(start_ns));
    start_ns = jm_os_now_ns();
    g_autoptr(JmSurvey) survey = jm_survey_new(&query, NULL);
    printf("%-28s %6.2f ms, %u sensors\n", "survey", ms_since(start_ns), survey->sensors->len);
    return 0;
}
