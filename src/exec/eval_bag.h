/* Expressions over bags. The tuples of all the bags in a batch make one batch of their own, parted
 * by offsets, so a block's steps run as vectorised as a relation's. */
#pragma once

#include "plan/node.h"

tr_status tr_eval_nested(tr_task *task, const tr_expr *nested, tr_batch *batch, const tr_vec **out);
tr_status tr_eval_aggregate(tr_task *task, const tr_expr *aggregate, tr_batch *batch,
                            const tr_vec **out);

/* See TR_EXPR_AS_BAG and TR_EXPR_BAG_CROSS. */
tr_status tr_as_bag(tr_task *task, const tr_vec *values, const tr_type *type, const tr_vec **out);
tr_status tr_cross_bags(tr_task *task, const tr_vec *left, const tr_vec *right, const tr_type *type,
                        const tr_vec **out);
