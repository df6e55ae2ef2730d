#include "exec/groups.h"

#include "data/list.h"
#include "data/pack.h"
#include "data/sort.h"

/* Rows are folded this many at a time, so that their groups stay in the first-level cache. */
enum { FOLD_ROWS = 512 };

static uint32_t add_value(tr_pool *pool, tr_group_input *input, const tr_expr *value)
{
    for (uint32_t i = 0; i < input->values.count; i++) {
        if (tr_expr_is_same(input->values.items[i], value))
            return i;
    }
    TR_APPEND(pool, &input->values, value);
    return input->values.count - 1;
}

tr_group_shape tr_group_shape_make(tr_pool *pool, const tr_node *node)
{
    tr_group_shape shape = {
        .node = node,
        .key = tr_layout_of_exprs(pool, TR_LAYOUT_KEYS, node->inputs.items[0].keys, 0),
        .states = TR_POOL_NEW(pool, tr_group_state, node->aggregates.count),
        .inputs = TR_POOL_NEW(pool, tr_group_input, node->inputs.count),
    };
    shape.record_bytes = shape.key.end;
    for (uint32_t i = 0; i < node->aggregates.count; i++) {
        const tr_aggregation *aggregation = &node->aggregates.items[i];
        tr_use use = node->uses[tr_node_key_count(node) + i];
        if (!use)
            continue;
        tr_group_input *input = &shape.inputs[aggregation->input];
        const tr_aggregate *function =
            aggregation->call ? aggregation->call->function->aggregate : NULL;
        uint32_t *fields = TR_POOL_NEW(pool, uint32_t, aggregation->args.count);
        for (uint32_t a = 0; a < aggregation->args.count; a++)
            fields[a] = tr_aggregation_keeps(aggregation, use, a)
                            ? add_value(pool, input, aggregation->args.items[a])
                            : TR_NO_ROW;
        shape.states[i] = (tr_group_state){aggregation, function, shape.record_bytes, fields};
        shape.record_bytes += function ? function->state_bytes : sizeof(tr_row_list);
        input->has_bags |= !function;
    }
    for (uint32_t i = 0; i < node->inputs.count; i++)
        shape.inputs[i].layout =
            tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, shape.inputs[i].values, shape.key.used_end);
    return shape;
}

bool tr_group_shape_has_bags(const tr_group_shape *shape)
{
    bool has_bags = false;
    for (uint32_t i = 0; i < shape->node->inputs.count; i++)
        has_bags |= shape->inputs[i].has_bags;
    return has_bags;
}

static bool is_fed_by(const tr_group_state *state, uint32_t input)
{
    return state->aggregation && state->aggregation->input == input;
}

TR_INLINE tr_row_list *bag_of(const tr_group_state *state, char *group)
{
    return tr_row_list_at(group, state->offset);
}

tr_status tr_groups_update(tr_task *task, const tr_group_shape *shape, uint32_t input,
                           tr_batch *values, char *const *groups, tr_arena *keep)
{
    for (uint32_t i = 0; i < shape->node->aggregates.count; i++) {
        const tr_group_state *state = &shape->states[i];
        if (!is_fed_by(state, input) || !state->function)
            continue;
        const tr_vec *column = NULL;
        if (!state->function->counts_rows_only)
            TR_TRY(tr_batch_column(task, values, state->fields[0], &column));
        TR_TRY(state->function->update(keep, groups, state->offset, values->row_count, column));
    }
    return TR_OK;
}

static tr_status find_groups(tr_task *task, char *const *records, uint32_t count,
                             tr_key_table *table, char ***out)
{
    tr_keys keys;
    TR_TRY(tr_keys_hash(task, table->key, records, count, &keys));
    return tr_key_table_add(task, table, keys, out);
}

tr_status tr_groups_fold_rows(tr_task *task, const tr_group_shape *shape, uint32_t input,
                              char *const *rows, uint32_t count, tr_key_table *table,
                              char **all_groups)
{
    const tr_group_input *from = &shape->inputs[input];
    tr_record_column *columns = TR_SCRATCH(task, tr_record_column, from->values.count);
    for (uint32_t i = 0; i < from->values.count; i++)
        columns[i] = (tr_record_column){&from->layout, i, from->values.items[i]->type};
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < count; first += FOLD_ROWS) {
        uint32_t step = (uint32_t)tr_min(FOLD_ROWS, count - first);
        char **groups;
        tr_batch *values;
        TR_TRY(find_groups(task, rows + first, step, table, &groups));
        TR_TRY(tr_batch_of_records(task, columns, from->values.count, rows + first, step, &values));
        TR_TRY(tr_groups_update(task, shape, input, values, groups, table->arena));
        if (all_groups)
            memcpy(all_groups + first, groups, step * sizeof *groups);
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

tr_status tr_groups_add_rows(tr_task *task, const tr_group_shape *shape, uint32_t input,
                             char *const *rows, uint32_t count, tr_key_table *table)
{
    char **all_groups = shape->inputs[input].has_bags ? TR_SCRATCH(task, char *, count) : NULL;
    TR_TRY(tr_groups_fold_rows(task, shape, input, rows, count, table, all_groups));
    for (uint32_t i = 0; all_groups && i < shape->node->aggregates.count; i++) {
        if (is_fed_by(&shape->states[i], input) && !shape->states[i].function)
            TR_TRY(
                tr_key_table_fill_lists(table, shape->states[i].offset, rows, all_groups, count));
    }
    return TR_OK;
}

tr_status tr_groups_merge(tr_task *task, const tr_group_shape *shape, char *const *others,
                          uint32_t count, tr_key_table *table)
{
    char **groups;
    TR_TRY(find_groups(task, others, count, table, &groups));
    for (uint32_t i = 0; i < shape->node->aggregates.count; i++) {
        const tr_group_state *state = &shape->states[i];
        if (state->function)
            TR_TRY(state->function->merge(table->arena, groups, others, state->offset, count));
    }
    return TR_OK;
}

static bool is_bag(const tr_group_state *state)
{
    return state->aggregation && !state->function;
}

size_t tr_groups_run_end(const tr_group_shape *shape, char *const *groups, size_t first,
                         size_t count, size_t rows)
{
    size_t end = tr_min(count, first + rows);
    for (uint32_t i = 0; i < shape->node->aggregates.count; i++) {
        if (!is_bag(&shape->states[i]))
            continue;
        size_t group = first;
        for (size_t total = 0; group < end && total < rows; group++)
            total += bag_of(&shape->states[i], groups[group])->count;
        end = group;
    }
    return end;
}

/* Fields that are not kept are null, and those of one flat kind share a vector. */
static tr_status read_tuples(tr_task *task, const tr_group_shape *shape,
                             const tr_group_state *state, char *const *rows, uint32_t count,
                             const tr_vec **out)
{
    const tr_aggregation *bag = state->aggregation;
    const tr_vec *nulls[TR_KIND_COUNT] = {0};
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, bag->args.count);
    for (uint32_t a = 0; a < bag->args.count; a++) {
        const tr_type *type = bag->args.items[a]->type;
        if (state->fields[a] != TR_NO_ROW) {
            TR_TRY(tr_layout_read(task, &shape->inputs[bag->input].layout, state->fields[a], rows,
                                  count, &fields[a]));
            continue;
        }
        if (!nulls[type->kind] || tr_kind_is_nested(type->kind))
            TR_TRY(tr_vec_all_null(task, type, count, &nulls[type->kind]));
        fields[a] = nulls[type->kind];
    }
    const tr_type *element = tr_type_element(bag->type);
    *out = fields[0];
    return element->kind == TR_ROW ? TR_OK : tr_tuple_make(task, element, count, fields, NULL, out);
}

static tr_status read_bags(tr_task *task, const tr_group_shape *shape, const tr_group_state *state,
                           char *const *groups, tr_vec *bags)
{
    size_t total = 0;
    for (uint32_t i = 0; i < bags->count; i++) {
        bags->spans[i] = (tr_span){(uint32_t)total, (uint32_t)bag_of(state, groups[i])->count};
        total += bags->spans[i].count;
    }
    TR_TRY(tr_vec_check_rows(task, total));
    char **rows = TR_SCRATCH(task, char *, total);
    for (uint32_t i = 0; i < bags->count; i++) {
        char *const *members = bag_of(state, groups[i])->rows;
        for (uint32_t m = 0; m < bags->spans[i].count; m++)
            rows[bags->spans[i].start + m] = members[m];
    }
    return read_tuples(task, shape, state, rows, (uint32_t)total, &bags->children[0]);
}

typedef struct group_batch {
    tr_batch batch;
    const tr_group_shape *shape;
    char *const *groups;
} group_batch;

static tr_status fetch_from_groups(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                                   const tr_vec **out)
{
    const group_batch *held = (const group_batch *)batch;
    const tr_group_shape *shape = held->shape;
    char *const *groups;
    TR_TRY(tr_records_take(task, held->groups, sel, &groups));
    if (column < shape->key.field_count)
        return tr_layout_read(task, &shape->key, column, groups, sel.count, out);
    const tr_group_state *state = &shape->states[column - shape->key.field_count];
    const tr_type *type = tr_node_column_type(shape->node, column);
    if (!state->aggregation)
        return tr_vec_all_null(task, type, sel.count, out);
    tr_vec *result = TR_NEED(tr_vec_new(task, type, sel.count));
    *out = result;
    return state->function ? state->function->finish(task, groups, state->offset, result)
                           : read_bags(task, shape, state, groups, result);
}

tr_status tr_groups_sort(tr_task *task, const tr_group_shape *shape, char *const *groups,
                         uint32_t count, char *const **out)
{
    const tr_layout *key = &shape->key;
    tr_sort_column *columns = TR_SCRATCH_ZEROED(task, tr_sort_column, key->field_count);
    for (uint32_t k = 0; k < key->field_count; k++)
        TR_TRY(tr_layout_read(task, key, k, groups, count, &columns[k].values));
    const tr_str *keys;
    tr_sel order;
    TR_TRY(tr_pack_sort_keys(task, columns, key->field_count, count, &keys));
    TR_TRY(tr_sort_segments(task, keys, (uint32_t[]){0, count}, 1, &order));
    return tr_records_take(task, groups, order, out);
}

tr_status tr_groups_send(tr_task *task, const tr_group_shape *shape, char *const *groups,
                         size_t count, uint32_t batch_rows, tr_batch_sink sink)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t first = 0; first < count;) {
        size_t batch_end = tr_groups_run_end(shape, groups, first, count, batch_rows);
        group_batch held = {.shape = shape, .groups = groups + first};
        TR_TRY(tr_batch_init(task, (uint32_t)(batch_end - first), tr_node_width(shape->node),
                             fetch_from_groups, &held.batch));
        TR_TRY(sink.accept(task, sink.context, &held.batch));
        tr_arena_release(&task->scratch, mark);
        first = batch_end;
    }
    return TR_OK;
}
