/* What the families of functions share: declaring entries, and finishing results. */
#pragma once

#include "func/function.h"

/* The signature, within the initialiser of a tr_function. */
#define TR_TAKES(...) \
    .parameters = {__VA_ARGS__}, .parameter_count = TR_LENGTH(((tr_kind[]){__VA_ARGS__}))

TR_INLINE bool tr_any_argument_is_null(const tr_call *call, const tr_vec *const *args, uint32_t row)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (tr_vec_is_null(args[i], row))
            return true;
    }
    return false;
}

/* Gives `result` as `out`, null wherever an argument is. Strings made from ASCII count as ASCII. */
tr_status tr_result_finish(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           tr_vec *result, const tr_vec **out);

/* Makes a row null, with a warning that shows `culprit` unless that is NULL. */
tr_status tr_result_refuse(tr_task *task, tr_vec *result, uint32_t row, const tr_str *culprit);

/* Counts a warning for each null, where Pig's job would die on it. */
void tr_warn_of_nulls(tr_task *task, const tr_vec *argument);

/* An argument's text if it is a literal chararray, else NULL. */
const tr_str *tr_call_literal(const tr_call *call, uint32_t index);

/* Reads a constructor argument, which must be an integer from `least` to `greatest`. */
tr_status tr_call_integer_option(tr_task *task, const tr_call *call, uint32_t index, int64_t least,
                                 int64_t greatest, int64_t *out);

/* `values`, with the same row of `fallback` in the place of each null. */
tr_status tr_fill_nulls(tr_task *task, const tr_vec *values, const tr_vec *fallback,
                        const tr_vec **out);

/* A chararray of what Java's toString gives for each value. */
tr_status tr_text_of(tr_task *task, const tr_vec *values, const tr_vec **out);
