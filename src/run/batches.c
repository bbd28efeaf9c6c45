/* The ledger remembers only its latest few thousand spans. So time is cut into pieces, at each
 * batch and more often where marks are many, and a piece is read off once its readings are in. */
#include "run/batches.h"

#include "run/units.h"

#include <math.h>

#define FINAL_AFTER_NS (4 * JM_NS_PER_S)
/* Earlier than any trace, yet safe to subtract from its times. */
#define LONG_AGO_NS (INT64_MIN / 4)
/* Each region that counts units is read off, since it may turn out to be the one. */
enum { SPANS_IN_A_PIECE = 500, MOST_COUNTING = 4, BENCHED = -1 };

typedef struct {
    JmBatch batch; /* without `counting` */
    JmStretch tallied[MOST_COUNTING];
    int64_t cut_ns[MOST_COUNTING];
    int count;  /* of the regions that counted units; past MOST_COUNTING if there were more */
    int chosen; /* the one whose units are the batch's, once it has ended; or BENCHED */
} Entry;

typedef struct {
    guint entry;
    int stretch;        /* of the entry's tallied ones, or BENCHED */
    const char *region; /* interned */
    int64_t from_ns, to_ns;
} Piece;

struct JmBatches {
    JmLedger *ledger;
    const JmJournal *journal;
    const char *region; /* interned */
    GArray *all;    /* Entry, with the pieces that are final; the last is still to be described */
    GArray *pieces; /* that are not final */
    int64_t cut_ns, closed_ns;
    int spans; /* of any region since the last cut */
    JmJournal closing;
    gboolean is_closing_stale; /* a batch has run since */
};

char *jm_batch_region(JmBatchPhase phase, int contender) {
    return g_strdup_printf("bench %d %s", contender + 1, jm_batch_phase_name(phase));
}

static void clear_batch(void *data) {
    JmBatch *batch = data;
    g_array_unref(batch->benched.totals);
    g_clear_pointer(&batch->counting.totals, g_array_unref);
}

static void clear_entry(void *data) {
    Entry *entry = data;
    clear_batch(&entry->batch);
    for (int i = 0; i < MOST_COUNTING; i++)
        g_clear_pointer(&entry->tallied[i].totals, g_array_unref);
}

static GArray *new_array(size_t size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, TRUE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static JmStretch new_stretch(const char *region, double units) {
    return (JmStretch){region, .units = units, .totals = new_array(sizeof(JmTotal), NULL)};
}

static void open_batch(JmBatches *batches) {
    Entry entry = {{.benched = new_stretch(NULL, NAN)}, .chosen = BENCHED};
    g_array_append_val(batches->all, entry);
}

JmBatches *jm_batches_new(JmLedger *ledger, const JmJournal *journal, const char *region) {
    JmBatches *batches = g_new(JmBatches, 1);
    *batches = (JmBatches){ledger,
                           journal,
                           g_intern_string(region),
                           new_array(sizeof(Entry), clear_entry),
                           new_array(sizeof(Piece), NULL),
                           LONG_AGO_NS,
                           LONG_AGO_NS};
    jm_journal_init(&batches->closing);
    open_batch(batches);
    return batches;
}

void jm_batches_free(JmBatches *batches) {
    g_array_unref(batches->all);
    g_array_unref(batches->pieces);
    jm_journal_clear(&batches->closing);
    g_free(batches);
}

static Entry *last_entry(const JmBatches *batches) {
    return &g_array_index(batches->all, Entry, batches->all->len - 1);
}

/* A piece that the ledger has forgotten counts as time that no sensor saw. */
static void read_piece(JmLedger *ledger, const Piece *piece, JmStretch *stretch) {
    g_autoptr(JmBalance) balance =
        jm_ledger_balance_between(ledger, piece->region, piece->from_ns, piece->to_ns);
    const JmRegionBalance *region = balance ? (JmRegionBalance *)balance->regions->data : NULL;
    JmTotal unseen = {.unseen_s = (double)(piece->to_ns - piece->from_ns) / JM_NS_PER_S};
    stretch->open_s += region ? region->open_s : NAN;
    for (guint i = 0; jm_ledger_sensor(ledger, (int)i); i++) {
        g_array_set_size(stretch->totals, MAX(stretch->totals->len, i + 1));
        jm_total_add(&g_array_index(stretch->totals, JmTotal, i),
                     region ? region->totals[i] : unseen);
    }
}

static void cut(JmBatches *batches, int stretch, const char *region, int64_t time_ns) {
    int64_t *from_ns =
        stretch == BENCHED ? &batches->cut_ns : &last_entry(batches)->cut_ns[stretch];
    Piece piece = {batches->all->len - 1, stretch, region, *from_ns, time_ns};
    g_array_append_val(batches->pieces, piece);
    *from_ns = time_ns;
    batches->spans = 0;
}

static gboolean describe(JmBatch *batch, const JmRecord *record) {
    g_autoptr(json_t) text = json_loads(record->text ? record->text : "", 0, NULL);
    batch->runs = record->count;
    batch->cpu_s = jm_json_get_number(text, "cpu_s", NAN);
    for (batch->phase = JM_BATCH_COLD; batch->phase <= JM_BATCH_TIMED; batch->phase++)
        if (g_strcmp0(record->name, jm_batch_phase_name(batch->phase)) == 0)
            return record->count > 0 && json_unpack(text, "{si si}", "contender", &batch->contender,
                                                    "round", &batch->round) == 0;
    return FALSE;
}

/* As for a run, but the regions of repeated executions alternate, so two are never added. */
static int choose(const JmJournal *journal, const Entry *entry) {
    g_autoptr(GArray) regions = new_array(sizeof(JmRegionBalance), NULL);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (int i = 0; entry->count <= MOST_COUNTING && i < entry->count; i++) {
        JmRegionBalance region = {(char *)entry->tallied[i].region,
                                  .units = entry->tallied[i].units};
        g_array_append_val(regions, region);
    }
    jm_units_choose(journal, regions, chosen);
    return chosen->len == 1
               ? (int)((JmRegionBalance *)chosen->pdata[0] - (JmRegionBalance *)regions->data)
               : BENCHED;
}

static void settle_units(JmBatches *batches, int64_t time_ns) {
    Entry *entry = last_entry(batches);
    int chosen = choose(batches->journal, entry);
    if (chosen == BENCHED)
        return;
    entry->batch.benched.units = entry->tallied[chosen].units;
    entry->batch.benched.unit = entry->tallied[chosen].unit;
    if (batches->region)
        return;
    entry->chosen = chosen;
    cut(batches, chosen, entry->tallied[chosen].region, time_ns);
}

static void close_batch(JmBatches *batches, const JmRecord *record) {
    JmBatch *batch = &last_entry(batches)->batch;
    if (!describe(batch, record) || batch->contender < 0 || batch->contender == G_MAXINT)
        batch->contender = -1;
    batch->passed_s = (double)(record->time_ns - batches->closed_ns) / JM_NS_PER_S;
    batches->closed_ns = record->time_ns;
    batch->temperature_c = NAN;
    for (int i = 0; i < JM_MAX_SENSORS; i++)
        if (batches->journal->sensors[i].has_state)
            batch->temperature_c =
                fmax(batch->temperature_c, batches->journal->sensors[i].temperature_c);
    g_autofree char *own = jm_batch_region(batch->phase, batch->contender);
    cut(batches, BENCHED, batches->region ? batches->region : g_intern_string(own),
        record->time_ns);
    settle_units(batches, record->time_ns);
    open_batch(batches);
    batches->is_closing_stale = TRUE;
}

static void add_tally(JmBatches *batches, const JmRecord *record) {
    Entry *entry = last_entry(batches);
    if (!(record->value > 0) || entry->count > MOST_COUNTING ||
        (batches->region && g_strcmp0(record->name, batches->region) != 0))
        return;
    const char *region = g_intern_string(record->name);
    int at = 0;
    while (at < entry->count && entry->tallied[at].region != region)
        at++;
    if (at == entry->count) {
        if (++entry->count > MOST_COUNTING)
            return;
        entry->tallied[at] = new_stretch(region, 0);
        entry->cut_ns[at] = batches->closed_ns;
    }
    entry->tallied[at].units += record->value;
    if (record->text && *record->text)
        entry->tallied[at].unit = g_intern_string(record->text);
}

static void count_span(JmBatches *batches, const JmRecord *record) {
    const Entry *entry = last_entry(batches);
    if (++batches->spans < SPANS_IN_A_PIECE)
        return;
    if (batches->region && g_strcmp0(record->name, batches->region) == 0)
        cut(batches, BENCHED, batches->region, record->time_ns);
    for (int i = 0; !batches->region && i < MIN(entry->count, MOST_COUNTING); i++)
        cut(batches, i, entry->tallied[i].region, record->time_ns);
}

gboolean jm_batches_is_closing(const JmBatches *batches, const JmRecord *record) {
    return record->type == JM_RECORD_IDLE && batches->all->len > 1;
}

static void add_closing(JmBatches *batches, const JmRecord *record) {
    if (batches->is_closing_stale) {
        jm_journal_clear(&batches->closing);
        jm_journal_init(&batches->closing);
    }
    batches->is_closing_stale = FALSE;
    jm_journal_add(&batches->closing, record);
}

void jm_batches_add(JmBatches *batches, const JmRecord *record) {
    if (record->type == JM_RECORD_BATCH)
        close_batch(batches, record);
    else if (record->type == JM_RECORD_TALLY)
        add_tally(batches, record);
    else if (record->type == JM_RECORD_END || record->type == JM_RECORD_BIN)
        count_span(batches, record);
    else if (jm_batches_is_closing(batches, record))
        add_closing(batches, record);

    while (batches->pieces->len > 0) {
        const Piece *piece = (Piece *)batches->pieces->data;
        if (record->time_ns - FINAL_AFTER_NS < piece->to_ns)
            break;
        Entry *entry = &g_array_index(batches->all, Entry, piece->entry);
        read_piece(batches->ledger, piece,
                   piece->stretch == BENCHED ? &entry->batch.benched
                                             : &entry->tallied[piece->stretch]);
        g_array_remove_index(batches->pieces, 0);
    }
}

static JmStretch copy_of(JmStretch stretch) {
    stretch.totals = g_array_append_vals(new_array(sizeof(JmTotal), NULL), stretch.totals->data,
                                         stretch.totals->len);
    return stretch;
}

GArray *jm_batches_list(const JmBatches *batches, gboolean with_counting) {
    GArray *list = new_array(sizeof(JmBatch), clear_batch);
    for (guint i = 0; i + 1 < batches->all->len; i++) {
        const Entry *entry = &g_array_index(batches->all, Entry, i);
        JmBatch batch = entry->batch;
        batch.benched = copy_of(batch.benched);
        if (with_counting && entry->chosen != BENCHED)
            batch.counting = copy_of(entry->tallied[entry->chosen]);
        g_array_append_val(list, batch);
    }
    for (guint i = 0; i < batches->pieces->len; i++) {
        const Piece *piece = &g_array_index(batches->pieces, Piece, i);
        if (piece->entry >= list->len)
            continue;
        JmBatch *batch = &g_array_index(list, JmBatch, piece->entry);
        if (piece->stretch == BENCHED)
            read_piece(batches->ledger, piece, &batch->benched);
        else if (with_counting &&
                 piece->stretch == g_array_index(batches->all, Entry, piece->entry).chosen)
            read_piece(batches->ledger, piece, &batch->counting);
    }
    return list;
}

const JmJournal *jm_batches_closing(const JmBatches *batches) {
    return &batches->closing;
}
