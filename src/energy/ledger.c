#include "energy/ledger.h"

#include "energy/accounts.h"
#include "trace/display.h"

#include <math.h>

/* Times beyond this are damage, and within it no sum or difference of a few overflows. */
#define FARTHEST_NS (INT64_MAX / 8)
/* Time is settled once no record can reach it: a bin starts up to a second before its date. */
#define UNSETTLED_NS (JM_RECORD_DISORDER_NS + JM_NS_PER_S)
#define SETTLE_EVERY_NS JM_NS_PER_S
/* With this many marks waiting for a sensor, it gets only so long to send its next reading. */
enum { MOST_WAITING_MARKS = 4096 };
#define LONGEST_WAIT_NS (45 * JM_NS_PER_S)
/* Marks are kept this long after they are posted, for the margin of the next fit. */
#define MARKS_KEPT_NS (3 * JM_NS_PER_S)
#define LONGEST_WINDOW_S 3600.0
/* A device overshoots its power limit for moments, but not by this factor. */
#define OVER_LIMIT 2

/* How far one sensor has been accounted for. */
typedef struct {
    JmAccounts accounts;
    JmTraits traits;
    JmSensorBalance comparison;
    int64_t settled_ns;
    int posted;               /* marks of the timeline */
    const int64_t *wanted_ns; /* in a draft for windows: where the first of them begins */
} Book;

typedef struct {
    JmSensorInfo info;
    JmReadings readings;
    Book book;
    Book draft; /* as if the trace ended here; only while the ledger has_drafts */
} Sensor;

struct JmLedger {
    JmTimeline timeline;
    /* The first is no sensor: it has no readings, so what it did not see is the open time. */
    GPtrArray *sensors;
    int64_t latest_reading_ns, settle_at_ns;
    gboolean has_drafts; /* kept until the next record, as windows are asked for by the thousand */
    int64_t wanted_ns;   /* they serve windows from this time on */
};

static Sensor *sensor_at(const JmLedger *ledger, int sensor) {
    return g_ptr_array_index(ledger->sensors, sensor + 1);
}

static int sensor_count(const JmLedger *ledger) {
    return (int)ledger->sensors->len - 1;
}

static void drop_drafts(JmLedger *ledger) {
    for (int i = JM_NO_SENSOR; ledger->has_drafts && i < sensor_count(ledger); i++)
        jm_accounts_clear(&sensor_at(ledger, i)->draft.accounts);
    ledger->has_drafts = FALSE;
}

static void free_sensor(void *data) {
    Sensor *sensor = data;
    jm_sensor_info_clear(&sensor->info);
    jm_readings_clear(&sensor->readings);
    jm_accounts_clear(&sensor->book.accounts);
    g_free(sensor);
}

static void add_sensor(JmLedger *ledger, JmSensorInfo info) {
    Sensor *sensor = g_new0(Sensor, 1);
    sensor->info = info;
    info.gauge_lag_s = CLAMP(info.gauge_lag_s, 0, LONGEST_WINDOW_S);
    info.limit_w = CLAMP(info.limit_w, 0, 1e9);
    jm_readings_init(&sensor->readings, CLAMP(info.gauge_window_s, 0, LONGEST_WINDOW_S));
    sensor->book = (Book){.traits = jm_traits_new(&info), .settled_ns = INT64_MIN};
    /* A sensor that joins late did not see what the others have settled. */
    if (ledger->sensors->len) {
        const Book *time = &sensor_at(ledger, JM_NO_SENSOR)->book;
        sensor->book.settled_ns = time->settled_ns;
        sensor->book.posted = time->posted;
        jm_accounts_copy(&sensor->book.accounts, &time->accounts);
    } else {
        jm_accounts_init(&sensor->book.accounts);
    }
    g_ptr_array_add(ledger->sensors, sensor);
}

JmLedger *jm_ledger_new(void) {
    JmLedger *ledger = g_new(JmLedger, 1);
    *ledger = (JmLedger){.sensors = g_ptr_array_new_with_free_func(free_sensor),
                         .latest_reading_ns = INT64_MIN,
                         .settle_at_ns = INT64_MIN};
    jm_timeline_init(&ledger->timeline);
    add_sensor(ledger, (JmSensorInfo){0});
    return ledger;
}

void jm_ledger_free(JmLedger *ledger) {
    if (!ledger)
        return;
    drop_drafts(ledger);
    jm_timeline_clear(&ledger->timeline);
    g_ptr_array_unref(ledger->sensors);
    g_free(ledger);
}

const JmSensorInfo *jm_ledger_sensor(const JmLedger *ledger, int sensor) {
    return sensor >= 0 && sensor < sensor_count(ledger) ? &sensor_at(ledger, sensor)->info : NULL;
}

/* Whether a prompt counter was read at the very instant of each mark from that time on, as it is at
 * the meter's own. Such a counter has no response to learn, so windows then need no fit. */
static gboolean is_read_at_marks(const JmWindow *window, int64_t from_ns) {
    JmSeries counter = window->counter;
    for (int i = jm_marks_from(window->marks, from_ns); i < window->marks.count; i++) {
        int next = jm_series_after(counter, window->marks.at[i].time_ns);
        const JmReading *last = &counter.at[MAX(next - 1, 0)];
        if (last->time_ns != window->marks.at[i].time_ns)
            return FALSE;
    }
    return window->is_exact && !window->gauge.count;
}

/* Posts a block with the marks up to its end, those at the very end too. */
static void post(Book *book, const JmReadings *readings, const JmBlock *block, JmMarks marks) {
    int end = MAX(book->posted, jm_marks_from(marks, block->to_ns + 1));
    g_autoptr(JmFit) fit = NULL;
    book->traits.lowest_w = fmax(readings->lowest_w, 0);
    book->traits.peak_w = fmax(readings->peak_w, 0);
    if (block->seen_by == JM_SEEN_BY_GAUGE ||
        (block->seen_by == JM_SEEN_BY_COUNTER && end > book->posted &&
         !(book->wanted_ns && is_read_at_marks(&block->window, *book->wanted_ns))))
        fit = jm_fit_new(&block->window, &book->traits);
    jm_accounts_post(&book->accounts, block, fit,
                     (JmMarks){marks.at + book->posted, end - book->posted});
    book->posted = end;
    book->settled_ns = block->to_ns;
}

static void advance(Book *book, const JmReadings *readings, const JmTimeline *timeline,
                    JmMarks marks, int64_t until_ns, gboolean is_final) {
    book->settled_ns = MAX(book->settled_ns, timeline->start_ns);
    int64_t end_ns = timeline->stop_ns;
    JmBlock block;
    while (book->settled_ns < end_ns &&
           jm_block_next(readings, marks, book->settled_ns, until_ns, is_final, &block)) {
        jm_readings_compare(readings, timeline->start_ns, block.from_ns, MIN(block.to_ns, end_ns),
                            &book->comparison);
        post(book, readings, &block, marks);
    }
    /* Marks of the very instant that is settled: time stands still for them. */
    if (is_final && book->posted < jm_marks_from(marks, until_ns + 1)) {
        block = (JmBlock){.from_ns = book->settled_ns, .to_ns = book->settled_ns};
        post(book, readings, &block, marks);
    }
}

static void settle(JmLedger *ledger, int64_t until_ns) {
    JmTimeline *timeline = &ledger->timeline;
    JmMarks marks = jm_timeline_marks(timeline);
    int stale = marks.count;
    for (int i = JM_NO_SENSOR; i < sensor_count(ledger); i++) {
        Sensor *sensor = sensor_at(ledger, i);
        Book *book = &sensor->book;
        if (timeline->start_ns == INT64_MAX) {
            jm_readings_forget(&sensor->readings, until_ns);
            continue;
        }
        advance(book, &sensor->readings, timeline, marks, until_ns, FALSE);
        if (jm_marks_from(marks, until_ns - 2 * LONGEST_WAIT_NS) > book->posted &&
            marks.count - book->posted > MOST_WAITING_MARKS)
            advance(book, &sensor->readings, timeline, marks, until_ns - LONGEST_WAIT_NS, TRUE);
        jm_readings_forget(&sensor->readings,
                           book->settled_ns < timeline->stop_ns ? book->settled_ns : until_ns);
        /* One mark more is kept, since it tells which regions are open. */
        stale = MIN(stale, jm_marks_from(marks, book->settled_ns - MARKS_KEPT_NS) - 1);
    }
    /* A late mark must sort after every mark that has been posted. */
    timeline->settled_ns = MAX(timeline->settled_ns, until_ns + 1);
    if (stale <= marks.count / 8)
        return;
    jm_timeline_forget(timeline, stale);
    for (int i = JM_NO_SENSOR; i < sensor_count(ledger); i++)
        sensor_at(ledger, i)->book.posted -= stale;
}

static void take_sensor(JmLedger *ledger, const JmRecord *record) {
    JmSensorInfo info = {0};
    if (record->sensor == sensor_count(ledger) && record->sensor < JM_MAX_SENSORS && record->text &&
        jm_sensor_info_parse(&info, record->text, NULL))
        add_sensor(ledger, info);
    else
        jm_sensor_info_clear(&info);
}

void jm_ledger_add(JmLedger *ledger, const JmRecord *record) {
    drop_drafts(ledger);
    if (record->type == JM_RECORD_SENSOR) {
        take_sensor(ledger, record);
        return;
    }
    if (record->time_ns < -FARTHEST_NS || record->time_ns > FARTHEST_NS || record->span_ns < 0 ||
        record->span_ns > FARTHEST_NS)
        return;
    if (record->type != JM_RECORD_COUNTER && record->type != JM_RECORD_GAUGE &&
        record->type != JM_RECORD_GAP)
        jm_timeline_add(&ledger->timeline, record);
    else if (jm_ledger_sensor(ledger, record->sensor) &&
             jm_readings_add(&sensor_at(ledger, record->sensor)->readings, record))
        ledger->latest_reading_ns = MAX(ledger->latest_reading_ns, record->time_ns);
    int64_t now_ns = MAX(ledger->latest_reading_ns, ledger->timeline.latest_ns);
    if (now_ns > ledger->settle_at_ns) {
        settle(ledger, now_ns - UNSETTLED_NS);
        ledger->settle_at_ns = now_ns + SETTLE_EVERY_NS;
    }
}

/* Which regions a balance is to hold: all, or one between two times. */
typedef struct {
    const char *region;
    int64_t from_ns, to_ns;
} Query;

static void clear_region(void *data) {
    JmRegionBalance *region = data;
    g_free(region->name);
    g_free(region->unit);
    g_free(region->totals);
}

void jm_balance_free(JmBalance *balance) {
    if (!balance)
        return;
    clear_region(&balance->whole);
    g_array_unref(balance->regions);
    g_free(balance->sensors);
    g_free(balance);
}

static JmRegionBalance blank_region(const JmLedger *ledger, int index) {
    JmRegionBalance region = {0};
    if (index >= 0)
        region = g_array_index(ledger->timeline.regions, JmRegion, index).facts;
    region.name = g_strdup(region.name);
    region.unit = g_strdup(region.unit);
    region.totals = g_new0(JmTotal, sensor_count(ledger));
    return region;
}

static JmBalance *blank_balance(const JmLedger *ledger, const Query *query) {
    JmBalance *balance = g_new(JmBalance, 1);
    *balance = (JmBalance){sensor_count(ledger), g_new0(JmSensorBalance, sensor_count(ledger)),
                           blank_region(ledger, JM_WHOLE_RUN),
                           g_array_new(FALSE, FALSE, sizeof(JmRegionBalance))};
    g_array_set_clear_func(balance->regions, clear_region);
    if (query) {
        int index = jm_timeline_find(&ledger->timeline, query->region);
        JmRegionBalance region = blank_region(ledger, -1);
        region.name = g_strdup(query->region);
        if (index >= 0)
            region.unit =
                g_strdup(g_array_index(ledger->timeline.regions, JmRegion, index).facts.unit);
        g_array_append_val(balance->regions, region);
    }
    for (int i = 1; !query && i < (int)ledger->timeline.regions->len; i++) {
        JmRegionBalance region = blank_region(ledger, i);
        g_array_append_val(balance->regions, region);
    }
    return balance;
}

static void enter(const JmLedger *ledger, JmRegionBalance *region, int sensor, JmTotal total) {
    double most_j = OVER_LIMIT * sensor_at(ledger, sensor)->info.limit_w * total.seen_s;
    if (most_j > total.value)
        total.high = fmin(total.high, most_j);
    if (sensor == JM_NO_SENSOR)
        region->open_s = total.unseen_s;
    else if (jm_sensor_info_is_display(&sensor_at(ledger, sensor)->info))
        region->totals[sensor] = (JmTotal){.seen_s = region->open_s}; /* its watts are typed */
    else
        region->totals[sensor] = total;
}

static JmSensorBalance sensor_balance(const JmReadings *readings, JmSensorBalance balance) {
    if (balance.compared_s <= 0)
        balance.counter_j = balance.gauge_j = NAN;
    balance.period_s = readings->period_s;
    balance.lowest_w = readings->lowest_w;
    balance.peak_w = readings->peak_w;
    return balance;
}

static Book draft_of(const Sensor *sensor, const JmTimeline *timeline, JmMarks marks,
                     int64_t end_ns, const int64_t *wanted_ns) {
    Book draft = sensor->book;
    draft.wanted_ns = wanted_ns;
    jm_accounts_draft(&draft.accounts, &sensor->book.accounts);
    if (timeline->start_ns != INT64_MAX)
        advance(&draft, &sensor->readings, timeline, marks, end_ns, TRUE);
    return draft;
}

static JmBalance *draw_up(JmLedger *ledger, const Query *query) {
    JmTimeline *timeline = &ledger->timeline;
    JmBalance *balance = blank_balance(ledger, query);
    JmRegionBalance *regions = (JmRegionBalance *)balance->regions->data;
    int64_t end_ns = MAX(ledger->latest_reading_ns, timeline->latest_ns);
    JmMarks uncut = jm_timeline_marks(timeline), marks = jm_timeline_cut(timeline, end_ns);
    gboolean is_whole = TRUE;
    for (int i = JM_NO_SENSOR; i < sensor_count(ledger); i++) {
        Sensor *sensor = sensor_at(ledger, i);
        if (!ledger->has_drafts)
            sensor->draft =
                draft_of(sensor, timeline, marks, end_ns, query ? &ledger->wanted_ns : NULL);
        Book draft = sensor->draft;
        enter(ledger, &balance->whole, i, jm_accounts_total(&draft.accounts, JM_WHOLE_RUN));
        for (int r = 0; r < (int)balance->regions->len; r++) {
            JmTotal total = {0};
            if (query)
                is_whole &=
                    jm_accounts_between(&draft.accounts, jm_timeline_find(timeline, query->region),
                                        query->from_ns, query->to_ns, &total);
            else
                total = jm_accounts_total(&draft.accounts, r + 1);
            enter(ledger, &regions[r], i, total);
        }
        if (i != JM_NO_SENSOR)
            balance->sensors[i] = sensor_balance(&sensor->readings, draft.comparison);
        if (!query)
            jm_accounts_clear(&draft.accounts);
    }
    ledger->has_drafts = query != NULL;
    jm_timeline_uncut(timeline, uncut);
    if (is_whole)
        return balance;
    jm_balance_free(balance);
    return NULL;
}

JmBalance *jm_ledger_balance(JmLedger *ledger) {
    drop_drafts(ledger);
    return draw_up(ledger, NULL);
}

JmBalance *jm_ledger_balance_between(JmLedger *ledger, const char *region, int64_t from_ns,
                                     int64_t to_ns) {
    if (!ledger->has_drafts || from_ns < ledger->wanted_ns) {
        ledger->wanted_ns = ledger->has_drafts ? INT64_MIN : from_ns;
        drop_drafts(ledger);
    }
    return draw_up(ledger, &(Query){region, from_ns, MAX(from_ns, to_ns)});
}
