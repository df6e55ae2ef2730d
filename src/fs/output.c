#include "fs/output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/compress.h"
#include "fs/path.h"
#include "fs/staging.h"

struct tr_output {
    const char *location; /* as the script wrote it; NULL for standard output */
    const char *path;
    const char *parent;
    const char *real_path;
    int descriptor; /* of the part file; -1 when that is not open */
    bool replaces;
    tr_codec codec;
    bool has_compressed_bytes;
    uint32_t deflate_checksum;
    tr_staging staging;
};

/* Fails unless `cause`, an errno value, is 0. */
static tr_status check(tr_task *task, const tr_output *output, int cause)
{
    if (!cause)
        return TR_OK;
    if (!output->location)
        return TR_FAIL(task, "cannot write to standard output: %s", strerror(cause));
    if (cause == EEXIST)
        return TR_FAIL(task, "the output '%s' already exists", output->location);
    return TR_FAIL(task, "cannot write '%s': %s", output->location, strerror(cause));
}

static tr_status prepare(tr_task *task, tr_pool *pool, const char *location, bool replaces,
                         tr_output **out)
{
    tr_output *output = TR_POOL_NEW(pool, tr_output, 1);
    output->location = tr_pool_copy(pool, location, strlen(location));
    output->descriptor = -1;
    output->replaces = replaces;
    TR_TRY(tr_path_require_local(task, pool, location, &output->path));

    struct stat info;
    int cause = lstat(output->path, &info) == 0 ? EEXIST : errno;
    TR_TRY(check(task, output, cause == ENOENT || (cause == EEXIST && replaces) ? 0 : cause));

    output->parent = tr_path_parent(pool, output->path);
    output->real_path = tr_path_real(pool, output->path);
    if (replaces && tr_path_within(output->real_path, tr_path_real(pool, ".")))
        return TR_FAIL(task, "will not overwrite '%s', which holds the working folder", location);
    *out = output;
    return TR_OK;
}

tr_status tr_output_prepare(tr_task *task, tr_pool *pool, const char *location, tr_output **out)
{
    return prepare(task, pool, location, false, out);
}

tr_status tr_output_prepare_replacing(tr_task *task, tr_pool *pool, const char *location,
                                      tr_output **out)
{
    return prepare(task, pool, location, true, out);
}

void tr_output_set_codec(tr_output *output, tr_codec codec)
{
    output->codec = codec;
}

bool tr_output_overlaps(const tr_output *a, const tr_output *b)
{
    if (!a->location || !b->location)
        return false;
    return tr_path_within(a->real_path, b->real_path) || tr_path_within(b->real_path, a->real_path);
}

static int write_all(int descriptor, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(descriptor, bytes + done, length - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN) {
            /* Whoever started us may have left standard output non-blocking. */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static tr_status write_part(tr_task *task, const tr_output *output, const char *bytes,
                            size_t length)
{
    task->counters[TR_COUNT_BYTES_WRITTEN] += length;
    return check(task, output, write_all(output->descriptor, bytes, length));
}

tr_status tr_output_open(tr_task *task, tr_output *output, const char *part_name)
{
    if (!output->location)
        return TR_OK;
    TR_TRY(check(task, output, tr_staging_create(&output->staging, output->parent)));
    if (!part_name)
        return TR_OK;
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s%s", part_name, tr_codec_ending(output->codec));
    TR_TRY(check(task, output, tr_staging_add_file(&output->staging, name, &output->descriptor)));
    output->has_compressed_bytes = false;
    output->deflate_checksum = TR_DEFLATE_FIRST_CHECKSUM;
    if (output->codec == TR_CODEC_DEFLATE)
        return write_part(task, output, TR_DEFLATE_OPENING, TR_DEFLATE_OPENING_BYTES);
    return TR_OK;
}

static tr_status write_piece(tr_task *task, tr_output *output, const char *plain, size_t length,
                             const tr_buffer *compressed)
{
    if (output->codec == TR_CODEC_DEFLATE)
        output->deflate_checksum = tr_deflate_checksum(output->deflate_checksum, plain, length);
    output->has_compressed_bytes |= compressed->length > 0;
    return write_part(task, output, compressed->bytes, compressed->length);
}

tr_status tr_output_write_compressed(tr_task *task, tr_output *output, const tr_buffer *plain,
                                     const tr_buffer *compressed)
{
    return write_piece(task, output, plain->bytes, plain->length, compressed);
}

tr_status tr_output_write(tr_task *task, tr_output *output, const char *bytes, size_t length)
{
    if (output->codec == TR_CODEC_NONE)
        return write_part(task, output, bytes, length);
    tr_buffer compressed = tr_buffer_make(task->budget);
    tr_status status = tr_compress_piece(task, output->codec, bytes, length, &compressed);
    if (status == TR_OK)
        status = write_piece(task, output, bytes, length, &compressed);
    tr_buffer_clear(&compressed);
    return status;
}

static tr_status end_compression(tr_task *task, tr_output *output)
{
    if (output->codec == TR_CODEC_DEFLATE) {
        char closing[TR_DEFLATE_CLOSING_BYTES];
        tr_deflate_closing(output->deflate_checksum, closing);
        return write_part(task, output, closing, sizeof closing);
    }
    if (output->codec == TR_CODEC_NONE || output->has_compressed_bytes)
        return TR_OK;
    /* To other programs, a compressed file of no bytes is damaged. */
    tr_buffer empty = tr_buffer_make(task->budget);
    tr_status status = tr_compress(task, output->codec, "", 0, &empty);
    if (status == TR_OK)
        status = write_part(task, output, empty.bytes, empty.length);
    tr_buffer_clear(&empty);
    return status;
}

tr_status tr_output_append(tr_task *task, tr_output *output, const char *name, const char *bytes,
                           size_t length)
{
    int descriptor;
    TR_TRY(check(task, output, tr_staging_add_file(&output->staging, name, &descriptor)));
    task->counters[TR_COUNT_BYTES_WRITTEN] += length;
    int cause = write_all(descriptor, bytes, length);
    if (close(descriptor) != 0 && !cause)
        cause = errno;
    return check(task, output, cause);
}

/* A network file system may report a full disk only here. */
static int close_file(tr_output *output)
{
    int descriptor = output->descriptor;
    output->descriptor = -1;
    return descriptor < 0 || close(descriptor) == 0 ? 0 : errno;
}

tr_status tr_output_commit(tr_task *task, tr_output *output)
{
    if (!output->location)
        return TR_OK;
    tr_staging *staging = &output->staging;
    TR_TRY(end_compression(task, output));
    TR_TRY(check(task, output, close_file(output)));
    TR_TRY(tr_output_append(task, output, "_SUCCESS", "", 0));
    if (output->replaces)
        return check(task, output, tr_staging_replace(staging, output->path));
    return check(task, output, tr_staging_publish(staging, output->path));
}

void tr_output_close(tr_output *output)
{
    if (!output || !output->location)
        return;
    close_file(output);
    tr_staging_remove(&output->staging);
}

void tr_output_abandon_all(void)
{
    tr_staging_shut_down();
}

tr_output *tr_output_standard(tr_pool *pool)
{
    tr_output *output = TR_POOL_NEW(pool, tr_output, 1);
    output->descriptor = STDOUT_FILENO;
    return output;
}
