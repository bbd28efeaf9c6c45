/* The options that name the two sides of a break-even. */
#pragma once

#include "cost/reference.h"

typedef struct {
    GOptionEntry entries[5]; /* a table for jm_cli_parse */
    JmRivals rivals;
} JmCliRivals;

/* `options` must stay where it is. */
void jm_cli_rivals_init(JmCliRivals *options);
void jm_cli_rivals_clear(JmCliRivals *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JmCliRivals, jm_cli_rivals_clear)
