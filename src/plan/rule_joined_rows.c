/* joined-rows: without a schema, a JOIN gives its inputs' rows end to end, and only the data tells
 * which of them holds a position. Position i is the first row's if that is wider than i, and else
 * position i - width of the rest. Neither the joined row nor the first one is then built, since
 * push-extraction gets the field and the width from the scan.
 *
 * Guard: the first part is a column of rows, or a tuple of values, which is never null. */
#include "plan/rules.h"

static const tr_expr *without_cast(const tr_expr *part)
{
    return part->kind == TR_EXPR_CAST ? part->args.items[0] : part;
}

static bool is_open_to_view(const tr_expr *part)
{
    return part->kind == TR_EXPR_TUPLE ||
           (part->kind == TR_EXPR_COLUMN && part->type->kind == TR_ROW);
}

/* Looks beneath the cast that gave all parts one type, so that only the field is cast. */
static const tr_expr *field_of_part(tr_pool *pool, const tr_expr *part, uint32_t index)
{
    const tr_type *type = tr_type_element(part->type);
    if (is_open_to_view(without_cast(part)))
        part = without_cast(part);
    if (!tr_type_field(part->type, index))
        return tr_expr_null(pool, type, part->position);
    return tr_expr_cast(pool, tr_expr_share(tr_expr_field(pool, part, index)), type);
}

static const tr_expr *rest_of(tr_pool *pool, const tr_expr *joined)
{
    if (joined->args.count == 2)
        return joined->args.items[1];
    return tr_expr_make(pool, *joined, joined->args.items + 1, joined->args.count - 1);
}

/* A null row counts as one null. */
static const tr_expr *width_in_join(tr_pool *pool, const tr_expr *row)
{
    tr_expr model = {.kind = TR_EXPR_ROW_WIDTH, .type = tr_type_of(TR_INT)};
    const tr_expr *width = tr_expr_apply(pool, model, row, NULL);
    return tr_expr_share(tr_expr_choose(pool, tr_expr_is_null(pool, width),
                                        tr_expr_int(pool, 1, row->position), width));
}

static const tr_expr *field_of_joined(tr_pool *pool, const tr_expr *joined, uint32_t index)
{
    const tr_expr *first = without_cast(joined->args.items[0]);
    const tr_expr *rest = rest_of(pool, joined);
    const tr_expr *in_first = field_of_part(pool, joined->args.items[0], index);
    if (first->kind == TR_EXPR_TUPLE)
        return index < first->args.count ? in_first
                                         : field_of_part(pool, rest, index - first->args.count);

    tr_expr greater = {.kind = TR_EXPR_COMPARE, .type = tr_type_of(TR_BOOLEAN), .op = TR_GREATER};
    tr_expr minus = {.kind = TR_EXPR_ARITHMETIC, .type = tr_type_of(TR_INT), .op = TR_SUBTRACT};
    tr_expr pick = {.kind = TR_EXPR_ROW_PICK, .type = in_first->type};
    const tr_expr *width = width_in_join(pool, first);
    const tr_expr *position = tr_expr_int(pool, (int32_t)index, joined->position);
    const tr_expr *in_rest =
        tr_expr_apply(pool, pick, rest, tr_expr_apply(pool, minus, position, width));
    return tr_expr_choose(pool, tr_expr_apply(pool, greater, width, position), in_first, in_rest);
}

static bool add_field(const tr_site *site, const tr_expr *value, tr_node *maker, uint32_t column,
                      uint32_t *out)
{
    enum { MOST_PARTS = 8 }; /* each position gets its own list of them */
    if (maker->kind != TR_NODE_PROJECT)
        return false;
    const tr_expr *joined = maker->exprs.items[column];
    if (joined->kind != TR_EXPR_ROW_JOIN || joined->args.count < 2 ||
        joined->args.count > MOST_PARTS || joined->is_random ||
        !is_open_to_view(without_cast(joined->args.items[0])))
        return false;
    for (uint32_t i = 0; i < joined->args.count; i++)
        tr_expr_share(joined->args.items[i]);
    const tr_expr *field = field_of_joined(site->plan->pool, joined, value->index);
    *out = maker->exprs.count;
    TR_APPEND(site->plan->pool, &maker->exprs, field);
    return true;
}

static const tr_expr *look_into_parts(const tr_expr *expr, void *context)
{
    static const tr_derivation from_parts = {add_field, .keeps_null = true};
    if (expr->kind != TR_EXPR_FIELD)
        return expr;
    const tr_expr *source = expr->args.items[0];
    if (source->kind != TR_EXPR_COLUMN || source->type->kind != TR_ROW)
        return expr;
    const tr_expr *column = tr_derive(context, &from_parts, expr, source->index);
    return column ? column : expr;
}

void tr_rule_joined_rows(tr_plan *plan)
{
    tr_plan_rewrite_exprs(plan, look_into_parts, NULL);
}
