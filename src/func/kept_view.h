/* A string or big number within an aggregate's state. Its storage is reused by each value that
 * takes its place, so memory does not grow with the rows. */
#pragma once

#include "data/str.h"

typedef struct tr_kept_view {
    tr_str value;
    char *storage;
    uint32_t capacity;
    bool has_value;
} tr_kept_view;

TR_INLINE tr_status tr_kept_view_set(tr_arena *keep, const tr_str *value, tr_kept_view *kept)
{
    tr_str copy = *value;
    if (!tr_str_is_inline(value)) {
        if (value->length > kept->capacity) {
            size_t capacity = tr_max(value->length, 2 * (size_t)kept->capacity);
            kept->storage = TR_NEW(keep, char, capacity);
            kept->capacity = (uint32_t)capacity;
        }
        copy.pointer = memcpy(kept->storage, value->pointer, value->length);
    }
    kept->value = copy;
    kept->has_value = true;
    return TR_OK;
}
