/* The operators that keep nothing between batches: filter, project, union and unnest. */
#include "exec/operator.h"
#include "exec/unnest.h"

static tr_status push_filter(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    tr_sel kept;
    TR_TRY(tr_eval_conditions(task, op->node->exprs, batch, &kept));
    TR_TRY(tr_batch_select(task, batch, kept, &batch));
    return tr_emit(task, op, batch);
}

static tr_status push_projection(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    const tr_node *node = op->node;
    tr_exprs exprs = node->kind == TR_NODE_UNION ? node->inputs.items[input].keys : node->exprs;
    TR_TRY(tr_eval_projection(task, exprs, node->uses, batch, &batch));
    return tr_emit(task, op, batch);
}

static tr_status push_unnest(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    return tr_unnest_send(task, op->node, batch, op->settings.batch_rows, tr_op_sink(op));
}

const tr_op_class tr_op_filter = {.bytes = sizeof(tr_op), .push = push_filter};
const tr_op_class tr_op_project = {.bytes = sizeof(tr_op), .push = push_projection};
const tr_op_class tr_op_union = {.bytes = sizeof(tr_op), .push = push_projection};
const tr_op_class tr_op_unnest = {.bytes = sizeof(tr_op), .push = push_unnest};
