/* Statements at the top level, and the aliases that they define. */
#include "plan/scope.h"

/* Planning and running both recurse once for each step; see TR_STACK_BYTES. */
enum { LONGEST_CHAIN = 50000 };

static tr_status bind_operator(tr_binder *binder, const tr_statement *statement, tr_relation *out)
{
    tr_relation *inputs = TR_POOL_NEW(binder->pool, tr_relation, statement->inputs.count);
    for (uint32_t i = 0; i < statement->inputs.count; i++)
        TR_TRY(tr_bind_input(binder, &statement->inputs.items[i], &inputs[i]));
    *out = (tr_relation){0};
    switch (statement->kind) {
    case TR_STATEMENT_LOAD:
        return tr_bind_load(binder, statement, out);
    case TR_STATEMENT_GROUP:
        return tr_bind_group(binder, statement, inputs, out);
    case TR_STATEMENT_JOIN:
    case TR_STATEMENT_CROSS:
        return tr_bind_join(binder, statement, inputs, out);
    case TR_STATEMENT_CUBE:
        return tr_bind_cube(binder, statement, inputs, out);
    case TR_STATEMENT_UNION:
        return tr_bind_union(binder, statement, inputs, out);
    case TR_STATEMENT_ALIAS:
        *out = inputs[0];
        return TR_OK;
    default:
        *out = inputs[0];
        out->inner_values = (tr_name_map){0};
        return tr_bind_step(&(tr_scope){.binder = binder, .schema = out->schema}, statement, out);
    }
}

static tr_status find_relation(tr_binder *binder, const char *alias, tr_position position,
                               const tr_relation **out)
{
    bool is_latest = strcmp(alias, "@") == 0;
    *out = is_latest ? binder->latest : tr_name_map_get(&binder->relations, alias);
    if (*out)
        return TR_OK;
    if (is_latest)
        return TR_FAIL_AT(binder->task, position,
                          "@ means the previous relation, and there is none");
    return TR_FAIL_AT(binder->task, position, "no relation called '%s' has been defined", alias);
}

tr_status tr_bind_input(tr_binder *binder, const tr_ast_input *input, tr_relation *out)
{
    if (input->statement) {
        TR_TRY(bind_operator(binder, input->statement, out));
        out->alias = NULL;
        return TR_OK;
    }
    assert(input->alias);
    const tr_relation *relation;
    TR_TRY(find_relation(binder, input->alias, input->position, &relation));
    *out = *relation;
    return TR_OK;
}

static tr_status define(tr_binder *binder, const char *alias, tr_relation relation)
{
    if (relation.node->depth > LONGEST_CHAIN) {
        return TR_FAIL_AT(binder->task, relation.node->position,
                          "this relation is more than %d steps from its input", LONGEST_CHAIN);
    }
    TR_TRY(tr_check_type_size(binder, relation.node->position, relation.schema));
    relation.alias = alias;
    if (!relation.node->alias)
        relation.node->alias = alias;
    binder->latest = tr_pool_copy(binder->pool, &relation, sizeof relation);
    if (alias)
        tr_name_map_set(binder->pool, &binder->relations, alias, binder->latest);
    return TR_OK;
}

static const tr_expr *otherwise_condition(tr_pool *pool, tr_exprs conditions, bool takes_nulls)
{
    const tr_expr *any = tr_expr_share(tr_expr_connect(pool, TR_EXPR_OR, conditions));
    const tr_expr *tests[] = {tr_expr_not(pool, any), tr_expr_is_null(pool, any)};
    return tr_expr_connect(pool, TR_EXPR_OR, (tr_exprs){tests, takes_nulls ? 2 : 1});
}

static tr_status bind_split(tr_binder *binder, const tr_statement *statement)
{
    tr_relation input;
    TR_TRY(tr_bind_input(binder, &statement->inputs.items[0], &input));
    tr_scope scope = {.binder = binder, .schema = input.schema};
    tr_exprs conditions = {0};
    for (uint32_t i = 0; i < statement->branches.count; i++) {
        const tr_ast_branch *branch = &statement->branches.items[i];
        const tr_expr *condition;
        if (branch->condition)
            TR_TRY(tr_bind_condition(&scope, branch->condition, &condition));
        else
            condition = otherwise_condition(binder->pool, conditions, branch->takes_nulls);
        TR_APPEND(binder->pool, &conditions, condition);
    }
    for (uint32_t i = 0; i < statement->branches.count; i++) {
        const tr_ast_branch *branch = &statement->branches.items[i];
        tr_relation part = input;
        part.node = tr_node_new(binder->pool, TR_NODE_FILTER, branch->position, input.node);
        tr_node_add_condition(binder->pool, part.node, conditions.items[i]);
        TR_TRY(define(binder, branch->alias, part));
    }
    return TR_OK;
}

tr_status tr_bind_definition(tr_binder *binder, const tr_statement *statement)
{
    if (statement->kind == TR_STATEMENT_DEFINE) {
        tr_name_map_set(binder->pool, &binder->definitions, statement->alias, &statement->using);
        return TR_OK;
    }
    if (statement->kind == TR_STATEMENT_SPLIT)
        return bind_split(binder, statement);
    tr_relation relation;
    TR_TRY(bind_operator(binder, statement, &relation));
    /* From an ASSERT on, its input's alias means the checked rows. */
    return define(binder,
                  statement->kind == TR_STATEMENT_ASSERT ? relation.alias : statement->alias,
                  relation);
}

static const char *describe_schema(tr_pool *pool, const char *alias, const tr_type *schema)
{
    if (schema->kind == TR_ROW)
        return tr_pool_printf(pool, "Schema for %s unknown.\n", alias);
    return tr_pool_printf(pool, "%s: {%s}\n", alias, tr_type_describe_fields(pool, schema));
}

tr_status tr_bind_describe(tr_binder *binder, const tr_ast_input *input, const char **out)
{
    const char *alias = input->alias ? input->alias : "@";
    const char *separator = strstr(alias, "::");
    if (!separator) {
        tr_relation relation;
        TR_TRY(tr_bind_input(binder, input, &relation));
        *out =
            describe_schema(binder->pool, relation.alias ? relation.alias : alias, relation.schema);
        return TR_OK;
    }
    const tr_relation *outer;
    TR_TRY(find_relation(binder, tr_pool_copy(binder->pool, alias, (size_t)(separator - alias)),
                         input->position, &outer));
    const tr_bound *value = tr_name_map_get(&outer->inner_values, separator + 2);
    if (!value || value->type->kind != TR_BAG)
        return TR_FAIL_AT(binder->task, input->position, "the block of '%s' defines no bag '%s'",
                          outer->alias, separator + 2);
    *out = describe_schema(binder->pool, alias, tr_type_element(value->type));
    return TR_OK;
}
