/* LIMIT: the first rows in the order of the input, whatever the threads do. A morsel waits until
 * the earlier ones are done, which also makes it the only one to touch the count. */
#include "exec/operator.h"

typedef struct limit_op {
    tr_op op;
    bool has_started;
    int64_t rows_left;
} limit_op;

static tr_status push_limit(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    limit_op *limit = (limit_op *)op;
    TR_TRY(tr_workers_wait_turn(task));
    if (!limit->has_started) {
        const int64_t *count;
        TR_TRY(tr_eval_limit(task, op->node, &(tr_batch){.row_count = 1}, &count));
        limit->rows_left = *count;
        limit->has_started = true;
    }
    uint32_t taken = (uint32_t)tr_min(batch->row_count, (size_t)limit->rows_left);
    limit->rows_left -= taken;
    TR_TRY(tr_batch_select(task, batch, tr_sel_all(taken), &batch));
    TR_TRY(tr_emit(task, op, batch));
    return limit->rows_left > 0 ? TR_OK : TR_STOPPED;
}

const tr_op_class tr_op_limit = {.bytes = sizeof(limit_op), .push = push_limit};
