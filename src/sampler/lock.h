/* Reading a counter whose ticks are known: which tick a read saw, and when to read next so as to
 * get the wanted ticks and keep the phase with few reads. Pure. */
#pragma once

#include "sampler/phase.h"

/* One call to the counter. Nobody knows when within it the value is taken, so times are those of
 * the middle of a usual call: that is off by a constant, of half a call at most. */
typedef struct {
    double from_ns, to_ns; /* equal, unless the call was slower than usual */
    double usual_ns;       /* the length of a usual call */
    gboolean changed;      /* the value differs from that of the call before */
} JmCall;

typedef struct {
    gboolean is_near;    /* to a mark */
    int64_t request_ns;  /* a reading dated at or after this is awaited; or 0 */
    gboolean is_covered; /* by a gauge, so that readings away from marks may be sparse */
} JmDemand;

typedef struct {
    JmPhase phase;
    int64_t low_tick, high_tick; /* the latest call saw one of these */
    int64_t dated_tick;          /* the last that was handed out */
    gboolean is_unproven;        /* its date holds only if the next tick shows a change too */
    double overdue_ns;           /* by when the tick after it must show */
    double old_seen_ns;          /* when a call just before an edge last saw the old value */
    double new_seen_ns;          /* and one just after it the new value */
    double credit, credited_ns;  /* reads that may be spent on probes */
} JmLock;

typedef enum { JM_LOCK_NO_NEWS, JM_LOCK_DATED, JM_LOCK_LOST } JmLockResult;

/* The latest call must have seen the phase's last edge. */
JmLock jm_lock_from_phase(JmPhase phase);

/* With JM_LOCK_DATED, `edge` is when the call's value was latched. */
JmLockResult jm_lock_observe(JmLock *lock, JmCall call, JmDemand demand, JmEdge *edge);

/* When the next call should start. */
double jm_lock_next_read(const JmLock *lock, double now_ns, double usual_ns, JmDemand demand);

/* When the device is done with the latest tick, and answers quickly again. */
double jm_lock_free_from(const JmLock *lock, double now_ns);

/* When to look for a new mark, so that the value latched before it can still be read. */
double jm_lock_next_look(const JmLock *lock, double now_ns, double usual_ns);
