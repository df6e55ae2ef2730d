/* Written types: the schema after AS, and the type of a cast. */
#pragma once

#include "lang/parser.h"

/* Whether `token` is a type all by itself, such as `int`. */
bool tr_token_is_simple_type(const tr_token *token);

/* Whether `word` and `next` are the start of `tuple(`, `bag{` or `map[`. */
bool tr_tokens_start_nested_type(const tr_token *word, const tr_token *next);

tr_status tr_parse_type(tr_parser *parser, const tr_type **out);

/* Reads an AS clause if there is one. `AS ()` says as little as none. */
tr_status tr_parse_as_clause(tr_parser *parser, tr_ast_schema *out);
