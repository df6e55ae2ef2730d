/* The syntax of JSON: where values start and end, and what their strings mean. Nothing is converted
 * here, so a value that is never used costs only the walk over it.
 *
 * All text is padded and ends with a line feed, which no token may hold. So there are no bounds to
 * check. The grammar is strict, as Jackson's is, but for the NaN and Infinity that Python writes. A
 * function that reads returns the end of what it read, or NULL if the text is damaged. */
#pragma once

#include "base/simd_bits.h"
#include "base/task.h"

/* Deeper nesting counts as damage. */
enum { TR_JSON_MAX_DEPTH = 1000 };

typedef enum tr_json_kind {
    TR_JSON_ABSENT,
    TR_JSON_NULL,
    TR_JSON_BARE, /* a number, true or false */
    TR_JSON_STRING,
    TR_JSON_OBJECT,
    TR_JSON_ARRAY,
} tr_json_kind;

enum {
    TR_JSON_HAS_ESCAPES = 1,
    TR_JSON_MAY_PASS_ASCII = 2,
    TR_JSON_IS_BY_POSITION = 4, /* it fills a field that no key names */
};

/* All zeros is an absent value. */
typedef struct tr_json_value {
    const char *start; /* a string's text is what lies between its quotes */
    uint32_t length;
    uint16_t kind;
    uint16_t flags;
} tr_json_value;

TR_INLINE tr_byte_vector tr_json_load(const char *text)
{
    tr_byte_vector block;
    memcpy(&block, text, sizeof block);
    return block;
}

/* The place of the first match in a comparison's result, or the size of a block. */
TR_INLINE size_t tr_json_first(tr_byte_vector matches)
{
    return (size_t)__builtin_ctzll(tr_top_bits_of(matches) | 1U << sizeof matches);
}

/* The place of a block's first quote, backslash, control byte or byte beyond ASCII. */
TR_INLINE size_t tr_json_first_special(const char *text)
{
    tr_byte_vector bytes = tr_json_load(text);
    return tr_json_first((bytes == '"') | (bytes == '\\') | (bytes < ' '));
}

TR_INLINE const char *tr_json_skip_blanks(const char *next)
{
    while (*next == ' ' || *next == '\t')
        next++;
    return next;
}

/* Reads one digit or more. */
TR_INLINE const char *tr_json_read_digits(const char *start)
{
    const char *next = start;
    for (size_t count = sizeof(tr_byte_vector); count == sizeof(tr_byte_vector); next += count) {
        tr_byte_vector bytes = tr_json_load(next);
        count = tr_json_first((bytes < '0') | (bytes > '9'));
    }
    return next > start ? next : NULL;
}

TR_INLINE const char *tr_json_read_number(const char *start)
{
    const char *digits = start + (*start == '-');
    const char *next = tr_json_read_digits(digits);
    if (TR_UNLIKELY(!next || ((*digits == '0') & (next > digits + 1))))
        return NULL;
    if (*next == '.')
        next = tr_json_read_digits(next + 1);
    if (next && TR_UNLIKELY((*next | 0x20) == 'e'))
        next = tr_json_read_digits(next + 1 + (next[1] == '+' || next[1] == '-'));
    return next;
}

/* Goes on with `*string` from its first special byte. */
const char *tr_json_finish_string(const char *next, tr_json_value *string);

TR_INLINE const char *tr_json_read_string(const char *quote, tr_json_value *out)
{
    /* Two blocks at a time, since a branch between short and middling strings is not foreseen. */
    const size_t block = sizeof(tr_byte_vector);
    const char *next = quote + 1;
    for (size_t count = 2 * block; count == 2 * block; next += count) {
        size_t first = tr_json_first_special(next);
        count = first + (tr_json_first_special(next + block) & -(first / block));
    }
    *out = (tr_json_value){quote + 1, (uint32_t)(next - quote - 1), .kind = TR_JSON_STRING};
    return TR_LIKELY(*next == '"') ? next + 1 : tr_json_finish_string(next, out);
}

/* Reads true, false or null. There is no branch on which, as a column may mix them at random. */
TR_INLINE const char *tr_json_read_word(const char *start)
{
    uint64_t word = tr_load_word(start);
    bool is_false = (word ^ tr_load_word("false\0\0")) << 24 == 0;
    bool is_true = (word ^ tr_load_word("true\0\0\0")) << 32 == 0;
    bool is_null = (word ^ tr_load_word("null\0\0\0")) << 32 == 0;
    const char *end = start + 4 + is_false;
    return (is_true | is_null | is_false) && !tr_is_letter(*end) && !tr_is_digit(*end) ? end : NULL;
}

/* Reads any value, after blanks. */
const char *tr_json_read_any(const char *start, tr_json_value *out);

/* The same, with flat values inline. */
TR_INLINE const char *tr_json_read_value(const char *start, tr_json_value *out)
{
    if (*start == '"')
        return tr_json_read_string(start, out);
    const char *end = tr_is_letter(*start) ? tr_json_read_word(start) : tr_json_read_number(start);
    if (!end)
        return tr_json_read_any(start, out);
    tr_json_kind kind = *start == 'n' ? TR_JSON_NULL : TR_JSON_BARE;
    *out = (tr_json_value){start, (uint32_t)(end - start), .kind = kind};
    return end;
}

/* Reads a key and its colon, with the blanks around them. */
const char *tr_json_read_key(const char *start, tr_json_value *out);

/* Walks over an object or array that was read before, and so is whole. */
typedef struct tr_json_members {
    const char *next; /* at the opening bracket, or after a member */
    bool has_keys;
} tr_json_members;

TR_INLINE tr_json_members tr_json_members_of(const tr_json_value *nested)
{
    return (tr_json_members){nested->start, nested->kind == TR_JSON_OBJECT};
}

/* False after the last. An array leaves `key` alone. */
bool tr_json_next_member(tr_json_members *members, tr_json_value *key, tr_json_value *value);

/* Replaces the text of a string that has escapes by what it means, in scratch memory. */
tr_status tr_json_unescape(tr_task *task, tr_json_value *string);
