/* aggregates: an aggregate function of a GROUP's bag is computed as the rows are grouped, also
 * where a block first filters, projects, flattens or de-duplicates the bag (see stream.h). Once
 * nothing else uses the bag, pruning removes it.
 *
 * Guard: no LIMIT and no value of the outer row lies between. The bag did not pass the padded side
 * of an outer join, since a block makes an empty bag of a null one. */
#include "plan/stream.h"

static bool add_aggregation(const tr_site *site, const tr_expr *value, tr_node *maker,
                            uint32_t column, uint32_t *out)
{
    tr_stream stream;
    if (!tr_stream_open(site, value->args.items[0], maker, column, &stream))
        return false;
    stream.columns.count = value->call->function->aggregate->counts_rows_only ? 0 : 1;
    /* Rows may have to wait for their group, and for COUNT they need not carry the value. */
    const tr_expr *presence;
    if (strcmp(value->call->function->name, "COUNT") == 0) {
        tr_expr model = {.kind = TR_EXPR_PRESENCE, .type = tr_type_of(TR_BOOLEAN)};
        presence = tr_expr_apply(site->plan->pool, model, stream.columns.items[0], NULL);
        stream.columns.items = &presence;
    }
    *out = tr_stream_aggregate(
        site->plan->pool, maker,
        (tr_aggregation){stream.input, value->call, stream.columns, value->type});
    return true;
}

static const tr_expr *aggregate_early(const tr_expr *expr, void *context)
{
    static const tr_derivation while_grouping = {add_aggregation, .keeps_null = false};
    const tr_expr *source =
        expr->kind == TR_EXPR_AGGREGATE ? tr_stream_source(expr->args.items[0], true) : NULL;
    const tr_expr *column =
        source ? tr_derive(context, &while_grouping, expr, source->index) : NULL;
    return column ? column : expr;
}

void tr_rule_aggregates(tr_plan *plan)
{
    tr_plan_rewrite_exprs(plan, aggregate_early, &(tr_known_streams){0});
}
