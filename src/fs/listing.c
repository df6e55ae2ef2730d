#include "fs/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/glob.h"
#include "fs/path.h"

/* Something that a pattern or a folder led to. */
typedef struct entry {
    const char *path;
    uint64_t bytes;
    mode_t mode;
} entry;

typedef TR_LIST(entry) entries;

/* Which entries of a folder are wanted. Sizes cost a system call for each file. */
typedef enum detail { ONLY_FOLDERS, WITH_FILES, WITH_SIZES } detail;

/* A folder that is being listed, and those that it lies in. */
typedef struct ancestor {
    const struct ancestor *parent;
    struct stat info;
} ancestor;

static bool means_absent(int cause)
{
    return cause == ENOENT || cause == ENOTDIR;
}

/* Adds `path`, which is `name` in the open `folder`, unless nothing is there. */
static tr_status add_entry(tr_task *task, tr_pool *pool, int folder, const char *name,
                           const char *path, entries *out)
{
    struct stat info;
    if (fstatat(folder, name, &info, 0) == 0) {
        TR_APPEND(pool, out, (entry){path, (uint64_t)info.st_size, info.st_mode});
        return TR_OK;
    }
    if (!means_absent(errno))
        return tr_fail_to_read(task, path, strerror(errno));
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0)
        return tr_fail_to_read(task, path, "it is a link to nothing");
    return TR_OK;
}

static bool is_wanted(const struct dirent *item, const char *segment, detail wanted)
{
    const char *name = item->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return false;
    if (item->d_type == DT_REG && wanted == ONLY_FOLDERS)
        return false;
    return segment ? tr_glob_matches(segment, name) : !tr_name_is_hidden(name);
}

/* Adds what `segment` matches, or with NULL all that is not hidden. Closes `folder`, so that one
 * descriptor serves a tree of any depth. */
static tr_status read_folder(tr_task *task, tr_pool *pool, DIR *folder, const char *path,
                             const char *segment, detail wanted, entries *out)
{
    tr_status status = TR_OK;
    while (status == TR_OK) {
        errno = 0;
        const struct dirent *item = readdir(folder);
        if (!item) {
            status = errno ? tr_fail_to_read(task, path, strerror(errno)) : TR_OK;
            break;
        }
        if (!is_wanted(item, segment, wanted))
            continue;
        const char *item_path = tr_path_join(pool, path, item->d_name, strlen(item->d_name));
        if (item->d_type == DT_DIR)
            TR_APPEND(pool, out, (entry){item_path, 0, S_IFDIR});
        else if (item->d_type == DT_REG && wanted == WITH_FILES)
            TR_APPEND(pool, out, (entry){item_path, 0, S_IFREG});
        else
            status = add_entry(task, pool, dirfd(folder), item->d_name, item_path, out);
    }
    closedir(folder);
    return status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->path, ((const entry *)b)->path);
}

static tr_status add_files(tr_task *task, tr_pool *pool, entries found, const ancestor *parent,
                           tr_file_entries *out);

static tr_status add_folder(tr_task *task, tr_pool *pool, const char *path, const ancestor *parent,
                            tr_file_entries *out)
{
    ancestor self = {.parent = parent};
    if (stat(path, &self.info) != 0)
        return tr_fail_to_read(task, path, strerror(errno));
    for (const ancestor *above = parent; above; above = above->parent) {
        if (above->info.st_dev == self.info.st_dev && above->info.st_ino == self.info.st_ino)
            return tr_fail_to_read(task, path, "it links back to a folder that holds it");
    }
    DIR *folder = opendir(path);
    if (!folder)
        return tr_fail_to_read(task, path, strerror(errno));
    entries content = {0};
    TR_TRY(read_folder(task, pool, folder, path, NULL, WITH_SIZES, &content));
    return add_files(task, pool, content, &self, out);
}

/* Adds the files that are or lie in `found`, in name order. Repeated entries count once. */
static tr_status add_files(tr_task *task, tr_pool *pool, entries found, const ancestor *parent,
                           tr_file_entries *out)
{
    if (found.count > 1)
        qsort(found.items, found.count, sizeof *found.items, compare_paths);
    for (uint32_t i = 0; i < found.count; i++) {
        const entry *item = &found.items[i];
        if (i > 0 && compare_paths(item - 1, item) == 0)
            continue;
        if (S_ISREG(item->mode))
            TR_APPEND(pool, out, (tr_file_entry){item->path, item->bytes});
        else if (S_ISDIR(item->mode))
            TR_TRY(add_folder(task, pool, item->path, parent, out));
        else
            return tr_fail_to_read(task, item->path, "it is not a file or a folder");
    }
    return TR_OK;
}

/* Takes the first segment off a path that is not empty. */
static const char *take_segment(tr_pool *pool, const char **path)
{
    size_t length = strcspn(*path, "/");
    const char *segment = tr_pool_copy(pool, *path, length);
    *path += length + ((*path)[length] == '/');
    return segment;
}

/* Takes the segments before the first wildcard off `*pattern`, and gives the path that they make
 * from `folder`. */
static const char *take_literal_path(tr_pool *pool, const char *folder, const char **pattern)
{
    tr_text names = {0};
    while (**pattern) {
        const char *rest = *pattern;
        const char *name = tr_glob_literal(pool, take_segment(pool, &rest));
        if (!name)
            break;
        if (!*name)
            folder = "/";
        else
            tr_text_printf(pool, &names, "%s%s", names.length ? "/" : "", name);
        *pattern = rest;
    }
    return names.length ? tr_path_join(pool, folder, names.chars, names.length) : folder;
}

/* Adds what a pattern without braces matches from `folder`. */
static tr_status add_matches(tr_task *task, tr_pool *pool, const char *folder, const char *pattern,
                             detail wanted, entries *out)
{
    const char *path = take_literal_path(pool, folder, &pattern);
    if (!*pattern)
        return add_entry(task, pool, AT_FDCWD, path, path, out);

    DIR *opened = opendir(path);
    if (!opened)
        return means_absent(errno) ? TR_OK : tr_fail_to_read(task, path, strerror(errno));
    const char *segment = take_segment(pool, &pattern);
    if (!*pattern)
        return read_folder(task, pool, opened, path, segment, wanted, out);

    entries inner = {0};
    TR_TRY(read_folder(task, pool, opened, path, segment, ONLY_FOLDERS, &inner));
    for (uint32_t i = 0; i < inner.count; i++)
        TR_TRY(add_matches(task, pool, inner.items[i].path, pattern, wanted, out));
    return TR_OK;
}

static bool may_be_pattern(const char *written)
{
    return strpbrk(written, "*?[{\\") != NULL;
}

/* What one entry of a list matches, which may be nothing. */
static tr_status match_list_entry(tr_task *task, tr_pool *pool, const char *written, detail wanted,
                                  entries *found)
{
    tr_strings patterns;
    if (!tr_glob_expand_braces(pool, written, &patterns))
        return TR_FAIL(task, "too many paths come of the braces in '%s'", written);

    const char *path;
    for (uint32_t i = 0; i < patterns.count; i++) {
        TR_TRY(tr_path_require_local(task, pool, patterns.items[i], &path));
        TR_TRY(add_matches(task, pool, ".", path, wanted, found));
    }

    /* A name such as `report[1].txt` is more likely pasted than meant as a pattern. */
    if (found->count || !may_be_pattern(written))
        return TR_OK;
    TR_TRY(tr_path_require_local(task, pool, written, &path));
    return access(path, F_OK) == 0 ? add_entry(task, pool, AT_FDCWD, path, path, found) : TR_OK;
}

tr_status tr_list_files(tr_task *task, tr_pool *pool, const char *location, tr_file_entries *out)
{
    *out = (tr_file_entries){0};
    tr_strings list = tr_glob_split_list(pool, location);
    for (uint32_t i = 0; i < list.count; i++) {
        const char *written = list.items[i];
        entries found = {0};
        TR_TRY(match_list_entry(task, pool, written, WITH_SIZES, &found));
        if (!found.count && may_be_pattern(written))
            return TR_FAIL(task, "no file matches the input '%s'", written);
        if (!found.count)
            return TR_FAIL(task, "the input '%s' does not exist", written);
        TR_TRY(add_files(task, pool, found, NULL, out));
    }
    return TR_OK;
}

static bool is_in_same_folder(const char *path, const char *other)
{
    const char *last_slash = strrchr(path, '/');
    size_t length = last_slash ? (size_t)(last_slash + 1 - path) : 0;
    return strncmp(path, other, length) == 0 && !strchr(other + length, '/');
}

/* The first in name order. */
static const char *side_file_of(tr_pool *pool, entries found, const char *name)
{
    const char *first = NULL;
    const char *latest_file = NULL;
    for (uint32_t i = 0; i < found.count; i++) {
        const char *folder = found.items[i].path;
        if (!S_ISDIR(found.items[i].mode)) {
            if (latest_file && is_in_same_folder(folder, latest_file))
                continue;
            latest_file = folder;
            folder = tr_path_parent(pool, latest_file);
        }
        const char *path = tr_path_join(pool, folder, name, strlen(name));
        if ((!first || strcmp(path, first) < 0) && access(path, F_OK) == 0)
            first = path;
    }
    return first;
}

tr_status tr_find_side_file(tr_task *task, tr_pool *pool, const char *location, const char *name,
                            const char **out)
{
    *out = NULL;
    tr_strings list = tr_glob_split_list(pool, location);
    for (uint32_t i = 0; i < list.count && !*out; i++) {
        entries found = {0};
        TR_TRY(match_list_entry(task, pool, list.items[i], WITH_FILES, &found));
        *out = side_file_of(pool, found, name);
    }
    return TR_OK;
}

const char *tr_location_resolve(tr_pool *pool, const char *folder, const char *location)
{
    if (!folder)
        return location;
    tr_text pattern = {0};
    for (const char *at = folder; *at; at++)
        tr_text_printf(pool, &pattern, "%s%c", strchr("*?[]{},\\", *at) ? "\\" : "", *at);
    tr_text resolved = {0};
    tr_strings list = tr_glob_split_list(pool, location);
    for (uint32_t i = 0; i < list.count; i++) {
        tr_text_printf(pool, &resolved, "%s%s", i ? "," : "",
                       tr_path_resolve(pool, tr_text_get(&pattern), list.items[i]));
    }
    return tr_text_get(&resolved);
}

/* Whether `pattern`, applied from `start`, leads to `folder`, into it, or to a folder above it. */
static bool leads_to(tr_pool *pool, const char *start, const char *pattern, const char *folder)
{
    const char *below = tr_path_within(start, folder);
    if (!below)
        return tr_path_within(folder, start) != NULL;
    while (*below && *pattern) {
        const char *segment = take_segment(pool, &pattern);
        if (!tr_glob_matches(segment, take_segment(pool, &below)))
            return false;
    }
    return true;
}

/* Links may lie before or after the first wildcard, so the paths are compared both ways. */
static bool path_reaches(tr_pool *pool, const char *start, const char *pattern, const char *folder)
{
    return leads_to(pool, tr_path_absolute(pool, start), pattern, tr_path_absolute(pool, folder)) ||
           leads_to(pool, tr_path_real(pool, start), pattern, tr_path_real(pool, folder));
}

static bool list_entry_reaches(tr_pool *pool, const char *written, const char *folder)
{
    tr_strings patterns;
    if (!tr_glob_expand_braces(pool, written, &patterns))
        return false;
    for (uint32_t i = 0; i < patterns.count; i++) {
        const char *pattern = tr_path_of_location(pool, patterns.items[i]);
        if (!pattern)
            continue;
        const char *start = take_literal_path(pool, ".", &pattern);
        if (path_reaches(pool, start, pattern, folder))
            return true;
    }
    /* As in listing, what looks like a pattern may be a name. */
    const char *path = tr_path_of_location(pool, written);
    return path && path_reaches(pool, path, "", folder);
}

bool tr_location_reaches(tr_pool *pool, const char *location, const char *folder)
{
    const char *folder_path = tr_path_of_location(pool, folder);
    tr_strings list = tr_glob_split_list(pool, location);
    for (uint32_t i = 0; folder_path && i < list.count; i++) {
        if (list_entry_reaches(pool, list.items[i], folder_path))
            return true;
    }
    return false;
}
