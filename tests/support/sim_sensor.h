/* A simulated sensor with its own world and clock, and a loop that steps a sampler on it. Calls
 * take simulated time, so hours pass in a blink. Fields may be changed between runs. */
#pragma once

#include "sampler/sampler.h"

/* What a counter reads at time 0, unless it follows a script. */
#define SIM_FIRST_RAW_J 1000.0

typedef struct {
    double at_s, value; /* from at_s on; a NaN counter value is a failed read */
} SimStep;

typedef struct {
    JmSensor sensor;
    JmSampler *sampler;
    GArray *records; /* JmRecord, with interned strings; unless `sink` is set */
    JmSink sink;
    GRand *random;

    int64_t now_ns, suspended_ns, mark_ns;
    gboolean is_baseline; /* the latest mark is the present */
    double late_s;        /* each wake-up is late by up to this */

    double tick_s, phase_s;     /* the counter latches at phase_s + k * tick_s; 0: it is current */
    double call_s, slow_call_s; /* every 25th call to the counter is the slow one, if that is set */
    double busy_from_s, busy_until_s; /* after each tick: a call then waits until the end */
    double moment;   /* how far into a call the value is taken, 0 to 1; or -1: anywhere */
    double sample_s; /* between the gauge's samples */
    double poll_s;   /* the length of a call to a gauge with no buffer */
    gboolean is_frozen;
    JmRead counter_outcome, gauge_outcome;
    const SimStep *counter_script, *gauge_script; /* these end with an at_s of INFINITY */
    JmDeviceState state;
    int workload_pid, foreign_pid;

    int counter_reads, gauge_reads, state_reads, wakes;
    double calls_s;           /* the time spent in calls to the counter and the gauge */
    int64_t longest_delay_ns; /* from a record's date to its arrival */
    double origin_j;          /* the true energy at the first COUNTER record */

    GArray *levels; /* SimStep */
    double raw;
    int64_t due_ns, sampled;
} Sim;

/* An H100 at 100 W: a counter that latches each 100.003 ms, and a buffer of 20 ms samples. */
Sim *sim_new_gpu(void);
/* The same, with the lengths of call that a real H100 showed. */
Sim *sim_new_costed_gpu(void);
/* A RAPL package at 100 W. */
Sim *sim_new_rapl(void);
void sim_free(Sim *sim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sim, sim_free)

/* Times in seconds count from the start of the simulation. */
int64_t sim_ns(double time_s);
double sim_s(int64_t time_ns);

/* From the present on. */
void sim_set_power(Sim *sim, double power_w);

/* The true energy from time 0. */
double sim_energy(const Sim *sim, double time_s);

/* Each of these makes the sampler if there is none yet. They return the seconds that went by. */
double sim_run_until(Sim *sim, double time_s);
double sim_run_until_ready(Sim *sim);
double sim_settle(Sim *sim); /* a request for the present */

/* Places a mark at time_s, which may fall within a call. */
void sim_mark(Sim *sim, double time_s);

void sim_suspend(Sim *sim, double length_s);

/* The records of one type; the caller frees the array. */
GArray *sim_records(const Sim *sim, JmRecordType type);

/* The last NOTE with that code, or NULL. */
const JmRecord *sim_note(const Sim *sim, const char *code);

/* What the COUNTER records add up to, and the length of the GAPs of a series. */
double sim_counted(const Sim *sim);
double sim_gap_s(const Sim *sim, const char *series);
