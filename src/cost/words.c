#include "cost/words.h"

#include "figure/digits.h"
#include "figure/note.h"
#include "model/size.h"

#include <math.h>

static const char *interned(char *text) {
    const char *kept = g_intern_string(text);
    g_free(text);
    return kept;
}

void jm_words_note(json_t *notes, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) note = jm_note_new(code, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_equal(json_array_get(notes, i), note))
            return;
    json_array_append(notes, note);
}

const char *jm_words_plural(const char *unit) {
    int length = (int)strlen(unit);
    if (length < 2 || unit[length - 1] == 's')
        return g_intern_string(unit);
    if (unit[length - 1] == 'y' && !strchr("aeiou", unit[length - 2]))
        return interned(g_strdup_printf("%.*sies", length - 1, unit));
    gboolean hisses = g_regex_match_simple("([nrt]ch|sh|x)$", unit, 0, 0);
    return interned(g_strconcat(unit, hisses ? "es" : "s", NULL));
}

/* A symbol such as MB or km has no plural, nor has "token per user" at its end. */
const char *jm_words_units(double count, const char *unit) {
    return count != 1 && g_regex_match_simple("^(\\w+[ -])?[a-z]{3,}$", unit, 0, 0)
               ? jm_words_plural(unit)
               : unit;
}

/* Whole numbers from 100 on, with no more digits than the margin leaves. */
static const char *number(double value, double margin) {
    if (value < 100 || value >= 1e15)
        return interned(g_strdup_printf("%.3g", value));
    double digits = margin >= 10 ? floor(log10(fmin(margin, value))) - 1 : 0;
    double step = pow(10, fmax(digits, floor(log10(value)) - 3));
    return interned(jm_count_text(round(value / step) * step));
}

const char *jm_words_count(JmFigure count) {
    double margin = jm_figure_margin(count);
    const char *value = number(count.value, margin), *low = number(count.low, margin);
    if (jm_figure_is_missing(count))
        return jm_words_figure(count);
    if (isinf(count.low))
        return interned(g_strdup_printf("%s (unbounded)", value));
    if (jm_figure_is_lower_bound(count))
        return interned(g_strdup_printf("%s (%s or more)", value, low));
    if (count.unrepeatable)
        return interned(g_strdup_printf("%s to %s", low, number(count.high, margin)));
    if (margin <= 0.005 * fabs(count.value))
        return value;
    return interned(g_strdup_printf("%s (%s to %s)", value, low, number(count.high, margin)));
}

const char *jm_words_figure(JmFigure figure) {
    return interned(jm_figure_text(figure));
}

const char *jm_words_accounting(const char *key) {
    return g_str_equal(key, "total") ? "total energy" : "energy above idle";
}

/* Single runs have only the sensor's resolution for an interval. Runs differ by more than a narrow
 * one, which would read as certainty. */
static gboolean is_too_narrow(const json_t *breakeven, JmFigure count) {
    return json_is_true(json_object_get(breakeven, "single_runs")) && count.value > 0 &&
           jm_figure_margin(count) < 0.1 * count.value;
}

const char *jm_words_crossing_value(const json_t *breakeven, JmFigure count) {
    if (!is_too_narrow(breakeven, count))
        return number(count.value, jm_figure_margin(count));
    double step = pow(10, floor(log10(count.value)) - 1);
    return number(round(count.value / step) * step, 0);
}

const char *jm_words_crossing(const json_t *breakeven, JmFigure count) {
    if (!is_too_narrow(breakeven, count))
        return jm_words_count(count);
    return interned(g_strconcat("about ", jm_words_crossing_value(breakeven, count), NULL));
}
