/* Running a block's steps before the grouping instead of on the bags. Filtering, projecting,
 * flattening or de-duplicating each group's bag gives the same tuples as doing that to the rows,
 * with the keys carried along, and then grouping. Such rows enter the aggregate by a further input.
 */
#pragma once

#include "plan/rules.h"

/* The tuples of a bag, as expressions over one input of an aggregate. */
typedef struct tr_stream {
    uint32_t input;
    tr_exprs columns;
} tr_stream;

/* An input that was added for a statement of a block, so that its other users can share it. */
typedef struct tr_known_stream {
    const tr_node *aggregate;
    const tr_node *step;
    tr_stream stream;
} tr_known_stream;

typedef TR_LIST(tr_known_stream) tr_known_streams;

/* The column that `bag` is made from by such steps alone, or NULL. With `ignores_order`, sorting is
 * allowed too, and left out. */
const tr_expr *tr_stream_source(const tr_expr *bag, bool ignores_order);

/* Gives the stream for `bag`, whose source is `column` of `aggregate`. False if that column is not
 * a collected bag, or if a merging aggregate would need a further input. The site's context is a
 * tr_known_streams. */
bool tr_stream_open(const tr_site *site, const tr_expr *bag, tr_node *aggregate, uint32_t column,
                    tr_stream *out);

/* Adds an aggregation, and returns its column. */
uint32_t tr_stream_aggregate(tr_pool *pool, tr_node *aggregate, tr_aggregation aggregation);
