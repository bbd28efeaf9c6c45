/* The meter's end of the marks: owns the shared file, and turns what writers put there into records
 * in time order. Nothing in that file is trusted. */
#pragma once

#include "trace/record.h"

#include <glib.h>

typedef struct JmIntake JmIntake;

/* Writes BEGIN, END, BIN, TALLY, METRIC and NOTE records. */
JmIntake *jm_intake_new(JmSink sink, GError **error);
/* Removes the file. Writers that outlive the meter go on unharmed. */
void jm_intake_free(JmIntake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmIntake, jm_intake_free)

/* The value for JOULEMARK_MARKS. */
const char *jm_intake_path(const JmIntake *intake);

/* Empties the writers' buffers, and returns how soon to do so again. Recent marks are held back
 * for a moment, in case an earlier one is still on its way. */
int64_t jm_intake_drain(JmIntake *intake, int64_t now_ns);

/* For after a drain. If marks are dense, a thread empties the buffers from then on too, so that
 * none is dropped while the caller is busy for a few seconds. */
void jm_intake_stand_by(JmIntake *intake);

/* Drains, and writes every mark up to time_ns and the notes so far. A mark that comes later with an
 * earlier time is moved to time_ns. */
void jm_intake_flush(JmIntake *intake, int64_t time_ns);

/* The time of the newest mark to within a few milliseconds, drained or not; 0 if there is none.
 * Cheap, and safe from any thread. */
int64_t jm_intake_latest_mark_ns(const JmIntake *intake);

/* Flushes, and starts afresh for another workload: whatever the last one left open ends, and
 * metrics have their whole allowance again. Then opens `region`, unless that is NULL. */
void jm_intake_turn_over(JmIntake *intake, int64_t time_ns, const char *region);
