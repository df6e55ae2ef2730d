/* General-purpose compression of a block's body: its plain length, then the codec's bytes. */
#include <lz4.h>
#include <strings.h>
#include <zstd.h>

#include "data/encoding_parts.h"

/* A shorter body gains too little to be worth a codec's start. */
enum { LEAST_BYTES = 256, ZSTD_LEVEL = 1, MOST_VARINT_BYTES = 10 };

tr_status tr_block_codec_choose(tr_task *task, const tr_name_map *properties, tr_block_codec *out)
{
    /* Pig's own codecs go to the nearest in speed. */
    static const struct {
        const char *name;
        tr_block_codec codec;
    } codecs[] = {
        {"", TR_BLOCK_LZ4},       {"lz4", TR_BLOCK_LZ4},    {"lzo", TR_BLOCK_LZ4},
        {"snappy", TR_BLOCK_LZ4}, {"zstd", TR_BLOCK_ZSTD},  {"gz", TR_BLOCK_ZSTD},
        {"gzip", TR_BLOCK_ZSTD},  {"bzip2", TR_BLOCK_ZSTD},
    };
    *out = TR_BLOCK_PLAIN;
    const char *is_on = tr_name_map_get(properties, "pig.tmpfilecompression");
    if (!is_on || strcasecmp(is_on, "true") != 0)
        return TR_OK;
    const char *name = tr_name_map_get(properties, "pig.tmpfilecompression.codec");
    for (size_t i = 0; i < TR_LENGTH(codecs); i++) {
        *out = codecs[i].codec;
        if (strcasecmp(name ? name : "", codecs[i].name) == 0)
            return TR_OK;
    }
    return TR_FAIL(task, "pig.tmpfilecompression.codec is '%s'; give lz4 or zstd", name);
}

/* The length of the result, or 0 if it does not fit. */
static size_t compress(tr_block_codec codec, const char *plain, size_t length, size_t room,
                       char *out)
{
    if (codec == TR_BLOCK_LZ4)
        return (size_t)LZ4_compress_default(plain, out, (int)length, (int)room);
    size_t result = ZSTD_compress(out, room, plain, length, ZSTD_LEVEL);
    return ZSTD_isError(result) ? 0 : result;
}

tr_status tr_block_compress(tr_block_writer *writer, size_t start, tr_block_codec *codec)
{
    size_t plain_length = writer->out->length - start;
    if (plain_length >= LEAST_BYTES && plain_length <= LZ4_MAX_INPUT_SIZE) {
        size_t room = plain_length - MOST_VARINT_BYTES;
        char *packed = TR_SCRATCH(writer->task, char, room);
        size_t length = compress(*codec, writer->out->bytes + start, plain_length, room, packed);
        if (length > 0) {
            writer->out->length = start;
            TR_TRY(tr_put_varint(writer, plain_length));
            return tr_buffer_append(writer->out, packed, length);
        }
    }
    *codec = TR_BLOCK_PLAIN;
    return TR_OK;
}

static bool expand(tr_block_codec codec, const char *packed, size_t length, size_t plain_length,
                   char *out)
{
    if (codec == TR_BLOCK_LZ4)
        return LZ4_decompress_safe(packed, out, (int)length, (int)plain_length) ==
               (int)plain_length;
    return ZSTD_decompress(out, plain_length, packed, length) == plain_length;
}

tr_status tr_block_expand(tr_block_reader *reader, tr_block_codec codec)
{
    uint64_t plain_length;
    TR_TRY(tr_get_varint(reader, LZ4_MAX_INPUT_SIZE, &plain_length));
    size_t length = (size_t)(reader->end - reader->next);
    char *plain = TR_SCRATCH(reader->task, char, plain_length);
    if (length > plain_length || !expand(codec, reader->next, length, plain_length, plain))
        return TR_FAIL_DAMAGED(reader, "it cannot be decompressed");
    reader->next = plain;
    reader->end = plain + plain_length;
    return TR_OK;
}
