/* ORDER. Each piece of the sorter is emitted as one morsel. */
#include "exec/operator.h"
#include "exec/sorter.h"

typedef struct sort_op {
    tr_op op;
    tr_sorter sorter;
    atomic_size_t row_count;
} sort_op;

static void open_sort(tr_task *task, tr_pool *pool, tr_op *op)
{
    tr_sorter_setup setup = {tr_node_column_types(pool, op->node), op->node->uses,
                             op->settings.batch_rows, op->settings.spill};
    tr_sorter_init(task, pool, setup, &((sort_op *)op)->sorter);
}

static tr_status push_sort(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    sort_op *sort = (sort_op *)op;
    uint32_t count = batch->row_count;
    size_t total = atomic_fetch_add_explicit(&sort->row_count, count, memory_order_relaxed) + count;
    if (op->node->is_only_if_small && total > TR_SMALL_RESULT_ROWS)
        return tr_emit(task, op, batch);
    const tr_str *keys;
    TR_TRY(tr_eval_sort_keys(task, op->node, op->node->exprs.count, batch, &keys));
    return tr_sorter_add(task, &sort->sorter, keys, batch);
}

typedef struct emitting {
    tr_op *op;
    const tr_sorter *sorter;
} emitting;

static tr_status emit_piece(tr_task *task, void *context, size_t index)
{
    const emitting *job = context;
    return tr_sorter_read(task, job->sorter, index, tr_op_sink(job->op));
}

tr_status tr_emit_sorted(tr_task *task, tr_op *op, tr_sorter *sorter)
{
    TR_TRY(tr_sorter_finish(task, sorter));
    return tr_emit_morsels_with(task, op, sorter->piece_count, sorter->bytes, emit_piece,
                                &(emitting){op, sorter});
}

static tr_status finish_sort(tr_task *task, tr_op *op)
{
    return tr_emit_sorted(task, op, &((sort_op *)op)->sorter);
}

static void close_sort(tr_op *op)
{
    tr_sorter_clear(&((sort_op *)op)->sorter);
}

const tr_op_class tr_op_sort = {
    .bytes = sizeof(sort_op),
    .open = open_sort,
    .push = push_sort,
    .finish = finish_sort,
    .close = close_sort,
};
