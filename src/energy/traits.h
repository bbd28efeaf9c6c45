/* What is believed about a sensor's response. It starts from what the back end knows, and each
 * window's fit hands what it learnt to the next. */
#pragma once

#include "energy/cells.h"

typedef enum {
    JM_COUNTER_LAG, /* seconds; also takes up the error that neighbouring ticks' times share */
    JM_COUNTER_RISE,
    JM_GAUGE_LAG,
    JM_GAUGE_RISE,
    JM_GAUGE_GAIN, /* the gauge's watts for one of the counter's */
    JM_TAIL,       /* the share of a step that both show slowly */
    JM_TRAIT_COUNT,
} JmTrait;

typedef struct {
    double mean, variance;
    double least, most;
    double first_variance;
} JmBelief;

typedef struct {
    JmBelief of[JM_TRAIT_COUNT];
    double gauge_noise;    /* relative */
    double gauge_jitter_s; /* 0 if not known */
    double limit_w;        /* 0 if not known */
    double lowest_w, peak_w;
} JmTraits;

JmTraits jm_traits_new(const JmSensorInfo *info);

/* Readies the beliefs for the next window. They loosen a little, since sensors drift. */
void jm_traits_prepare(JmTraits *traits, const JmWindow *window);
