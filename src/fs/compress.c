#include "fs/compress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

/* The libraries count in 32 bits. */
#define MAX_SLICE_BYTES (64 * TR_MIB)

/* Hadoop's readers hold 256 KB of a block, before and after decompression. */
#define HADOOP_BLOCK_BYTES (128 * TR_KIB)

enum { ISAL_LEVEL = 2, BZIP2_BLOCK_UNIT_BYTES = 100000, HADOOP_HEADER_BYTES = 8 };

/* Part of the input, and room enough for any codec's result. `out_length` becomes its size. */
typedef struct slice {
    const char *bytes;
    size_t length;
    char *out;
    size_t out_length;
} slice;

static void put_big_endian(size_t value, char *out)
{
    uint32_t swapped = __builtin_bswap32((uint32_t)value);
    memcpy(out, &swapped, sizeof swapped);
}

static tr_status run_isal(tr_task *task, uint16_t wrapper, slice *part)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    struct isal_zstream *state = TR_SCRATCH(task, struct isal_zstream, 1);
    isal_deflate_stateless_init(state);
    state->level = ISAL_LEVEL;
    state->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    state->level_buf = TR_SCRATCH(task, uint8_t, state->level_buf_size);
    state->gzip_flag = wrapper;
    state->end_of_stream = wrapper != IGZIP_DEFLATE;
    state->flush = state->end_of_stream ? NO_FLUSH : FULL_FLUSH;
    state->next_in = (uint8_t *)part->bytes;
    state->avail_in = (uint32_t)part->length;
    state->next_out = (uint8_t *)part->out;
    state->avail_out = (uint32_t)part->out_length;
    int result = isal_deflate_stateless(state);
    part->out_length -= state->avail_out;
    tr_arena_release(&task->scratch, mark);
    return result == COMP_OK ? TR_OK : TR_FAIL(task, "compression failed with code %d", result);
}

/* With room for the result, the other libraries can fail only for want of memory. */

static tr_status run_bzip2(slice *part)
{
    unsigned length = (unsigned)part->out_length;
    int block_units = (int)tr_min(part->length / BZIP2_BLOCK_UNIT_BYTES + 1, 9);
    int result = BZ2_bzBuffToBuffCompress(part->out, &length, (char *)part->bytes,
                                          (unsigned)part->length, block_units, 0, 0);
    part->out_length = length;
    return result == BZ_OK ? TR_OK : TR_NO_MEMORY;
}

static tr_status run_zstd(slice *part)
{
    ZSTD_CCtx *state = TR_NEED(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1);
    part->out_length =
        ZSTD_compress2(state, part->out, part->out_length, part->bytes, part->length);
    ZSTD_freeCCtx(state);
    return ZSTD_isError(part->out_length) ? TR_NO_MEMORY : TR_OK;
}

static tr_status run_hadoop_block(tr_codec codec, slice *part)
{
    put_big_endian(part->length, part->out);
    if (part->length == 0) {
        part->out_length = sizeof(uint32_t);
        return TR_OK;
    }
    char *chunk = part->out + HADOOP_HEADER_BYTES;
    size_t length = part->out_length - HADOOP_HEADER_BYTES;
    if (codec == TR_CODEC_LZ4)
        length = (size_t)LZ4_compress_default(part->bytes, chunk, (int)part->length, (int)length);
    else if (snappy_compress(part->bytes, part->length, chunk, &length) != SNAPPY_OK)
        length = 0;
    put_big_endian(length, part->out + sizeof(uint32_t));
    part->out_length = HADOOP_HEADER_BYTES + length;
    return length > 0 ? TR_OK : TR_NO_MEMORY;
}

static tr_status run_codec(tr_task *task, tr_codec codec, bool is_piece, slice *part)
{
    switch (codec) {
    case TR_CODEC_GZIP:
        return run_isal(task, IGZIP_GZIP, part);
    case TR_CODEC_DEFLATE:
        return run_isal(task, is_piece ? IGZIP_DEFLATE : IGZIP_ZLIB, part);
    case TR_CODEC_BZIP2:
        return run_bzip2(part);
    case TR_CODEC_ZSTD:
        return run_zstd(part);
    default:
        return run_hadoop_block(codec, part);
    }
}

static tr_status compress_slices(tr_task *task, tr_codec codec, bool is_piece, const char *bytes,
                                 size_t length, tr_buffer *out)
{
    bool has_blocks = codec == TR_CODEC_SNAPPY || codec == TR_CODEC_LZ4;
    size_t done = 0;
    do {
        slice part = {.bytes = bytes + done};
        part.length = tr_min(length - done, has_blocks ? HADOOP_BLOCK_BYTES : MAX_SLICE_BYTES);
        /* Snappy has the widest bound: a sixth more. */
        part.out_length = part.length + part.length / 5 + TR_KIB;
        TR_TRY(tr_buffer_reserve(out, part.out_length));
        part.out = out->bytes + out->length;
        TR_TRY(run_codec(task, codec, is_piece, &part));
        out->length += part.out_length;
        done += part.length;
    } while (done < length);
    return TR_OK;
}

tr_status tr_compress(tr_task *task, tr_codec codec, const char *bytes, size_t length,
                      tr_buffer *out)
{
    return compress_slices(task, codec, false, bytes, length, out);
}

tr_status tr_compress_piece(tr_task *task, tr_codec codec, const char *bytes, size_t length,
                            tr_buffer *out)
{
    return length > 0 ? compress_slices(task, codec, true, bytes, length, out) : TR_OK;
}

uint32_t tr_deflate_checksum(uint32_t checksum, const char *bytes, size_t length)
{
    return length > 0 ? isal_adler32(checksum, (const unsigned char *)bytes, length) : checksum;
}

void tr_deflate_closing(uint32_t checksum, char out[static TR_DEFLATE_CLOSING_BYTES])
{
    static const char empty_last_block[] = {3, 0};
    memcpy(out, empty_last_block, sizeof empty_last_block);
    put_big_endian(checksum, out + sizeof empty_last_block);
}
