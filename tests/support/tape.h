/* A card's readings beside spans of known energy, from a recording or a simulation. Playing it
 * gives the records that the sampler would keep, without the wait. */
#pragma once

#include "energy/ledger.h"

typedef struct {
    double time_s, value;
} TapeReading;

typedef struct {
    double start_s, end_s, reference_j;
    int region; /* named "w" and this number */
} TapeSpan;

typedef struct {
    GArray *counter, *gauge; /* TapeReading: joules, watts */
    GArray *spans;           /* TapeSpan, by their starts */
    double start_s, stop_s;
    JmSensorInfo stated; /* the gauge's timing, as the back end would state it */
    double reference_doubt_j;
} Tape;

Tape *tape_new(void);
void tape_free(Tape *tape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tape, tape_free)

/* One of tests/recordings/, as another card would give it: the seed draws its watts, its clock and
 * the gain of its gauge. Each `group` neighbouring windows become one region. */
Tape *tape_from_recording(const char *name, int group, guint32 seed);

/* The same, as the back end gives it when it does not know the kind of card. */
Tape *tape_of_unknown_card(const char *name, int group, guint32 seed);

/* Leaves only that span, in a run that starts and stops `lead_s` from it. */
void tape_keep_one(Tape *tape, int span, double lead_s);

/* JmRecord in time order, for sensor 0: every reading near a mark, and summaries elsewhere.
 * The seed draws the errors in the ticks' times and the ticks that are missed. */
GArray *tape_records(const Tape *tape, guint32 seed);

JmLedger *ledger_of_records(const JmRecord *records, guint count);

/* The SENSOR record of a simulated sensor. Its text lives as long as the process. */
JmRecord simulated_sensor(int sensor, double gauge_window_s, double gauge_lag_s);

enum { SCORE_LENGTHS = 8 };
extern const int score_lengths_ms[SCORE_LENGTHS];

typedef struct {
    int counts[SCORE_LENGTHS];
    double error_percent[SCORE_LENGTHS]; /* mean absolute, by the nearest length of a span */
    double covered;                      /* the share of intervals that hold the reference */
    double width;                        /* the median half-width over the median error */
    double sum_ratio;                    /* all regions over all references */
} Score;

/* Plays the tape to a ledger and compares each region with the sum of its spans' references. */
Score tape_score(const Tape *tape, guint32 seed);

double draw_normal(GRand *random);
