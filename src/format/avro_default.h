/* A field's default, which a schema gives as JSON, in Avro's binary form. The decoder then reads it
 * like any other value. */
#pragma once

#include "format/avro_schema.h"

/* The encoding lies in scratch memory. It is NULL if `value` does not fit the schema. */
tr_status tr_avro_encode_default(tr_task *task, const tr_avro_schema *schema, const json_t *value,
                                 const char **out);
