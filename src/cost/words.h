/* What the cost model's sentences are made of. */
#pragma once

#include "figure/figure.h"

/* Appends {"code", "text"}, unless the list holds that already. */
void jm_words_note(json_t *notes, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* "forecasts", "queries". Interned. */
const char *jm_words_plural(const char *unit);

/* The unit as it stands after this count. */
const char *jm_words_units(double count, const char *unit);

/* A count as people read it, with its interval if that matters: "4,041", "168 (150 to 190)",
 * "12.5 (8 or more)". Interned. */
const char *jm_words_count(JmFigure count);

/* jm_figure_text, interned. */
const char *jm_words_figure(JmFigure figure);

/* "total energy" or "energy above idle", for the key "total" or "above_idle". */
const char *jm_words_accounting(const char *key);

/* The uses or days of this break-even as jm_words_count has them, or "about 2,800" where single
 * runs give too narrow an interval. The second is the number alone, rounded alike. */
const char *jm_words_crossing(const json_t *breakeven, JmFigure count);
const char *jm_words_crossing_value(const json_t *breakeven, JmFigure count);
