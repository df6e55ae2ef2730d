/* Splits of CSV files as batches. A chunk is unquoted and indexed once; a field is parsed only
 * when the plan asks for it. A record belongs to the split in which its first line starts. */
#pragma once

#include "format/block_notes.h"
#include "format/csv_syntax.h"
#include "format/format.h"

typedef struct tr_csv_input {
    tr_csv_dialect dialect;
    bool skips_header;
    tr_block_notes *notes; /* only for a multi-line dialect */
} tr_csv_input;

tr_status tr_csv_read(tr_task *task, const tr_csv_input *input, const tr_scan_request *request,
                      tr_splits splits);
