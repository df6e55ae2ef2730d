#include "base/buffer.h"

tr_status tr_buffer_grow(tr_buffer *buffer, size_t more_bytes)
{
    size_t length = buffer->length;
    size_t block_bytes = tr_max(length + more_bytes + 1 + TR_PADDING_BYTES,
                                2 * (buffer->capacity + TR_PADDING_BYTES));
    char *bytes = TR_NEED(tr_block_new(buffer->budget, block_bytes));
    if (length)
        memcpy(bytes, buffer->bytes, length);
    tr_buffer_clear(buffer);
    buffer->bytes = bytes;
    buffer->length = length;
    buffer->capacity = block_bytes - TR_PADDING_BYTES;
    return TR_OK;
}

void tr_buffer_clear(tr_buffer *buffer)
{
    tr_block_free(buffer->budget, buffer->bytes, buffer->capacity + TR_PADDING_BYTES);
    *buffer = tr_buffer_make(buffer->budget);
}
