/* RANK, over rows that come in order. Like LIMIT it takes one morsel at a time, which keeps it to
 * constant memory; other threads meanwhile read or sort the morsels that follow. */
#include "exec/operator.h"

typedef struct rank_op {
    tr_op op;
    int64_t row_count;
    int64_t rank;       /* of the last row */
    tr_buffer last_key; /* likewise */
} rank_op;

static void open_rank(tr_task *task, tr_pool *pool, tr_op *op)
{
    (void)pool;
    ((rank_op *)op)->last_key = tr_buffer_make(task->budget);
}

/* `keys` is NULL if every row is to have a rank of its own. */
static tr_status assign_ranks(rank_op *state, const tr_str *keys, tr_vec *ranks)
{
    bool is_dense = state->op.node->is_dense;
    tr_str earlier = {0};
    if (state->last_key.length > 0)
        earlier = tr_str_view(state->last_key.bytes, (uint32_t)state->last_key.length);
    int64_t rank = state->rank;
    for (uint32_t row = 0; row < ranks->count; row++) {
        if (!keys || !tr_str_equal(&keys[row], row ? &keys[row - 1] : &earlier))
            rank = is_dense ? rank + 1 : state->row_count + row + 1;
        ranks->longs[row] = rank;
    }
    state->rank = rank;
    state->row_count += ranks->count;
    state->last_key.length = 0;
    const tr_str *last = keys ? &keys[ranks->count - 1] : NULL;
    return last ? tr_buffer_append(&state->last_key, tr_str_bytes(last), last->length) : TR_OK;
}

static tr_status push_rank(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    const tr_node *node = op->node;
    const tr_str *keys = NULL;
    if (node->exprs.count > 0)
        TR_TRY(tr_eval_sort_keys(task, node, node->exprs.count, batch, &keys));
    TR_TRY(tr_workers_wait_turn(task));
    tr_vec *ranks = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), batch->row_count));
    TR_TRY(assign_ranks((rank_op *)op, keys, ranks));

    tr_batch *rank_column;
    TR_TRY(tr_batch_of(task, ranks->count, (const tr_vec *[]){ranks}, 1, &rank_column));
    TR_TRY(tr_batch_link(task, ranks->count, node->links.items, node->links.count,
                         (tr_batch_side){batch, NULL}, (tr_batch_side){rank_column, NULL}, &batch));
    return tr_emit(task, op, batch);
}

static void close_rank(tr_op *op)
{
    tr_buffer_clear(&((rank_op *)op)->last_key);
}

const tr_op_class tr_op_rank = {
    .bytes = sizeof(rank_op), .open = open_rank, .push = push_rank, .close = close_rank};
