#include "plan/node.h"

tr_node *tr_node_new(tr_pool *pool, tr_node_kind kind, tr_position position, tr_node *input)
{
    tr_node *node = TR_POOL_NEW(pool, tr_node, 1);
    node->kind = kind;
    node->position = position;
    node->maker = node;
    if (input)
        tr_node_add_input(pool, node, (tr_edge){.node = input});
    return node;
}

void tr_node_add_input(tr_pool *pool, tr_node *node, tr_edge edge)
{
    TR_UNSHARE(pool, &edge.keys);
    TR_APPEND(pool, &node->inputs, edge);
    node->depth = (uint32_t)tr_max(node->depth, edge.node->depth + 1);
    tr_node_find_maker(node);
}

void tr_node_find_maker(tr_node *node)
{
    node->maker = tr_node_passes_columns(node) ? tr_node_input(node)->maker : node;
}

tr_node *tr_node_clone(tr_pool *pool, const tr_node *node)
{
    tr_node *clone = tr_pool_copy(pool, node, sizeof *node);
    TR_UNSHARE(pool, &clone->inputs);
    TR_UNSHARE(pool, &clone->exprs);
    TR_UNSHARE(pool, &clone->links);
    TR_UNSHARE(pool, &clone->aggregates);
    TR_UNSHARE(pool, &clone->scan.columns);
    for (uint32_t i = 0; i < clone->inputs.count; i++)
        TR_UNSHARE(pool, &clone->inputs.items[i].keys);
    for (uint32_t i = 0; i < clone->aggregates.count; i++)
        TR_UNSHARE(pool, &clone->aggregates.items[i].args);
    clone->visited_by = NULL;
    tr_node_find_maker(clone);
    return clone;
}

tr_node *tr_node_project(tr_pool *pool, tr_node *input, tr_exprs exprs, tr_position position)
{
    tr_node *project = tr_node_new(pool, TR_NODE_PROJECT, position, input);
    project->exprs = exprs;
    TR_UNSHARE(pool, &project->exprs);
    return project;
}

void tr_node_add_condition(tr_pool *pool, tr_node *filter, const tr_expr *condition)
{
    if (condition->kind != TR_EXPR_AND || condition->is_shared) {
        TR_APPEND(pool, &filter->exprs, condition);
        return;
    }
    for (uint32_t i = 0; i < condition->args.count; i++)
        tr_node_add_condition(pool, filter, condition->args.items[i]);
}

void tr_node_link_columns(tr_pool *pool, tr_node *node, uint32_t side, uint32_t count)
{
    for (uint32_t column = 0; column < count; column++)
        TR_APPEND(pool, &node->links, (tr_link){side, column});
}

uint32_t tr_node_width(const tr_node *node)
{
    node = node->maker;
    switch (node->kind) {
    case TR_NODE_SCAN:
        return node->scan.columns.count;
    case TR_NODE_PROJECT:
    case TR_NODE_ELEMENTS:
        return node->exprs.count;
    case TR_NODE_UNNEST:
    case TR_NODE_JOIN:
    case TR_NODE_RANK:
        return node->links.count;
    case TR_NODE_AGGREGATE:
    case TR_NODE_UNION:
        return tr_node_key_count(node) + node->aggregates.count;
    default:
        return 0;
    }
}

const tr_type *tr_node_column_type(const tr_node *node, uint32_t column)
{
    node = node->maker;
    switch (node->kind) {
    case TR_NODE_SCAN:
        return node->scan.columns.items[column].type;
    case TR_NODE_UNNEST:
    case TR_NODE_RANK:
    case TR_NODE_JOIN: {
        tr_link link = node->links.items[column];
        if (node->kind == TR_NODE_RANK && link.side == 1)
            return tr_type_of(TR_LONG);
        if (node->kind == TR_NODE_UNNEST && link.side == 1)
            return tr_element_column_type(node->exprs.items[0]->type, link.column);
        return tr_node_column_type(node->inputs.items[link.side].node, link.column);
    }
    case TR_NODE_AGGREGATE:
    case TR_NODE_UNION:
        if (column < tr_node_key_count(node))
            return node->inputs.items[0].keys.items[column]->type;
        return node->aggregates.items[column - tr_node_key_count(node)].type;
    default:
        return node->exprs.items[column]->type;
    }
}

tr_types tr_node_column_types(tr_pool *pool, const tr_node *node)
{
    tr_types types = {0};
    for (uint32_t i = 0, width = tr_node_width(node); i < width; i++)
        TR_APPEND(pool, &types, tr_node_column_type(node, i));
    return types;
}

const tr_expr *tr_node_column(tr_pool *pool, const tr_node *node, uint32_t column)
{
    return tr_expr_column(pool, column, tr_node_column_type(node, column), node->position);
}

tr_exprs tr_node_columns(tr_pool *pool, const tr_node *node, uint32_t first, uint32_t count)
{
    tr_exprs columns = {0};
    for (uint32_t i = 0; i < count; i++)
        TR_APPEND(pool, &columns, tr_node_column(pool, node, first + i));
    return columns;
}

static void visit_list(tr_exprs exprs, tr_expr_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < exprs.count; i++)
        visit(&exprs.items[i], context);
}

void tr_node_visit_input_exprs(tr_node *node, uint32_t input, tr_expr_visitor *visit, void *context)
{
    if (input == 0)
        visit_list(node->exprs, visit, context);
    visit_list(node->inputs.items[input].keys, visit, context);
    for (uint32_t i = 0; i < node->aggregates.count; i++) {
        if (node->aggregates.items[i].input == input)
            visit_list(node->aggregates.items[i].args, visit, context);
    }
}

void tr_node_visit_exprs(tr_node *node, tr_expr_visitor *visit, void *context)
{
    for (uint32_t input = 0; input < node->inputs.count; input++)
        tr_node_visit_input_exprs(node, input, visit, context);
}

static void note_random(const tr_expr **slot, void *is_random)
{
    *(bool *)is_random |= (*slot)->is_random;
}

bool tr_node_is_random(tr_node *node)
{
    bool is_random = false;
    tr_node_visit_exprs(node, note_random, &is_random);
    return is_random;
}

static bool is_same_column(const tr_scan_column *a, const tr_scan_column *b)
{
    bool has_same_key =
        a->map_key && b->map_key ? tr_str_equal(a->map_key, b->map_key) : a->map_key == b->map_key;
    return a->field == b->field && has_same_key && tr_type_equal(a->type, b->type);
}

uint32_t tr_node_scan_column(tr_pool *pool, tr_node *scan, tr_scan_column wanted)
{
    for (uint32_t i = 0; i < scan->scan.columns.count; i++) {
        if (is_same_column(&scan->scan.columns.items[i], &wanted))
            return i;
    }
    TR_APPEND(pool, &scan->scan.columns, wanted);
    return scan->scan.columns.count - 1;
}

tr_node *tr_node_scan_below(tr_node *node)
{
    for (; node->kind != TR_NODE_SCAN; node = tr_node_input(node)) {
        bool is_row_wise = node->kind == TR_NODE_FILTER || node->kind == TR_NODE_PROJECT ||
                           node->kind == TR_NODE_UNNEST;
        if (!is_row_wise || tr_node_is_random(node))
            return NULL;
    }
    return node;
}

typedef struct scalar_search {
    tr_pool *pool;
    tr_nodes found;
} scalar_search;

static void find_scalars(const tr_expr **slot, void *context);

static const tr_expr *note_scalar(const tr_expr *expr, void *context)
{
    scalar_search *search = context;
    if (expr->kind == TR_EXPR_SCALAR)
        TR_APPEND(search->pool, &search->found, expr->node);
    if (expr->kind == TR_EXPR_NESTED) {
        for (tr_node *step = expr->node; step->inputs.count; step = tr_node_input(step))
            tr_node_visit_exprs(step, find_scalars, search);
    }
    return expr;
}

static void find_scalars(const tr_expr **slot, void *context)
{
    scalar_search *search = context;
    if ((*slot)->reads_scalar)
        tr_expr_rewrite(search->pool, *slot, note_scalar, search);
}

tr_nodes tr_node_scalars(tr_pool *pool, tr_node *node)
{
    scalar_search search = {.pool = pool};
    tr_node_visit_exprs(node, find_scalars, &search);
    return search.found;
}
