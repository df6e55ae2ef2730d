#include "lang/parser.h"

void tr_parser_advance(tr_parser *parser)
{
    parser->taken_end = tr_text_get(&parser->lexer.source->text) + parser->lexer.offset;
    parser->token = tr_lexer_next(&parser->lexer);
    parser->is_after_block = false;
}

void tr_parser_skip_to(tr_parser *parser, const char *end)
{
    parser->lexer.offset = (size_t)(end - tr_text_get(&parser->lexer.source->text));
    tr_parser_advance(parser);
}

tr_token tr_parser_peek(const tr_parser *parser, uint32_t distance)
{
    tr_lexer ahead = parser->lexer;
    tr_token token = parser->token;
    for (uint32_t i = 0; i < distance; i++)
        token = tr_lexer_next(&ahead);
    return token;
}

bool tr_parser_at(const tr_parser *parser, const char *spelling)
{
    return tr_token_is(&parser->token, spelling);
}

bool tr_parser_next_is(const tr_parser *parser, const char *spelling)
{
    tr_token next = tr_parser_peek(parser, 1);
    return tr_token_is(&next, spelling);
}

bool tr_parser_accept(tr_parser *parser, const char *spelling)
{
    bool is_there = tr_parser_at(parser, spelling);
    if (is_there)
        tr_parser_advance(parser);
    return is_there;
}

tr_status tr_parser_expect(tr_parser *parser, const char *spelling)
{
    if (tr_parser_accept(parser, spelling))
        return TR_OK;
    if (tr_is_letter(*spelling))
        return tr_parser_unexpected(parser, spelling);
    return tr_parser_unexpected(parser, tr_pool_printf(parser->pool, "'%s'", spelling));
}

tr_status tr_parser_close_list(tr_parser *parser, const char *bracket)
{
    if (tr_parser_accept(parser, bracket))
        return TR_OK;
    return tr_parser_unexpected(parser, tr_pool_printf(parser->pool, "',' or '%s'", bracket));
}

const char *tr_parser_take_text(tr_parser *parser)
{
    const char *text = tr_pool_copy(parser->pool, parser->token.text, parser->token.length);
    tr_parser_advance(parser);
    return text;
}

tr_status tr_parser_take_name(tr_parser *parser, const char *what, const char **out)
{
    if (parser->token.kind != TR_TOKEN_NAME)
        return tr_parser_unexpected(parser, what);
    *out = tr_parser_take_text(parser);
    return TR_OK;
}

tr_status tr_parser_descend(tr_parser *parser)
{
    if (parser->depth++ > TR_MAX_NESTING)
        return TR_PARSER_FAIL(parser, "this is nested more than %d levels deep", TR_MAX_NESTING);
    return TR_OK;
}

void tr_parser_ascend(tr_parser *parser)
{
    parser->depth--;
}
