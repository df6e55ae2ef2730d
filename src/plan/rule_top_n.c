/* top-n: the first n rows of a sort are the first n of any subset that holds them. So before an
 * ORDER that only a LIMIT reads, whole or in a block, a PRESELECT drops rows that cannot make it.
 * The sort and the limit stay, and see few rows.
 *
 * Guard: the count is a literal, and small enough to keep that many keys for each group. */
#include "plan/stream.h"

enum { MOST_ROWS = 100000 };

static bool has_small_count(const tr_node *limit, uint32_t *out)
{
    int64_t count;
    if (limit->kind != TR_NODE_LIMIT || !tr_expr_is_integer(limit->exprs.items[0], &count))
        return false;
    *out = (uint32_t)count;
    return count > 0 && count <= MOST_ROWS;
}

static tr_node *new_preselect(tr_pool *pool, const tr_node *sort, tr_edge input, uint32_t count)
{
    tr_node *preselect = tr_node_clone(pool, sort);
    preselect->kind = TR_NODE_PRESELECT;
    preselect->row_limit = count;
    preselect->inputs.count = 0;
    tr_node_add_input(pool, preselect, input);
    return preselect;
}

static void preselect_relation(tr_pool *pool, tr_node *limit)
{
    uint32_t count;
    if (!has_small_count(limit, &count))
        return;
    tr_node *sort = tr_node_input(limit);
    while (sort->kind == TR_NODE_PROJECT && sort->consumers.count == 1)
        sort = tr_node_input(sort);
    if (sort->kind == TR_NODE_SORT && sort->consumers.count == 1 && !sort->is_only_if_small)
        sort->inputs.items[0].node = new_preselect(pool, sort, sort->inputs.items[0], count);
}

/* Collects a second bag for the limit's sort to read, of the rows that are preselected. */
static bool add_short_bag(const tr_site *site, const tr_expr *limit, tr_node *maker,
                          uint32_t column, uint32_t *out)
{
    tr_pool *pool = site->plan->pool;
    const tr_expr *sort = limit->args.items[0];
    tr_stream stream;
    uint32_t count;
    if (!has_small_count(limit->node, &count) || maker->merging != TR_MERGING_NONE ||
        !tr_stream_open(site, sort->args.items[0], maker, column, &stream))
        return false;
    tr_edge edge = maker->inputs.items[stream.input];
    edge.node = new_preselect(pool, sort->node, edge, count);
    for (uint32_t i = 0; i < edge.node->exprs.count; i++)
        edge.node->exprs.items[i] =
            tr_expr_substitute(pool, edge.node->exprs.items[i], stream.columns.items);
    tr_node_add_input(pool, maker, edge);
    *out = tr_stream_aggregate(
        pool, maker, (tr_aggregation){maker->inputs.count - 1, NULL, stream.columns, sort->type});
    return true;
}

static bool is_step(const tr_expr *expr, tr_node_kind kind)
{
    return expr->kind == TR_EXPR_NESTED && expr->args.count == 1 && expr->node->kind == kind;
}

static const tr_expr *preselect_bag(const tr_expr *expr, void *context)
{
    static const tr_derivation while_grouping = {add_short_bag, .keeps_null = true};
    const tr_site *site = context;
    if (!is_step(expr, TR_NODE_LIMIT) || !is_step(expr->args.items[0], TR_NODE_SORT))
        return expr;
    const tr_expr *sort = expr->args.items[0];
    const tr_expr *source = tr_stream_source(sort->args.items[0], false);
    const tr_expr *short_bag =
        source ? tr_derive(site, &while_grouping, expr, source->index) : NULL;
    if (!short_bag)
        return expr;
    return tr_expr_apply(site->plan->pool, *expr,
                         tr_expr_apply(site->plan->pool, *sort, short_bag, NULL), NULL);
}

void tr_rule_top_n(tr_plan *plan)
{
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        preselect_relation(plan->pool, plan->nodes.items[i]);
    tr_plan_rewrite_exprs(plan, preselect_bag, &(tr_known_streams){0});
}
