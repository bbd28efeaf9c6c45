#include "sampler/counter.h"

#include <math.h>

/* More than any one part draws, and more than any metered machine does. */
static const double part_ceiling_w = 2e3, whole_ceiling_w = 50e3;

/* A gauge covers the start of a run, so only a brief wait for the first edge is worth it. */
static const int64_t edge_wait_ns = 130 * JM_NS_PER_MS, lone_edge_wait_ns = 1200 * JM_NS_PER_MS;

static gboolean is_clock(const JmCounter *counter) {
    return jm_sensor_info_is_clock(&counter->channel->sensor->info);
}

void jm_counter_init(JmCounter *counter, JmChannel *channel) {
    const JmSensor *sensor = channel->sensor;
    *counter = (JmCounter){.channel = channel, .raw = NAN};
    jm_counter_log_init(&counter->log, channel);
    counter->unwrap.range = sensor->wrap_j;
    gboolean is_machine =
        sensor->info.role == JM_ROLE_WHOLE && (!sensor->prompt || sensor->read_cadence);
    counter->unwrap.ceiling =
        MAX(4 * sensor->info.limit_w, is_machine ? whole_ceiling_w : part_ceiling_w);
}

void jm_counter_clear(JmCounter *counter) {
    jm_counter_log_clear(&counter->log);
}

gboolean jm_counter_is_working(const JmCounter *counter) {
    return counter->has_moved && !counter->is_frozen && counter->failures < JM_HOPELESS_FAILURES;
}

void jm_counter_flush(JmCounter *counter) {
    /* A counter that has never moved has not measured 0 J. */
    if (counter->has_moved || is_clock(counter))
        jm_counter_log_write(&counter->log, jm_channel_now(counter->channel), 0);
}

static void start_gap(JmCounter *counter, const char *why) {
    jm_counter_flush(counter);
    jm_counter_log_break(&counter->log, why);
}

void jm_counter_resume(JmCounter *counter) {
    start_gap(counter, "suspended");
    counter->unwrap.has_value = counter->unwrap.has_doubt = FALSE;
    counter->doubted = (JmDate){0};
    jm_ticks_restart(&counter->ticks);
}

/* A prompt sensor's reads take 0.1% of a core at most, and 2% near marks. */
static int64_t prompt_interval(const JmCounter *counter, int64_t now_ns) {
    if (jm_channel_is_near(counter->channel, now_ns, 0))
        return jm_pace_stretch((is_clock(counter) ? 20 : 5) * JM_NS_PER_MS, 50 * counter->usual_ns);
    JmRole role = counter->channel->sensor->info.role;
    int quiet_ms = role == JM_ROLE_MACHINE_CLOCK ? 300 : is_clock(counter) ? 100 : 20;
    return jm_pace_stretch(quiet_ms * JM_NS_PER_MS, 1000 * counter->usual_ns);
}

static int64_t record_spacing(const JmCounter *counter, int64_t now_ns) {
    const JmSensor *sensor = counter->channel->sensor;
    if (!sensor->prompt)
        return 0;
    /* The machine's clock only stands in for the tree's, so it may lose more to a kill. */
    int64_t longest_ns = JM_QUIET_NS * (sensor->info.role == JM_ROLE_MACHINE_CLOCK ? 2 : 1);
    return longest_ns - prompt_interval(counter, now_ns) * 3 / 4;
}

/* Settles what a value means for the total. Returns FALSE if it is not believed. */
static gboolean account(JmCounter *counter, double raw, const JmDate *date, double *gain) {
    JmChannel *channel = counter->channel;
    gboolean had_doubt = counter->unwrap.has_doubt;
    switch (jm_unwrap(&counter->unwrap, counter->read_ns, raw, gain)) {
    case JM_UNWRAP_DOUBTED:
        if (!had_doubt)
            jm_channel_note(channel, JM_TROUBLE_COUNTER_JUMPED,
                            "The counter jumped to an impossible value, which was not counted.");
        if (date || raw != counter->raw)
            counter->doubted = date ? *date : (JmDate){0};
        return FALSE;
    case JM_UNWRAP_RESTARTED:
        start_gap(counter, "the counter restarted");
        if (counter->doubted.time_ns > counter->read_ns - JM_PATIENCE_NS)
            jm_counter_log_add(&counter->log, counter->doubted);
        return TRUE;
    case JM_UNWRAP_UNWATCHED:
        jm_channel_note(channel, JM_TROUBLE_COUNTER_UNWATCHED,
                        "The counter went unread for long enough to wrap more than once.");
        start_gap(counter, "the counter may have wrapped more than once");
        return TRUE;
    default:
        return TRUE;
    }
}

static void stand_still(JmCounter *counter, const JmDate *date) {
    int64_t limit_ns = MAX(JM_PATIENCE_NS, llround(2.5 * counter->ticks.period_ns));
    gboolean is_long = counter->read_ns - counter->unwrap.changed_ns > limit_ns;
    if (is_long && counter->expects_gain && !counter->is_frozen) {
        counter->is_frozen = TRUE;
        jm_channel_note(counter->channel, JM_TROUBLE_COUNTER_FROZEN,
                        "The counter stood still while the device drew power, and was not used "
                        "for that time.");
        jm_counter_log_break(&counter->log, "the counter stood still");
    }
    if (!date || counter->is_frozen)
        return;
    jm_counter_log_add(&counter->log, *date);
    /* Until it moves again, nobody can tell a counter at rest from one that has frozen. */
    if (is_clock(counter) || is_long || !counter->channel->sensor->prompt)
        jm_counter_log_write(&counter->log, counter->read_ns,
                             record_spacing(counter, counter->read_ns));
}

static void move(JmCounter *counter, double gain, const JmDate *date) {
    /* The step that ends a freeze may hold the frozen time's energy. Where a gauge has counted that
     * time the step falls into the gap; elsewhere it is all that there is. */
    if (counter->is_frozen && !counter->channel->sensor->read_gauge &&
        gain <= jm_unwrap_most(&counter->unwrap, 0) &&
        counter->believed_ns > counter->read_ns - JM_PATIENCE_NS)
        jm_counter_log_add(&counter->log, (JmDate){counter->believed_ns, 0});
    counter->is_frozen = FALSE;
    counter->has_moved = TRUE;
    counter->log.total += gain;
    if (!date)
        return;
    jm_counter_log_add(&counter->log, *date);
    if (!jm_ticks_is_unproven(&counter->ticks))
        jm_counter_log_write(&counter->log, counter->read_ns,
                             record_spacing(counter, counter->read_ns));
}

static JmDemand demand(const JmCounter *counter, int64_t now_ns) {
    const JmChannel *channel = counter->channel;
    gboolean is_awaited = jm_counter_settled_by(counter) > now_ns;
    /* The last tick that is near a mark is read a little after it. */
    return (JmDemand){is_awaited || jm_channel_is_near(channel, now_ns, JM_NEAR_NS / 3),
                      is_awaited ? channel->request_ns : 0, counter->is_covered};
}

/* A prompt sensor's reading is dated date_ns, if that is not 0. */
static void take_reading(JmCounter *counter, int64_t date_ns) {
    JmChannel *channel = counter->channel;
    JmSensor *sensor = channel->sensor;
    double raw = NAN, gain = 0;
    int64_t before_ns = jm_channel_now(channel);
    gboolean is_good = jm_channel_accept(channel, sensor->read_counter(sensor, &raw));
    counter->read_ns = jm_channel_now(channel);
    int64_t length_ns = counter->read_ns - before_ns;
    counter->usual_ns = jm_pace_usual(counter->usual_ns, length_ns);
    if (!is_good || !isfinite(raw) || raw < 0) {
        counter->failures = MIN(counter->failures + 1, 100);
        if (!channel->is_lost)
            jm_channel_note(channel, JM_TROUBLE_COUNTER_FAILED,
                            "Reads of the counter failed (%s) and were skipped.",
                            jm_channel_problem(channel));
        return;
    }
    counter->failures = 0;

    /* A prompt call takes long only if it was preempted, before the value was taken or after. Such
     * a reading has no date, and the next one carries its gain. */
    JmDate date = {date_ns ? date_ns : before_ns + length_ns / 2, 0};
    gboolean is_dated =
        sensor->prompt ? date_ns || length_ns <= JM_NS_PER_MS + 2 * counter->usual_ns
                       : jm_ticks_observe(&counter->ticks, before_ns, counter->read_ns,
                                          raw != counter->raw, demand(counter, before_ns), &date);
    if (account(counter, raw, is_dated ? &date : NULL, &gain)) {
        if (gain > 0)
            move(counter, gain, is_dated ? &date : NULL);
        else
            stand_still(counter, is_dated ? &date : NULL);
        counter->believed_ns = date.time_ns;
    }
    counter->raw = raw;
}

static int64_t next_read(const JmCounter *counter, int64_t now_ns) {
    if (!counter->read_ns)
        return now_ns;
    if (counter->channel->sensor->prompt)
        return jm_pace_next(counter->read_ns, prompt_interval(counter, now_ns));
    int64_t due_ns = jm_ticks_next_read(&counter->ticks, now_ns, demand(counter, now_ns));
    if (!counter->failures)
        return due_ns;
    int64_t retry_ns =
        jm_pace_stretch(7 * JM_NS_PER_MS, ldexp(JM_NS_PER_MS, 2 * counter->failures));
    return MAX(due_ns, counter->read_ns + retry_ns);
}

int64_t jm_counter_step(JmCounter *counter) {
    int64_t now_ns = jm_channel_now(counter->channel), due_ns = next_read(counter, now_ns);
    if (due_ns <= now_ns) {
        take_reading(counter, 0);
        now_ns = counter->read_ns;
        if (counter->failures == JM_HOPELESS_FAILURES)
            jm_counter_flush(counter);
        due_ns = next_read(counter, now_ns);
    }
    if (counter->channel->sensor->prompt)
        return due_ns;
    int64_t look_ns = jm_ticks_next_look(&counter->ticks, now_ns);
    return MIN(due_ns, look_ns);
}

void jm_counter_answer(JmCounter *counter) {
    int64_t request_ns = counter->channel->request_ns;
    take_reading(counter, request_ns > jm_counter_log_newest(&counter->log) ? request_ns : 0);
    jm_counter_flush(counter);
}

int64_t jm_counter_ready_by(const JmCounter *counter) {
    const JmChannel *channel = counter->channel;
    if (counter->log.written_ns || counter->failures >= JM_HOPELESS_FAILURES)
        return 0;
    return channel->opened_ns + (channel->sensor->read_gauge ? edge_wait_ns : lone_edge_wait_ns);
}

int64_t jm_counter_settled_by(const JmCounter *counter) {
    const JmChannel *channel = counter->channel;
    if (counter->log.written_ns >= channel->request_ns)
        return 0;
    if (channel->sensor->prompt)
        return counter->failures && counter->failures < JM_HOPELESS_FAILURES
                   ? channel->request_ns + JM_NEAR_NS
                   : 0;
    if (!jm_counter_is_working(counter))
        return 0;
    double period_ns = counter->ticks.period_ns > 0 ? counter->ticks.period_ns : JM_NS_PER_S;
    return channel->request_ns + llround(MIN(2 * period_ns + 50e6, JM_PATIENCE_NS));
}
