/* Translates the parts of a Java pattern that match one character. Each function gives a PCRE2
 * pattern that a quantifier may follow. */
#pragma once

#include "func/regex_reader.h"

const char *tr_regex_translate_character(tr_regex_reader *reader, uint32_t code_point);

/* After the opening square bracket. */
const char *tr_regex_translate_class(tr_regex_reader *reader);

/* After a backslash and `symbol`: a class such as \d or \p{L}, or else a single character. */
const char *tr_regex_translate_escape(tr_regex_reader *reader, uint32_t symbol);
