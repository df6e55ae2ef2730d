#include "lang/statement.h"

#include "lang/command.h"
#include "lang/expression.h"
#include "lang/literal.h"
#include "lang/macro.h"
#include "lang/operator.h"

/* Reads a statement from its keyword on. */
typedef tr_status statement_rule(tr_parser *parser, tr_statement *statement);

typedef struct statement_syntax {
    const char *keyword;
    statement_rule *parse; /* NULL if it is not supported */
    tr_statement_kind kind;
    bool ends_with_line; /* it is a Grunt command, which needs no semicolon */
} statement_syntax;

static bool at_statement_end(const tr_parser *parser)
{
    return parser->token.kind == TR_TOKEN_END || tr_parser_at(parser, ";");
}

static bool at_command_end(const tr_parser *parser)
{
    return at_statement_end(parser) || parser->token.starts_line;
}

static tr_status parse_branch(tr_parser *parser, bool is_first, tr_ast_branch *out)
{
    *out = (tr_ast_branch){.position = parser->token.position};
    TR_TRY(tr_parser_take_name(parser, "an alias", &out->alias));
    if (tr_parser_accept(parser, "IF"))
        return tr_parse_scalar(parser, &out->condition);
    if (is_first || !tr_parser_accept(parser, "OTHERWISE"))
        return tr_parser_unexpected(parser, is_first ? "IF" : "IF or OTHERWISE");
    out->takes_nulls = tr_parser_accept(parser, "ALL");
    return TR_OK;
}

static tr_status parse_split(tr_parser *parser, tr_statement *statement)
{
    tr_parser_advance(parser);
    TR_TRY(tr_parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "INTO"));
    tr_ast_branch branch;
    do {
        TR_TRY(parse_branch(parser, statement->branches.count == 0, &branch));
        TR_APPEND(parser->pool, &statement->branches, branch);
    } while (branch.condition && tr_parser_accept(parser, ","));
    return TR_OK;
}

static tr_status parse_assert(tr_parser *parser, tr_statement *statement)
{
    tr_parser_advance(parser);
    TR_TRY(tr_parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "BY"));
    TR_TRY(tr_parse_scalar(parser, &statement->value));
    if (!tr_parser_accept(parser, ","))
        return TR_OK;
    return tr_parse_string(parser, "a message in single quotes", &statement->text);
}

static tr_status parse_define(tr_parser *parser, tr_statement *statement)
{
    tr_parser_advance(parser);
    TR_TRY(tr_parser_take_name(parser, "a name for the function", &statement->alias));
    if (tr_parser_at(parser, "("))
        return tr_parse_macro(parser, statement);
    if (tr_parser_at(parser, "`"))
        return tr_parser_refuse(parser, "DEFINE of a command in back-ticks");
    return tr_parse_function(parser, &statement->using);
}

/* DUMP and DESCRIBE. Without an alias they mean the previous relation. */
static tr_status parse_inspection(tr_parser *parser, tr_statement *statement)
{
    tr_parser_advance(parser);
    if (!at_command_end(parser))
        return tr_parse_input(parser, statement);
    tr_ast_input previous = {.position = statement->position, .alias = "@"};
    TR_APPEND(parser->pool, &statement->inputs, previous);
    return TR_OK;
}

static const statement_syntax *find_statement(const tr_token *keyword)
{
    static const statement_syntax statements[] = {
        {"SPLIT", parse_split, TR_STATEMENT_SPLIT, false},
        {"ASSERT", parse_assert, TR_STATEMENT_ASSERT, false},
        {"DEFINE", parse_define, TR_STATEMENT_DEFINE, false},
        {"DUMP", parse_inspection, TR_STATEMENT_DUMP, true},
        {"DESCRIBE", parse_inspection, TR_STATEMENT_DESCRIBE, true},
        {"EXPLAIN", tr_parse_explain, TR_STATEMENT_EXPLAIN, true},
        {"IMPORT", tr_parse_import, TR_STATEMENT_IMPORT, false},
        {.keyword = "ILLUSTRATE"},
        {.keyword = "SQL"},
    };
    for (size_t i = 0; i < TR_LENGTH(statements); i++) {
        if (tr_token_is(keyword, statements[i].keyword))
            return &statements[i];
    }
    return NULL;
}

/* What follows `alias =`. */
static tr_status parse_definition(tr_parser *parser, tr_statement **out)
{
    if (tr_parser_at_operator(parser))
        return tr_parse_operator(parser, out);

    tr_token start = parser->token;
    *out = tr_statement_new(parser, TR_STATEMENT_ALIAS);
    bool is_alias = start.kind == TR_TOKEN_NAME || tr_token_is(&start, "@");
    if (is_alias)
        TR_TRY(tr_parse_input(parser, *out));
    if (is_alias && at_command_end(parser))
        return TR_OK;
    /* More after the name means that it is a misspelt operator. */
    return TR_FAIL_AT(parser->task, start.position,
                      "expected an operator such as LOAD, FILTER or FOREACH, found %s",
                      tr_token_describe(parser->pool, &start));
}

static tr_status parse_assignment(tr_parser *parser, tr_statement **out)
{
    /* `=> ...` defines only the previous relation. */
    const char *alias = tr_parser_at(parser, "=>") ? "@" : tr_parser_take_text(parser);
    tr_parser_advance(parser);
    TR_TRY(parse_definition(parser, out));
    (*out)->alias = alias;
    return TR_OK;
}

static tr_status parse_keyword_statement(tr_parser *parser, const statement_syntax *syntax,
                                         tr_statement **out)
{
    if (!syntax->parse)
        return tr_parser_refuse(parser, syntax->keyword);
    *out = tr_statement_new(parser, syntax->kind);
    return syntax->parse(parser, *out);
}

tr_status tr_parse_statement(tr_parser *parser, tr_statement **out)
{
    const tr_token *token = &parser->token;
    bool is_assignment = tr_token_is(token, "=>") ||
                         (token->kind == TR_TOKEN_NAME && tr_parser_next_is(parser, "="));
    const statement_syntax *syntax = is_assignment ? NULL : find_statement(token);
    bool ends_with_line = syntax && syntax->ends_with_line;

    if (syntax) {
        TR_TRY(parse_keyword_statement(parser, syntax, out));
    } else if (tr_parser_at_macro_call(parser)) {
        TR_TRY(tr_parse_macro_call(parser, out));
    } else if (is_assignment) {
        TR_TRY(parse_assignment(parser, out));
    } else if (tr_parser_at_operator(parser)) {
        TR_TRY(tr_parse_operator(parser, out));
    } else if (tr_parser_at_command(parser)) {
        TR_TRY(tr_parse_command(parser, out));
        ends_with_line = true;
    } else {
        return tr_parser_unexpected(parser, "'alias = ...' or a statement such as STORE or DUMP");
    }

    if (at_statement_end(parser) || (ends_with_line && token->starts_line) ||
        parser->is_after_block)
        return TR_OK;
    return tr_parser_unexpected(parser, "';'");
}
