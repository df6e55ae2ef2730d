/* Sixteen bytes at a time, with the instructions that every machine of its kind has. */
#pragma once

#include "base/compiler.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { TR_LANE_COUNT = 16 };

/* C's operators work on each lane. A comparison gives all ones where it holds. */
typedef signed char tr_lanes __attribute__((vector_size(TR_LANE_COUNT)));

TR_INLINE tr_lanes tr_lanes_load(const char *bytes)
{
    tr_lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

TR_INLINE tr_lanes tr_lanes_equal(tr_lanes lanes, char byte)
{
    return (tr_lanes)(lanes == (signed char)byte);
}

/* Bit `i` is the top bit of lane `i`. */
TR_INLINE uint32_t tr_lanes_mask(tr_lanes lanes)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
    /* The product gathers a word's eight top bits in its last byte. */
    const uint64_t gather = 0x0002040810204081;
    uint64_t words[2];
    memcpy(words, &lanes, sizeof words);
    uint64_t low = (words[0] & tr_repeat_byte(0x80)) * gather >> 56;
    uint64_t high = (words[1] & tr_repeat_byte(0x80)) * gather >> 56;
    return (uint32_t)(low | high << 8);
#endif
}

/* As tr_lanes_mask, for no more than the first `count` lanes. */
TR_INLINE uint32_t tr_lanes_mask_first(tr_lanes lanes, size_t count)
{
    return tr_lanes_mask(lanes) & ((1U << tr_min(count, TR_LANE_COUNT)) - 1);
}
