/* GROUP ... USING 'collected' and COGROUP ... USING 'merge'. About a batch of each input is folded
 * at a time, up to the end of a key, and its groups are emitted at once.
 *
 * A morsel leaves the first key of its first unit to the morsel before, and reads on through the
 * first key of the next. So a group that lies across an edge is made whole, and only once. */
#include "exec/contiguity.h"
#include "exec/groups.h"
#include "exec/merging.h"

typedef struct merge_group_op {
    tr_merging_op merging;
    tr_group_shape shape;
    bool is_collected;
    tr_contiguity contiguity;
} merge_group_op;

/* The groups that are being made. */
typedef struct folder {
    merge_group_op *group;
    tr_cursor *cursors;
    tr_arena arena;
    tr_key_table table;
    tr_buffer bag_rows; /* of the input in hand */
} folder;

static void open_merge_group(tr_task *task, tr_pool *pool, tr_op *op)
{
    merge_group_op *group = (merge_group_op *)op;
    tr_merging_op *merging = &group->merging;
    tr_merging_open(task, pool, merging);
    group->shape = tr_group_shape_make(pool, op->node);
    group->is_collected = op->node->merging == TR_MERGING_CONTIGUOUS;
    if (group->is_collected)
        tr_contiguity_init(task, pool, merging->inputs, &group->contiguity);
    /* A COGROUP's last key only keeps the null keys of its inputs apart. */
    for (uint32_t i = 0; merging->input_count > 1 && i < merging->input_count; i++)
        merging->inputs[i].ordered_key_count--;
}

/* Only the first row of each key is looked up. */
static tr_status fold_runs(tr_task *task, folder *state, uint32_t input, const tr_keyed_rows *rows,
                           tr_batch *values)
{
    const tr_group_shape *shape = &state->group->shape;
    const tr_str *keys = rows->keys + rows->first;
    uint32_t count = values->row_count;
    uint32_t *starts = TR_SCRATCH(task, uint32_t, count + 1);
    uint32_t *run_of = TR_SCRATCH(task, uint32_t, count);
    uint32_t run_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        starts[run_count] = rows->first + i;
        run_count += i == 0 || !tr_str_equal(&keys[i], &keys[i - 1]);
        run_of[i] = run_count - 1;
    }
    const tr_vec **run_keys = TR_SCRATCH(task, const tr_vec *, shape->key.field_count);
    for (uint32_t k = 0; k < shape->key.field_count; k++)
        TR_TRY(tr_vec_take(task, rows->key_columns[k], (tr_sel){starts, run_count}, &run_keys[k]));
    char **run_groups;
    char *const *groups;
    TR_TRY(tr_key_table_look_up(task, &state->table, run_keys, run_count, true, &run_groups));
    TR_TRY(tr_records_take(task, run_groups, (tr_sel){run_of, count}, &groups));
    return tr_groups_update(task, shape, input, values, groups, &state->arena);
}

static tr_status hold_for_bags(tr_task *task, folder *state, uint32_t input,
                               const tr_keyed_rows *rows, tr_sel sel, tr_batch *values)
{
    const tr_group_shape *shape = &state->group->shape;
    const tr_group_input *from = &shape->inputs[input];
    const tr_vec **keys = TR_SCRATCH(task, const tr_vec *, shape->key.field_count);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, from->values.count);
    for (uint32_t k = 0; k < shape->key.field_count; k++)
        TR_TRY(tr_vec_take(task, rows->key_columns[k], sel, &keys[k]));
    for (uint32_t i = 0; i < from->values.count; i++)
        TR_TRY(tr_batch_column(task, values, i, &columns[i]));
    char **records;
    TR_TRY(tr_records_add(&state->arena, from->layout.end, sel.count, &state->bag_rows, &records));
    TR_TRY(tr_layout_write(task, &shape->key, keys, records, sel.count, &state->arena));
    return tr_layout_write(task, &from->layout, columns, records, sel.count, &state->arena);
}

static tr_status fold_rows(tr_task *task, folder *state, uint32_t input, const tr_keyed_rows *rows)
{
    const tr_group_input *from = &state->group->shape.inputs[input];
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_sel sel;
    tr_batch *batch;
    TR_TRY(tr_keyed_rows_list(task, rows, &sel));
    TR_TRY(tr_keyed_rows_select(task, state->cursors[input].input, rows, sel, false, &batch));
    TR_TRY(tr_eval_projection(task, from->values, NULL, batch, &batch));
    TR_TRY(from->has_bags ? hold_for_bags(task, state, input, rows, sel, batch)
                          : fold_runs(task, state, input, rows, batch));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

/* Folds an input's rows through `last_key`. `takes_batch` says that the batch in hand ends so. */
static tr_status fold_input(tr_task *task, folder *state, uint32_t input, const tr_str *last_key,
                            bool takes_batch)
{
    tr_cursor *cursor = &state->cursors[input];
    state->bag_rows.length = 0;
    for (const tr_str *bound = takes_batch ? NULL : last_key;; bound = last_key) {
        tr_keyed_rows rows;
        TR_TRY(tr_cursor_peek(task, cursor, bound, &rows));
        if (rows.first == rows.end)
            break;
        TR_TRY(fold_rows(task, state, input, &rows));
        tr_cursor_pass(cursor, rows.end);
    }
    size_t count = state->bag_rows.length / sizeof(char *);
    TR_TRY(tr_vec_check_rows(task, count));
    return count
               ? tr_groups_add_rows(task, &state->group->shape, input,
                                    (char **)state->bag_rows.bytes, (uint32_t)count, &state->table)
               : TR_OK;
}

static tr_status emit_through(tr_task *task, folder *state, tr_str last_key, bool takes_batch)
{
    merge_group_op *group = state->group;
    const tr_group_shape *shape = &group->shape;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    TR_TRY(tr_str_keep(&state->arena, &last_key));
    TR_TRY(tr_key_table_init(&state->arena, &shape->key, shape->record_bytes, state->table.count,
                             &state->table));
    for (uint32_t input = 0; input < group->merging.input_count; input++)
        TR_TRY(fold_input(task, state, input, &last_key, takes_batch));
    char *const *groups = state->table.records;
    uint32_t count = (uint32_t)state->table.count;
    if (group->merging.input_count > 1 && group->merging.op.node->is_order_seen)
        TR_TRY(tr_groups_sort(task, shape, groups, count, &groups));
    TR_TRY(tr_groups_send(task, shape, groups, count, group->merging.op.settings.batch_rows,
                          tr_op_sink(&group->merging.op)));
    tr_arena_empty(&state->arena);
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status merge_range(tr_task *task, folder *state, const tr_merge_morsel *morsel)
{
    uint32_t input_count = state->group->merging.input_count;
    for (uint32_t input = 0; input < input_count; input++)
        TR_TRY(tr_merging_start_range(task, &state->cursors[input], morsel));
    for (;;) {
        const tr_str *last_key = NULL;
        for (uint32_t input = 0; input < input_count; input++) {
            tr_keyed_rows rows;
            TR_TRY(tr_cursor_peek(task, &state->cursors[input], &morsel->high, &rows));
            if (rows.first < rows.end &&
                (!last_key || tr_str_compare(&rows.keys[rows.end - 1], last_key) < 0))
                last_key = &rows.keys[rows.end - 1];
        }
        if (!last_key)
            return TR_OK;
        TR_TRY(emit_through(task, state, *last_key, false));
    }
}

static tr_status collect_units(tr_task *task, folder *state, const tr_merge_morsel *morsel)
{
    tr_cursor *cursor = state->cursors;
    tr_cursor_start(task, cursor, TR_CURSOR_CHECKING, morsel->unit, cursor->input->unit_count);
    TR_TRY(tr_cursor_pass_through(task, cursor, &morsel->low));
    for (;;) {
        tr_keyed_rows rows;
        TR_TRY(tr_cursor_peek(task, cursor, NULL, &rows));
        if (cursor->unit >= morsel->end_unit)
            return emit_through(task, state, morsel->high, false);
        TR_TRY(emit_through(task, state, rows.keys[rows.end - 1], true));
    }
}

static tr_status group_morsel(tr_task *task, tr_merging_op *op, tr_cursor *cursors,
                              const tr_merge_morsel *morsel)
{
    folder state = {
        .group = (merge_group_op *)op,
        .cursors = cursors,
        .arena = tr_arena_make(task->budget),
        .bag_rows = tr_buffer_make(task->budget),
    };
    tr_status status = state.group->is_collected ? collect_units(task, &state, morsel)
                                                 : merge_range(task, &state, morsel);
    tr_buffer_clear(&state.bag_rows);
    tr_arena_clear(&state.arena);
    return status;
}

static tr_status finish_merge_group(tr_task *task, tr_op *op)
{
    merge_group_op *group = (merge_group_op *)op;
    tr_merging_op *merging = &group->merging;
    if (group->is_collected) {
        TR_TRY(tr_merging_index(task, merging, 0, TR_ORDER_LISTED));
        TR_TRY(tr_contiguity_check_early(task, &group->contiguity));
        TR_TRY(tr_merging_part_by_edges(merging));
    } else {
        for (uint32_t input = 0; input < merging->input_count; input++)
            TR_TRY(tr_merging_index(task, merging, input, TR_ORDER_TOTAL));
        TR_TRY(tr_merging_part_by_keys(merging));
    }
    return tr_merging_run(task, merging, group_morsel);
}

static void close_merge_group(tr_op *op)
{
    tr_merging_close((tr_merging_op *)op);
}

const tr_op_class tr_op_merge_group = {
    .bytes = sizeof(merge_group_op),
    .open = open_merge_group,
    .push = tr_cursor_push,
    .finish = finish_merge_group,
    .close = close_merge_group,
};
