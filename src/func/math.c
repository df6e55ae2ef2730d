/* Functions of one number. */
#include <math.h>

#include "data/number_parse.h"
#include "func/rowwise.h"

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

TR_DEFINE_UNARY(abs_int, ints, ints, (int32_t)wrapping_abs(x))
TR_DEFINE_UNARY(abs_long, longs, longs, wrapping_abs(x))
TR_DEFINE_UNARY(abs_float, floats, floats, fabsf(x))
TR_DEFINE_UNARY(abs_double, doubles, doubles, fabs(x))
TR_DEFINE_UNARY(round_float, floats, ints, tr_double_to_int(round_half_up(x)))
TR_DEFINE_UNARY(round_double, doubles, longs, tr_double_to_long(round_half_up(x)))
TR_DEFINE_UNARY(square_root, doubles, doubles, sqrt(x))
TR_DEFINE_UNARY(round_down, doubles, doubles, floor(x))
TR_DEFINE_UNARY(round_up, doubles, doubles, ceil(x))
TR_DEFINE_UNARY(cube_root, doubles, doubles, (double)cbrtl(x)) /* cbrt misses whole roots */
TR_DEFINE_UNARY(exponential, doubles, doubles, exp(x))
TR_DEFINE_UNARY(natural_log, doubles, doubles, log(x))
TR_DEFINE_UNARY(decimal_log, doubles, doubles, log10(x))
TR_DEFINE_UNARY(sine, doubles, doubles, sin(x))
TR_DEFINE_UNARY(cosine, doubles, doubles, cos(x))
TR_DEFINE_UNARY(tangent, doubles, doubles, tan(x))
TR_DEFINE_UNARY(arc_sine, doubles, doubles, asin(x))
TR_DEFINE_UNARY(arc_cosine, doubles, doubles, acos(x))
TR_DEFINE_UNARY(arc_tangent, doubles, doubles, atan(x))
TR_DEFINE_UNARY(hyperbolic_sine, doubles, doubles, sinh(x))
TR_DEFINE_UNARY(hyperbolic_cosine, doubles, doubles, cosh(x))
TR_DEFINE_UNARY(hyperbolic_tangent, doubles, doubles, tanh(x))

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
    TR_REAL_ENTRY("FLOOR", "The nearest whole number that is not greater.", round_down),
    TR_REAL_ENTRY("CEIL", "The nearest whole number that is not less.", round_up),
    TR_REAL_ENTRY("SQRT", "The square root.", square_root),
    TR_REAL_ENTRY("CBRT", "The cube root.", cube_root),
    TR_REAL_ENTRY("EXP", "The constant e to the power of the number.", exponential),
    TR_REAL_ENTRY("LOG", "The natural logarithm.", natural_log),
    TR_REAL_ENTRY("LOG10", "The logarithm to base 10.", decimal_log),
    TR_REAL_ENTRY("SIN", "The sine of an angle in radians.", sine),
    TR_REAL_ENTRY("COS", "The cosine of an angle in radians.", cosine),
    TR_REAL_ENTRY("TAN", "The tangent of an angle in radians.", tangent),
    TR_REAL_ENTRY("ASIN", "The arc sine, in radians.", arc_sine),
    TR_REAL_ENTRY("ACOS", "The arc cosine, in radians.", arc_cosine),
    TR_REAL_ENTRY("ATAN", "The arc tangent, in radians.", arc_tangent),
    TR_REAL_ENTRY("SINH", "The hyperbolic sine.", hyperbolic_sine),
    TR_REAL_ENTRY("COSH", "The hyperbolic cosine.", hyperbolic_cosine),
    TR_REAL_ENTRY("TANH", "The hyperbolic tangent.", hyperbolic_tangent),
    {0},
};
