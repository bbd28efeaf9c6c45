#include "sensor/nvml_sensor.h"

#include "os/clock.h"
#include "sensor/backend.h"
#include "sensor/nvml_facts.h"
#include "sensor/nvml_ring.h"

#include <math.h>
#include <string.h>

enum { MAX_RING = 4096 };

/* An H100's, for a buffer that does not show its own. */
#define RING_PERIOD_NS (20 * JM_NS_PER_MS)

typedef struct {
    JmSensor sensor;
    JmNvml *nvml;
    JmNvmlHandle *handle;
    gboolean module;
    unsigned field; /* the polled gauge; 0 for nvmlDeviceGetPowerUsage */
    JmNvmlRing ring;
    JmNvmlSample *buffer;
    unsigned capacity;
} Card;

static JmRead outcome(JmSensor *sensor, const char *what, int status) {
    if (status == JM_NVML_OK)
        return JM_READ_OK;
    return jm_sensor_fail(sensor, status == JM_NVML_GPU_LOST ? JM_READ_LOST : JM_READ_SKIPPED,
                          "%s: %s", what, jm_nvml_status_text(status));
}

static JmRead read_counter(JmSensor *sensor, double *energy_j) {
    Card *card = (Card *)sensor;
    unsigned long long energy_mj = 0;
    int status = JM_NVML_CALL(card->nvml, energy, card->handle, &energy_mj);
    *energy_j = (double)energy_mj / 1e3;
    return outcome(sensor, "energy counter", status);
}

static int poll_power(const Card *card, unsigned field_id, double *power_w) {
    int status;
    if (field_id) {
        JmNvmlField field = {field_id, card->module ? JM_NVML_SCOPE_MODULE : JM_NVML_SCOPE_GPU};
        status = JM_NVML_CALL(card->nvml, fields, card->handle, 1, &field);
        status = status == JM_NVML_OK ? field.status : status;
        *power_w = jm_nvml_number(field.type, field.value) / 1e3;
    } else {
        unsigned power_mw = 0;
        status = JM_NVML_CALL(card->nvml, power, card->handle, &power_mw);
        *power_w = power_mw / 1e3;
    }
    /* Some cards answer 0 where they have no sensor. */
    return status == JM_NVML_OK && !(*power_w > 0) ? JM_NVML_NO_DATA : status;
}

static JmRead read_polled(JmSensor *sensor, GArray *samples) {
    Card *card = (Card *)sensor;
    JmSample sample;
    int status = poll_power(card, card->field, &sample.power_w);
    sample.time_ns = jm_os_now_ns();
    if (status == JM_NVML_OK)
        g_array_append_val(samples, sample);
    return outcome(sensor, "power", status);
}

static int64_t wall_offset_ns(void) {
    /* Losing the CPU between the reads would pass for a step, so the tightest pair is kept. */
    int64_t offset_ns = 0, tightest_ns = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t before_ns = jm_os_now_ns();
        int64_t wall_ns = g_get_real_time() * 1000;
        int64_t took_ns = jm_os_now_ns() - before_ns;
        if (took_ns < tightest_ns) {
            tightest_ns = took_ns;
            offset_ns = before_ns - wall_ns;
        }
    }
    return offset_ns;
}

static int ask_ring(const Card *card, uint64_t after_us, JmNvmlBatch *batch, JmNvmlSample *buffer) {
    return JM_NVML_CALL(card->nvml, samples, card->handle,
                        card->module ? JM_NVML_SAMPLES_MODULE : JM_NVML_SAMPLES_GPU, after_us,
                        &batch->type, &batch->count, buffer);
}

static JmRead read_ring(JmSensor *sensor, GArray *samples) {
    Card *card = (Card *)sensor;
    JmNvmlBatch batch = {card->buffer, card->capacity, .offset_ns = wall_offset_ns()};
    uint64_t cursor_us = jm_nvml_ring_cursor_us(&card->ring, batch.offset_ns);
    int status = ask_ring(card, cursor_us, &batch, card->buffer);
    batch.now_ns = jm_os_now_ns();
    batch.count = MIN(batch.count, card->capacity);
    if (status == JM_NVML_OK)
        jm_nvml_ring_take(&card->ring, &batch, samples);
    return outcome(sensor, "power samples", status == JM_NVML_NOT_FOUND ? JM_NVML_OK : status);
}

static void name_throttles(unsigned long long reasons, JmDeviceState *state) {
    static const struct {
        unsigned mask;
        const char *name;
    } THROTTLES[] = {{JM_NVML_THROTTLE_POWER_CAP, "power cap"},
                     {JM_NVML_THROTTLE_SLOWDOWN, "hardware slowdown"},
                     {JM_NVML_THROTTLE_HEAT, "heat"},
                     {JM_NVML_THROTTLE_POWER_BRAKE, "power brake"}};
    for (size_t i = 0; i < G_N_ELEMENTS(THROTTLES); i++) {
        if (!(reasons & THROTTLES[i].mask))
            continue;
        if (*state->throttled)
            g_strlcat(state->throttled, ",", sizeof state->throttled);
        g_strlcat(state->throttled, THROTTLES[i].name, sizeof state->throttled);
    }
}

static void add_pid(JmDeviceState *state, int pid, uint64_t memory_bytes) {
    for (int i = 0; i < state->process_count; i++)
        if (state->pids[i] == pid)
            return;
    if (state->process_count == JM_MAX_DEVICE_PROCESSES)
        return;
    state->memory_bytes[state->process_count] = memory_bytes == UINT64_MAX ? 0 : memory_bytes;
    state->pids[state->process_count++] = pid;
}

static int add_processes(const Card *card, gboolean graphics, JmDeviceState *state) {
    /* Twice the room that is offered, in case a driver writes longer records than it should. */
    JmNvmlProcess processes[1024];
    unsigned offered = G_N_ELEMENTS(processes) / 2, count = offered;
    int status = graphics
                     ? JM_NVML_CALL(card->nvml, graphics_processes, card->handle, &count, processes)
                     : JM_NVML_CALL(card->nvml, compute_processes, card->handle, &count, processes);
    for (unsigned i = 0; status == JM_NVML_OK && i < MIN(count, offered); i++)
        add_pid(state, (int)processes[i].pid, processes[i].memory_bytes);
    return status;
}

/* At rest an H100 runs at 345 of its 1980 MHz. */
static gboolean has_clocks_up(const Card *card) {
    unsigned mhz, top_mhz;
    return JM_NVML_CALL(card->nvml, clock, card->handle, JM_NVML_CLOCK_MULTIPROCESSORS, &mhz) ==
               JM_NVML_OK &&
           JM_NVML_CALL(card->nvml, top_clock, card->handle, JM_NVML_CLOCK_MULTIPROCESSORS,
                        &top_mhz) == JM_NVML_OK &&
           mhz > top_mhz / 2;
}

static JmRead read_state(JmSensor *sensor, JmDeviceState *state) {
    const Card *card = (Card *)sensor;
    *state = (JmDeviceState){.temperature_c = NAN};
    unsigned celsius;
    int status =
        JM_NVML_CALL(card->nvml, temperature, card->handle, JM_NVML_TEMPERATURE_DIE, &celsius);
    if (status == JM_NVML_OK)
        state->temperature_c = celsius;
    unsigned long long reasons;
    if (JM_NVML_CALL(card->nvml, throttle, card->handle, &reasons) == JM_NVML_OK)
        name_throttles(reasons, state);
    if (add_processes(card, FALSE, state) == JM_NVML_OK)
        add_processes(card, TRUE, state);
    else
        state->process_count = -1;
    state->is_awake = state->process_count == 0 && has_clocks_up(card);
    return outcome(sensor, "state", status == JM_NVML_GPU_LOST ? status : JM_NVML_OK);
}

/* A process that did no work has no sample. */
static JmRead read_use(JmSensor *sensor, int64_t span_ns, JmDeviceState *state) {
    const Card *card = (Card *)sensor;
    JmNvmlUse samples[1024];
    unsigned count = G_N_ELEMENTS(samples);
    int status = JM_NVML_CALL(card->nvml, use, card->handle, samples, &count,
                              g_get_real_time() - span_ns / 1000);
    count = status == JM_NVML_OK ? MIN(count, G_N_ELEMENTS(samples)) : 0;
    for (int i = 0; i < state->process_count; i++) {
        double percent = 0, found = 0;
        for (unsigned k = 0; k < count; k++) {
            if ((int)samples[k].pid != state->pids[i] || samples[k].compute_percent > 100)
                continue;
            percent += samples[k].compute_percent;
            found++;
        }
        state->busy[i] = found > 0 ? percent / found / 100 : 0;
    }
    return status == JM_NVML_OK || status == JM_NVML_NOT_FOUND ? JM_READ_OK : JM_READ_SKIPPED;
}

static void close_card(JmSensor *sensor) {
    Card *card = (Card *)sensor;
    g_free(card->buffer);
    jm_nvml_unref(card->nvml);
}

/* A driver that has just started has no samples yet. */
static int fill_buffer(Card *card, JmNvmlBatch *batch) {
    for (int attempt = 1;; attempt++) {
        batch->count = card->capacity;
        int status = ask_ring(card, 0, batch, card->buffer);
        if (status != JM_NVML_NOT_FOUND || attempt == 3)
            return status;
        g_usleep(RING_PERIOD_NS / 1000);
    }
}

static gboolean probe_ring(Card *card) {
    JmNvmlBatch batch = {0};
    if (ask_ring(card, 0, &batch, NULL) != JM_NVML_OK || batch.count == 0 || batch.count > MAX_RING)
        return FALSE;
    unsigned depth = batch.count;
    card->capacity = 2 * depth;
    batch.samples = card->buffer = g_new0(JmNvmlSample, card->capacity);
    if (fill_buffer(card, &batch) != JM_NVML_OK || batch.count == 0 || batch.count > card->capacity)
        return FALSE;

    /* A buffer that stands still, holds zeros or keeps another clock is of no use. */
    const JmNvmlSample *newest = &card->buffer[batch.count - 1];
    if (fabs((double)g_get_real_time() - (double)newest->wall_us) > 3 * G_USEC_PER_SEC ||
        !(jm_nvml_number(batch.type, newest->value) > 0))
        return FALSE;
    int64_t period_ns = jm_nvml_ring_period_ns(&batch);
    card->ring.beat.period_ns = period_ns ? period_ns : RING_PERIOD_NS;
    card->sensor.read_gauge = read_ring;
    card->sensor.gauge_history_s = (double)(depth * card->ring.beat.period_ns) / JM_NS_PER_S;
    int major, minor;
    int status = JM_NVML_CALL(card->nvml, capability, card->handle, &major, &minor);
    gboolean is_hopper = status == JM_NVML_OK && major == 9;
    card->ring.keeps_beat = is_hopper;
    jm_nvml_ring_describe(&card->sensor.info, is_hopper);
    return TRUE;
}

/* nvmlDeviceGetPowerUsage is a mean over a second from Ampere on, except on GA100 (8.0). */
static gboolean usage_is_a_mean(const Card *card) {
    int major, minor;
    if (JM_NVML_CALL(card->nvml, capability, card->handle, &major, &minor) == JM_NVML_OK)
        return major > 8 || (major == 8 && minor > 0);
    double power_w;
    return poll_power(card, JM_NVML_FIELD_MEAN_POWER, &power_w) == JM_NVML_OK;
}

/* A mean comes before a snapshot: it is late by a known time, but it misses no energy. */
static int probe_polled(Card *card) {
    static const unsigned FIELDS[] = {0, JM_NVML_FIELD_MEAN_POWER, JM_NVML_FIELD_INSTANT_POWER};
    int status = JM_NVML_OK;
    for (size_t i = card->module ? 1 : 0; i < G_N_ELEMENTS(FIELDS); i++) {
        double power_w;
        int answer = poll_power(card, FIELDS[i], &power_w);
        if (answer != JM_NVML_OK) {
            status = status == JM_NVML_OK ? answer : status;
            continue;
        }
        card->field = FIELDS[i];
        gboolean mean =
            card->field ? card->field == JM_NVML_FIELD_MEAN_POWER : usage_is_a_mean(card);
        card->sensor.read_gauge = read_polled;
        card->sensor.info.gauge_window_s = mean ? JM_NVML_MEAN_WINDOW_S : 0;
        card->sensor.info.gauge_lag_s = JM_NVML_POLLED_LAG_S;
        return JM_NVML_OK;
    }
    return status;
}

static const char *sharing(const Card *card, const JmGpu *gpu) {
    int mode;
    if (gpu->sliced)
        return "whole GPU, shared: MIG slices have no sensor of their own";
    if (JM_NVML_CALL(card->nvml, virtualization, card->handle, &mode) == JM_NVML_OK &&
        mode == JM_NVML_VIRTUAL_GUEST)
        return "whole GPU, shared: a virtual GPU has no sensor of its own";
    return NULL;
}

static void describe(Card *card, const JmGpu *gpu) {
    JmSensorInfo *info = &card->sensor.info;
    info->id = *gpu->uuid ? g_strdup(gpu->uuid) : g_strdup_printf("GPU-index-%u", gpu->index);
    info->name = g_strdup(gpu->name);
    info->method = g_strdup(card->sensor.read_counter ? "energy counter" : "integrated power");
    info->boundary = card->module ? JM_BOUNDARY_MODULE : JM_BOUNDARY_GPU_BOARD;
    info->bias = JM_NVML_BIAS;
    info->facts =
        json_pack("{si so* ss*}", "index", (int)gpu->index, "uuid",
                  *gpu->uuid ? jm_json_text(gpu->uuid) : NULL, "shared", sharing(card, gpu));

    char driver[JM_NVML_TEXT_SIZE] = "";
    if (JM_NVML_CALL(card->nvml, driver, driver, sizeof driver - 1) == JM_NVML_OK)
        json_object_set_new(info->facts, "driver", jm_json_text(driver));
    unsigned limit_mw;
    if (JM_NVML_CALL(card->nvml, limit, card->handle, &limit_mw) == JM_NVML_OK) {
        json_object_set_new(info->facts, "power_limit_w", json_real(limit_mw / 1e3));
        info->limit_w = card->module ? 0 : limit_mw / 1e3; /* it binds only the GPU */
    }
    JmNvmlMemory memory;
    if (JM_NVML_CALL(card->nvml, memory, card->handle, &memory) == JM_NVML_OK)
        json_object_set_new(info->facts, "memory_bytes",
                            json_integer((json_int_t)memory.total_bytes));
}

JmSensor *jm_nvml_sensor_new(JmNvml *nvml, const JmGpu *gpu, int *energy_status,
                             int *power_status) {
    Card *card = g_new(Card, 1);
    *card = (Card){{.read_state = read_state, .read_use = read_use, .close = close_card},
                   jm_nvml_ref(nvml),
                   gpu->handle};
    unsigned long long energy_mj;
    *energy_status = JM_NVML_CALL(nvml, energy, gpu->handle, &energy_mj);
    if (*energy_status == JM_NVML_OK) {
        card->sensor.read_counter = read_counter;
        /* Grace Hopper's counter takes in the CPU, so its gauge has to as well. */
        card->module = strstr(gpu->name, "GH200") != NULL;
    }
    *power_status = probe_ring(card) ? JM_NVML_OK : probe_polled(card);
    if (*energy_status != JM_NVML_OK && *power_status != JM_NVML_OK) {
        jm_sensor_free(&card->sensor);
        return NULL;
    }
    describe(card, gpu);
    return &card->sensor;
}
