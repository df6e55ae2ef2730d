/* Tells whether a split of multi-line CSV starts within quotes, so that one file can be read by
 * many threads.
 *
 * It follows the text before the split under both assumptions, a block at a time and backwards,
 * until the two agree or the file starts. That is exact. Most files agree within a few lines; for
 * the others, the blocks' notes keep the total work linear. */
#pragma once

#include "format/block_notes.h"
#include "format/csv_syntax.h"
#include "format/format.h"

/* For the first line that starts in the split. */
tr_status tr_csv_starts_in_quotes(tr_task *task, const tr_csv_dialect *dialect,
                                  tr_block_note *notes, const tr_split *split, bool *out);
