/* The Avro schema that storing derives from a relation's, when none is given. */
#pragma once

#include "format/avro_options.h"

/* `tuple` is the relation's schema. The JSON lives as long as the pool. */
tr_status tr_avro_from_pig(tr_task *task, tr_pool *pool, const tr_avro_options *options,
                           const tr_type *tuple, json_t **out);
