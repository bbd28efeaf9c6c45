/* Dates the samples of a device that takes them on a steady beat but stamps them only when it gets
 * round to it. An H100 or H200 stamps one in five about 10 ms late, in the middle of the next. */
#pragma once

#include <stdint.h>

/* Starts as all zero but for period_ns. */
typedef struct {
    int64_t period_ns;
    int64_t taken_ns; /* of the latest sample */
    int late;         /* samples in a row that were stamped late */
} JmBeat;

/* When the next sample was taken: never after its stamp. */
int64_t jm_beat_date(JmBeat *beat, int64_t stamp_ns);
