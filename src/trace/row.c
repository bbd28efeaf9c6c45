#include "trace/row.h"

#include <csv.h>
#include <math.h>

enum { TAG, TIME, SENSOR, VALUE, SPAN, EXTRA, NAME, COUNT, TEXT, COLUMNS };

/* A cell that a type needs is always written; any other is left empty when it is zero. */
enum { NEEDS_SENSOR = 1, MAY_HAVE_SENSOR = 2, NEEDS_VALUE = 4 };

typedef struct {
    const char *tag; /* one letter for the readings, which are nearly all of a long trace */
    int cells;
    int decimals; /* of value and extra; 0 for as many as a double holds */
} Layout;

static const Layout LAYOUTS[] = {
    [JM_RECORD_FACT] = {"fact"},
    [JM_RECORD_SENSOR] = {"sensor", NEEDS_SENSOR},
    [JM_RECORD_COUNTER] = {"c", NEEDS_SENSOR | NEEDS_VALUE, 6},
    [JM_RECORD_GAUGE] = {"g", NEEDS_SENSOR | NEEDS_VALUE, 3},
    [JM_RECORD_GAP] = {"gap", NEEDS_SENSOR},
    [JM_RECORD_STATE] = {"state", NEEDS_SENSOR | NEEDS_VALUE},
    [JM_RECORD_IDLE] = {"idle", NEEDS_SENSOR | NEEDS_VALUE, 6},
    [JM_RECORD_START] = {"start"},
    [JM_RECORD_BEGIN] = {"begin"},
    [JM_RECORD_END] = {"end"},
    [JM_RECORD_BIN] = {"bin", NEEDS_VALUE, 9},
    [JM_RECORD_TALLY] = {"tally", NEEDS_VALUE},
    [JM_RECORD_METRIC] = {"metric", NEEDS_VALUE},
    [JM_RECORD_NOTE] = {"note", MAY_HAVE_SENSOR},
    [JM_RECORD_STOP] = {"stop"},
    [JM_RECORD_BATCH] = {"batch"},
    [JM_RECORD_USE] = {"use", NEEDS_SENSOR | NEEDS_VALUE, 3},
};

/* About 95 years: beyond any run, and sums of two such times still fit 64 bits. */
#define LONGEST_TIME_S 3e9

/* Appends scaled / 10^decimals with no trailing zeros. */
static void append_decimal(GString *row, int64_t scaled, int decimals) {
    char digits[32];
    char *end = digits + sizeof digits, *at = end;
    uint64_t rest = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
    for (; decimals > 0 && rest % 10 == 0; decimals--)
        rest /= 10;
    for (int place = 0; rest > 0 || place <= decimals; place++, rest /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (scaled < 0)
        *--at = '-';
    g_string_append_len(row, at, end - at);
}

static void append_number(GString *row, double number, int decimals) {
    double scaled = number * pow(10, decimals);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (decimals > 0 && fabs(scaled) < 9e18)
        append_decimal(row, llround(scaled), decimals);
    else
        g_string_append(row, g_ascii_formatd(text, sizeof text, "%.15g", number));
}

/* Writes in octal what would break the line, be trimmed, or start a spreadsheet's formula. */
static void append_text(GString *row, const char *text) {
    gboolean quoted = strpbrk(text, ",\"") != NULL;
    if (quoted)
        g_string_append_c(row, '"');
    for (const char *at = text; *at; at++) {
        if (g_ascii_iscntrl(*at) || *at == '\\' || (at == text && strchr("=+-@ ", *at)) ||
            (*at == ' ' && !at[1]))
            g_string_append_printf(row, "\\%03o", *at);
        else if (*at == '"')
            g_string_append(row, "\"\"");
        else
            g_string_append_c(row, *at);
    }
    if (quoted)
        g_string_append_c(row, '"');
}

void jm_row_append(GString *rows, const JmRecord *record) {
    const Layout *layout = &LAYOUTS[record->type];
    g_string_append(rows, layout->tag);
    append_decimal(g_string_append_c(rows, ','), record->time_ns, 9);
    g_string_append_c(rows, ',');
    if (layout->cells & (NEEDS_SENSOR | MAY_HAVE_SENSOR) && record->sensor != JM_NO_SENSOR)
        append_decimal(rows, record->sensor, 0);
    g_string_append_c(rows, ',');
    if (layout->cells & NEEDS_VALUE)
        append_number(rows, record->value, layout->decimals);
    g_string_append_c(rows, ',');
    if (record->span_ns != 0)
        append_decimal(rows, record->span_ns, 9);
    g_string_append_c(rows, ',');
    if (record->extra != 0)
        append_number(rows, record->extra, layout->decimals);
    append_text(g_string_append_c(rows, ','), record->name ? record->name : "");
    g_string_append_c(rows, ',');
    if (record->count != 0)
        append_decimal(rows, record->count, 0);
    append_text(g_string_append_c(rows, ','), record->text ? record->text : "");
    while (rows->str[rows->len - 1] == ',')
        g_string_truncate(rows, rows->len - 1);
}

struct JmRowParser {
    struct csv_parser csv;
    GString *cells[COLUMNS];
    int cell_count;
};

JmRowParser *jm_row_parser_new(void) {
    JmRowParser *parser = g_new0(JmRowParser, 1);
    csv_init(&parser->csv, CSV_STRICT | CSV_STRICT_FINI);
    for (int column = 0; column < COLUMNS; column++)
        parser->cells[column] = g_string_new(NULL);
    return parser;
}

void jm_row_parser_free(JmRowParser *parser) {
    csv_free(&parser->csv);
    for (int column = 0; column < COLUMNS; column++)
        g_string_free(parser->cells[column], TRUE);
    g_free(parser);
}

static void take_cell(void *bytes, size_t length, void *context) {
    JmRowParser *parser = context;
    if (parser->cell_count < COLUMNS && length > 0)
        g_string_append_len(parser->cells[parser->cell_count], bytes, (gssize)length);
    parser->cell_count++;
}

static gboolean split(JmRowParser *parser, const char *line, size_t length) {
    parser->cell_count = 0;
    for (int column = 0; column < COLUMNS; column++)
        if (parser->cells[column]->len > 0)
            g_string_truncate(parser->cells[column], 0);
    if (csv_parse(&parser->csv, line, length, take_cell, NULL, parser) == length &&
        csv_fini(&parser->csv, take_cell, NULL, parser) == 0)
        return parser->cell_count <= COLUMNS;
    csv_free(&parser->csv); /* libcsv has no other way out of an error */
    csv_init(&parser->csv, CSV_STRICT | CSV_STRICT_FINI);
    return FALSE;
}

static gboolean parse_type(const GString *cell, JmRecordType *type) {
    for (*type = 0; *type < G_N_ELEMENTS(LAYOUTS); ++*type)
        if (*cell->str == *LAYOUTS[*type].tag && g_str_equal(cell->str, LAYOUTS[*type].tag))
            return TRUE;
    return FALSE;
}

/* Nearly every cell is empty or a short decimal. Up to 15 digits and their power of ten are exact
 * as doubles, so their quotient is what strtod gives, in a fraction of its time. */
static gboolean parse_short_decimal(const GString *cell, double *number) {
    int64_t digits = 0, scale = 0;
    if (cell->len > 15)
        return FALSE;
    for (const char *at = cell->str; at < cell->str + cell->len; at++) {
        if (*at == '.' && !scale && at > cell->str) {
            scale = 1;
        } else if (g_ascii_isdigit(*at)) {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        } else {
            return FALSE;
        }
    }
    *number = (double)digits / (double)MAX(scale, 1);
    return TRUE;
}

static gboolean parse_number(const GString *cell, double *number) {
    if (parse_short_decimal(cell, number))
        return TRUE;
    char *end;
    *number = g_ascii_strtod(cell->str, &end);
    return end == cell->str + cell->len;
}

static gboolean parse_time(const GString *cell, int64_t *time_ns) {
    double time_s;
    if (!parse_number(cell, &time_s) || !(fabs(time_s) < LONGEST_TIME_S))
        return FALSE;
    *time_ns = llround(time_s * JM_NS_PER_S);
    return TRUE;
}

static gboolean parse_integer(const GString *cell, int64_t least, int64_t most, int64_t *integer) {
    return cell->len == 0 || g_ascii_string_to_signed(cell->str, 10, least, most, integer, NULL);
}

static gboolean parse_text(GString *cell, const char **text) {
    if (memchr(cell->str, '\\', cell->len)) {
        if (cell->str[cell->len - 1] == '\\' || strlen(cell->str) < cell->len)
            return FALSE;
        g_autofree char *plain = g_strcompress(cell->str);
        g_string_assign(cell, plain);
    }
    *text = cell->str;
    return cell->len == 0 || g_utf8_validate_len(cell->str, cell->len, NULL);
}

gboolean jm_row_parse(JmRowParser *parser, const char *line, size_t length, JmRecord *record) {
    GString **cells = parser->cells;
    *record = (JmRecord){0};
    if (!split(parser, line, length) || !parse_type(cells[TAG], &record->type))
        return FALSE;
    int needs = LAYOUTS[record->type].cells;
    if (cells[TIME]->len == 0 || (needs & NEEDS_SENSOR && cells[SENSOR]->len == 0) ||
        (needs & NEEDS_VALUE && cells[VALUE]->len == 0))
        return FALSE;
    int64_t sensor = needs & MAY_HAVE_SENSOR ? JM_NO_SENSOR : 0;
    if (!parse_integer(cells[SENSOR], 0, JM_MAX_SENSORS - 1, &sensor))
        return FALSE;
    record->sensor = (int)sensor;
    return parse_time(cells[TIME], &record->time_ns) && parse_time(cells[SPAN], &record->span_ns) &&
           parse_number(cells[VALUE], &record->value) &&
           parse_number(cells[EXTRA], &record->extra) &&
           parse_integer(cells[COUNT], 0, INT64_C(1) << 53, &record->count) &&
           parse_text(cells[NAME], &record->name) && parse_text(cells[TEXT], &record->text);
}
