/* The syntax of macros: definitions, calls and IMPORT. A body stays text until it is called, since
 * an argument may be any part of a statement. */
#pragma once

#include "lang/parser.h"

/* What follows `DEFINE name`. */
tr_status tr_parse_macro(tr_parser *parser, tr_statement *statement);

/* Whether a call starts at the token in hand: `m(`, `a = m(` or `a, b`. */
bool tr_parser_at_macro_call(const tr_parser *parser);

tr_status tr_parse_macro_call(tr_parser *parser, tr_statement **out);

/* From its keyword on. */
tr_status tr_parse_import(tr_parser *parser, tr_statement *statement);
