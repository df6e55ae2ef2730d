/* Schemas from files: which of a location's files gives the schema that all are read with. */
#pragma once

#include "format/avro_options.h"

/* From the header of one data file, or merged from all. No schema if no file has one. */
tr_status tr_avro_schema_of_data(tr_task *task, tr_pool *pool, const char *location,
                                 const tr_avro_options *options, tr_avro_source *out);

/* From a file of JSON. */
tr_status tr_avro_schema_of_text_file(tr_task *task, tr_pool *pool, const char *location,
                                      tr_avro_source *out);
