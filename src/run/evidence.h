/* All that a trace has given so far, and what it says of one sensor at a time. */
#pragma once

#include "energy/ledger.h"
#include "figure/figure.h"
#include "run/journal.h"

typedef struct {
    const JmLedger *ledger;
    const JmBalance *balance;
    const JmJournal *journal;
} JmEvidence;

const JmSensorInfo *jm_evidence_sensor(const JmEvidence *evidence, int sensor);

/* Whether it counts joules and saw some of the run. */
gboolean jm_evidence_is_readable(const JmEvidence *evidence, int sensor);

/* The clock of this role that saw some of the run, or JM_NO_SENSOR. */
int jm_evidence_clock(const JmEvidence *evidence, JmRole role);

/* The sensor's name, made distinct from the others'. */
char *jm_evidence_label(const JmEvidence *evidence, int sensor);

/* Intervals are added end to end. */
void jm_total_add(JmTotal *sum, JmTotal part);

gboolean jm_total_has_gap(const JmTotal *total);

/* What the sensor saw of the region: a lower bound if it missed some, missing if it missed all. */
JmFigure jm_evidence_energy(const JmEvidence *evidence, int sensor, const JmRegionBalance *region);

/* Mean watts over the time that the sensor saw. */
JmFigure jm_evidence_power(const JmEvidence *evidence, int sensor, const JmRegionBalance *region);

/* The baseline of the kind asked for, or else of the other kind; NULL if there is neither. */
const JmIdle *jm_evidence_baseline(const JmEvidence *evidence, int sensor, gboolean loaded);

/* That baseline in watts. */
JmFigure jm_evidence_idle(const JmEvidence *evidence, int sensor, gboolean loaded);

JmFigure jm_evidence_above_idle(const JmEvidence *evidence, int sensor,
                                const JmRegionBalance *region);
