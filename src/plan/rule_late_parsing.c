/* late-parsing: a tuple, bag or map that is read as text and then held, by a sort or a join, stays
 * text until a step looks into it. Parsing it there costs less than unpacking it would, and it is
 * never packed.
 *
 * Guard: no step after the last one that holds it repeats rows, since copies of a parsed value
 * share their elements and copies of text would each be parsed. */
#include "plan/rules.h"

/* The column of a scan that a value comes from. */
typedef struct source {
    tr_node *scan;
    uint32_t column;
} source;

static bool is_held(const tr_node *node, uint32_t column)
{
    for (;; node = tr_node_input(node)) {
        if (node->kind == TR_NODE_SORT && !node->is_only_if_small)
            return true;
        if (node->kind == TR_NODE_JOIN)
            return node->merging == TR_MERGING_NONE &&
                   node->links.items[column].side == node->join.build_side;
        if (node->kind == TR_NODE_PROJECT && node->exprs.items[column]->kind == TR_EXPR_COLUMN)
            column = node->exprs.items[column]->index;
        else if (node->kind == TR_NODE_RANK && node->links.items[column].side == 0)
            column = node->links.items[column].column;
        else if (!tr_node_passes_columns(node))
            return false;
    }
}

static bool add_text_column(const tr_site *site, const tr_expr *value, tr_node *scan,
                            uint32_t column, uint32_t *out)
{
    (void)value;
    if (scan->kind != TR_NODE_SCAN || !tr_type_equal(scan->scan.loader.schema, tr_type_text_row()))
        return false;
    tr_scan_column text = scan->scan.columns.items[column];
    if (text.field == TR_WHOLE_ROW)
        return false;
    text.type = tr_type_of(TR_BYTEARRAY);
    text.has_late_fault = NULL;
    *out = tr_node_scan_column(site->plan->pool, scan, text);
    *(source *)site->context = (source){scan, column};
    return true;
}

static const tr_expr *parse_here(const tr_expr *expr, void *context)
{
    static const tr_derivation as_text = {add_text_column, .keeps_null = true};
    const tr_site *site = context;
    if (expr->kind != TR_EXPR_COLUMN || !tr_kind_is_nested(expr->type->kind) ||
        !is_held(site->input, expr->index))
        return expr;
    const tr_expr *text = tr_derive(site, &as_text, expr, expr->index);
    if (!text)
        return expr;
    const source *from = site->context;
    tr_scan_column *column = &from->scan->scan.columns.items[from->column];
    if (!column->has_late_fault)
        column->has_late_fault = TR_POOL_NEW(site->plan->pool, atomic_bool, 1);
    tr_expr model = {
        .kind = TR_EXPR_CAST, .type = expr->type, .warning_flag = column->has_late_fault};
    return tr_expr_apply(site->plan->pool, model, text, NULL);
}

static void rewrite_use(const tr_expr **slot, void *context)
{
    const tr_site *site = context;
    *slot = tr_expr_rewrite(site->plan->pool, *slot, parse_here, context);
}

/* A projection that only passes a column on does not use it. */
static void rewrite_projected(const tr_expr **slot, void *context)
{
    if ((*slot)->kind != TR_EXPR_COLUMN)
        rewrite_use(slot, context);
}

void tr_rule_late_parsing(tr_plan *plan)
{
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        tr_expr_visitor *visit = node->kind == TR_NODE_PROJECT ? rewrite_projected : rewrite_use;
        for (uint32_t i = 0; i < node->inputs.count; i++) {
            tr_site site = {plan, node->inputs.items[i].node, &(source){0}};
            tr_node_visit_input_exprs(node, i, visit, &site);
        }
    }
}
