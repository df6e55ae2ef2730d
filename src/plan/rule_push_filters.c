/* push-filters: a condition moves down to the earliest rows that have its columns: through
 * projections, flattens, sorts, unions, the keys of a group, and either side of a join. An equality
 * between the two sides of an inner join or CROSS becomes one of its keys.
 *
 * Guard: the node below has no other consumer; the condition would not repeat a computation; it is
 * not random, reads no scalar and passes no SAMPLE or ASSERT; and it does not enter the side that
 * an outer join pads. A merge join gets no further key, by which its inputs may not be sorted. */
#include "data/canonical.h"
#include "plan/rules.h"

/* Keeps planning linear in a script of thousands of steps. */
enum { LONGEST_MOVE = 64 };

static bool move_below(tr_pool *pool, tr_node *node, const tr_expr *condition, int steps_left);

/* Applies the condition to the rows that come along `edge`, there or lower. */
static void place(tr_pool *pool, tr_edge *edge, const tr_expr *condition, int steps_left)
{
    if (move_below(pool, edge->node, condition, steps_left))
        return;
    if (edge->node->kind != TR_NODE_FILTER || edge->node->consumers.count > 1)
        edge->node = tr_node_new(pool, TR_NODE_FILTER, condition->position, edge->node);
    tr_node_add_condition(pool, edge->node, condition);
}

/* The condition over what `values` are computed from; NULL if it needs one that is not trivial. */
static const tr_expr *restate(tr_pool *pool, const tr_node *node, const tr_expr *condition,
                              tr_exprs values)
{
    const tr_expr **columns = TR_POOL_NEW(pool, const tr_expr *, tr_node_width(node));
    for (uint32_t i = 0; i < values.count; i++) {
        /* 1.0 and 1.00 are one key, but a condition could tell their rows apart. */
        bool may_part_group =
            node->kind == TR_NODE_AGGREGATE && tr_type_has_variants(values.items[i]->type);
        columns[i] =
            tr_expr_is_trivial(values.items[i]) && !may_part_group ? values.items[i] : NULL;
    }
    return tr_expr_substitute(pool, condition, columns);
}

/* The expression over one side's columns; NULL if it uses any of the other's. */
static const tr_expr *restate_for_side(tr_pool *pool, const tr_node *node, const tr_expr *expr,
                                       uint32_t side)
{
    const tr_expr **columns = TR_POOL_NEW(pool, const tr_expr *, node->links.count);
    for (uint32_t i = 0; i < node->links.count; i++) {
        if (node->links.items[i].side == side)
            columns[i] =
                tr_node_column(pool, node->inputs.items[side].node, node->links.items[i].column);
    }
    return tr_expr_substitute(pool, expr, columns);
}

static bool make_join_key(tr_pool *pool, tr_node *join, const tr_expr *condition)
{
    if (condition->kind != TR_EXPR_COMPARE || condition->op != TR_EQUAL ||
        join->merging != TR_MERGING_NONE || tr_node_pads_side(join, 0) ||
        tr_node_pads_side(join, 1))
        return false;
    for (uint32_t first = 0; first < 2; first++) {
        const tr_expr *left = restate_for_side(pool, join, condition->args.items[first], 0);
        const tr_expr *right = restate_for_side(pool, join, condition->args.items[1 - first], 1);
        if (left && right) {
            TR_APPEND(pool, &join->inputs.items[0].keys, left);
            TR_APPEND(pool, &join->inputs.items[1].keys, right);
            return true;
        }
    }
    return false;
}

static bool move_to_side(tr_pool *pool, tr_node *node, const tr_expr *condition, int steps_left)
{
    for (uint32_t side = 0; side < node->inputs.count; side++) {
        bool is_padded = node->kind == TR_NODE_JOIN && tr_node_pads_side(node, side);
        const tr_expr *restated = is_padded ? NULL : restate_for_side(pool, node, condition, side);
        if (restated) {
            place(pool, &node->inputs.items[side], restated, steps_left);
            return true;
        }
    }
    return node->kind == TR_NODE_JOIN && make_join_key(pool, node, condition);
}

static bool move_to_every_input(tr_pool *pool, tr_node *node, const tr_expr *condition,
                                int steps_left)
{
    tr_exprs restated = {0};
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        tr_exprs values = node->kind == TR_NODE_PROJECT ? node->exprs : node->inputs.items[i].keys;
        TR_APPEND(pool, &restated, restate(pool, node, condition, values));
        if (!restated.items[i])
            return false;
    }
    for (uint32_t i = 0; i < node->inputs.count; i++)
        place(pool, &node->inputs.items[i], restated.items[i], steps_left);
    return true;
}

static bool move_below(tr_pool *pool, tr_node *node, const tr_expr *condition, int steps_left)
{
    if (node->consumers.count > 1 || steps_left-- == 0)
        return false;
    switch (node->kind) {
    case TR_NODE_FILTER:
        return !tr_node_is_random(node) &&
               move_below(pool, tr_node_input(node), condition, steps_left);
    case TR_NODE_SORT:
        place(pool, &node->inputs.items[0], condition, steps_left);
        return true;
    case TR_NODE_PROJECT:
    case TR_NODE_UNION:
    case TR_NODE_AGGREGATE:
        return move_to_every_input(pool, node, condition, steps_left);
    case TR_NODE_JOIN:
    case TR_NODE_UNNEST:
        return move_to_side(pool, node, condition, steps_left);
    default:
        return false;
    }
}

void tr_rule_push_filters(tr_plan *plan)
{
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *filter = plan->nodes.items[n];
        if (filter->kind != TR_NODE_FILTER)
            continue;
        tr_exprs staying = {0};
        for (uint32_t i = 0; i < filter->exprs.count; i++) {
            const tr_expr *condition = filter->exprs.items[i];
            if (condition->is_random || condition->reads_scalar ||
                !move_below(plan->pool, tr_node_input(filter), condition, LONGEST_MOVE))
                TR_APPEND(plan->pool, &staying, condition);
        }
        filter->exprs = staying;
    }
    tr_plan_refresh(plan);
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *filter = plan->nodes.items[n];
        if (filter->kind == TR_NODE_FILTER && filter->exprs.count == 0)
            tr_plan_replace(filter, tr_node_input(filter));
    }
}
