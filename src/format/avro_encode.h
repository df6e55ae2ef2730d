/* Pig values to Avro's binary form, by a given schema. Fields go by position. Casts, checks and the
 * choice of a union's branch are done a column at a time; avro_emit.h then writes the rows. */
#pragma once

#include "base/buffer.h"
#include "data/vec.h"
#include "format/avro_schema.h"

/* Appends one value for each row. Types that cannot fit the schema fail even without rows. */
tr_status tr_avro_encode(tr_task *task, const tr_avro_schema *schema, const tr_vec *values,
                         tr_buffer *out);
