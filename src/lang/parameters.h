/* Parameter substitution: $name, ${name}, %default and %declare. It works on text, before the
 * lexer, so a value may be any part of a statement, a name or a string. */
#pragma once

#include "base/name_map.h"
#include "base/task.h"
#include "lang/source.h"

/* Values may be built from values, so a few lines could otherwise ask for terabytes. */
#define TR_MAX_EXPANSION_BYTES (64 * TR_MIB)

/* The parameters of a script or a macro, and behind them those of its caller. */
typedef struct tr_parameters {
    tr_name_map values; /* to strings */
    const struct tr_parameters *outer;
} tr_parameters;

/* `script` is zero-terminated, and its first byte lies at `start`. %declare overrides the
 * parameters that are set, and %default does not. Definitions of macros are left as they are. */
tr_status tr_substitute_parameters(tr_task *task, tr_pool *pool, const char *script,
                                   tr_position start, tr_parameters *parameters, tr_source *out);

/* Sets a parameter from the NAME=VALUE of -param. Errors lie at the task's position. */
tr_status tr_parameters_assign(tr_task *task, tr_pool *pool, tr_parameters *parameters,
                               const char *assignment);

/* Sets those of a -param_file. */
tr_status tr_parameters_load(tr_task *task, tr_pool *pool, tr_parameters *parameters,
                             const char *path);
