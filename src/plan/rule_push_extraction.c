/* push-extraction: a position or the width of a row without a schema, a key of a map, or a cast of
 * a bytearray becomes a column of the scan. The loader then goes straight from text to the value,
 * and no row or map is built or carried unless something else uses it.
 *
 * Guard: the column reaches here unchanged from a scan. All these give null for null, so they may
 * pass an outer join. */
#include "plan/rules.h"

static bool add_scan_column(const tr_site *site, const tr_expr *value, tr_node *scan,
                            uint32_t column, uint32_t *out)
{
    if (scan->kind != TR_NODE_SCAN)
        return false;
    tr_scan_column wanted = scan->scan.columns.items[column];
    if (value->kind == TR_EXPR_FIELD && wanted.field == TR_WHOLE_ROW)
        wanted.field = value->index;
    else if (value->kind == TR_EXPR_ROW_WIDTH && wanted.field == TR_WHOLE_ROW)
        wanted.field = TR_ROW_WIDTH;
    else if (value->kind == TR_EXPR_LOOKUP && !wanted.map_key)
        wanted.map_key = &value->constant->strs[0];
    else if (value->kind != TR_EXPR_CAST || wanted.type->kind != TR_BYTEARRAY)
        return false;
    wanted.type = value->type;
    wanted.position = value->position;
    *out = tr_node_scan_column(site->plan->pool, scan, wanted);
    return true;
}

static const tr_expr *push_down(const tr_expr *expr, void *context)
{
    static const tr_derivation from_scan = {add_scan_column, .keeps_null = true};
    if (expr->kind != TR_EXPR_FIELD && expr->kind != TR_EXPR_ROW_WIDTH &&
        expr->kind != TR_EXPR_LOOKUP && expr->kind != TR_EXPR_CAST)
        return expr;
    const tr_expr *source = expr->args.items[0];
    if (source->kind != TR_EXPR_COLUMN ||
        (expr->kind == TR_EXPR_CAST && source->type->kind != TR_BYTEARRAY))
        return expr;
    const tr_expr *column = tr_derive(context, &from_scan, expr, source->index);
    return column ? column : expr;
}

void tr_rule_push_extraction(tr_plan *plan)
{
    tr_plan_rewrite_exprs(plan, push_down, NULL);
}
