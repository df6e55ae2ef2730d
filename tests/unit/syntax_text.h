/* Parses scripts for the tests of src/lang, and spells the trees out, so that a test can be a table
 * of scripts and what they mean. */
#pragma once

#include "fixture.h"
#include "lang/parse.h"

typedef struct syntax_case {
    const char *script;
    const char *expected; /* the tree; or `line:column: ` and how the message starts */
} syntax_case;

static inline const char *spell_constant(tr_pool *pool, const tr_vec *vec)
{
    if (tr_vec_is_null(vec, 0))
        return "null";
    switch (vec->type->kind) {
    case TR_BOOLEAN:
        return vec->booleans[0] ? "true" : "false";
    case TR_INT:
        return tr_pool_printf(pool, "%d", vec->ints[0]);
    case TR_LONG:
        return tr_pool_printf(pool, "%lldL", (long long)vec->longs[0]);
    case TR_FLOAT:
        return tr_pool_printf(pool, "%gF", vec->floats[0]);
    case TR_DOUBLE:
        return tr_pool_printf(pool, "%gD", vec->doubles[0]);
    default:
        return tr_pool_printf(pool, "'%.*s'", (int)vec->strs[0].length, tr_str_bytes(vec->strs));
    }
}

static inline const char *spell_head(tr_pool *pool, const tr_ast *ast)
{
    static const char *const operators[] = {
        "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="};
    static const char *const kinds[] = {
        [TR_AST_STAR] = "*",
        [TR_AST_RANGE] = "..",
        [TR_AST_MEMBERS] = ".",
        [TR_AST_TUPLE] = "tuple",
        [TR_AST_BAG] = "bag",
        [TR_AST_MAP] = "map",
        [TR_AST_MAP_LITERAL] = "literal",
        [TR_AST_NEGATE] = "negate",
        [TR_AST_MATCHES] = "matches",
        [TR_AST_IN] = "in",
        [TR_AST_IS_NULL] = "is-null",
        [TR_AST_NOT] = "not",
        [TR_AST_AND] = "and",
        [TR_AST_OR] = "or",
        [TR_AST_CASE] = "case",
        [TR_AST_CASE_OF] = "case-of",
    };
    switch (ast->kind) {
    case TR_AST_CONSTANT:
        return spell_constant(pool, ast->constant);
    case TR_AST_NAME:
        return ast->name;
    case TR_AST_POSITION:
        return tr_pool_printf(pool, "$%u", ast->index);
    case TR_AST_LOOKUP:
        return tr_pool_printf(pool, "#%s", spell_constant(pool, ast->constant));
    case TR_AST_CALL:
        return tr_pool_printf(pool, "call:%s", ast->name);
    case TR_AST_CAST:
        return tr_pool_printf(pool, "cast:%s", tr_type_describe(pool, ast->type));
    case TR_AST_ARITHMETIC:
    case TR_AST_COMPARE:
        return operators[ast->op];
    default:
        return kinds[ast->kind];
    }
}

/* `head`, or `(head arg ...)`. */
static inline const char *spell_expression(tr_pool *pool, const tr_ast *ast)
{
    if (!ast)
        return "_";
    if (!ast->args.count)
        return spell_head(pool, ast);
    tr_text text = {0};
    tr_text_printf(pool, &text, "(%s", spell_head(pool, ast));
    for (uint32_t i = 0; i < ast->args.count; i++)
        tr_text_printf(pool, &text, " %s", spell_expression(pool, ast->args.items[i]));
    return tr_pool_printf(pool, "%s)", text.chars);
}

static inline const char *spell_statements(tr_pool *pool, tr_statements statements);

static inline void spell_input(tr_pool *pool, const tr_ast_input *input, tr_text *out)
{
    const tr_statement *inner = input->statement;
    if (inner)
        tr_text_printf(pool, out, " <%s>", spell_statements(pool, (tr_statements){&inner, 1}));
    else if (input->bag)
        tr_text_printf(pool, out, " bag:%s", spell_expression(pool, input->bag));
    else
        tr_text_printf(pool, out, " %s", input->alias);
    for (uint32_t i = 0; i < input->keys.count; i++)
        tr_text_printf(pool, out, " by:%s", spell_expression(pool, input->keys.items[i]));
    if (input->is_inner)
        tr_text_printf(pool, out, " inner");
}

static inline void spell_schema(tr_pool *pool, tr_ast_schema as, tr_text *out)
{
    if (as.tuple)
        tr_text_printf(pool, out, " as%s", tr_type_describe(pool, as.tuple));
}

static inline void spell_clauses(tr_pool *pool, const tr_statement *statement, tr_text *out)
{
    if (statement->path || statement->text)
        tr_text_printf(pool, out, " '%s'", statement->path ? statement->path : statement->text);
    if (statement->using.name || statement->hint)
        tr_text_printf(pool, out, " using:%s",
                       statement->hint ? statement->hint : statement->using.name);
    for (uint32_t i = 0; i < statement->using.options.count; i++)
        tr_text_printf(pool, out, " '%s'", statement->using.options.items[i]);
    spell_schema(pool, statement->as, out);
    if (statement->value)
        tr_text_printf(pool, out, " %s", spell_expression(pool, statement->value));
    if (statement->block.count)
        tr_text_printf(pool, out, " {%s}", spell_statements(pool, statement->block));
    tr_text_printf(pool, out, "%s%s%s", statement->keeps_left ? " left" : "",
                   statement->keeps_right ? " right" : "", statement->is_by_name ? " by-name" : "");
    if (statement->is_dense)
        tr_text_printf(pool, out, " dense");
}

static inline void spell_words(tr_pool *pool, const char *label, tr_strings words, tr_text *out)
{
    for (uint32_t i = 0; i < words.count; i++)
        tr_text_printf(pool, out, " %s<%s>", label, words.items[i]);
}

static inline void spell_lists(tr_pool *pool, const tr_statement *statement, tr_text *out)
{
    for (uint32_t i = 0; i < statement->items.count; i++) {
        const tr_ast_item *item = &statement->items.items[i];
        tr_text_printf(pool, out, " %s%s", item->is_flattened ? "flatten:" : "",
                       spell_expression(pool, item->value));
        spell_schema(pool, item->as, out);
    }
    for (uint32_t i = 0; i < statement->sort_keys.count; i++) {
        const tr_ast_sort_key *key = &statement->sort_keys.items[i];
        tr_text_printf(pool, out, " %s:%s", key->is_descending ? "desc" : "asc",
                       spell_expression(pool, key->column));
    }
    for (uint32_t i = 0; i < statement->cubes.count; i++) {
        const tr_ast_cube *cube = &statement->cubes.items[i];
        tr_text_printf(pool, out, " %s:", cube->is_rollup ? "rollup" : "cube");
        for (uint32_t j = 0; j < cube->dimensions.count; j++)
            tr_text_printf(pool, out, " %s", spell_expression(pool, cube->dimensions.items[j]));
    }
    for (uint32_t i = 0; i < statement->branches.count; i++) {
        const tr_ast_branch *branch = &statement->branches.items[i];
        tr_text_printf(pool, out, " %s:%s", branch->alias,
                       branch->takes_nulls ? "all" : spell_expression(pool, branch->condition));
    }
}

static inline const char *spell_statements(tr_pool *pool, tr_statements statements)
{
    static const char *const kinds[] = {
        "load",     "filter", "foreach", "group",  "join",  "cross",    "order",
        "distinct", "limit",  "union",   "rank",   "cube",  "sample",   "assert",
        "alias",    "value",  "split",   "store",  "dump",  "describe", "explain",
        "define",   "set",    "command", "import", "macro", "call",
    };
    tr_text text = {0};
    for (uint32_t i = 0; i < statements.count; i++) {
        const tr_statement *statement = statements.items[i];
        tr_text_printf(pool, &text, "%s%s%s%s", i ? "; " : "",
                       statement->alias ? statement->alias : "", statement->alias ? "=" : "",
                       kinds[statement->kind]);
        for (uint32_t j = 0; j < statement->inputs.count; j++)
            spell_input(pool, &statement->inputs.items[j], &text);
        spell_clauses(pool, statement, &text);
        spell_lists(pool, statement, &text);
        if (statement->kind == TR_STATEMENT_COMMAND && !statement->text)
            spell_words(pool, "", statement->words, &text);
        spell_words(pool, "in", statement->macro.arguments, &text);
        spell_words(pool, "out", statement->macro.results, &text);
    }
    return tr_text_get(&text);
}

/* The scripts of the tests may use $given and $lines. */
static inline tr_status parse_text(fixture *f, const char *script, tr_statements *out)
{
    tr_parameters parameters = {0};
    tr_name_map_set(&f->pool, &parameters.values, "given", "value");
    tr_name_map_set(&f->pool, &parameters.values, "lines", "x,\n\ny");
    return tr_parse_script(&f->task, &f->pool, "test.pig", script, strlen(script), &parameters,
                           out);
}

static inline void check_scripts(fixture *f, const syntax_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tr_statements statements;
        assert_ok(f, parse_text(f, cases[i].script, &statements));
        assert_string_equal(spell_statements(&f->pool, statements), cases[i].expected);
    }
}

static inline void check_errors(fixture *f, const syntax_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tr_statements statements;
        if (parse_text(f, cases[i].script, &statements) != TR_FAILED)
            fail_msg("no error in: %s", cases[i].script);
        const tr_error *error = &f->task.error;
        assert_string_equal(error->position.file, "test.pig");
        const char *report = tr_pool_printf(&f->pool, "%u:%u: %s", error->position.line,
                                            error->position.column, error->message);
        if (strncmp(report, cases[i].expected, strlen(cases[i].expected)) != 0)
            fail_msg("%s\nexpected: %s\ngot: %s", cases[i].script, cases[i].expected, report);
    }
}

static inline const char *repeat(fixture *f, const char *piece, size_t count)
{
    tr_text text = {0};
    for (size_t i = 0; i < count; i++)
        tr_text_add(&f->pool, &text, piece, strlen(piece));
    return tr_text_get(&text);
}
