#include "fs/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "fs/folder_cache.h"
#include "fs/path.h"

tr_status tr_input_open(tr_task *task, const tr_file_entry *file, tr_input *out)
{
    const char *name;
    int folder = tr_folder_cache_reach(task, file->path, &name);
    /* O_NONBLOCK: a pipe that has taken the file's place since the listing must not hang us. */
    *out = (tr_input){file, openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (out->descriptor < 0)
        return tr_fail_to_read(task, file->path, strerror(errno));
    task->counters[TR_COUNT_FILES_OPENED]++;
    return TR_OK;
}

tr_status tr_input_read(tr_task *task, const tr_input *input, uint64_t offset, size_t length,
                        char *out)
{
    task->counters[TR_COUNT_BYTES_READ] += length;
    for (size_t done = 0; done < length;) {
        ssize_t count = pread(input->descriptor, out + done, length - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return tr_fail_to_read(task, input->file->path, "it has shrunk since it was listed");
        else if (errno != EINTR)
            return tr_fail_to_read(task, input->file->path, strerror(errno));
    }
    return TR_OK;
}

void tr_input_close(tr_input *input)
{
    if (input->file && input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}
