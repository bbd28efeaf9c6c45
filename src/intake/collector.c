#include "intake/collector.h"

#include "trace/redact.h"

static void greet(JmCollector *collector) {
    JmMarksFile *file = collector->file;
    file->clock = collector->clock;
    file->is_closed = false;
    file->greeting.version = JM_MARKS_VERSION;
    file->greeting.magic = JM_MARKS_MAGIC;
}

void jm_collector_init(JmCollector *collector, JmMarksFile *file, JmMarkQueue *queue,
                       JmMarkNotes *notes) {
    *collector =
        (JmCollector){.file = file, .queue = queue, .notes = notes, .clock = jm_os_clock_id()};
    greet(collector);
}

/* No true mark is later. The clock is read anew, because the meter may have stalled since now_ns.
 */
static int64_t time_limit_ns(int64_t now_ns) {
    int64_t clock_ns = jm_os_now_ns();
    return MAX(now_ns, clock_ns) + JM_NS_PER_S;
}

/* Reads before it writes, so that a quiet file's pages stay clean. */
static uint32_t take_count(_Atomic uint64_t *counter) {
    uint64_t count = *counter ? atomic_exchange(counter, 0) : 0;
    return MIN(count, UINT32_MAX);
}

/* Writers would turn away from a file that names another clock. */
static bool is_greeting_intact(const JmCollector *collector) {
    const JmMarksFile *file = collector->file;
    return file->greeting.magic == JM_MARKS_MAGIC && file->greeting.version == JM_MARKS_VERSION &&
           !file->is_closed && file->clock.offset_ns == collector->clock.offset_ns &&
           memcmp(file->clock.boot, collector->clock.boot, sizeof file->clock.boot) == 0;
}

/* This and the next two return false if they find damage, which they mend. */
static bool check_header(JmCollector *collector, int64_t now_ns) {
    JmMarksFile *file = collector->file;
    int64_t latest_ns = file->latest_ns;
    if (is_greeting_intact(collector) && latest_ns <= time_limit_ns(now_ns) &&
        file->first_with_room <= JM_CHUNK_COUNT)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(file->greeting.refused); i++)
        file->greeting.refused[i] = 0;
    file->dropped = 0;
    file->dropped_unnamed = 0;
    file->latest_ns = now_ns;
    greet(collector);
    return false;
}

static bool collect_chunk(JmCollector *collector, JmMarkQueue *queue, int chunk, int64_t now_ns) {
    _Atomic uint32_t *state = &collector->file->states[chunk].state;
    uint32_t *copied = &collector->copied[chunk];
    uint32_t seen = atomic_load_explicit(state, memory_order_acquire);
    uint32_t used = seen & ~JM_CHUNK_BUSY;
    if (used > JM_CHUNK_SIZE || used < *copied) {
        *copied = 0;
        *state = 0;
        return false;
    }
    bool is_sound =
        used == *copied || jm_mark_queue_add(queue, collector->file->chunks[chunk] + *copied,
                                             used - *copied, time_limit_ns(now_ns));
    *copied = used;
    /* A busy chunk is never taken back: its writer may be dead, but may be only stopped. */
    if (used > 0 && seen == used &&
        atomic_compare_exchange_strong_explicit(state, &seen, 0, memory_order_release,
                                                memory_order_relaxed))
        *copied = 0;
    return is_sound;
}

/* A stand-in for a region's dropped marks keeps a lost end from leaving it open for good. */
static bool collect_loss(JmCollector *collector, JmLoss *loss, int64_t now_ns) {
    if (loss->count == 0)
        return true;
    uint32_t length = loss->name_length;
    uint32_t count = atomic_exchange(&loss->count, 0);
    if (length == 0 || length > JM_MAX_NAME) {
        jm_mark_notes_add(collector->notes, JM_FAULT_IN_DOUBT, NULL, count);
        return length == 0;
    }
    g_autofree char *name = g_utf8_make_valid(loss->name, length);
    g_autofree char *redacted = jm_redact_name(name);
    jm_mark_notes_add(collector->notes, JM_FAULT_IN_DOUBT, redacted ? redacted : name, count);

    JmMark mark = {.type = JM_MARK_LOSS, .name = loss->name, .name_length = length};
    mark.value = atomic_exchange(&loss->depth, 0);
    mark.time_ns = loss->time_ns;
    char bytes[JM_MARK_MAX_SIZE];
    jm_mark_encode(&mark, bytes);
    return jm_mark_queue_add(collector->queue, bytes, jm_mark_size(&mark), time_limit_ns(now_ns));
}

static void note_count(JmCollector *collector, JmMarkFault fault, _Atomic uint64_t *counter) {
    jm_mark_notes_add(collector->notes, fault, NULL, take_count(counter));
}

bool jm_collector_empty_chunks(JmCollector *collector, JmMarkQueue *queue, int64_t now_ns) {
    bool is_sound = check_header(collector, now_ns);
    for (int chunk = 0; chunk < JM_CHUNK_COUNT; chunk++)
        is_sound &= collect_chunk(collector, queue, chunk, now_ns);
    if (collector->file->first_with_room != 0)
        collector->file->first_with_room = 0;
    return is_sound;
}

void jm_collector_collect(JmCollector *collector, int64_t now_ns) {
    JmMarksFile *file = collector->file;
    bool is_sound = jm_collector_empty_chunks(collector, collector->queue, now_ns);

    uint32_t dropped = take_count(&file->dropped);
    jm_mark_notes_add(collector->notes, JM_FAULT_DROPPED, NULL, dropped);
    for (int i = 0; dropped && i < JM_LOSS_COUNT; i++)
        is_sound &= collect_loss(collector, &file->losses[i], now_ns);
    note_count(collector, JM_FAULT_IN_DOUBT, &file->dropped_unnamed);

    _Atomic uint64_t *refused = file->greeting.refused;
    note_count(collector, JM_FAULT_OTHER_HOST, &refused[JM_MARKS_OTHER_HOST]);
    note_count(collector, JM_FAULT_OTHER_CLOCK, &refused[JM_MARKS_OTHER_CLOCK]);
    note_count(collector, JM_FAULT_OTHER_VERSION, &refused[JM_MARKS_OTHER_VERSION]);
    jm_mark_notes_add(collector->notes, JM_FAULT_DAMAGED, NULL, !is_sound);
}
