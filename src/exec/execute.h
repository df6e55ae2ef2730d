/* Runs a prepared plan. */
#pragma once

#include "exec/memory_policy.h"
#include "exec/skew_plan.h"
#include "plan/plan.h"

typedef struct tr_run_settings {
    uint32_t batch_rows;
    size_t read_bytes; /* how much of a file is read at once */
    tr_spill_settings spill;
    tr_skew_settings skew;
    tr_skew_reports *reports;
} tr_run_settings;

/* The task has its workers, and the plan's outputs are open. */
tr_status tr_execute(tr_task *task, const tr_plan *plan, tr_run_settings settings);
