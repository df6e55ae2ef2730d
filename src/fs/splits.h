/* Cuts a LOAD's files into splits, and combines the small ones into units of work. */
#pragma once

#include "fs/listing.h"

/* The records that start within a range of bytes, which is never empty. A file that is compressed,
 * or whose format `reads_whole_files`, comes as one split from 0 to its size on disk. */
typedef struct tr_split {
    const tr_file_entry *file;
    uint64_t start;
    uint64_t end;
} tr_split;

/* In listing order. */
typedef struct tr_splits {
    const tr_split *items;
    uint32_t count;
} tr_splits;

typedef struct tr_split_settings {
    size_t split_bytes;         /* the most that a thread takes at a time, if it can be helped */
    size_t most_combined_bytes; /* 0 for the file system's block size */
    bool combines;
} tr_split_settings;

typedef struct tr_split_plan {
    tr_splits splits;
    TR_LIST(tr_splits) units; /* runs of `splits` */
    uint64_t work_bytes;      /* how much plain text would take as long to scan */
} tr_split_plan;

tr_split_plan tr_splits_plan(tr_pool *pool, tr_file_entries files, bool are_read_whole,
                             tr_split_settings settings, uint32_t thread_count);

/* Moves units far larger than the rest to the front, so that no thread starts one last. */
void tr_splits_put_largest_first(tr_split_plan *plan, tr_split_settings settings);

uint64_t tr_splits_bytes(tr_splits splits);
