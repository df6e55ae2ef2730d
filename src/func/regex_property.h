/* The names that Java accepts in \p{...}. */
#pragma once

#include "func/regex_reader.h"

/* What to write between PCRE2's square brackets for that name, under the reader's flags.
 * NULL if the name is unknown. */
const char *tr_regex_property(const tr_regex_reader *reader, const char *name);
