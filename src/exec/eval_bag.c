#include "exec/eval_bag.h"

#include "data/cast.h"
#include "data/list.h"
#include "data/pack.h"
#include "data/sort.h"
#include "exec/eval.h"
#include "exec/eval_large.h"
#include "exec/unnest.h"

/* The tuples of some bags. Bag `i` has the rows from `offsets[i]` up to `offsets[i + 1]`. */
typedef struct segments {
    tr_batch *tuples;
    const uint32_t *offsets;
    uint32_t bag_count;
    const uint8_t *nulls;
} segments;

/* Keeps rows whose numbers ascend. */
static tr_status keep_rows(tr_task *task, tr_sel kept, segments *bags)
{
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)bags->bag_count + 1);
    uint32_t passed = 0;
    for (uint32_t bag = 0; bag <= bags->bag_count; bag++) {
        while (passed < kept.count && tr_sel_row(kept, passed) < bags->offsets[bag])
            passed++;
        offsets[bag] = passed;
    }
    bags->offsets = offsets;
    return tr_batch_select(task, bags->tuples, kept, &bags->tuples);
}

static tr_status run_sort(tr_task *task, const tr_node *step, segments *bags)
{
    const tr_str *keys;
    tr_sel order;
    TR_TRY(tr_eval_sort_keys(task, step, step->exprs.count, bags->tuples, &keys));
    TR_TRY(tr_sort_segments(task, keys, bags->offsets, bags->bag_count, &order));
    return tr_batch_select(task, bags->tuples, order, &bags->tuples);
}

static tr_status run_distinct(tr_task *task, const tr_node *step, segments *bags)
{
    uint32_t count = bags->tuples->row_count;
    const tr_str *keys;
    tr_sel order;
    TR_TRY(tr_eval_packed_keys(task, step->inputs.items[0].keys, bags->tuples, &keys));
    TR_TRY(tr_sort_segments(task, keys, bags->offsets, bags->bag_count, &order));

    uint8_t *is_first = TR_SCRATCH(task, uint8_t, (size_t)count + 1);
    for (uint32_t i = 1; i < count; i++)
        is_first[i] = !tr_str_equal(&keys[order.rows[i]], &keys[order.rows[i - 1]]);
    for (uint32_t bag = 0; bag < bags->bag_count; bag++)
        is_first[bags->offsets[bag]] = 1;
    tr_sel kept;
    TR_TRY(tr_sel_where(task, is_first, count, true, &kept));
    TR_TRY(tr_batch_select(task, bags->tuples, order, &bags->tuples));
    return keep_rows(task, kept, bags);
}

static tr_status run_limit(tr_task *task, const tr_node *step, segments *bags)
{
    const int64_t *counts;
    TR_TRY(tr_eval_limit(task, step, bags->tuples, &counts));
    uint32_t *rows = TR_SCRATCH(task, uint32_t, bags->tuples->row_count);
    uint32_t kept = 0;
    for (uint32_t bag = 0; bag < bags->bag_count; bag++) {
        uint32_t first = bags->offsets[bag];
        for (uint32_t row = first; row < bags->offsets[bag + 1] && row - first < counts[row]; row++)
            rows[kept++] = row;
    }
    return keep_rows(task, (tr_sel){rows, kept}, bags);
}

static tr_status run_unnest(tr_task *task, const tr_node *step, segments *bags)
{
    tr_unnesting unnesting;
    const uint32_t *element_offsets;
    TR_TRY(tr_unnest_start(task, step, bags->tuples, &unnesting));
    TR_TRY(tr_list_locate(task, unnesting.lists, &element_offsets, NULL));
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)bags->bag_count + 1);
    for (uint32_t bag = 0; bag <= bags->bag_count; bag++)
        offsets[bag] = element_offsets[bags->offsets[bag]];
    bags->offsets = offsets;
    return tr_unnest_next(task, &unnesting, (uint32_t)unnesting.rows_left, &bags->tuples);
}

static tr_status run_steps(tr_task *task, const tr_node *step, segments *bags)
{
    if (step->kind == TR_NODE_ELEMENTS)
        return TR_OK;
    TR_TRY(run_steps(task, tr_node_input(step), bags));
    switch (step->kind) {
    case TR_NODE_FILTER: {
        tr_sel kept;
        TR_TRY(tr_eval_conditions(task, step->exprs, bags->tuples, &kept));
        return keep_rows(task, kept, bags);
    }
    case TR_NODE_PROJECT:
        return tr_eval_projection(task, step->exprs, NULL, bags->tuples, &bags->tuples);
    case TR_NODE_UNNEST:
        return run_unnest(task, step, bags);
    case TR_NODE_SORT:
        return run_sort(task, step, bags);
    case TR_NODE_AGGREGATE:
        return run_distinct(task, step, bags);
    default:
        assert(step->kind == TR_NODE_LIMIT);
        return run_limit(task, step, bags);
    }
}

/* Puts the outer row's values beside each of its bag's tuples. */
static tr_status add_outer_values(tr_task *task, const tr_expr *nested, tr_batch *batch,
                                  segments *bags)
{
    tr_exprs values = {nested->args.items + 1, nested->args.count - 1};
    uint32_t width = tr_element_width(nested->args.items[0]->type);
    const tr_link *links;
    TR_TRY(tr_links_side_by_side(task, width, values.count, &links));
    tr_batch *outer;
    tr_sel owners;
    TR_TRY(tr_eval_projection(task, values, NULL, batch, &outer));
    TR_TRY(tr_list_owners(task, bags->offsets, bags->bag_count, &owners));
    return tr_batch_link(task, owners.count, links, width + values.count,
                         (tr_batch_side){bags->tuples, NULL}, (tr_batch_side){outer, owners.rows},
                         &bags->tuples);
}

static tr_status open_bags(tr_task *task, const tr_expr *bag, tr_batch *batch, segments *out);

static tr_status run_nested(tr_task *task, const tr_expr *nested, tr_batch *batch, segments *out)
{
    TR_TRY(open_bags(task, nested->args.items[0], batch, out));
    if (nested->args.count > 1)
        TR_TRY(add_outer_values(task, nested, batch, out));
    if (!nested->keeps_null)
        out->nulls = NULL;
    return run_steps(task, nested->node, out);
}

/* Steps pass their tuples on unfetched, unless the bag has other users, who should find it built.
 */
static tr_status open_bags(tr_task *task, const tr_expr *bag, tr_batch *batch, segments *out)
{
    if (bag->kind == TR_EXPR_NESTED && !bag->is_shared && !tr_is_large_bag(bag, batch))
        return run_nested(task, bag, batch, out);
    const tr_vec *bags;
    tr_sel places;
    TR_TRY(tr_eval(task, bag, batch, &bags));
    *out = (segments){.bag_count = bags->count, .nulls = bags->nulls};
    TR_TRY(tr_list_locate(task, bags, &out->offsets, &places));
    TR_TRY(tr_batch_of_tuples(task, bags->children[0], &out->tuples));
    return tr_batch_select(task, out->tuples, places, &out->tuples);
}

tr_status tr_eval_nested(tr_task *task, const tr_expr *nested, tr_batch *batch, const tr_vec **out)
{
    if (tr_is_large_bag(nested, batch)) {
        tr_large_bag *bag;
        TR_TRY(tr_eval_large_bag(task, nested, batch, &bag));
        task->position = nested->position;
        return tr_large_bag_load(task, bag, batch->row_count, out);
    }
    segments bags;
    TR_TRY(run_nested(task, nested, batch, &bags));
    const tr_vec *tuples;
    TR_TRY(tr_batch_as_tuples(task, bags.tuples, tr_type_element(nested->type), &tuples));
    return tr_list_make(task, nested->type, bags.bag_count, bags.offsets, tuples, bags.nulls, out);
}

static tr_status fold_bags(tr_task *task, const tr_aggregate *aggregate, const segments *bags,
                           tr_vec *result)
{
    char *states = TR_SCRATCH_ZEROED(task, char, bags->bag_count * aggregate->state_bytes);
    char **by_bag = TR_SCRATCH(task, char *, bags->bag_count);
    char **by_tuple = TR_SCRATCH(task, char *, bags->tuples->row_count);
    for (uint32_t bag = 0; bag < bags->bag_count; bag++) {
        by_bag[bag] = states + bag * aggregate->state_bytes;
        for (uint32_t row = bags->offsets[bag]; row < bags->offsets[bag + 1]; row++)
            by_tuple[row] = by_bag[bag];
    }
    const tr_vec *values;
    TR_TRY(tr_batch_column(task, bags->tuples, 0, &values));
    TR_TRY(aggregate->update(&task->scratch, by_tuple, 0, values->count, values));
    return aggregate->finish(task, by_bag, 0, result);
}

tr_status tr_eval_aggregate(tr_task *task, const tr_expr *aggregate, tr_batch *batch,
                            const tr_vec **out)
{
    if (tr_is_large_bag(aggregate->args.items[0], batch))
        return tr_eval_large_aggregate(task, aggregate, batch, out);
    const tr_aggregate *function = aggregate->call->function->aggregate;
    segments bags;
    TR_TRY(open_bags(task, aggregate->args.items[0], batch, &bags));
    tr_vec *result = TR_NEED(tr_vec_new(task, aggregate->type, bags.bag_count));
    for (uint32_t bag = 0; function->counts_rows_only && bag < bags.bag_count; bag++)
        result->longs[bag] = bags.offsets[bag + 1] - bags.offsets[bag];
    if (!function->counts_rows_only)
        TR_TRY(fold_bags(task, function, &bags, result));
    *out = result;
    return tr_vec_add_nulls(task, result, bags.nulls);
}

static tr_status dynamic_as_bag(tr_task *task, const tr_vec *values, const void *type,
                                const tr_vec **out)
{
    const tr_type *row_type = tr_type_element(type);
    if (values->type->kind == TR_BAG || values->type->kind == TR_MAP) {
        const uint32_t *offsets;
        const tr_vec *rows;
        TR_TRY(tr_list_open(task, values, &offsets, &rows));
        TR_TRY(tr_cast(task, rows, row_type, &rows));
        return tr_list_make(task, type, values->count, offsets, rows, NULL, out);
    }
    if (values->type->kind != TR_ROW) {
        TR_TRY(tr_pack(task, values, &values));
        TR_TRY(tr_list_from_columns(task, row_type, values->count, &values, 1, &values));
    }
    return tr_as_bag(task, values, type, out);
}

tr_status tr_as_bag(tr_task *task, const tr_vec *values, const tr_type *type, const tr_vec **out)
{
    if (values->type->kind == TR_DYNAMIC)
        return tr_dynamic_apply(task, values, dynamic_as_bag, type, type, out);
    return tr_list_from_columns(task, type, values->count, &values, 1, out);
}

tr_status tr_cross_bags(tr_task *task, const tr_vec *left, const tr_vec *right, const tr_type *type,
                        const tr_vec **out)
{
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)left->count + 1);
    size_t total = 0;
    for (uint32_t row = 0; row < left->count; row++) {
        offsets[row] = (uint32_t)total;
        total += (size_t)left->spans[row].count * right->spans[row].count;
        TR_TRY(tr_vec_check_rows(task, total));
    }
    offsets[left->count] = (uint32_t)total;
    uint32_t *left_places = TR_SCRATCH(task, uint32_t, total);
    uint32_t *right_places = TR_SCRATCH(task, uint32_t, total);
    for (uint32_t row = 0, pair = 0; row < left->count; row++) {
        for (uint32_t i = 0; i < left->spans[row].count; i++) {
            for (uint32_t j = 0; j < right->spans[row].count; j++, pair++) {
                left_places[pair] = left->spans[row].start + i;
                right_places[pair] = right->spans[row].start + j;
            }
        }
    }
    const tr_vec *sides[2];
    const tr_vec *pairs;
    TR_TRY(tr_vec_take(task, left->children[0], (tr_sel){left_places, (uint32_t)total}, &sides[0]));
    TR_TRY(
        tr_vec_take(task, right->children[0], (tr_sel){right_places, (uint32_t)total}, &sides[1]));
    TR_TRY(tr_tuple_make(task, tr_type_element(type), (uint32_t)total, sides, NULL, &pairs));
    return tr_list_make(task, type, left->count, offsets, pairs, NULL, out);
}
