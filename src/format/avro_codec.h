/* The compression of one block of an Avro file. Blocks are small and independent, so each is done
 * in one call, on any thread. */
#pragma once

#include "format/format.h"

/* Keeps every length within a block in 31 bits. */
#define TR_AVRO_MAX_BLOCK_BYTES ((size_t)INT32_MAX)

typedef struct tr_avro_codec {
    const char *name;

    /* Appends to `out`. `level` is deflate's, from 1 to 9. */
    tr_status (*compress)(tr_task *task, tr_bytes plain, int level, tr_buffer *out);

    /* Appends to `out`. Gives TR_FAILED, without a message, if the block is damaged or too large.
     */
    tr_status (*expand)(tr_bytes packed, tr_buffer *out);
} tr_avro_codec;

/* NULL if there is none of that name. */
const tr_avro_codec *tr_avro_codec_named(const char *name);

#define TR_AVRO_CODEC_NAMES "null, deflate, snappy, bzip2, xz and zstandard"
