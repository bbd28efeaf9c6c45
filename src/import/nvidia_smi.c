/* nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -lms 100 */
#include "import/power_log.h"

#include "os/clock.h"
#include "sensor/nvml_facts.h"
#include "sheet/stamp.h"

#include <math.h>

enum { PLAIN, MEAN, INSTANT, FIELDS };
static const char *const FIELD_NAMES[FIELDS] = {"power.draw", "power.draw.average",
                                                "power.draw.instant"};

/* On these cards power.draw is a snapshot. From Ampere on, the A100 and A30 apart, it is a mean. */
static const char SNAPSHOT_CARDS[] =
    "Tesla|GTX|TITAN|Quadro|RTX 20[678]0|\\b(A100|A800|A30|V100|T4)\\b";

/* A mean over a second moves by less than this in a tenth of one, even with a tick missed. */
static const double LEAP_W = 200;

/* Nor can it go from one level to another at once, unless bursts come exactly a second apart. A
 * level lasts longer than the mean's window, and a step is more than a card wanders at idle. */
#define LEVEL_NS (1500 * JM_NS_PER_MS)
#define STEP_NS (300 * JM_NS_PER_MS)
static const double LEAST_STEP_W = 20;

enum { SURVEYED_ROWS = 2000 };
/* Whoever logs faster than this is after short changes, which a mean over a second hides. */
#define DENSE_STEP_NS (50 * JM_NS_PER_MS)

typedef struct {
    gboolean has_values[FIELDS];
    gboolean is_snapshot_card, takes_turns;
    int64_t step_ns; /* of the first device */
} Survey;

static gboolean recognise(JmImport *import) {
    /* Punctuation does not count in a name, and a plug's log may have a "power draw" too. */
    const char *names[] = {"timestamp", "power.draw|power.draw.average|power.draw.instant", NULL};
    if (!jm_sheet_find_header(import->sheet, names))
        return FALSE;
    for (const char *const *heading = jm_sheet_headings(import->sheet); *heading; heading++)
        if (!g_ascii_strncasecmp(*heading, "power.", strlen("power.")))
            return TRUE;
    return FALSE;
}

/* Rows of several GPUs come in bursts, each a few milliseconds after the other. */
static gboolean come_in_bursts(const int64_t *times_ns, int count) {
    int brief = 0;
    for (int i = 1; i < count; i++)
        brief +=
            times_ns[i] - times_ns[i - 1] < (times_ns[count - 1] - times_ns[0]) / (count - 1) / 2;
    return 5 * brief >= 2 * count && count - brief > 1;
}

static gboolean has_leap(const int64_t *times_ns, const double *powers_w, int count) {
    for (int i = 1; i < count; i++)
        if (fabs(powers_w[i] - powers_w[i - 1]) >
            LEAP_W * fmax(1, 10.0 * (double)(times_ns[i] - times_ns[i - 1]) / JM_NS_PER_S))
            return TRUE;
    return FALSE;
}

/* Whether the readings stay near that of row `at` for a level's length, going that way from it. */
static gboolean holds(const int64_t *times_ns, const double *powers_w, int count, int at, int way,
                      double within_w) {
    for (int i = at; i >= 0 && i < count && fabs(powers_w[i] - powers_w[at]) < within_w; i += way)
        if (way * (times_ns[i] - times_ns[at]) >= LEVEL_NS)
            return TRUE;
    return FALSE;
}

static gboolean has_step(const int64_t *times_ns, const double *powers_w, int count) {
    for (int i = 1; i < count; i++) {
        double step_w = fabs(powers_w[i] - powers_w[i - 1]);
        if (step_w > LEAST_STEP_W && times_ns[i] - times_ns[i - 1] < STEP_NS &&
            holds(times_ns, powers_w, count, i - 1, -1, step_w / 2) &&
            holds(times_ns, powers_w, count, i, 1, step_w / 2))
            return TRUE;
    }
    return FALSE;
}

/* Looks at the first rows. What is wrong with them is reported when they are read. */
static Survey survey(JmImport *import, const JmLogLayout *layout, const JmMeasure *fields) {
    Survey found = {0};
    g_autoptr(JmSheet) head = jm_sheet_head(import->sheet);
    g_autofree char *device = NULL;
    JmStamps stamps;
    int64_t times_ns[SURVEYED_ROWS];
    double powers_w[FIELDS][SURVEYED_ROWS];
    int count = 0;
    if (!jm_stamps_init(&stamps, import->sheet, layout->time, import->options->dates, NULL))
        return found;
    for (int row = 0; count < SURVEYED_ROWS && jm_sheet_next(head, NULL) &&
                      jm_stamps_read(&stamps, head, &times_ns[count], NULL);
         row++) {
        for (int i = 0; i < FIELDS; i++)
            found.has_values[i] |= jm_measure_read(head, &fields[i], &powers_w[i][count], NULL) &&
                                   !isnan(powers_w[i][count]);
        if (!device) {
            device = g_strdup(jm_sheet_text(head, layout->device));
            found.is_snapshot_card = g_regex_match_simple(
                SNAPSHOT_CARDS, jm_sheet_text(head, layout->device_name), G_REGEX_CASELESS, 0);
        }
        count +=
            row % layout->turns == 0 && g_str_equal(device, jm_sheet_text(head, layout->device));
    }
    /* The cards whose power.draw is a mean are those that have power.draw.average. */
    found.is_snapshot_card |= (fields[MEAN].column >= 0 && !found.has_values[MEAN]) ||
                              has_leap(times_ns, powers_w[PLAIN], count) ||
                              has_step(times_ns, powers_w[PLAIN], count);
    found.step_ns = count > 1 ? (times_ns[count - 1] - times_ns[0]) / (count - 1) : 0;
    found.takes_turns = layout->device < 0 && come_in_bursts(times_ns, count);
    return found;
}

/* A mean comes first: it is late by a known time, but it misses no energy. */
static int choose_field(const Survey *found, const JmMeasure *fields) {
    if (found->has_values[INSTANT] && found->step_ns < DENSE_STEP_NS)
        return INSTANT;
    static const int ORDER[FIELDS] = {MEAN, PLAIN, INSTANT};
    for (int i = 0; i < 2 * FIELDS; i++)
        if (i < FIELDS ? found->has_values[ORDER[i]] : fields[ORDER[i - FIELDS]].column >= 0)
            return ORDER[i % FIELDS];
    return PLAIN;
}

static gboolean choose_column(JmImport *import, const Survey *found, const JmMeasure *fields,
                              JmLogLayout *layout, GError **error) {
    const char *named = import->options->column;
    JmMeasure measure = fields[choose_field(found, fields)];
    if (named && !jm_measure_find(import->sheet, named, JM_MEASURE_POWER, &measure, error))
        return FALSE;
    if (measure.column < 0)
        return jm_import_fail(import, error, "it has no column '%s'", named);
    g_autofree char *heading =
        g_ascii_strdown(jm_sheet_headings(import->sheet)[measure.column], -1);
    gboolean is_plain = !strstr(heading, "average") && !strstr(heading, "instant");
    gboolean is_mean = is_plain ? !found->is_snapshot_card : strstr(heading, "average") != NULL;
    layout->columns[layout->count++] =
        jm_log_column_of_gpu(measure, "GPU", is_mean ? JM_NVML_MEAN_WINDOW_S : 0);
    if (g_str_has_prefix(heading, "module"))
        layout->columns[0].boundary = JM_BOUNDARY_MODULE;
    if (is_plain && is_mean && layout->device_name < 0 && !found->has_values[MEAN] &&
        isnan(import->options->window_s))
        layout->note =
            "power.draw was taken as a mean over 1 s, which it is from Ampere on. For an "
            "A100 or an older card, import the log again with --window 0.";
    return TRUE;
}

static gboolean read_log(JmImport *import, GError **error) {
    const JmSheet *sheet = import->sheet;
    JmLogLayout layout = JM_LOG_LAYOUT_INIT;
    if (!jm_sheet_column(sheet, "timestamp", &layout.time, error) ||
        !jm_sheet_column(sheet, "index|uuid|gpu_uuid|pci.bus_id|gpu_bus_id|serial", &layout.device,
                         error) ||
        !jm_sheet_column(sheet, "uuid|gpu_uuid", &layout.device_id, error) ||
        !jm_sheet_column(sheet, "name|gpu_name", &layout.device_name, error))
        return FALSE;
    gboolean turns_given = !isnan(import->options->turns);
    layout.turns = turns_given && layout.device < 0 ? (int)import->options->turns : 1;
    JmMeasure fields[FIELDS];
    for (int i = FIELDS; i-- > 0;) {
        if (!jm_measure_find(sheet, FIELD_NAMES[i], JM_MEASURE_POWER, &fields[i], error))
            return FALSE;
        layout.witness = fields[i].column >= 0 ? fields[i] : layout.witness;
    }
    Survey found = survey(import, &layout, fields);
    if (found.takes_turns && !turns_given)
        return jm_import_fail(import, error,
                              "its rows come in bursts, as from several GPUs, and no "
                              "column tells them apart. Say how many take turns with --turns N, or "
                              "log 'index' too");
    return choose_column(import, &found, fields, &layout, error) &&
           jm_power_log_read(import, &layout, error);
}

const JmImportFormat jm_nvidia_smi_format = {"nvidia-smi", JM_LOG_OPTIONS " --column --gpu --turns",
                                             recognise, read_log};
