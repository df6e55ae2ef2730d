/* Rows as lines of JSON, spelled as Pig's JsonStorage and its Jackson library spell them. */
#pragma once

#include "base/buffer.h"
#include "data/vec.h"

/* Appends an object for each tuple, whose keys are the names in `schema`. */
tr_status tr_json_encode_lines(tr_task *task, const tr_vec *tuples, const tr_type *schema,
                               tr_buffer *out);
