/* Any table of time and watts. Zeus's log of power, with a column for each GPU, is one. */
#include "import/power_log.h"

static const char TIME[] =
    "time|timestamp|datetime|elapsed|elapsed time|seconds|t|ts|unix time|epoch|last changed|date";
static const char POWER[] =
    "watts|power|W|watt|active power|apower|power draw|gpu power|cpu power|gpu0";

static char *power_name(const JmImport *import) {
    return import->options->column ? g_strdup(import->options->column)
                                   : jm_measure_name(POWER, JM_MEASURE_POWER);
}

static gboolean recognise(JmImport *import) {
    g_autofree char *time = jm_measure_name(TIME, JM_MEASURE_TIME), *power = power_name(import);
    return jm_sheet_find_header(import->sheet, (const char *[]){time, power, NULL});
}

static gboolean matches(const char *heading, const char *pattern) {
    return g_regex_match_simple(pattern, heading, G_REGEX_CASELESS, 0);
}

/* Active power, or a Shelly plug's "apower", is a term of the mains. */
static JmBoundary boundary_of(const char *heading) {
    return matches(heading, "^gpu")                           ? JM_BOUNDARY_GPU_BOARD
           : matches(heading, "^cpu")                         ? JM_BOUNDARY_CPU_PACKAGE
           : matches(heading, "^(wall|apower|active.?power)") ? JM_BOUNDARY_WALL
                                                              : JM_BOUNDARY_UNSTATED;
}

static gboolean add_column(JmImport *import, JmLogLayout *layout, int index, GError **error) {
    const char *heading = jm_sheet_headings(import->sheet)[index];
    JmLogColumn *column = &layout->columns[layout->count++];
    *column = (JmLogColumn){.name = heading, .boundary = import->options->boundary};
    if (column->boundary & (column->boundary - 1))
        return jm_import_fail(import, error, "a column of watts has one --boundary");
    if (!column->boundary)
        column->boundary = boundary_of(heading);
    if (column->boundary == JM_BOUNDARY_UNSTATED)
        layout->note = "The log does not say what hardware it metered, so it compares only with "
                       "others that do not. Import it again with --boundary, such as wall.";
    return jm_measure_at(import->sheet, index, JM_MEASURE_POWER, &column->measure, error);
}

static gboolean read_watts(JmImport *import, GError **error) {
    g_autofree char *time = jm_measure_name(TIME, JM_MEASURE_TIME), *power = power_name(import);
    JmLogLayout layout = JM_LOG_LAYOUT_INIT;
    int first;
    if (!jm_sheet_column(import->sheet, time, &layout.time, error) ||
        !jm_sheet_column(import->sheet, "device|entity id|sensor|gpu|meter|plug", &layout.device,
                         error) ||
        !jm_sheet_column(import->sheet, power, &first, error) ||
        !add_column(import, &layout, first, error))
        return FALSE;
    layout.device = layout.device == first ? -1 : layout.device;
    /* Columns that name their hardware are parts, and add up. */
    static const char PART[] = "^(gpu ?[0-9]+|[cg]pu[ _]?power)[ _([]*([mk]?w|watts)?[])]?$";
    const char *const *headings = jm_sheet_headings(import->sheet);
    gboolean has_parts = !import->options->column && matches(headings[first], PART);
    for (int i = 0; has_parts && headings[i] && layout.count <= JM_LOG_MOST_COLUMNS; i++)
        if (i != first && matches(headings[i], PART) && !add_column(import, &layout, i, error))
            return FALSE;
    return jm_power_log_read(import, &layout, error);
}

const JmImportFormat jm_watts_format = {"watts", JM_LOG_OPTIONS " --boundary --column", recognise,
                                        read_watts};
