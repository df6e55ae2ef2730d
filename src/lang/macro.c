#include "lang/macro.h"

#include "lang/literal.h"
#include "lang/operator.h"
#include "lang/scan.h"

static tr_status parse_names(tr_parser *parser, const char *what, tr_strings *out)
{
    do {
        const char *name;
        TR_TRY(tr_parser_take_name(parser, what, &name));
        TR_APPEND(parser->pool, out, name);
    } while (tr_parser_accept(parser, ","));
    return TR_OK;
}

tr_status tr_parse_macro(tr_parser *parser, tr_statement *statement)
{
    statement->kind = TR_STATEMENT_MACRO;
    tr_ast_macro *macro = &statement->macro;
    macro->name = statement->alias;
    statement->alias = NULL;
    TR_TRY(tr_parser_expect(parser, "("));
    if (!tr_parser_at(parser, ")"))
        TR_TRY(parse_names(parser, "a parameter name", &macro->arguments));
    TR_TRY(tr_parser_close_list(parser, ")"));
    TR_TRY(tr_parser_expect(parser, "RETURNS"));
    if (!tr_parser_accept(parser, "VOID"))
        TR_TRY(parse_names(parser, "an alias or void", &macro->results));
    if (!tr_parser_at(parser, "{"))
        return tr_parser_unexpected(parser, "'{'");

    const char *block = parser->token.text;
    bool is_closed;
    size_t length = tr_scan_block(block, &is_closed);
    if (!is_closed)
        return TR_PARSER_FAIL(parser, "the body of the macro '%s' is not closed", macro->name);
    macro->body = tr_pool_copy(parser->pool, block + 1, length - 2);
    macro->body_position = parser->token.position;
    macro->body_position.column++;
    tr_parser_skip_to(parser, block + length);
    parser->is_after_block = true;
    return TR_OK;
}

bool tr_parser_at_macro_call(const tr_parser *parser)
{
    if (parser->token.kind != TR_TOKEN_NAME)
        return false;
    if (!tr_parser_next_is(parser, "="))
        return tr_parser_next_is(parser, ",") ||
               (tr_parser_next_is(parser, "(") && !tr_parser_at_operator(parser));
    tr_parser ahead = *parser;
    tr_parser_advance(&ahead);
    tr_parser_advance(&ahead);
    return ahead.token.kind == TR_TOKEN_NAME && !tr_parser_at_operator(&ahead) &&
           tr_parser_next_is(&ahead, "(");
}

/* A string loses its quotes and the escapes of quotes. Its other escapes are read in the body. */
static const char *unquote(tr_pool *pool, const char *string)
{
    tr_text text = {0};
    for (const char *at = string + 1; at[1]; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        if (is_escaped && *at != '\'')
            tr_text_add(pool, &text, "\\", 1);
        tr_text_add(pool, &text, at, 1);
    }
    return tr_text_get(&text);
}

static tr_status parse_argument(tr_parser *parser, const char **out)
{
    bool is_negative = tr_parser_accept(parser, "-");
    tr_token_kind kind = parser->token.kind;
    bool is_word = kind == TR_TOKEN_NAME || kind == TR_TOKEN_POSITION || kind == TR_TOKEN_STRING;
    if (kind != TR_TOKEN_NUMBER && (is_negative || !is_word))
        return tr_parser_unexpected(parser, "an alias, a number or a string in single quotes");
    const char *text = tr_parser_take_text(parser);
    if (kind == TR_TOKEN_STRING)
        *out = unquote(parser->pool, text);
    else
        *out = is_negative ? tr_pool_printf(parser->pool, "-%s", text) : text;
    return TR_OK;
}

tr_status tr_parse_macro_call(tr_parser *parser, tr_statement **out)
{
    tr_ast_macro call = {0};
    if (!tr_parser_next_is(parser, "(")) {
        TR_TRY(parse_names(parser, "an alias", &call.results));
        TR_TRY(tr_parser_expect(parser, "="));
    }
    *out = tr_statement_new(parser, TR_STATEMENT_MACRO_CALL);
    TR_TRY(tr_parser_take_name(parser, "the name of a macro", &call.name));
    TR_TRY(tr_parser_expect(parser, "("));
    for (bool has_more = !tr_parser_at(parser, ")"); has_more;) {
        const char *argument;
        TR_TRY(parse_argument(parser, &argument));
        TR_APPEND(parser->pool, &call.arguments, argument);
        has_more = tr_parser_accept(parser, ",");
    }
    (*out)->macro = call;
    return tr_parser_close_list(parser, ")");
}

tr_status tr_parse_import(tr_parser *parser, tr_statement *statement)
{
    tr_parser_advance(parser);
    return tr_parse_string(parser, "a path in single quotes", &statement->path);
}
