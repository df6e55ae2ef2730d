/* Records parted by the hash of their key: the exchange between a stage that sends rows and one
 * that groups or joins them. Each thread writes pages of its own, without locks. A partition is
 * read back in the order of the input, whichever threads wrote it. */
#pragma once

#include "exec/key_table.h"

typedef struct tr_partition_writer tr_partition_writer;

typedef struct tr_partitions {
    size_t record_bytes;
    uint32_t writer_count;
    tr_partition_writer **writers; /* by worker; NULL until one writes */
} tr_partitions;

/* As a worker's number: all of them. */
#define TR_EVERY_WORKER UINT32_MAX

tr_partitions tr_partitions_make(tr_task *task, tr_pool *pool, size_t record_bytes);

/* Where this thread keeps the long strings of the records that it is about to add. */
tr_status tr_partitions_arena(tr_task *task, tr_partitions *partitions, tr_arena **out);

/* Copies the records. */
tr_status tr_partitions_add(tr_task *task, tr_partitions *partitions, tr_keys records);

size_t tr_partitions_count(const tr_partitions *partitions, uint32_t worker);

/* The addresses of the records that a worker wrote to one partition, in scratch memory. */
tr_status tr_partitions_list(tr_task *task, const tr_partitions *partitions, uint32_t worker,
                             size_t partition, char ***records, uint32_t *count);

void tr_partitions_clear(tr_partitions *partitions, uint32_t worker);
