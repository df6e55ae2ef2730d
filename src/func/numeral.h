/* A number as decimal digits, to be rounded as Java rounds: a double counts as the shortest decimal
 * that reads back as it, so 1.005 lies halfway between 1.00 and 1.01. */
#pragma once

#include "base/charconv.h"
#include "base/compiler.h"

/* Numbered as in java.math.BigDecimal. */
typedef enum tr_rounding {
    TR_ROUND_UP,
    TR_ROUND_DOWN,
    TR_ROUND_CEILING,
    TR_ROUND_FLOOR,
    TR_ROUND_HALF_UP,
    TR_ROUND_HALF_DOWN,
    TR_ROUND_HALF_EVEN,
    TR_ROUND_UNNECESSARY,
} tr_rounding;

/* 0.DIGITS times ten to the power `point`. Neither end of the digits is a zero; 0 has none. */
typedef struct tr_numeral {
    char *digits;
    int64_t count;
    int64_t point;
    bool is_negative;
} tr_numeral;

/* Reads a well-formed number such as `-1.25E+3`. `space` has `length` bytes, and may be `text`. */
tr_numeral tr_numeral_read(const char *text, size_t length, char *space);

/* `value` is finite. `space` has TR_SCIENTIFIC_BYTES. */
tr_numeral tr_numeral_of_double(double value, char *space);

/* The digit at `index`, which may lie outside those that are kept. */
TR_INLINE char tr_numeral_digit(const tr_numeral *number, int64_t index)
{
    return (char)(index >= 0 && index < number->count ? number->digits[index] : '0');
}

/* Whether dropping digits that are not all zero makes the magnitude go up. `versus_half` is
 * negative, zero or positive as they stand to a half. */
TR_INLINE bool tr_rounds_away(tr_rounding mode, bool is_negative, int versus_half, bool is_odd)
{
    switch (mode) {
    case TR_ROUND_UP:
        return true;
    case TR_ROUND_CEILING:
        return !is_negative;
    case TR_ROUND_FLOOR:
        return is_negative;
    case TR_ROUND_HALF_UP:
        return versus_half >= 0;
    case TR_ROUND_HALF_DOWN:
        return versus_half > 0;
    case TR_ROUND_HALF_EVEN:
        return versus_half + is_odd > 0;
    default:
        return false;
    }
}

/* Keeps the first `kept` digits; that may be negative. */
void tr_numeral_round(tr_numeral *number, int64_t kept, tr_rounding mode);
