#include "fs/byte_stream.h"

#include <errno.h>
#include <sys/stat.h>

#include "fs/path.h"

#define MAX_SMALL_FILE_BYTES (64 * TR_MIB)

tr_status tr_byte_stream_open(tr_task *task, const tr_file_entry *file, uint64_t offset,
                              tr_byte_stream *out)
{
    *out = (tr_byte_stream){.offset = offset, .is_at_end = offset >= file->bytes};
    if (tr_codec_of_path(file->path) != TR_CODEC_NONE)
        return tr_fail_to_read(task, file->path, "compression is not supported yet");
    return tr_input_open(task, file, &out->input);
}

tr_status tr_byte_stream_read(tr_task *task, tr_byte_stream *stream, size_t length, tr_buffer *out)
{
    if (stream->is_at_end)
        return TR_OK;
    uint64_t file_bytes = stream->input.file->bytes;
    length = tr_min(length, file_bytes - stream->offset);
    TR_TRY(tr_buffer_reserve(out, length));
    TR_TRY(tr_input_read(task, &stream->input, stream->offset, length, out->bytes + out->length));
    out->length += length;
    stream->offset += length;
    stream->is_at_end = stream->offset == file_bytes;
    return TR_OK;
}

void tr_byte_stream_close(tr_byte_stream *stream)
{
    tr_input_close(&stream->input);
}

tr_status tr_read_small_file(tr_task *task, tr_pool *pool, const char *path, const char **out,
                             size_t *length)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return tr_fail_to_read(task, path, strerror(errno));
    tr_file_entry file = {path, (uint64_t)info.st_size};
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
