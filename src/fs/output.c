#include "fs/output.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/path.h"
#include "fs/staging.h"

struct tr_output {
    const char *location; /* as the script wrote it; NULL for standard output */
    const char *path;
    const char *parent;
    const char *real_path;
    int descriptor; /* of the part file; -1 when that is not open */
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

tr_status tr_output_prepare(tr_task *task, tr_pool *pool, const char *location, tr_output **out)
{
    tr_output *output = TR_POOL_NEW(pool, tr_output, 1);
    output->location = tr_pool_copy(pool, location, strlen(location));
    output->descriptor = -1;
    TR_TRY(tr_path_require_local(task, pool, location, &output->path));

    struct stat info;
    int cause = lstat(output->path, &info) == 0 ? EEXIST : errno;
    TR_TRY(check(task, output, cause == ENOENT ? 0 : cause));

    output->parent = tr_path_parent(pool, output->path);
    output->real_path = tr_path_real(pool, output->path);
    *out = output;
    return TR_OK;
}

bool tr_output_overlaps(const tr_output *a, const tr_output *b)
{
    if (!a->location || !b->location)
        return false;
    return tr_path_within(a->real_path, b->real_path) || tr_path_within(b->real_path, a->real_path);
}

tr_status tr_output_open(tr_task *task, tr_output *output, const char *part_name)
{
    if (!output->location)
        return TR_OK;
    TR_TRY(check(task, output, tr_staging_create(&output->staging, output->parent)));
    int cause = tr_staging_add_file(&output->staging, part_name, &output->descriptor);
    return check(task, output, cause);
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

tr_status tr_output_write(tr_task *task, tr_output *output, const char *bytes, size_t length)
{
    return check(task, output, write_all(output->descriptor, bytes, length));
}

tr_status tr_output_append(tr_task *task, tr_output *output, const char *name, const char *bytes,
                           size_t length)
{
    int descriptor;
    TR_TRY(check(task, output, tr_staging_add_file(&output->staging, name, &descriptor)));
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
    TR_TRY(check(task, output, close_file(output)));
    TR_TRY(tr_output_append(task, output, "_SUCCESS", "", 0));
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
