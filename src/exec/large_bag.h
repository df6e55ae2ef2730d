/* A bag that is too large for a vector. It is read a batch at a time, as often as needed.
 *
 * A GROUP emits such a group as a batch of one row. That batch, and those linked to it, name the
 * bag beside its column, where every row has the same one. Steps that know of this stream the bag:
 * see eval_large.h. Any other step fetches the column as usual, which loads the bag or fails. */
#pragma once

#include "exec/memory_policy.h"
#include "exec/record.h"

/* What the large bags of one group, and those made from them, live in. */
typedef struct tr_large_scope {
    tr_pool pool;
    tr_arena arena;
    uint32_t batch_rows;
    tr_spill_settings spill;
} tr_large_scope;

struct tr_large_bag {
    tr_large_scope *scope;
    const tr_type *type;
    size_t row_count;
    size_t bytes;

    /* The batches start with the columns of the bag's elements. */
    tr_status (*read)(tr_task *task, const void *source, tr_batch_sink sink);
    const void *source;

    tr_layout layout; /* these two once it has been loaded */
    char **records;
};

void tr_large_scope_init(const tr_task *task, uint32_t batch_rows, tr_spill_settings spill,
                         tr_large_scope *scope);
void tr_large_scope_clear(tr_large_scope *scope);

/* A vector with the bag in each of `count` rows. */
tr_status tr_large_bag_load(tr_task *task, tr_large_bag *bag, uint32_t count, const tr_vec **out);

/* `batch`, with large bags in the columns for which `bags` has one. */
tr_status tr_batch_with_large_bags(tr_task *task, tr_batch *batch, tr_large_bag **bags,
                                   tr_batch **out);
