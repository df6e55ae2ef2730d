/* The 16-byte string view. Up to 12 bytes sit in the view itself, padded with zeros, so most keys
 * are hashed, compared and copied as two words. A longer string keeps its first 4 bytes there,
 * and borrows the rest.
 *
 * Strings always lie in arenas or buffers, so TR_PADDING_BYTES past their end can be read. */
#pragma once

#include "base/arena.h"

enum { TR_STR_INLINE_BYTES = 12 };

/* Leaves room in 32 bits for the sum of two lengths. */
#define TR_MAX_STRING_BYTES ((size_t)INT32_MAX)

typedef union tr_str {
    struct {
        uint32_t length;
        char inlined[TR_STR_INLINE_BYTES];
    };
    struct {
        uint64_t head; /* the length and the first 4 bytes */
        union {
            uint64_t tail;
            const char *pointer;
        };
    };
} tr_str;

TR_INLINE bool tr_str_is_inline(const tr_str *str)
{
    return str->length <= TR_STR_INLINE_BYTES;
}

/* May point into `*str`, which must then outlive the result. */
TR_INLINE const char *tr_str_bytes(const tr_str *str)
{
    /* A mask rather than a branch: columns often mix short and long strings at random. */
    uintptr_t is_inline = -(uintptr_t)tr_str_is_inline(str);
    uintptr_t address = ((uintptr_t)str->inlined & is_inline) | (str->tail & ~is_inline);
    return (const char *)address; // NOLINT(performance-no-int-to-ptr)
}

/* For each length up to one past the inline limit: the bits of the view's words that hold text. */
extern const uint64_t tr_str_masks[TR_STR_INLINE_BYTES + 2][2];

/* A view of padded memory. Reads 12 bytes, whatever the length. */
TR_INLINE tr_str tr_str_view(const char *bytes, uint32_t length)
{
    const uint64_t *masks = tr_str_masks[tr_min(length, TR_STR_INLINE_BYTES + 1)];
    uint64_t is_long = -(uint64_t)(length > TR_STR_INLINE_BYTES);
    return (tr_str){
        .head = ((tr_load_word(bytes) << 32) & masks[0]) | length,
        .tail = (tr_load_word(bytes + 4) & masks[1]) | ((uintptr_t)bytes & is_long),
    };
}

/* Copies whole 16-byte pieces, so up to 16 bytes past `length` are read and overwritten. */
TR_INLINE void tr_copy_padded(const char *from, size_t length, char *to)
{
    size_t done = 0;
    do {
        memmove(to + done, from + done, 16);
        done += 16;
    } while (done < length);
}

/* Moves a long string's bytes into `arena`, so that it no longer pins what it was read from. */
TR_INLINE tr_status tr_str_keep(tr_arena *arena, tr_str *str)
{
    if (!tr_str_is_inline(str)) {
        char *copy = TR_NEW(arena, char, str->length);
        tr_copy_padded(str->pointer, str->length, copy);
        str->pointer = copy;
    }
    return TR_OK;
}

TR_INLINE bool tr_str_equal(const tr_str *a, const tr_str *b)
{
    if (a->head != b->head)
        return false;
    if (a->tail == b->tail)
        return true;
    return !tr_str_is_inline(a) && memcmp(a->pointer, b->pointer, a->length) == 0;
}

/* Negative, zero or positive, by unsigned bytes; for UTF-8 that is code point order. */
TR_INLINE int tr_str_compare(const tr_str *a, const tr_str *b)
{
    uint64_t x = __builtin_bswap32((uint32_t)(a->head >> 32));
    uint64_t y = __builtin_bswap32((uint32_t)(b->head >> 32));
    if (x == y && tr_str_is_inline(a) && tr_str_is_inline(b)) {
        x = __builtin_bswap64(a->tail);
        y = __builtin_bswap64(b->tail);
    } else if (x == y) {
        int order = memcmp(tr_str_bytes(a), tr_str_bytes(b), tr_min(a->length, b->length));
        if (order)
            return order;
    }
    if (x == y) {
        x = a->length;
        y = b->length;
    }
    return (x > y) - (x < y);
}

/* The first of sorted strings that is above `key` or, unless `is_above`, equal to it. */
uint32_t tr_strs_search(const tr_str *keys, uint32_t first, uint32_t end, const tr_str *key,
                        bool is_above);

/* The 8 bytes at `offset` as a number that sorts like them; bytes past the end count as zero. */
TR_INLINE uint64_t tr_str_sort_word(const tr_str *str, size_t offset)
{
    if (offset >= str->length)
        return 0;
    uint64_t word = __builtin_bswap64(tr_load_word(tr_str_bytes(str) + offset));
    size_t missing_bits = 64 - 8 * tr_min(str->length - offset, 8);
    return word >> missing_bits << missing_bits;
}
