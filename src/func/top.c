/* The best tuples of a bag by one field: TOP, and piggybank's ExtremalTupleByNthField and
 * MaxTupleBy1stField. Of equal tuples the earlier wins. */
#include "func/top.h"

#include <strings.h>

#include "data/cast.h"
#include "data/list.h"
#include "data/pack.h"
#include "data/sort.h"
#include "func/kernel.h"

typedef struct ranking {
    uint32_t field; /* TOP takes it as an argument instead */
    bool prefers_greatest;
} ranking;

static tr_status check_field(tr_task *task, const tr_call *call, const tr_type *tuple,
                             int64_t field)
{
    if (field >= 0 && field <= INT32_MAX && tr_type_field(tuple, (uint32_t)field))
        return TR_OK;
    return TR_FAIL_AT(task, call->position, "the tuples given to %s have no field $%ld",
                      call->function->name, (long)field);
}

/* The field of each tuple that its own row names. */
static tr_status pick_fields(tr_task *task, const tr_call *call, const tr_vec *numbers,
                             const uint32_t *offsets, const tr_vec *tuples, const tr_vec **out)
{
    bool is_uniform = numbers->count > 0;
    for (uint32_t row = 0; row < numbers->count; row++) {
        TR_TRY(check_field(task, call, tuples->type, numbers->ints[row]));
        is_uniform &= numbers->ints[row] == numbers->ints[0];
    }
    if (is_uniform)
        return tr_tuple_field(task, tuples, (uint32_t)numbers->ints[0], out);

    const tr_vec *rows;
    TR_TRY(tr_cast(task, tuples, tr_type_of(TR_ROW), &rows));
    uint32_t *places = TR_SCRATCH(task, uint32_t, rows->count);
    for (uint32_t row = 0; row < numbers->count; row++) {
        uint32_t field = (uint32_t)numbers->ints[row];
        for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++)
            places[i] = field < rows->spans[i].count ? rows->spans[i].start + field : TR_NO_ROW;
    }
    return tr_vec_take_or_null(task, rows->children[0], (tr_sel){places, rows->count}, out);
}

/* Keys that sort the best first. */
static tr_status make_keys(tr_task *task, const tr_call *call, const tr_vec *fields,
                           const tr_str **out)
{
    const ranking *by = call->state;
    tr_sort_column column = {fields, by->prefers_greatest};
    return tr_pack_sort_keys(task, &column, 1, fields->count, out);
}

static tr_status top(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                     const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *tuples;
    const tr_vec *fields;
    const tr_str *keys;
    tr_sel sorted;
    TR_TRY(tr_list_open(task, args[2], &offsets, &tuples));
    TR_TRY(pick_fields(task, call, args[1], offsets, tuples, &fields));
    TR_TRY(make_keys(task, call, fields, &keys));
    TR_TRY(tr_sort_segments(task, keys, offsets, count, &sorted));

    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    uint32_t *kept = TR_SCRATCH(task, uint32_t, tuples->count);
    uint32_t total = 0;
    for (uint32_t row = 0; row < count; row++) {
        if (args[0]->ints[row] < 0) {
            TR_TRY(tr_result_refuse(task, result, row, NULL));
            continue;
        }
        size_t wanted = tr_min((size_t)args[0]->ints[row], args[2]->spans[row].count);
        result->spans[row] = (tr_span){total, (uint32_t)wanted};
        for (uint32_t i = 0; i < wanted; i++)
            kept[total++] = tr_sel_row(sorted, offsets[row] + i);
    }
    TR_TRY(tr_vec_take(task, tuples, (tr_sel){kept, total}, &result->children[0]));
    tr_warn_of_nulls(task, args[0]);
    tr_warn_of_nulls(task, args[1]);
    return tr_result_finish(task, call, args, result, out);
}

static tr_status bind_top(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    bool is_ascending = call->options.count > 0 && strcasecmp(call->options.items[0], "ASC") == 0;
    call->state =
        tr_pool_copy(pool, &(ranking){.prefers_greatest = !is_ascending}, sizeof(ranking));
    call->result = call->arguments[2];
    return TR_OK;
}

bool tr_call_is_top(const tr_call *call, bool *is_descending)
{
    if (call->function->evaluate != top)
        return false;
    *is_descending = ((const ranking *)call->state)->prefers_greatest;
    return true;
}

static tr_status best_tuple(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    const ranking *by = call->state;
    const uint32_t *offsets;
    const tr_vec *tuples;
    const tr_vec *fields;
    const tr_str *keys;
    TR_TRY(tr_list_open(task, args[0], &offsets, &tuples));
    TR_TRY(tr_tuple_field(task, tuples, by->field, &fields));
    TR_TRY(make_keys(task, call, fields, &keys));

    uint32_t *best = TR_SCRATCH(task, uint32_t, count);
    for (uint32_t row = 0; row < count; row++) {
        best[row] = TR_NO_ROW;
        for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
            if (!tr_vec_is_null(fields, i) &&
                (best[row] == TR_NO_ROW || tr_str_compare(&keys[i], &keys[best[row]]) < 0))
                best[row] = i;
        }
    }
    return tr_vec_take_or_null(task, tuples, (tr_sel){best, count}, out);
}

static bool asks_for_least(const char *order)
{
    static const char *const prefixes[] = {"min", "desc", "-", "small", "least"};
    order += strspn(order, " \t");
    for (size_t i = 0; i < TR_LENGTH(prefixes); i++) {
        if (strncasecmp(order, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

static tr_status bind_best_tuple(tr_task *task, tr_pool *pool, tr_call *call)
{
    int64_t number = 1;
    if (call->options.count > 0)
        TR_TRY(tr_call_integer_option(task, call, 0, 1, INT32_MAX, &number));
    bool is_least = call->options.count > 1 && asks_for_least(call->options.items[1]);
    call->state = tr_pool_copy(pool, &(ranking){(uint32_t)number - 1, !is_least}, sizeof(ranking));
    call->result = (tr_field){call->arguments[0].name, tr_type_element(call->arguments[0].type)};
    return check_field(task, call, call->result.type, number - 1);
}

const tr_function tr_top_functions[] = {
    {"TOP",
     "Of (n, field number, bag): the n tuples with the greatest field; the least with the "
     "constructor argument 'ASC'.",
     TR_TAKES(TR_INT, TR_INT, TR_BAG), .result = TR_BAG, .bind = bind_top, .evaluate = top,
     .picks_best_tuples = true},
    {TR_EVALUATION "MaxTupleBy1stField", "The tuple with the greatest first field.",
     TR_TAKES(TR_BAG), .result = TR_TUPLE, .bind = bind_best_tuple, .evaluate = best_tuple,
     .picks_best_tuples = true},
    {TR_EVALUATION "ExtremalTupleByNthField",
     "The tuple with the greatest or least field. Constructor arguments: its number from 1, and "
     "'max' or 'min'.",
     TR_TAKES(TR_BAG), .result = TR_TUPLE, .bind = bind_best_tuple, .evaluate = best_tuple,
     .picks_best_tuples = true},
    {0},
};
