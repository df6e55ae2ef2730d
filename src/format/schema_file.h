/* .pig_schema, the JSON file in which Pig keeps a schema beside the data, and .pig_header. */
#pragma once

#include "format/format.h"

/* For a loader's `configure`: the schema that is beside its input, or that a waiting STORE will put
 * there. Untyped parts are bytearrays, as after AS. If there is none that can be read, that is an
 * error if `is_required`, and otherwise gives NULL. */
tr_status tr_schema_file_find(tr_task *task, const tr_format_setup *setup, bool is_required,
                              const tr_type **out);

/* For a storer's `configure`: adds both side files, unless the relation has no schema. The header
 * has the fields' names with `delimiter` between them. */
tr_status tr_schema_file_add(tr_task *task, const tr_format_setup *setup, tr_bytes delimiter,
                             tr_format_use *use);
