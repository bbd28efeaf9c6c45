/* Does what its arguments say, in order:
 *
 *   begin NAME, end NAME UNITS    marks
 *   metric NAME VALUE             reports one
 *   sleep S, spin S               waits, or burns S seconds of CPU time
 *   watts W                       switches the simulated GPU's power, and prints "TIME W"
 *   say TEXT                      prints a line
 */
#include <joulemark.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void spin(double length_s) {
    double end_s = seconds(CLOCK_PROCESS_CPUTIME_ID) + length_s;
    while (seconds(CLOCK_PROCESS_CPUTIME_ID) < end_s)
        continue;
}

static void switch_power(const char *watts) {
    const char *path = getenv("FAKE_NVML_LOAD");
    FILE *load = path ? fopen(path, "a") : NULL;
    if (!load)
        abort();
    double time_s = seconds(CLOCK_BOOTTIME);
    fprintf(load, "%.6f %s\n", time_s, watts);
    fclose(load);
    printf("%.6f %s\n", time_s, watts);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *verb = argv[i], *argument = argv[i + 1];
        if (strcmp(verb, "begin") == 0)
            jm_begin(argument);
        else if (strcmp(verb, "end") == 0 && i + 2 < argc)
            jm_end(argument, strtod(argv[++i + 1], NULL));
        else if (strcmp(verb, "metric") == 0 && i + 2 < argc)
            jm_metric(argument, NULL, strtod(argv[++i + 1], NULL));
        else if (strcmp(verb, "sleep") == 0)
            usleep((useconds_t)(strtod(argument, NULL) * 1e6));
        else if (strcmp(verb, "spin") == 0)
            spin(strtod(argument, NULL));
        else if (strcmp(verb, "watts") == 0)
            switch_power(argument);
        else if (strcmp(verb, "say") == 0)
            puts(argument);
        else
            return 2;
    }
    return 0;
}
