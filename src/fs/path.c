#include "fs/path.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static bool is_segment(const char *segment, size_t length, const char *name)
{
    return length == strlen(name) && memcmp(segment, name, length) == 0;
}

static const char *normalise(tr_pool *pool, const char *path)
{
    char *clean = TR_POOL_NEW(pool, char, strlen(path) + 2);
    size_t root_length = path[0] == '/';
    size_t length = root_length;
    size_t name_count = 0; /* segments that a `..` can take back */
    clean[0] = '/';

    for (const char *at = path; *(at += strspn(at, "/"));) {
        const char *segment = at;
        size_t segment_length = strcspn(segment, "/");
        at += segment_length;
        bool is_parent = is_segment(segment, segment_length, "..");
        if (is_parent && name_count) {
            const char *slash = memrchr(clean, '/', length);
            length = tr_max(root_length, slash ? (size_t)(slash - clean) : 0);
            name_count--;
        } else if (!is_segment(segment, segment_length, ".") && !(is_parent && root_length)) {
            if (length > root_length)
                clean[length++] = '/';
            memcpy(clean + length, segment, segment_length);
            length += segment_length;
            name_count += !is_parent;
        }
    }
    clean[length] = '\0';
    return length ? clean : ".";
}

/* The length of the scheme before `:/`, or 0. A colon elsewhere is part of a name. */
static size_t scheme_length(const char *location)
{
    if (!tr_is_letter(location[0]))
        return 0;
    size_t length = 1;
    while (tr_is_letter(location[length]) || tr_is_digit(location[length]) ||
           (location[length] && strchr("+-.", location[length])))
        length++;
    return location[length] == ':' && location[length + 1] == '/' ? length : 0;
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool is_there = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    if (is_there)
        *text += strlen(prefix);
    return is_there;
}

const char *tr_path_of_location(tr_pool *pool, const char *location)
{
    const char *path = location;
    if (skip_prefix(&path, "file://")) {
        skip_prefix(&path, "localhost");
        if (*path != '/')
            return NULL;
    } else if (!skip_prefix(&path, "file:") && scheme_length(location)) {
        return NULL;
    }
    return *path ? normalise(pool, path) : NULL;
}

tr_status tr_path_require_local(tr_task *task, tr_pool *pool, const char *location,
                                const char **out)
{
    *out = tr_path_of_location(pool, location);
    if (*out)
        return TR_OK;
    if (!*location)
        return TR_FAIL(task, "the path is empty");
    const char *rest = location;
    if (skip_prefix(&rest, "file:"))
        return TR_FAIL(task, "'%s' is not a local path; write file:///folder/name", location);
    return TR_FAIL(task, "cannot use '%s': the %.*s file system is not supported yet", location,
                   (int)scheme_length(location), location);
}

const char *tr_path_resolve(tr_pool *pool, const char *folder, const char *location)
{
    const char *path = location;
    skip_prefix(&path, "file:");
    if (!folder || !*path || *path == '/' || scheme_length(location))
        return location;
    return tr_path_join(pool, folder, path, strlen(path));
}

const char *tr_path_join(tr_pool *pool, const char *folder, const char *name, size_t name_length)
{
    if (strcmp(folder, ".") == 0)
        return tr_pool_copy(pool, name, name_length);
    size_t folder_length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    char *path = TR_POOL_NEW(pool, char, folder_length + name_length + 2);
    char *slash = mempcpy(path, folder, folder_length);
    *slash = '/';
    memcpy(slash + 1, name, name_length);
    return path;
}

const char *tr_path_parent(tr_pool *pool, const char *path)
{
    return normalise(pool, tr_pool_printf(pool, "%s/..", path));
}

const char *tr_path_absolute(tr_pool *pool, const char *path)
{
    char working_folder[PATH_MAX];
    if (path[0] == '/' || !getcwd(working_folder, sizeof working_folder))
        return path;
    return normalise(pool, tr_pool_printf(pool, "%s/%s", working_folder, path));
}

const char *tr_path_real(tr_pool *pool, const char *path)
{
    const char *absolute = tr_path_absolute(pool, path);
    char *existing = tr_pool_copy(pool, absolute, tr_min(strlen(absolute), PATH_MAX));
    char real[PATH_MAX];
    while (!realpath(existing, real)) {
        char *slash = strrchr(existing, '/');
        if (!slash || slash == existing)
            return absolute;
        *slash = '\0';
    }
    return normalise(pool, tr_pool_printf(pool, "%s/%s", real, absolute + strlen(existing)));
}

const char *tr_path_within(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0)
        return NULL;
    if (path[length] == '/')
        return path + length + 1;
    return path[length] ? NULL : "";
}
