/* Whole statements: assignments, SPLIT, and commands such as DUMP and SET. */
#pragma once

#include "lang/parser.h"

/* One statement, up to but without its semicolon. */
tr_status tr_parse_statement(tr_parser *parser, tr_statement **out);
