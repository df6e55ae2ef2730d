#include "func/kernel.h"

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
