#include "fs/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/workers.h"
#include "data/sort.h"
#include "fs/folder_cache.h"
#include "fs/glob.h"
#include "fs/path.h"

/* The costs are in bytes of text that take as long to scan. */
enum { ENTRIES_PER_MORSEL = 256, FOLDER_COST = 32768, EXAMINING_COST = 1024 };

typedef struct reading {
    const tr_folder_reader *reader;
    tr_folder *folders;
    const char *segment;
    tr_detail wanted;
} reading;

typedef struct examining {
    tr_entry **entries;
    size_t count;
} examining;

static void destroy_pool(void *pool)
{
    tr_pool_destroy(pool);
}

tr_folder_reader tr_folder_reader_make(tr_task *task, tr_pool *pool)
{
    tr_pool *pools = TR_POOL_NEW(pool, tr_pool, tr_workers_count(task));
    for (uint32_t i = 0; i < tr_workers_count(task); i++) {
        tr_pool_init(&pools[i]);
        tr_pool_defer(pool, destroy_pool, &pools[i]);
    }
    return (tr_folder_reader){task, pool, pools};
}

static bool means_absent(int cause)
{
    return cause == ENOENT || cause == ENOTDIR;
}

static tr_status examine(tr_task *task, tr_entry *entry)
{
    const char *name;
    int folder = tr_folder_cache_reach(task, entry->path, &name);
    struct stat info;
    if (fstatat(folder, name, &info, 0) == 0) {
        entry->bytes = (uint64_t)info.st_size;
        entry->modified_millis = info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1000000;
        entry->mode = info.st_mode;
        return TR_OK;
    }
    if (!means_absent(errno))
        return tr_fail_to_read(task, entry->path, strerror(errno));
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0)
        return tr_fail_to_read(task, entry->path, "it is a link to nothing");
    return TR_OK;
}

static tr_status examine_morsel(tr_task *task, void *context, size_t index)
{
    const examining *job = context;
    size_t end = tr_min((index + 1) * ENTRIES_PER_MORSEL, job->count);
    tr_folder_cache cache;
    tr_folder_cache_start(task, &cache);
    tr_status status = TR_OK;
    for (size_t i = index * ENTRIES_PER_MORSEL; i < end && status == TR_OK; i++)
        status = examine(task, job->entries[i]);
    tr_folder_cache_stop(task);
    return status;
}

tr_status tr_folders_examine(tr_task *task, const tr_folder *folders, size_t count)
{
    size_t entry_count = 0;
    for (size_t f = 0; f < count; f++)
        entry_count += folders[f].content.count;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    examining job = {TR_SCRATCH(task, tr_entry *, entry_count), 0};
    for (size_t f = 0; f < count; f++) {
        for (uint32_t i = 0; i < folders[f].content.count; i++) {
            if (!folders[f].content.items[i].mode)
                job.entries[job.count++] = &folders[f].content.items[i];
        }
    }
    size_t morsel_count = (job.count + ENTRIES_PER_MORSEL - 1) / ENTRIES_PER_MORSEL;
    TR_TRY(tr_workers_run(task, morsel_count, job.count * EXAMINING_COST, examine_morsel, &job));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

tr_status tr_entries_sort(tr_task *task, tr_pool *pool, size_t equal_bytes, tr_entries *entries)
{
    uint32_t count = entries->count;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_str *names = TR_SCRATCH(task, tr_str, count);
    const tr_str **order = TR_SCRATCH(task, const tr_str *, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = entries->items[i].path + equal_bytes;
        names[i] = tr_str_view(name, (uint32_t)strlen(name) + 1);
        order[i] = &names[i];
    }
    TR_TRY(tr_sort_keys(task, order, count, 0));
    tr_entry *sorted = TR_POOL_NEW(pool, tr_entry, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = entries->items[order[i] - names];
    entries->items = sorted;
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static bool is_wanted(const reading *job, const struct dirent *item)
{
    const char *name = item->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return false;
    if (item->d_type == DT_REG && job->wanted == TR_ONLY_FOLDERS)
        return false;
    return job->segment ? tr_glob_matches(job->segment, name) : !tr_name_is_hidden(name);
}

static mode_t known_mode(const reading *job, const struct dirent *item)
{
    if (item->d_type == DT_DIR)
        return S_IFDIR;
    return item->d_type == DT_REG && job->wanted != TR_WITH_SIZES ? S_IFREG : 0;
}

/* `found` gathers the entries as they come. */
static tr_status read_entries(tr_task *task, const reading *job, DIR *opened, tr_buffer *found,
                              tr_folder *folder)
{
    tr_pool *pool = &job->reader->worker_pools[task->worker];
    size_t prefix_length = 0;
    const struct dirent *item;
    while (errno = 0, (item = readdir(opened))) {
        if (!is_wanted(job, item))
            continue;
        size_t length = strlen(item->d_name);
        tr_entry entry = {
            .path = tr_path_join(pool, folder->path, item->d_name, length),
            .mode = known_mode(job, item),
            .may_be_link = item->d_type != DT_DIR && item->d_type != DT_REG,
        };
        prefix_length = strlen(entry.path) - length;
        TR_TRY(tr_buffer_append(found, &entry, sizeof entry));
    }
    if (errno)
        return tr_fail_to_read(task, folder->path, strerror(errno));
    folder->content.items = (tr_entry *)found->bytes;
    folder->content.count = (uint32_t)(found->length / sizeof(tr_entry));
    return tr_entries_sort(task, pool, prefix_length, &folder->content);
}

static tr_status read_folder(tr_task *task, void *context, size_t index)
{
    const reading *job = context;
    tr_folder *folder = &job->folders[index];
    DIR *opened = opendir(folder->path);
    if (!opened && job->segment && means_absent(errno))
        return TR_OK;
    if (!opened)
        return tr_fail_to_read(task, folder->path, strerror(errno));
    task->counters[TR_COUNT_FOLDERS_LISTED]++;
    tr_buffer found = tr_buffer_make(task->budget);
    tr_status status = read_entries(task, job, opened, &found, folder);
    tr_buffer_clear(&found);
    closedir(opened);
    return status;
}

tr_status tr_folders_read(const tr_folder_reader *reader, tr_folder *folders, size_t count,
                          const char *segment, tr_detail wanted)
{
    reading job = {reader, folders, segment, wanted};
    TR_TRY(tr_workers_run(reader->task, count, count * FOLDER_COST, read_folder, &job));
    return tr_folders_examine(reader->task, folders, count);
}
