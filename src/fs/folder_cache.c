#include "fs/folder_cache.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static void close_folder(tr_folder_cache *cache)
{
    if (cache->descriptor != AT_FDCWD)
        close(cache->descriptor);
    cache->descriptor = AT_FDCWD;
}

/* If that fails, whole paths still work, or else give the error. */
static void open_folder(tr_folder_cache *cache)
{
    char folder[PATH_MAX];
    if (cache->folder_length >= sizeof folder)
        return;
    *(char *)mempcpy(folder, cache->path, cache->folder_length) = '\0';
    int descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    cache->descriptor = descriptor < 0 ? AT_FDCWD : descriptor;
}

void tr_folder_cache_start(tr_task *task, tr_folder_cache *cache)
{
    *cache = (tr_folder_cache){.descriptor = AT_FDCWD};
    task->folder_cache = cache;
}

void tr_folder_cache_stop(tr_task *task)
{
    close_folder(task->folder_cache);
    task->folder_cache = NULL;
}

int tr_folder_cache_reach(tr_task *task, const char *path, const char **name)
{
    tr_folder_cache *cache = task->folder_cache;
    const char *last_slash = strrchr(path, '/');
    *name = path;
    if (!cache || !last_slash || !last_slash[1])
        return AT_FDCWD;
    size_t length = (size_t)(last_slash + 1 - path);
    if (length != cache->folder_length || memcmp(path, cache->path, length) != 0) {
        close_folder(cache);
        cache->path = path;
        cache->folder_length = length;
        return AT_FDCWD;
    }
    if (cache->descriptor == AT_FDCWD)
        open_folder(cache);
    if (cache->descriptor != AT_FDCWD)
        *name = last_slash + 1;
    return cache->descriptor;
}
