/* The rules of CSV, a field at a time. They cover any text, however it is quoted.
 *
 * A field is quoted if only spaces stand before its first quote; in any other, quotes are text. A
 * quoted field ends at the first delimiter or line end that is outside quotes. In both kinds a
 * doubled quote stands for one.
 *
 * Text given to these functions is padded, ends with LF, and holds no CR. */
#pragma once

#include "format/text_index.h"

typedef struct tr_csv_dialect {
    char delimiter[5]; /* one byte or one UTF-8 character */
    size_t delimiter_length;
    bool is_multiline;           /* quoted fields may hold line breaks */
    bool drops_empty_last_field; /* as CSVLoader does, unless the field is quoted */
} tr_csv_dialect;

/* The records of a chunk, copied without their quoting. One byte follows each field. */
typedef struct tr_csv_records {
    char *text; /* as long as the chunk, and padded */
    tr_text_index index;
    size_t used_bytes; /* of the chunk; the rest is a record whose quote is still open */

    /* Without `is_multiline`: how many lines end within quotes, and the first such field. */
    uint32_t unclosed_count;
    const char *first_unclosed;
} tr_csv_records;

/* The caller gives `out` its text and its two arrays. */
void tr_csv_parse(const tr_csv_dialect *dialect, const char *text, size_t length,
                  tr_csv_records *out);

/* For text that starts within quotes: the length of the rest of that record, or 0 if it goes on. */
size_t tr_csv_rest_of_record(const tr_csv_dialect *dialect, const char *text, size_t length);

/* Whether the text ends within quotes, if it starts within them or not. */
void tr_csv_follow_quotes(const tr_csv_dialect *dialect, const char *text, size_t length,
                          bool is_quoted[2]);
