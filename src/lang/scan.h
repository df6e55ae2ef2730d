/* The extent of words, numbers, comments and strings in zero-terminated script text. Parameter
 * substitution, the lexer and the literals must agree on these. */
#pragma once

#include "base/compiler.h"

#define TR_BLANKS " \t\f"
#define TR_LINE_BREAKS "\r\n"

TR_INLINE bool tr_is_word_start(char c)
{
    return tr_is_letter(c) || c == '_';
}

/* The length of the run of letters, digits and underscores at `text`. */
size_t tr_scan_word(const char *text);

size_t tr_scan_digits(const char *text);

/* The length of the digits, fraction and exponent at `text`. */
size_t tr_scan_number(const char *text);

/* Whether the word at `text` is `keyword`, in any case. */
bool tr_scan_is_keyword(const char *text, const char *keyword);

/* The length of the comment at `text`, or 0 if none starts there. A comment that is not closed
 * takes the rest of the text. */
size_t tr_scan_comment(const char *text, bool *is_closed);

/* The length, with both quotes, of the string at `text`; likewise if it is not closed. */
size_t tr_scan_string(const char *text, bool *is_closed);

/* The length of the white space and comments at `text`. */
size_t tr_scan_space(const char *text);

/* The length, with both braces, of the block at `text`; likewise if it is not closed. */
size_t tr_scan_block(const char *text, bool *is_closed);

/* The length of a command's word, or 0 at the command's end. Blanks and semicolons in quotes belong
 * to it. A comment starts only between words, so that a path may hold a glob. */
size_t tr_scan_argument(const char *text);
