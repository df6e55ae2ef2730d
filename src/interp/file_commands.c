#include "interp/file_commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fs/path.h"
#include "fs/tree.h"
#include "interp/report.h"

static tr_status fail_as_missing(trotter_session *session, const char *location)
{
    return TR_FAIL(&session->task, "'%s' does not exist", location);
}

tr_status tr_match_operands(trotter_session *session, tr_strings patterns, bool may_be_missing,
                            tr_strings *out)
{
    *out = (tr_strings){0};
    const char *folder = tr_session_folder(session);
    for (uint32_t i = 0; i < patterns.count; i++) {
        uint32_t count = out->count;
        TR_TRY(tr_tree_match(&session->task, &session->pool, folder, patterns.items[i], out));
        if (out->count == count && !may_be_missing)
            return fail_as_missing(session, patterns.items[i]);
    }
    return TR_OK;
}

tr_status tr_files_of(trotter_session *session, tr_strings paths, tr_strings *out)
{
    *out = (tr_strings){0};
    for (uint32_t i = 0; i < paths.count; i++) {
        tr_strings content = {&paths.items[i], 1};
        if (tr_tree_is_folder(paths.items[i]))
            TR_TRY(tr_tree_list(&session->task, &session->pool, paths.items[i], &content));
        for (uint32_t j = 0; j < content.count; j++) {
            if (!tr_tree_is_folder(content.items[j]))
                TR_APPEND(&session->pool, out, content.items[j]);
        }
    }
    return TR_OK;
}

tr_status tr_check_removable(trotter_session *session, const char *verb, tr_strings paths)
{
    const char *folder = tr_session_folder(session);
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *reason = tr_tree_protection(&session->pool, folder, paths.items[i]);
        if (reason)
            return TR_FAIL(&session->task, "refusing to %s '%s': it is %s", verb, paths.items[i],
                           reason);
        /* Scripts remove their old data, or their input, trusting that the new is written. */
        if (session->stores.failed > 0 && tr_tree_exists(paths.items[i]))
            return TR_FAIL(&session->task,
                           "refusing to %s '%s', since a STORE before this has failed", verb,
                           paths.items[i]);
    }
    return TR_OK;
}

static tr_status transfer(trotter_session *session, const char *from, const char *to,
                          tr_transfer how)
{
    tr_task *task = &session->task;
    tr_pool *pool = &session->pool;
    const char *parent = tr_path_parent(pool, to);
    if (how.is_lenient)
        TR_TRY(tr_tree_make_folder(task, pool, parent));
    else if (!tr_tree_is_folder(parent))
        return fail_as_missing(session, parent);
    if (!how.moves)
        return tr_tree_copy(task, pool, from, to, how.replaces_files);
    if (!how.replaces_files && tr_tree_exists(to))
        return TR_FAIL(task, "cannot move '%s' to '%s': that exists already", from, to);
    return tr_tree_move(task, pool, from, to);
}

tr_status tr_command_transfer(trotter_session *session, tr_strings words, tr_transfer how)
{
    tr_strings sources;
    const char *written = words.items[words.count - 1];
    const char *target;
    TR_TRY(tr_match_operands(session, (tr_strings){words.items, words.count - 1}, false, &sources));
    TR_TRY(tr_session_resolve(session, written, &target));
    if (how.moves)
        TR_TRY(tr_check_removable(session, "move", sources));
    if (!tr_tree_is_folder(target) && sources.count != 1)
        return TR_FAIL(&session->task, "'%s' must be a folder, to take %u paths", written,
                       sources.count);
    if (!tr_tree_is_folder(target))
        return transfer(session, sources.items[0], target, how);

    /* Hadoop's local file system tries this first, and it replaces only an empty folder. */
    if (how.moves && how.is_lenient && sources.count == 1 && rename(sources.items[0], target) == 0)
        return TR_OK;
    for (uint32_t i = 0; i < sources.count; i++) {
        const char *name = basename(sources.items[i]);
        TR_TRY(transfer(session, sources.items[i],
                        tr_path_join(&session->pool, target, name, strlen(name)), how));
    }
    return TR_OK;
}

tr_status tr_command_cat(trotter_session *session, tr_strings words)
{
    tr_strings paths;
    TR_TRY(tr_match_operands(session, words, false, &paths));
    TR_TRY(tr_files_of(session, paths, &paths));
    for (uint32_t i = 0; i < paths.count; i++)
        TR_TRY(tr_file_add_file(&session->task, tr_file_standard_output(), paths.items[i]));
    return TR_OK;
}

tr_status tr_command_cd(trotter_session *session, tr_strings words)
{
    const char *location = words.count ? words.items[0] : getenv("HOME");
    const char *path;
    TR_TRY(tr_session_resolve(session, location ? location : "", &path));
    if (!tr_tree_exists(path))
        return fail_as_missing(session, location);
    if (!tr_tree_is_folder(path))
        return TR_FAIL(&session->task, "'%s' is not a folder", location);
    session->binder.folder = path;
    return TR_OK;
}

tr_status tr_command_ls(trotter_session *session, tr_strings words)
{
    tr_strings paths;
    const char *here = ".";
    TR_TRY(tr_match_operands(session, words.count ? words : (tr_strings){&here, 1}, false, &paths));
    if (paths.count == 1 && tr_tree_is_folder(paths.items[0]))
        TR_TRY(tr_tree_list(&session->task, &session->pool, paths.items[0], &paths));
    tr_text text = {0};
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat info;
        const char *path = paths.items[i];
        if (tr_tree_is_folder(path))
            tr_text_printf(&session->pool, &text, "file:%s\t<dir>\n", path);
        else
            tr_text_printf(&session->pool, &text, "file:%s<r 1>\t%lld\n", path,
                           stat(path, &info) == 0 ? (long long)info.st_size : 0);
    }
    return tr_session_print(session, tr_text_get(&text));
}

tr_status tr_command_mkdir(trotter_session *session, const char *location)
{
    const char *path;
    TR_TRY(tr_session_resolve(session, location, &path));
    return tr_tree_make_folder(&session->task, &session->pool, path);
}

/* Pig takes these words as names, so reading them as globs would remove what it leaves. */
tr_status tr_command_rm(trotter_session *session, tr_strings words, bool may_be_missing)
{
    tr_strings paths = {TR_POOL_NEW(&session->pool, const char *, words.count), words.count};
    for (uint32_t i = 0; i < words.count; i++)
        TR_TRY(tr_session_resolve(session, words.items[i], &paths.items[i]));
    TR_TRY(tr_check_removable(session, "remove", paths));
    for (uint32_t i = 0; i < paths.count; i++) {
        if (tr_tree_exists(paths.items[i])) {
            TR_TRY(tr_tree_remove(&session->task, paths.items[i]));
            continue;
        }
        if (strpbrk(words.items[i], "*?[{"))
            tr_report_note(session->task.position, "warning",
                           "rm and rmf take no globs; fs -rm -r -f does");
        if (!may_be_missing)
            return fail_as_missing(session, words.items[i]);
    }
    return TR_OK;
}
