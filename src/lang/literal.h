/* The values of number, string and position tokens. Each function takes the token in hand. */
#pragma once

#include "lang/parser.h"

/* A whole number too large for an int is a long, even without its L. */
tr_status tr_parse_number(tr_parser *parser, bool is_negative, const tr_vec **out);

/* The n of $n. */
tr_status tr_parse_position(tr_parser *parser, uint32_t *out);

/* A chararray. Like every string that this module gives, it is valid UTF-8. */
tr_status tr_parse_string_constant(tr_parser *parser, const tr_vec **out);

/* A path or a hint; `what` names it for messages. */
tr_status tr_parse_string(tr_parser *parser, const char *what, const char **out);

/* A constructor argument, which alone may span lines. */
tr_status tr_parse_option(tr_parser *parser, const char **out);
