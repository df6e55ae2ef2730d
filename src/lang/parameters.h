/* Parameter substitution: $name, ${name}, %default and %declare. It works on text, before the
 * lexer, so a value may be any part of a statement, a name or a string. */
#pragma once

#include "base/name_map.h"
#include "base/task.h"
#include "lang/source.h"

/* Values may be built from values, so a few lines could otherwise ask for terabytes. */
#define TR_MAX_EXPANSION_BYTES (64 * TR_MIB)

/* `script` is zero-terminated, and its first byte lies at `start`. `given` maps names to the
 * strings that the caller sets; %declare overrides those, and %default does not. */
tr_status tr_substitute_parameters(tr_task *task, tr_pool *pool, const char *script,
                                   tr_position start, const tr_name_map *given, tr_source *out);
