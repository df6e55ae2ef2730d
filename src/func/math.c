/* Functions of one number. */
#include <math.h>

#include "data/number_parse.h"
#include "func/kernel.h"

/* The most negative integer stays as it is, as in Java. */
TR_INLINE int64_t wrapping_abs(int64_t value)
{
    return (int64_t)(value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* As Java's Math.round. Adding 0.5 first would round up the double just below a half. */
TR_INLINE double round_half_up(double value)
{
    double below = floor(value);
    return below + (value - below >= 0.5);
}

/* Defines `name` to give `expression` of each `x`; `from` and `to` are members of tr_vec. */
#define DEFINE_UNARY(name, from, to, expression)                                         \
    TR_KERNEL void name##_rows(const tr_vec *values, tr_vec *result)                     \
    {                                                                                    \
        for (size_t row = 0, count = result->count; row < count; row++) {                \
            __auto_type x = values->from[row];                                           \
            result->to[row] = (expression);                                              \
        }                                                                                \
    }                                                                                    \
    static tr_status name(tr_task *task, const tr_call *call, const tr_vec *const *args, \
                          uint32_t count, const tr_vec **out)                            \
    {                                                                                    \
        tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));            \
        name##_rows(args[0], result);                                                    \
        return tr_result_finish(task, call, args, result, out);                          \
    }

DEFINE_UNARY(abs_int, ints, ints, (int32_t)wrapping_abs(x))
DEFINE_UNARY(abs_long, longs, longs, wrapping_abs(x))
DEFINE_UNARY(abs_float, floats, floats, fabsf(x))
DEFINE_UNARY(abs_double, doubles, doubles, fabs(x))
DEFINE_UNARY(round_float, floats, ints, tr_double_to_int(round_half_up(x)))
DEFINE_UNARY(round_double, doubles, longs, tr_double_to_long(round_half_up(x)))
DEFINE_UNARY(square_root, doubles, doubles, sqrt(x))
DEFINE_UNARY(round_down, doubles, doubles, floor(x))
DEFINE_UNARY(round_up, doubles, doubles, ceil(x))

/* IntAbs, LongAbs and FloatAbs die on a null, so here it is counted. */
static tr_status abs_with_warning(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                  uint32_t count, const tr_vec **out)
{
    tr_warn_of_nulls(task, args[0]);
    if (args[0]->type->kind == TR_INT)
        return abs_int(task, call, args, count, out);
    if (args[0]->type->kind == TR_LONG)
        return abs_long(task, call, args, count, out);
    return abs_float(task, call, args, count, out);
}

static const char abs_help[] = "The absolute value.";
static const char round_help[] = "The nearest integer; halves go up.";

const tr_function tr_math_functions[] = {
    {"ABS", abs_help, TR_TAKES(TR_INT), .result = TR_INT, .evaluate = abs_with_warning},
    {"ABS", abs_help, TR_TAKES(TR_LONG), .result = TR_LONG, .evaluate = abs_with_warning},
    {"ABS", abs_help, TR_TAKES(TR_FLOAT), .result = TR_FLOAT, .evaluate = abs_with_warning},
    {"ABS", abs_help, TR_TAKES(TR_DOUBLE), .result = TR_DOUBLE, .evaluate = abs_double},
    {"ROUND", round_help, TR_TAKES(TR_FLOAT), .result = TR_INT, .evaluate = round_float},
    {"ROUND", round_help, TR_TAKES(TR_DOUBLE), .result = TR_LONG, .evaluate = round_double},
    {"SQRT", "The square root.", TR_TAKES(TR_DOUBLE), .result = TR_DOUBLE, .evaluate = square_root},
    {"FLOOR", "The nearest whole number that is not greater.", TR_TAKES(TR_DOUBLE),
     .result = TR_DOUBLE, .evaluate = round_down},
    {"CEIL", "The nearest whole number that is not less.", TR_TAKES(TR_DOUBLE), .result = TR_DOUBLE,
     .evaluate = round_up},
    {0},
};
