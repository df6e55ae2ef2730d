/* How operators share the memory budget.
 *
 * Together they may hold half of it. Past that, one that has more than its fair share spills; the
 * fair shares add up to a quarter. The last quarter is for the threads' scratch and for output. */
#pragma once

#include "base/task.h"
#include "data/encoding.h"

typedef struct tr_spill_settings {
    const char *folder;
    tr_block_codec codec;
    size_t most_held_bytes; /* by one thread for one operator, however much is free; 0 for any */
    uint32_t holder_count;  /* the operators of the run that hold rows */
} tr_spill_settings;

/* Whether a thread that holds `own_bytes` for an operator must give them up, if the operator is
 * about to take `more_bytes` in all. */
bool tr_must_spill(const tr_task *task, const tr_spill_settings *settings, size_t own_bytes,
                   size_t more_bytes);

/* How many bytes of spilled records a thread may load at a time. What it makes of them, such as a
 * table or vectors, takes a few times that. */
size_t tr_loadable_bytes(const tr_task *task, const tr_spill_settings *settings);

/* As many rows of this mean size as make a batch that is small beside the budget. */
uint32_t tr_rows_that_fit(const tr_task *task, uint32_t most_rows, size_t bytes, size_t row_count);
