/* Marks that wait for their turn: they go in as writers left them, and come out in time order. At
 * equal times an end comes last, so that a coarse clock cannot put it before its begin. */
#pragma once

#include "client/mark.h"

typedef struct JmMarkQueue JmMarkQueue;

JmMarkQueue *jm_mark_queue_new(void);
void jm_mark_queue_free(JmMarkQueue *queue);

/* Copies encoded marks. Stops with false at the first that is malformed, or whose time is not
 * between 0 and limit_ns. */
bool jm_mark_queue_add(JmMarkQueue *queue, const char *bytes, size_t size, int64_t limit_ns);

size_t jm_mark_queue_bytes(const JmMarkQueue *queue);

/* Takes the earliest mark, unless it is later than until_ns. Its strings last until the next pop.
 */
bool jm_mark_queue_pop(JmMarkQueue *queue, int64_t until_ns, JmMark *mark);

/* Moves all the marks of `other` into the queue. */
void jm_mark_queue_absorb(JmMarkQueue *queue, JmMarkQueue *other);
