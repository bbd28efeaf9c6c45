/* The energy of a CPU that has no sensor: busy CPU seconds times watts per busy thread. */
#pragma once

#include "run/evidence.h"

typedef struct {
    int clock;          /* the sensor that counts the CPU seconds, or JM_NO_SENSOR */
    gboolean elsewhere; /* the command waited while the machine worked, so that is the machine's */
    double own_cpu_s;   /* the command's own, where the work ran elsewhere */
    JmFigure rating;
    gboolean is_guessed; /* `elsewhere` rests on the loads alone, so the work may be a stranger's */
} JmEstimate;

JmEstimate jm_estimate_choose(const JmEvidence *evidence);

JmFigure jm_estimate_cpu_time(const JmEstimate *estimate, const JmEvidence *evidence,
                              const JmRegionBalance *region);

JmFigure jm_estimate_energy(const JmEstimate *estimate, const JmEvidence *evidence,
                            const JmRegionBalance *region);

/* Mean watts over the time that the clock saw. */
JmFigure jm_estimate_power(const JmEstimate *estimate, const JmEvidence *evidence,
                           const JmRegionBalance *region);
