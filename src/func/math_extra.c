/* Piggybank's functions of numbers, which follow java.lang.Math. */
#include <float.h>
#include <math.h>

#include "data/pack.h"
#include "func/rowwise.h"

/* C makes 1 to any power 1; Java does not if the power is NaN or infinite. */
TR_INLINE double java_pow(double base, double power)
{
    return fabs(base) == 1 && !isfinite(power) ? NAN : pow(base, power);
}

/* Zeros and subnormal numbers count as one below the least exponent, and what is not finite as one
 * above the greatest. */
TR_INLINE int32_t exponent_of(double x, int32_t greatest)
{
    if (!isfinite(x))
        return greatest + 1;
    return x == 0 || ilogb(x) < -greatest ? -greatest : ilogb(x);
}

TR_INLINE double unit_in_last_place(double x, int32_t greatest_exponent, int32_t bits)
{
    if (!isfinite(x))
        return fabs(x);
    int32_t exponent = exponent_of(x, greatest_exponent);
    return ldexp(1, exponent + (exponent == -greatest_exponent) - (bits - 1));
}

/* NaN wins either way, and -0.0 is below 0.0. */
TR_INLINE double real_extreme(bool is_max, double x, double y)
{
    if (isnan(x) || isnan(y))
        return NAN;
    return (tr_double_order(x) > tr_double_order(y)) == is_max ? x : y;
}

TR_DEFINE_UNARY(exp_minus_one, doubles, doubles, expm1(x))
TR_DEFINE_UNARY(log_one_plus, doubles, doubles, log1p(x))
TR_DEFINE_UNARY(round_to_even, doubles, doubles, rint(x))
TR_DEFINE_UNARY(to_degrees, doubles, doubles, x * 57.29577951308232)
TR_DEFINE_UNARY(to_radians, doubles, doubles, x * 0.017453292519943295)
TR_DEFINE_UNARY(sign_double, doubles, doubles, x == 0 || isnan(x) ? x : copysign(1, x))
TR_DEFINE_UNARY(sign_float, floats, floats, x == 0 || isnan(x) ? x : copysignf(1, x))
TR_DEFINE_UNARY(next_up_double, doubles, doubles, nextafter(x, INFINITY))
TR_DEFINE_UNARY(next_up_float, floats, floats, nextafterf(x, INFINITY))
TR_DEFINE_UNARY(exponent_double, doubles, ints, exponent_of(x, DBL_MAX_EXP - 1))
TR_DEFINE_UNARY(exponent_float, floats, ints, exponent_of(x, FLT_MAX_EXP - 1))
TR_DEFINE_UNARY(ulp_double, doubles, doubles, unit_in_last_place(x, DBL_MAX_EXP - 1, DBL_MANT_DIG))
TR_DEFINE_UNARY(ulp_float, floats, floats,
                (float)unit_in_last_place(x, FLT_MAX_EXP - 1, FLT_MANT_DIG))

TR_DEFINE_BINARY(power, doubles, doubles, java_pow(x, y))
TR_DEFINE_BINARY(hypotenuse, doubles, doubles, hypot(x, y))
TR_DEFINE_BINARY(angle, doubles, doubles, atan2(x, y))
TR_DEFINE_BINARY(ieee_remainder, doubles, doubles, remainder(x, y))
TR_DEFINE_BINARY(scale, doubles, ints, scalbn(x, y))
TR_DEFINE_BINARY(copy_sign_double, doubles, doubles, copysign(x, y))
TR_DEFINE_BINARY(copy_sign_float, floats, floats, copysignf(x, y))
TR_DEFINE_BINARY(next_after_double, doubles, doubles, nextafter(x, y))
TR_DEFINE_BINARY(next_after_float, floats, doubles, nexttowardf(x, y))
TR_DEFINE_BINARY(min_int, ints, ints, x < y ? x : y)
TR_DEFINE_BINARY(min_long, longs, longs, x < y ? x : y)
TR_DEFINE_BINARY(min_float, floats, floats, (float)real_extreme(false, x, y))
TR_DEFINE_BINARY(min_double, doubles, doubles, real_extreme(false, x, y))
TR_DEFINE_BINARY(max_int, ints, ints, x > y ? x : y)
TR_DEFINE_BINARY(max_long, longs, longs, x > y ? x : y)
TR_DEFINE_BINARY(max_float, floats, floats, (float)real_extreme(true, x, y))
TR_DEFINE_BINARY(max_double, doubles, doubles, real_extreme(true, x, y))

/* Piggybank's MAX passes over a null, though its MIN does not. */
static tr_status max_of_known(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    const tr_vec *filled[2];
    TR_TRY(tr_fill_nulls(task, args[0], args[1], &filled[0]));
    TR_TRY(tr_fill_nulls(task, args[1], args[0], &filled[1]));
    switch (call->result.type->kind) {
    case TR_INT:
        return max_int(task, call, filled, count, out);
    case TR_LONG:
        return max_long(task, call, filled, count, out);
    case TR_FLOAT:
        return max_float(task, call, filled, count, out);
    default:
        return max_double(task, call, filled, count, out);
    }
}

#define MATH(name) TR_EVALUATION "math." name
#define ENTRY(name, help, kernel, result_kind, ...) \
    {MATH(name), help, TR_TAKES(__VA_ARGS__), .result = (result_kind), .evaluate = (kernel)}
#define PAIR(name, help, kernel, kind) ENTRY(name, help, kernel, kind, kind, kind)

static const char sign_help[] = "-1, 0 or 1, by the number's sign.";
static const char next_up_help[] = "The next greater number that the type holds.";
static const char exponent_help[] = "The binary exponent.";
static const char ulp_help[] = "The distance to the next number of greater magnitude.";
static const char copy_sign_help[] = "The first number with the sign of the second.";
static const char next_after_help[] = "The first number's neighbour towards the second.";
static const char min_help[] = "The lesser of two numbers; null if either is null.";
static const char max_help[] = "The greater of two numbers, or the one that is not null.";

const tr_function tr_math_extra_functions[] = {
    TR_REAL_ENTRY(MATH("EXPM1"), "The constant e to the power of the number, less 1.",
                  exp_minus_one),
    TR_REAL_ENTRY(MATH("LOG1P"), "The natural logarithm of 1 plus the number.", log_one_plus),
    TR_REAL_ENTRY(MATH("RINT"), "The nearest whole number; halves go to even.", round_to_even),
    TR_REAL_ENTRY(MATH("toDegrees"), "Radians as degrees.", to_degrees),
    TR_REAL_ENTRY(MATH("toRadians"), "Degrees as radians.", to_radians),
    ENTRY("SIGNUM", sign_help, sign_float, TR_FLOAT, TR_FLOAT),
    TR_REAL_ENTRY(MATH("SIGNUM"), sign_help, sign_double),
    ENTRY("NEXTUP", next_up_help, next_up_float, TR_FLOAT, TR_FLOAT),
    TR_REAL_ENTRY(MATH("NEXTUP"), next_up_help, next_up_double),
    ENTRY("ULP", ulp_help, ulp_float, TR_FLOAT, TR_FLOAT),
    TR_REAL_ENTRY(MATH("ULP"), ulp_help, ulp_double),
    ENTRY("getExponent", exponent_help, exponent_float, TR_INT, TR_FLOAT),
    ENTRY("getExponent", exponent_help, exponent_double, TR_INT, TR_DOUBLE),
    PAIR("POW", "The first number to the power of the second.", power, TR_DOUBLE),
    PAIR("HYPOT", "The square root of the sum of two squares.", hypotenuse, TR_DOUBLE),
    PAIR("ATAN2", "The angle, in radians, of the point with this y and x.", angle, TR_DOUBLE),
    PAIR("IEEEremainder", "The remainder after the nearest quotient.", ieee_remainder, TR_DOUBLE),
    ENTRY("SCALB", "The number times a power of 2.", scale, TR_DOUBLE, TR_DOUBLE, TR_INT),
    PAIR("copySign", copy_sign_help, copy_sign_float, TR_FLOAT),
    PAIR("copySign", copy_sign_help, copy_sign_double, TR_DOUBLE),
    ENTRY("nextAfter", next_after_help, next_after_float, TR_FLOAT, TR_FLOAT, TR_DOUBLE),
    PAIR("nextAfter", next_after_help, next_after_double, TR_DOUBLE),
    PAIR("MIN", min_help, min_int, TR_INT),
    PAIR("MIN", min_help, min_long, TR_LONG),
    PAIR("MIN", min_help, min_float, TR_FLOAT),
    PAIR("MIN", min_help, min_double, TR_DOUBLE),
    PAIR("MAX", max_help, max_of_known, TR_INT),
    PAIR("MAX", max_help, max_of_known, TR_LONG),
    PAIR("MAX", max_help, max_of_known, TR_FLOAT),
    PAIR("MAX", max_help, max_of_known, TR_DOUBLE),
    {0},
};
