/* Plans a partitioned join around its hot keys, from a sample of both sides.
 *
 * A key needs enough partitions for its larger side to fit in each. Unless the script has set how
 * many rows that is, it also needs enough that none gets much more than the mean of the work,
 * output included. The keys that need several get consecutive ranges, the largest first, wrapping
 * round. Its larger side is spread over a key's range, and its other side is copied to each
 * partition. */
#pragma once

#include "exec/key_sample.h"

typedef struct tr_skew_settings {
    uint32_t partition_count; /* 0 to have it chosen */
    size_t partition_bytes;   /* 0 for a thread's share of the budget */
    double memory_share;      /* how much of that one key may fill */
    size_t most_rows;         /* of one key in a partition; if not 0, it replaces the two above */
} tr_skew_settings;

typedef struct tr_hot_key {
    char *key;
    uint64_t hash;
    double work;
    uint32_t spread_side;
    uint32_t first_partition;
    uint32_t partition_count;
} tr_hot_key;

typedef struct tr_skew_plan {
    uint32_t partition_count;
    tr_hot_key *keys;
    uint32_t key_count;
    size_t *partition_rows; /* what each really got; NULL if the join was not partitioned */
} tr_skew_plan;

/* A plan in Pig's words, for -stats. */
typedef struct tr_skew_report {
    uint32_t line;
    uint32_t partition_count;
    const char *partition_list;
    const size_t *partition_rows;
} tr_skew_report;

typedef struct tr_skew_reports {
    tr_pool *pool;
    TR_LIST(tr_skew_report) list;
} tr_skew_reports;

/* In scratch memory. Warns if a key needs more partitions than the script allows. */
tr_status tr_skew_plan_make(tr_task *task, const tr_key_sample samples[2],
                            tr_skew_settings settings, tr_skew_plan *out);

tr_status tr_skew_plan_report(tr_task *task, const tr_layout *key, const tr_skew_plan *plan,
                              uint32_t line, tr_skew_reports *reports);
