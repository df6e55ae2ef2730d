/* join-sides: a join gives the same rows whichever side it holds in memory, so it holds the one
 * that looks smaller: a guess at its rows, from the bytes of the input files, times what is used of
 * each.
 *
 * Guard: a replicated join whose order shows keeps streaming its left side. */
#include "plan/rules.h"

enum {
    COMPRESSION_RATIO = 4,
    FIELD_BYTES_IN_FILE = 8,
    FIELDS_WITHOUT_SCHEMA = 8,
    SLOT_BYTES = 16,
    STRING_BYTES = 24,
    NESTED_BYTES = 96
};

static double guess_text_bytes(tr_file_entries files)
{
    double bytes = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        bool is_compressed = tr_codec_of_path(files.items[i].path) != TR_CODEC_NONE;
        bytes += (double)files.items[i].bytes * (is_compressed ? COMPRESSION_RATIO : 1);
    }
    return bytes;
}

static double guess_rows(const tr_node *node, const double *guesses)
{
    double rows = 0;
    for (uint32_t i = 0; i < node->inputs.count; i++)
        rows += guesses[node->inputs.items[i].node->number];
    int64_t count;
    switch (node->kind) {
    case TR_NODE_SCAN: {
        uint32_t width = node->scan.declared_width;
        return guess_text_bytes(node->scan.files) / FIELD_BYTES_IN_FILE /
               (width ? width : FIELDS_WITHOUT_SCHEMA);
    }
    case TR_NODE_FILTER:
        return rows / 3;
    case TR_NODE_UNNEST:
        return rows * 5;
    case TR_NODE_AGGREGATE:
        return tr_node_key_count(node) == 0 ? 1 : rows / 5;
    case TR_NODE_JOIN:
        if (tr_node_key_count(node) > 0)
            return rows;
        return guesses[tr_node_input(node)->number] * guesses[node->inputs.items[1].node->number];
    case TR_NODE_LIMIT:
        return tr_expr_is_integer(node->exprs.items[0], &count) && (double)count < rows
                   ? (double)count
                   : rows;
    default:
        return rows;
    }
}

static size_t guess_value_bytes(const tr_type *type)
{
    if (tr_kind_is_nested(type->kind))
        return NESTED_BYTES;
    return tr_kind_is_string(type->kind) ? STRING_BYTES : tr_kind_bytes(type->kind);
}

static double guess_held_bytes(const tr_node *join, uint32_t side, const double *guesses)
{
    const tr_edge *edge = &join->inputs.items[side];
    size_t bytes = SLOT_BYTES;
    for (uint32_t k = 0; k < edge->keys.count; k++)
        bytes += guess_value_bytes(edge->keys.items[k]->type);
    for (uint32_t i = 0; tr_node_gives_side(join, side) && i < join->links.count; i++) {
        if (join->uses[i] && join->links.items[i].side == side)
            bytes += guess_value_bytes(tr_node_column_type(join, i));
    }
    return guesses[edge->node->number] * (double)bytes;
}

void tr_rule_join_sides(tr_plan *plan)
{
    tr_plan_find_uses(plan);
    double *guesses = TR_POOL_NEW(plan->pool, double, plan->nodes.count);
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        guesses[n] = guess_rows(node, guesses);
        if (node->kind == TR_NODE_JOIN && !(node->join.keeps_left_order && node->is_order_seen))
            node->join.build_side =
                guess_held_bytes(node, 1, guesses) <= guess_held_bytes(node, 0, guesses);
    }
}
