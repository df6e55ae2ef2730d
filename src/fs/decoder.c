#include "fs/decoder.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

/* Neither snappy nor lz4 can expand a chunk more, which bounds what a false length can cost. */
enum { MAX_CHUNK_EXPANSION = 256, LENGTH_BYTES = 4 };

/* Hadoop's framing: a block is its plain length and then chunks, each with its compressed length.
 */
typedef struct block_state {
    size_t plain_bytes_left; /* in the block; 0 before its length is read */
    size_t chunk_bytes;      /* 0 before its length is read */
    tr_buffer gathered;      /* a length or a chunk */
    tr_buffer plain;
    size_t plain_taken;
} block_state;

struct tr_decoder {
    tr_budget *budget;
    tr_codec codec;
    bool is_in_member;
    bool has_ended_member;
    bool is_past_header;
    struct isal_gzip_header gzip_header;
    bz_stream bzip2;
    z_stream zlib;
    ZSTD_DStream *zstd;
    block_state blocks;
    struct inflate_state gzip; /* last, since it is too large to clear for every small file */
};

tr_decoder *tr_decoder_new(tr_budget *budget, tr_codec codec)
{
    tr_decoder *decoder = tr_block_new(budget, sizeof *decoder);
    if (!decoder)
        return NULL;
    memset(decoder, 0, offsetof(tr_decoder, gzip));
    decoder->budget = budget;
    decoder->codec = codec;
    decoder->blocks.gathered = decoder->blocks.plain = tr_buffer_make(budget);
    return decoder;
}

bool tr_decoder_restart(tr_decoder *decoder, tr_codec codec)
{
    decoder->has_ended_member = false;
    return decoder->codec == codec && !decoder->is_in_member;
}

void tr_decoder_free(tr_decoder *decoder)
{
    if (!decoder)
        return;
    /* Each of these does nothing for a state that was not started. */
    BZ2_bzDecompressEnd(&decoder->bzip2);
    inflateEnd(&decoder->zlib);
    ZSTD_freeDStream(decoder->zstd);
    tr_buffer_clear(&decoder->blocks.gathered);
    tr_buffer_clear(&decoder->blocks.plain);
    tr_block_free(decoder->budget, decoder, sizeof *decoder);
}

static void advance(tr_decoder_window *window, size_t in_bytes_left, size_t out_bytes_left)
{
    window->in += window->in_bytes - in_bytes_left;
    window->in_bytes = in_bytes_left;
    window->out += window->out_bytes - out_bytes_left;
    window->out_bytes = out_bytes_left;
}

/* Each step starts a member if none is open, and sets `is_in_member` for the next. */

static tr_status step_gzip(tr_decoder *decoder, tr_decoder_window *window)
{
    struct inflate_state *state = &decoder->gzip;
    if (!decoder->is_in_member) {
        /* Tapes and some uploaders pad a file with zeros. */
        if (decoder->has_ended_member && *window->in == 0) {
            advance(window, window->in_bytes - 1, window->out_bytes);
            return TR_OK;
        }
        if (*window->in != 0x1f)
            return TR_FAILED;
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        decoder->gzip_header = (struct isal_gzip_header){0};
        decoder->is_past_header = false;
    }
    state->next_in = (uint8_t *)window->in;
    state->avail_in = (uint32_t)window->in_bytes;
    state->next_out = (uint8_t *)window->out;
    state->avail_out = (uint32_t)window->out_bytes;
    /* isal_inflate could read the header too, but not one that comes in two parts. */
    int result = ISAL_DECOMP_OK;
    if (!decoder->is_past_header)
        result = isal_read_gzip_header(state, &decoder->gzip_header);
    decoder->is_past_header = result == ISAL_DECOMP_OK;
    if (decoder->is_past_header)
        result = isal_inflate(state);
    advance(window, state->avail_in, state->avail_out);
    decoder->is_in_member = state->block_state != ISAL_BLOCK_FINISH;
    return result < 0 ? TR_FAILED : TR_OK;
}

static tr_status step_bzip2(tr_decoder *decoder, tr_decoder_window *window)
{
    bz_stream *state = &decoder->bzip2;
    if (!decoder->is_in_member) {
        BZ2_bzDecompressEnd(state);
        if (BZ2_bzDecompressInit(state, 0, 0) != BZ_OK)
            return TR_NO_MEMORY;
    }
    state->next_in = window->in;
    state->avail_in = (unsigned)window->in_bytes;
    state->next_out = window->out;
    state->avail_out = (unsigned)window->out_bytes;
    int result = BZ2_bzDecompress(state);
    advance(window, state->avail_in, state->avail_out);
    decoder->is_in_member = result != BZ_STREAM_END;
    if (result == BZ_MEM_ERROR)
        return TR_NO_MEMORY;
    return result < 0 ? TR_FAILED : TR_OK;
}

/* Through zlib, since ISA-L may take bytes beyond the end of such a member. */
static tr_status step_deflate(tr_decoder *decoder, tr_decoder_window *window)
{
    z_stream *state = &decoder->zlib;
    if (!decoder->is_in_member && (state->state ? inflateReset(state) : inflateInit(state)) != Z_OK)
        return TR_NO_MEMORY;
    state->next_in = (Bytef *)window->in;
    state->avail_in = (uInt)window->in_bytes;
    state->next_out = (Bytef *)window->out;
    state->avail_out = (uInt)window->out_bytes;
    int result = inflate(state, Z_NO_FLUSH);
    advance(window, state->avail_in, state->avail_out);
    decoder->is_in_member = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return TR_NO_MEMORY;
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR ? TR_OK : TR_FAILED;
}

static tr_status step_zstd(tr_decoder *decoder, tr_decoder_window *window)
{
    if (!decoder->zstd)
        decoder->zstd = TR_NEED(ZSTD_createDStream());
    ZSTD_inBuffer in = {window->in, window->in_bytes, 0};
    ZSTD_outBuffer out = {window->out, window->out_bytes, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);
    advance(window, in.size - in.pos, out.size - out.pos);
    decoder->is_in_member = result != 0;
    return ZSTD_isError(result) ? TR_FAILED : TR_OK;
}

static tr_status expand_chunk(tr_codec codec, block_state *state)
{
    const char *chunk = state->gathered.bytes;
    size_t length = tr_min(state->plain_bytes_left, state->chunk_bytes * MAX_CHUNK_EXPANSION);
    state->plain.length = state->plain_taken = 0;
    TR_TRY(tr_buffer_reserve(&state->plain, length));
    if (codec == TR_CODEC_SNAPPY) {
        if (snappy_uncompress(chunk, state->chunk_bytes, state->plain.bytes, &length) != SNAPPY_OK)
            return TR_FAILED;
    } else {
        int result =
            LZ4_decompress_safe(chunk, state->plain.bytes, (int)state->chunk_bytes, (int)length);
        if (result < 0)
            return TR_FAILED;
        length = (size_t)result;
    }
    state->plain.length = length;
    state->plain_bytes_left -= length;
    state->chunk_bytes = 0;
    return TR_OK;
}

static tr_status take_length(block_state *state)
{
    uint32_t length;
    memcpy(&length, state->gathered.bytes, sizeof length);
    length = __builtin_bswap32(length);
    bool is_chunk = state->plain_bytes_left > 0;
    *(is_chunk ? &state->chunk_bytes : &state->plain_bytes_left) = length;
    return length > INT32_MAX || (is_chunk && length == 0) ? TR_FAILED : TR_OK;
}

static tr_status step_blocks(tr_decoder *decoder, tr_decoder_window *window)
{
    block_state *state = &decoder->blocks;
    if (state->plain_taken < state->plain.length) {
        size_t length = tr_min(state->plain.length - state->plain_taken, window->out_bytes);
        memcpy(window->out, state->plain.bytes + state->plain_taken, length);
        state->plain_taken += length;
        advance(window, window->in_bytes, window->out_bytes - length);
    } else {
        size_t wanted = state->chunk_bytes ? state->chunk_bytes : LENGTH_BYTES;
        size_t length = tr_min(wanted - state->gathered.length, window->in_bytes);
        TR_TRY(tr_buffer_append(&state->gathered, window->in, length));
        advance(window, window->in_bytes - length, window->out_bytes);
        if (state->gathered.length == wanted) {
            TR_TRY(state->chunk_bytes ? expand_chunk(decoder->codec, state) : take_length(state));
            state->gathered.length = 0;
        }
    }
    decoder->is_in_member = state->plain_bytes_left > 0 || state->gathered.length > 0 ||
                            state->plain_taken < state->plain.length;
    return TR_OK;
}

tr_status tr_decoder_run(tr_decoder *decoder, tr_decoder_window *window)
{
    static tr_status (*const steps[])(tr_decoder *, tr_decoder_window *) = {
        [TR_CODEC_GZIP] = step_gzip,       [TR_CODEC_BZIP2] = step_bzip2,
        [TR_CODEC_DEFLATE] = step_deflate, [TR_CODEC_ZSTD] = step_zstd,
        [TR_CODEC_SNAPPY] = step_blocks,   [TR_CODEC_LZ4] = step_blocks,
    };
    while (window->out_bytes > 0 && (window->in_bytes > 0 || decoder->is_in_member)) {
        size_t bytes_before = window->in_bytes + window->out_bytes;
        TR_TRY(steps[decoder->codec](decoder, window));
        decoder->has_ended_member |= !decoder->is_in_member;
        if (decoder->is_in_member && window->in_bytes + window->out_bytes == bytes_before)
            return window->in_bytes > 0 ? TR_FAILED : TR_OK;
    }
    return TR_OK;
}

bool tr_decoder_is_complete(const tr_decoder *decoder)
{
    return !decoder->is_in_member;
}
