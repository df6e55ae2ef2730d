/* The relational operators, at the top level, inline and in a FOREACH block. */
#pragma once

#include "lang/parser.h"

/* A statement that starts at the token in hand. */
tr_statement *tr_statement_new(tr_parser *parser, tr_statement_kind kind);

/* Whether an operator starts here, rather than an alias that is spelled like one. */
bool tr_parser_at_operator(const tr_parser *parser);

/* An operator with any PARALLEL clause, or one in parentheses. */
tr_status tr_parse_operator(tr_parser *parser, tr_statement **out);

/* Adds an input: an alias, `@`, or an operator in parentheses. */
tr_status tr_parse_input(tr_parser *parser, tr_statement *statement);

/* A function's name, with any constructor arguments. */
tr_status tr_parse_function(tr_parser *parser, tr_ast_using *out);
