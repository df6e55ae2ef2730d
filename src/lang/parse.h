/* From a script's text to its statements: parameter substitution, then parsing. Macros are expanded
 * later; see expand.h. */
#pragma once

#include "lang/ast.h"
#include "lang/parameters.h"

/* Positions name `file`, and count in the text as written, before substitution. What the script
 * declares is added to `parameters`. */
tr_status tr_prepare_source(tr_task *task, tr_pool *pool, const char *file, const char *text,
                            size_t length, tr_parameters *parameters, tr_source *out);

/* The statements live in `pool`. */
tr_status tr_parse_source(tr_task *task, tr_pool *pool, const tr_source *source,
                          tr_statements *out);

/* Both steps. */
tr_status tr_parse_script(tr_task *task, tr_pool *pool, const char *file, const char *text,
                          size_t length, tr_parameters *parameters, tr_statements *out);
