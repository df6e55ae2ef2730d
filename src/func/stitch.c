/* Piggybank's Stitch, which joins the tuples at the same place in several bags. The first bag sets
 * the length. Where another has run out, rows end early, and tuples with a schema get nulls. */
#include "data/cast.h"
#include "data/list.h"
#include "func/kernel.h"

/* The tuples of `bags` at the places of the first bags' tuples, or null. */
static tr_status align(tr_task *task, const uint32_t *offsets, const tr_vec *bags,
                       const tr_vec **out)
{
    uint32_t total = offsets[bags->count];
    uint32_t *places = TR_SCRATCH(task, uint32_t, total);
    for (uint32_t row = 0; row < bags->count; row++) {
        tr_span span = bags->spans[row];
        for (uint32_t i = 0; i < offsets[row + 1] - offsets[row]; i++)
            places[offsets[row] + i] = i < span.count ? span.start + i : TR_NO_ROW;
    }
    return tr_vec_take_or_null(task, bags->children[0], (tr_sel){places, total}, out);
}

static tr_status join_tuples(tr_task *task, const tr_type *type, const tr_vec **parts,
                             uint32_t part_count, const tr_vec **out)
{
    if (type->kind == TR_ROW) {
        for (uint32_t i = 0; i < part_count; i++)
            TR_TRY(tr_cast(task, parts[i], type, &parts[i]));
        return tr_list_splice(task, parts, part_count, out);
    }
    tr_vec *tuples = TR_NEED(tr_vec_new(task, type, parts[0]->count));
    const tr_vec **field = tuples->children;
    for (uint32_t i = 0; i < part_count; i++) {
        for (uint32_t j = 0; j < parts[i]->type->field_count; j++)
            *field++ = parts[i]->children[j];
    }
    *out = tuples;
    return TR_OK;
}

static tr_status stitch(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, call->argument_count);
    const tr_vec *tuples;
    tr_warn_of_nulls(task, args[0]);
    TR_TRY(tr_list_open(task, args[0], &offsets, &parts[0]));
    for (uint32_t i = 1; i < call->argument_count; i++)
        TR_TRY(align(task, offsets, args[i], &parts[i]));
    TR_TRY(join_tuples(task, tr_type_element(call->result.type), parts, call->argument_count,
                       &tuples));
    return tr_list_make(task, call->result.type, count, offsets, tuples, args[0]->nulls, out);
}

static tr_status bind_stitch(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    call->result.name = "stitched";
    tr_fields fields = {0};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const tr_type *tuple = tr_type_element(call->arguments[i].type);
        if (tuple->kind == TR_ROW)
            return TR_OK;
        for (uint32_t j = 0; j < tuple->field_count; j++)
            TR_APPEND(pool, &fields, tuple->fields[j]);
    }
    call->result.type = tr_type_bag(pool, NULL, tr_type_tuple(pool, fields.items, fields.count));
    return TR_OK;
}

const tr_function tr_stitch_functions[] = {
    {TR_EVALUATION "Stitch", "A bag that joins the tuples at the same place in each bag.",
     TR_TAKES(TR_BAG), .is_variadic = true, .result = TR_BAG, .bind = bind_stitch,
     .evaluate = stitch},
    {0},
};
