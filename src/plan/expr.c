#include "plan/expr.h"

#include "data/cast.h"
#include "plan/node.h"

static void inherit_flags(const tr_expr **slot, void *context)
{
    tr_expr *expr = context;
    expr->is_random |= (*slot)->is_random;
    expr->reads_scalar |= (*slot)->reads_scalar;
}

const tr_expr *tr_expr_make(tr_pool *pool, tr_expr model, const tr_expr *const *args,
                            uint32_t count)
{
    tr_expr *expr = tr_pool_copy(pool, &model, sizeof model);
    expr->args = (tr_exprs){0};
    expr->rewritten_by = NULL;
    expr->used_in = NULL;
    expr->is_constant = model.kind != TR_EXPR_COLUMN;
    expr->is_random = model.call && model.call->function->is_random;
    expr->reads_scalar = model.kind == TR_EXPR_SCALAR;
    expr->depth = 1;
    for (uint32_t i = 0; i < count; i++) {
        TR_APPEND(pool, &expr->args, args[i]);
        inherit_flags(&expr->args.items[i], expr);
        expr->is_constant &= args[i]->is_constant;
        expr->depth = (uint32_t)tr_max(expr->depth, args[i]->depth + 1);
    }
    if (model.kind == TR_EXPR_NESTED) {
        for (tr_node *step = model.node; step->inputs.count; step = tr_node_input(step))
            tr_node_visit_exprs(step, inherit_flags, expr);
    }
    expr->is_constant &= !expr->is_random;
    return expr;
}

const tr_expr *tr_expr_apply(tr_pool *pool, tr_expr model, const tr_expr *first,
                             const tr_expr *second)
{
    if (!model.position.line)
        model.position = first->position;
    return tr_expr_make(pool, model, (const tr_expr *[]){first, second}, second ? 2 : 1);
}

const tr_expr *tr_expr_column(tr_pool *pool, uint32_t index, const tr_type *type,
                              tr_position position)
{
    tr_expr model = {.kind = TR_EXPR_COLUMN, .type = type, .position = position, .index = index};
    return tr_expr_make(pool, model, NULL, 0);
}

const tr_expr *tr_expr_constant(tr_pool *pool, const tr_vec *value, tr_position position)
{
    tr_expr model = {
        .kind = TR_EXPR_CONSTANT, .type = value->type, .position = position, .constant = value};
    return tr_expr_make(pool, model, NULL, 0);
}

const tr_expr *tr_expr_int(tr_pool *pool, int32_t value, tr_position position)
{
    return tr_expr_constant(pool, tr_vec_constant(pool, TR_INT, &value), position);
}

const tr_expr *tr_expr_null(tr_pool *pool, const tr_type *type, tr_position position)
{
    const tr_expr *null =
        tr_expr_constant(pool, tr_vec_constant(pool, TR_BYTEARRAY, NULL), position);
    return tr_expr_cast(pool, null, type);
}

const tr_expr *tr_expr_tuple(tr_pool *pool, tr_exprs fields, tr_position position)
{
    tr_field *types = TR_POOL_NEW(pool, tr_field, fields.count);
    for (uint32_t i = 0; i < fields.count; i++)
        types[i].type = fields.items[i]->type;
    tr_expr model = {.kind = TR_EXPR_TUPLE,
                     .type = tr_type_tuple(pool, types, fields.count),
                     .position = position};
    return tr_expr_make(pool, model, fields.items, fields.count);
}

/* Whether it is a cast that only wraps a value, or the fields of a call's result, as dynamic. */
static bool is_made_dynamic(const tr_expr *expr)
{
    return expr->kind == TR_EXPR_CAST &&
           (expr->type->kind == TR_DYNAMIC ||
            (expr->type == tr_type_of(TR_ROW) && expr->args.items[0]->kind == TR_EXPR_CALL));
}

const tr_expr *tr_expr_field(tr_pool *pool, const tr_expr *tuple, uint32_t index)
{
    if (tuple->kind == TR_EXPR_TUPLE)
        return tuple->args.items[index];
    /* Only the field is made dynamic, and a cast that follows may undo even that. */
    if (is_made_dynamic(tuple) && tr_type_field(tuple->args.items[0]->type, index)) {
        const tr_expr *typed = tr_expr_share(tuple->args.items[0]);
        return tr_expr_cast(pool, tr_expr_field(pool, typed, index), tr_type_of(TR_DYNAMIC));
    }
    tr_expr model = {
        .kind = TR_EXPR_FIELD, .type = tr_type_field(tuple->type, index), .index = index};
    return tr_expr_apply(pool, model, tuple, NULL);
}

const tr_expr *tr_expr_is_null(tr_pool *pool, const tr_expr *value)
{
    return tr_expr_apply(pool, (tr_expr){.kind = TR_EXPR_IS_NULL, .type = tr_type_of(TR_BOOLEAN)},
                         value, NULL);
}

const tr_expr *tr_expr_not(tr_pool *pool, const tr_expr *condition)
{
    return tr_expr_apply(pool, (tr_expr){.kind = TR_EXPR_NOT, .type = condition->type}, condition,
                         NULL);
}

const tr_expr *tr_expr_choose(tr_pool *pool, const tr_expr *condition, const tr_expr *if_true,
                              const tr_expr *if_false)
{
    tr_expr model = {.kind = TR_EXPR_CASE, .type = if_true->type, .position = condition->position};
    return tr_expr_make(pool, model, (const tr_expr *[]){condition, if_true, if_false}, 3);
}

const tr_expr *tr_expr_connect(tr_pool *pool, tr_expr_kind kind, tr_exprs conditions)
{
    const tr_expr *first = conditions.items[0];
    if (conditions.count == 1)
        return first;
    tr_expr model = {.kind = kind, .type = first->type, .position = first->position};
    return tr_expr_make(pool, model, conditions.items, conditions.count);
}

const tr_expr *tr_expr_cast(tr_pool *pool, const tr_expr *value, const tr_type *type)
{
    if (tr_type_equal(value->type, type))
        return value;
    if (value->type->kind == TR_DYNAMIC && is_made_dynamic(value) &&
        tr_cast_exists(value->args.items[0]->type, type))
        return tr_expr_cast(pool, tr_expr_share(value->args.items[0]), type);
    return tr_expr_apply(pool, (tr_expr){.kind = TR_EXPR_CAST, .type = type}, value, NULL);
}

const tr_expr *tr_expr_share(const tr_expr *expr)
{
    if (expr->args.count > 0)
        ((tr_expr *)expr)->is_shared = true;
    return expr;
}

void tr_expr_refer(const tr_expr *expr)
{
    if (expr->is_referenced)
        tr_expr_share(expr);
    ((tr_expr *)expr)->is_referenced = true;
}

bool tr_expr_is_trivial(const tr_expr *expr)
{
    enum { DEEPEST_REGROUPING = 4 };
    if (expr->kind == TR_EXPR_COLUMN || expr->kind == TR_EXPR_CONSTANT)
        return true;
    if ((expr->kind != TR_EXPR_TUPLE && expr->kind != TR_EXPR_FIELD) ||
        expr->depth > DEEPEST_REGROUPING)
        return false;
    for (uint32_t i = 0; i < expr->args.count; i++) {
        if (!tr_expr_is_trivial(expr->args.items[i]))
            return false;
    }
    return true;
}

bool tr_expr_is_integer(const tr_expr *expr, int64_t *out)
{
    if (expr->kind == TR_EXPR_CAST && expr->type->kind == TR_LONG)
        expr = expr->args.items[0];
    tr_kind kind = expr->type->kind;
    if (expr->kind != TR_EXPR_CONSTANT || (kind != TR_INT && kind != TR_LONG))
        return false;
    *out = kind == TR_INT ? expr->constant->ints[0] : expr->constant->longs[0];
    return true;
}

/* Its address, which the pool never gives out twice, marks what this rewrite has seen. */
typedef struct rewrite {
    tr_pool *pool;
    tr_expr_rewriter *rewriter;
    void *context;
} rewrite;

static const tr_expr *rewrite_once(const rewrite *pass, const tr_expr *expr)
{
    if (expr->rewritten_by == pass)
        return expr->rewritten;
    const tr_expr **args = NULL;
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const tr_expr *arg = rewrite_once(pass, expr->args.items[i]);
        if (arg != expr->args.items[i] && !args)
            args = tr_pool_copy(pass->pool, expr->args.items,
                                expr->args.count * sizeof(const tr_expr *));
        if (args)
            args[i] = arg;
    }
    const tr_expr *result = args ? tr_expr_make(pass->pool, *expr, args, expr->args.count) : expr;
    result = pass->rewriter(result, pass->context);
    ((tr_expr *)expr)->rewritten_by = pass;
    ((tr_expr *)expr)->rewritten = result;
    return result;
}

const tr_expr *tr_expr_rewrite(tr_pool *pool, const tr_expr *expr, tr_expr_rewriter *rewriter,
                               void *context)
{
    return rewrite_once(tr_pool_copy(pool, &(rewrite){pool, rewriter, context}, sizeof(rewrite)),
                        expr);
}

typedef struct substitution {
    const tr_expr *const *columns;
    bool is_incomplete;
} substitution;

static const tr_expr *substitute_column(const tr_expr *expr, void *context)
{
    substitution *change = context;
    if (expr->kind == TR_EXPR_FIELD && expr->args.items[0]->kind == TR_EXPR_TUPLE)
        return expr->args.items[0]->args.items[expr->index];
    if (expr->kind != TR_EXPR_COLUMN)
        return expr;
    const tr_expr *replacement = change->columns[expr->index];
    change->is_incomplete |= !replacement;
    return replacement ? tr_expr_share(replacement) : expr;
}

const tr_expr *tr_expr_substitute(tr_pool *pool, const tr_expr *expr, const tr_expr *const *columns)
{
    substitution change = {columns, false};
    const tr_expr *result = tr_expr_rewrite(pool, expr, substitute_column, &change);
    return change.is_incomplete ? NULL : result;
}
