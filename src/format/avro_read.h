/* Reads a split of an Avro file. A few blocks at a time are decompressed and walked, to find where
 * the wanted fields start. A field is decoded only when, and for the rows that, the plan asks. */
#pragma once

#include "format/avro_schema.h"
#include "format/format.h"

/* A schema and its JSON. */
typedef struct tr_avro_source {
    const tr_avro_schema *schema;
    const char *text; /* NULL for a merged schema */
} tr_avro_source;

typedef struct tr_avro_loader {
    tr_avro_source reader; /* what every file is read as; none if there was no file */
    const tr_type *type;   /* what avro_to_pig.h makes of it */
    bool is_merged;
    bool ignores_bad_files;
} tr_avro_loader;

tr_status tr_avro_read_split(tr_task *task, const tr_avro_loader *loader,
                             const tr_scan_request *request, const tr_split *split);

/* The schema in a file's header. If its text is that of `known`, it is not parsed again.
 * With `ignores_damage`, a damaged header gives no schema rather than an error. */
tr_status tr_avro_read_schema(tr_task *task, tr_pool *pool, const tr_file_entry *entry,
                              tr_avro_source known, bool ignores_damage, tr_avro_source *out);
