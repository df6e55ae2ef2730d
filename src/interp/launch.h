/* Runs STOREs and DUMPs on this machine. */
#pragma once

#include "interp/settings.h"
#include "lang/expand.h"

typedef struct tr_store_counts {
    uint32_t succeeded;
    uint32_t failed;
} tr_store_counts;

/* Runs the stores together, sharing their scans, except that one whose input an earlier one writes
 * runs after it. Every output is checked before any work starts.
 *
 * Unless the settings say to stop, a store that fails is only reported and counted, and those that
 * do not read its output still run. `macros` is for the messages. */
tr_status tr_launch(tr_task *task, tr_pool *pool, tr_settings *settings, const tr_expander *macros,
                    tr_nodes stores, tr_store_counts *counts);

tr_status tr_launch_dump(tr_task *task, tr_pool *pool, tr_settings *settings, tr_node *dump);

/* The plan of running them together. */
tr_status tr_launch_explain(tr_task *task, tr_pool *pool, tr_settings *settings, tr_nodes stores,
                            const char **out);
