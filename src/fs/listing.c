#include "fs/listing.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/folders.h"
#include "fs/glob.h"
#include "fs/path.h"

typedef TR_LIST(tr_folder) folders;

/* The folders at one depth of a tree, in the order of their entries in the level above. */
typedef struct level {
    folders folders;
    uint32_t next; /* the first that is not gathered yet */
    struct level *deeper;
} level;

/* Only a link can lead back. Its path passes through every folder that holds it. */
static tr_status refuse_loop(tr_task *task, tr_pool *pool, const char *link)
{
    struct stat target;
    struct stat above;
    if (stat(link, &target) != 0)
        return tr_fail_to_read(task, link, strerror(errno));
    for (const char *slash = link; (slash = strchr(slash, '/')); slash++) {
        const char *folder = tr_pool_copy(pool, link, (size_t)(slash + 1 - link));
        if (stat(folder, &above) == 0 && above.st_dev == target.st_dev &&
            above.st_ino == target.st_ino)
            return tr_fail_to_read(task, link, "it links back to a folder that holds it");
    }
    return TR_OK;
}

static tr_status find_subfolders(const tr_folder_reader *reader, const level *above, bool is_top,
                                 folders *out)
{
    for (uint32_t f = 0; f < above->folders.count; f++) {
        tr_entries content = above->folders.items[f].content;
        for (const tr_entry *item = content.items; item < content.items + content.count; item++) {
            if (!S_ISDIR(item->mode))
                continue;
            if (item->may_be_link && !is_top)
                TR_TRY(refuse_loop(reader->task, reader->pool, item->path));
            TR_APPEND(reader->pool, out, (tr_folder){.path = item->path});
        }
    }
    return TR_OK;
}

/* Adds the files that are or lie in the next folder of a level. */
static tr_status gather_files(tr_task *task, tr_pool *pool, level *at, tr_file_entries *out)
{
    tr_entries content = at->folders.items[at->next++].content;
    for (uint32_t i = 0; i < content.count; i++) {
        const tr_entry *item = &content.items[i];
        if (S_ISREG(item->mode))
            TR_APPEND(pool, out, (tr_file_entry){item->path, item->bytes, item->modified_millis});
        else if (S_ISDIR(item->mode))
            TR_TRY(gather_files(task, pool, at->deeper, out));
        else if (item->mode)
            return tr_fail_to_read(task, item->path, "it is not a file or a folder");
    }
    return TR_OK;
}

/* Adds the files that are or lie in `found`. All folders of one depth are read at once. */
static tr_status add_files(const tr_folder_reader *reader, tr_entries found, tr_file_entries *out)
{
    level top = {.folders = {&(tr_folder){.content = found}, 1}};
    for (level *at = &top; at->folders.count > 0; at = at->deeper) {
        at->deeper = TR_POOL_NEW(reader->pool, level, 1);
        folders *inner = &at->deeper->folders;
        TR_TRY(find_subfolders(reader, at, at == &top, inner));
        TR_TRY(tr_folders_read(reader, inner->items, inner->count, NULL, TR_WITH_SIZES));
    }
    return gather_files(reader->task, reader->pool, &top, out);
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

static void add_entries(tr_pool *pool, tr_entries entries, tr_entries *out)
{
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.items[i].mode)
            TR_APPEND(pool, out, entries.items[i]);
    }
}

/* Adds those of the paths at which there is something. */
static tr_status add_paths(const tr_folder_reader *reader, folders paths, tr_entries *out)
{
    tr_folder all = {0};
    for (uint32_t i = 0; i < paths.count; i++)
        TR_APPEND(reader->pool, &all.content, (tr_entry){.path = paths.items[i].path});
    TR_TRY(tr_folders_examine(reader->task, &all, 1));
    add_entries(reader->pool, all.content, out);
    return TR_OK;
}

/* Adds what a pattern without braces matches from each of the folders, of which there are some. */
static tr_status add_matches(const tr_folder_reader *reader, folders starts, const char *pattern,
                             tr_detail wanted, tr_entries *out)
{
    tr_pool *pool = reader->pool;
    const char *rest = pattern;
    for (uint32_t i = 0; i < starts.count; i++) {
        rest = pattern;
        starts.items[i].path = take_literal_path(pool, starts.items[i].path, &rest);
    }
    if (!*rest)
        return add_paths(reader, starts, out);

    const char *segment = take_segment(pool, &rest);
    TR_TRY(tr_folders_read(reader, starts.items, starts.count, segment,
                           *rest ? TR_ONLY_FOLDERS : wanted));
    tr_entries matches = {0};
    for (uint32_t i = 0; i < starts.count; i++)
        add_entries(pool, starts.items[i].content, *rest ? &matches : out);
    folders inner = {0};
    for (uint32_t i = 0; i < matches.count; i++)
        TR_APPEND(pool, &inner, (tr_folder){.path = matches.items[i].path});
    return inner.count ? add_matches(reader, inner, rest, wanted, out) : TR_OK;
}

static bool may_be_pattern(const char *written)
{
    return strpbrk(written, "*?[{\\") != NULL;
}

/* What one entry of a list matches, which may be nothing. */
static tr_status match_list_entry(const tr_folder_reader *reader, const char *written,
                                  tr_detail wanted, tr_entries *found)
{
    tr_task *task = reader->task;
    tr_pool *pool = reader->pool;
    tr_strings patterns;
    if (!tr_glob_expand_braces(pool, written, &patterns))
        return TR_FAIL(task, "too many paths come of the braces in '%s'", written);

    const char *path;
    for (uint32_t i = 0; i < patterns.count; i++) {
        TR_TRY(tr_path_require_local(task, pool, patterns.items[i], &path));
        TR_TRY(add_matches(reader, (folders){&(tr_folder){.path = "."}, 1}, path, wanted, found));
    }

    /* A name such as `report[1].txt` is more likely pasted than meant as a pattern. */
    if (found->count || !may_be_pattern(written))
        return TR_OK;
    TR_TRY(tr_path_require_local(task, pool, written, &path));
    if (access(path, F_OK) != 0)
        return TR_OK;
    return add_paths(reader, (folders){&(tr_folder){.path = path}, 1}, found);
}

/* Alternatives in braces may match the same thing. */
static void drop_repeats(tr_entries *sorted)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < sorted->count; i++) {
        if (strcmp(sorted->items[i].path, sorted->items[kept - 1].path) != 0)
            sorted->items[kept++] = sorted->items[i];
    }
    sorted->count = kept;
}

tr_status tr_list_files(tr_task *task, tr_pool *pool, const char *location, tr_file_entries *out)
{
    *out = (tr_file_entries){0};
    tr_folder_reader reader = tr_folder_reader_make(task, pool);
    tr_strings list = tr_glob_split_list(pool, location);
    for (uint32_t i = 0; i < list.count; i++) {
        const char *written = list.items[i];
        tr_entries found = {0};
        TR_TRY(match_list_entry(&reader, written, TR_WITH_SIZES, &found));
        if (!found.count && may_be_pattern(written))
            return TR_FAIL(task, "no file matches the input '%s'", written);
        if (!found.count)
            return TR_FAIL(task, "the input '%s' does not exist", written);
        TR_TRY(tr_entries_sort(task, pool, 0, &found));
        drop_repeats(&found);
        TR_TRY(add_files(&reader, found, out));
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
static const char *side_file_of(tr_pool *pool, tr_entries found, const char *name)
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

static tr_status find_side_file(const tr_folder_reader *reader, const char *location,
                                const char *name, const char **out)
{
    tr_strings list = tr_glob_split_list(reader->pool, location);
    for (uint32_t i = 0; i < list.count && !*out; i++) {
        tr_entries found = {0};
        TR_TRY(match_list_entry(reader, list.items[i], TR_WITH_FILES, &found));
        *out = side_file_of(reader->pool, found, name);
    }
    return TR_OK;
}

tr_status tr_find_side_file(tr_task *task, tr_pool *pool, const char *location, const char *name,
                            const char **out)
{
    tr_pool listing;
    tr_pool_init(&listing);
    tr_folder_reader reader = tr_folder_reader_make(task, &listing);
    const char *found = NULL;
    tr_status status = find_side_file(&reader, location, name, &found);
    *out = found ? tr_pool_copy(pool, found, strlen(found)) : NULL;
    tr_pool_destroy(&listing);
    return status;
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
