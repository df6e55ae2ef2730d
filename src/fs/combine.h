/* Packs many small splits into few units of work, each with its data on one host where possible.
 * It sees only sizes and hosts, and so serves every loader and file system.
 *
 * Hosts with fewer splits choose first, since they have the fewest ways to fill a unit. A host
 * takes its largest split, then again and again the largest that fits, and keeps the unit if it is
 * more than half full. What is left over is packed in the order given. So splits without hosts stay
 * in order, and each unit is a run of neighbours. Takes O(n log n) time. */
#pragma once

#include "base/pool.h"

enum { TR_BEST_HOST_COUNT = 5 };

typedef struct tr_split_site {
    uint64_t bytes;
    const uint32_t *hosts; /* distinct numbers below the rules' `host_count` */
    uint32_t host_count;
} tr_split_site;

/* Only a unit of one split may pass a limit. */
typedef struct tr_combining_rules {
    uint64_t most_bytes;
    uint64_t most_cost;    /* keeps the work balanced; a split costs its bytes and its opening */
    uint64_t opening_cost; /* in bytes that take as long to read */
    uint32_t host_count;
} tr_combining_rules;

typedef struct tr_combined_split {
    uint32_t *members; /* the numbers of its splits, ascending */
    uint32_t member_count;
    uint64_t bytes;
    uint32_t hosts[TR_BEST_HOST_COUNT]; /* those with most of its bytes, the best first */
    uint32_t host_count;
} tr_combined_split;

typedef TR_LIST(tr_combined_split) tr_combined_splits;

/* Each split that is not empty is in exactly one. They come in the order of their first members. */
tr_combined_splits tr_combine_splits(tr_pool *pool, const tr_split_site *splits, uint32_t count,
                                     tr_combining_rules rules);
