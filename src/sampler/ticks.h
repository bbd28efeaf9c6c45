/* Dates the readings of a counter that latches on a clock of its own, and says when to read it.
 * It hunts for edges by polling, locks on to them if they are regular, and otherwise reads at a
 * fixed pace and dates each value by what the calls around it allow. Pure. */
#pragma once

#include "sampler/lock.h"

typedef struct {
    int64_t time_ns, sd_ns;
} JmDate;

typedef struct {
    enum { JM_TICKS_HUNTING, JM_TICKS_LOCKED, JM_TICKS_FREE } mode;
    double usual_ns;  /* the length of a call */
    double period_ns; /* the longest that a value stands, as far as is known; or 0 */
    JmCall last;      /* from_ns is 0 if there is none */
    double since_ns;  /* when the mode began */
    double next_hunt_ns, rest_ns;
    struct {
        double still_since_ns, changing_since_ns;
        int edges, changes_in_a_row;
        JmEdge first;
        double first_usual_ns; /* the length of a call at that edge */
    } hunt;
    JmLock lock;
} JmTicks; /* starts as all zeros */

/* Takes a call that gave a value. Returns whether that is news whose date is known. */
gboolean jm_ticks_observe(JmTicks *ticks, int64_t before_ns, int64_t after_ns, gboolean changed,
                          JmDemand demand, JmDate *date);

/* Whether the latest date rests on a reading that is yet to come. */
static inline gboolean jm_ticks_is_unproven(const JmTicks *ticks) {
    return ticks->mode == JM_TICKS_LOCKED && ticks->lock.is_unproven;
}

int64_t jm_ticks_next_read(const JmTicks *ticks, int64_t now_ns, JmDemand demand);

/* The first moment from now that suits other calls to the device. */
int64_t jm_ticks_free_from(const JmTicks *ticks, int64_t now_ns);

/* When to look for a new mark. */
int64_t jm_ticks_next_look(const JmTicks *ticks, int64_t now_ns);

/* Forgets the phase, as after a suspend. */
void jm_ticks_restart(JmTicks *ticks);
