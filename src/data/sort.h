/* Stable sorting of packed keys (see pack.h), by radix on 8 bytes of the key at a time. */
#pragma once

#include "data/vec.h"

/* Sorts pointers to keys that are equal in their first `equal_bytes` bytes. */
tr_status tr_sort_keys(tr_task *task, const tr_str **keys, size_t count, size_t equal_bytes);

/* The order of rows that sorts `keys` within each of the segments that `offsets` part. */
tr_status tr_sort_segments(tr_task *task, const tr_str *keys, const uint32_t *offsets,
                           uint32_t segment_count, tr_sel *out);
