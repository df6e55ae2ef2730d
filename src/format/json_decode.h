/* JSON values to vectors, a column at a time. A value that does not fit its type becomes null,
 * with a warning, and disturbs no other. */
#pragma once

#include "data/vec.h"
#include "format/json_record.h"

/* One field of the selected records. */
tr_status tr_json_decode_field(tr_task *task, tr_json_records records, uint32_t field, tr_sel sel,
                               const tr_vec **out);
