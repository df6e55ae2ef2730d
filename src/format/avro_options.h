/* The constructor arguments of the built-in AvroStorage and of piggybank's. Files that they name
 * are read here. */
#pragma once

#include "format/avro_read.h"
#include "format/avro_to_pig.h"

/* Piggybank's `fieldN`: the type of one field of a schema that is otherwise derived. */
typedef struct tr_avro_field_option {
    uint32_t index;
    json_t *type; /* NULL for the derived type without null */
} tr_avro_field_option;

typedef struct tr_avro_options {
    tr_avro_dialect dialect;
    tr_avro_source given; /* a schema in place of the files' or the derived one */

    /* For loading. */
    bool merges_schemas;
    bool ignores_bad_files;

    /* For storing. */
    bool skips_schema_check;
    bool is_nullable;
    const char *record_name;
    const char *namespace;
    TR_LIST(tr_avro_field_option) fields;
} tr_avro_options;

tr_status tr_avro_builtin_options(tr_task *task, const tr_format_setup *setup,
                                  tr_avro_options *out);

tr_status tr_avro_piggybank_options(tr_task *task, const tr_format_setup *setup,
                                    tr_avro_options *out);
