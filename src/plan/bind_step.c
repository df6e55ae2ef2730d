/* FILTER, SAMPLE, ASSERT, FOREACH, ORDER, RANK, DISTINCT and LIMIT. */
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

static tr_status bind_rank(tr_scope *scope, const tr_statement *statement, tr_relation *relation)
{
    tr_pool *pool = scope->binder->pool;
    if (statement->sort_keys.count > 0)
        TR_TRY(bind_sort(scope, statement, add_step(pool, TR_NODE_SORT, statement, relation)));
    tr_node *rank = add_step(pool, TR_NODE_RANK, statement, relation);
    TR_TRY(bind_sort(scope, statement, rank));
    rank->is_dense = statement->is_dense;
    tr_node_link_columns(pool, rank, 1, 1);
    tr_node_link_columns(pool, rank, 0, tr_schema_width(scope->schema));
    relation->is_reduced = false;

    const char *name = relation->alias ? tr_pool_printf(pool, "rank_%s", relation->alias) : "rank";
    const tr_type *rank_schema = tr_type_tuple(pool, &(tr_field){name, tr_type_of(TR_LONG)}, 1);
    relation->schema =
        tr_joined_schema(pool, (tr_field[]){{NULL, rank_schema}, {NULL, scope->schema}}, 2);
    if (relation->schema->kind == TR_ROW) {
        const tr_expr *parts[] = {tr_schema_row(pool, rank, 0, rank_schema),
                                  tr_node_column(pool, rank, 1)};
        const tr_expr *row = tr_join_rows(pool, (tr_exprs){parts, 2});
        relation->node = tr_node_project(pool, rank, (tr_exprs){&row, 1}, statement->position);
        relation->schema = row->type;
    }
    return TR_OK;
}

/* As in Pig, SAMPLE filters by `RANDOM() < share`, and ASSERT by `Assert(condition, message)`. */
static tr_status bind_filter(tr_scope *scope, const tr_statement *statement, tr_relation *relation)
{
    tr_pool *pool = scope->binder->pool;
    tr_position position = statement->position;
    tr_ast random = {TR_AST_CALL, position, .name = "org.apache.pig.builtin.RANDOM"};
    const tr_ast *operands[] = {&random, statement->value};
    tr_ast is_drawn = {TR_AST_COMPARE, position, {operands, 2}, .op = TR_LESS};

    const char *text = statement->text ? statement->text : "";
    tr_ast message = {TR_AST_CONSTANT, position,
                      .constant = tr_vec_constant_string(pool, text, strlen(text))};
    const tr_ast *arguments[] = {statement->value, &message};
    tr_ast holds = {TR_AST_CALL, position, {arguments, 2}, .name = "org.apache.pig.builtin.Assert"};

    const tr_ast *ast = statement->kind == TR_STATEMENT_SAMPLE ? &is_drawn : &holds;
    const tr_expr *condition;
    TR_TRY(tr_bind_condition(scope, statement->kind == TR_STATEMENT_FILTER ? statement->value : ast,
                             &condition));
    tr_node_add_condition(pool, add_step(pool, TR_NODE_FILTER, statement, relation), condition);
    return TR_OK;
}

tr_status tr_bind_step(tr_scope *scope, const tr_statement *statement, tr_relation *relation)
{
    tr_pool *pool = scope->binder->pool;
    switch (statement->kind) {
    case TR_STATEMENT_FILTER:
    case TR_STATEMENT_SAMPLE:
    case TR_STATEMENT_ASSERT:
        return bind_filter(scope, statement, relation);
    case TR_STATEMENT_RANK:
        return bind_rank(scope, statement, relation);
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
