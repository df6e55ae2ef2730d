/* Avro's container file: a header with the schema and codec, then blocks of records. A random
 * marker follows the header and each block, so a split can find its first block by searching.
 *
 * To read: open, seek, any number of blocks; then close, also after a failure. */
#pragma once

#include "format/avro_codec.h"
#include "fs/input.h"

enum { TR_AVRO_MARKER_BYTES = 16 };

typedef struct tr_avro_file {
    const char *schema_text;
    const tr_avro_codec *codec;
    char marker[TR_AVRO_MARKER_BYTES];
    uint64_t place; /* of the next block */
    uint64_t end;   /* blocks from here on are another split's */

    tr_input input;
    size_t read_bytes;
    tr_buffer window; /* the file's bytes from `window_start` on */
    uint64_t window_start;
    bool is_damaged; /* the failure was in the file's content */
} tr_avro_file;

/* Reads the header. The schema's text is put in `pool`. */
tr_status tr_avro_file_open(tr_task *task, tr_pool *pool, const tr_file_entry *entry,
                            tr_avro_file *file);

/* Limits reading to the blocks whose preceding marker starts within a range. */
tr_status tr_avro_file_seek(tr_task *task, tr_avro_file *file, uint64_t start, uint64_t end,
                            size_t read_bytes);

TR_INLINE bool tr_avro_file_has_block(const tr_avro_file *file)
{
    return file->place < file->end;
}

/* Appends the next block's records to `out`, decompressed. The count is as declared. */
tr_status tr_avro_file_read_block(tr_task *task, tr_avro_file *file, tr_buffer *out,
                                  uint64_t *record_count);

/* Fails with a message that names the file, and the header or block that starts at `place`. */
tr_status tr_avro_file_fail(tr_task *task, tr_avro_file *file, uint64_t place, const char *damage);

void tr_avro_file_close(tr_avro_file *file);

/* What all blocks of a file being written share. */
typedef struct tr_avro_framing {
    const tr_avro_codec *codec;
    int level;
    char marker[TR_AVRO_MARKER_BYTES];
} tr_avro_framing;

/* Also chooses the marker. */
tr_status tr_avro_make_header(tr_task *task, tr_pool *pool, const char *schema_text,
                              tr_avro_framing *framing, tr_bytes *out);

tr_status tr_avro_write_block(tr_task *task, const tr_avro_framing *framing, tr_bytes records,
                              uint64_t record_count, tr_buffer *out);
