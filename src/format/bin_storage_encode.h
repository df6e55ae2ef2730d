/* Rows as BinStorage's records, byte for byte as Pig writes them. */
#pragma once

#include "base/buffer.h"
#include "data/vec.h"

/* Appends a record for each tuple or row. */
tr_status tr_bin_encode_records(tr_task *task, const tr_vec *rows, tr_buffer *out);
