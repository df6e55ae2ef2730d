/* Searching and measuring valid UTF-8 in padded memory. Pig counts in UTF-16 units, as Java does,
 * so a character of four bytes counts twice. */
#pragma once

#include "data/str.h"

#define TR_NOT_FOUND SIZE_MAX

TR_INLINE bool tr_utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The length of the character that starts with `lead`. */
TR_INLINE size_t tr_utf8_char_bytes(char lead)
{
    unsigned char byte = (unsigned char)lead;
    return (size_t)1 + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
}

bool tr_utf8_is_ascii(const char *bytes, size_t length);
size_t tr_utf8_count_units(const char *bytes, size_t length);

/* A place in a text that was given in UTF-16 units. */
typedef struct tr_utf8_place {
    size_t offset;    /* in bytes; TR_NOT_FOUND if the text is too short */
    bool splits_pair; /* it is in the middle of the character that ends at `offset` */
} tr_utf8_place;

tr_utf8_place tr_utf8_locate(const char *bytes, size_t length, size_t units);

/* The offset of the first `wanted` at or after `from`, or TR_NOT_FOUND. */
size_t tr_str_find(const tr_str *str, const tr_str *wanted, size_t from);

/* The offset of the last `wanted`, or TR_NOT_FOUND. */
size_t tr_str_find_last(const tr_str *str, const tr_str *wanted);

/* Whether `part` stands at `offset`, where it must fit. */
TR_INLINE bool tr_str_has_at(const tr_str *str, const tr_str *part, size_t offset)
{
    tr_str there = tr_str_view(tr_str_bytes(str) + offset, part->length);
    return tr_str_equal(&there, part);
}

TR_INLINE bool tr_str_starts_with(const tr_str *str, const tr_str *prefix)
{
    return str->length >= prefix->length && tr_str_has_at(str, prefix, 0);
}

TR_INLINE bool tr_str_ends_with(const tr_str *str, const tr_str *suffix)
{
    return str->length >= suffix->length &&
           tr_str_has_at(str, suffix, str->length - suffix->length);
}

/* The bytes from `start` up to `end`. */
TR_INLINE tr_str tr_str_slice(const tr_str *str, size_t start, size_t end)
{
    return tr_str_view(tr_str_bytes(str) + start, (uint32_t)(end - start));
}
