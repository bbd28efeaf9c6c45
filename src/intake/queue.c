#include "intake/queue.h"

#include <glib.h>

/* Marks that are in order already. Most of a chunk is, so merging these beats sorting marks. */
typedef struct {
    uint64_t rank; /* of the next mark */
    char *block;   /* counted; stretches of one chunk share it */
    uint32_t next, end;
} Stretch;

struct JmMarkQueue {
    GArray *heap; /* Stretch, with the lowest rank first */
    char *spent;  /* the block that the last mark may still point into */
    size_t bytes;
};

static uint64_t rank_of(const JmMark *mark) {
    return (uint64_t)mark->time_ns * 2 + (mark->type == JM_MARK_END);
}

JmMarkQueue *jm_mark_queue_new(void) {
    JmMarkQueue *queue = g_new0(JmMarkQueue, 1);
    queue->heap = g_array_new(FALSE, FALSE, sizeof(Stretch));
    return queue;
}

void jm_mark_queue_free(JmMarkQueue *queue) {
    for (guint i = 0; i < queue->heap->len; i++)
        g_rc_box_release(g_array_index(queue->heap, Stretch, i).block);
    g_clear_pointer(&queue->spent, g_rc_box_release);
    g_array_unref(queue->heap);
    g_free(queue);
}

static void push(JmMarkQueue *queue, Stretch stretch) {
    if (stretch.next == stretch.end)
        return;
    g_rc_box_acquire(stretch.block);
    queue->bytes += stretch.end - stretch.next;
    g_array_append_val(queue->heap, stretch);
    Stretch *heap = &g_array_index(queue->heap, Stretch, 0);
    guint at = queue->heap->len - 1;
    for (; at > 0 && heap[(at - 1) / 2].rank > stretch.rank; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = stretch;
}

static void sink_first(Stretch *heap, guint length) {
    Stretch stretch = heap[0];
    guint at = 0;
    for (guint child = 1; child < length; at = child, child = 2 * at + 1) {
        if (child + 1 < length && heap[child + 1].rank < heap[child].rank)
            child++;
        if (stretch.rank <= heap[child].rank)
            break;
        heap[at] = heap[child];
    }
    heap[at] = stretch;
}

bool jm_mark_queue_add(JmMarkQueue *queue, const char *bytes, size_t size, int64_t limit_ns) {
    /* The copy is what gets checked, since the original can change at any moment. */
    char *block = memcpy(g_rc_box_alloc(size), bytes, size);
    Stretch stretch = {.block = block};
    uint64_t last_rank = UINT64_MAX;
    JmMark mark;
    while (jm_mark_decode(block + stretch.end, size - stretch.end, &mark) && mark.time_ns >= 0 &&
           mark.time_ns <= limit_ns) {
        if (rank_of(&mark) < last_rank) {
            push(queue, stretch);
            stretch.next = stretch.end;
            stretch.rank = rank_of(&mark);
        }
        last_rank = rank_of(&mark);
        stretch.end += jm_mark_size(&mark);
    }
    push(queue, stretch);
    g_rc_box_release(block);
    return stretch.end == size;
}

void jm_mark_queue_absorb(JmMarkQueue *queue, JmMarkQueue *other) {
    for (guint i = 0; i < other->heap->len; i++) {
        Stretch stretch = g_array_index(other->heap, Stretch, i);
        push(queue, stretch);
        g_rc_box_release(stretch.block);
    }
    g_array_set_size(other->heap, 0);
    other->bytes = 0;
}

size_t jm_mark_queue_bytes(const JmMarkQueue *queue) {
    return queue->bytes;
}

bool jm_mark_queue_pop(JmMarkQueue *queue, int64_t until_ns, JmMark *mark) {
    g_clear_pointer(&queue->spent, g_rc_box_release);
    if (queue->heap->len == 0)
        return false;
    Stretch *first = &g_array_index(queue->heap, Stretch, 0);
    jm_mark_decode(first->block + first->next, first->end - first->next, mark);
    if (mark->time_ns > until_ns)
        return false;
    first->next += jm_mark_size(mark);
    queue->bytes -= jm_mark_size(mark);

    JmMark following;
    if (jm_mark_decode(first->block + first->next, first->end - first->next, &following)) {
        first->rank = rank_of(&following);
    } else {
        queue->spent = first->block;
        g_array_remove_index_fast(queue->heap, 0);
    }
    sink_first(first, queue->heap->len);
    return true;
}
