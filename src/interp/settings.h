/* The properties that steer a run. Loaders and storers read their own from the binder, and the
 * rest, such as most of Hadoop's, are accepted in silence. */
#pragma once

#include "exec/execute.h"

typedef struct tr_settings {
    uint32_t thread_count; /* 0 until it is set or first needed; likewise the memory */
    size_t memory_bytes;
    const char *rules_off;
    const char *pig_rules_off; /* our names for those that -optimizer_off has named */
    bool stops_on_failure;
    bool shares_runs;     /* Pig's multi-query execution */
    bool wants_combining; /* Pig has a property for each of these two */
    bool forbids_combining;
    tr_split_settings splits;
    tr_run_settings run;
    const tr_name_map *properties; /* all that are set */
} tr_settings;

tr_settings tr_settings_default(void);

/* `value` is borrowed for as long as the settings live. */
tr_status tr_settings_set(tr_task *task, tr_pool *pool, tr_settings *settings, const char *name,
                          const char *value);

/* Asks the machine for what was not set. */
void tr_settings_complete(tr_settings *settings);

/* Fewer than were asked for, if the memory is too small for so many. */
uint32_t tr_settings_thread_count(const tr_settings *settings);

tr_status tr_settings_for_run(tr_task *task, const tr_settings *settings, tr_run_settings *out);
