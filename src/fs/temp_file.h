/* A file without a name, for data that does not fit in memory. Only this process can reach it, and
 * the system removes it when it is closed, however the process ends. */
#pragma once

#include "base/task.h"

typedef struct tr_temp_file {
    const char *folder;
    int descriptor; /* negative until the first write */
    uint64_t bytes;
} tr_temp_file;

TR_INLINE tr_temp_file tr_temp_file_make(const char *folder)
{
    return (tr_temp_file){.folder = folder, .descriptor = -1};
}

/* For one thread at a time. Any thread may meanwhile read what is written already. */
tr_status tr_temp_file_append(tr_task *task, tr_temp_file *file, const char *bytes, size_t length);

tr_status tr_temp_file_read(tr_task *task, const tr_temp_file *file, uint64_t offset, size_t length,
                            char *out);

void tr_temp_file_close(tr_temp_file *file);
