/* Expressions over large bags (see large_bag.h). The steps of a block run on a batch of elements at
 * a time; ORDER, DISTINCT and results that are kept go through a sorter, which may spill. */
#pragma once

#include "exec/large_bag.h"
#include "plan/node.h"

/* Whether `expr` is a large bag of the batch, or is made from one by the steps of a block. The
 * functions below take only such bags. */
bool tr_is_large_bag(const tr_expr *expr, const tr_batch *batch);

tr_status tr_eval_large_bag(tr_task *task, const tr_expr *expr, tr_batch *batch,
                            tr_large_bag **out);

tr_status tr_eval_large_aggregate(tr_task *task, const tr_expr *aggregate, tr_batch *batch,
                                  const tr_vec **out);

/* Whether `expr` calls TOP or one of its kin on such a bag; the second function evaluates that. */
bool tr_picks_from_large_bag(const tr_expr *expr, const tr_batch *batch);
tr_status tr_eval_best_of_large_bag(tr_task *task, const tr_expr *call, tr_batch *batch,
                                    const tr_vec **out);

/* Takes a projection of `input` in which such bags are not evaluated yet, and gives it with them.
 */
tr_status tr_project_large_bags(tr_task *task, tr_exprs exprs, const tr_use *uses, tr_batch *input,
                                tr_batch **projected);

/* Sends what an UNNEST node makes of a batch. */
tr_status tr_unnest_large_bag(tr_task *task, const tr_node *node, tr_batch *batch,
                              tr_batch_sink sink);
