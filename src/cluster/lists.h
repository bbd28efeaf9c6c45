/* What a job's runs list and no sum can join: sensors, notes, metrics and blind spots. Each entry
 * names its node, and what several nodes say alike is kept once. */
#pragma once

#include "figure/json.h"

typedef struct {
    json_t *sensors;                       /* an array */
    json_t *notes, *metrics, *blind_spots; /* objects, by what makes two entries the same */
} JmLists;

JmLists jm_lists_new(void);
void jm_lists_clear(JmLists *lists);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JmLists, jm_lists_clear)

/* Changes the part's entries and shares them. `is_counted`: its sensors are in the job's total. */
void jm_lists_add(JmLists *lists, const json_t *part, const char *node, gboolean is_counted);
