/* SIZE and IsEmpty. A dynamic value is judged by the type that it really has. */
#include "data/cast.h"
#include "data/pack.h"
#include "func/kernel.h"
#include "func/text.h"

static void fill_sizes(const tr_vec *values, int64_t *sizes)
{
    tr_kind kind = values->type->kind;
    uint32_t count = values->count;
    if (kind == TR_CHARARRAY && !values->is_ascii) {
        for (uint32_t row = 0; row < count; row++) {
            const tr_str *str = &values->strs[row];
            sizes[row] = (int64_t)tr_utf8_count_units(tr_str_bytes(str), str->length);
        }
    } else if (tr_kind_is_string(kind)) {
        for (uint32_t row = 0; row < count; row++)
            sizes[row] = values->strs[row].length;
    } else if (tr_kind_is_list(kind)) {
        for (uint32_t row = 0; row < count; row++)
            sizes[row] = values->spans[row].count;
    } else {
        for (uint32_t row = 0; row < count; row++)
            sizes[row] = kind == TR_TUPLE ? values->type->field_count : 1;
    }
}

static tr_status measure(tr_task *task, const tr_vec *values, const void *context,
                         const tr_vec **out)
{
    if (values->type->kind == TR_DYNAMIC)
        return tr_dynamic_apply(task, values, measure, context, tr_type_of(TR_LONG), out);
    tr_vec *sizes = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), values->count));
    fill_sizes(values, sizes->longs);
    *out = sizes;
    return tr_vec_add_nulls(task, sizes, values->nulls);
}

static tr_status size(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                      const tr_vec **out)
{
    (void)call;
    (void)count;
    return measure(task, args[0], NULL, out);
}

static tr_status test_emptiness(tr_task *task, const tr_vec *values, const void *context,
                                const tr_vec **out)
{
    tr_kind kind = values->type->kind;
    if (kind == TR_DYNAMIC)
        return tr_dynamic_apply(task, values, test_emptiness, context, tr_type_of(TR_BOOLEAN), out);
    if (kind == TR_BYTEARRAY) {
        TR_TRY(tr_cast(task, values, tr_type_of(TR_BAG), &values));
    } else if (kind != TR_BAG && kind != TR_MAP) {
        return TR_FAIL(task, "IsEmpty takes a bag or a map, but met a value of type %s",
                       tr_kind_name(kind));
    }
    tr_vec *flags = TR_NEED(tr_vec_new(task, tr_type_of(TR_BOOLEAN), values->count));
    for (uint32_t row = 0; row < values->count; row++)
        flags->booleans[row] = values->spans[row].count == 0;
    *out = flags;
    return tr_vec_add_nulls(task, flags, values->nulls);
}

static tr_status is_empty(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    tr_warn_of_nulls(task, args[0]);
    return test_emptiness(task, args[0], NULL, out);
}

static tr_status bind_is_empty(tr_task *task, tr_pool *pool, tr_call *call)
{
    const tr_type *type = call->arguments[0].type;
    if (type->kind == TR_BAG || type->kind == TR_MAP || tr_kind_is_untyped(type->kind))
        return TR_OK;
    return TR_FAIL_AT(task, call->position, "IsEmpty was given (%s), but takes (bag) or (map)",
                      tr_type_describe(pool, type));
}

static tr_status length(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    TR_TRY(size(task, call, args, count, out));
    return tr_cast(task, *out, call->result.type, out);
}

static tr_status constant_size(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->longs[row] = 1;
    return tr_result_finish(task, call, args, result, out);
}

const tr_function tr_size_functions[] = {
    {"SIZE", "The number of UTF-16 units.", TR_TAKES(TR_CHARARRAY), .result = TR_LONG,
     .evaluate = size},
    {"SIZE", "The number of fields.", TR_TAKES(TR_TUPLE), .result = TR_LONG, .evaluate = size},
    {"SIZE", "The number of tuples.", TR_TAKES(TR_BAG), .result = TR_LONG, .evaluate = size},
    {"SIZE", "The number of keys.", TR_TAKES(TR_MAP), .result = TR_LONG, .evaluate = size},
    {"SIZE", "The number of bytes in a bytearray; 1 for a number.", TR_TAKES(TR_DYNAMIC),
     .result = TR_LONG, .evaluate = size},
    {"IsEmpty", "Whether a bag or map holds nothing.", TR_TAKES(TR_DYNAMIC), .result = TR_BOOLEAN,
     .bind = bind_is_empty, .evaluate = is_empty},
    {"SIZE" TR_OF_ROW, "The number of fields.", TR_TAKES(TR_ROW), .result = TR_LONG,
     .evaluate = size},
    {"ConstantSize", "1, or null for a null.", TR_TAKES(TR_DYNAMIC), .result = TR_LONG,
     .evaluate = constant_size},
    {TR_EVALUATION "string.LENGTH", "The number of UTF-16 units.", TR_TAKES(TR_CHARARRAY),
     .result = TR_INT, .evaluate = length},
    {0},
};
