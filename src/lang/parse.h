/* From a script's text to its statements: parameter substitution, then parsing. */
#pragma once

#include "base/name_map.h"
#include "lang/ast.h"

/* `parameters` maps names to strings, and is not changed. Positions name `file`, and count in the
 * text as written, before substitution. The statements live in `pool`. */
tr_status tr_parse_script(tr_task *task, tr_pool *pool, const char *file, const char *text,
                          size_t length, const tr_name_map *parameters, tr_statements *out);
