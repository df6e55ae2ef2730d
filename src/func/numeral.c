#include "func/numeral.h"

#include <math.h>

static void drop_trailing(tr_numeral *number, char digit)
{
    while (number->count > 0 && number->digits[number->count - 1] == digit)
        number->count--;
}

static int64_t read_exponent(const char *at, const char *end)
{
    bool is_negative = *at == '-';
    int64_t exponent = 0;
    for (at += !tr_is_digit(*at); at < end; at++)
        exponent = exponent * 10 + (*at - '0');
    return is_negative ? -exponent : exponent;
}

tr_numeral tr_numeral_read(const char *text, size_t length, char *space)
{
    const char *end = text + length;
    tr_numeral number = {.digits = space, .is_negative = *text == '-'};
    bool is_fraction = false;
    for (text += number.is_negative; text < end && !tr_is_letter(*text); text++) {
        if (*text == '.') {
            is_fraction = true;
        } else if (*text == '0' && number.count == 0) {
            number.point -= is_fraction;
        } else {
            space[number.count++] = *text;
            number.point += !is_fraction;
        }
    }
    if (text < end)
        number.point += read_exponent(text + 1, end);
    drop_trailing(&number, '0');
    if (number.count == 0)
        number.point = 1;
    return number;
}

tr_numeral tr_numeral_of_double(double value, char *space)
{
    size_t length = tr_charconv_print(fabs(value), false, space);
    tr_numeral number = tr_numeral_read(space, length, space);
    number.is_negative = signbit(value);
    return number;
}

void tr_numeral_round(tr_numeral *number, int64_t kept, tr_rounding mode)
{
    if (kept >= number->count || number->count == 0)
        return;
    char first_dropped = tr_numeral_digit(number, kept);
    int versus_half = first_dropped == '5' ? kept + 1 < number->count : 2 * (first_dropped - '5');
    bool is_odd = tr_numeral_digit(number, kept - 1) & 1;
    number->count = kept > 0 ? kept : 0;
    if (!tr_rounds_away(mode, number->is_negative, versus_half, is_odd)) {
        drop_trailing(number, '0');
        return;
    }
    drop_trailing(number, '9');
    if (number->count > 0) {
        number->digits[number->count - 1]++;
        return;
    }
    number->digits[number->count++] = '1';
    number->point += kept > 0 ? 1 : 1 - kept;
}
