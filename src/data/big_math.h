/* Arithmetic on single big numbers, with the scales that Java and Pig give. It is done in 128 bits
 * where that suffices, and else by GMP. A result beyond the limits is none (see big_form.h). */
#pragma once

#include "data/big_form.h"

typedef tr_str tr_big_operation(const tr_str *a, const tr_str *b, tr_big_room *room);

tr_big_operation tr_big_add;
tr_big_operation tr_big_subtract;
tr_big_operation tr_big_multiply;

/* For these `b` is not zero. Whole numbers divide towards zero, and a remainder is never negative.
 */
tr_big_operation tr_big_divide_whole;
tr_big_operation tr_big_modulo;
tr_big_operation tr_big_divide_decimal;

/* Rounded to 34 digits, half to even, as Java's DECIMAL128. `count` is positive. */
tr_str tr_big_mean(const tr_str *sum, int64_t count, tr_big_room *room);

typedef tr_str tr_big_change(const tr_str *number, tr_big_room *room);

tr_big_change tr_big_negate;
tr_big_change tr_big_abs;
tr_big_change tr_big_truncate;

/* The equal number with the fewest digits. There always is one, though its scale may pass the
 * limit. */
tr_big_change tr_big_strip_zeros;

int tr_big_compare_any(const tr_str *a, const tr_str *b);

/* Negative, zero or positive, by value alone. */
TR_INLINE int tr_big_compare(const tr_str *a, const tr_str *b)
{
    if (TR_LIKELY(a->head == b->head && tr_str_is_inline(a)))
        return ((int64_t)a->tail > (int64_t)b->tail) - ((int64_t)a->tail < (int64_t)b->tail);
    return tr_big_compare_any(a, b);
}
