/* Operators of expressions, and the casts that Pig puts in without being asked. */
#include "data/cast.h"
#include "plan/scope.h"

/* Aliases in a block can build expressions deeper than the parser lets one statement be. */
enum { DEEPEST_EXPRESSION = 50000 };

static const char *describe(const tr_scope *scope, const tr_type *type)
{
    return tr_type_describe(scope->binder->pool, type);
}

tr_status tr_bind_cast(tr_binder *binder, tr_position position, const tr_type *type,
                       tr_bound *value)
{
    if (!tr_cast_exists(value->type, type)) {
        return TR_FAIL_AT(binder->task, position, "%s cannot be cast to %s",
                          tr_type_describe(binder->pool, value->type),
                          tr_type_describe(binder->pool, type));
    }
    value->expr = tr_expr_cast(binder->pool, value->expr, type);
    value->type = type;
    return TR_OK;
}

tr_status tr_bind_common_type(tr_binder *binder, tr_position position, const char *what,
                              const tr_type *type, const tr_type **common)
{
    const tr_type *widened = *common ? tr_cast_common_type(binder->pool, *common, type) : type;
    if (!widened) {
        return TR_FAIL_AT(
            binder->task, position, "%s have types that do not go together: %s and %s", what,
            tr_type_describe(binder->pool, *common), tr_type_describe(binder->pool, type));
    }
    *common = widened;
    return TR_OK;
}

tr_status tr_bind_condition(tr_scope *scope, const tr_ast *ast, const tr_expr **out)
{
    tr_bound value;
    TR_TRY(tr_bind_expr(scope, ast, &value));
    if (value.type->kind != TR_BOOLEAN && !tr_kind_is_untyped(value.type->kind)) {
        return TR_FAIL_AT(scope->binder->task, ast->position, "a condition must be boolean, not %s",
                          describe(scope, value.type));
    }
    *out = tr_expr_cast(scope->binder->pool, value.expr, tr_type_of(TR_BOOLEAN));
    return TR_OK;
}

/* Pig reads `(5)` as a tuple. Where no tuple can stand, it is the number. */
static tr_bound unwrap_literal(tr_bound value)
{
    const tr_expr *expr = value.expr;
    bool is_wrapped = expr->kind == TR_EXPR_TUPLE && expr->args.count == 1 && expr->is_constant;
    return is_wrapped ? tr_bound_of(expr->args.items[0]) : value;
}

static tr_status bind_arithmetic(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    bool is_modulo = ast->kind == TR_AST_ARITHMETIC && ast->op == TR_MODULO;
    const tr_expr *operands[2];
    const tr_type *type = NULL;
    for (uint32_t i = 0; i < ast->args.count; i++) {
        tr_bound operand;
        TR_TRY(tr_bind_expr(scope, ast->args.items[i], &operand));
        operands[i] = unwrap_literal(operand).expr;
        tr_kind kind = operands[i]->type->kind;
        if (tr_kind_is_untyped(kind))
            continue;
        bool is_whole = kind == TR_INT || kind == TR_LONG || kind == TR_BIGINTEGER;
        if (is_modulo ? !is_whole : !tr_kind_is_numeric(kind)) {
            return TR_FAIL_AT(binder->task, ast->args.items[i]->position, "%s, not %s",
                              is_modulo ? "% needs an int, a long or a biginteger"
                                        : "arithmetic needs a number",
                              describe(scope, operands[i]->type));
        }
        type = type && type->kind > kind ? type : operands[i]->type;
    }
    if (!type)
        type = tr_type_of(is_modulo ? TR_LONG : TR_DOUBLE);
    for (uint32_t i = 0; i < ast->args.count; i++)
        operands[i] = tr_expr_cast(binder->pool, operands[i], type);
    tr_expr_kind kind = ast->kind == TR_AST_NEGATE ? TR_EXPR_NEGATE : TR_EXPR_ARITHMETIC;
    tr_expr model = {.kind = kind, .type = type, .position = ast->position, .op = ast->op};
    *out = tr_bound_of(tr_expr_make(binder->pool, model, operands, ast->args.count));
    return TR_OK;
}

/* Compares `left` with the value of `right_ast`. */
static tr_status bind_comparison(tr_scope *scope, tr_operator op, tr_bound left,
                                 const tr_ast *right_ast, const tr_expr **out)
{
    tr_binder *binder = scope->binder;
    tr_bound right;
    TR_TRY(tr_bind_expr(scope, right_ast, &right));
    if (!tr_kind_is_tuple(left.type->kind) || !tr_kind_is_tuple(right.type->kind)) {
        left = unwrap_literal(left);
        right = unwrap_literal(right);
    }
    const tr_type *type = left.type;
    TR_TRY(
        tr_bind_common_type(binder, right_ast->position, "the compared values", right.type, &type));
    if (tr_kind_is_nested(type->kind) && op != TR_EQUAL && op != TR_NOT_EQUAL) {
        return TR_FAIL_AT(binder->task, right_ast->position,
                          "a %s can only be compared with == and !=", tr_kind_name(type->kind));
    }
    tr_expr model = {.kind = TR_EXPR_COMPARE, .type = tr_type_of(TR_BOOLEAN), .op = op};
    *out = tr_expr_apply(binder->pool, model, tr_expr_cast(binder->pool, left.expr, type),
                         tr_expr_cast(binder->pool, right.expr, type));
    return TR_OK;
}

/* A comparison, or IN, which is one for each candidate. */
static tr_status bind_comparisons(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_bound left;
    TR_TRY(tr_bind_expr(scope, ast->args.items[0], &left));
    if (ast->args.count > 2)
        tr_expr_share(left.expr);
    tr_exprs tests = {0};
    for (uint32_t i = 1; i < ast->args.count; i++) {
        const tr_expr *test;
        TR_TRY(bind_comparison(scope, ast->kind == TR_AST_IN ? TR_EQUAL : ast->op, left,
                               ast->args.items[i], &test));
        TR_APPEND(scope->binder->pool, &tests, test);
    }
    *out = tr_bound_of(tr_expr_connect(scope->binder->pool, TR_EXPR_OR, tests));
    return TR_OK;
}

static tr_status bind_logic(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_pool *pool = scope->binder->pool;
    tr_exprs conditions = {0};
    for (uint32_t i = 0; i < ast->args.count; i++) {
        const tr_expr *condition;
        TR_TRY(tr_bind_condition(scope, ast->args.items[i], &condition));
        TR_APPEND(pool, &conditions, condition);
    }
    const tr_expr *joined =
        tr_expr_connect(pool, ast->kind == TR_AST_OR ? TR_EXPR_OR : TR_EXPR_AND, conditions);
    *out = tr_bound_of(ast->kind == TR_AST_NOT ? tr_expr_not(pool, joined) : joined);
    return TR_OK;
}

static tr_status bind_case(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    tr_bound subject = {0};
    uint32_t first = ast->kind == TR_AST_CASE_OF;
    if (first) {
        TR_TRY(tr_bind_expr(scope, ast->args.items[0], &subject));
        tr_expr_share(subject.expr);
    }
    *out = (tr_bound){.is_name_optional = true};
    tr_exprs args = {0};
    for (uint32_t i = first; i < ast->args.count; i++) {
        const tr_ast *part = ast->args.items[i];
        bool is_result = (i - first) % 2 == 1 || i + 1 == ast->args.count;
        tr_bound value;
        if (is_result) {
            TR_TRY(tr_bind_expr(scope, part, &value));
            out->name = out->type ? out->name : value.name;
            TR_TRY(tr_bind_common_type(binder, part->position, "the branches", value.type,
                                       &out->type));
        } else if (first) {
            TR_TRY(bind_comparison(scope, TR_EQUAL, subject, part, &value.expr));
        } else {
            TR_TRY(tr_bind_condition(scope, part, &value.expr));
        }
        TR_APPEND(binder->pool, &args, value.expr);
    }
    assert(out->type);
    if (args.count % 2 == 0)
        TR_APPEND(binder->pool, &args, tr_expr_null(binder->pool, out->type, ast->position));
    for (uint32_t i = 0; i < args.count; i++) {
        if (i % 2 == 1 || i + 1 == args.count)
            args.items[i] = tr_expr_cast(binder->pool, args.items[i], out->type);
    }
    tr_expr model = {.kind = TR_EXPR_CASE, .type = out->type, .position = ast->position};
    out->expr = tr_expr_make(binder->pool, model, args.items, args.count);
    return TR_OK;
}

/* What a written type leaves unsaid stays as it is in the value. */
static const tr_type *complete_type(tr_pool *pool, const tr_type *written, const tr_type *actual)
{
    bool is_untyped = tr_kind_is_untyped(actual->kind);
    if (written->kind == TR_BYTEARRAY ||
        (written->kind == TR_ROW && tr_kind_is_tuple(actual->kind)))
        return actual;
    if (written->kind == TR_ROW && actual->kind == TR_DYNAMIC)
        return tr_type_of(TR_ROW);
    if (written->kind == TR_BAG && (is_untyped || actual->kind == TR_BAG)) {
        const tr_type *element = is_untyped ? actual : tr_type_element(actual);
        return tr_type_bag(pool, written->fields[0].name,
                           complete_type(pool, tr_type_element(written), element));
    }
    if (written->kind == TR_MAP && (is_untyped || actual->kind == TR_MAP)) {
        const tr_type *value = is_untyped ? actual : tr_type_map_value(actual);
        return tr_type_map(pool, complete_type(pool, tr_type_map_value(written), value));
    }
    if (written->kind != TR_TUPLE || !(is_untyped || tr_kind_is_tuple(actual->kind)))
        return written;
    tr_field *fields = tr_pool_copy(pool, written->fields, written->field_count * sizeof *fields);
    for (uint32_t i = 0; i < written->field_count; i++) {
        const tr_type *field = is_untyped ? actual : tr_type_field(actual, i);
        if (field)
            fields[i].type = complete_type(pool, fields[i].type, field);
    }
    return tr_type_tuple(pool, fields, written->field_count);
}

tr_status tr_bind_written_type(tr_binder *binder, tr_position position, const tr_type *written,
                               tr_bound *value)
{
    return tr_bind_cast(binder, position, complete_type(binder->pool, written, value->type), value);
}

static tr_status bind_by_kind(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    switch (ast->kind) {
    case TR_AST_CONSTANT:
        *out = tr_bound_of(tr_expr_constant(binder->pool, ast->constant, ast->position));
        return TR_OK;
    case TR_AST_NAME:
    case TR_AST_POSITION:
        return tr_scope_resolve(scope, ast, out);
    case TR_AST_STAR:
    case TR_AST_RANGE:
        return TR_FAIL_AT(binder->task, ast->position,
                          "one value is needed here, not a range of fields");
    case TR_AST_MEMBERS:
        return tr_bind_members(scope, ast, out);
    case TR_AST_LOOKUP:
        return tr_bind_lookup(scope, ast, out);
    case TR_AST_CAST:
        TR_TRY(tr_bind_expr(scope, ast->args.items[0], out));
        if (ast->type->kind == TR_BYTEARRAY && !tr_kind_is_untyped(out->type->kind))
            return tr_bind_cast(binder, ast->position, ast->type, out);
        return tr_bind_written_type(binder, ast->position, ast->type, out);
    case TR_AST_NEGATE:
    case TR_AST_ARITHMETIC:
        return bind_arithmetic(scope, ast, out);
    case TR_AST_COMPARE:
    case TR_AST_IN:
        return bind_comparisons(scope, ast, out);
    case TR_AST_IS_NULL:
        TR_TRY(tr_bind_expr(scope, ast->args.items[0], out));
        *out = tr_bound_of(tr_expr_is_null(binder->pool, out->expr));
        return TR_OK;
    case TR_AST_NOT:
    case TR_AST_AND:
    case TR_AST_OR:
        return bind_logic(scope, ast, out);
    case TR_AST_CASE:
    case TR_AST_CASE_OF:
        return bind_case(scope, ast, out);
    default:
        return tr_bind_call(scope, ast, out);
    }
}

tr_status tr_bind_expr(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    TR_TRY(bind_by_kind(scope, ast, out));
    if (out->expr->depth > DEEPEST_EXPRESSION) {
        return TR_FAIL_AT(scope->binder->task, ast->position,
                          "with its aliases written out, this expression is more than %d deep",
                          DEEPEST_EXPRESSION);
    }
    return TR_OK;
}
