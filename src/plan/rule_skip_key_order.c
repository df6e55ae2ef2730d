/* skip-key-order: small results of GROUP, DISTINCT and JOIN come in key order, but only where the
 * order can show: in a stored result, in which rows a LIMIT keeps, in a RANK, or in the ties of an
 * ORDER.
 *
 * Guard: every way on from the node leads into a group or a join that sets a new order. */
#include "plan/rules.h"

static bool shows_order(tr_consumer consumer)
{
    const tr_node *node = consumer.node;
    if (node->merging != TR_MERGING_NONE)
        return true;
    switch (node->kind) {
    case TR_NODE_STORE:
    case TR_NODE_LIMIT:
    case TR_NODE_RANK:
        return true;
    case TR_NODE_SCALAR:
    case TR_NODE_AGGREGATE:
        return false;
    case TR_NODE_SORT:
        return !node->is_only_if_small || node->is_order_seen;
    case TR_NODE_JOIN:
        return node->is_order_seen && node->join.keeps_left_order && consumer.input == 0;
    default:
        return node->is_order_seen;
    }
}

void tr_rule_skip_key_order(tr_plan *plan)
{
    for (uint32_t n = plan->nodes.count; n-- > 0;) {
        tr_node *node = plan->nodes.items[n];
        node->is_order_seen = false;
        for (uint32_t i = 0; i < node->consumers.count; i++)
            node->is_order_seen |= shows_order(node->consumers.items[i]);
    }
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        if (node->is_only_if_small && !node->is_order_seen)
            tr_plan_replace(node, tr_node_input(node));
    }
}
