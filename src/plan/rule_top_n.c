/* top-n: the first n rows of a sort are the first n of any subset that holds them. So before an
 * ORDER that only a LIMIT reads, whole or in a block, a PRESELECT drops rows that cannot make it.
 * The sort and the limit stay, and see few rows. TOP is such a pair in one.
 *
 * Guard: the count is a literal, and small enough to keep that many keys for each group. */
#include "func/top.h"
#include "plan/stream.h"

enum { MOST_ROWS = 100000 };

static bool is_small_count(const tr_expr *expr, uint32_t *out)
{
    int64_t count;
    if (!tr_expr_is_integer(expr, &count))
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
    if (limit->kind != TR_NODE_LIMIT || !is_small_count(limit->exprs.items[0], &count))
        return;
    tr_node *sort = tr_node_input(limit);
    while (sort->kind == TR_NODE_PROJECT && sort->consumers.count == 1)
        sort = tr_node_input(sort);
    if (sort->kind == TR_NODE_SORT && sort->consumers.count == 1 && !sort->is_only_if_small)
        sort->inputs.items[0].node = new_preselect(pool, sort, sort->inputs.items[0], count);
}

/* What is wanted of each bag: the first `count` tuples by the keys of `sort`. */
typedef struct selection {
    tr_known_streams streams; /* first, since tr_stream_open takes the context for it */
    const tr_node *sort;
    uint32_t count;
} selection;

/* Collects a second bag, of the rows that are preselected. */
static bool add_short_bag(const tr_site *site, const tr_expr *bag, tr_node *maker, uint32_t column,
                          uint32_t *out)
{
    tr_pool *pool = site->plan->pool;
    const selection *wanted = site->context;
    tr_stream stream;
    if (maker->merging != TR_MERGING_NONE || !tr_stream_open(site, bag, maker, column, &stream))
        return false;
    tr_edge edge = maker->inputs.items[stream.input];
    edge.node = new_preselect(pool, wanted->sort, edge, wanted->count);
    for (uint32_t i = 0; i < edge.node->exprs.count; i++)
        edge.node->exprs.items[i] =
            tr_expr_substitute(pool, edge.node->exprs.items[i], stream.columns.items);
    tr_node_add_input(pool, maker, edge);
    *out = tr_stream_aggregate(
        pool, maker, (tr_aggregation){maker->inputs.count - 1, NULL, stream.columns, bag->type});
    return true;
}

/* NULL if the bag cannot be had shorter. */
static const tr_expr *shorten(const tr_site *site, const tr_expr *bag, const tr_node *sort,
                              const tr_expr *count)
{
    static const tr_derivation while_grouping = {add_short_bag, .keeps_null = true};
    selection *wanted = site->context;
    wanted->sort = sort;
    const tr_expr *source = tr_stream_source(bag, false);
    if (!source || !is_small_count(count, &wanted->count))
        return NULL;
    return tr_derive(site, &while_grouping, bag, source->index);
}

static const tr_expr *preselect_for_top(const tr_site *site, const tr_expr *top, bool is_descending)
{
    tr_pool *pool = site->plan->pool;
    const tr_expr *const *args = top->args.items;
    const tr_type *element = tr_type_element(args[2]->type);
    int64_t field;
    if (!tr_expr_is_integer(args[1], &field) || field < 0 ||
        !tr_type_field(element, (uint32_t)field))
        return top;
    uint32_t column = element->kind == TR_ROW ? 0 : (uint32_t)field;
    const tr_expr *key =
        tr_expr_column(pool, column, tr_element_column_type(args[2]->type, column), top->position);
    if (element->kind == TR_ROW)
        key = tr_expr_field(pool, key, (uint32_t)field);
    tr_node *sort = tr_node_new(pool, TR_NODE_SORT, top->position, site->input);
    TR_APPEND(pool, &sort->exprs, key);
    TR_APPEND(pool, &sort->descending, is_descending);
    const tr_expr *shortened[] = {args[0], args[1], shorten(site, args[2], sort, args[0])};
    return shortened[2] ? tr_expr_make(pool, *top, shortened, TR_LENGTH(shortened)) : top;
}

static bool is_step(const tr_expr *expr, tr_node_kind kind)
{
    return expr->kind == TR_EXPR_NESTED && expr->args.count == 1 && expr->node->kind == kind;
}

static const tr_expr *preselect_bag(const tr_expr *expr, void *context)
{
    const tr_site *site = context;
    bool is_descending;
    if (expr->kind == TR_EXPR_CALL && tr_call_is_top(expr->call, &is_descending))
        return preselect_for_top(site, expr, is_descending);
    if (!is_step(expr, TR_NODE_LIMIT) || !is_step(expr->args.items[0], TR_NODE_SORT))
        return expr;
    const tr_expr *sort = expr->args.items[0];
    const tr_expr *short_bag =
        shorten(site, sort->args.items[0], sort->node, expr->node->exprs.items[0]);
    if (!short_bag)
        return expr;
    return tr_expr_apply(site->plan->pool, *expr,
                         tr_expr_apply(site->plan->pool, *sort, short_bag, NULL), NULL);
}

void tr_rule_top_n(tr_plan *plan)
{
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        preselect_relation(plan->pool, plan->nodes.items[i]);
    tr_plan_rewrite_exprs(plan, preselect_bag, &(selection){0});
}
