/* Writing InterStorage: a block for each batch, of which small ones are merged before they go into
 * the file. */
#pragma once

#include "format/inter_storage_file.h"

typedef struct tr_inter_storer {
    tr_inter_layout layout;
    tr_block_source blocks;
    tr_block_codec codec;
} tr_inter_storer;

/* The `write` and `frame` of the format, whose settings are a tr_inter_storer. */
tr_status tr_inter_write(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out);
tr_status tr_inter_frame(tr_task *task, const void *settings, tr_bytes piece, uint64_t row_count,
                         tr_buffer *out);
