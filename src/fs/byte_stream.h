/* The bytes of a file from front to back, decompressed if its name has a codec's ending. Errors,
 * also for a compressed file that is damaged or cut short, name the file. */
#pragma once

#include "fs/decoder.h"
#include "fs/input.h"

typedef struct tr_byte_stream {
    tr_input input;
    uint64_t offset;     /* of the next byte to be read from the file */
    tr_decoder *decoder; /* NULL for a plain file */
    bool is_at_end;      /* a compressed stream may learn this only from a read that adds nothing */
    tr_buffer compressed;
    size_t compressed_taken;
} tr_byte_stream;

/* `offset` is 0 for a compressed file. The stream must be closed even if this fails. */
tr_status tr_byte_stream_open(tr_task *task, const tr_file_entry *file, uint64_t offset,
                              tr_byte_stream *out);

/* Likewise for a stream that is open or all zeros, whose memory is used again. */
tr_status tr_byte_stream_reopen(tr_task *task, const tr_file_entry *file, uint64_t offset,
                                tr_byte_stream *stream);

/* Appends the next `length` bytes to `out`, or fewer if the stream ends first. */
tr_status tr_byte_stream_read(tr_task *task, tr_byte_stream *stream, size_t length, tr_buffer *out);

void tr_byte_stream_close(tr_byte_stream *stream);

/* All of a small file, such as a schema, followed by a zero byte. */
tr_status tr_read_small_file(tr_task *task, tr_pool *pool, const char *path, const char **out,
                             size_t *length);
