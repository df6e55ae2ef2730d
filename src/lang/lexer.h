/* Cuts a source into tokens, on demand. It never fails: the parser reports a token that it cannot
 * use. Keywords are ordinary names here, so that a script may use them for fields and aliases. */
#pragma once

#include "lang/source.h"

typedef enum tr_token_kind {
    TR_TOKEN_END,
    TR_TOKEN_NAME,     /* may hold `::` */
    TR_TOKEN_POSITION, /* $0 */
    TR_TOKEN_NUMBER,   /* with any letters that follow it */
    TR_TOKEN_STRING,   /* with its quotes and escapes */
    TR_TOKEN_SYMBOL,   /* an operator, a bracket, or any other character */
    TR_TOKEN_UNCLOSED, /* a string or comment that runs to the end */
} tr_token_kind;

typedef struct tr_token {
    tr_token_kind kind;
    bool starts_line;
    const char *text; /* in the source, so not zero-terminated */
    size_t length;
    tr_position position;
} tr_token;

/* Start with only `source` set. A copy reads on by itself, which is how to look ahead. */
typedef struct tr_lexer {
    const tr_source *source;
    size_t offset;
    tr_source_cursor cursor;
} tr_lexer;

tr_token tr_lexer_next(tr_lexer *lexer);

/* Whether the token is this symbol, or this keyword in any case. */
bool tr_token_is(const tr_token *token, const char *spelling);

/* `spellings` ends with NULL. */
bool tr_token_is_any(const tr_token *token, const char *const *spellings);

/* The token in words that fit after "found". */
const char *tr_token_describe(tr_pool *pool, const tr_token *token);
