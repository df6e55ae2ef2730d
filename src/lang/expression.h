/* Expressions. Unlike in Pig a condition is an expression like any other, so it may stand wherever
 * a value may, and `a ? b : c` needs no parentheses. */
#pragma once

#include "lang/parser.h"

/* The most operators from the root of an expression to a leaf. A chain such as a + b + c does not
 * make the parser recurse, so it may be longer than TR_MAX_NESTING. */
enum { TR_MAX_EXPRESSION_HEIGHT = 10000 };

tr_status tr_parse_expression(tr_parser *parser, const tr_ast **out);

/* An expression where no tuple could be meant, so that (1) is the number. */
tr_status tr_parse_scalar(tr_parser *parser, const tr_ast **out);

/* An expression, a star or a range. */
tr_status tr_parse_argument(tr_parser *parser, const tr_ast **out);

/* A name, a position, a star or a range. */
tr_status tr_parse_columns(tr_parser *parser, const tr_ast **out);

/* A name or a position, with any `.` and `#` after it. */
tr_status tr_parse_reference(tr_parser *parser, const tr_ast **out);

/* A function's name, with any package and outer class. */
tr_status tr_parse_function_name(tr_parser *parser, const char **out);

/* Whether the token is a name or a position. */
bool tr_token_is_column(const tr_token *token);
