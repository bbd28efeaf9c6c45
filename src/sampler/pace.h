/* The intervals that all of a sampler's series keep to. */
#pragma once

#include "os/clock.h"

#define JM_NEVER INT64_MAX

/* Everything this close to a mark is kept. */
#define JM_NEAR_NS (300 * JM_NS_PER_MS)

/* Between records away from marks: a killed meter may lose one second. */
#define JM_QUIET_NS (900 * JM_NS_PER_MS)

/* Between a latched counter's records away from marks, while a buffered gauge covers that second.
 * A read costs an H100's driver 3 ms of CPU, and a drain 0.4 ms. */
#define JM_SPARSE_NS (5400 * JM_NS_PER_MS)

/* The longest that a series may be silent and still be bridged, and that a record may be held
 * back. Under JM_RECORD_DISORDER_NS, with room for the way to the trace. */
#define JM_PATIENCE_NS (2500 * JM_NS_PER_MS)

/* After this many failed reads in a row, nobody waits for a series. */
enum { JM_HOPELESS_FAILURES = 3 };

/* The next multiple of interval_ns after time_ns, so that sensors share their wake-ups. */
static inline int64_t jm_pace_next(int64_t time_ns, int64_t interval_ns) {
    return (time_ns / interval_ns + 1) * interval_ns;
}

/* Doubles an interval, which keeps it on the grid, until it is least_ns or near JM_QUIET_NS. */
static inline int64_t jm_pace_stretch(int64_t interval_ns, double least_ns) {
    while (interval_ns < least_ns && 2 * interval_ns <= JM_QUIET_NS)
        interval_ns *= 2;
    return interval_ns;
}

/* Follows the usual length of a call, which is 0 at first. It falls fast and rises slowly, since
 * being preempted only ever makes a call longer. */
static inline double jm_pace_usual(double usual_ns, int64_t length_ns) {
    if (usual_ns <= 0)
        return length_ns;
    double highest_ns = usual_ns * 1.1;
    if (length_ns < usual_ns / 2)
        return length_ns;
    return length_ns > highest_ns ? highest_ns : (usual_ns + length_ns) / 2;
}
