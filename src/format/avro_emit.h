/* The last step of encoding: columns that already have the schema's types become Avro's rows.
 * Nothing here can fail; avro_encode.h makes the columns and checks them. */
#pragma once

#include "data/vec.h"

typedef enum tr_avro_form {
    TR_AVRO_EMIT_NOTHING,
    TR_AVRO_EMIT_BOOLEAN,
    TR_AVRO_EMIT_INT,
    TR_AVRO_EMIT_LONG,
    TR_AVRO_EMIT_FLOAT,
    TR_AVRO_EMIT_DOUBLE,
    TR_AVRO_EMIT_STRING,
    TR_AVRO_EMIT_RAW, /* strings without their length */
    TR_AVRO_EMIT_RECORD,
    TR_AVRO_EMIT_LIST, /* a map is a list of records of key and value */
} tr_avro_form;

typedef struct tr_avro_column {
    tr_avro_form form;
    int32_t branch;       /* of the union, written before each value; or -1 */
    int32_t null_branch;  /* written for each null */
    uint32_t child_count; /* a record's fields, or a list's one element */
    const uint8_t *nulls;
    const void *values; /* as in a vector; for a list, the offsets of its elements */
    const struct tr_avro_column *children;
} tr_avro_column;

/* Appends some rows at `to`, and returns their end. May overwrite TR_PADDING_BYTES beyond it. */
char *tr_avro_emit(const tr_avro_column *column, uint32_t first, uint32_t end, char *to);
