/* FILTER, FOREACH, ORDER, DISTINCT and LIMIT. */
#include "plan/scope.h"

static tr_status bind_sort(tr_scope *scope, const tr_statement *statement, tr_node *sort)
{
    tr_pool *pool = scope->binder->pool;
    for (uint32_t i = 0; i < statement->sort_keys.count; i++) {
        tr_ast_sort_key key = statement->sort_keys.items[i];
        tr_bounds values = {0};
        bool is_open;
        TR_TRY(tr_scope_expand(scope, key.column, &values, &is_open));
        for (uint32_t v = 0; v < values.count; v++) {
            TR_APPEND(pool, &sort->exprs, values.items[v].expr);
            TR_APPEND(pool, &sort->descending, key.is_descending);
        }
    }
    return TR_OK;
}

/* The count cannot see the rows that it limits, only scalars and a block's outer row. */
static tr_status bind_limit(tr_scope *scope, const tr_statement *statement, tr_node *limit)
{
    tr_binder *binder = scope->binder;
    tr_scope no_fields = {.binder = binder, .schema = tr_type_tuple(binder->pool, NULL, 0)};
    tr_position position = statement->value->position;
    if (!scope->outer && statement->value->kind == TR_AST_NAME)
        return TR_FAIL_AT(binder->task, position,
                          "LIMIT's count may use constants and scalars, but no field");
    tr_bound count;
    TR_TRY(tr_bind_expr(scope->outer ? scope->outer : &no_fields, statement->value, &count));
    if (count.type->kind != TR_INT && count.type->kind != TR_LONG &&
        !tr_kind_is_untyped(count.type->kind)) {
        return TR_FAIL_AT(binder->task, position, "LIMIT's count must be an int or a long, not %s",
                          tr_type_describe(binder->pool, count.type));
    }
    const tr_expr *expr = tr_expr_cast(binder->pool, count.expr, tr_type_of(TR_LONG));
    if (scope->outer && !expr->is_constant) {
        TR_APPEND(binder->pool, &scope->captured, expr);
        expr = tr_expr_column(binder->pool, tr_schema_width(scope->schema), expr->type, position);
    }
    TR_APPEND(binder->pool, &limit->exprs, expr);
    return TR_OK;
}

static tr_node *add_step(tr_pool *pool, tr_node_kind kind, const tr_statement *statement,
                         tr_relation *relation)
{
    relation->node = tr_node_new(pool, kind, statement->position, relation->node);
    relation->is_reduced |= kind != TR_NODE_FILTER;
    return relation->node;
}

tr_status tr_bind_step(tr_scope *scope, const tr_statement *statement, tr_relation *relation)
{
    tr_pool *pool = scope->binder->pool;
    switch (statement->kind) {
    case TR_STATEMENT_FILTER: {
        const tr_expr *condition;
        TR_TRY(tr_bind_condition(scope, statement->value, &condition));
        tr_node_add_condition(pool, add_step(pool, TR_NODE_FILTER, statement, relation), condition);
        return TR_OK;
    }
    case TR_STATEMENT_FOREACH:
        TR_TRY(tr_bind_block(scope, statement->block));
        relation->inner_values = scope->values;
        return tr_bind_generate(scope, statement, relation);
    case TR_STATEMENT_ORDER:
        return bind_sort(scope, statement, add_step(pool, TR_NODE_SORT, statement, relation));
    case TR_STATEMENT_DISTINCT: {
        tr_exprs columns =
            tr_node_columns(pool, relation->node, 0, tr_schema_width(relation->schema));
        add_step(pool, TR_NODE_AGGREGATE, statement, relation)->inputs.items[0].keys = columns;
        return TR_OK;
    }
    default:
        assert(statement->kind == TR_STATEMENT_LIMIT);
        return bind_limit(scope, statement, add_step(pool, TR_NODE_LIMIT, statement, relation));
    }
}
