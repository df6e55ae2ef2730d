/* Patterns that need no regex engine: plain text, perhaps with `.*` before or after it. */
#pragma once

#include "base/pool.h"
#include "data/str.h"

typedef struct tr_regex_literal {
    tr_str text;
    bool has_open_start;
    bool has_open_end;
} tr_regex_literal;

/* False if the pattern is anything else. */
bool tr_regex_literal_parse(tr_pool *pool, const tr_str *pattern, tr_regex_literal *out);

/* Whether the pattern matches all of `subject`. */
bool tr_regex_literal_matches(const tr_regex_literal *literal, const tr_str *subject);
