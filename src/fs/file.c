#include "fs/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "fs/path.h"

enum { PIECE_BYTES = 64 * 1024 };

static ssize_t read_piece(int descriptor, char piece[PIECE_BYTES])
{
    return TEMP_FAILURE_RETRY(read(descriptor, piece, PIECE_BYTES));
}

int tr_file_read_rest(tr_pool *pool, int descriptor, size_t most_bytes, tr_text *out)
{
    *out = (tr_text){0};
    char piece[PIECE_BYTES];
    for (ssize_t length; (length = read_piece(descriptor, piece)) != 0;) {
        if (length < 0)
            return errno;
        if (out->length + (size_t)length > most_bytes)
            return EFBIG;
        tr_text_add(pool, out, piece, (size_t)length);
    }
    return 0;
}

tr_status tr_file_read_text(tr_task *task, tr_pool *pool, const char *what, const char *location,
                            tr_text *out)
{
    const char *path = "<stdin>";
    if (location)
        TR_TRY(tr_path_require_local(task, pool, location, &path));
    int descriptor = location ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (descriptor < 0)
        return TR_FAIL(task, "cannot read %s %s: %s", what, path, strerror(errno));
    int error = tr_file_read_rest(pool, descriptor, TR_MAX_TEXT_FILE_BYTES, out);
    if (location)
        close(descriptor);
    return error ? TR_FAIL(task, "cannot read %s %s: %s", what, path, strerror(error)) : TR_OK;
}

static tr_status fail_to_write(tr_task *task, tr_file_sink sink)
{
    return TR_FAIL(task, "cannot write to '%s': %s", sink.name, strerror(errno));
}

tr_file_sink tr_file_standard_output(void)
{
    return (tr_file_sink){STDOUT_FILENO, "<stdout>"};
}

tr_status tr_file_create(tr_task *task, const char *path, tr_file_sink *out)
{
    *out = (tr_file_sink){open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path};
    return out->descriptor < 0 ? fail_to_write(task, *out) : TR_OK;
}

tr_status tr_file_add_bytes(tr_task *task, tr_file_sink sink, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(sink.descriptor, bytes + done, length - done));
        if (written < 0)
            return fail_to_write(task, sink);
        done += (size_t)written;
    }
    return TR_OK;
}

tr_status tr_file_add_text(tr_task *task, tr_file_sink sink, const char *text)
{
    return tr_file_add_bytes(task, sink, text, strlen(text));
}

tr_status tr_file_add_file(tr_task *task, tr_file_sink sink, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tr_fail_to_read(task, path, strerror(errno));
    tr_status status = TR_OK;
    char piece[PIECE_BYTES];
    for (ssize_t length; status == TR_OK && (length = read_piece(descriptor, piece)) != 0;) {
        status = length < 0 ? tr_fail_to_read(task, path, strerror(errno))
                            : tr_file_add_bytes(task, sink, piece, (size_t)length);
    }
    close(descriptor);
    return status;
}

tr_status tr_file_finish(tr_task *task, tr_file_sink sink, tr_status status)
{
    return close(sink.descriptor) != 0 && status == TR_OK ? fail_to_write(task, sink) : status;
}

tr_status tr_file_write_text(tr_task *task, const char *path, const char *text)
{
    tr_file_sink sink;
    TR_TRY(tr_file_create(task, path, &sink));
    return tr_file_finish(task, sink, tr_file_add_text(task, sink, text));
}
