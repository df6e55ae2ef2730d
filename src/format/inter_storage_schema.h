/* A relation's type as bytes, with its names. Unlike Pig's notation, this keeps what tells a row
 * from a tuple, and dynamic values from bytes. */
#pragma once

#include "format/format.h"

void tr_inter_write_schema(tr_pool *pool, const tr_type *type, tr_text *out);

/* NULL if the bytes are not those of a tuple or row. */
const tr_type *tr_inter_read_schema(tr_pool *pool, tr_bytes bytes);
