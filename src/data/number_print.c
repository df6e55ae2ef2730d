#include "data/number_print.h"

#include <math.h>

#include "base/charconv.h"
#include "data/big_text.h"

enum { EIGHT_DIGITS = 100000000 };

/* The 8 decimal digits of `value`. Each step halves all the numbers in the word at once; the
 * multiplications stand for divisions by 10,000, by 100 and by 10. */
TR_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t ten_thousands = (uint64_t)value * 109951163 >> 40;
    uint64_t fours = ten_thousands | (value - ten_thousands * 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

TR_INLINE uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

TR_INLINE void spread_integers(tr_kind kind, const tr_vec numbers, uint64_t *restrict high,
                               uint64_t *restrict low)
{
    uint64_t largest = 0;
    for (size_t row = 0; row < numbers.count; row++) {
        low[row] = magnitude(kind == TR_INT ? numbers.ints[row] : numbers.longs[row]);
        high[row] = 0;
        largest = tr_max(largest, low[row]);
    }
    if (largest >= EIGHT_DIGITS) {
        for (size_t row = 0; row < numbers.count; row++) {
            high[row] = low[row] / EIGHT_DIGITS;
            low[row] %= EIGHT_DIGITS;
        }
        for (size_t row = 0; row < numbers.count; row++)
            high[row] = spread_digits((uint32_t)high[row]) | -(uint64_t)(high[row] >= EIGHT_DIGITS);
    }
    for (size_t row = 0; row < numbers.count; row++)
        low[row] = spread_digits((uint32_t)low[row]);
}

/* No two decimals of up to 15 digits read as the same double. So if one with 8 decimals reads as
 * the value, then without its trailing zeros it is the shortest, and no search is needed. */
TR_INLINE void spread_doubles(const double *values, size_t count, uint64_t *restrict high,
                              uint64_t *restrict low)
{
    for (size_t row = 0; row < count; row++) {
        /* Whole numbers of the same order as the doubles, which compare without a branch. */
        uint64_t bits = tr_load_word(&values[row]) & INT64_MAX;
        uint64_t is_plain = -((uint64_t)(bits >= tr_load_word(&(double){1e-3})) &
                              (uint64_t)(bits < tr_load_word(&(double){1e7})));
        double size;
        tr_store_word(bits & is_plain, &size);
        int32_t whole = (int32_t)size;
        int32_t fraction =
            (int32_t)((size - whole) * EIGHT_DIGITS + 0.5); // NOLINT(bugprone-incorrect-roundings)
        double read_back = ((double)whole * EIGHT_DIGITS + fraction) / EIGHT_DIGITS;
        high[row] = spread_digits((uint32_t)whole) | -(uint64_t)(tr_load_word(&read_back) != bits);
        low[row] = spread_digits((uint32_t)fraction);
    }
}

/* The decimal of up to 6 digits that reads as this float, which is then the shortest; else NaN. */
static double short_decimal(float value)
{
    double size = fabsf(value);
    if (!(size >= 1e-3 && size < 1e6))
        return size == 0 ? 0 : NAN;
    double scale = 1;
    while (size * scale < 1e5)
        scale *= 10;
    double rounded =
        (double)(int32_t)(size * scale + 0.5) / scale; // NOLINT(bugprone-incorrect-roundings)
    return (float)rounded == (float)size ? rounded : NAN;
}

TR_KERNEL void spread_numbers(tr_kind kind, const tr_vec *numbers, const double *reals,
                              uint64_t *high, uint64_t *low)
{
    if (kind == TR_INT)
        spread_integers(TR_INT, *numbers, high, low);
    else if (kind == TR_LONG)
        spread_integers(TR_LONG, *numbers, high, low);
    else
        spread_doubles(reals, numbers->count, high, low);
}

tr_status tr_digits_of(tr_task *task, const tr_vec *numbers, tr_digits *out)
{
    tr_kind kind = numbers->type->kind;
    double *reals = kind == TR_FLOAT ? TR_SCRATCH(task, double, numbers->count) : numbers->doubles;
    for (uint32_t row = 0; kind == TR_FLOAT && row < numbers->count; row++)
        reals[row] = short_decimal(numbers->floats[row]);
    uint64_t *high = TR_SCRATCH(task, uint64_t, numbers->count);
    uint64_t *low = TR_SCRATCH(task, uint64_t, numbers->count);
    spread_numbers(kind, numbers, reals, high, low);
    *out = (tr_digits){high, low};
    return TR_OK;
}

static char *print_unsigned(uint64_t value, char *out)
{
    if (value < EIGHT_DIGITS)
        return tr_put_digits(spread_digits((uint32_t)value), out);
    out = print_unsigned(value / EIGHT_DIGITS, out);
    tr_store_word(spread_digits(value % EIGHT_DIGITS) | tr_repeat_byte('0'), out);
    return out + 8;
}

static char *print_integer(int64_t value, char *out)
{
    *out = '-';
    return print_unsigned(magnitude(value), out + (value < 0));
}

static char *put(const char *text, size_t length, char *out)
{
    return (char *)memcpy(out, text, length) + length;
}

/* Digits `d1 d2 ...` that stand for d1.d2... times ten to the `exponent`. */
typedef struct decimal {
    char digits[TR_SCIENTIFIC_BYTES];
    size_t length;
    int exponent;
} decimal;

static decimal shortest_decimal(double size, bool is_float)
{
    char text[TR_SCIENTIFIC_BYTES];
    const char *end = text + tr_charconv_print(size, is_float, text);
    const char *mark = end[-4] == 'e' ? end - 4 : end - 5;
    decimal number = {.length = (size_t)(mark - text) - 1};
    memset(number.digits, '0', sizeof number.digits);
    number.digits[0] = text[0];
    memcpy(number.digits + 1, text + 2, number.length - 1);
    for (const char *digit = mark + 2; digit < end; digit++)
        number.exponent = 10 * number.exponent + (*digit - '0');
    if (mark[1] == '-')
        number.exponent = -number.exponent;
    return number;
}

static char *print_real(double value, bool is_float, char *out)
{
    if (isnan(value))
        return put("NaN", 3, out);
    if (signbit(value))
        *out++ = '-';
    if (isinf(value))
        return put("Infinity", 8, out);
    if (value == 0)
        return put("0.0", 3, out);

    decimal number = shortest_decimal(fabs(value), is_float);
    if (number.exponent >= -3 && number.exponent < 0) {
        out = put("0.00", (size_t)(1 - number.exponent), out);
        return put(number.digits, number.length - (number.digits[number.length - 1] == '0'), out);
    }
    bool is_plain = number.exponent >= 0 && number.exponent < 7;
    size_t whole_length = is_plain ? (size_t)number.exponent + 1 : 1;
    out = put(number.digits, whole_length, out);
    *out++ = '.';
    out = put(number.digits + whole_length, tr_max(number.length, whole_length + 1) - whole_length,
              out);
    if (is_plain)
        return out;
    char exponent[TR_NUMBER_BYTES] = "E";
    return put(exponent, (size_t)(print_integer(number.exponent, exponent + 1) - exponent), out);
}

static TR_NOINLINE char *print_start_of_big(const tr_str *number, char *out)
{
    static const char ellipsis[] = {'.', '.', '.'};
    char text[TR_BIG_TEXT_BYTES];
    size_t length = (size_t)(tr_big_print(number, text) - text);
    memcpy(out, text, tr_min(length, TR_NUMBER_BYTES));
    if (length > TR_NUMBER_BYTES)
        memcpy(out + TR_NUMBER_BYTES - sizeof ellipsis, ellipsis, sizeof ellipsis);
    return out + tr_min(length, TR_NUMBER_BYTES);
}

char *tr_print_number(tr_kind kind, const void *values, size_t row, char *out)
{
    if (tr_kind_is_big(kind))
        return print_start_of_big((const tr_str *)values + row, out);
    if (kind == TR_INT || kind == TR_LONG)
        return print_integer(
            kind == TR_INT ? ((const int32_t *)values)[row] : ((const int64_t *)values)[row], out);
    return print_real(kind == TR_FLOAT ? ((const float *)values)[row]
                                       : ((const double *)values)[row],
                      kind == TR_FLOAT, out);
}
