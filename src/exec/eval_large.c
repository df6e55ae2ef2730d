#include "exec/eval_large.h"

#include "data/pack.h"
#include "exec/eval.h"
#include "exec/sorter.h"
#include "exec/unnest.h"

/* A NESTED expression on one batch. */
typedef struct block {
    const tr_expr *nested;
    tr_batch *batch;
    tr_large_scope *scope;
} block;

/* One step of a block, between the batches that it gets and where it sends them. */
typedef struct stage {
    const tr_node *step;
    tr_batch_sink next;
    uint32_t batch_rows;
    tr_batch *outer;      /* ELEMENTS: the outer row's values */
    const tr_link *links; /* likewise */
    tr_sorter *sorter;    /* SORT, DISTINCT */
    tr_buffer last_key;   /* DISTINCT */
    size_t passed_count;  /* LIMIT */
    bool is_complete;     /* LIMIT: it stopped the reading itself */
} stage;

static tr_status send_bag(tr_task *task, const tr_expr *expr, tr_batch *batch, tr_batch_sink sink);
static tr_status send_steps(tr_task *task, const block *run, const tr_node *step,
                            tr_batch_sink sink);

static tr_status pass_on(tr_task *task, tr_batch_sink sink, tr_batch *batch)
{
    return batch->row_count > 0 ? sink.accept(task, sink.context, batch) : TR_OK;
}

bool tr_is_large_bag(const tr_expr *expr, const tr_batch *batch)
{
    if (!batch->large_bags)
        return false;
    for (; expr->kind == TR_EXPR_NESTED; expr = expr->args.items[0]) {
        if (batch->row_count > 1 && (expr->args.count > 1 || expr->is_random))
            return false;
    }
    return expr->kind == TR_EXPR_COLUMN && batch->large_bags[expr->index];
}

static block block_of(const tr_expr *nested, tr_batch *batch)
{
    const tr_expr *source = nested;
    while (source->kind == TR_EXPR_NESTED)
        source = source->args.items[0];
    return (block){nested, batch, batch->large_bags[source->index]->scope};
}

/* Steps that keep nothing */

static tr_status add_outer_values(tr_task *task, void *context, tr_batch *elements)
{
    const stage *self = context;
    uint32_t *first_rows = TR_SCRATCH_ZEROED(task, uint32_t, elements->row_count);
    TR_TRY(tr_batch_link(task, elements->row_count, self->links, tr_node_width(self->step),
                         (tr_batch_side){elements, NULL}, (tr_batch_side){self->outer, first_rows},
                         &elements));
    return pass_on(task, self->next, elements);
}

static tr_status send_elements(tr_task *task, const block *run, stage *self)
{
    tr_exprs args = run->nested->args;
    if (args.count == 1)
        return send_bag(task, args.items[0], run->batch, self->next);
    tr_exprs values = {args.items + 1, args.count - 1};
    uint32_t width = tr_element_width(args.items[0]->type);
    TR_TRY(tr_links_side_by_side(task, width, values.count, &self->links));
    TR_TRY(tr_eval_projection(task, values, NULL, run->batch, &self->outer));
    return send_bag(task, args.items[0], run->batch, (tr_batch_sink){add_outer_values, self});
}

static tr_status run_rowwise(tr_task *task, void *context, tr_batch *batch)
{
    const stage *self = context;
    if (self->step->kind == TR_NODE_UNNEST)
        return tr_unnest_send(task, self->step, batch, self->batch_rows, self->next);
    if (self->step->kind == TR_NODE_PROJECT) {
        TR_TRY(tr_eval_projection(task, self->step->exprs, NULL, batch, &batch));
    } else {
        tr_sel kept;
        TR_TRY(tr_eval_conditions(task, self->step->exprs, batch, &kept));
        TR_TRY(tr_batch_select(task, batch, kept, &batch));
    }
    return pass_on(task, self->next, batch);
}

static tr_status run_limit(tr_task *task, void *context, tr_batch *batch)
{
    stage *self = context;
    const int64_t *counts;
    TR_TRY(tr_eval_limit(task, self->step, batch, &counts));
    size_t wanted = (size_t)counts[0] - tr_min(self->passed_count, (size_t)counts[0]);
    TR_TRY(tr_batch_select(task, batch, tr_sel_all((uint32_t)tr_min(batch->row_count, wanted)),
                           &batch));
    self->passed_count += batch->row_count;
    TR_TRY(pass_on(task, self->next, batch));
    self->is_complete = batch->row_count == wanted;
    return self->is_complete ? TR_STOPPED : TR_OK;
}

/* Steps that hold their rows */

static void clear_sorter(void *sorter)
{
    tr_sorter_clear(sorter);
}

static tr_status add_to_sorter(tr_task *task, void *context, tr_batch *batch)
{
    const stage *self = context;
    const tr_node *step = self->step;
    const tr_str *keys = NULL;
    if (step && step->kind == TR_NODE_SORT)
        TR_TRY(tr_eval_sort_keys(task, step, step->exprs.count, batch, &keys));
    else if (step)
        TR_TRY(tr_eval_packed_keys(task, step->inputs.items[0].keys, batch, &keys));
    return tr_sorter_add(task, self->sorter, keys, batch);
}

/* Holds what `source` gives, by the keys of `step` or with NULL as it comes. */
static tr_status fill_sorter(tr_task *task, const block *run, const tr_node *source, tr_types types,
                             const tr_node *step, tr_sorter **out)
{
    tr_large_scope *scope = run->scope;
    tr_sorter_setup setup = {
        .types = types, .batch_rows = scope->batch_rows, .spill = scope->spill};
    size_t most_bytes = tr_loadable_bytes(task, &scope->spill) / 2;
    setup.spill.most_held_bytes = scope->spill.most_held_bytes
                                      ? tr_min(scope->spill.most_held_bytes, most_bytes)
                                      : most_bytes;
    *out = TR_POOL_NEW(&scope->pool, tr_sorter, 1);
    tr_sorter_init(task, &scope->pool, setup, *out);
    tr_pool_defer(&scope->pool, clear_sorter, *out);
    stage adding = {.step = step, .sorter = *out};
    TR_TRY(send_steps(task, run, source, (tr_batch_sink){add_to_sorter, &adding}));
    return tr_sorter_finish(task, *out);
}

static tr_status read_sorter(tr_task *task, const void *source, tr_batch_sink sink)
{
    const tr_sorter *sorter = source;
    for (size_t piece = 0; piece < sorter->piece_count; piece++)
        TR_TRY(tr_sorter_read(task, sorter, piece, sink));
    return TR_OK;
}

static tr_status drop_repeats(tr_task *task, void *context, tr_batch *batch)
{
    stage *self = context;
    const tr_vec *keys;
    TR_TRY(tr_batch_column(task, batch, batch->column_count - 1, &keys));
    tr_buffer *held = &self->last_key;
    tr_str earlier = held->length ? tr_str_view(held->bytes, (uint32_t)held->length) : (tr_str){0};
    uint8_t *is_first = TR_SCRATCH(task, uint8_t, keys->count);
    for (uint32_t i = 0; i < keys->count; i++)
        is_first[i] = !tr_str_equal(&keys->strs[i], i ? &keys->strs[i - 1] : &earlier);
    const tr_str *last = &keys->strs[keys->count - 1];
    held->length = 0;
    TR_TRY(tr_buffer_append(held, tr_str_bytes(last), last->length));
    tr_sel kept;
    TR_TRY(tr_sel_where(task, is_first, keys->count, true, &kept));
    TR_TRY(tr_batch_select(task, batch, kept, &batch));
    return pass_on(task, self->next, batch);
}

static tr_status send_sorted(tr_task *task, const block *run, stage *self)
{
    const tr_node *source = tr_node_input(self->step);
    tr_sorter *sorter;
    TR_TRY(fill_sorter(task, run, source, tr_node_column_types(&run->scope->pool, source),
                       self->step, &sorter));
    self->last_key = tr_buffer_make(task->budget);
    bool is_distinct = self->step->kind == TR_NODE_AGGREGATE;
    tr_status status =
        read_sorter(task, sorter, is_distinct ? (tr_batch_sink){drop_repeats, self} : self->next);
    tr_buffer_clear(&self->last_key);
    tr_sorter_clear(sorter);
    return status;
}

static tr_status send_steps(tr_task *task, const block *run, const tr_node *step,
                            tr_batch_sink sink)
{
    stage self = {.step = step, .next = sink, .batch_rows = run->scope->batch_rows};
    switch (step->kind) {
    case TR_NODE_ELEMENTS:
        return send_elements(task, run, &self);
    case TR_NODE_SORT:
    case TR_NODE_AGGREGATE:
        return send_sorted(task, run, &self);
    case TR_NODE_LIMIT: {
        tr_status status =
            send_steps(task, run, tr_node_input(step), (tr_batch_sink){run_limit, &self});
        return self.is_complete ? TR_OK : status;
    }
    default:
        return send_steps(task, run, tr_node_input(step), (tr_batch_sink){run_rowwise, &self});
    }
}

/* Bags */

static tr_status hold_bag(tr_task *task, const tr_expr *nested, tr_batch *batch, tr_large_bag **out)
{
    block run = block_of(nested, batch);
    tr_pool *pool = &run.scope->pool;
    tr_types types = tr_node_column_types(pool, nested->node);
    types.count = tr_element_width(nested->type);
    const tr_node *sort = nested->node->kind == TR_NODE_SORT ? nested->node : NULL;
    tr_sorter *sorter;
    TR_TRY(
        fill_sorter(task, &run, sort ? tr_node_input(sort) : nested->node, types, sort, &sorter));
    *out = TR_POOL_NEW(pool, tr_large_bag, 1);
    **out = (tr_large_bag){run.scope,     nested->type, sorter->row_count,
                           sorter->bytes, read_sorter,  .source = sorter};
    return TR_OK;
}

tr_status tr_eval_large_bag(tr_task *task, const tr_expr *expr, tr_batch *batch, tr_large_bag **out)
{
    *out = expr->kind == TR_EXPR_COLUMN ? batch->large_bags[expr->index]
                                        : tr_recall_large_bag(batch, expr);
    if (*out)
        return TR_OK;
    TR_TRY(hold_bag(task, expr, batch, out));
    return tr_remember_large_bag(task, batch, expr, *out);
}

/* A bag with one user is not held. */
static tr_status send_bag(tr_task *task, const tr_expr *expr, tr_batch *batch, tr_batch_sink sink)
{
    if (expr->kind == TR_EXPR_NESTED && !expr->is_shared) {
        block run = block_of(expr, batch);
        return send_steps(task, &run, expr->node, sink);
    }
    tr_large_bag *bag;
    TR_TRY(tr_eval_large_bag(task, expr, batch, &bag));
    return bag->read(task, bag->source, sink);
}

typedef struct folding {
    const tr_aggregate *function;
    char *state;
    tr_arena *keep;
} folding;

static tr_status fold_elements(tr_task *task, void *context, tr_batch *batch)
{
    const folding *job = context;
    char **states = TR_SCRATCH(task, char *, batch->row_count);
    for (uint32_t i = 0; i < batch->row_count; i++)
        states[i] = job->state;
    const tr_vec *values = NULL;
    if (!job->function->counts_rows_only)
        TR_TRY(tr_batch_column(task, batch, 0, &values));
    return job->function->update(job->keep, states, 0, batch->row_count, values);
}

tr_status tr_eval_large_aggregate(tr_task *task, const tr_expr *aggregate, tr_batch *batch,
                                  const tr_vec **out)
{
    const tr_expr *bag = aggregate->args.items[0];
    const tr_aggregate *function = aggregate->call->function->aggregate;
    tr_vec *result = TR_NEED(tr_vec_new(task, aggregate->type, 1));
    if (function->counts_rows_only && bag->kind == TR_EXPR_COLUMN) {
        result->longs[0] = (int64_t)batch->large_bags[bag->index]->row_count;
    } else {
        folding job = {function, TR_SCRATCH_ZEROED(task, char, function->state_bytes),
                       &block_of(bag, batch).scope->arena};
        TR_TRY(send_bag(task, bag, batch, (tr_batch_sink){fold_elements, &job}));
        TR_TRY(function->finish(task, &job.state, 0, result));
    }
    return tr_vec_repeat(task, result, batch->row_count, out);
}

/* A result that turns out small goes on as a vector, which is quicker to use many times. */
tr_status tr_project_large_bags(tr_task *task, tr_exprs exprs, const tr_use *uses, tr_batch *input,
                                tr_batch **projected)
{
    tr_large_bag **bags = TR_SCRATCH_ZEROED(task, tr_large_bag *, exprs.count);
    bool has_any = false;
    for (uint32_t i = 0; i < exprs.count; i++) {
        if ((uses && !uses[i]) || !tr_is_large_bag(exprs.items[i], input))
            continue;
        tr_large_bag *bag;
        TR_TRY(tr_eval_large_bag(task, exprs.items[i], input, &bag));
        if (bag->bytes <= tr_loadable_bytes(task, &bag->scope->spill) / 16) {
            TR_TRY(tr_large_bag_load(task, bag, input->row_count, &(*projected)->columns[i]));
        } else {
            bags[i] = bag;
            has_any = true;
        }
    }
    return has_any ? tr_batch_with_large_bags(task, *projected, bags, projected) : TR_OK;
}

typedef struct flattening {
    const tr_node *node;
    tr_batch *input;
    uint32_t row;
    tr_batch_sink next;
} flattening;

static tr_status link_elements(tr_task *task, void *context, tr_batch *elements)
{
    const flattening *job = context;
    uint32_t *rows = TR_SCRATCH(task, uint32_t, elements->row_count);
    for (uint32_t i = 0; i < elements->row_count; i++)
        rows[i] = job->row;
    TR_TRY(tr_batch_link(task, elements->row_count, job->node->links.items, job->node->links.count,
                         (tr_batch_side){job->input, rows}, (tr_batch_side){elements, NULL},
                         &elements));
    return pass_on(task, job->next, elements);
}

tr_status tr_unnest_large_bag(tr_task *task, const tr_node *node, tr_batch *batch,
                              tr_batch_sink sink)
{
    tr_large_bag *bag;
    TR_TRY(tr_eval_large_bag(task, node->exprs.items[0], batch, &bag));
    for (flattening job = {node, batch, 0, sink}; job.row < batch->row_count; job.row++)
        TR_TRY(bag->read(task, bag->source, (tr_batch_sink){link_elements, &job}));
    return TR_OK;
}
