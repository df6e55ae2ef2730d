#include "plan/stream.h"

const tr_expr *tr_stream_source(const tr_expr *bag, bool ignores_order)
{
    /* Values of the outer row do not exist before the grouping. */
    for (; bag->kind == TR_EXPR_NESTED && bag->args.count == 1; bag = bag->args.items[0]) {
        tr_node_kind kind = bag->node->kind;
        bool changes_order = kind == TR_NODE_SORT || kind == TR_NODE_AGGREGATE;
        if (kind == TR_NODE_LIMIT || bag->is_random || (changes_order && !ignores_order))
            return NULL;
    }
    return bag->kind == TR_EXPR_COLUMN ? bag : NULL;
}

/* Repeats the steps up to `step` on `edge->node`, moving the keys along. */
static void replay(tr_pool *pool, const tr_node *step, tr_edge *edge)
{
    if (step->kind == TR_NODE_ELEMENTS)
        return;
    replay(pool, tr_node_input(step), edge);
    tr_node *node = tr_node_clone(pool, step);
    node->inputs.items[0].node = edge->node;
    tr_node_find_maker(node);
    edge->node = node;
    edge->has_every_key &= step->kind == TR_NODE_PROJECT || step->kind == TR_NODE_AGGREGATE;
    if (step->kind == TR_NODE_FILTER)
        return;
    uint32_t first_key = tr_node_width(node);
    for (uint32_t k = 0; k < edge->keys.count; k++) {
        const tr_expr *key = edge->keys.items[k];
        if (step->kind == TR_NODE_UNNEST)
            TR_APPEND(pool, &node->links, (tr_link){0, key->index});
        else
            TR_APPEND(pool,
                      step->kind == TR_NODE_PROJECT ? &node->exprs : &node->inputs.items[0].keys,
                      key);
    }
    edge->keys = tr_node_columns(pool, node, first_key, edge->keys.count);
}

static tr_stream add_input(tr_pool *pool, const tr_expr *bag, tr_node *aggregate, tr_stream from)
{
    tr_edge edge = aggregate->inputs.items[from.input];
    edge.node = tr_node_project(pool, edge.node, from.columns, bag->position);
    for (uint32_t k = 0; k < edge.keys.count; k++)
        TR_APPEND(pool, &edge.node->exprs, edge.keys.items[k]);
    edge.keys = tr_node_columns(pool, edge.node, from.columns.count, edge.keys.count);
    replay(pool, bag->node, &edge);
    tr_node_add_input(pool, aggregate, edge);
    return (tr_stream){aggregate->inputs.count - 1,
                       tr_node_columns(pool, edge.node, 0, tr_element_width(bag->type))};
}

static bool only_projects(const tr_node *step)
{
    return step->kind == TR_NODE_PROJECT && tr_node_input(step)->kind == TR_NODE_ELEMENTS;
}

static bool needs_input(const tr_expr *bag)
{
    while (bag->kind != TR_EXPR_COLUMN &&
           (only_projects(bag->node) || bag->node->kind == TR_NODE_SORT))
        bag = bag->args.items[0];
    return bag->kind != TR_EXPR_COLUMN;
}

static tr_stream follow(const tr_site *site, const tr_expr *bag, tr_node *aggregate,
                        tr_stream source)
{
    if (bag->kind == TR_EXPR_COLUMN)
        return source;
    tr_pool *pool = site->plan->pool;
    tr_known_streams *known = site->context;
    const tr_node *step = bag->node;
    for (uint32_t i = 0; i < known->count; i++) {
        if (known->items[i].aggregate == aggregate && known->items[i].step == step)
            return known->items[i].stream;
    }
    tr_stream stream = follow(site, bag->args.items[0], aggregate, source);
    if (only_projects(step)) {
        tr_exprs columns = {0};
        for (uint32_t i = 0; i < step->exprs.count; i++)
            TR_APPEND(pool, &columns,
                      tr_expr_substitute(pool, step->exprs.items[i], stream.columns.items));
        stream.columns = columns;
    } else if (step->kind != TR_NODE_SORT) {
        stream = add_input(pool, bag, aggregate, stream);
    }
    TR_APPEND(pool, known, (tr_known_stream){aggregate, step, stream});
    return stream;
}

bool tr_stream_open(const tr_site *site, const tr_expr *bag, tr_node *aggregate, uint32_t column,
                    tr_stream *out)
{
    if (aggregate->kind != TR_NODE_AGGREGATE || column < tr_node_key_count(aggregate))
        return false;
    tr_aggregation collected = aggregate->aggregates.items[column - tr_node_key_count(aggregate)];
    if (collected.call || (aggregate->merging != TR_MERGING_NONE && needs_input(bag)))
        return false;
    *out = follow(site, bag, aggregate, (tr_stream){collected.input, collected.args});
    return true;
}

static bool is_same_call(const tr_aggregation *a, const tr_aggregation *b)
{
    return a->call && b->call && a->call->function == b->call->function && a->input == b->input &&
           (a->args.count == 0 || tr_expr_is_same(a->args.items[0], b->args.items[0]));
}

uint32_t tr_stream_aggregate(tr_pool *pool, tr_node *aggregate, tr_aggregation aggregation)
{
    uint32_t index = 0;
    while (index < aggregate->aggregates.count &&
           !is_same_call(&aggregate->aggregates.items[index], &aggregation))
        index++;
    if (index == aggregate->aggregates.count) {
        TR_UNSHARE(pool, &aggregation.args);
        TR_APPEND(pool, &aggregate->aggregates, aggregation);
    }
    return tr_node_key_count(aggregate) + index;
}
