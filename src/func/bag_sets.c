/* Distinct, DIFF and SUBTRACT: bags as sets. Pig declares no schema for their results. */
#include "data/cast.h"
#include "data/list.h"
#include "data/pack.h"
#include "func/bag_runs.h"
#include "func/kernel.h"

/* A null bag counts as an empty one. */
static tr_status distinct(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    tr_vec *bags = TR_NEED(tr_vec_share(task, args[0]));
    bags->nulls = NULL;
    return tr_bags_distinct(task, bags, out);
}

/* The tuples that are only in the first bag, and with `is_symmetric` those only in the second. */
static tr_status difference(tr_task *task, const tr_vec *const *bags, bool is_symmetric,
                            tr_vec **out)
{
    uint32_t count = bags[0]->count;
    const tr_vec *both;
    const uint32_t *offsets;
    const tr_vec *tuples;
    tr_runs runs;
    TR_TRY(tr_list_splice(task, bags, 2, &both));
    TR_TRY(tr_list_open(task, both, &offsets, &tuples));
    TR_TRY(tr_runs_find(task, offsets, count, tuples, &runs));

    tr_vec *result = TR_NEED(tr_vec_new(task, bags[0]->type, count));
    uint32_t *kept = TR_SCRATCH(task, uint32_t, runs.count);
    uint32_t total = 0;
    for (uint32_t row = 0; row < count; row++) {
        uint32_t start = total;
        uint32_t boundary = offsets[row] + bags[0]->spans[row].count;
        for (uint32_t run = runs.offsets[row]; run < runs.offsets[row + 1]; run++) {
            uint32_t first = runs.order[runs.starts[run]];
            uint32_t last = runs.order[runs.starts[run + 1] - 1];
            if (last < boundary || (is_symmetric && first >= boundary))
                kept[total++] = first;
        }
        result->spans[row] = (tr_span){start, total - start};
    }
    *out = result;
    return tr_vec_take(task, tuples, (tr_sel){kept, total}, &result->children[0]);
}

static tr_status subtract(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    tr_vec *result;
    TR_TRY(difference(task, args, false, &result));
    *out = result;
    return TR_OK;
}

static tr_status diff_bags(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    (void)count;
    tr_warn_of_nulls(task, args[0]);
    tr_warn_of_nulls(task, args[1]);
    tr_vec *result;
    TR_TRY(difference(task, args, true, &result));
    return tr_result_finish(task, call, args, result, out);
}

/* Bags of the value alone; a dynamic value that is a bag stays that bag. */
static tr_status wrap_values(tr_task *task, const tr_vec *values, const void *bag_type,
                             const tr_vec **out)
{
    if (values->type->kind == TR_BAG)
        return tr_cast(task, values, bag_type, out);
    const tr_vec *rows;
    TR_TRY(tr_pack(task, values, &values));
    TR_TRY(tr_list_from_columns(task, tr_type_element(bag_type), values->count, &values, 1, &rows));
    return tr_list_from_columns(task, bag_type, values->count, &rows, 1, out);
}

/* Pig takes a null as a value in second place only, and dies on one in first place. */
static tr_status diff_values(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    (void)count;
    const tr_type *type = call->result.type;
    const tr_vec *bags[2];
    for (size_t i = 0; i < 2; i++) {
        TR_TRY(wrap_values(task, args[i], type, &bags[i]));
        if (args[i]->type->kind != TR_DYNAMIC)
            continue;
        const tr_vec *known;
        TR_TRY(tr_dynamic_apply(task, args[i], wrap_values, type, type, &known));
        TR_TRY(tr_fill_nulls(task, known, bags[i], &bags[i]));
    }
    tr_warn_of_nulls(task, args[0]);
    tr_vec *result;
    TR_TRY(difference(task, bags, true, &result));
    *out = result;
    return tr_vec_add_nulls(task, result, args[0]->nulls);
}

/* Values of different types are never equal in Pig, so bags of different types are not cast to a
 * common one. */
static tr_status bind_bags(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    (void)pool;
    tr_field *first = &call->arguments[0];
    tr_field *last = &call->arguments[call->argument_count - 1];
    if (!tr_type_equal(first->type, last->type))
        first->type = last->type = tr_type_of(TR_BAG);
    call->result.type = first->type;
    call->hides_schema = true;
    return TR_OK;
}

const tr_function tr_bag_sets_functions[] = {
    {"Distinct", "The bag without repeated tuples.", TR_TAKES(TR_BAG), .result = TR_BAG,
     .bind = bind_bags, .evaluate = distinct},
    {"SUBTRACT", "The distinct tuples of the first bag that the second lacks.",
     TR_TAKES(TR_BAG, TR_BAG), .result = TR_BAG, .bind = bind_bags, .evaluate = subtract},
    {"DIFF", "The distinct tuples that only one of two bags holds.", TR_TAKES(TR_BAG, TR_BAG),
     .result = TR_BAG, .bind = bind_bags, .evaluate = diff_bags},
    {"DIFF", "A bag of both values if they differ, else an empty bag.",
     TR_TAKES(TR_DYNAMIC, TR_DYNAMIC), .result = TR_BAG, .evaluate = diff_values},
    {0},
};
