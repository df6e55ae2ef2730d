/* Numbers as Java prints them. A function that prints returns the end of its text, and may write
 * anywhere within TR_NUMBER_BYTES.
 *
 * A column is printed in two steps: its digits are worked out for all rows at once, with vector
 * instructions, and then each row only has to drop its leading or trailing zeros. */
#pragma once

#include "data/vec.h"

enum { TR_NUMBER_BYTES = 32 };

/* Two words of 8 digit values for each row, first digit first: an integer's 16 digits, or what
 * stands before and after a real's point. */
typedef struct tr_digits {
    const uint64_t *high; /* TR_NO_DIGITS for a number that has no such form */
    const uint64_t *low;
} tr_digits;

#define TR_NO_DIGITS UINT64_MAX

tr_status tr_digits_of(tr_task *task, const tr_vec *numbers, tr_digits *out);

/* Prints any number, by itself. A big one may be cut short; big_text.h prints all of it. */
char *tr_print_number(tr_kind kind, const void *values, size_t row, char *out);

TR_INLINE char *tr_put_digits(uint64_t digits, char *out)
{
    uint32_t leading_bits = (uint32_t)__builtin_ctzll(digits | 1ULL << 56) & 56;
    tr_store_word((digits | tr_repeat_byte('0')) >> leading_bits, out);
    return out + 8 - leading_bits / 8;
}

TR_INLINE char *tr_print_digits(tr_kind kind, const void *values, tr_digits digits, size_t row,
                                char *out)
{
    uint64_t high = digits.high[row];
    uint64_t low = digits.low[row];
    if (TR_UNLIKELY(high == TR_NO_DIGITS))
        return tr_print_number(kind, values, row, out);
    /* Every kind has its sign in the top bit of its last byte. */
    *out = '-';
    out += ((const uint8_t *)values)[(row + 1) * tr_kind_bytes(kind) - 1] >> 7;
    bool is_real = kind == TR_FLOAT || kind == TR_DOUBLE;
    if (!is_real && high == 0)
        return tr_put_digits(low, out);
    out = tr_put_digits(high, out);
    if (is_real)
        *out++ = '.';
    tr_store_word(low | tr_repeat_byte('0'), out);
    return out + 8 - (is_real ? __builtin_clzll(low | 1) / 8 : 0);
}
