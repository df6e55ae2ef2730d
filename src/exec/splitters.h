/* Keys from a sample, that part all keys into ranges of about one size.
 *
 * Keys are compared with them by 16 bytes first: those after the prefix that the sample shares. */
#pragma once

#include "data/vec.h"

typedef unsigned __int128 tr_excerpt;

/* Range `r` starts at splitter `r`; the first is not used. */
typedef struct tr_splitters {
    const char *prefix;
    size_t prefix_length;
    tr_str *keys;
    tr_excerpt *excerpts;
    size_t count; /* a power of two */
} tr_splitters;

/* Sorts the sample, which is not empty. The result lives in `arena`. */
tr_status tr_splitters_make(tr_task *task, tr_arena *arena, const tr_str **sample,
                            size_t sample_count, size_t range_count, tr_splitters *out);

/* By the 16 bytes alone: keys that agree in them land in one range, however large that gets. */
void tr_splitters_classify(const tr_splitters *splitters, const tr_str *const *keys, size_t count,
                           uint16_t *range_of);

/* By the whole keys, and with a part for those that equal each splitter: `2r - 1` for splitter `r`,
 * and `2r` for the keys above it. */
void tr_splitters_route(const tr_splitters *splitters, const tr_str *const *keys, size_t count,
                        uint16_t *out);
