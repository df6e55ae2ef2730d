/* The commands of Pig's shell, Grunt. Each is a name and words, and ends with its line or a
 * semicolon. */
#pragma once

#include "lang/parser.h"

/* Whether a command starts at `text`, as far as can be told without parsing. */
bool tr_scan_is_command(const char *text);

bool tr_parser_at_command(const tr_parser *parser);

/* A command, which becomes a COMMAND or a SET statement. */
tr_status tr_parse_command(tr_parser *parser, tr_statement **out);

/* EXPLAIN, from its keyword on. */
tr_status tr_parse_explain(tr_parser *parser, tr_statement *statement);
