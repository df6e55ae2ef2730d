/* Local paths: from what a script wrote to what the system takes, and how two of them relate. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

/* The path that a location means, or NULL if it is empty or not on this machine. As in Hadoop,
 * `.`, `..` and extra slashes are worked out from the text alone, and nothing is percent-decoded.
 */
const char *tr_path_of_location(tr_pool *pool, const char *location);

/* Likewise, but with an error in place of NULL. */
tr_status tr_path_require_local(tr_task *task, tr_pool *pool, const char *location,
                                const char **out);

/* One location, starting at `folder` if it is relative and `folder` is not NULL. */
const char *tr_path_resolve(tr_pool *pool, const char *folder, const char *location);

/* `name` in `folder`. */
const char *tr_path_join(tr_pool *pool, const char *folder, const char *name, size_t name_length);

/* The folder that holds `path`. */
const char *tr_path_parent(tr_pool *pool, const char *path);

const char *tr_path_absolute(tr_pool *pool, const char *path);

/* The absolute path, with symbolic links followed in the part of it that exists. */
const char *tr_path_real(tr_pool *pool, const char *path);

/* What `path` adds to `folder`: "" if they are the same, and NULL if it is not within. */
const char *tr_path_within(const char *folder, const char *path);

/* The one form of message for an input that cannot be listed or read. */
TR_INLINE tr_status tr_fail_to_read(tr_task *task, const char *path, const char *cause)
{
    return TR_FAIL(task, "cannot read '%s': %s", path, cause);
}
