/* Divides a hot key's output among the threads that share a join's table.
 *
 * A batch whose partners would keep its thread busy for long is put aside, cut into slices of about
 * equal output. When the input has ended, the slices are morsels. Little is put aside: an input
 * with many such batches has enough morsels of its own. */
#pragma once

#include "exec/join_table.h"

typedef struct tr_hot_worker tr_hot_worker;

typedef struct tr_hot_rows {
    const tr_joiner *joiner;
    tr_hot_worker *workers;
    uint32_t worker_count;
    struct tr_hot_slice *slices; /* of all workers, at the end */
} tr_hot_rows;

tr_hot_rows tr_hot_rows_make(tr_task *task, tr_pool *pool, const tr_joiner *joiner);

/* Takes the matches of a batch, which are lists, or leaves them to the caller. */
tr_status tr_hot_rows_offer(tr_task *task, tr_hot_rows *hot, tr_batch *batch,
                            const tr_vec *const *keys, tr_join_matches matches, bool *is_taken);

tr_status tr_hot_rows_emit(tr_task *task, tr_op *op, tr_hot_rows *hot);

void tr_hot_rows_clear(tr_hot_rows *hot);
