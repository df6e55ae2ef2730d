#include "func/builder.h"

enum { LEAST_CHUNK_BYTES = 16 * 1024, OVERSHOOT_BYTES = 16 };

tr_status tr_builder_grow(tr_builder *builder, size_t more_bytes)
{
    size_t needed = builder->length + more_bytes;
    TR_TRY(tr_vec_check_string(builder->task, needed));
    /* The cap makes a string that grows too long come back here to be refused. */
    size_t capacity = tr_min(tr_max(LEAST_CHUNK_BYTES, 2 * needed), TR_MAX_STRING_BYTES + 1);
    char *chunk = TR_SCRATCH(builder->task, char, capacity + OVERSHOOT_BYTES);
    if (builder->length)
        memcpy(chunk, builder->bytes, builder->length);
    builder->bytes = chunk;
    builder->capacity = capacity;
    return TR_OK;
}
