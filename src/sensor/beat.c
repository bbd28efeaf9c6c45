#include "sensor/beat.h"

/* As shares of the period: a stamp this late is on time, and one this early is for the next beat.
 */
static const double on_time = 0.02, early = 0.12;

/* So many late stamps in a row show that the beat itself has moved, or that there is none. */
enum { MOST_LATE = 3 };

int64_t jm_beat_date(JmBeat *beat, int64_t stamp_ns) {
    double beats = (double)(stamp_ns - beat->taken_ns) / beat->period_ns;
    int64_t whole = (int64_t)(beats + early);
    /* One sample may be missing, but no beat is trusted over a longer hole. */
    if (beat->taken_ns && whole >= 1 && whole <= 2 && beats - whole > on_time &&
        beat->late++ < MOST_LATE)
        return beat->taken_ns += whole * beat->period_ns;
    beat->late = 0;
    return beat->taken_ns = stamp_ns;
}
