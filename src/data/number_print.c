#include "data/number_print.h"

#include <math.h>

#include "base/charconv.h"

static char *print_unsigned(uint64_t value, char *out)
{
    if (value < TR_EIGHT_DIGITS)
        return tr_print_small((uint32_t)value, out);
    uint64_t high = value / TR_EIGHT_DIGITS;
    out = high < TR_EIGHT_DIGITS ? tr_print_small((uint32_t)high, out) : print_unsigned(high, out);
    tr_store_word(tr_spread_digits(value % TR_EIGHT_DIGITS) | tr_repeat_byte('0'), out);
    return out + 8;
}

char *tr_print_large_long(int64_t value, char *out)
{
    *out = '-';
    return print_unsigned(value < 0 ? -(uint64_t)value : (uint64_t)value, out + (value < 0));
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

char *tr_print_any_real(double value, bool is_float, char *out)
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
    return put(exponent, (size_t)(tr_print_long(number.exponent, exponent + 1) - exponent), out);
}

/* As for doubles, with the 6 digits that a float always tells apart. */
char *tr_print_float(float value, char *out)
{
    double size = fabsf(value);
    if (size >= 1e-3 && size < 1e6) {
        double scale = 1;
        while (size * scale < 1e5)
            scale *= 10;
        double rounded =
            (double)(int32_t)(size * scale + 0.5) / scale; // NOLINT(bugprone-incorrect-roundings)
        if ((float)rounded == (float)size)
            return tr_print_double(copysign(rounded, value), out);
    }
    return tr_print_any_real(value, true, out);
}
