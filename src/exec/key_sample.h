/* A sample of the keys that stream past, of bounded size. An input with few rows is taken whole.
 *
 * A row's level is how often two divides its place in its batch plus a number drawn from the
 * morsel. The sample is all rows of the lowest level at which they are few enough. So it is the
 * same whichever threads saw the rows, and no rhythm of the input can bias it. */
#pragma once

#include "exec/key_table.h"

typedef struct tr_sample_worker tr_sample_worker;

typedef struct tr_key_sample {
    const tr_layout *key;
    const tr_layout *values;
    size_t most_count;
    tr_sample_worker *workers;
    uint32_t worker_count;
} tr_key_sample;

typedef struct tr_sampled_rows {
    tr_keys keys;
    size_t *bytes;    /* of each row */
    size_t weight;    /* how many rows each stands for */
    size_t row_count; /* of the whole input */
} tr_sampled_rows;

tr_key_sample tr_key_sample_make(tr_task *task, tr_pool *pool, const tr_layout *key,
                                 const tr_layout *values);

/* Without `has_values` the records are keys alone, and a row is taken to have no long strings. */
tr_status tr_key_sample_add(tr_task *task, tr_key_sample *sample, tr_keys rows,
                            const uint8_t *has_null_key, bool has_values);

/* In scratch memory, though the keys last until the sample is cleared. */
tr_status tr_key_sample_finish(tr_task *task, const tr_key_sample *sample, tr_sampled_rows *out);

void tr_key_sample_clear(tr_key_sample *sample);
