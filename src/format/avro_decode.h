/* Encoded Avro values to vectors, a column at a time, from the places that avro_walk.h found.
 *
 * Values were written with one schema and are read with another, by the specification's rules of
 * resolution. The two are compared once for each vector, and only as far as the values lead, so
 * recursive schemas need no special care. */
#pragma once

#include "data/vec.h"
#include "format/avro_schema.h"

typedef struct tr_avro_decoder {
    tr_task *task;
    const char *path;       /* of the file, for errors */
    const char *field_name; /* likewise; NULL outside any record */
    bool is_merged; /* the reader's schema is from tr_avro_merge, and has its looser rules */
} tr_avro_decoder;

/* Where some well-formed values start. */
typedef struct tr_avro_places {
    const char *const *starts;
    uint32_t count;
} tr_avro_places;

/* `type` is what avro_to_pig.h makes of `reader`, or DYNAMIC. Strings borrow from the input. */
tr_status tr_avro_decode(tr_avro_decoder decoder, const tr_avro_schema *writer,
                         const tr_avro_schema *reader, const tr_type *type, tr_avro_places places,
                         const tr_vec **out);

/* The writer's field that a reader's field means, by its name or an alias; NULL if none. */
const tr_avro_member *tr_avro_source_of(const tr_avro_schema *writer, const tr_avro_member *field);

/* A reader's field in some records: from `source`, whose values are at `places`, or if that is NULL
 * from the field's default. */
tr_status tr_avro_decode_field(tr_avro_decoder decoder, const tr_avro_member *source,
                               const tr_avro_member *field, const tr_type *type,
                               tr_avro_places places, const tr_vec **out);
