/* Defines functions of numbers from one C expression each. `from`, `to` and the like are members of
 * tr_vec. A null argument gives null. */
#pragma once

#include "func/kernel.h"

/* `statements` set row `row` of `result` from `args`. */
#define TR_DEFINE_ROWWISE(name, statements)                                              \
    TR_KERNEL void name##_rows(const tr_vec *const *args, tr_vec *result)                \
    {                                                                                    \
        for (size_t row = 0, count = result->count; row < count; row++) {                \
            statements                                                                   \
        }                                                                                \
    }                                                                                    \
    static tr_status name(tr_task *task, const tr_call *call, const tr_vec *const *args, \
                          uint32_t count, const tr_vec **out)                            \
    {                                                                                    \
        tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));            \
        name##_rows(args, result);                                                       \
        return tr_result_finish(task, call, args, result, out);                          \
    }

/* Gives `expression` of each `x`. */
#define TR_DEFINE_UNARY(name, from, to, expression) \
    TR_DEFINE_ROWWISE(name, auto x = args[0]->from[row]; result->to[row] = (expression);)

/* Gives `expression` of each `x` and `y`, in the type of `x`. */
#define TR_DEFINE_BINARY(name, first, second, expression)                                \
    TR_DEFINE_ROWWISE(name, auto x = args[0]->first[row]; auto y = args[1]->second[row]; \
                      result->first[row] = (expression);)

/* The entry of a function from one double to another. */
#define TR_REAL_ENTRY(name, help, kernel) \
    {name, help, TR_TAKES(TR_DOUBLE), .result = TR_DOUBLE, .evaluate = (kernel)}
