#include "format/avro_codec.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <snappy-c.h>

#include "fs/compress.h"
#include "fs/decoder.h"

/* The free part of a buffer. */
typedef struct room {
    uint8_t *bytes;
    size_t length;
} room;

static tr_status make_room(tr_buffer *buffer, size_t least_bytes, room *out)
{
    TR_TRY(tr_buffer_reserve(buffer, least_bytes));
    *out = (room){(uint8_t *)buffer->bytes + buffer->length,
                  tr_min(buffer->capacity - buffer->length, UINT32_MAX)};
    return TR_OK;
}

/* Enough for what any of the codecs makes of data that does not compress. */
static tr_status make_room_to_compress(tr_bytes plain, tr_buffer *buffer, room *out)
{
    return make_room(buffer, plain.length + plain.length / 4 + 4 * TR_KIB, out);
}

typedef enum progress { UNFINISHED, FINISHED, BROKEN } progress;

/* Runs a decompressor until it stops, and takes what it wrote off the room's length. */
typedef progress expand_step(void *stream, room *output);

/* No declared size is trusted: the buffer grows with what really comes out. */
static tr_status expand_in_steps(expand_step *step, void *stream, tr_buffer *out)
{
    for (size_t start = out->length;;) {
        room output;
        TR_TRY(make_room(out, 16 * TR_KIB, &output));
        size_t offered = output.length;
        progress state = step(stream, &output);
        out->length += offered - output.length;
        if (state == BROKEN || out->length - start > TR_AVRO_MAX_BLOCK_BYTES)
            return TR_FAILED;
        if (state == FINISHED)
            return TR_OK;
        if (output.length > 0) /* it wants more input */
            return TR_FAILED;
    }
}

static progress progress_of(bool is_finished, bool is_sound)
{
    if (is_finished)
        return FINISHED;
    return is_sound ? UNFINISHED : BROKEN;
}

static tr_status expand_null(tr_bytes packed, tr_buffer *out)
{
    return tr_buffer_append(out, packed.bytes, packed.length);
}

static tr_status compress_null(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    (void)task;
    (void)level;
    return expand_null(plain, out);
}

static progress step_deflate(void *stream, room *output)
{
    struct inflate_state *state = stream;
    state->next_out = output->bytes;
    state->avail_out = (uint32_t)output->length;
    bool is_sound = isal_inflate(state) == ISAL_DECOMP_OK;
    output->length = state->avail_out;
    return progress_of(is_sound && state->block_state == ISAL_BLOCK_FINISH, is_sound);
}

static tr_status expand_deflate(tr_bytes packed, tr_buffer *out)
{
    struct inflate_state state;
    isal_inflate_init(&state);
    state.next_in = (uint8_t *)packed.bytes;
    state.avail_in = (uint32_t)packed.length;
    return expand_in_steps(step_deflate, &state, out);
}

static tr_status compress_deflate(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    room output;
    TR_TRY(make_room_to_compress(plain, out, &output));
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.level = (uint32_t)(level + 2) / 3; /* ISA-L has three */
    stream.level_buf_size = ISAL_DEF_LVL3_DEFAULT;
    stream.level_buf = TR_NEED(tr_block_new(task->budget, stream.level_buf_size));
    stream.next_in = (uint8_t *)plain.bytes;
    stream.avail_in = (uint32_t)plain.length;
    stream.next_out = output.bytes;
    stream.avail_out = (uint32_t)output.length;
    stream.end_of_stream = 1;
    int result = isal_deflate_stateless(&stream);
    tr_block_free(task->budget, stream.level_buf, ISAL_DEF_LVL3_DEFAULT);
    out->length += stream.total_out;
    return result == COMP_OK ? TR_OK : TR_NO_MEMORY;
}

/* A snappy block ends with this. */
static uint32_t big_endian_crc(const void *bytes, size_t length)
{
    return __builtin_bswap32(crc32_gzip_refl(0, bytes, length));
}

static tr_status expand_snappy(tr_bytes packed, tr_buffer *out)
{
    enum { MOST_GROWTH = 22 }; /* three bytes can stand for 64 */
    uint32_t crc;
    if (packed.length < sizeof crc)
        return TR_FAILED;
    packed.length -= sizeof crc;
    memcpy(&crc, packed.bytes + packed.length, sizeof crc);
    size_t length;
    if (snappy_uncompressed_length(packed.bytes, packed.length, &length) != SNAPPY_OK ||
        length > tr_min(MOST_GROWTH * packed.length, TR_AVRO_MAX_BLOCK_BYTES))
        return TR_FAILED;
    room output;
    TR_TRY(make_room(out, length, &output));
    if (snappy_uncompress(packed.bytes, packed.length, (char *)output.bytes, &length) != SNAPPY_OK)
        return TR_FAILED;
    out->length += length;
    return crc == big_endian_crc(output.bytes, length) ? TR_OK : TR_FAILED;
}

static tr_status compress_snappy(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    (void)task;
    (void)level;
    room output;
    TR_TRY(make_room_to_compress(plain, out, &output));
    if (snappy_compress(plain.bytes, plain.length, (char *)output.bytes, &output.length) !=
        SNAPPY_OK)
        return TR_NO_MEMORY;
    out->length += output.length;
    uint32_t crc = big_endian_crc(plain.bytes, plain.length);
    return tr_buffer_append(out, &crc, sizeof crc);
}

/* Bzip2 and zstandard blocks have the form of whole files. */
typedef struct file_stream {
    tr_decoder *decoder;
    tr_decoder_window window;
    tr_status status;
} file_stream;

static progress step_file(void *stream, room *output)
{
    file_stream *state = stream;
    state->window.out = (char *)output->bytes;
    state->window.out_bytes = output->length;
    state->status = tr_decoder_run(state->decoder, &state->window);
    output->length = state->window.out_bytes;
    bool is_finished = state->window.in_bytes == 0 && tr_decoder_is_complete(state->decoder);
    return state->status == TR_OK ? progress_of(is_finished, true) : BROKEN;
}

static tr_status expand_file(tr_codec codec, tr_bytes packed, tr_buffer *out)
{
    file_stream stream = {
        .decoder = TR_NEED(tr_decoder_new(out->budget, codec)),
        .window = {.in = (char *)packed.bytes, .in_bytes = packed.length},
    };
    tr_status status = expand_in_steps(step_file, &stream, out);
    tr_decoder_free(stream.decoder);
    return stream.status == TR_OK ? status : stream.status;
}

static tr_status expand_bzip2(tr_bytes packed, tr_buffer *out)
{
    return expand_file(TR_CODEC_BZIP2, packed, out);
}

static tr_status compress_bzip2(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    (void)level;
    return tr_compress(task, TR_CODEC_BZIP2, plain.bytes, plain.length, out);
}

static tr_status expand_zstd(tr_bytes packed, tr_buffer *out)
{
    return expand_file(TR_CODEC_ZSTD, packed, out);
}

static tr_status compress_zstd(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    (void)level;
    return tr_compress(task, TR_CODEC_ZSTD, plain.bytes, plain.length, out);
}

static progress step_xz(void *stream, room *output)
{
    lzma_stream *state = stream;
    state->next_out = output->bytes;
    state->avail_out = output->length;
    lzma_ret result = lzma_code(state, LZMA_FINISH);
    output->length = state->avail_out;
    return progress_of(result == LZMA_STREAM_END, result == LZMA_OK);
}

static tr_status expand_xz(tr_bytes packed, tr_buffer *out)
{
    /* Twice what the highest preset declares. */
    const uint64_t most_bytes = 128 * TR_MIB;
    lzma_stream stream = LZMA_STREAM_INIT;
    if (lzma_stream_decoder(&stream, most_bytes, 0) != LZMA_OK)
        return TR_NO_MEMORY;
    stream.next_in = (const uint8_t *)packed.bytes;
    stream.avail_in = packed.length;
    tr_status status = expand_in_steps(step_xz, &stream, out);
    lzma_end(&stream);
    return status;
}

static tr_status compress_xz(tr_task *task, tr_bytes plain, int level, tr_buffer *out)
{
    (void)task;
    (void)level;
    room output;
    TR_TRY(make_room_to_compress(plain, out, &output));
    lzma_options_lzma options;
    lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
    options.dict_size = 512 * TR_KIB; /* covers a block, and saves 90 MB for each thread */
    lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
    size_t length = 0;
    if (lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC64, NULL, (const uint8_t *)plain.bytes,
                                  plain.length, output.bytes, &length, output.length) != LZMA_OK)
        return TR_NO_MEMORY;
    out->length += length;
    return TR_OK;
}

const tr_avro_codec *tr_avro_codec_named(const char *name)
{
    static const tr_avro_codec codecs[] = {
        {"null", compress_null, expand_null},
        {"deflate", compress_deflate, expand_deflate},
        {"snappy", compress_snappy, expand_snappy},
        {"bzip2", compress_bzip2, expand_bzip2},
        {"xz", compress_xz, expand_xz},
        {"zstandard", compress_zstd, expand_zstd},
    };
    for (size_t i = 0; i < TR_LENGTH(codecs); i++) {
        if (strcmp(codecs[i].name, name) == 0)
            return &codecs[i];
    }
    return NULL;
}
