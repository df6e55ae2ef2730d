/* Lines of delimited text as batches, for PigStorage and TextLoader. A chunk is indexed once; a
 * field is located and parsed only when the plan asks for it, and only in the rows still wanted. */
#pragma once

#include "format/format.h"

/* What an extra first field tells of a row's file. */
typedef enum tr_source_tag { TR_TAG_NONE, TR_TAG_FILE_NAME, TR_TAG_PATH } tr_source_tag;

typedef struct tr_delimited_style {
    char delimiter[5]; /* one byte or one UTF-8 character; a line feed for whole lines */
    size_t delimiter_length;
    bool empty_is_null;
    bool is_whole_line;
    bool skips_header;
    tr_source_tag tag;
    const tr_name_map *properties; /* if set, they may say what ends a record */
} tr_delimited_style;

/* From a constructor's argument: one character, or an escape. */
tr_status tr_delimited_set_delimiter(tr_task *task, const char *format_name, const char *text,
                                     tr_delimited_style *style);

tr_status tr_delimited_read(tr_task *task, const tr_delimited_style *style,
                            const tr_scan_request *request, tr_splits splits);
