/* Moving the computation of a value down to where its one source column is made. */
#include "plan/rules.h"

typedef struct rewriting {
    tr_site site;
    tr_expr_rewriter *rewriter;
} rewriting;

static void rewrite_slot(const tr_expr **slot, void *context)
{
    rewriting *pass = context;
    *slot = tr_expr_rewrite(pass->site.plan->pool, *slot, pass->rewriter, &pass->site);
}

void tr_plan_rewrite_exprs(tr_plan *plan, tr_expr_rewriter *rewriter, void *context)
{
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        for (uint32_t i = 0; i < node->inputs.count; i++) {
            rewriting pass = {{plan, node->inputs.items[i].node, context}, rewriter};
            tr_node_visit_input_exprs(node, i, rewrite_slot, &pass);
        }
    }
}

static uint32_t carry_through_project(tr_pool *pool, tr_node *project, uint32_t column)
{
    for (uint32_t i = project->exprs.count; i-- > 0;) {
        const tr_expr *expr = project->exprs.items[i];
        if (expr->kind == TR_EXPR_COLUMN && expr->index == column)
            return i;
    }
    TR_APPEND(pool, &project->exprs, tr_node_column(pool, tr_node_input(project), column));
    return project->exprs.count - 1;
}

static uint32_t carry_through_links(tr_pool *pool, tr_node *node, tr_link link)
{
    for (uint32_t i = node->links.count; i-- > 0;) {
        if (node->links.items[i].side == link.side && node->links.items[i].column == link.column)
            return i;
    }
    TR_APPEND(pool, &node->links, link);
    return node->links.count - 1;
}

static bool derive_at(const tr_site *site, const tr_derivation *how, const tr_expr *value,
                      tr_node *node, uint32_t column, uint32_t *out)
{
    tr_pool *pool = site->plan->pool;
    node = node->maker;
    if (node->kind == TR_NODE_PROJECT && node->exprs.items[column]->kind == TR_EXPR_COLUMN) {
        const tr_expr *source = node->exprs.items[column];
        if (!derive_at(site, how, value, tr_node_input(node), source->index, &column))
            return false;
        *out = carry_through_project(pool, node, column);
        return true;
    }
    if (node->links.count > 0) {
        tr_link link = node->links.items[column];
        bool is_blocked = node->kind != TR_NODE_JOIN
                              ? link.side == 1
                              : tr_node_pads_side(node, link.side) && !how->keeps_null;
        if (is_blocked || !derive_at(site, how, value, node->inputs.items[link.side].node,
                                     link.column, &link.column))
            return false;
        *out = carry_through_links(pool, node, link);
        return true;
    }
    return how->add(site, value, node, column, out);
}

const tr_expr *tr_derive(const tr_site *site, const tr_derivation *how, const tr_expr *value,
                         uint32_t column)
{
    if (!derive_at(site, how, value, site->input, column, &column))
        return NULL;
    return tr_expr_column(site->plan->pool, column, tr_node_column_type(site->input, column),
                          value->position);
}
