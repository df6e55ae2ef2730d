/* Which files a LOAD location means. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

typedef struct tr_file_entry {
    const char *path;
    uint64_t bytes;
    int64_t modified_millis;
} tr_file_entry;

typedef TR_LIST(tr_file_entry) tr_file_entries;

/* Lists a location as Hadoop does: a comma-separated list of files, folders and globs. Folders are
 * read recursively and in name order, without entries that start with `_` or `.`. An entry of
 * the list that matches nothing is an error. Runs on all threads if the task has workers. */
tr_status tr_list_files(tr_task *task, tr_pool *pool, const char *location, tr_file_entries *out);

/* The first file called `name` in a folder that `location` matches, or beside a file that it
 * matches; NULL if there is none. */
tr_status tr_find_side_file(tr_task *task, tr_pool *pool, const char *location, const char *name,
                            const char **out);

/* `location` with each relative entry starting at `folder`, which may be NULL for no change. */
const char *tr_location_resolve(tr_pool *pool, const char *folder, const char *location);

/* Whether listing `location` could find files under `folder`, which need not exist yet. */
bool tr_location_reaches(tr_pool *pool, const char *location, const char *folder);
