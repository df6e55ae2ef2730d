/* Reads many folders at once, on all threads if the task has workers. A folder's own entries tell
 * what each is, so the system is asked about a file only for its size, or if it is a link. */
#pragma once

#include <sys/types.h>

#include "base/pool.h"
#include "base/task.h"

/* Something that a pattern or a folder led to. */
typedef struct tr_entry {
    const char *path;
    uint64_t bytes;
    int64_t modified_millis;
    mode_t mode; /* 0 until it is examined, and afterwards if nothing is there */
    bool may_be_link;
} tr_entry;

typedef TR_LIST(tr_entry) tr_entries;

/* Which entries of a folder are wanted. Sizes cost a system call for each file. */
typedef enum tr_detail { TR_ONLY_FOLDERS, TR_WITH_FILES, TR_WITH_SIZES } tr_detail;

typedef struct tr_folder {
    const char *path;
    tr_entries content; /* in name order, and examined */
} tr_folder;

typedef struct tr_folder_reader {
    tr_task *task;
    tr_pool *pool;
    tr_pool *worker_pools; /* they end with `pool` */
} tr_folder_reader;

tr_folder_reader tr_folder_reader_make(tr_task *task, tr_pool *pool);

/* Fills each folder with what `segment` matches; then a folder may be absent. With NULL, it gets
 * all that is not hidden. */
tr_status tr_folders_read(const tr_folder_reader *reader, tr_folder *folders, size_t count,
                          const char *segment, tr_detail wanted);

/* Examines the entries of the folders that have no mode yet. A link to nothing is an error. */
tr_status tr_folders_examine(tr_task *task, const tr_folder *folders, size_t count);

/* Puts entries in the order of their paths, whose first `equal_bytes` bytes are the same. */
tr_status tr_entries_sort(tr_task *task, tr_pool *pool, size_t equal_bytes, tr_entries *entries);
