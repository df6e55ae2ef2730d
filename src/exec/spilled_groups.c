#include "exec/spilled_groups.h"

#include "exec/group_census.h"
#include "exec/large_bag.h"

typedef struct finishing {
    tr_op *op;
    const tr_group_shape *shape;
    tr_spill *spill;
    size_t loadable_bytes;
    tr_group_census *census; /* if the groups come in order */
    tr_parts parts;
} finishing;

/* One key's rows of one input, as the source of a large bag. */
typedef struct spilled_bag {
    const finishing *job;
    uint32_t input;
    tr_blocks blocks;
    tr_record_column *columns;
    uint32_t column_count;
    uint32_t batch_rows;
} spilled_bag;

/* What a morsel makes of its part. */
typedef struct folding {
    const finishing *job;
    const tr_part *part;
    tr_arena arena;
    tr_key_table table;
    tr_large_scope scope;
    tr_large_bag **bags; /* by column; NULL if there is none */
} folding;

static bool is_too_large(const tr_task *task, void *context, const tr_part *part)
{
    (void)task;
    const finishing *job = context;
    return tr_part_bytes(job->spill, part) > job->loadable_bytes;
}

static tr_status make_router(tr_task *task, void *context, const tr_part *part, tr_router **out)
{
    const finishing *job = context;
    const tr_spill *spill = job->spill;
    uint32_t count = tr_split_count(tr_part_bytes(spill, part), job->loadable_bytes);
    if (job->census)
        return tr_group_census_router(task, job->census, part, count, out);
    uint32_t largest = 0;
    for (uint32_t input = 1; input < spill->input_count; input++) {
        if (tr_part_total(spill, part, input).held_bytes >
            tr_part_total(spill, part, largest).held_bytes)
            largest = input;
    }
    return tr_router_by_hash(task, spill, part, largest, (tr_keys){0}, count, out);
}

/* Large bags */

typedef struct sending {
    const spilled_bag *bag;
    tr_batch_sink sink;
} sending;

static tr_status send_rows(tr_task *task, void *context, tr_held_rows rows)
{
    const sending *job = context;
    return tr_records_send(task, job->bag->columns, job->bag->column_count, rows.records,
                           rows.count, job->bag->batch_rows, job->sink);
}

static tr_status read_bag(tr_task *task, const void *source, tr_batch_sink sink)
{
    const spilled_bag *bag = source;
    return tr_spill_stream(task, bag->job->spill, bag->input, bag->blocks, send_rows,
                           &(sending){bag, sink});
}

static tr_large_bag *make_large_bag(const tr_task *task, folding *state, const tr_group_state *held,
                                    tr_blocks blocks)
{
    tr_pool *pool = &state->scope.pool;
    const finishing *job = state->job;
    const tr_aggregation *collected = held->aggregation;
    tr_block_list total = tr_part_total(job->spill, state->part, collected->input);
    spilled_bag *source = TR_POOL_NEW(pool, spilled_bag, 1);
    *source = (spilled_bag){
        .job = job,
        .input = collected->input,
        .blocks = blocks,
        .columns = TR_POOL_NEW(pool, tr_record_column, collected->args.count),
        .column_count = collected->args.count,
        .batch_rows =
            tr_rows_that_fit(task, state->scope.batch_rows, total.held_bytes, total.row_count),
    };
    const tr_layout *layout = &job->shape->inputs[collected->input].layout;
    for (uint32_t a = 0; a < collected->args.count; a++)
        source->columns[a] = (tr_record_column){held->fields[a] == TR_NO_ROW ? NULL : layout,
                                                held->fields[a], collected->args.items[a]->type};
    tr_large_bag *bag = TR_POOL_NEW(pool, tr_large_bag, 1);
    *bag = (tr_large_bag){&state->scope,    collected->type, total.row_count,
                          total.held_bytes, read_bag,        .source = source};
    return bag;
}

/* Gives whether the input also feeds a function, for which its rows must still be folded. */
static bool make_large_bags(const tr_task *task, folding *state, uint32_t input, tr_blocks blocks)
{
    const tr_group_shape *shape = state->job->shape;
    const tr_node *node = shape->node;
    bool feeds_function = false;
    if (!state->bags)
        state->bags = TR_POOL_NEW(&state->scope.pool, tr_large_bag *, tr_node_width(node));
    for (uint32_t i = 0; i < node->aggregates.count; i++) {
        const tr_group_state *held = &shape->states[i];
        if (!held->aggregation || held->aggregation->input != input)
            continue;
        feeds_function |= held->function != NULL;
        if (!held->function)
            state->bags[tr_node_key_count(node) + i] = make_large_bag(task, state, held, blocks);
    }
    return feeds_function;
}

static tr_status emit_with_bags(tr_task *task, void *context, tr_batch *batch)
{
    const folding *state = context;
    if (state->bags)
        TR_TRY(tr_batch_with_large_bags(task, batch, state->bags, &batch));
    return tr_emit(task, state->job->op, batch);
}

/* Folding */

typedef struct streaming {
    folding *state;
    uint32_t input;
} streaming;

static tr_status fold_streamed(tr_task *task, void *context, tr_held_rows rows)
{
    const streaming *job = context;
    return tr_groups_fold_rows(task, job->state->job->shape, job->input, rows.records, rows.count,
                               &job->state->table, NULL);
}

static tr_status fold_input(tr_task *task, folding *state, uint32_t input)
{
    const finishing *job = state->job;
    tr_blocks blocks;
    TR_TRY(tr_part_blocks(task, job->spill, state->part, input, &blocks));
    if (blocks.count == 0)
        return TR_OK;
    if (job->shape->inputs[input].has_bags) {
        if (tr_part_total(job->spill, state->part, input).held_bytes <= job->loadable_bytes) {
            tr_held_rows rows;
            TR_TRY(tr_spill_load(task, job->spill, input, blocks, &state->arena, &rows));
            return tr_groups_add_rows(task, job->shape, input, rows.records, rows.count,
                                      &state->table);
        }
        /* One block is enough to make the group. */
        if (!make_large_bags(task, state, input, blocks))
            blocks.count = 1;
    }
    return tr_spill_stream(task, job->spill, input, blocks, fold_streamed,
                           &(streaming){state, input});
}

static tr_status fold_and_emit(tr_task *task, folding *state)
{
    const finishing *job = state->job;
    const tr_part *part = state->part;
    size_t row_count = 0;
    for (uint32_t input = 0; input < job->spill->input_count; input++)
        row_count += tr_part_total(job->spill, part, input).row_count;
    TR_TRY(tr_key_table_init(&state->arena, &job->shape->key, job->shape->record_bytes,
                             part->is_one_key ? 1 : row_count / 4, &state->table));
    TR_TRY(tr_groups_merge(task, job->shape, part->residents, part->resident_count, &state->table));
    for (uint32_t input = 0; input < job->spill->input_count; input++)
        TR_TRY(fold_input(task, state, input));
    uint32_t batch_rows = tr_rows_that_fit(task, job->op->settings.batch_rows,
                                           tr_part_bytes(job->spill, part), row_count);
    return tr_groups_send(task, job->shape, state->table.records, state->table.count, batch_rows,
                          (tr_batch_sink){emit_with_bags, state});
}

static tr_status emit_part(tr_task *task, void *context, size_t index)
{
    const finishing *job = context;
    folding state = {job, job->parts.items[index], .arena = tr_arena_make(task->budget)};
    tr_large_scope_init(task, job->op->settings.batch_rows, job->spill->settings, &state.scope);
    tr_status status = fold_and_emit(task, &state);
    tr_large_scope_clear(&state.scope);
    tr_arena_clear(&state.arena);
    return status;
}

static tr_status refine_and_emit(tr_task *task, finishing *job, tr_group_census *census)
{
    tr_spill *spill = job->spill;
    tr_part *all = NULL;
    if (job->op->node->is_order_seen && job->shape->key.field_count > 0)
        TR_TRY(tr_group_census_take(task, census, &all));
    job->census = all ? census : NULL;
    tr_refiner refiner = {spill, job, is_too_large, make_router};
    TR_TRY(tr_parts_refine(task, &refiner, all ? all : spill->parts, all ? 1 : spill->part_count,
                           &job->parts));
    return tr_emit_morsels_with(task, job->op, job->parts.count, SIZE_MAX, emit_part, job);
}

tr_status tr_emit_spilled_groups(tr_task *task, tr_op *op, const tr_group_shape *shape,
                                 tr_spill *spill)
{
    finishing job = {op, shape, spill, .loadable_bytes = tr_loadable_bytes(task, &spill->settings)};
    /* Bags are copied once more, into vectors. */
    if (tr_group_shape_has_bags(shape))
        job.loadable_bytes /= 2;
    tr_group_census census = tr_group_census_make(task, shape, spill);
    tr_status status = refine_and_emit(task, &job, &census);
    tr_group_census_clear(&census);
    return status;
}
