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

tr_status tr_strings_reserve(tr_task *task, const size_t *lengths, uint32_t count, char **out)
{
    size_t longest = 0;
    size_t total = 0;
    for (size_t row = 0; row < count; row++) {
        longest = tr_max(longest, lengths[row]);
        total += lengths[row];
    }
    TR_TRY(tr_vec_check_string(task, longest));
    *out = TR_SCRATCH(task, char, total + OVERSHOOT_BYTES);
    return TR_OK;
}

void tr_strings_cut(const char *bytes, const size_t *lengths, tr_vec *strings)
{
    tr_str *strs = strings->strs;
    for (size_t row = 0, count = strings->count; row < count; row++) {
        size_t length = lengths[row];
        strs[row] = tr_str_view(bytes, (uint32_t)length);
        bytes += length;
    }
}
