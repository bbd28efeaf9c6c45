#include "support/sim_sensor.h"

#include <math.h>
#include <string.h>

static const int64_t origin_ns = 5000 * JM_NS_PER_S + 12345678;

int64_t sim_ns(double time_s) {
    return origin_ns + llround(time_s * JM_NS_PER_S);
}

double sim_s(int64_t time_ns) {
    return (double)(time_ns - origin_ns) / JM_NS_PER_S;
}

void sim_set_power(Sim *sim, double power_w) {
    g_array_append_vals(sim->levels, &(SimStep){sim_s(sim->now_ns), power_w}, 1);
}

double sim_energy(const Sim *sim, double time_s) {
    double energy_j = 0, power_w = g_array_index(sim->levels, SimStep, 0).value, from_s = 0;
    for (guint i = 1; i < sim->levels->len; i++) {
        SimStep level = g_array_index(sim->levels, SimStep, i);
        if (level.at_s > time_s)
            break;
        energy_j += power_w * (level.at_s - from_s);
        from_s = level.at_s;
        power_w = level.value;
    }
    return energy_j + power_w * (time_s - from_s);
}

static double scripted(const SimStep *script, double time_s) {
    while (script[1].at_s <= time_s)
        script++;
    return script->value;
}

/* How long a call that starts now waits for the device. */
static double busy_wait_s(const Sim *sim) {
    if (sim->busy_until_s <= 0)
        return 0;
    double age_s = fmod(sim_s(sim->now_ns) + sim->tick_s - sim->phase_s, sim->tick_s);
    return age_s >= sim->busy_from_s ? fmax(0, sim->busy_until_s - age_s) : 0;
}

static JmRead read_counter(JmSensor *sensor, double *raw) {
    Sim *sim = (Sim *)sensor;
    double call_s = ++sim->counter_reads % 25 || !sim->slow_call_s ? sim->call_s : sim->slow_call_s;
    call_s += busy_wait_s(sim);
    sim->calls_s += call_s;
    double moment = sim->moment < 0 ? g_rand_double(sim->random) : sim->moment;
    double per_joule = sensor->prompt ? 1e6 : 1e3;
    double time_s = sim_s(sim->now_ns) + moment * call_s;
    sim->now_ns += llround(call_s * JM_NS_PER_S);
    if (sim->tick_s > 0)
        time_s = sim->phase_s + floor((time_s - sim->phase_s) / sim->tick_s) * sim->tick_s;
    if (sim->counter_script)
        sim->raw = scripted(sim->counter_script, time_s);
    else if (!sim->is_frozen)
        sim->raw = round((SIM_FIRST_RAW_J + sim_energy(sim, time_s)) * per_joule) / per_joule;
    *raw = sensor->wrap_j > 0 ? fmod(sim->raw, sensor->wrap_j) : sim->raw;
    return isnan(*raw) ? JM_READ_SKIPPED : sim->counter_outcome;
}

static double gauge_at(const Sim *sim, double time_s) {
    if (sim->gauge_script)
        return scripted(sim->gauge_script, time_s);
    double window_s = MAX(sim->sensor.info.gauge_window_s, 1e-3);
    double end_s = time_s - sim->sensor.info.gauge_lag_s;
    return round((sim_energy(sim, end_s) - sim_energy(sim, end_s - window_s)) / window_s * 1e3) /
           1e3;
}

static JmRead read_gauge(JmSensor *sensor, GArray *samples) {
    Sim *sim = (Sim *)sensor;
    sim->gauge_reads++;
    double call_s = sensor->gauge_history_s > 0 ? 0.0004 + busy_wait_s(sim) : sim->poll_s;
    sim->now_ns += llround(call_s * JM_NS_PER_S);
    sim->calls_s += call_s;
    if (sim->gauge_outcome != JM_READ_OK)
        return sim->gauge_outcome;
    double now_s = sim_s(sim->now_ns);
    int64_t newest = (int64_t)floor(now_s / sim->sample_s);
    if (sensor->gauge_history_s == 0) {
        g_array_append_vals(samples,
                            &(JmSample){sim->now_ns, gauge_at(sim, newest * sim->sample_s)}, 1);
        return JM_READ_OK;
    }
    int64_t oldest = newest - llround(sensor->gauge_history_s / sim->sample_s);
    for (int64_t k = MAX(sim->sampled, oldest) + 1; k <= newest; k++) {
        double time_s = k * sim->sample_s;
        g_array_append_vals(samples, &(JmSample){sim_ns(time_s), gauge_at(sim, time_s)}, 1);
    }
    sim->sampled = newest;
    return JM_READ_OK;
}

static JmRead read_state(JmSensor *sensor, JmDeviceState *state) {
    Sim *sim = (Sim *)sensor;
    sim->state_reads++;
    sim->now_ns += JM_NS_PER_MS;
    *state = sim->state;
    return JM_READ_OK;
}

static int64_t now_ns(void *context) {
    return ((Sim *)context)->now_ns;
}

static int64_t suspended_ns(void *context) {
    return ((Sim *)context)->suspended_ns;
}

static int64_t latest_mark_ns(void *context) {
    const Sim *sim = context;
    return sim->is_baseline ? sim->now_ns : sim->mark_ns;
}

static JmOwner owner(void *context, int pid) {
    const Sim *sim = context;
    return pid == sim->workload_pid  ? JM_OWNER_WORKLOAD
           : pid == sim->foreign_pid ? JM_OWNER_FOREIGN
                                     : JM_OWNER_UNKNOWN;
}

static void keep(void *context, const JmRecord *record) {
    Sim *sim = context;
    if (record->type == JM_RECORD_COUNTER && isnan(sim->origin_j))
        sim->origin_j = sim->raw - SIM_FIRST_RAW_J;
    sim->longest_delay_ns = MAX(sim->longest_delay_ns, sim->now_ns - record->time_ns);
    JmRecord copy = *record;
    copy.name = g_intern_string(record->name);
    copy.text = g_intern_string(record->text);
    g_array_append_val(sim->records, copy);
}

Sim *sim_new_rapl(void) {
    Sim *sim = g_new0(Sim, 1);
    sim->sensor = (JmSensor){.read_counter = read_counter, .wrap_j = 262143.32885, .prompt = TRUE};
    sim->records = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    sim->levels = g_array_new(FALSE, FALSE, sizeof(SimStep));
    sim->sink = (JmSink){keep, sim};
    sim->random = g_rand_new_with_seed(1);
    sim->now_ns = origin_ns;
    sim->call_s = 10e-6;
    sim->sampled = INT64_MIN;
    sim->origin_j = NAN;
    sim_set_power(sim, 100);
    return sim;
}

Sim *sim_new_gpu(void) {
    Sim *sim = sim_new_rapl();
    sim->sensor = (JmSensor){.info = {.limit_w = 700, .gauge_lag_s = 0.012},
                             .read_counter = read_counter,
                             .read_gauge = read_gauge,
                             .read_state = read_state,
                             .gauge_history_s = 2.4};
    sim->tick_s = 0.100003;
    sim->phase_s = 0.037;
    sim->call_s = 0.0032;
    sim->slow_call_s = 0.015;
    sim->moment = 1;
    sim->sample_s = 0.02;
    sim->poll_s = 10e-6;
    sim->late_s = 200e-6;
    sim->state.temperature_c = 40;
    return sim;
}

Sim *sim_new_costed_gpu(void) {
    Sim *sim = sim_new_gpu();
    sim->call_s = 0.0036;
    sim->busy_from_s = 0.005;
    sim->busy_until_s = 0.018;
    sim->slow_call_s = 0;
    return sim;
}

void sim_free(Sim *sim) {
    jm_sampler_free(sim->sampler);
    g_array_unref(sim->records);
    g_array_unref(sim->levels);
    g_rand_free(sim->random);
    g_free(sim);
}

/* Sleeps and steps once, unless that would be after end_ns. */
static gboolean step(Sim *sim, int64_t end_ns) {
    if (!sim->sampler) {
        JmWorld world = {now_ns, suspended_ns, latest_mark_ns, owner, sim};
        sim->sampler = jm_sampler_new(&sim->sensor, 0, world, sim->sink);
    }
    int64_t wake_ns = MAX(sim->now_ns + 1000, sim->due_ns);
    sim->now_ns = MAX(sim->now_ns, MIN(wake_ns, end_ns));
    if (wake_ns > end_ns)
        return FALSE;
    sim->wakes++;
    sim->due_ns = jm_sampler_step(sim->sampler);
    if (sim->due_ns > sim->now_ns)
        sim->due_ns += llround(g_rand_double(sim->random) * sim->late_s * JM_NS_PER_S);
    return TRUE;
}

double sim_run_until(Sim *sim, double time_s) {
    double from_s = sim_s(sim->now_ns);
    while (step(sim, sim_ns(time_s)))
        continue;
    return sim_s(sim->now_ns) - from_s;
}

static double run_while_not(Sim *sim, gboolean (*is_done)(const JmSampler *sampler)) {
    int64_t from_ns = sim->now_ns;
    while ((!sim->sampler || !is_done(sim->sampler)) && step(sim, from_ns + 60 * JM_NS_PER_S))
        continue;
    return (double)(sim->now_ns - from_ns) / JM_NS_PER_S;
}

double sim_run_until_ready(Sim *sim) {
    return run_while_not(sim, jm_sampler_is_ready);
}

double sim_settle(Sim *sim) {
    sim->mark_ns = sim->due_ns = sim->now_ns;
    jm_sampler_request(sim->sampler, sim->now_ns);
    return run_while_not(sim, jm_sampler_is_settled);
}

void sim_mark(Sim *sim, double time_s) {
    sim_run_until(sim, time_s);
    sim->mark_ns = sim_ns(time_s);
}

void sim_suspend(Sim *sim, double length_s) {
    sim->now_ns += llround(length_s * JM_NS_PER_S);
    sim->suspended_ns += llround(length_s * JM_NS_PER_S);
}

GArray *sim_records(const Sim *sim, JmRecordType type) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(JmRecord));
    for (guint i = 0; i < sim->records->len; i++)
        if (g_array_index(sim->records, JmRecord, i).type == type)
            g_array_append_val(found, g_array_index(sim->records, JmRecord, i));
    return found;
}

const JmRecord *sim_note(const Sim *sim, const char *code) {
    for (guint i = sim->records->len; i-- > 0;) {
        const JmRecord *record = &g_array_index(sim->records, JmRecord, i);
        if (record->type == JM_RECORD_NOTE && strcmp(record->name, code) == 0)
            return record;
    }
    return NULL;
}

double sim_counted(const Sim *sim) {
    g_autoptr(GArray) readings = sim_records(sim, JM_RECORD_COUNTER);
    return readings->len ? g_array_index(readings, JmRecord, readings->len - 1).value : NAN;
}

double sim_gap_s(const Sim *sim, const char *series) {
    g_autoptr(GArray) gaps = sim_records(sim, JM_RECORD_GAP);
    int64_t span_ns = 0;
    for (guint i = 0; i < gaps->len; i++)
        if (strcmp(g_array_index(gaps, JmRecord, i).name, series) == 0)
            span_ns += g_array_index(gaps, JmRecord, i).span_ns;
    return (double)span_ns / JM_NS_PER_S;
}
