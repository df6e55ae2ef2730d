/* Evaluating expressions over a batch. A branch runs on a selection of the batch, so the rows that
 * do not take it can neither fail nor warn. Results live in scratch memory. */
#pragma once

#include "plan/node.h"

tr_status tr_eval(tr_task *task, const tr_expr *expr, tr_batch *batch, const tr_vec **out);

/* One vector for each expression. */
tr_status tr_eval_all(tr_task *task, tr_exprs exprs, tr_batch *batch, const tr_vec ***out);

/* The rows for which every condition is true. Each condition sees only those that are left. */
tr_status tr_eval_conditions(tr_task *task, tr_exprs conditions, tr_batch *batch, tr_sel *out);

/* A batch of the expressions' values. Plain columns stay unfetched. With `uses`, what is not used
 * is not computed, and reads as null. */
tr_status tr_eval_projection(tr_task *task, tr_exprs exprs, const tr_use *uses, tr_batch *batch,
                             tr_batch **out);

/* Keys that sort the rows as a SORT or PRESELECT node asks, by its first `key_count` keys. */
tr_status tr_eval_sort_keys(tr_task *task, const tr_node *sort, uint32_t key_count, tr_batch *batch,
                            const tr_str **out);

/* Likewise, ascending by any expressions. */
tr_status tr_eval_packed_keys(tr_task *task, tr_exprs exprs, tr_batch *batch, const tr_str **out);

/* The count of a LIMIT node, for each row. A null or negative one is an error. */
tr_status tr_eval_limit(tr_task *task, const tr_node *limit, tr_batch *batch, const int64_t **out);

/* Fetches the columns of one side that a join or flatten uses. Worth it before repeating most rows,
 * which would otherwise be parsed once for each repeat. */
tr_status tr_fetch_linked_columns(tr_task *task, const tr_node *node, uint32_t side,
                                  tr_batch *batch);

/* Keeps what an expression gave for as long as the batch lives; and finds it, or gives NULL. */
tr_status tr_remember_large_bag(tr_task *task, tr_batch *batch, const tr_expr *expr,
                                tr_large_bag *bag);
tr_large_bag *tr_recall_large_bag(const tr_batch *batch, const tr_expr *expr);
