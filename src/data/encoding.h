/* Blocks: columns of one row count as compact bytes, for data that leaves memory for a while.
 * The layout is in docs/encoding.md, and may change with any version.
 *
 * A block does not hold its types, only a hash of them, so the reader must know them. Any bytes are
 * safe to decode: a block that is damaged, cut short or foreign is an error. */
#pragma once

#include "base/buffer.h"
#include "base/name_map.h"
#include "data/batch.h"

enum { TR_BLOCK_HEADER_BYTES = 32 };

typedef enum tr_block_codec {
    TR_BLOCK_PLAIN,
    TR_BLOCK_LZ4,
    TR_BLOCK_ZSTD,
} tr_block_codec;

/* The codec that `pig.tmpfilecompression` and its `.codec` ask for. */
tr_status tr_block_codec_choose(tr_task *task, const tr_name_map *properties, tr_block_codec *out);

/* Who reads a block. The reader must name the scope that the writer did. */
typedef enum tr_block_scope {
    /* Any process. Decoded values are valid, whatever the bytes were. */
    TR_BLOCK_PORTABLE,
    /* Only the process that wrote it. Dynamic values are copied as they are, which is much faster,
     * and only the checksum vouches for them and for the UTF-8 of chararrays. */
    TR_BLOCK_PRIVATE,
} tr_block_scope;

/* Appends one block, whose columns all have `row_count` rows. Leaves scratch as it found it, and on
 * failure `out` too. */
tr_status tr_block_encode(tr_task *task, const tr_vec *const *columns, uint32_t column_count,
                          uint32_t row_count, tr_block_scope scope, tr_block_codec codec,
                          tr_buffer *out);

typedef struct tr_block_size {
    uint64_t bytes; /* with the header */
    uint32_t row_count;
} tr_block_size;

/* Reads TR_BLOCK_HEADER_BYTES. `origin`, such as a path, starts any message. */
tr_status tr_block_measure(tr_task *task, const char *origin, const char *header,
                           tr_block_size *out);

/* What a reader expects of its blocks. */
typedef struct tr_block_source {
    const char *origin;
    const tr_type *const *types;
    uint32_t column_count;
    tr_block_scope scope;
} tr_block_source;

/* Checks the block that starts at `bytes`, and gives a batch in scratch that decodes each column
 * when it is asked for. `length` may reach past the block, and TR_PADDING_BYTES more must be
 * readable. The batch and its strings borrow the bytes, and the source's origin and types.
 *
 * A column is always decoded whole: call tr_batch_column before taking many selections of it. */
tr_status tr_block_open(tr_task *task, const tr_block_source *source, const char *bytes,
                        size_t length, tr_batch **out);
