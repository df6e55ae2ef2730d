/* Parts sort keys into ranges, in parallel: the exchange before a sort. Every key of a range sorts
 * before those of the next, and within a range the keys stay in the order of the input. */
#pragma once

#include "data/vec.h"

/* The keys of one batch. */
typedef struct tr_key_chunk {
    const struct tr_key_chunk *earlier;
    uint64_t morsel;
    size_t sequence; /* orders the chunks of one morsel */
    const tr_str **keys;
    uint32_t count;
} tr_key_chunk;

typedef struct tr_ranges {
    const tr_str **keys;
    size_t *starts; /* one more than there are ranges */
    size_t count;
} tr_ranges;

/* `count` keys from all over the chunks, which have some, in scratch memory. */
tr_status tr_key_chunks_sample(tr_task *task, const tr_key_chunk *chunks, size_t chunk_count,
                               size_t count, const tr_str ***out);

/* `chunks` may come in any order. The result lives in `arena`. */
tr_status tr_ranges_make(tr_task *task, tr_arena *arena, tr_key_chunk *chunks, size_t chunk_count,
                         tr_ranges *out);
