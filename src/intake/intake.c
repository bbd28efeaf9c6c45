#include "intake/intake.h"

#include "intake/metrics.h"
#include "intake/pairer.h"
#include "intake/standby.h"
#include "os/shared_file.h"
#include "trace/redact.h"

/* A writer can lose the CPU between reading the clock and publishing its mark. */
#define HOLD_NS (100 * JM_NS_PER_MS)
/* A flood is held back for less long, which bounds its memory. */
enum { MAX_HELD_BYTES = 1 << 20, FLOOD_BYTES = MAX_HELD_BYTES / 2, SHOWN_NAME_BYTES = 40 };
/* What 10,000 marks a second leave held back. At that rate the file lasts ten seconds. */
enum { DENSE_BYTES = 32 << 10 };

struct JmIntake {
    JmSharedFile *shared;
    JmCollector collector;
    JmStandby *standby; /* NULL until marks are dense */
    JmMarkQueue *queue;
    JmMarkNotes *notes;
    JmPairer *pairer;
    JmMetricGate *metrics;
    GString *name, *text; /* of the mark at hand */
    GHashTable
        *redacted;      /* by name: the patterns take twenty times as long as the rest of a mark */
    int64_t settled_ns; /* no record may be earlier than this any more */
};

JmIntake *jm_intake_new(JmSink sink, GError **error) {
    JmSharedFile *shared = jm_os_shared_file_new(sizeof(JmMarksFile), error);
    if (!shared)
        return NULL;
    JmIntake *intake = g_new0(JmIntake, 1);
    intake->shared = shared;
    intake->queue = jm_mark_queue_new();
    intake->notes = jm_mark_notes_new(sink);
    intake->pairer = jm_pairer_new(sink, intake->notes);
    intake->metrics = jm_metric_gate_new(sink, intake->notes);
    intake->name = g_string_new(NULL);
    intake->text = g_string_new(NULL);
    intake->redacted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    jm_collector_init(&intake->collector, jm_os_shared_file_memory(shared), intake->queue,
                      intake->notes);
    return intake;
}

void jm_intake_free(JmIntake *intake) {
    if (!intake)
        return;
    g_clear_pointer(&intake->standby, jm_standby_free);
    intake->collector.file->is_closed = true;
    jm_os_shared_file_free(intake->shared);
    g_string_free(intake->name, TRUE);
    g_string_free(intake->text, TRUE);
    g_hash_table_unref(intake->redacted);
    jm_metric_gate_free(intake->metrics);
    jm_pairer_free(intake->pairer);
    jm_mark_notes_free(intake->notes);
    jm_mark_queue_free(intake->queue);
    g_free(intake);
}

const char *jm_intake_path(const JmIntake *intake) {
    return jm_os_shared_file_path(intake->shared);
}

int64_t jm_intake_latest_mark_ns(const JmIntake *intake) {
    int64_t latest_ns = intake->collector.file->latest_ns;
    int64_t now_ns = jm_os_now_ns();
    return CLAMP(latest_ns, 0, now_ns);
}

static const char *as_utf8(GString *buffer, const char *bytes, int length) {
    if (g_utf8_validate_len(bytes, length, NULL))
        return g_string_append_len(g_string_truncate(buffer, 0), bytes, length)->str;
    g_autofree char *valid = g_utf8_make_valid(bytes, length);
    return g_string_assign(buffer, valid)->str;
}

/* As jm_redact_name, but the table owns the result. */
static const char *redact_once(GHashTable *known, const char *name) {
    char *redacted = g_hash_table_size(known) ? g_hash_table_lookup(known, name) : NULL;
    if (redacted || !(redacted = jm_redact_name(name)))
        return redacted;
    if (g_hash_table_size(known) > JM_MAX_REGIONS)
        g_hash_table_remove_all(known);
    g_hash_table_insert(known, g_strdup(name), redacted);
    return redacted;
}

static const char *as_stored(JmIntake *intake, GString *buffer, const char *bytes, int length) {
    const char *redacted = redact_once(intake->redacted, as_utf8(buffer, bytes, length));
    return (redacted ? g_string_assign(buffer, redacted) : buffer)->str;
}

static void note_overlong(JmIntake *intake, const JmMark *mark) {
    /* Redacted first: half a key would no longer be recognised as one. */
    g_autofree char *name =
        g_strdup(as_stored(intake, intake->name, mark->name, mark->name_length));
    size_t length = strlen(name);
    as_utf8(intake->name, name, MIN(length, SHOWN_NAME_BYTES));
    if (length > SHOWN_NAME_BYTES)
        g_string_append(intake->name, "...");
    jm_mark_notes_add(intake->notes, JM_FAULT_LONG_NAME, intake->name->str, 1);
}

static void dispatch(JmIntake *intake, const JmMark *mark, int64_t time_ns) {
    const char *name = as_stored(intake, intake->name, mark->name, mark->name_length);
    const char *text =
        mark->text_length ? as_stored(intake, intake->text, mark->text, mark->text_length) : "";
    if (mark->type == JM_MARK_BEGIN)
        jm_pairer_begin(intake->pairer, time_ns, name);
    else if (mark->type == JM_MARK_END)
        jm_pairer_end(intake->pairer, time_ns, name, mark->value);
    else if (mark->type == JM_MARK_METRIC)
        jm_metric_gate_put(intake->metrics, time_ns, name, text, mark->value);
    else if (mark->type == JM_MARK_UNIT && *text)
        jm_pairer_unit(intake->pairer, time_ns, name, text);
    else if (mark->type == JM_MARK_LOSS && mark->value >= INT32_MIN && mark->value <= INT32_MAX)
        jm_pairer_mend(intake->pairer, time_ns, name, (int64_t)mark->value);
}

/* Passes on the marks up to until_ns, or as many of them as leave keep_bytes in the queue. */
static void release(JmIntake *intake, int64_t until_ns, size_t keep_bytes) {
    JmMark mark;
    while (jm_mark_queue_bytes(intake->queue) > keep_bytes &&
           jm_mark_queue_pop(intake->queue, until_ns, &mark)) {
        intake->settled_ns = MAX(intake->settled_ns, mark.time_ns);
        if (mark.name_length == 0)
            jm_mark_notes_add(intake->notes, JM_FAULT_EMPTY_NAME, NULL, 1);
        else if (mark.is_cut)
            note_overlong(intake, &mark);
        else
            dispatch(intake, &mark, intake->settled_ns);
    }
}

static void settle(JmIntake *intake, int64_t time_ns) {
    release(intake, time_ns, 0);
    intake->settled_ns = MAX(intake->settled_ns, time_ns);
}

static int64_t drain_interval_ns(const JmIntake *intake, int64_t now_ns) {
    size_t held_bytes = jm_mark_queue_bytes(intake->queue);
    if (held_bytes > FLOOD_BYTES)
        return 10 * JM_NS_PER_MS;
    gboolean is_quiet = jm_intake_latest_mark_ns(intake) < now_ns - JM_NS_PER_S;
    return (is_quiet && !held_bytes ? 100 : 50) * JM_NS_PER_MS;
}

void jm_intake_stand_by(JmIntake *intake) {
    if (!intake->standby && jm_mark_queue_bytes(intake->queue) > DENSE_BYTES)
        intake->standby = jm_standby_new(&intake->collector);
}

static void collect(JmIntake *intake, int64_t now_ns) {
    if (intake->standby)
        jm_standby_collect(intake->standby, now_ns);
    else
        jm_collector_collect(&intake->collector, now_ns);
}

int64_t jm_intake_drain(JmIntake *intake, int64_t now_ns) {
    collect(intake, now_ns);
    settle(intake, now_ns - HOLD_NS);
    /* Never past now_ns: a later end may have been collected without its begin. */
    release(intake, now_ns, MAX_HELD_BYTES);
    jm_pairer_advance(intake->pairer, intake->settled_ns);
    jm_mark_notes_update(intake->notes, now_ns);
    return drain_interval_ns(intake, now_ns);
}

void jm_intake_flush(JmIntake *intake, int64_t time_ns) {
    collect(intake, time_ns);
    settle(intake, time_ns);
    jm_pairer_flush(intake->pairer);
    jm_mark_notes_flush(intake->notes, time_ns);
}

void jm_intake_turn_over(JmIntake *intake, int64_t time_ns, const char *region) {
    jm_intake_flush(intake, time_ns);
    jm_pairer_end_all(intake->pairer, intake->settled_ns);
    if (region)
        jm_pairer_begin(intake->pairer, intake->settled_ns, region);
    jm_pairer_flush(intake->pairer);
    jm_metric_gate_renew(intake->metrics);
}
