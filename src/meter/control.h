/* Answers the requests of the meter's parent; client/link.h has the framing.
 *
 *   facts OBJECT                    adds the members of a JSON object to the run's provenance
 *   note CODE TEXT                  adds a note to the run
 *   follow PID                      makes that process and its descendants the workload
 *   embed                           follows the parent itself, and records its command
 *   abridge                         has stop and amend answer only as much as a summary needs
 *   start                           takes the baseline and starts; answers the marks' path
 *   folder                          answers the run's folder, percent-encoded; empty if none
 *   sensors                         answers a list of the sensors' ids
 *   live                            answers {"duration_s", "energy"} so far
 *   settle                          waits until the marks and readings reach past now
 *   horizon                         answers the time up to which nothing need be waited for
 *   region NAME [FROM_NS TO_NS COUNT UNITS [exact]]
 *                                   settles, and answers the entry of "regions" for NAME, which is
 *                                   percent-encoded: all of it, or its spans within that JmWindow
 *   lap CPU_US [REGION]             parts two commands of a series; answers jm_meter_lap
 *   idle [LENGTH_NS]                takes a further baseline; answers {"idle", "idle_loaded"}
 *   result                          settles, and answers the run so far
 *   as FORMAT REQUEST               answers a `region` or `result` in a format of `view`
 *   plan, contender, next, benched  drive a bench; see meter/bench_host.h
 *   stop TIME_NS STATUS EXIT CPU_US [SIGNAL]
 *                                   ends the run with that JmOutcome, saves it, and answers it
 *   amend OBJECT                    after that, adds facts, saves the run again, and answers it
 *
 * The workload's processes may ask horizon, region, idle and result too, through desk.h.
 */
#pragma once

#include "client/link.h"
#include "meter/desk.h"

/* Keeps the meter turning until the parent hangs up or dies. A run that is still open then is saved
 * as interrupted. */
void jm_control_serve(JmMeter *meter, JmLink *link);

/* Answers the question that waits at the desk, if there is a desk and a question. */
void jm_control_answer_workload(JmMeter *meter, JmDesk *desk);

/* Sends the error as the reply. */
void jm_control_refuse(JmLink *link, const GError *error);
