/* cogroup-join: a COGROUP of two inputs whose bags are both flattened is an inner join. With one
 * flattened and the other required to be empty, or not to be, it is an anti-join or a semi-join.
 * The join's rows stand in for the groups, with bags of one tuple, so the steps above stay as they
 * are.
 *
 * Guard: each bag is flattened at most once, after no more than a projection of its fields, and
 * nothing else is used of either. COGROUP keeps null keys apart, so they match nothing there too.
 * A COGROUP that merges its inputs stays.
 */
#include "plan/rules.h"

/* What a column above the COGROUP holds. */
typedef enum content { PLAIN, FIRST_BAG, SECOND_BAG, FROM_A_BAG } content;

typedef enum fate { UNSEEN, FLATTENED, EMPTY, NOT_EMPTY } fate;

/* The state of a walk from the COGROUP up through its consumers. */
typedef struct walk {
    tr_pool *pool;
    content *contents; /* of the last node's columns */
    fate fates[2];
    tr_nodes filters;
    TR_LIST(tr_exprs) other_conditions; /* of each filter: those that test no bag */
    bool has_bag_column;
} walk;

static const tr_expr *note_bag_column(const tr_expr *expr, void *context)
{
    walk *up = context;
    up->has_bag_column |= expr->kind == TR_EXPR_COLUMN && up->contents[expr->index] != PLAIN;
    return expr;
}

static content content_of(walk *up, const tr_expr *expr)
{
    const tr_expr *bag = expr;
    while (bag->kind == TR_EXPR_NESTED && bag->keeps_null)
        bag = bag->args.items[0];
    if (bag->kind == TR_EXPR_COLUMN)
        return up->contents[bag->index];
    up->has_bag_column = false;
    tr_expr_rewrite(up->pool, expr, note_bag_column, up);
    return up->has_bag_column ? FROM_A_BAG : PLAIN;
}

static bool meet_fate(walk *up, content bag, fate next)
{
    if (bag != FIRST_BAG && bag != SECOND_BAG)
        return false;
    fate *known = &up->fates[bag - FIRST_BAG];
    bool is_possible = *known == UNSEEN || (*known == NOT_EMPTY && next == FLATTENED);
    *known = next;
    return is_possible;
}

static bool pass_emptiness_test(walk *up, const tr_expr *condition)
{
    bool is_negated = condition->kind == TR_EXPR_NOT;
    const tr_expr *test = is_negated ? condition->args.items[0] : condition;
    int64_t size;
    if (test->kind != TR_EXPR_COMPARE || !tr_expr_is_integer(test->args.items[1], &size) ||
        size != 0)
        return false;
    const tr_expr *count = test->args.items[0];
    if (count->kind != TR_EXPR_AGGREGATE || !count->call->function->aggregate->counts_rows_only ||
        (test->op != TR_EQUAL && test->op != TR_NOT_EQUAL && test->op != TR_GREATER))
        return false;
    return meet_fate(up, content_of(up, count->args.items[0]),
                     (test->op == TR_EQUAL) != is_negated ? EMPTY : NOT_EMPTY);
}

static bool pass_filter(walk *up, tr_node *filter)
{
    tr_exprs others = {0};
    for (uint32_t i = 0; i < filter->exprs.count; i++) {
        if (content_of(up, filter->exprs.items[i]) == PLAIN)
            TR_APPEND(up->pool, &others, filter->exprs.items[i]);
        else if (!pass_emptiness_test(up, filter->exprs.items[i]))
            return false;
    }
    TR_APPEND(up->pool, &up->filters, filter);
    TR_APPEND(up->pool, &up->other_conditions, others);
    return true;
}

static bool pass_node(walk *up, tr_node *node)
{
    content *contents = TR_POOL_NEW(up->pool, content, tr_node_width(node));
    if (tr_node_is_random(node))
        return false;
    switch (node->kind) {
    case TR_NODE_FILTER:
        return pass_filter(up, node);
    case TR_NODE_PROJECT:
        for (uint32_t i = 0; i < node->exprs.count; i++)
            contents[i] = content_of(up, node->exprs.items[i]);
        break;
    case TR_NODE_UNNEST:
        if (!meet_fate(up, content_of(up, node->exprs.items[0]), FLATTENED))
            return false;
        for (uint32_t i = 0; i < node->links.count; i++)
            contents[i] =
                node->links.items[i].side == 0 ? up->contents[node->links.items[i].column] : PLAIN;
        break;
    default:
        return false;
    }
    up->contents = contents;
    return true;
}

static bool is_join(const walk *up, const tr_node *node)
{
    for (uint32_t i = 0, width = tr_node_width(node); i < width; i++) {
        if (node->uses[i] && up->contents[i] != PLAIN)
            return false;
    }
    return up->fates[0] != UNSEEN && up->fates[1] != UNSEEN &&
           (up->fates[0] == FLATTENED || up->fates[1] == FLATTENED);
}

/* Gives the join one side: the bag's columns and then the keys. Returns the bag of one tuple. */
static const tr_expr *add_side(tr_pool *pool, const tr_node *group, uint32_t side,
                               uint32_t key_count, tr_node *join)
{
    tr_edge edge = group->inputs.items[side];
    tr_aggregation bag = group->aggregates.items[side];
    edge.keys.count = key_count;
    TR_UNSHARE(pool, &edge.keys);
    edge.node = tr_node_project(pool, edge.node, bag.args, group->position);
    for (uint32_t k = 0; k < key_count; k++) {
        if (edge.keys.items[k]->kind == TR_EXPR_COLUMN)
            continue;
        TR_APPEND(pool, &edge.node->exprs, edge.keys.items[k]);
        edge.keys.items[k] = tr_node_column(pool, edge.node, edge.node->exprs.count - 1);
    }
    uint32_t first = join->links.count;
    tr_node_add_input(pool, join, edge);
    tr_node_link_columns(pool, join, side, bag.args.count);
    tr_exprs columns = tr_node_columns(pool, join, first, bag.args.count);
    const tr_expr *tuple = tr_type_element(bag.type)->kind == TR_ROW
                               ? columns.items[0]
                               : tr_expr_tuple(pool, columns, group->position);
    return tr_expr_apply(pool, (tr_expr){.kind = TR_EXPR_AS_BAG, .type = bag.type}, tuple, NULL);
}

static void replace_with_join(const walk *up, tr_node *group)
{
    tr_pool *pool = up->pool;
    uint32_t key_count = tr_node_key_count(group) - 1;
    uint32_t kept_side = up->fates[0] == FLATTENED ? 0 : 1;
    fate other = up->fates[1 - kept_side];
    tr_node *join = tr_node_new(pool, TR_NODE_JOIN, group->position, NULL);
    const tr_expr *bags[2];
    for (uint32_t side = 0; side < 2; side++)
        bags[side] = add_side(pool, group, side, key_count, join);
    join->join.build_side = 1;
    join->join.gives_pairs = other == FLATTENED;
    if (other != FLATTENED)
        join->join.lone_rows[kept_side] = other == EMPTY ? TR_LONE_UNMATCHED : TR_LONE_MATCHED;

    tr_node *sort = tr_node_new(pool, TR_NODE_SORT, group->position, join);
    sort->is_only_if_small = sort->is_order_seen = join->is_order_seen = true;
    for (uint32_t k = 0; k < key_count; k++) {
        TR_APPEND(pool, &join->links,
                  (tr_link){kept_side, join->inputs.items[kept_side].keys.items[k]->index});
        TR_APPEND(pool, &sort->exprs, tr_node_column(pool, join, join->links.count - 1));
        TR_APPEND(pool, &sort->descending, false);
    }
    tr_node *groups = tr_node_project(pool, sort, sort->exprs, group->position);
    TR_APPEND(pool, &groups->exprs, tr_expr_int(pool, 0, group->position));
    TR_APPEND(pool, &groups->exprs, bags[0]);
    TR_APPEND(pool, &groups->exprs, bags[1]);
    tr_plan_replace(group, groups);
    for (uint32_t i = 0; i < up->filters.count; i++)
        up->filters.items[i]->exprs = up->other_conditions.items[i];
}

static void rewrite_group(tr_pool *pool, tr_node *group)
{
    uint32_t key_count = tr_node_key_count(group);
    walk up = {.pool = pool, .contents = TR_POOL_NEW(pool, content, key_count + 2)};
    up.contents[key_count] = FIRST_BAG;
    up.contents[key_count + 1] = SECOND_BAG;
    for (tr_node *node = group; node->consumers.count == 1;) {
        node = node->consumers.items[0].node;
        if (!pass_node(&up, node))
            return;
        if (is_join(&up, node)) {
            replace_with_join(&up, group);
            return;
        }
    }
}

void tr_rule_cogroup_join(tr_plan *plan)
{
    tr_plan_find_uses(plan);
    /* From the top: a group's direct consumers are its own, and so are never replaced. */
    for (uint32_t n = plan->nodes.count; n-- > 0;) {
        tr_node *node = plan->nodes.items[n];
        if (node->kind == TR_NODE_AGGREGATE && node->inputs.count == 2 &&
            tr_node_key_count(node) > 0 && node->merging == TR_MERGING_NONE)
            rewrite_group(plan->pool, node);
    }
}
