/* The result of jm_compare for people. */
#pragma once

#include "report/table.h"

/* Each comparison's verdict in a few sentences, and then the notes, each once. */
void jm_comparisons_append_text(GString *out, const json_t *result, JmTextStyle style);

/* Two rows for each comparison: total, and above idle. */
JmTable *jm_comparisons_table(const json_t *result);

/* The verdict of one entry of "comparisons", as a sentence. */
char *jm_comparison_headline(const json_t *comparison);

/* "1.052 (1.044 to 1.060)": enough decimals to tell the ends from each other. */
char *jm_ratio_text(JmFigure ratio, gboolean with_interval);

/* What these entries compare, each kind once: "energy per forecast in 'predict'". */
char *jm_comparisons_measures(const json_t *comparisons);
