/* What the parts of the recursive-descent parser share: the token in hand, and ways to look at it,
 * take it or complain about it. No part ever backs up. */
#pragma once

#include "lang/ast.h"
#include "lang/lexer.h"

/* Bounds the recursion of the parser, and of all that later walks its trees. */
enum { TR_MAX_NESTING = 1000 };

typedef struct tr_parser {
    tr_task *task;
    tr_pool *pool;
    tr_token token;        /* the first that is not yet taken */
    tr_lexer lexer;        /* just past `token` */
    const char *taken_end; /* of the last token taken */
    uint32_t depth;
    bool is_after_block; /* the last token taken closed a FOREACH block or a macro */
} tr_parser;

void tr_parser_advance(tr_parser *parser);

/* Takes all the text up to `end`, which is not before the end of the token in hand. */
void tr_parser_skip_to(tr_parser *parser, const char *end);

/* The token `distance` places after the one in hand. */
tr_token tr_parser_peek(const tr_parser *parser, uint32_t distance);

/* A spelling is a symbol, or a keyword in capitals. */
bool tr_parser_at(const tr_parser *parser, const char *spelling);
bool tr_parser_next_is(const tr_parser *parser, const char *spelling);

/* Takes the token if it has this spelling. */
bool tr_parser_accept(tr_parser *parser, const char *spelling);
tr_status tr_parser_expect(tr_parser *parser, const char *spelling);

/* Takes the bracket that ends a list with commas. */
tr_status tr_parser_close_list(tr_parser *parser, const char *bracket);

/* Takes any token, and gives its text. */
const char *tr_parser_take_text(tr_parser *parser);

/* Takes a name; `what` says what it is for, as in "an alias". */
tr_status tr_parser_take_name(tr_parser *parser, const char *what, const char **out);

/* Every recursive rule calls these around itself. After a failure the depth no longer matters. */
tr_status tr_parser_descend(tr_parser *parser);
void tr_parser_ascend(tr_parser *parser);

/* Fails at the token in hand. */
#define TR_PARSER_FAIL(parser, ...) \
    TR_FAIL_AT((parser)->task, (parser)->token.position, __VA_ARGS__)

TR_INLINE tr_status tr_parser_unexpected(tr_parser *parser, const char *expected)
{
    return TR_PARSER_FAIL(parser, "expected %s, found %s", expected,
                          tr_token_describe(parser->pool, &parser->token));
}

/* For Pig Latin that Trotter knows, but does not run. */
TR_INLINE tr_status tr_parser_refuse(tr_parser *parser, const char *feature)
{
    return TR_PARSER_FAIL(parser, "%s is not supported yet", feature);
}
