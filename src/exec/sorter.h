/* Holds rows, and gives them back in the order of their packed keys. Equal keys keep the order of
 * the input, so with empty keys it is a buffer.
 *
 * Each row becomes a record that starts with its key. At the end, splitters from a sample part the
 * records into ranges that fit the cache, and each range is sorted as it is read. If memory runs
 * short, the splitters are chosen early, and the ranges are parts on disk. Nothing is ever merged.
 *
 * Rows are added on any threads, then it is finished on one, and then its pieces are read on any.
 */
#pragma once

#include "exec/parts.h"
#include "exec/ranges.h"
#include "exec/splitters.h"
#include "plan/node.h"

typedef struct tr_sorter_worker tr_sorter_worker;

typedef struct tr_sorter {
    tr_layout key;
    tr_layout values;
    tr_record_column *columns; /* those of the rows, and then the key */
    uint32_t column_count;
    uint32_t *held; /* the column of each value */
    uint32_t batch_rows;

    tr_sorter_worker *workers;
    uint32_t worker_count;
    tr_ranges ranges;

    tr_spill spill;
    tr_splitters splitters;
    tr_buffer pieces; /* of tr_kept_blocks, if it has spilled */

    /* Known once it is finished. */
    size_t piece_count;
    size_t row_count;
    size_t bytes;
} tr_sorter;

typedef struct tr_sorter_setup {
    tr_types types;     /* of the columns */
    const tr_use *uses; /* optional; a column that is not used reads as null */
    uint32_t batch_rows;
    tr_spill_settings spill;
} tr_sorter_setup;

/* The sorter must not move afterwards. */
void tr_sorter_init(tr_task *task, tr_pool *pool, tr_sorter_setup setup, tr_sorter *sorter);

/* `keys` is NULL for a buffer. */
tr_status tr_sorter_add(tr_task *task, tr_sorter *sorter, const tr_str *keys, tr_batch *batch);

tr_status tr_sorter_finish(tr_task *task, tr_sorter *sorter);

/* A piece may be read more than once, though by one thread at a time. */
tr_status tr_sorter_read(tr_task *task, const tr_sorter *sorter, size_t piece, tr_batch_sink sink);

void tr_sorter_clear(tr_sorter *sorter);
