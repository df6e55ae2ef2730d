/* What runs a node of the plan.
 *
 * Batches are pushed: an operator handles one and emits what follows from it, on the thread and in
 * the morsel that the batch came in. Once all its inputs are done it is finished, on one thread,
 * and may then run morsels of its own. An operator that returns TR_STOPPED gets no more by that
 * input. */
#pragma once

#include "base/workers.h"
#include "exec/eval.h"
#include "exec/execute.h"
#include "exec/record.h"

typedef struct tr_op tr_op;
typedef struct tr_run tr_run;
struct tr_sorter;

/* Every function but `push` may be NULL. */
typedef struct tr_op_class {
    size_t bytes; /* of the operator's struct, which begins with a tr_op and starts as zeros */
    void (*open)(tr_task *task, tr_pool *pool, tr_op *op);
    tr_status (*push)(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch);
    tr_status (*end_morsel)(tr_task *task, tr_op *op);
    tr_status (*end_input)(tr_task *task, tr_op *op, uint32_t input);
    tr_status (*finish)(tr_task *task, tr_op *op);

    /* Frees what it holds. Called after `finish` or a failure, and perhaps twice. */
    void (*close)(tr_op *op);
} tr_op_class;

struct tr_op {
    const tr_op_class *class;
    tr_node *node;
    tr_run *run;
    tr_run_settings settings;
    atomic_bool *is_sated; /* for each consumer */
};

/* Sends a batch to the consumers. Gives TR_STOPPED once none wants more. */
tr_status tr_emit(tr_task *task, tr_op *op, tr_batch *batch);

/* A sink that emits. */
tr_batch_sink tr_op_sink(tr_op *op);

/* As tr_workers_run, for morsels that emit; their context is `op`. */
tr_status tr_emit_morsels(tr_task *task, tr_op *op, size_t count, size_t work_bytes,
                          tr_morsel_work *work);

/* Likewise with another context. */
tr_status tr_emit_morsels_with(tr_task *task, tr_op *op, size_t count, size_t work_bytes,
                               tr_morsel_work *work, void *context);

/* Finishes a sorter, and emits its rows. */
tr_status tr_emit_sorted(tr_task *task, tr_op *op, struct tr_sorter *sorter);

/* The operator of a node that comes before `op`. */
tr_op *tr_op_of(const tr_op *op, const tr_node *node);

/* Has a scan emit the rows of some splits. */
tr_status tr_scan_read(tr_task *task, tr_op *op, tr_splits splits, size_t read_bytes);

/* Text that is parsed late has left its file and line behind. If any was faulty, this parses its
 * column once more, straight from the files, for the sake of the warnings. */
tr_status tr_scan_warn_of_late_faults(tr_task *task, const tr_op *op);

tr_layout tr_layout_of_exprs(tr_pool *pool, tr_layout_role role, tr_exprs exprs, size_t start);

extern const tr_op_class tr_op_scan;
extern const tr_op_class tr_op_project;
extern const tr_op_class tr_op_unnest;
extern const tr_op_class tr_op_aggregate;
extern const tr_op_class tr_op_join;
extern const tr_op_class tr_op_merge_group;
extern const tr_op_class tr_op_merge_join;
extern const tr_op_class tr_op_union;
extern const tr_op_class tr_op_rank;
extern const tr_op_class tr_op_filter;
extern const tr_op_class tr_op_sort;
extern const tr_op_class tr_op_limit;
extern const tr_op_class tr_op_preselect;
extern const tr_op_class tr_op_store;
extern const tr_op_class tr_op_scalar;
