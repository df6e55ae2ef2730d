/* Translates a pattern from the dialect of Java 21 to that of PCRE2.
 *
 * The whole pattern is parsed and written anew, so nothing reaches PCRE2 that it would read in its
 * own way. Flags are applied here and do not appear in the result. */
#pragma once

#include "func/regex_reader.h"

/* Two conditions are left to callouts. This number asks for the end of the previous match. Any
 * other asks that the text just passed equal the group of that number but for ASCII case. */
enum { TR_CALLOUT_PREVIOUS_END = 0 };

typedef struct tr_regex_translation {
    const char *pattern;
    tr_strings group_names; /* from group 1 on; NULL for a group without a name */
    bool has_callouts;
    tr_regex_problem problem;
} tr_regex_translation;

/* With `for_ascii`, the result is simpler but right only for ASCII text. */
tr_regex_translation tr_regex_translate(tr_pool *pool, const tr_str *pattern, bool for_ascii);

/* The number of the group with that name, or 0. */
uint32_t tr_regex_group_number(tr_strings group_names, const char *name, size_t length);
