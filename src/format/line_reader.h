/* Reads a split of a plain or compressed text file as chunks of whole lines. A line belongs to the
 * split in which it starts. Lines end at LF, CR or CRLF, as in Hadoop; a byte order mark is
 * dropped. */
#pragma once

#include "format/format.h"
#include "fs/byte_stream.h"

#define TR_MAX_LINE_BYTES (1024 * TR_MIB)

typedef struct tr_line_reader {
    tr_byte_stream stream;
    uint64_t split_end;
    size_t read_bytes;
    tr_bytes record_end; /* empty for the usual line ends */
    tr_buffer buffer;
    uint64_t buffer_offset; /* of the buffer's first byte, in the file */
    size_t taken;           /* bytes at the front of the buffer that were handed out */
} tr_line_reader;

/* Padded text that ends with a line break, which is added where a file's last line has none. The
 * caller may change it. Empty after the last line. */
typedef struct tr_lines {
    char *text;
    size_t length;
} tr_lines;

/* With a `record_end`, it reads records that end with that, and adds nothing to the last. If that
 * is longer than a byte, a file's first split has all its records. */
tr_line_reader tr_line_reader_make(tr_budget *budget, size_t read_bytes, tr_bytes record_end);

/* Starts on a split, also after another. */
tr_status tr_line_reader_open(tr_task *task, const tr_split *split, tr_line_reader *reader);

/* The lines start at `buffer_offset`, and live until the next call. */
tr_status tr_line_reader_next(tr_task *task, tr_line_reader *reader, tr_lines *out);

void tr_line_reader_close(tr_line_reader *reader);

/* Turns every CR and CRLF into LF. */
void tr_lines_drop_carriage_returns(tr_lines *lines);
