/* Numbers as Java prints them. Each function returns the end of its text, and may write anywhere
 * within TR_NUMBER_BYTES. */
#pragma once

#include "base/compiler.h"

enum { TR_NUMBER_BYTES = 32, TR_EIGHT_DIGITS = 100000000 };

char *tr_print_large_long(int64_t value, char *out);
char *tr_print_any_real(double value, bool is_float, char *out);
char *tr_print_float(float value, char *out);

/* The 8 decimal digits of `value`, one in each byte, first digit first. Each step halves all the
 * numbers in the word at once; the multiplications stand for divisions by 100 and by 10. */
TR_INLINE uint64_t tr_spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

/* `value` is below TR_EIGHT_DIGITS. */
TR_INLINE char *tr_print_small(uint32_t value, char *out)
{
    uint64_t digits = tr_spread_digits(value);
    uint32_t leading_zeros = (uint32_t)__builtin_ctzll(digits | 1ULL << 56) / 8;
    tr_store_word((digits | tr_repeat_byte('0')) >> 8 * leading_zeros, out);
    return out + 8 - leading_zeros;
}

TR_INLINE char *tr_print_long(int64_t value, char *out)
{
    if (value >= 0 && value < TR_EIGHT_DIGITS)
        return tr_print_small((uint32_t)value, out);
    return tr_print_large_long(value, out);
}

/* No two decimals of up to 15 digits read as the same double. So if one with 8 decimals reads as
 * `value`, then without its trailing zeros it is the shortest, and no search is needed. */
TR_INLINE char *tr_print_double(double value, char *out)
{
    double size = __builtin_fabs(value);
    if (!(size >= 1e-3 && size < 1e7))
        return tr_print_any_real(value, false, out);
    int64_t scaled =
        (int64_t)(size * TR_EIGHT_DIGITS + 0.5); // NOLINT(bugprone-incorrect-roundings)
    if ((double)scaled / TR_EIGHT_DIGITS != size)
        return tr_print_any_real(value, false, out);
    *out = '-';
    uint32_t whole = (uint32_t)size;
    out = tr_print_small(whole, out + (value < 0));
    *out++ = '.';
    uint64_t digits = tr_spread_digits((uint32_t)(scaled - (int64_t)whole * TR_EIGHT_DIGITS));
    tr_store_word(digits | tr_repeat_byte('0'), out);
    return out + 8 - __builtin_clzll(digits | 1) / 8;
}
