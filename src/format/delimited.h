/* Lines of delimited text as batches, for PigStorage and TextLoader. A chunk is indexed once; a
 * field is located and parsed only when the plan asks for it, and only in the rows still wanted. */
#pragma once

#include "format/format.h"

typedef struct tr_delimited_style {
    char delimiter[5]; /* one byte or one UTF-8 character; a line feed for whole lines */
    size_t delimiter_length;
    bool empty_is_null;
} tr_delimited_style;

tr_status tr_delimited_read(tr_task *task, const tr_delimited_style *style,
                            const tr_scan_request *request, const tr_split *split);
