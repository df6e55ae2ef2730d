/* How a biginteger or bigdecimal is held: a whole number and a scale, the count of digits after the
 * point, in a string view. A biginteger has scale 0.
 *
 *   small   fits a long, and lies in the view itself: the scale, then the long
 *   large   the scale, a 4-byte sign, then the magnitude in 64-bit words, lowest first
 *
 * Each number has only one form, so equal bytes mean an equal number and scale. The empty view of
 * a null row reads as 0. As a result it means that there is none within the limits. */
#pragma once

#include <gmp.h>

#include "data/str.h"

/* Limits both the digits and the scale, and with them the time and memory of any operation. */
enum { TR_BIG_MOST_DIGITS = 10000 };

/* A word holds more than 19 digits. */
enum { TR_BIG_HEADER_BYTES = 8, TR_BIG_MOST_WORDS = TR_BIG_MOST_DIGITS / 19 + 1 };

__extension__ typedef __int128 tr_int128;
__extension__ typedef unsigned __int128 tr_uint128;

/* Where a large result lies until the caller keeps it. It takes 4 KiB of stack, so a function that
 * has one is not inlined into those that recurse. */
typedef struct tr_big_room {
    char bytes[TR_BIG_HEADER_BYTES + 8 * TR_BIG_MOST_WORDS + TR_PADDING_BYTES];
} tr_big_room;

#define TR_BIG_NONE ((tr_str){0})

TR_INLINE bool tr_big_is_none(const tr_str *number)
{
    return number->length == 0;
}

TR_INLINE int32_t tr_big_scale(const tr_str *number)
{
    return (int32_t)(number->head >> 32);
}

TR_INLINE bool tr_big_scale_fits(int64_t scale)
{
    return scale >= -TR_BIG_MOST_DIGITS && scale <= TR_BIG_MOST_DIGITS;
}

TR_INLINE tr_str tr_big_of_long(int64_t unscaled, int32_t scale)
{
    return (tr_str){.head = (uint64_t)(uint32_t)scale << 32 | TR_STR_INLINE_BYTES,
                    .tail = (uint64_t)unscaled};
}

/* -1, 0 or 1. */
TR_INLINE int tr_big_sign(const tr_str *number)
{
    if (tr_str_is_inline(number))
        return ((int64_t)number->tail > 0) - ((int64_t)number->tail < 0);
    return number->pointer[sizeof(int32_t)] ? -1 : 1;
}

TR_INLINE tr_uint128 tr_int128_magnitude(tr_int128 value)
{
    return value < 0 ? -(tr_uint128)value : (tr_uint128)value;
}

/* Gives the unscaled value, if its magnitude fits 127 bits. */
TR_INLINE bool tr_big_to_int128(const tr_str *number, tr_int128 *out)
{
    *out = (int64_t)number->tail;
    if (TR_LIKELY(tr_str_is_inline(number)))
        return true;
    const char *words = number->pointer + TR_BIG_HEADER_BYTES;
    size_t word_count = (number->length - TR_BIG_HEADER_BYTES) / 8;
    uint64_t high = word_count > 1 ? tr_load_word(words + 8) : 0;
    if (word_count > 2 || high > INT64_MAX)
        return false;
    *out = (tr_int128)((tr_uint128)high << 64 | tr_load_word(words)) * tr_big_sign(number);
    return true;
}

/* These two do not check the scale. The first takes any value of up to TR_BIG_MOST_WORDS. */
tr_str tr_big_of_words(bool is_negative, const void *words, size_t count, int32_t scale,
                       tr_big_room *room);

TR_INLINE tr_str tr_big_of_int128(tr_int128 unscaled, int32_t scale, tr_big_room *room)
{
    if (TR_LIKELY(unscaled == (int64_t)unscaled))
        return tr_big_of_long((int64_t)unscaled, scale);
    tr_uint128 magnitude = tr_int128_magnitude(unscaled);
    return tr_big_of_words(unscaled < 0, &magnitude, magnitude >> 64 ? 2 : 1, scale, room);
}

/* Initialises `out` to the unscaled value. */
void tr_big_open(const tr_str *number, mpz_t out);

/* The inverse, which clears `unscaled`. None if it has too many digits; the scale is not checked.
 */
tr_str tr_big_close(mpz_t unscaled, int32_t scale, tr_big_room *room);

/* The number of digits; 1 for zero. */
int32_t tr_mpz_precision(const mpz_t value);
