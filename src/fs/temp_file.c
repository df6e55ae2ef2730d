#include "fs/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pool.h"
#include "fs/path.h"
#include "fs/tree.h"

static tr_status fail(tr_task *task, const tr_temp_file *file, const char *cause)
{
    return TR_FAIL(task,
                   "the data does not fit in memory, and cannot be spilled to '%s': %s; "
                   "-Dpig.temp.dir=FOLDER sets another place",
                   file->folder, cause);
}

/* NFS has no nameless files, so there a name is made and removed at once. */
static int open_nameless(tr_pool *pool, const char *folder)
{
    int descriptor = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0 || errno != EOPNOTSUPP)
        return descriptor;
    char *path = tr_pool_printf(pool, "%s/.trotter-spill-XXXXXX", folder);
    descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

static tr_status create(tr_task *task, tr_pool *pool, tr_temp_file *file)
{
    const char *folder = tr_path_of_location(pool, file->folder);
    if (!folder)
        return fail(task, file, "it is not a folder on this machine");
    /* If this fails, so does the opening, which then gives the cause. */
    (void)tr_tree_make_folder(task, pool, tr_path_absolute(pool, folder));
    file->descriptor = open_nameless(pool, folder);
    return file->descriptor < 0 ? fail(task, file, strerror(errno)) : TR_OK;
}

tr_status tr_temp_file_append(tr_task *task, tr_temp_file *file, const char *bytes, size_t length)
{
    if (file->descriptor < 0) {
        tr_pool pool;
        tr_pool_init(&pool);
        tr_status status = create(task, &pool, file);
        tr_pool_destroy(&pool);
        TR_TRY(status);
    }
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file->descriptor, bytes + done, length - done));
        if (count < 0)
            return fail(task, file, strerror(errno));
        done += (size_t)count;
    }
    file->bytes += length;
    task->counters[TR_COUNT_BYTES_SPILLED] += length;
    return TR_OK;
}

tr_status tr_temp_file_read(tr_task *task, const tr_temp_file *file, uint64_t offset, size_t length,
                            char *out)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, out + done, length - done, (off_t)(offset + done)));
        if (count <= 0)
            return TR_FAIL(task, "cannot read spilled data back from '%s': %s", file->folder,
                           count < 0 ? strerror(errno) : "the file has shrunk");
        done += (size_t)count;
    }
    return TR_OK;
}

void tr_temp_file_close(tr_temp_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    *file = tr_temp_file_make(file->folder);
}
