#include "data/big_math.h"

enum { LONG_DIGITS = 18, LEAST_QUOTIENT_SCALE = 6, MEAN_DIGITS = 34 };

static const int64_t powers_of_ten[LONG_DIGITS + 1] = {
    (int64_t)1e0,  (int64_t)1e1,  (int64_t)1e2,  (int64_t)1e3,  (int64_t)1e4,
    (int64_t)1e5,  (int64_t)1e6,  (int64_t)1e7,  (int64_t)1e8,  (int64_t)1e9,
    (int64_t)1e10, (int64_t)1e11, (int64_t)1e12, (int64_t)1e13, (int64_t)1e14,
    (int64_t)1e15, (int64_t)1e16, (int64_t)1e17, (int64_t)1e18,
};

/* The unscaled value with `zeros` appended, if that is positive. False if it passes 127 bits. */
TR_INLINE bool shift_narrow(const tr_str *number, int32_t zeros, tr_int128 *out)
{
    if (TR_LIKELY(tr_str_is_inline(number) && zeros <= LONG_DIGITS)) {
        *out = (tr_int128)(int64_t)number->tail * powers_of_ten[zeros > 0 ? zeros : 0];
        return true;
    }
    if (!tr_big_to_int128(number, out))
        return false;
    for (; zeros > 0 && *out != 0; zeros -= LONG_DIGITS) {
        if (ckd_mul(out, *out, powers_of_ten[tr_min((size_t)zeros, LONG_DIGITS)]))
            return false;
    }
    return true;
}

/* Likewise for any size; initialises `out`. */
static void shift_wide(const tr_str *number, int32_t zeros, mpz_t out)
{
    tr_big_open(number, out);
    if (zeros <= 0)
        return;
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)zeros);
    mpz_mul(out, out, power);
    mpz_clear(power);
}

/* A pair of operands has a `gap`: so many zeros go after the first or, if negative, the second. */
TR_INLINE bool align_narrow(const tr_str *a, const tr_str *b, int32_t gap, tr_int128 *x,
                            tr_int128 *y)
{
    return shift_narrow(a, gap, x) && shift_narrow(b, -gap, y);
}

typedef void wide_operation(mpz_ptr result, mpz_srcptr x, mpz_srcptr y);

static TR_NOINLINE tr_str apply_wide(wide_operation *operation, const tr_str *a, const tr_str *b,
                                     int32_t gap, int32_t scale, tr_big_room *room)
{
    mpz_t x;
    mpz_t y;
    shift_wide(a, gap, x);
    shift_wide(b, -gap, y);
    operation(x, x, y);
    mpz_clear(y);
    return tr_big_close(x, scale, room);
}

TR_INLINE tr_str add_or_subtract(bool adds, const tr_str *a, const tr_str *b, tr_big_room *room)
{
    int32_t gap = tr_big_scale(b) - tr_big_scale(a);
    int32_t scale = tr_big_scale(gap > 0 ? b : a);
    tr_int128 x;
    tr_int128 y;
    if (align_narrow(a, b, gap, &x, &y) && !(adds ? ckd_add(&x, x, y) : ckd_sub(&x, x, y)))
        return tr_big_of_int128(x, scale, room);
    return apply_wide(adds ? mpz_add : mpz_sub, a, b, gap, scale, room);
}

tr_str tr_big_add(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    return add_or_subtract(true, a, b, room);
}

tr_str tr_big_subtract(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    return add_or_subtract(false, a, b, room);
}

tr_str tr_big_multiply(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    int32_t scale = tr_big_scale(a) + tr_big_scale(b);
    if (!tr_big_scale_fits(scale))
        return TR_BIG_NONE;
    tr_int128 x;
    tr_int128 y;
    if (align_narrow(a, b, 0, &x, &y) && !ckd_mul(&x, x, y))
        return tr_big_of_int128(x, scale, room);
    return apply_wide(mpz_mul, a, b, 0, scale, room);
}

static tr_str divide_towards_zero(const tr_str *a, const tr_str *b, int32_t gap, tr_big_room *room)
{
    tr_int128 x;
    tr_int128 y;
    if (align_narrow(a, b, gap, &x, &y))
        return tr_big_of_int128(x / y, 0, room);
    return apply_wide(mpz_tdiv_q, a, b, gap, 0, room);
}

tr_str tr_big_divide_whole(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    return divide_towards_zero(a, b, 0, room);
}

tr_str tr_big_modulo(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    tr_int128 x;
    tr_int128 y;
    if (!align_narrow(a, b, 0, &x, &y))
        return apply_wide(mpz_mod, a, b, 0, 0, room);
    tr_int128 rest = x % y;
    return tr_big_of_int128(rest < 0 ? rest + (y < 0 ? -y : y) : rest, 0, room);
}

static int32_t precision_of(const tr_str *number)
{
    tr_int128 narrow;
    if (tr_big_to_int128(number, &narrow)) {
        int32_t count = 1;
        for (tr_uint128 tenth = tr_int128_magnitude(narrow) / 10, power = 1; power <= tenth;
             power *= 10)
            count++;
        return count;
    }
    mpz_t wide;
    tr_big_open(number, wide);
    int32_t count = tr_mpz_precision(wide);
    mpz_clear(wide);
    return count;
}

/* Rounds to the nearest, and halves either to even or away from zero. Says whether it was exact. */
static bool divide_rounded(bool is_half_even, mpz_ptr result, mpz_srcptr x, mpz_srcptr y)
{
    bool is_negative = mpz_sgn(x) != mpz_sgn(y);
    mpz_t rest;
    mpz_init(rest);
    mpz_tdiv_qr(result, rest, x, y);
    bool is_exact = mpz_sgn(rest) == 0;
    mpz_mul_2exp(rest, rest, 1);
    int order = mpz_cmpabs(rest, y);
    mpz_clear(rest);
    if (order > 0 || (order == 0 && (!is_half_even || mpz_odd_p(result))))
        (is_negative ? mpz_sub_ui : mpz_add_ui)(result, result, 1);
    return is_exact;
}

static void divide_half_up(mpz_ptr result, mpz_srcptr x, mpz_srcptr y)
{
    divide_rounded(false, result, x, y);
}

/* The scale and the rounding are those of Pig's Divide. */
tr_str tr_big_divide_decimal(const tr_str *a, const tr_str *b, tr_big_room *room)
{
    int32_t scale = tr_big_scale(a) + precision_of(b) + 1;
    scale = scale > LEAST_QUOTIENT_SCALE ? scale : LEAST_QUOTIENT_SCALE;
    if (!tr_big_scale_fits(scale))
        return TR_BIG_NONE;
    int32_t gap = scale - tr_big_scale(a) + tr_big_scale(b);
    tr_int128 x;
    tr_int128 y;
    if (!align_narrow(a, b, gap, &x, &y))
        return apply_wide(divide_half_up, a, b, gap, scale, room);
    tr_uint128 divisor = tr_int128_magnitude(y);
    tr_int128 quotient = (tr_int128)((tr_int128_magnitude(x) + divisor / 2) / divisor);
    return tr_big_of_int128((x < 0) != (y < 0) ? -quotient : quotient, scale, room);
}

/* Drops trailing zeros, but no more than `most`. Returns how many. */
static int32_t drop_zeros(mpz_t value, int32_t most)
{
    int32_t dropped = 0;
    for (int32_t step = LONG_DIGITS; step > 0; step /= 2) {
        unsigned long power = (unsigned long)powers_of_ten[step];
        for (; dropped + step <= most && mpz_divisible_ui_p(value, power); dropped += step)
            mpz_divexact_ui(value, value, power);
    }
    return dropped;
}

tr_str tr_big_mean(const tr_str *sum, int64_t count, tr_big_room *room)
{
    if (tr_big_sign(sum) == 0)
        return *sum;
    tr_str divisor = tr_big_of_long(count, 0);
    int32_t sum_digits = precision_of(sum);
    int32_t count_digits = precision_of(&divisor);
    /* The quotient has a digit more if the sum's digits, read as 0.ddd, are not the smaller. */
    tr_str leading = tr_big_of_long(count, tr_big_scale(sum) - sum_digits + count_digits);
    tr_str size = tr_big_abs(sum, room);
    int32_t gap = MEAN_DIGITS - sum_digits + count_digits - (tr_big_compare(&size, &leading) >= 0);

    mpz_t x;
    mpz_t y;
    shift_wide(sum, gap, x);
    shift_wide(&divisor, -gap, y);
    bool is_exact = divide_rounded(true, x, x, y);
    mpz_clear(y);
    /* An exact result comes back towards the sum's scale. A rounded one may have carried. */
    gap -= drop_zeros(x, is_exact ? gap : tr_mpz_precision(x) - MEAN_DIGITS);
    int32_t scale = tr_big_scale(sum) + gap;
    tr_str mean = tr_big_close(x, scale, room);
    return tr_big_scale_fits(scale) ? mean : TR_BIG_NONE;
}

tr_str tr_big_negate(const tr_str *number, tr_big_room *room)
{
    int32_t scale = tr_big_scale(number);
    if (tr_str_is_inline(number))
        return tr_big_of_int128(-(tr_int128)(int64_t)number->tail, scale, room);
    return tr_big_of_words(tr_big_sign(number) > 0, number->pointer + TR_BIG_HEADER_BYTES,
                           (number->length - TR_BIG_HEADER_BYTES) / 8, scale, room);
}

tr_str tr_big_abs(const tr_str *number, tr_big_room *room)
{
    return tr_big_sign(number) < 0 ? tr_big_negate(number, room) : *number;
}

tr_str tr_big_truncate(const tr_str *number, tr_big_room *room)
{
    if (tr_big_scale(number) == 0)
        return *number;
    tr_str one = tr_big_of_long(1, 0);
    return divide_towards_zero(number, &one, -tr_big_scale(number), room);
}

tr_str tr_big_strip_zeros(const tr_str *number, tr_big_room *room)
{
    int32_t scale = tr_big_scale(number);
    if (tr_str_is_inline(number)) {
        int64_t value = (int64_t)number->tail;
        for (; value != 0 && value % 10 == 0; value /= 10)
            scale--;
        return tr_big_of_long(value, value ? scale : 0);
    }
    tr_int128 narrow;
    if (tr_big_to_int128(number, &narrow)) {
        for (; narrow % 10 == 0; narrow /= 10)
            scale--;
        return tr_big_of_int128(narrow, scale, room);
    }
    mpz_t wide;
    tr_big_open(number, wide);
    scale -= drop_zeros(wide, TR_BIG_MOST_DIGITS);
    return tr_big_close(wide, scale, room);
}

int tr_big_compare_any(const tr_str *a, const tr_str *b)
{
    int32_t gap = tr_big_scale(b) - tr_big_scale(a);
    tr_int128 narrow_a;
    tr_int128 narrow_b;
    if (align_narrow(a, b, gap, &narrow_a, &narrow_b))
        return (narrow_a > narrow_b) - (narrow_a < narrow_b);
    mpz_t x;
    mpz_t y;
    shift_wide(a, gap, x);
    shift_wide(b, -gap, y);
    int order = mpz_cmp(x, y);
    mpz_clears(x, y, NULL);
    return order;
}
