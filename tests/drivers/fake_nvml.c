/* A simulated libnvidia-ml.so.1, scripted by environment variables that nvmlInit reads. Lists have
 * commas between their entries; where there is one for each GPU, the last serves the rest.
 *
 *   FAKE_NVML_GPUS          how many (1). GPU i is GPU-<the digit i + 1, eight times>-0000-...
 *   FAKE_NVML_NAMES         each one's model ("NVIDIA simulated GPU")
 *   FAKE_NVML_WATTS         each one's power (100), until the load file says otherwise
 *   FAKE_NVML_LOAD          a file to which a workload appends lines of "TIME WATTS [GPU]", in time
 *                           order. TIME is in seconds of CLOCK_BOOTTIME; with no GPU, all switch.
 *   FAKE_NVML_TICK_S        the period of the counter and the polled power (0.1); 0 is continuous
 *   FAKE_NVML_COUNTER_GAIN  what the counter gains for each true joule (1)
 *   FAKE_NVML_CAPABILITY    CUDA's (8.9). Above 8.0, nvmlDeviceGetPowerUsage is a mean over 1 s.
 *   FAKE_NVML_MODULE_WATTS  what a Grace CPU adds to the counter and to the module's power (0)
 *   FAKE_NVML_MIG           the GPUs that have two slices, MIG-<the GPU's digits>-000<slice>-...
 *   FAKE_NVML_AWAKE_S       for how long after nvmlInit the clocks are up (0)
 *   FAKE_NVML_THROTTLE      the mask of throttle reasons (0)
 *   FAKE_NVML_PIDS, FAKE_NVML_GRAPHICS_PIDS    the processes, each PID[:GPU[:BYTES]]
 *   FAKE_NVML_USE           a file with a line of "PID PERCENT" for each further process, on every
 * GPU FAKE_NVML_FAULTS        a list of CALL[:GPU]=EFFECT[@FROM[-UNTIL]], in seconds since
 * nvmlInit. CALL: init, handle, energy, power, fields, samples, temperature, throttle, processes,
 * use, slices, or all for every call on a GPU's handle. EFFECT: a status, crash, hang, or a delay
 * such as 0.003s.
 *
 * So "energy=27" is a card with no counter, "all:1=15@2" loses GPU 1 after two seconds, and
 * "energy=0.003s,samples=crash@1" is slow and then fatal. The sample buffer holds 120 samples, 20
 * ms apart, each the mean over the 10 ms that ended 7 ms before its stamp. */
#include "nvml_records.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { OK = 0, BAD_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7 };
enum { MAX_GPUS = 15, MAX_STEPS = 1 << 16, RING_DEPTH = 120, SLICES = 2, SLICE_SHIFT = 8 };
#define RING_PERIOD_S 0.02
#define RING_WINDOW_S 0.010
#define RING_LAG_S 0.007
#define POLLED_LAG_S 0.02
#define HISTORY_S 1000.0 /* how long the cards ran before nvmlInit */

/* From time_s on the card draws power_w; energy_j is what it used before. */
typedef struct {
    double time_s, power_w, energy_j;
} Step;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Step steps[MAX_GPUS][MAX_STEPS];
static int step_counts[MAX_GPUS], gpu_count;
static long load_offset;
static double origin_s, wall_offset_s;

static double seconds(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static const char *setting(const char *name, const char *otherwise) {
    const char *text = getenv(name);
    return text ? text : otherwise;
}

static double number(const char *name, const char *otherwise) {
    return strtod(setting(name, otherwise), NULL);
}

static const char *next_entry(const char *list) {
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

static const char *entry_for(const char *list, int gpu) {
    for (; gpu > 0 && next_entry(list); gpu--)
        list = next_entry(list);
    return list;
}

/* A handle is the GPU's index plus one; a slice's has the slice's number plus one above that. */
static int gpu_of(void *card) {
    return (int)((uintptr_t)card % (1 << SLICE_SHIFT)) - 1;
}

static int apply(const char *effect) {
    if (strncmp(effect, "crash", strlen("crash")) == 0)
        raise(SIGSEGV);
    while (strncmp(effect, "hang", strlen("hang")) == 0)
        pause();
    char *end;
    double value = strtod(effect, &end);
    if (*end != 's')
        return (int)value;
    nanosleep(&(struct timespec){(time_t)value, (long)(fmod(value, 1) * 1e9)}, NULL);
    return OK;
}

static int fault(const char *call, int gpu) {
    int on_handle = strcmp(call, "init") != 0 && strcmp(call, "handle") != 0;
    for (const char *rule = getenv("FAKE_NVML_FAULTS"); rule && *rule; rule = next_entry(rule)) {
        char name[16] = "";
        int only = gpu;
        double from_s = 0, until_s = INFINITY, now_s = seconds(CLOCK_BOOTTIME) - origin_s;
        sscanf(rule, "%15[a-z]:%d", name, &only);
        sscanf(rule + strcspn(rule, "@,"), "@%lf-%lf", &from_s, &until_s);
        int named = strcmp(name, call) == 0 || (on_handle && strcmp(name, "all") == 0);
        if (!named || only != gpu || now_s < from_s || now_s >= until_s)
            continue;
        int status = apply(rule + strcspn(rule, "=") + 1);
        if (status != OK)
            return status;
    }
    return OK;
}

static double energy_at(const Step *step, double time_s) {
    return step->energy_j + step->power_w * (time_s - step->time_s);
}

static void add_step(int gpu, double time_s, double power_w) {
    if (step_counts[gpu] == MAX_STEPS)
        abort();
    const Step *last = &steps[gpu][step_counts[gpu] - 1];
    time_s = fmax(time_s, last->time_s);
    steps[gpu][step_counts[gpu]++] = (Step){time_s, power_w, energy_at(last, time_s)};
}

static void follow_load(void) {
    FILE *file = fopen(setting("FAKE_NVML_LOAD", ""), "re");
    if (!file)
        return;
    pthread_mutex_lock(&lock);
    fseek(file, load_offset, SEEK_SET);
    for (char line[128]; fgets(line, sizeof line, file) && strchr(line, '\n');) {
        load_offset += (long)strlen(line);
        double time_s, power_w;
        int only, fields = sscanf(line, "%lf %lf %d", &time_s, &power_w, &only);
        for (int gpu = 0; gpu < gpu_count; gpu++)
            if (fields == 2 || (fields == 3 && only == gpu))
                add_step(gpu, time_s, power_w);
    }
    pthread_mutex_unlock(&lock);
    fclose(file);
}

static double true_energy_j(int gpu, double time_s, int module) {
    pthread_mutex_lock(&lock);
    const Step *step = &steps[gpu][step_counts[gpu] - 1];
    while (step > steps[gpu] && step->time_s > time_s)
        step--;
    double energy_j = energy_at(step, time_s);
    pthread_mutex_unlock(&lock);
    double cpu_w = module ? number("FAKE_NVML_MODULE_WATTS", "0") : 0;
    return energy_j + cpu_w * (time_s - origin_s + HISTORY_S);
}

static unsigned mean_mw(int gpu, double end_s, double window_s, int module) {
    double energy_j =
        true_energy_j(gpu, end_s, module) - true_energy_j(gpu, end_s - window_s, module);
    return (unsigned)lround(energy_j / window_s * 1e3);
}

/* The time of the latest tick. Each GPU has a phase of its own. */
static double latch_s(int gpu) {
    double now_s = seconds(CLOCK_BOOTTIME), tick_s = number("FAKE_NVML_TICK_S", "0.1");
    follow_load();
    return tick_s > 0 ? now_s - fmod(now_s + 0.013 * gpu, tick_s) : now_s;
}

static int has_mean(void) {
    return number("FAKE_NVML_CAPABILITY", "8.9") > 8;
}

static int has_module(void) {
    return number("FAKE_NVML_MODULE_WATTS", "0") > 0;
}

int nvmlInit_v2(void) {
    origin_s = seconds(CLOCK_BOOTTIME);
    wall_offset_s = seconds(CLOCK_REALTIME) - seconds(CLOCK_BOOTTIME);
    gpu_count = (int)fmin(number("FAKE_NVML_GPUS", "1"), MAX_GPUS);
    load_offset = 0;
    for (int gpu = 0; gpu < gpu_count; gpu++) {
        double power_w = strtod(entry_for(setting("FAKE_NVML_WATTS", "100"), gpu), NULL);
        steps[gpu][0] = (Step){origin_s - HISTORY_S, power_w, 0};
        step_counts[gpu] = 1;
    }
    return fault("init", 0);
}

int nvmlShutdown(void) {
    return OK;
}

int nvmlSystemGetDriverVersion(char *text, unsigned size) {
    snprintf(text, size, "0.0-simulated");
    return OK;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = gpu_count;
    return OK;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **card) {
    *card = (void *)(uintptr_t)(index + 1);
    return index < (unsigned)gpu_count ? fault("handle", (int)index) : BAD_ARGUMENT;
}

int nvmlDeviceGetName(void *card, char *text, unsigned size) {
    const char *name = entry_for(setting("FAKE_NVML_NAMES", "NVIDIA simulated GPU"), gpu_of(card));
    snprintf(text, size, "%.*s", (int)strcspn(name, ","), name);
    return OK;
}

int nvmlDeviceGetUUID(void *card, char *text, unsigned size) {
    unsigned slice = (uintptr_t)card >> SLICE_SHIFT;
    snprintf(text, size, "%s-%08x-%04x-0000-0000-000000000000", slice ? "MIG" : "GPU",
             (gpu_of(card) + 1) * 0x11111111U, slice ? slice - 1 : 0);
    return OK;
}

int nvmlDeviceGetCudaComputeCapability(void *card, int *major, int *minor) {
    sscanf(setting("FAKE_NVML_CAPABILITY", "8.9"), "%d.%d", major, minor);
    return fault("capability", gpu_of(card));
}

int nvmlDeviceGetMemoryInfo(void *card, uint64_t total_free_used[3]) {
    total_free_used[0] = total_free_used[1] = UINT64_C(80) << 30;
    total_free_used[2] = 0;
    return fault("memory", gpu_of(card));
}

int nvmlDeviceGetEnforcedPowerLimit(void *card, unsigned *mw) {
    *mw = 700000;
    return fault("limit", gpu_of(card));
}

int nvmlDeviceGetMigMode(void *card, unsigned *current, unsigned *pending) {
    *current = 0;
    for (const char *entry = getenv("FAKE_NVML_MIG"); entry; entry = next_entry(entry))
        *current |= strtol(entry, NULL, 10) == gpu_of(card);
    *pending = *current;
    return OK;
}

int nvmlDeviceGetMaxMigDeviceCount(void *card, unsigned *count) {
    *count = 7;
    return fault("slices", gpu_of(card));
}

int nvmlDeviceGetMigDeviceHandleByIndex(void *card, unsigned index, void **slice) {
    *slice = (void *)((uintptr_t)card | (index + 1) << SLICE_SHIFT);
    return index < SLICES ? OK : NOT_FOUND;
}

int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *celsius) {
    *celsius = 40;
    return sensor == 0 ? fault("temperature", gpu_of(card)) : BAD_ARGUMENT;
}

int nvmlDeviceGetClockInfo(void *card, int domain, unsigned *mhz) {
    double awake_s = strtod(setting("FAKE_NVML_AWAKE_S", "0"), NULL);
    *mhz = seconds(CLOCK_BOOTTIME) - origin_s < awake_s ? 1980 : 345;
    return domain == 1 ? fault("clock", gpu_of(card)) : BAD_ARGUMENT;
}

int nvmlDeviceGetMaxClockInfo(void *card, int domain, unsigned *mhz) {
    *mhz = 1980;
    return domain == 1 ? fault("clock", gpu_of(card)) : BAD_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *card, unsigned long long *reasons) {
    *reasons = strtoull(setting("FAKE_NVML_THROTTLE", "0"), NULL, 0);
    return fault("throttle", gpu_of(card));
}

static int list_processes(void *card, const char *pids, size_t size, unsigned *count, char *out) {
    unsigned room = *count;
    for (*count = 0; pids && *pids; pids = next_entry(pids)) {
        char *end;
        uint32_t pid = strtoul(pids, &end, 10);
        if (*end == ':' && strtol(end + 1, &end, 10) != gpu_of(card))
            continue;
        uint64_t bytes = *end == ':' ? strtoull(end + 1, NULL, 10) : UINT64_MAX;
        if (*count < room) {
            memcpy(memset(out + *count * size, 0xff, size), &pid, sizeof pid);
            memcpy(out + *count * size + sizeof bytes, &bytes, sizeof bytes);
        }
        ++*count;
    }
    return *count > room ? TOO_SMALL : fault("processes", gpu_of(card));
}

typedef struct {
    uint32_t pid;
    uint64_t wall_us;
    uint32_t compute, memory, encoder, decoder;
} Use;

static unsigned read_uses(Use *uses, unsigned room) {
    FILE *file = fopen(setting("FAKE_NVML_USE", ""), "re");
    unsigned count = 0;
    Use use = {.wall_us = (uint64_t)(seconds(CLOCK_REALTIME) * 1e6)};
    while (file && count < room && fscanf(file, "%u %u", &use.pid, &use.compute) == 2)
        uses[count++] = use;
    if (file)
        fclose(file);
    return count;
}

int nvmlDeviceGetProcessUtilization(void *card, Use *uses, unsigned *count,
                                    unsigned long long after_us) {
    int status = fault("use", gpu_of(card));
    unsigned listed = read_uses(uses, *count);
    *count = 0;
    for (unsigned i = 0; i < listed; i++)
        if (uses[i].compute > 0 && uses[i].wall_us > after_us)
            uses[(*count)++] = uses[i];
    return status != OK ? status : *count ? OK : NOT_FOUND;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void *card, unsigned *count, void *out) {
    Use uses[16];
    char pids[4096];
    int length = 0;
    for (unsigned i = read_uses(uses, 16); i-- > 0;)
        length += snprintf(pids + length, sizeof pids - length, "%u,", uses[i].pid);
    snprintf(pids + length, sizeof pids - length, "%s", setting("FAKE_NVML_PIDS", ""));
    return list_processes(card, pids, 24, count, out);
}

/* With the longer records of drivers 535.43 to 535.86. */
int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, void *out) {
    return list_processes(card, getenv("FAKE_NVML_PIDS"), 32, count, out);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(void *card, unsigned *count, void *out) {
    return list_processes(card, getenv("FAKE_NVML_GRAPHICS_PIDS"), 24, count, out);
}

int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *mj) {
    int gpu = gpu_of(card), status = fault("energy", gpu);
    if (status == OK)
        *mj = llround(true_energy_j(gpu, latch_s(gpu), 1) * 1e3 *
                      number("FAKE_NVML_COUNTER_GAIN", "1"));
    return status;
}

int nvmlDeviceGetPowerUsage(void *card, unsigned *mw) {
    int gpu = gpu_of(card), status = fault("power", gpu);
    if (status == OK)
        *mw = mean_mw(gpu, latch_s(gpu) - POLLED_LAG_S, has_mean() ? 1 : RING_WINDOW_S, 0);
    return status;
}

int nvmlDeviceGetFieldValues(void *card, int count, Field *fields) {
    enum { MEAN_POWER = 185, INSTANT_POWER = 186 };
    int gpu = gpu_of(card), status = fault("fields", gpu);
    for (Field *f = fields; status == OK && f < fields + count; f++) {
        int known = f->id == INSTANT_POWER || (f->id == MEAN_POWER && has_mean());
        f->status = known && f->scope <= (unsigned)has_module() ? OK : NOT_SUPPORTED;
        f->type = 1;
        f->value = mean_mw(gpu, latch_s(gpu) - POLLED_LAG_S,
                           f->id == MEAN_POWER ? 1 : RING_WINDOW_S, f->scope);
    }
    return status;
}

int nvmlDeviceGetSamples(void *card, int kind, unsigned long long after_us, int *type,
                         unsigned *count, Sample *samples) {
    int gpu = gpu_of(card), status = fault("samples", gpu), module = kind == 7 && has_module();
    if (status != OK || (kind != 0 && !module))
        return status != OK ? status : NOT_SUPPORTED;
    *type = 1;
    if (!samples) {
        *count = RING_DEPTH;
        return OK;
    }
    int64_t newest = (int64_t)(seconds(CLOCK_BOOTTIME) / RING_PERIOD_S);
    follow_load();
    unsigned filled = 0;
    for (int64_t i = newest - RING_DEPTH + 1; i <= newest && filled < *count; i++) {
        double time_s = i * RING_PERIOD_S;
        uint64_t stamp_us = (uint64_t)((time_s + wall_offset_s) * 1e6);
        if (stamp_us > after_us)
            samples[filled++] =
                (Sample){stamp_us, mean_mw(gpu, time_s - RING_LAG_S, RING_WINDOW_S, module)};
    }
    *count = filled;
    return filled ? OK : NOT_FOUND;
}
