#include "intake/standby.h"

#define INTERVAL_US (50 * G_TIME_SPAN_MILLISECOND)
/* Four times the file. More would keep the meter from its sensors for a second while it catches up.
 */
enum { MOST_TAKEN_BYTES = 16 << 20 };

struct JmStandby {
    GThread *thread;
    GMutex lock; /* over the collector and all below */
    GCond ending;
    JmCollector *collector;
    JmMarkQueue *taken;
    gboolean is_damaged, is_ending;
};

static void *stand_by(void *context) {
    JmStandby *standby = context;
    g_mutex_lock(&standby->lock);
    while (!standby->is_ending) {
        g_cond_wait_until(&standby->ending, &standby->lock, g_get_monotonic_time() + INTERVAL_US);
        /* Dropped marks must be made up for before later ones get in. */
        if (jm_mark_queue_bytes(standby->taken) < MOST_TAKEN_BYTES &&
            !standby->collector->file->dropped)
            standby->is_damaged |=
                !jm_collector_empty_chunks(standby->collector, standby->taken, jm_os_now_ns());
    }
    g_mutex_unlock(&standby->lock);
    return NULL;
}

JmStandby *jm_standby_new(JmCollector *collector) {
    JmStandby *standby = g_new(JmStandby, 1);
    *standby = (JmStandby){.collector = collector, .taken = jm_mark_queue_new()};
    g_mutex_init(&standby->lock);
    g_cond_init(&standby->ending);
    standby->thread = g_thread_try_new("standby", stand_by, standby, NULL);
    if (!standby->thread)
        g_clear_pointer(&standby, jm_standby_free);
    return standby;
}

void jm_standby_free(JmStandby *standby) {
    g_mutex_lock(&standby->lock);
    standby->is_ending = TRUE;
    g_cond_signal(&standby->ending);
    g_mutex_unlock(&standby->lock);
    g_clear_pointer(&standby->thread, g_thread_join);
    jm_mark_queue_free(standby->taken);
    g_cond_clear(&standby->ending);
    g_mutex_clear(&standby->lock);
    g_free(standby);
}

void jm_standby_collect(JmStandby *standby, int64_t now_ns) {
    JmCollector *collector = standby->collector;
    g_mutex_lock(&standby->lock);
    jm_mark_queue_absorb(collector->queue, standby->taken);
    jm_mark_notes_add(collector->notes, JM_FAULT_DAMAGED, NULL, standby->is_damaged);
    standby->is_damaged = FALSE;
    jm_collector_collect(collector, now_ns);
    g_mutex_unlock(&standby->lock);
}
