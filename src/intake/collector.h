/* The meter's side of the marks file: moves what writers published into the queue, and what they
 * could not publish into the notes. Whatever the file holds, the work is bounded by its size. */
#pragma once

#include "client/marks_file.h"
#include "intake/notes.h"
#include "intake/queue.h"

typedef struct {
    JmMarksFile *file;
    JmMarkQueue *queue;
    JmMarkNotes *notes;
    JmClockId clock;
    uint32_t copied[JM_CHUNK_COUNT]; /* the bytes of each chunk that are in the queue already */
} JmCollector;

/* Makes a file of zeros ready for writers. Borrows all three. */
void jm_collector_init(JmCollector *collector, JmMarksFile *file, JmMarkQueue *queue,
                       JmMarkNotes *notes);

/* Takes every mark that was published before the call. */
void jm_collector_collect(JmCollector *collector, int64_t now_ns);

/* The same into another queue, without touching the notes. False if it found damage. */
bool jm_collector_empty_chunks(JmCollector *collector, JmMarkQueue *queue, int64_t now_ns);
