/* Empties the marks file while the meter is busy. Accounting for a few seconds of dense marks on
 * many sensors can take longer than the file lasts. */
#pragma once

#include "intake/collector.h"

#include <glib.h>

typedef struct JmStandby JmStandby;

/* Starts a thread that borrows the collector. NULL if there is none to be had. */
JmStandby *jm_standby_new(JmCollector *collector);
void jm_standby_free(JmStandby *standby);

/* Stands for jm_collector_collect from then on, and hands over what the thread has taken too. */
void jm_standby_collect(JmStandby *standby, int64_t now_ns);
