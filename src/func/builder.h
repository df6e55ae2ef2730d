/* Builds strings of unknown length one after the other, in a task's scratch memory. */
#pragma once

#include "data/vec.h"

/* Starts as `{.task = task}`. */
typedef struct tr_builder {
    tr_task *task;
    char *bytes; /* the string in hand; finished ones lie before it, or in earlier chunks */
    size_t length;
    size_t capacity;
} tr_builder;

tr_status tr_builder_grow(tr_builder *builder, size_t more_bytes);

/* Makes room for `more_bytes`, and for a padded copy's overshoot. */
TR_INLINE tr_status tr_builder_reserve(tr_builder *builder, size_t more_bytes)
{
    if (TR_LIKELY(builder->length + more_bytes < builder->capacity))
        return TR_OK;
    return tr_builder_grow(builder, more_bytes);
}

/* `bytes` must be padded memory, as the bytes of any tr_str are. */
TR_INLINE tr_status tr_builder_add(tr_builder *builder, const char *bytes, size_t length)
{
    TR_TRY(tr_builder_reserve(builder, length));
    tr_copy_padded(bytes, length, builder->bytes + builder->length);
    builder->length += length;
    return TR_OK;
}

TR_INLINE tr_status tr_builder_add_str(tr_builder *builder, const tr_str *str)
{
    return tr_builder_add(builder, tr_str_bytes(str), str->length);
}

/* For text that is not padded. */
TR_INLINE tr_status tr_builder_add_literal(tr_builder *builder, const char *text)
{
    size_t length = strlen(text);
    TR_TRY(tr_builder_reserve(builder, length));
    memcpy(builder->bytes + builder->length, text, length);
    builder->length += length;
    return TR_OK;
}

/* Ends the string in hand, and starts the next. */
TR_INLINE tr_str tr_builder_take(tr_builder *builder)
{
    if (builder->length == 0)
        return (tr_str){0};
    tr_str str = tr_str_view(builder->bytes, (uint32_t)builder->length);
    builder->bytes += builder->length;
    builder->capacity -= builder->length;
    builder->length = 0;
    return str;
}

/* Where the lengths are known, it is faster to write all strings end to end and to make the views
 * last: reading bytes that were only just written in pieces stalls. */
tr_status tr_strings_reserve(tr_task *task, const size_t *lengths, uint32_t count, char **out);
void tr_strings_cut(const char *bytes, const size_t *lengths, tr_vec *strings);
