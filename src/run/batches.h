/* What each batch of a bench cost, as a trace's records stream past. The fact "bench" says what is
 * benched; BATCH records say who ran. */
#pragma once

#include "energy/ledger.h"
#include "run/journal.h"

/* The region that a driver opens around executions: for a timed batch, the contender's own. */
char *jm_batch_region(JmBatchPhase phase, int contender);

/* What the sensors saw of one region within a batch. */
typedef struct {
    const char *region, *unit; /* interned, or NULL */
    double units;              /* as marked; NaN if they were not, or do not make one count */
    double open_s;
    GArray *totals; /* JmTotal for each sensor; intervals are added end to end */
} JmStretch;

typedef struct {
    JmBatchPhase phase;
    int contender, round;
    int64_t runs;
    double cpu_s;         /* as the driver knew it; else NaN */
    double temperature_c; /* of the hottest device at its end; NaN if none says */
    double passed_s;      /* since the batch before ended, open or not */
    JmStretch benched;    /* the executions, or the user's region; its `region` is NULL */
    JmStretch counting;   /* the region within them that counts the units; NULL `region` if none */
} JmBatch;

typedef struct JmBatches JmBatches;

/* Borrows the ledger and the journal, which get each record first.
 * `region` is the user's, or NULL. */
JmBatches *jm_batches_new(JmLedger *ledger, const JmJournal *journal, const char *region);
void jm_batches_free(JmBatches *batches);

void jm_batches_add(JmBatches *batches, const JmRecord *record);

/* JmBatch, in order, as far as the readings have come. For the caller to unref. Reading
 * `counting` takes as long again, so it is empty unless it is asked for. */
GArray *jm_batches_list(const JmBatches *batches, gboolean with_counting);

/* Holds the latest baseline that was taken after a batch, and nothing else. */
const JmJournal *jm_batches_closing(const JmBatches *batches);

/* Whether the record is such a baseline. */
gboolean jm_batches_is_closing(const JmBatches *batches, const JmRecord *record);
