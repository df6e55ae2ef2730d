/* A growable run of bytes, or of array items, charged to the budget. */
#pragma once

#include "base/budget.h"
#include "base/status.h"

typedef struct tr_buffer {
    char *bytes;
    size_t length;
    size_t capacity; /* TR_PADDING_BYTES more may be read and written */
    tr_budget *budget;
} tr_buffer;

TR_INLINE tr_buffer tr_buffer_make(tr_budget *budget)
{
    return (tr_buffer){.budget = budget};
}

tr_status tr_buffer_grow(tr_buffer *buffer, size_t more_bytes);

/* Makes room for `more_bytes` after the present length. On failure the content is kept. */
TR_INLINE tr_status tr_buffer_reserve(tr_buffer *buffer, size_t more_bytes)
{
    if (TR_LIKELY(more_bytes < buffer->capacity - buffer->length))
        return TR_OK;
    return tr_buffer_grow(buffer, more_bytes);
}

TR_INLINE tr_status tr_buffer_append(tr_buffer *buffer, const void *bytes, size_t length)
{
    TR_TRY(tr_buffer_reserve(buffer, length));
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    return TR_OK;
}

/* Returns the memory to the budget. The buffer stays usable. */
void tr_buffer_clear(tr_buffer *buffer);
