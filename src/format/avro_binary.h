/* Avro's numbers: zigzag integers, seven bits to a byte. Both directions work a word at a time, so
 * they need padded memory. */
#pragma once

#include "base/compiler.h"

enum { TR_AVRO_INT_BYTES = 5, TR_AVRO_LONG_BYTES = 10 }; /* at most */

/* The length of the number at `at`; more than TR_AVRO_LONG_BYTES if it does not end in time. */
TR_INLINE size_t tr_avro_long_bytes(const char *at)
{
    uint64_t last_bytes = ~tr_load_word(at) & tr_repeat_byte(0x80);
    if (TR_LIKELY(last_bytes))
        return ((size_t)__builtin_ctzll(last_bytes) >> 3) + 1;
    if (!(at[8] & 0x80))
        return 9;
    return at[9] & 0x80 ? TR_AVRO_LONG_BYTES + 1 : 10;
}

/* Reads a number and moves past it. */
TR_INLINE int64_t tr_avro_read_long(const char **cursor)
{
    const char *at = *cursor;
    size_t length = tr_avro_long_bytes(at);
    uint64_t word = tr_load_word(at);
    uint64_t last_bytes = ~word & tr_repeat_byte(0x80);
    uint64_t bits = word & (last_bytes ^ (last_bytes - 1));
    bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
    bits = (bits & 0x000000000fffffff) | (bits & 0x0fffffff00000000) >> 4;
    if (TR_UNLIKELY(!last_bytes))
        bits |= (uint64_t)(at[8] & 0x7f) << 56 | (length > 9 ? (uint64_t)at[9] << 63 : 0);
    *cursor = at + length;
    return (int64_t)((bits >> 1) ^ -(bits & 1));
}

/* The same, for lengths and indexes, which mostly take one byte and are not negative. */
TR_INLINE int64_t tr_avro_read_count(const char **cursor)
{
    uint8_t first = (uint8_t)cursor[0][0];
    if (TR_UNLIKELY(first & 0x81))
        return tr_avro_read_long(cursor);
    ++*cursor;
    return first >> 1;
}

/* Returns the end of the number. May overwrite TR_AVRO_LONG_BYTES, whatever its length. */
TR_INLINE char *tr_avro_write_long(int64_t value, char *to)
{
    uint64_t zigzag = (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
    uint64_t bits = (zigzag & 0x000000000fffffff) | (zigzag & 0x00fffffff0000000) << 4;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
    bits = (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
    if (TR_UNLIKELY(zigzag >> 56)) {
        tr_store_word(bits | tr_repeat_byte(0x80), to);
        to[8] = (char)(zigzag >> 56);
        to[9] = 1;
        return to + 9 + (zigzag >> 63);
    }
    size_t last_byte = (size_t)(63 - __builtin_clzll(bits | 1)) >> 3;
    tr_store_word(bits | (tr_repeat_byte(0x80) & ((1ULL << 8 * last_byte) - 1)), to);
    return to + last_byte + 1;
}

TR_INLINE char *tr_avro_write_count(uint64_t count, char *to)
{
    if (TR_UNLIKELY(count >= 64))
        return tr_avro_write_long((int64_t)count, to);
    *to = (char)(count << 1);
    return to + 1;
}
