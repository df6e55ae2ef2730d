/* Vectors of bigintegers and bigdecimals, for those who make or read them. Whole columns of text
 * go through tr_parse_text and tr_print_values.
 *
 * The setters fill one row of a vector that is being built, with scratch memory. What is no number
 * of the vector's kind, or is beyond the limits, becomes null with a warning. */
#pragma once

#include "data/big_math.h"
#include "data/vec.h"

tr_status tr_big_set(tr_task *task, tr_str number, tr_vec *numbers, uint32_t row);

/* The text need not be padded. If it is empty, the null comes without a warning. */
tr_status tr_big_set_text(tr_task *task, const char *text, size_t length, tr_vec *numbers,
                          uint32_t row);

/* From the unscaled value in big-endian two's complement. A biginteger's scale is 0. */
tr_status tr_big_set_bytes(tr_task *task, const void *bytes, size_t length, int64_t scale,
                           tr_vec *numbers, uint32_t row);

/* The inverse, in the fewest bytes; tr_big_scale gives the scale. */
tr_status tr_big_get_bytes(tr_task *task, const tr_str *number, tr_str *out);

/* Changes each number that is not null. */
tr_status tr_big_apply(tr_task *task, tr_big_change *change, const tr_vec *numbers,
                       const tr_type *result_type, const tr_vec **out);
