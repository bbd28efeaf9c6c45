#include "energy/accounts.h"

#include <math.h>

enum { SPANS_KEPT = 4096 };
/* A little over the normal 1.96, because the variances are themselves estimates. */
#define DEVIATIONS_FOR_95 2.1
/* The most that a seam may add to each joule that it is spread over. */
#define MOST_STRETCH 0.02

typedef struct {
    JmAmount sum;
    double shared;    /* of the spans in its latest block, not yet in the sum's variance */
    int64_t block;    /* of its latest mark */
    int cell;         /* the latest that it was open in only partly, */
    double cell_part; /* and for how much */
    gboolean is_open, is_binned;
    double share; /* of the time since its latest mark that it is open */
    int64_t since_ns, forgotten_ns;
    JmPlace place;    /* of that mark, while its block is posted */
    JmAmount opening; /* the running totals there, less the doubt that the span has gathered */
} Account;

typedef struct {
    int64_t from_ns, to_ns;
    int region;
    float value, seen_s, gauge_s, unseen_s, variance, bias;
    float value_rest; /* what the float lost of the value */
} Span;

/* A block while it is being posted. */
typedef struct {
    JmAccounts *accounts;
    const JmBlock *block;
    JmFit *fit;
    JmPlace start, end;
    gboolean by_gauge;
    double seam_j, seam_over_j; /* what is added on the way, and over how much of the energy */
} Posting;

void jm_accounts_init(JmAccounts *accounts) {
    *accounts = (JmAccounts){.accounts = g_array_new(FALSE, FALSE, sizeof(Account)),
                             .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
                             .counter_j = NAN};
}

void jm_accounts_clear(JmAccounts *accounts) {
    g_array_unref(accounts->accounts);
    g_array_unref(accounts->spans);
}

void jm_accounts_copy(JmAccounts *copy, const JmAccounts *original) {
    *copy = *original;
    copy->accounts = g_array_copy(original->accounts);
    copy->spans = g_array_copy(original->spans);
}

void jm_accounts_draft(JmAccounts *draft, const JmAccounts *original) {
    *draft = *original;
    draft->accounts = g_array_copy(original->accounts);
    draft->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    draft->oldest_span = 0;
    draft->older = original->spans;
}

static Account *account_of(JmAccounts *accounts, int region) {
    Account blank = {.forgotten_ns = INT64_MIN};
    while ((int)accounts->accounts->len <= region)
        g_array_append_val(accounts->accounts, blank);
    return &g_array_index(accounts->accounts, Account, region);
}

static void add_amount(JmAmount *to, JmAmount amount, double share) {
    to->value += share * amount.value;
    to->seen_s += share * amount.seen_s;
    to->gauge_s += share * amount.gauge_s;
    to->unseen_s += share * amount.unseen_s;
    to->variance += share * fabs(share) * amount.variance;
    to->bias += share * amount.bias;
}

static void remember(JmAccounts *accounts, int region, int64_t from_ns, int64_t to_ns, JmAmount a) {
    Span span = {from_ns,   to_ns,      region,     a.value, a.seen_s,
                 a.gauge_s, a.unseen_s, a.variance, a.bias};
    span.value_rest = a.value - span.value;
    if (accounts->spans->len < SPANS_KEPT) {
        g_array_append_val(accounts->spans, span);
        return;
    }
    Span *oldest = &g_array_index(accounts->spans, Span, accounts->oldest_span);
    account_of(accounts, oldest->region)->forgotten_ns = oldest->to_ns;
    *oldest = span;
    accounts->oldest_span = (accounts->oldest_span + 1) % SPANS_KEPT;
}

static JmAmount running_at(const Posting *posting, int64_t time_ns, JmPlace place) {
    const JmAccounts *accounts = posting->accounts;
    int64_t passed_ns = time_ns - posting->block->from_ns;
    gboolean is_seen = posting->block->seen_by != JM_SEEN_BY_NOTHING;
    JmAmount running = accounts->running;
    double gained_j = place.energy_j - posting->start.energy_j;
    running.value += gained_j;
    if (posting->seam_over_j > 0)
        running.value += posting->seam_j * fmin(1, gained_j / posting->seam_over_j);
    running.seen_s = jm_seconds(accounts->seen_ns + (is_seen ? passed_ns : 0));
    running.unseen_s = jm_seconds(accounts->unseen_ns + (is_seen ? 0 : passed_ns));
    running.gauge_s = jm_seconds(accounts->gauge_ns + (posting->by_gauge ? passed_ns : 0));
    return running;
}

/* Within a cell, energy is shared out by time, though the region may draw more or less than the
 * rest. That error is largest at a half share, and alike in every cell. Returns what it grew by. */
static double share_cell(Account *account, const JmFit *fit, int cell, double part) {
    double before = account->cell == cell ? account->cell_part : 0, after = fmin(1, before + part);
    account->cell = cell;
    account->cell_part = after;
    return jm_fit_contrast_w(fit) * jm_fit_cell_s(fit, cell) *
           (after * (1 - after) - before * (1 - before));
}

/* The doubt about the part of a span that lies in this block. NULL is beyond the block. */
static JmDoubt doubt_between(const Posting *posting, Account *account, const JmPlace *from,
                             const JmPlace *to) {
    JmFit *fit = posting->fit;
    if (!fit)
        return (JmDoubt){0};
    JmDoubt doubt = jm_fit_doubt(fit, from || !posting->by_gauge ? from : &posting->start,
                                 to || !posting->by_gauge ? to : &posting->end);
    if (account->share < 1)
        return doubt;
    if (from && to && from->cell == to->cell) {
        doubt.bias += share_cell(account, fit, to->cell, to->part - from->part);
        return doubt;
    }
    if (from)
        doubt.bias += share_cell(account, fit, from->cell, 1 - from->part);
    if (to)
        doubt.bias += share_cell(account, fit, to->cell, to->part);
    return doubt;
}

static void end_span(const Posting *posting, const JmRegionMark *mark, JmPlace place,
                     JmAmount running) {
    Account *account = account_of(posting->accounts, mark->region);
    gboolean began_here = account->block == posting->accounts->blocks;
    if (!began_here)
        account->cell = -1;
    JmDoubt doubt = doubt_between(posting, account, began_here ? &account->place : NULL, &place);
    add_amount(&running, account->opening, -1);
    running.value = fmax(running.value, 0);
    running.variance += doubt.variance;
    running.bias += doubt.bias;
    JmAmount span = {0};
    add_amount(&span, running, account->share);
    if (posting->fit)
        span.bias += jm_fit_contrast_w(posting->fit) * span.seen_s * (1 - account->share);
    add_amount(&account->sum, span, 1);
    account->shared += account->share * doubt.shared;
    span.bias = hypot(span.bias, account->share * doubt.shared);
    remember(posting->accounts, mark->region, account->since_ns, mark->time_ns, span);
}

static JmPlace place_of(const Posting *posting, int64_t time_ns) {
    JmSeries counter = posting->block->window.counter;
    if (posting->fit)
        return jm_fit_place(posting->fit, time_ns);
    return (JmPlace){.energy_j =
                         counter.count ? jm_series_total(counter, time_ns) - counter.at->value : 0};
}

static void post_mark(const Posting *posting, const JmRegionMark *mark) {
    Account *account = account_of(posting->accounts, mark->region);
    if (mark->kind == JM_REGION_EDGE)
        account->is_open = mark->share > 0;
    if (mark->kind == JM_REGION_EDGE && account->is_binned)
        return;
    JmPlace place = place_of(posting, mark->time_ns);
    JmAmount running = running_at(posting, mark->time_ns, place);
    if (account->block != posting->accounts->blocks) {
        account->sum.variance += account->shared * account->shared;
        account->shared = 0;
        account->cell = -1;
    }
    if (account->share > 0 && mark->time_ns > account->since_ns)
        end_span(posting, mark, place, running);
    account->is_binned = mark->kind == JM_REGION_BIN_BEGIN;
    account->share = account->is_binned ? mark->share : account->is_open;
    account->since_ns = mark->time_ns;
    account->block = posting->accounts->blocks;
    account->place = place;
    account->opening = running;
    posting->accounts->marked_j = running.value;
}

/* A span that outlasts the block takes the doubt about its start along. */
static void carry_over(const Posting *posting, const JmRegionMark *mark) {
    Account *account = account_of(posting->accounts, mark->region);
    if (account->share <= 0 || account->place.cell < 0)
        return;
    JmDoubt doubt = doubt_between(posting, account, &account->place, NULL);
    const JmAmount *running = &posting->accounts->running;
    account->opening.variance = running->variance - doubt.variance - doubt.shared * doubt.shared;
    account->opening.bias = running->bias - doubt.bias;
    account->place.cell = -1;
}

static gboolean splits_a_short_span(JmAccounts *accounts, JmMarks marks) {
    const Account *account = marks.count ? account_of(accounts, marks.at->region) : NULL;
    return account && account->share > 0 && marks.at->time_ns - account->since_ns < JM_NS_PER_S;
}

/* Two fits differ on the counter where they meet, by some milliseconds' worth, and the sum must
 * hold. That would show in a short span, so then all the time up to the last mark shares it. */
static void close_seam(Posting *posting, JmMarks marks) {
    JmAccounts *accounts = posting->accounts;
    const JmBlock *block = posting->block;
    double base_j = block->seen_by == JM_SEEN_BY_COUNTER ? block->window.counter.at->value : NAN;
    double step_j = base_j - accounts->counter_j + posting->start.energy_j;
    double over_j = 0, owed_j = 0;
    if (splits_a_short_span(accounts, marks))
        over_j =
            place_of(posting, marks.at[marks.count - 1].time_ns).energy_j - posting->start.energy_j;
    if (fabs(step_j) < MOST_STRETCH * over_j) {
        posting->seam_j = step_j;
        posting->seam_over_j = over_j;
    } else if (!isnan(step_j)) {
        /* No span may fall below nothing, so what a brief one cannot bear waits. */
        owed_j = fmax(0, accounts->marked_j - accounts->running.value - step_j);
        accounts->running.value += step_j + owed_j;
    }
    accounts->counter_j = base_j + posting->end.energy_j + owed_j;
}

void jm_accounts_post(JmAccounts *accounts, const JmBlock *block, JmFit *fit, JmMarks marks) {
    Posting posting = {accounts, block, fit, .by_gauge = block->seen_by == JM_SEEN_BY_GAUGE};
    posting.start = place_of(&posting, block->from_ns);
    posting.end = place_of(&posting, block->to_ns);
    accounts->blocks++;
    close_seam(&posting, marks);
    for (int i = 0; i < marks.count; i++)
        post_mark(&posting, &marks.at[i]);

    accounts->running = running_at(&posting, block->to_ns, posting.end);
    int64_t length_ns = block->to_ns - block->from_ns;
    *(block->seen_by == JM_SEEN_BY_NOTHING ? &accounts->unseen_ns : &accounts->seen_ns) +=
        length_ns;
    if (posting.by_gauge) {
        JmDoubt drift = jm_fit_doubt(fit, &posting.start, &posting.end);
        accounts->gauge_ns += length_ns;
        accounts->running.variance += drift.variance + drift.shared * drift.shared;
        accounts->running.variance += drift.bias * drift.bias;
    }
    for (int i = 0; i < marks.count; i++)
        carry_over(&posting, &marks.at[i]);
}

static JmTotal total_of(JmAmount sum) {
    double reach = DEVIATIONS_FOR_95 * sqrt(fmax(0, sum.variance) + sum.bias * sum.bias);
    /* Power cannot fall below nothing, but it can be several times the guess. */
    double skew = 1 + fmin(reach / sum.value, 2);
    return (JmTotal){
        sum.value,  fmax(0, sum.value - reach), sum.value + skew * reach, sum.seen_s, sum.unseen_s,
        sum.gauge_s};
}

JmTotal jm_accounts_total(const JmAccounts *accounts, int region) {
    if (region >= (int)accounts->accounts->len)
        return (JmTotal){0};
    const Account *account = &g_array_index(accounts->accounts, Account, region);
    JmAmount sum = account->sum;
    sum.variance += account->shared * account->shared;
    return total_of(sum);
}

static void add_spans(JmAmount *sum, const GArray *spans, int region, int64_t from_ns,
                      int64_t to_ns) {
    for (guint i = 0; spans && i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (span->region != region || span->to_ns <= from_ns || span->from_ns >= to_ns)
            continue;
        double part = (double)(MIN(to_ns, span->to_ns) - MAX(from_ns, span->from_ns)) /
                      (span->to_ns - span->from_ns);
        JmAmount amount = {(double)span->value + span->value_rest,
                           span->seen_s,
                           span->gauge_s,
                           span->unseen_s,
                           span->variance,
                           span->bias};
        /* How the energy lay within a span is not kept. */
        amount.bias += amount.value * (1 - part);
        add_amount(sum, amount, part);
    }
}

gboolean jm_accounts_between(const JmAccounts *accounts, int region, int64_t from_ns, int64_t to_ns,
                             JmTotal *total) {
    JmAmount sum = {0};
    if (region >= 0 && region < (int)accounts->accounts->len &&
        g_array_index(accounts->accounts, Account, region).forgotten_ns > from_ns)
        return FALSE;
    add_spans(&sum, accounts->older, region, from_ns, to_ns);
    add_spans(&sum, accounts->spans, region, from_ns, to_ns);
    *total = total_of(sum);
    return TRUE;
}
