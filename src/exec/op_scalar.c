/* Keeps the value of a relation that is used as a scalar. No row gives null; more than one is an
 * error, but only where the value is then evaluated. */
#include "data/pack.h"
#include "exec/operator.h"

typedef struct scalar_op {
    tr_op op;
    atomic_size_t row_count;
    tr_arena arena;
    tr_str packed; /* empty for null */
} scalar_op;

static void open_scalar(tr_task *task, tr_pool *pool, tr_op *op)
{
    (void)pool;
    ((scalar_op *)op)->arena = tr_arena_make(task->budget);
}

static tr_status push_scalar(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    scalar_op *scalar = (scalar_op *)op;
    if (atomic_fetch_add(&scalar->row_count, batch->row_count) + batch->row_count > 1)
        return TR_STOPPED;
    const tr_vec *value;
    TR_TRY(tr_eval(task, op->node->exprs.items[0], batch, &value));
    TR_TRY(tr_pack(task, value, &value));
    scalar->packed = value->strs[0];
    return tr_str_keep(&scalar->arena, &scalar->packed);
}

static tr_status unpack_value(tr_task *task, const scalar_op *scalar)
{
    tr_node *node = scalar->op.node;
    tr_vec *packed = TR_NEED(tr_vec_new(task, tr_type_of(TR_DYNAMIC), 1));
    packed->strs[0] = scalar->packed;
    return tr_unpack(task, packed, node->exprs.items[0]->type, &node->scalar.value);
}

static tr_status finish_scalar(tr_task *task, tr_op *op)
{
    scalar_op *scalar = (scalar_op *)op;
    op->node->scalar.has_many_rows = scalar->row_count > 1;
    /* Vectors are made in scratch memory, so the operator's arena stands in for that. */
    tr_arena scratch = task->scratch;
    task->scratch = scalar->arena;
    tr_status status = unpack_value(task, scalar);
    scalar->arena = task->scratch;
    task->scratch = scratch;
    return status;
}

static void close_scalar(tr_op *op)
{
    tr_arena_clear(&((scalar_op *)op)->arena);
}

const tr_op_class tr_op_scalar = {
    .bytes = sizeof(scalar_op),
    .open = open_scalar,
    .push = push_scalar,
    .finish = finish_scalar,
    .close = close_scalar,
};
