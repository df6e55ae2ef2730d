#include "exec/operator.h"

static const tr_op_class *const classes[] = {
    [TR_NODE_SCAN] = &tr_op_scan,     [TR_NODE_PROJECT] = &tr_op_project,
    [TR_NODE_UNNEST] = &tr_op_unnest, [TR_NODE_AGGREGATE] = &tr_op_aggregate,
    [TR_NODE_JOIN] = &tr_op_join,     [TR_NODE_UNION] = &tr_op_union,
    [TR_NODE_FILTER] = &tr_op_filter, [TR_NODE_SORT] = &tr_op_sort,
    [TR_NODE_LIMIT] = &tr_op_limit,   [TR_NODE_PRESELECT] = &tr_op_preselect,
    [TR_NODE_STORE] = &tr_op_store,   [TR_NODE_SCALAR] = &tr_op_scalar,
    [TR_NODE_RANK] = &tr_op_rank,
};

struct tr_run {
    tr_op **ops; /* by node number */
    TR_LIST(tr_op *) morsel_watchers;
    tr_morsel_work *work; /* of the operator that is emitting */
    void *context;
};

tr_status tr_emit(tr_task *task, tr_op *op, tr_batch *batch)
{
    if (tr_workers_failed(task))
        return TR_STOPPED;
    if (batch->row_count == 0)
        return TR_OK;
    tr_status result = TR_STOPPED;
    for (uint32_t i = 0; i < op->node->consumers.count; i++) {
        if (atomic_load_explicit(&op->is_sated[i], memory_order_relaxed))
            continue;
        tr_consumer edge = op->node->consumers.items[i];
        tr_op *consumer = op->run->ops[edge.node->number];
        task->position = edge.node->position;
        tr_status status = consumer->class->push(task, consumer, edge.input, batch);
        if (status == TR_STOPPED)
            op->is_sated[i] = true;
        else if (status == TR_OK)
            result = TR_OK;
        else
            return status;
    }
    return result;
}

static tr_status emit_from_sink(tr_task *task, void *op, tr_batch *batch)
{
    return tr_emit(task, op, batch);
}

tr_batch_sink tr_op_sink(tr_op *op)
{
    return (tr_batch_sink){emit_from_sink, op};
}

static tr_status run_morsel(tr_task *task, void *context, size_t index)
{
    const tr_op *op = context;
    const tr_run *run = op->run;
    task->position = op->node->position;
    tr_status status = run->work(task, run->context, index);
    for (uint32_t i = 0;
         (status == TR_OK || status == TR_STOPPED) && i < run->morsel_watchers.count; i++) {
        tr_op *watcher = run->morsel_watchers.items[i];
        TR_TRY(watcher->class->end_morsel(task, watcher));
    }
    return status;
}

tr_status tr_emit_morsels_with(tr_task *task, tr_op *op, size_t count, size_t work_bytes,
                               tr_morsel_work *work, void *context)
{
    op->run->work = work;
    op->run->context = context;
    return tr_workers_run(task, count, work_bytes, run_morsel, op);
}

tr_status tr_emit_morsels(tr_task *task, tr_op *op, size_t count, size_t work_bytes,
                          tr_morsel_work *work)
{
    return tr_emit_morsels_with(task, op, count, work_bytes, work, op);
}

tr_layout tr_layout_of_exprs(tr_pool *pool, tr_layout_role role, tr_exprs exprs, size_t start)
{
    tr_types types = {0};
    for (uint32_t i = 0; i < exprs.count; i++)
        TR_APPEND(pool, &types, exprs.items[i]->type);
    return tr_layout_make(pool, role, types, start);
}

tr_op *tr_op_of(const tr_op *op, const tr_node *node)
{
    return op->run->ops[node->number];
}

static const tr_op_class *class_of(const tr_node *node)
{
    if (node->merging == TR_MERGING_NONE)
        return classes[node->kind];
    return node->kind == TR_NODE_JOIN ? &tr_op_merge_join : &tr_op_merge_group;
}

static tr_op *open_op(tr_task *task, tr_pool *pool, tr_run *run, tr_node *node,
                      tr_run_settings settings)
{
    const tr_op_class *class = class_of(node);
    tr_op *op = tr_pool_take(pool, class->bytes);
    *op =
        (tr_op){class, node, run, settings, TR_POOL_NEW(pool, atomic_bool, node->consumers.count)};
    if (class->open)
        class->open(task, pool, op);
    if (class->end_morsel)
        TR_APPEND(pool, &run->morsel_watchers, op);
    return op;
}

static tr_status finish_op(tr_task *task, tr_op *op)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    task->position = op->node->position;
    if (op->class->finish)
        TR_TRY(op->class->finish(task, op));
    /* A scalar's value is read by the stages that follow. */
    if (op->class->close && op->node->kind != TR_NODE_SCALAR)
        op->class->close(op);
    for (uint32_t i = 0; i < op->node->consumers.count; i++) {
        tr_consumer edge = op->node->consumers.items[i];
        tr_op *consumer = op->run->ops[edge.node->number];
        task->position = edge.node->position;
        if (consumer->class->end_input)
            TR_TRY(consumer->class->end_input(task, consumer, edge.input));
    }
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static bool holds_rows(const tr_node *node)
{
    return node->merging == TR_MERGING_NONE &&
           (node->kind == TR_NODE_AGGREGATE || node->kind == TR_NODE_JOIN ||
            node->kind == TR_NODE_SORT);
}

tr_status tr_execute(tr_task *task, const tr_plan *plan, tr_run_settings settings)
{
    tr_workers_renumber(task);
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        settings.spill.holder_count += holds_rows(plan->nodes.items[i]);
    tr_run run = {.ops = TR_POOL_NEW(plan->pool, tr_op *, plan->nodes.count)};
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        run.ops[i] = open_op(task, plan->pool, &run, plan->nodes.items[i], settings);
    tr_status status = TR_OK;
    for (uint32_t i = 0; i < plan->schedule.count && status == TR_OK; i++)
        status = finish_op(task, run.ops[plan->schedule.items[i]->number]);
    for (uint32_t i = 0; i < plan->nodes.count && status == TR_OK; i++) {
        if (plan->nodes.items[i]->kind == TR_NODE_SCAN)
            status = tr_scan_warn_of_late_faults(task, run.ops[i]);
    }
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        if (run.ops[i]->class->close)
            run.ops[i]->class->close(run.ops[i]);
    }
    return status;
}
