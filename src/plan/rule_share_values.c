/* share-values: expressions that are written alike over the same rows become one, which is then
 * evaluated once for a batch, as with ToDate in `GetYear(ToDate(t)), GetMonth(ToDate(t))`.
 *
 * Guard: neither is random. A branch only reuses a value that was computed for its rows anyway. */
#include "base/hash.h"
#include "base/name_map.h"
#include "plan/rules.h"

/* The arguments are shared already, so their addresses stand for them. */
static const char *signature_of(const tr_site *site, const tr_expr *expr)
{
    tr_pool *pool = site->plan->pool;
    tr_text text = {0};
    tr_text_printf(pool, &text, "%u %d %d %u %d %p", site->input->number, expr->kind,
                   expr->type->kind, expr->index, expr->op, (void *)expr->node);
    if (expr->call)
        tr_text_printf(pool, &text, " %p %p", (const void *)expr->call->function,
                       (void *)expr->call->options.items);
    for (uint32_t i = 0; i < expr->args.count; i++)
        tr_text_printf(pool, &text, " %p", (const void *)expr->args.items[i]);
    const tr_vec *constant = expr->constant;
    if (constant && !constant->nulls) {
        tr_kind kind = constant->type->kind;
        uint64_t hash = tr_kind_is_string(kind)
                            ? tr_hash_bytes(tr_str_bytes(constant->strs), constant->strs->length)
                            : tr_hash_bytes(constant->data, tr_kind_bytes(kind));
        tr_text_printf(pool, &text, " =%llx", (unsigned long long)hash);
    }
    return text.chars;
}

static bool have_same_constant(const tr_expr *a, const tr_expr *b)
{
    if (!a->constant || a->constant->nulls)
        return true;
    tr_kind kind = a->constant->type->kind;
    if (tr_kind_is_string(kind))
        return tr_str_equal(a->constant->strs, b->constant->strs);
    return !tr_kind_is_nested(kind) &&
           memcmp(a->constant->data, b->constant->data, tr_kind_bytes(kind)) == 0;
}

static const tr_expr *share(const tr_expr *expr, void *context)
{
    const tr_site *site = context;
    if (expr->is_random)
        return expr;
    const char *signature = signature_of(site, expr);
    const tr_expr *known = tr_name_map_get(site->context, signature);
    if (known && tr_type_equal(known->type, expr->type) && have_same_constant(known, expr))
        return tr_expr_share(known);
    tr_name_map_set(site->plan->pool, site->context, signature, expr);
    return expr;
}

void tr_rule_share_values(tr_plan *plan)
{
    tr_plan_rewrite_exprs(plan, share, &(tr_name_map){0});
}
