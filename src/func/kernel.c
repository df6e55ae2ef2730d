#include "func/kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "data/cast.h"
#include "data/text_print.h"

tr_status tr_result_finish(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           tr_vec *result, const tr_vec **out)
{
    result->is_ascii = tr_kind_is_string(result->type->kind);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        tr_kind kind = args[i]->type->kind;
        result->is_ascii &=
            tr_kind_is_number(kind) || (tr_kind_is_string(kind) && args[i]->is_ascii);
        TR_TRY(tr_vec_add_nulls(task, result, args[i]->nulls));
    }
    *out = result;
    return TR_OK;
}

tr_status tr_result_refuse(tr_task *task, tr_vec *result, uint32_t row, const tr_str *culprit)
{
    tr_task_warn(task, TR_WARN_BAD_ARGUMENT, culprit ? tr_str_bytes(culprit) : NULL,
                 culprit ? culprit->length : 0);
    return tr_vec_set_null(task, result, row);
}

void tr_warn_of_nulls(tr_task *task, const tr_vec *argument)
{
    for (uint32_t row = 0; argument->nulls && row < argument->count; row++) {
        if (argument->nulls[row])
            tr_task_warn(task, TR_WARN_BAD_ARGUMENT, "null", strlen("null"));
    }
}

const tr_str *tr_call_literal(const tr_call *call, uint32_t index)
{
    const tr_vec *constant = call->constants[index];
    if (!constant || constant->type->kind != TR_CHARARRAY || tr_vec_is_null(constant, 0))
        return NULL;
    return &constant->strs[0];
}

tr_status tr_call_integer_option(tr_task *task, const tr_call *call, uint32_t index, int64_t least,
                                 int64_t greatest, int64_t *out)
{
    const char *text = call->options.items[index];
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    if (!errno && end > text && !*end && *out >= least && *out <= greatest)
        return TR_OK;
    return TR_FAIL_AT(task, call->position,
                      "constructor argument %u of %s must be an integer from %" PRId64
                      " to %" PRId64 ", not '%s'",
                      index + 1, call->function->name, least, greatest, text);
}

tr_status tr_fill_nulls(tr_task *task, const tr_vec *values, const tr_vec *fallback,
                        const tr_vec **out)
{
    *out = values;
    if (!values->nulls)
        return TR_OK;
    uint32_t *places = TR_SCRATCH(task, uint32_t, values->count);
    for (uint32_t row = 0; row < values->count; row++)
        places[row] = values->nulls[row] ? values->count + row : row;
    TR_TRY(tr_vec_concat(task, (const tr_vec *[]){values, fallback}, 2, out));
    return tr_vec_take(task, *out, (tr_sel){places, values->count}, out);
}

tr_status tr_text_of(tr_task *task, const tr_vec *values, const tr_vec **out)
{
    TR_TRY(tr_print_values(task, values, out));
    if (!tr_type_contains(values->type, TR_BYTEARRAY) &&
        !tr_type_contains(values->type, TR_DYNAMIC))
        return TR_OK;
    /* The bytes of a bytearray may not be UTF-8. */
    tr_vec *bytes = TR_NEED(tr_vec_share(task, *out));
    bytes->type = tr_type_of(TR_BYTEARRAY);
    return tr_cast(task, bytes, tr_type_of(TR_CHARARRAY), out);
}
