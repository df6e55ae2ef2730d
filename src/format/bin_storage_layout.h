/* How BinStorage lays out values (Pig's DataReaderWriter), and walking over them.
 *
 * A record is the bytes 1, 2, 3 and a tuple. A value is a tag, followed by big-endian content:
 *
 *   boolean, numbers   their bytes
 *   datetime           8 bytes of milliseconds, and 2 of offset in minutes
 *   strings            a length and the bytes; a bigdecimal is its text, and a biginteger its two's
 *                      complement
 *   tuple, bag, map    a count and the members; a map has a chararray and a value for each entry */
#pragma once

#include "data/type.h"

#define TR_BIN_MARKER "\1\2\3"

enum {
    TR_BIN_MARKER_BYTES = 3,
    TR_BIN_NULL = 1,
    TR_BIN_LONG_CHARARRAY = 60,
    TR_BIN_LONG_CHARARRAY_BYTES = 65535, /* the shortest that has the tag above */
    TR_BIN_MAX_DEPTH = 100,
};

typedef struct tr_bin_layout {
    bool exists;
    uint8_t kind;
    uint8_t size_bytes;  /* of the length or count that follows the tag */
    uint8_t fixed_bytes; /* of content that has no length */
} tr_bin_layout;

/* By tag. A null has the kind DYNAMIC, which no other value has. */
extern const tr_bin_layout tr_bin_layouts[UINT8_MAX + 1];

uint8_t tr_bin_tag_of(tr_kind kind);

TR_INLINE tr_bin_layout tr_bin_layout_at(const char *value)
{
    return tr_bin_layouts[(uint8_t)*value];
}

/* An unsigned number of 1 to 8 bytes, in padded memory. */
TR_INLINE uint64_t tr_bin_load(const char *from, size_t bytes)
{
    return __builtin_bswap64(tr_load_word(from)) >> (64 - 8 * bytes);
}

/* Writes 8 bytes, of which `bytes` count. */
TR_INLINE char *tr_bin_store(uint64_t number, size_t bytes, char *out)
{
    tr_store_word(__builtin_bswap64(number << (64 - 8 * bytes)), out);
    return out + bytes;
}

/* The length of a string, or the count of a tuple, bag or map. */
TR_INLINE uint64_t tr_bin_size(const char *value)
{
    size_t bytes = tr_bin_layout_at(value).size_bytes;
    return bytes ? tr_bin_load(value + 1, bytes) : 0;
}

TR_INLINE const char *tr_bin_content(const char *value)
{
    return value + 1 + tr_bin_layout_at(value).size_bytes;
}

/* A check of bytes that may be damaged, or may end too soon. */
typedef struct tr_bin_check {
    const char *next;
    const char *end;
    uint64_t missing_bytes; /* the least that more input would have to add */
    const char *damage;     /* what is wrong at `next` */
} tr_bin_check;

/* Moves over one record. If it returns false, `damage` or `missing_bytes` says why. */
bool tr_bin_check_record(tr_bin_check *check);

/* The end of a value within a checked record. */
const char *tr_bin_skip(const char *value);
