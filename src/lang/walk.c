#include "lang/walk.h"

typedef struct walker {
    tr_name_visit *visit;
    void *context;
} walker;

static tr_status visit_name(const walker *walk, tr_name_role role, tr_position position,
                            const char *const *name)
{
    if (!*name || strcmp(*name, "@") == 0)
        return TR_OK;
    return walk->visit(walk->context, role, position, (const char **)name);
}

static tr_status walk_expression(const walker *walk, const tr_ast *node, tr_name_role role)
{
    if (!node)
        return TR_OK;
    if (node->kind == TR_AST_NAME)
        return visit_name(walk, role, node->position, &node->name);
    if (node->kind == TR_AST_CALL)
        TR_TRY(visit_name(walk, TR_NAME_FUNCTION, node->position, &node->name));
    for (uint32_t i = 0; i < node->args.count; i++) {
        bool is_member = node->kind == TR_AST_MEMBERS && i > 0;
        TR_TRY(walk_expression(walk, node->args.items[i], is_member ? TR_NAME_MEMBER : role));
    }
    return TR_OK;
}

static tr_status walk_expressions(const walker *walk, tr_asts nodes)
{
    for (uint32_t i = 0; i < nodes.count; i++)
        TR_TRY(walk_expression(walk, nodes.items[i], TR_NAME_FIELD));
    return TR_OK;
}

static tr_status walk_clauses(const walker *walk, const tr_statement *statement)
{
    if (statement->kind == TR_STATEMENT_DEFINE)
        TR_TRY(
            visit_name(walk, TR_NAME_FUNCTION, statement->using.position, &statement->using.name));
    TR_TRY(walk_expression(walk, statement->value, TR_NAME_FIELD));
    for (uint32_t i = 0; i < statement->items.count; i++)
        TR_TRY(walk_expression(walk, statement->items.items[i].value, TR_NAME_FIELD));
    for (uint32_t i = 0; i < statement->sort_keys.count; i++)
        TR_TRY(walk_expression(walk, statement->sort_keys.items[i].column, TR_NAME_FIELD));
    for (uint32_t i = 0; i < statement->cubes.count; i++)
        TR_TRY(walk_expressions(walk, statement->cubes.items[i].dimensions));
    for (uint32_t i = 0; i < statement->branches.count; i++)
        TR_TRY(walk_expression(walk, statement->branches.items[i].condition, TR_NAME_FIELD));
    return TR_OK;
}

static tr_status walk_statement(const walker *walk, const tr_statement *statement,
                                tr_name_role alias_role)
{
    for (uint32_t i = 0; i < statement->inputs.count; i++) {
        const tr_ast_input *input = &statement->inputs.items[i];
        TR_TRY(visit_name(walk, TR_NAME_INPUT, input->position, &input->alias));
        if (input->statement)
            TR_TRY(walk_statement(walk, input->statement, alias_role));
        TR_TRY(walk_expression(walk, input->bag, TR_NAME_FIELD));
        TR_TRY(walk_expressions(walk, input->keys));
    }
    for (uint32_t i = 0; i < statement->block.count; i++)
        TR_TRY(walk_statement(walk, statement->block.items[i], TR_NAME_FIELD));
    TR_TRY(walk_clauses(walk, statement));

    for (uint32_t i = 0; i < statement->branches.count; i++) {
        const tr_ast_branch *branch = &statement->branches.items[i];
        TR_TRY(visit_name(walk, TR_NAME_RESULT, branch->position, &branch->alias));
    }
    if (statement->kind == TR_STATEMENT_DEFINE || statement->kind == TR_STATEMENT_SET)
        return TR_OK;
    return visit_name(walk, alias_role, statement->position, &statement->alias);
}

tr_status tr_walk_names(const tr_statement *statement, tr_name_visit *visit, void *context)
{
    return walk_statement(&(walker){visit, context}, statement, TR_NAME_RESULT);
}
