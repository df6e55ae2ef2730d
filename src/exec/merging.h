/* What the operators share that merge their inputs as they read them: a sparse index with the first
 * key of each unit, the parting of the work into morsels, and the check of what no morsel read. */
#pragma once

#include "exec/cursor.h"

typedef enum tr_key_order {
    TR_ORDER_TOTAL,   /* files may come in any order, but must not overlap */
    TR_ORDER_BY_FILE, /* each file is sorted by itself */
    TR_ORDER_LISTED,  /* the units stay as they are listed */
} tr_key_order;

/* The keys above `low` up to `high`; or else the units of the first input from `unit` on. */
typedef struct tr_merge_morsel {
    tr_str low;
    tr_str high;
    uint32_t unit;
    uint32_t end_unit;
} tr_merge_morsel;

typedef struct tr_merging_op tr_merging_op;

/* `cursors` has one for each input. They are stopped afterwards. */
typedef tr_status tr_merge_work(tr_task *task, tr_merging_op *op, tr_cursor *cursors,
                                const tr_merge_morsel *morsel);

struct tr_merging_op {
    tr_op op;
    tr_keyed_input *inputs;
    uint32_t input_count;
    tr_cursor *cursors; /* by worker, then by input */
    uint32_t worker_count;
    tr_arena *arenas; /* by worker, for the index */
    tr_buffer morsels;
    tr_merge_work *work;
};

void tr_merging_open(tr_task *task, tr_pool *pool, tr_merging_op *op);
void tr_merging_close(tr_merging_op *op);

tr_status tr_merging_index(tr_task *task, tr_merging_op *op, uint32_t index, tr_key_order order);

/* The unit from which to read an input in total order for the keys above `key` or, unless
 * `is_above`, equal to it. */
uint32_t tr_merging_find_unit(const tr_keyed_input *input, const tr_str *key, bool is_above);

/* Starts a cursor on the first row above the morsel's `low`. */
tr_status tr_merging_start_range(tr_task *task, tr_cursor *cursor, const tr_merge_morsel *morsel);

/* The work is parted in one of these ways: into ranges of the keys of all inputs; into runs of the
 * first input's units; or into its single units, from one first key to the next. */
tr_status tr_merging_part_by_keys(tr_merging_op *op);
tr_status tr_merging_part_by_units(tr_merging_op *op);
tr_status tr_merging_part_by_edges(tr_merging_op *op);

/* Runs the morsels, and then reads the keys of any unit that none of them read to its end. */
tr_status tr_merging_run(tr_task *task, tr_merging_op *op, tr_merge_work *work);
