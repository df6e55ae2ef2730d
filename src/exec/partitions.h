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

/* All that they take, and the most records in one partition. */
size_t tr_partitions_bytes(const tr_partitions *partitions);
size_t tr_partitions_most_count(const tr_partitions *partitions);

/* The addresses of the records that a worker wrote to one partition, in scratch memory. */
tr_status tr_partitions_list(tr_task *task, const tr_partitions *partitions, uint32_t worker,
                             size_t partition, char ***records, uint32_t *count);

/* Gives up one writer's records of one partition, oldest first and not too many at a time. */
typedef struct tr_partition_reader {
    struct tr_partition_run *run; /* NULL at the end */
    size_t record_bytes;
} tr_partition_reader;

/* Afterwards the writer may only be read further, and cleared. */
tr_partition_reader tr_partitions_read(tr_partitions *partitions, uint32_t writer,
                                       size_t partition);

/* The next records and the morsel of each, in scratch memory. */
tr_status tr_partition_reader_next(tr_task *task, tr_partition_reader *reader, char ***records,
                                   int64_t **morsels, uint32_t *count);

void tr_partitions_clear(tr_partitions *partitions, uint32_t worker);
