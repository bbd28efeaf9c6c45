#include "sampler/sampler.h"

#include "sampler/counter.h"
#include "sampler/gauge.h"
#include "sampler/relay.h"
#include "sampler/state.h"

/* Less is taken for the noise of reading two clocks. */
static const int64_t shortest_suspend_ns = 200 * JM_NS_PER_MS;

/* How much of what was learnt about a slow meter a killed run may lose. */
static const int64_t cadence_interval_ns = 30 * JM_NS_PER_S;

struct JmSampler {
    JmChannel channel;
    JmCounter counter;
    JmGauge gauge;
    JmRelay relay;
    JmStateWatch state;

    int64_t suspended_ns; /* the world's count at the latest step */
    int64_t slept_ns;     /* the part of it that this sampler saw */
    int64_t cadence_due_ns;
    gboolean is_ready, is_settled;
};

JmSampler *jm_sampler_new(JmSensor *sensor, int index, JmWorld world, JmSink sink) {
    JmSampler *sampler = g_new0(JmSampler, 1);
    JmChannel *channel = &sampler->channel;
    *channel = (JmChannel){.sensor = sensor, .index = index, .world = world, .sink = sink};
    channel->opened_ns = channel->looked_ns = jm_channel_now(channel);
    jm_counter_init(&sampler->counter, channel);
    jm_gauge_init(&sampler->gauge, channel);
    jm_relay_init(&sampler->relay, channel);
    sampler->state.channel = channel;
    sampler->suspended_ns = world.suspended_ns(world.context);
    sampler->is_settled = TRUE;
    return sampler;
}

void jm_sampler_free(JmSampler *sampler) {
    if (!sampler)
        return;
    jm_counter_clear(&sampler->counter);
    jm_gauge_clear(&sampler->gauge);
    jm_relay_clear(&sampler->relay);
    jm_channel_clear(&sampler->channel);
    g_free(sampler);
}

/* Takes notice of a suspend and of new marks. */
static void look_around(JmSampler *sampler) {
    JmChannel *channel = &sampler->channel;
    int64_t suspended_ns = channel->world.suspended_ns(channel->world.context);
    int64_t now_ns = jm_channel_now(channel), slept_ns = suspended_ns - sampler->suspended_ns;
    sampler->suspended_ns = suspended_ns;
    if (MIN(slept_ns, now_ns - channel->looked_ns) >= shortest_suspend_ns) {
        sampler->slept_ns += slept_ns;
        jm_channel_note(channel, JM_TROUBLE_SUSPENDED,
                        "The machine was suspended for %.1f s, which was not measured.",
                        (double)sampler->slept_ns / JM_NS_PER_S);
        jm_counter_resume(&sampler->counter);
        jm_gauge_resume(&sampler->gauge, now_ns);
    }
    jm_channel_look(channel, now_ns);
}

/* Tells each series what it needs to know of the other. */
static void compare_series(JmSampler *sampler) {
    const JmSensor *sensor = sampler->channel.sensor;
    sampler->gauge.is_alone = !jm_counter_is_working(&sampler->counter);
    sampler->counter.is_covered = sensor->wrap_j == 0 && jm_gauge_is_covering(&sampler->gauge);
    /* With no gauge to ask: silicon always draws power, but a remote meter may be slow or at 0. */
    sampler->counter.expects_gain =
        sensor->read_gauge
            ? sampler->gauge.power_w > 0
            : sensor->prompt && !sensor->read_cadence && !jm_sensor_info_is_clock(&sensor->info);
}

static void write_cadence(JmSampler *sampler, int64_t now_ns) {
    JmSensor *sensor = sampler->channel.sensor;
    if (!sensor->read_cadence)
        return;
    JmCadence cadence = sensor->read_cadence(sensor);
    g_autoptr(json_t) value = jm_cadence_to_json(&cadence);
    g_autofree char *key = g_strconcat(JM_CADENCE_FACT, sensor->info.id, NULL);
    g_autofree char *text = jm_json_line(value);
    jm_channel_put(&sampler->channel,
                   (JmRecord){JM_RECORD_FACT, .time_ns = now_ns, .name = key, .text = text});
    sampler->cadence_due_ns = now_ns + cadence_interval_ns;
}

/* Decides whether the caller need wait any longer, and returns when to decide again. */
static int64_t review(JmSampler *sampler) {
    JmChannel *channel = &sampler->channel;
    int64_t now_ns = jm_channel_now(channel), ready_ns = 0, settled_ns = 0;
    if (channel->is_lost) {
        jm_counter_flush(&sampler->counter);
        jm_gauge_log_flush(&sampler->gauge.log, now_ns);
    }
    if (!channel->is_lost && channel->sensor->read_counter) {
        ready_ns = jm_counter_ready_by(&sampler->counter);
        settled_ns = jm_counter_settled_by(&sampler->counter);
    }
    if (!channel->is_lost && channel->sensor->read_gauge) {
        ready_ns = MAX(ready_ns, jm_gauge_ready_by(&sampler->gauge));
        settled_ns = MAX(settled_ns, jm_gauge_settled_by(&sampler->gauge));
    }
    if (channel->sensor->read_records) {
        ready_ns = jm_relay_reaches_by(&sampler->relay, channel->opened_ns);
        settled_ns = jm_relay_reaches_by(&sampler->relay, channel->request_ns);
    }
    sampler->is_ready |= ready_ns <= now_ns;
    if (channel->is_lost || (!sampler->is_settled && settled_ns <= now_ns)) {
        jm_channel_flush_notes(channel);
        sampler->is_settled = TRUE;
        sampler->cadence_due_ns = 0;
    }
    if (now_ns >= sampler->cadence_due_ns)
        write_cadence(sampler, now_ns);
    return MIN(sampler->is_ready ? JM_NEVER : ready_ns,
               sampler->is_settled ? JM_NEVER : settled_ns);
}

/* Reads the gauge and the device's state, once the device is free or someone waits. */
static int64_t step_the_rest(JmSampler *sampler) {
    const JmChannel *channel = &sampler->channel;
    int64_t now_ns = jm_channel_now(channel), next_ns = JM_NEVER;
    int64_t free_ns = jm_ticks_free_from(&sampler->counter.ticks, now_ns);
    /* A polled gauge has no history, so it cannot wait. */
    if (free_ns > now_ns && sampler->is_settled && channel->sensor->gauge_history_s > 0)
        return free_ns;
    if (channel->sensor->read_gauge && !channel->is_lost)
        next_ns = jm_gauge_step(&sampler->gauge);
    if (!channel->sensor->read_state || channel->is_lost)
        return next_ns;
    int64_t due_ns = jm_state_watch_step(&sampler->state);
    /* The look before each tick comes soon enough for the state. */
    return sampler->counter.ticks.mode == JM_TICKS_LOCKED ? next_ns : MIN(next_ns, due_ns);
}

int64_t jm_sampler_step(JmSampler *sampler) {
    JmChannel *channel = &sampler->channel;
    const JmSensor *sensor = channel->sensor;
    /* Far enough to cost nothing, near enough for any arithmetic on it. */
    int64_t next_ns = jm_channel_now(channel) + JM_NS_PER_S, due_ns;
    if (channel->is_lost)
        return next_ns;
    look_around(sampler);

    /* The counter goes first: its reads alone are aimed at an instant. */
    if (sensor->read_counter && (due_ns = jm_counter_step(&sampler->counter)) < next_ns)
        next_ns = due_ns;
    compare_series(sampler);
    if ((due_ns = step_the_rest(sampler)) < next_ns)
        next_ns = due_ns;
    if (sensor->read_records && (due_ns = jm_relay_step(&sampler->relay)) < next_ns)
        next_ns = due_ns;
    due_ns = review(sampler);
    return MIN(next_ns, due_ns);
}

gboolean jm_sampler_is_ready(const JmSampler *sampler) {
    return sampler->is_ready;
}

void jm_sampler_request(JmSampler *sampler, int64_t time_ns) {
    JmChannel *channel = &sampler->channel;
    if (channel->is_lost)
        return;
    look_around(sampler);
    jm_channel_request(channel, time_ns);
    sampler->is_settled = FALSE;
    if (!channel->sensor->prompt)
        return;
    if (channel->sensor->read_counter)
        jm_counter_answer(&sampler->counter);
    if (channel->sensor->read_gauge && !channel->is_lost)
        jm_gauge_read(&sampler->gauge);
    if (channel->is_lost)
        review(sampler);
    else
        jm_sampler_step(sampler);
}

gboolean jm_sampler_is_settled(const JmSampler *sampler) {
    return sampler->is_settled;
}
