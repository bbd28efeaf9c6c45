#include "sensor/nvml_ring.h"

#include "os/clock.h"
#include "stats/median.h"

/* Times that are closer than this are one instant, seen through two readings of the clocks. */
#define SAME_NS JM_NS_PER_MS

/* docs/sensors.md gives the source of each figure. */
void jm_nvml_ring_describe(JmSensorInfo *info, gboolean is_hopper) {
    info->gauge_window_s = is_hopper ? 0.002 : 0.010;
    info->gauge_lag_s = is_hopper ? 0.0105 : 0.007;
    info->gauge_lag_doubt_s = is_hopper ? 0.003 : 0;
    info->gauge_jitter_s = is_hopper ? 0.001 : 0;
}

int64_t jm_nvml_ring_period_ns(const JmNvmlBatch *batch) {
    if (batch->count < 2)
        return 0;
    g_autofree double *steps_us = g_new(double, batch->count - 1);
    for (unsigned i = 1; i < batch->count; i++)
        steps_us[i - 1] = (double)batch->samples[i].wall_us - (double)batch->samples[i - 1].wall_us;
    return (int64_t)CLAMP(jm_median(steps_us, batch->count - 1) * 1000, 0, 10 * JM_NS_PER_S);
}

uint64_t jm_nvml_ring_cursor_us(const JmNvmlRing *ring, int64_t offset_ns) {
    /* After a step back, new samples have old stamps, so all are asked for. Otherwise the newest
     * one taken is asked for again: its place in the batch shows where the new ones start. */
    gboolean stepped = ABS(offset_ns - ring->offset_ns) > SAME_NS;
    return stepped || !ring->newest_us ? 0 : ring->newest_us - 1;
}

static unsigned first_new(const JmNvmlRing *ring, const JmNvmlBatch *batch) {
    unsigned first = batch->count;
    while (first > 0 && batch->samples[first - 1].wall_us != ring->newest_us)
        first--;
    return first;
}

void jm_nvml_ring_take(JmNvmlRing *ring, const JmNvmlBatch *batch, GArray *samples) {
    if (!ring->newest_us)
        ring->offset_ns = batch->offset_ns;
    for (unsigned i = first_new(ring, batch); i < batch->count; i++) {
        /* A sample was stamped before a step or after it: whichever keeps the rhythm. */
        int64_t wall_ns = (int64_t)batch->samples[i].wall_us * 1000;
        int64_t due_ns = i > 0 ? ring->newest_ns + ring->beat.period_ns
                               : batch->now_ns - (batch->count - 1) * ring->beat.period_ns;
        if (ABS(wall_ns + batch->offset_ns - due_ns) < ABS(wall_ns + ring->offset_ns - due_ns))
            ring->offset_ns = batch->offset_ns;

        JmSample sample = {wall_ns + ring->offset_ns,
                           jm_nvml_number(batch->type, batch->samples[i].value) / 1e3};
        if ((ring->newest_us && sample.time_ns < ring->newest_ns + SAME_NS) ||
            sample.time_ns > batch->now_ns + ring->beat.period_ns)
            continue;
        ring->newest_us = batch->samples[i].wall_us;
        ring->newest_ns = sample.time_ns;
        if (ring->keeps_beat)
            sample.time_ns = jm_beat_date(&ring->beat, sample.time_ns);
        if (sample.power_w > 0) /* no running card draws nothing */
            g_array_append_val(samples, sample);
    }
}
