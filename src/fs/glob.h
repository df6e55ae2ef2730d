/* The syntax of a LOAD location: a list with commas, `{a,b}`, `*`, `?`, `[a-z]`, `[^a]`, `[!a]`
 * and `\`. Nothing here touches a file. A bracket that is not closed stands for itself. */
#pragma once

#include "base/pool.h"

/* The entries of a list, without blanks around them. Commas in braces or brackets do not count. */
tr_strings tr_glob_split_list(tr_pool *pool, const char *list);

/* The patterns without braces that `pattern` stands for, in any order. False if there are too
 * many. */
bool tr_glob_expand_braces(tr_pool *pool, const char *pattern, tr_strings *out);

/* The one name that a segment of a pattern matches, or NULL if it has wildcards. */
const char *tr_glob_literal(tr_pool *pool, const char *segment);

/* Whether a name starts with `_` or `.`, as markers, logs and unfinished outputs do. */
TR_INLINE bool tr_name_is_hidden(const char *name)
{
    return name[0] == '_' || name[0] == '.';
}

/* Whether one segment without braces matches a name. No wildcard matches the start of a hidden
 * name. */
bool tr_glob_matches(const char *segment, const char *name);
