/* The hardware that a sensor or a figure covers. */
#pragma once

#include "figure/json.h"

/* A set of these bits. They stand in the order of their names, so lists come out sorted. */
typedef enum {
    JM_BOUNDARY_CPU_PACKAGE = 1 << 0,
    JM_BOUNDARY_DRAM = 1 << 1,
    JM_BOUNDARY_GPU_BOARD = 1 << 2,
    JM_BOUNDARY_MODULE = 1 << 3,
    JM_BOUNDARY_SYSTEM = 1 << 4,
    JM_BOUNDARY_WALL = 1 << 5,
    /* Of a log that does not say. It may hold any hardware, and is left out of lists and texts. */
    JM_BOUNDARY_UNSTATED = 1 << 6,
} JmBoundary;

enum { JM_BOUNDARY_COUNT = 6 };

/* For one bit: its name in options and files ("gpu-board"). */
const char *jm_boundary_name(JmBoundary one);

/* Reads names with commas between them into a set. */
gboolean jm_boundary_parse(const char *names, JmBoundary *set, GError **error);

/* The set with all the hardware that lies within it: a system holds its GPU boards. */
JmBoundary jm_boundary_reach(JmBoundary set);

/* Whether one member of the set lies within another. */
gboolean jm_boundary_nests(JmBoundary set);

/* A sorted array of names. Reading passes over what it does not know. */
json_t *jm_boundary_to_json(JmBoundary set);
JmBoundary jm_boundary_from_json(const json_t *names);

/* The labels, with " + " between them. */
char *jm_boundary_text(JmBoundary set);
