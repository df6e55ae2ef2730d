/* The Pig schema that loading gives for an Avro schema. Logical types count as their underlying
 * types, since Pig's Avro library is older than they are. */
#pragma once

#include "data/type.h"
#include "format/avro_schema.h"

/* Where the two AvroStorage classes differ. */
typedef struct tr_avro_dialect {
    bool is_piggybank;
    bool allows_recursion;      /* when loading */
    bool renames_double_colons; /* when storing */
} tr_avro_dialect;

/* A tuple: of a record's fields, or of any other value alone. */
tr_status tr_avro_to_pig(tr_task *task, tr_pool *pool, tr_avro_dialect dialect,
                         const tr_avro_schema *schema, const tr_type **out);

/* For a kind up to TR_AVRO_ENUM. */
const tr_type *tr_avro_flat_type(tr_avro_kind kind);
