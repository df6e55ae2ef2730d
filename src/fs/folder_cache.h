/* Spares the system a walk down the whole path for each file of a folder. A task keeps at most one
 * folder open, from tr_folder_cache_start to tr_folder_cache_stop. */
#pragma once

#include "base/task.h"

struct tr_folder_cache {
    const char *path; /* the latest that was reached; borrowed */
    size_t folder_length;
    int descriptor; /* AT_FDCWD until a second file of the folder is reached */
};

void tr_folder_cache_start(tr_task *task, tr_folder_cache *cache);
void tr_folder_cache_stop(tr_task *task);

/* The descriptor and name with which `openat` or `fstatat` reach `path`. */
int tr_folder_cache_reach(tr_task *task, const char *path, const char **name);
