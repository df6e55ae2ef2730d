/* Rows as CSV. A field is quoted only if it holds the delimiter, a quote, or, in a multi-line
 * dialect, a line break. */
#pragma once

#include "format/csv_syntax.h"
#include "format/format.h"

/* What becomes of line breaks, both within fields and after rows. */
typedef enum tr_csv_breaks { TR_CSV_UNCHANGED, TR_CSV_UNIX, TR_CSV_WINDOWS } tr_csv_breaks;

tr_status tr_csv_write(tr_task *task, const tr_csv_dialect *dialect, tr_csv_breaks breaks,
                       const tr_vec *rows, tr_buffer *out);
