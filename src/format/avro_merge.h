/* One schema for files that have several, as piggybank's option `multiple_schemas` asks: records
 * get the fields of both, numbers widen, and a number or enum beside a string becomes a string. */
#pragma once

#include "format/avro_schema.h"

/* `path` names the file that `next` is from. */
tr_status tr_avro_merge(tr_task *task, tr_pool *pool, const tr_avro_schema *so_far,
                        const tr_avro_schema *next, const char *path, const tr_avro_schema **out);
