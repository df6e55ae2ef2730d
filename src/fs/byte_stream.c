#include "fs/byte_stream.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "fs/path.h"

#define COMPRESSED_READ_BYTES (64 * TR_KIB)
#define MAX_DECODE_BYTES (64 * TR_MIB)
#define MAX_SMALL_FILE_BYTES (64 * TR_MIB)

tr_status tr_byte_stream_reopen(tr_task *task, const tr_file_entry *file, uint64_t offset,
                                tr_byte_stream *stream)
{
    tr_codec codec = tr_codec_of_path(file->path);
    assert(codec == TR_CODEC_NONE || offset == 0);
    if (stream->decoder && tr_decoder_restart(stream->decoder, codec))
        tr_input_close(&stream->input);
    else
        tr_byte_stream_close(stream);
    stream->offset = offset;
    stream->is_at_end = offset >= file->bytes;
    stream->compressed.length = stream->compressed_taken = 0;
    if (codec != TR_CODEC_NONE && !stream->decoder) {
        stream->decoder = TR_NEED(tr_decoder_new(task->budget, codec));
        stream->compressed = tr_buffer_make(task->budget);
    }
    return tr_input_open(task, file, &stream->input);
}

tr_status tr_byte_stream_open(tr_task *task, const tr_file_entry *file, uint64_t offset,
                              tr_byte_stream *out)
{
    *out = (tr_byte_stream){0};
    return tr_byte_stream_reopen(task, file, offset, out);
}

static bool is_file_read(const tr_byte_stream *stream)
{
    return stream->offset >= stream->input.file->bytes;
}

static tr_status read_file(tr_task *task, tr_byte_stream *stream, size_t length, tr_buffer *out)
{
    length = tr_min(length, stream->input.file->bytes - stream->offset);
    TR_TRY(tr_buffer_reserve(out, length));
    TR_TRY(tr_input_read(task, &stream->input, stream->offset, length, out->bytes + out->length));
    out->length += length;
    stream->offset += length;
    return TR_OK;
}

static tr_status refuse_data(tr_task *task, const tr_byte_stream *stream, const char *fault)
{
    const char *path = stream->input.file->path;
    tr_codec codec = tr_codec_of_path(path);
    bool is_framed = codec == TR_CODEC_SNAPPY || codec == TR_CODEC_LZ4;
    char cause[128];
    snprintf(cause, sizeof cause, "it is %s, or is not %s data%s", fault, tr_codec_name(codec),
             is_framed ? " in Hadoop's framing" : "");
    return tr_fail_to_read(task, path, cause);
}

/* Appends at most `length` bytes, and perhaps none. */
static tr_status decode_some(tr_task *task, tr_byte_stream *stream, size_t length, tr_buffer *out)
{
    tr_buffer *compressed = &stream->compressed;
    if (stream->compressed_taken == compressed->length) {
        compressed->length = stream->compressed_taken = 0;
        TR_TRY(read_file(task, stream, COMPRESSED_READ_BYTES, compressed));
    }
    TR_TRY(tr_buffer_reserve(out, length));
    tr_decoder_window window = {
        .in = compressed->bytes + stream->compressed_taken,
        .in_bytes = compressed->length - stream->compressed_taken,
        .out = out->bytes + out->length,
        .out_bytes = length,
    };
    tr_status status = tr_decoder_run(stream->decoder, &window);
    TR_TRY(status == TR_FAILED ? refuse_data(task, stream, "damaged") : status);
    stream->compressed_taken = compressed->length - window.in_bytes;
    out->length += length - window.out_bytes;
    if (window.in_bytes > 0 || !is_file_read(stream))
        return TR_OK;
    stream->is_at_end = tr_decoder_is_complete(stream->decoder);
    return stream->is_at_end || window.out_bytes == 0 ? TR_OK
                                                      : refuse_data(task, stream, "cut short");
}

tr_status tr_byte_stream_read(tr_task *task, tr_byte_stream *stream, size_t length, tr_buffer *out)
{
    if (!stream->decoder && !stream->is_at_end) {
        TR_TRY(read_file(task, stream, length, out));
        stream->is_at_end = is_file_read(stream);
        return TR_OK;
    }
    while (length > 0 && !stream->is_at_end) {
        size_t length_before = out->length;
        /* Room grows with what has come, since a caller may ask for all that there is. */
        size_t step = tr_min(tr_max(out->length, 4 * COMPRESSED_READ_BYTES), MAX_DECODE_BYTES);
        TR_TRY(decode_some(task, stream, tr_min(length, step), out));
        length -= out->length - length_before;
    }
    return TR_OK;
}

void tr_byte_stream_close(tr_byte_stream *stream)
{
    tr_input_close(&stream->input);
    if (stream->decoder)
        tr_buffer_clear(&stream->compressed);
    tr_decoder_free(stream->decoder);
    stream->decoder = NULL;
}

tr_status tr_read_small_file(tr_task *task, tr_pool *pool, const char *path, const char **out,
                             size_t *length)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return tr_fail_to_read(task, path, strerror(errno));
    tr_file_entry file = {.path = path, .bytes = (uint64_t)info.st_size};
    if (file.bytes > MAX_SMALL_FILE_BYTES)
        return tr_fail_to_read(task, path, "it is larger than the limit of 64 MB");
    tr_input input;
    TR_TRY(tr_input_open(task, &file, &input));
    char *content = TR_POOL_NEW(pool, char, file.bytes + 1);
    tr_status status = tr_input_read(task, &input, 0, file.bytes, content);
    tr_input_close(&input);
    *out = content;
    *length = file.bytes;
    return status;
}
