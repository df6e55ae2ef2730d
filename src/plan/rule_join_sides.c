/* join-sides: a join gives the same rows whichever side it holds in memory, so it holds the one
 * that looks smaller. Sizes are guessed from the bytes of the input files.
 *
 * Guard: a replicated join whose order shows keeps streaming its left side. */
#include "plan/rules.h"

static double guess_bytes(const tr_node *node, const double *guesses)
{
    const double row_bytes = 100;
    double bytes = (double)node->scan.bytes;
    for (uint32_t i = 0; i < node->inputs.count; i++)
        bytes += guesses[node->inputs.items[i].node->number];
    int64_t count;
    switch (node->kind) {
    case TR_NODE_FILTER:
        return bytes / 3;
    case TR_NODE_UNNEST:
        return bytes * 3;
    case TR_NODE_AGGREGATE:
        return tr_node_key_count(node) == 0 ? row_bytes : bytes / 5;
    case TR_NODE_JOIN:
        if (tr_node_key_count(node) > 0)
            return bytes;
        return guesses[node->inputs.items[0].node->number] *
               guesses[node->inputs.items[1].node->number] / row_bytes;
    case TR_NODE_LIMIT:
        if (tr_expr_is_integer(node->exprs.items[0], &count) && (double)count * row_bytes < bytes)
            return (double)count * row_bytes;
        return bytes;
    default:
        return bytes;
    }
}

void tr_rule_join_sides(tr_plan *plan)
{
    double *guesses = TR_POOL_NEW(plan->pool, double, plan->nodes.count);
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        guesses[n] = guess_bytes(node, guesses);
        if (node->kind == TR_NODE_JOIN && !(node->join.keeps_left_order && node->is_order_seen))
            node->join.build_side =
                guesses[node->inputs.items[1].node->number] <= guesses[tr_node_input(node)->number];
    }
}
