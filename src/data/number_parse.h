/* Text to numbers, by the rules of Pig and of Java's parseDouble. */
#pragma once

#include "data/text_parse.h"

/* Fills `numbers`, a new vector of int, long, float or double. */
tr_status tr_parse_numbers(tr_task *task, const tr_slices *text, tr_vec *numbers);

/* Java's narrowing: NaN is 0, and what is out of range becomes the nearest end of it. */
TR_INLINE int64_t tr_double_to_long(double value)
{
    if (value >= 0x1p63)
        return INT64_MAX;
    if (value <= -0x1p63)
        return INT64_MIN;
    return __builtin_isnan(value) ? 0 : (int64_t)value;
}

TR_INLINE int32_t tr_double_to_int(double value)
{
    if (value >= INT32_MAX)
        return INT32_MAX;
    if (value <= INT32_MIN)
        return INT32_MIN;
    return __builtin_isnan(value) ? 0 : (int32_t)value;
}
