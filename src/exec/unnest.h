/* FLATTEN of a bag or map: a row for each element, and one row of nulls for a null list. */
#pragma once

#include "plan/node.h"

typedef struct tr_unnesting {
    const tr_node *node;
    tr_batch *input;
    const tr_vec *lists; /* none is null */
    tr_batch *elements;
    size_t rows_left;
    uint32_t row;  /* the next output comes from this input row, */
    uint32_t done; /* of whose elements this many are out */
} tr_unnesting;

tr_status tr_unnest_start(tr_task *task, const tr_node *node, tr_batch *input, tr_unnesting *out);

/* The next `count` rows, which is at most `rows_left`. Scratch may be released between calls. */
tr_status tr_unnest_next(tr_task *task, tr_unnesting *state, uint32_t count, tr_batch **out);

/* Sends all the rows, `batch_rows` at a time. */
tr_status tr_unnest_send(tr_task *task, const tr_node *node, tr_batch *input, uint32_t batch_rows,
                         tr_batch_sink sink);
