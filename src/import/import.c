#include "import/format.h"

#include "figure/error.h"
#include "model/precision.h"
#include "stats/proportion.h"
#include "trace/redact.h"

#include <math.h>

/* The more particular first. */
static const JmImportFormat *const FORMATS[] = {
    &jm_lm_eval_format,    &jm_codecarbon_format, &jm_zeus_format, &jm_energibridge_format,
    &jm_nvidia_smi_format, &jm_typed_rows_format, &jm_watts_format};

json_t *jm_import_origin(const JmImport *import, const char *identity, double reach) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return json_pack("{ss ss ss# so}", "format", import->format->name, "file", import->file, "key",
                     digest, 32, "reach", jm_json_number(reach));
}

json_t *jm_import_name(const JmImport *import, const json_t *earlier, const char *own) {
    const char *given = import->options->name;
    g_autofree char *name = jm_redact_label(given ? given : jm_json_get_text(earlier, "name", own));
    return json_string(name);
}

void jm_import_add(JmImport *import, json_t *run, const char *identity, double reach) {
    json_t *provenance = json_object_get(run, "provenance");
    json_t *origin = jm_import_origin(import, identity, reach);
    json_object_set_new(provenance, "import", origin);
    if (import->options->machine && !json_object_get(provenance, "host"))
        json_object_set_new(provenance, "host", jm_json_text(import->options->machine));
    const json_t *same = jm_shelf_with_key(import->shelf, jm_json_get_text(origin, "key", ""));
    json_t *earlier = json_array_get(same, 0);
    json_object_set_new(run, "name",
                        jm_import_name(import, earlier, jm_json_get_text(run, "name", "")));
    jm_redact_json(run); /* as the earlier one was, to which it is compared */
    jm_shelf_add(import->shelf, run, earlier, NULL);
}

const char *jm_import_precision(const char *text) {
    const char *dot = text ? strchr(text, '.') : NULL;
    const JmPrecision *known = text ? jm_precision_named(dot ? dot + 1 : text) : NULL;
    return known ? known->name : text;
}

JmFigure jm_import_accuracy(JmKind kind, double share, double count, const char *source) {
    JmFigure accuracy = jm_figure_new(kind, share, "1", source);
    if (!(count >= 1 && count <= G_MAXINT && share >= 0 && share <= 1))
        return accuracy;
    JmInterval interval = jm_wilson((int)round(share * (int)count), (int)count);
    return jm_figure_within(accuracy, interval.low, interval.high);
}

static gboolean check_options(const JmImport *import, GError **error) {
    const JmImportOptions *given = import->options;
    const struct {
        const char *name;
        gboolean is_given;
    } options[] = {{"--boundary", given->boundary != 0},    {"--column", given->column != NULL},
                   {"--during", given->during != NULL},     {"--marks", given->marks != NULL},
                   {"--task", given->task != NULL},         {"--metric", given->metric != NULL},
                   {"--turns", !isnan(given->turns)},       {"--gpu", given->gpu != NULL},
                   {"--idle-watts", !isnan(given->idle_w)}, {"--pue", !isnan(given->pue)},
                   {"--window", !isnan(given->window_s)}};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i].is_given && !strstr(import->format->options, options[i].name)) {
            g_set_error(error, JM_ERROR, JM_ERROR_USAGE,
                        "%s does not apply to %s, whose format is '%s'", options[i].name,
                        import->file, import->format->name);
            return FALSE;
        }
    return TRUE;
}

gboolean jm_import(JmLines *lines, const char *path, const JmImportOptions *options, JmShelf *shelf,
                   GError **error) {
    g_autofree char *file = g_filename_display_basename(path);
    g_autoptr(JmSheet) sheet = jm_sheet_new(lines, error);
    if (!sheet)
        return FALSE;
    JmImport import = {NULL, options, file, sheet, lines, shelf};
    if (options->header && !jm_sheet_name_columns(sheet, options->header))
        return jm_import_fail(&import, error, "no row has as many cells as --header has names");
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        import.format = FORMATS[i];
        if (import.format->recognise(&import))
            return check_options(&import, error) && import.format->read(&import, error);
    }
    return jm_import_fail(&import, error,
                          "no row is the header of a known format. A log needs the columns 'time' "
                          "and 'watts' (--column names another), and typed rows 'name' and 'watts' "
                          "or 'joules'. If the file has no header, --header NAME,... supplies one");
}
