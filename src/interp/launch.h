/* Runs STOREs and DUMPs on this machine. */
#pragma once

#include "interp/settings.h"

/* Runs the stores together, sharing their scans, except that one whose input an earlier one writes
 * runs after it. Every output is checked before any work starts. */
tr_status tr_launch(tr_task *task, tr_pool *pool, tr_settings *settings, tr_nodes stores);

/* The plan of running them together. */
tr_status tr_launch_explain(tr_task *task, tr_pool *pool, const tr_settings *settings,
                            tr_nodes stores, const char **out);
