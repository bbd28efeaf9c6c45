#include "study/outcome.h"

#include "cost/scenario.h"
#include "figure/error.h"
#include "findings/ladder.h"
#include "study/cells.h"
#include "study/panel.h"
#include "trace/redact.h"

/* A cell is one line of results: its repeats stand for its single run. */
static GStrv reported_folders(const JmStudy *study) {
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (guint i = 0; i < study->cells->len; i++) {
        JmStep *const *steps = ((const JmStudyCell *)study->cells->pdata[i])->steps;
        gboolean is_repeated = steps[JM_STEP_BENCH] && steps[JM_STEP_BENCH]->folder;
        for (int kind = is_repeated ? JM_STEP_RUN + 1 : 0; kind < JM_STEP_KINDS; kind++)
            if (steps[kind] && steps[kind]->folder)
                g_strv_builder_add(folders, steps[kind]->folder);
    }
    return g_strv_builder_end(folders);
}

static void climb(const JmStudy *study, JmFindings *findings) {
    const JmStudyCell *first = study->cells->pdata[0];
    gboolean are_commands = first->steps[JM_STEP_RUN] != NULL;
    JmLadderQuery query = {.metric = are_commands ? study->metric : NULL,
                           .lower_is_better = study->lower_is_better,
                           .region = study->region,
                           .accounting = jm_scenario_accounting(study->scenario),
                           .memory_bytes = study->memory_bytes > 0 ? &study->memory_bytes : NULL};
    g_autoptr(GError) error = NULL;
    if (!jm_findings_climb(findings, query, &error))
        json_array_append_new(findings->refusals, jm_json_text(error->message));
}

static const char *status_of(const JmStudy *study) {
    const char *status = "complete";
    for (guint i = 0; i < study->steps->len; i++) {
        const JmStep *step = study->steps->pdata[i];
        if (step->failure)
            return "failed";
        status = step->folder ? status : "interrupted";
    }
    return status;
}

static gboolean has_added_estimates(const json_t *cells) {
    for (size_t i = 0; i < json_array_size(cells); i++)
        if (json_object_get(json_array_get(cells, i), "measured"))
            return TRUE;
    return FALSE;
}

JmFindings *jm_study_outcome(const JmStudy *study, const char *root, const JmAccounting *accounting,
                             json_t **result, GError **error) {
    json_t *costs = json_array(), *refusals = json_array();
    json_t *cells = jm_study_cells(study, accounting, costs, refusals);
    json_t *metric = !study->metric ? json_null()
                                    : json_pack("{ss ss}", "name", study->metric, "better",
                                                study->lower_is_better ? "lower" : "higher");
    *result =
        json_pack("{si ss ss ss? ss? ss? so so so so sO so so}", "format", JM_FORMAT, "kind",
                  "study", "status", status_of(study), "title", study->title, "note", study->note,
                  "region", study->region, "metric", metric, "repeatability",
                  jm_study_repeatability(cells), "panel", jm_study_panel(study, cells), "cells",
                  cells, "scenario", study->scenario, "costs", costs, "refusals", refusals);
    const JmStudyCell *first = study->cells->pdata[0];
    json_object_set_new(*result, "servers", json_boolean(first->steps[JM_STEP_LLM]));
    json_object_set_new(*result, "estimates_added", json_boolean(has_added_estimates(cells)));
    jm_redact_json(*result);
    /* So that a region has one figure throughout the report. */
    const JmAccounting levelled = {.with_estimates = TRUE};
    if (has_added_estimates(cells) && jm_study_has_matrix(study))
        accounting = &levelled;
    g_auto(GStrv) folders = reported_folders(study);
    if (!*folders) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "no step is finished, so there is no report");
        return NULL;
    }
    JmFindings *findings = jm_findings_load(root, (const char *const *)folders, accounting, error);
    if (!findings)
        return NULL;
    if (jm_study_has_matrix(study)) {
        /* They set every cell against the very first, whatever its data. */
        json_array_clear(findings->comparisons);
        json_array_clear(findings->refusals);
    } else if (study->metric) {
        climb(study, findings);
    }
    json_object_update(findings->scenario, study->scenario);
    json_array_extend(findings->costs, costs);
    json_array_extend(findings->refusals, refusals);
    json_object_set(*result, "comparisons", findings->comparisons);
    json_object_set_new(*result, "ladder",
                        findings->ladder ? json_incref(findings->ladder) : json_null());
    return findings;
}
