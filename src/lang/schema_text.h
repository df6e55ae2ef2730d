/* A schema that is given as a string, as the arguments of loaders and storers give it. */
#pragma once

#include "base/task.h"
#include "data/type.h"

/* Parses fields between commas, such as `id:int, tags:{(tag:chararray)}`, into a tuple type.
 * Parentheses around them make one field that is a tuple, as in Pig. An error quotes the text, and
 * lies at the task's position. */
tr_status tr_parse_schema_text(tr_task *task, tr_pool *pool, const char *text, const tr_type **out);
