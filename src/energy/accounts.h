/* One sensor's energy for each region. Marks are posted in time order, block by block; a span
 * costs the difference of the sensor's running totals at its two ends. */
#pragma once

#include "energy/block.h"
#include "energy/fit.h"

typedef struct {
    double value, seen_s, gauge_s, unseen_s;
    double variance, bias; /* as in JmDoubt */
} JmAmount;

typedef struct {
    GArray *accounts;    /* one for each region that has had a mark */
    GArray *spans;       /* the latest that ended, as a ring */
    guint oldest_span;   /* in the ring */
    const GArray *older; /* in a draft: the spans of the original */
    JmAmount running;    /* up to the end of the last block; its doubt is a lone gauge's drift */
    int64_t unseen_ns, seen_ns, gauge_ns; /* the running times, free of rounding */
    double counter_j; /* the counter as estimated there; NaN if it did not see that block */
    double marked_j;  /* the running value at the latest mark */
    int64_t blocks;
} JmAccounts;

void jm_accounts_init(JmAccounts *accounts);
void jm_accounts_clear(JmAccounts *accounts);

void jm_accounts_copy(JmAccounts *copy, const JmAccounts *original);

/* A cheaper copy, to post to without changing the original, which must outlive it. */
void jm_accounts_draft(JmAccounts *draft, const JmAccounts *original);

/* Posts a block and its marks. There is no fit if nothing saw it, or if a counter did and has a
 * reading at each mark that matters. */
void jm_accounts_post(JmAccounts *accounts, const JmBlock *block, JmFit *fit, JmMarks marks);

/* Of the spans that have ended. */
JmTotal jm_accounts_total(const JmAccounts *accounts, int region);

/* The same between two times. FALSE if some of those spans are forgotten. */
gboolean jm_accounts_between(const JmAccounts *accounts, int region, int64_t from_ns, int64_t to_ns,
                             JmTotal *total);
