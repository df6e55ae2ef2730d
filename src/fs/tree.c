#include "fs/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/file.h"
#include "fs/glob.h"
#include "fs/path.h"

enum { OPEN_FOLDERS_IN_A_WALK = 16 };

bool tr_tree_exists(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

bool tr_tree_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Listing */

static int is_listed(const struct dirent *entry)
{
    const char *name = entry->d_name;
    bool is_checksum = name[0] == '.' && strcmp(strrchr(name, '.'), ".crc") == 0;
    return !is_checksum && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

tr_status tr_tree_list(tr_task *task, tr_pool *pool, const char *folder, tr_strings *out)
{
    *out = (tr_strings){0};
    struct dirent **entries;
    int count = scandir(folder, &entries, is_listed, alphasort);
    if (count < 0)
        return tr_fail_to_read(task, folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        TR_APPEND(pool, out, tr_path_join(pool, folder, name, strlen(name)));
        free(entries[i]);
    }
    free(entries);
    return TR_OK;
}

/* Adds what the segments of `pattern` match, from `path` on. */
static tr_status add_matches(tr_task *task, tr_pool *pool, const char *path, const char *pattern,
                             tr_strings *out)
{
    pattern += strspn(pattern, "/");
    if (!tr_tree_exists(path) || (*pattern && !tr_tree_is_folder(path)))
        return TR_OK;
    if (!*pattern) {
        TR_APPEND(pool, out, path);
        return TR_OK;
    }
    size_t length = strcspn(pattern, "/");
    const char *segment = tr_pool_copy(pool, pattern, length);
    const char *name = tr_glob_literal(pool, segment);
    if (name) {
        const char *next = tr_path_of_location(pool, tr_path_join(pool, path, name, strlen(name)));
        return add_matches(task, pool, next, pattern + length, out);
    }
    tr_strings content;
    TR_TRY(tr_tree_list(task, pool, path, &content));
    for (uint32_t i = 0; i < content.count; i++) {
        if (fnmatch(segment, basename(content.items[i]), 0) == 0)
            TR_TRY(add_matches(task, pool, content.items[i], pattern + length, out));
    }
    return TR_OK;
}

tr_status tr_tree_match(tr_task *task, tr_pool *pool, const char *folder, const char *pattern,
                        tr_strings *out)
{
    const char *path;
    TR_TRY(tr_path_require_local(task, pool, tr_path_resolve(pool, folder, pattern), &path));
    if (tr_tree_exists(path)) {
        TR_APPEND(pool, out, path);
        return TR_OK;
    }
    tr_strings patterns;
    if (!tr_glob_expand_braces(pool, pattern, &patterns))
        return TR_FAIL(task, "too many paths come of the braces in '%s'", pattern);
    for (uint32_t i = 0; i < patterns.count; i++) {
        TR_TRY(tr_path_require_local(task, pool, patterns.items[i], &path));
        TR_TRY(add_matches(task, pool, *path == '/' ? "/" : folder, path, out));
    }
    return TR_OK;
}

/* Creating */

tr_status tr_tree_make_folder(tr_task *task, tr_pool *pool, const char *path)
{
    int error = mkdir(path, 0777) == 0 ? 0 : errno;
    if (error == ENOENT) {
        TR_TRY(tr_tree_make_folder(task, pool, tr_path_parent(pool, path)));
        error = mkdir(path, 0777) == 0 ? 0 : errno;
    }
    if (error && !tr_tree_is_folder(path))
        return TR_FAIL(task, "cannot create the folder '%s': %s", path, strerror(error));
    return TR_OK;
}

static tr_status fail_to_copy(tr_task *task, const char *from, const char *to, const char *cause)
{
    return TR_FAIL(task, "cannot copy '%s' to '%s': %s", from, to, cause);
}

static tr_status copy_link(tr_task *task, const char *from, const char *to)
{
    char target[PATH_MAX + 1] = {0};
    if (readlink(from, target, PATH_MAX) < 0 || (unlink(to) != 0 && errno != ENOENT) ||
        symlink(target, to) != 0)
        return fail_to_copy(task, from, to, strerror(errno));
    return TR_OK;
}

/* `link_flag` is that of fstatat. */
static tr_status copy_entry(tr_task *task, tr_pool *pool, const char *from, const char *to,
                            bool replaces_files, int link_flag)
{
    struct stat source;
    struct stat target;
    if (fstatat(AT_FDCWD, from, &source, link_flag) != 0)
        return tr_fail_to_read(task, from, strerror(errno));
    if (stat(to, &target) == 0 && source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return fail_to_copy(task, from, to, "they are the same");

    if (S_ISDIR(source.st_mode)) {
        tr_strings content;
        TR_TRY(tr_tree_list(task, pool, from, &content));
        TR_TRY(tr_tree_make_folder(task, pool, to));
        for (uint32_t i = 0; i < content.count; i++) {
            const char *name = basename(content.items[i]);
            TR_TRY(copy_entry(task, pool, content.items[i],
                              tr_path_join(pool, to, name, strlen(name)), replaces_files,
                              AT_SYMLINK_NOFOLLOW));
        }
        return TR_OK;
    }
    if (!replaces_files && tr_tree_exists(to))
        return fail_to_copy(task, from, to, "that exists already");
    if (S_ISLNK(source.st_mode))
        return copy_link(task, from, to);
    if (!S_ISREG(source.st_mode))
        return fail_to_copy(task, from, to, "it is not a file or a folder");
    if (access(from, R_OK) != 0)
        return tr_fail_to_read(task, from, strerror(errno));
    tr_file_sink sink;
    TR_TRY(tr_file_create(task, to, &sink));
    return tr_file_finish(task, sink, tr_file_add_file(task, sink, from));
}

tr_status tr_tree_copy(tr_task *task, tr_pool *pool, const char *from, const char *to,
                       bool replaces_files)
{
    const char *below = tr_path_within(tr_path_real(pool, from), tr_path_real(pool, to));
    if (below && *below)
        return fail_to_copy(task, from, to, "that lies within it");
    return copy_entry(task, pool, from, to, replaces_files, 0);
}

/* Removing */

static bool is_mount_point(const char *path)
{
    struct statx info;
    return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, 0, &info) == 0 &&
           (info.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

const char *tr_tree_protection(tr_pool *pool, const char *folder, const char *path)
{
    /* Removing a link leaves its target, so the last name is not followed. */
    const char *name = basename(path);
    const char *parent = tr_path_real(pool, tr_path_parent(pool, path));
    const char *real = tr_path_join(pool, parent, name, strlen(name));
    if (strcmp(real, "/") == 0 || is_mount_point(real))
        return "the root of a file system";
    if (strcmp(real, "/*") == 0)
        return "all that the root folder holds";
    if (tr_path_within(real, tr_path_real(pool, folder)) ||
        tr_path_within(real, tr_path_real(pool, ".")))
        return "the working folder or holds it";
    return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

tr_status tr_tree_remove(tr_task *task, const char *path)
{
    if (nftw(path, remove_entry, OPEN_FOLDERS_IN_A_WALK, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0)
        return TR_FAIL(task, "cannot remove '%s': %s", path, strerror(errno));
    return TR_OK;
}

tr_status tr_tree_move(tr_task *task, tr_pool *pool, const char *from, const char *to)
{
    if (rename(from, to) == 0)
        return TR_OK;
    if (errno != EXDEV)
        return TR_FAIL(task, "cannot move '%s' to '%s': %s", from, to, strerror(errno));
    TR_TRY(copy_entry(task, pool, from, to, true, AT_SYMLINK_NOFOLLOW));
    return tr_tree_remove(task, from);
}
