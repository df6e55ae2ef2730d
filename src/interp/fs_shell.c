#include "interp/fs_shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fs/byte_stream.h"
#include "fs/path.h"
#include "fs/tree.h"
#include "interp/fs_call.h"
#include "interp/fs_reports.h"

#define MANY UINT32_MAX

typedef struct fs_command {
    const char *name;
    tr_status (*run)(const tr_fs_call *call);
    const char *options; /* each with a blank after it */
    uint32_t least_operands;
    uint32_t most_operands;
} fs_command;

static tr_status fail_on(const tr_fs_call *call, const char *path, const char *cause)
{
    return TR_FAIL(&call->session->task, "fs %s: '%s': %s", call->name, path, cause);
}

static tr_status cat(const tr_fs_call *call)
{
    tr_strings paths;
    TR_TRY(tr_match_operands(call->session, call->operands, false, &paths));
    for (uint32_t i = 0; i < paths.count; i++)
        TR_TRY(tr_file_add_file(&call->session->task, tr_file_standard_output(), paths.items[i]));
    return TR_OK;
}

static tr_status print_stream(tr_task *task, tr_byte_stream *stream, tr_buffer *piece)
{
    while (!stream->is_at_end) {
        piece->length = 0;
        TR_TRY(tr_byte_stream_read(task, stream, 64 * TR_KIB, piece));
        TR_TRY(tr_file_add_bytes(task, tr_file_standard_output(), piece->bytes, piece->length));
    }
    return TR_OK;
}

static tr_status print_decompressed(const tr_fs_call *call)
{
    tr_task *task = &call->session->task;
    tr_strings paths;
    TR_TRY(tr_match_operands(call->session, call->operands, false, &paths));
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat info;
        if (stat(paths.items[i], &info) != 0 || !S_ISREG(info.st_mode))
            return fail_on(call, paths.items[i], "it is not a file");
        tr_file_entry file = {.path = paths.items[i], .bytes = (uint64_t)info.st_size};
        tr_byte_stream stream;
        tr_buffer piece = tr_buffer_make(task->budget);
        tr_status status = tr_byte_stream_open(task, &file, 0, &stream);
        if (status == TR_OK)
            status = print_stream(task, &stream, &piece);
        tr_byte_stream_close(&stream);
        tr_buffer_clear(&piece);
        TR_TRY(status);
    }
    return TR_OK;
}

static tr_status make_folders(const tr_fs_call *call)
{
    for (uint32_t i = 0; i < call->operands.count; i++) {
        const char *path;
        TR_TRY(tr_session_resolve(call->session, call->operands.items[i], &path));
        if (tr_fs_has_option(call, "-p"))
            TR_TRY(tr_tree_make_folder(&call->session->task, &call->session->pool, path));
        else if (mkdir(path, 0777) != 0)
            return fail_on(call, call->operands.items[i], strerror(errno));
    }
    return TR_OK;
}

static tr_status remove_matches(const tr_fs_call *call, const char *pattern, tr_strings paths)
{
    trotter_session *session = call->session;
    bool is_recursive = tr_fs_has_option(call, "-r") || tr_fs_has_option(call, "-R") ||
                        strcmp(call->name, "-rmr") == 0;
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *shown = tr_fs_shown_path(call, pattern, paths.items[i]);
        if (!is_recursive && tr_tree_is_folder(paths.items[i]))
            return fail_on(call, shown, "it is a folder, which needs -r");
        if (!tr_tree_exists(paths.items[i]))
            continue;
        TR_TRY(tr_tree_remove(&session->task, paths.items[i]));
        TR_TRY(tr_session_print(session, tr_pool_printf(&session->pool, "Deleted %s\n", shown)));
    }
    return TR_OK;
}

/* Nothing goes unless everything may. */
static tr_status remove_paths(const tr_fs_call *call)
{
    tr_strings patterns = call->operands;
    tr_strings *matches = TR_POOL_NEW(&call->session->pool, tr_strings, patterns.count);
    for (uint32_t i = 0; i < patterns.count; i++) {
        const char *path;
        TR_TRY(tr_session_resolve(call->session, patterns.items[i], &path));
        TR_TRY(tr_check_removable(call->session, "remove", (tr_strings){&path, 1}));
        TR_TRY(tr_match_operands(call->session, (tr_strings){&patterns.items[i], 1},
                                 tr_fs_has_option(call, "-f"), &matches[i]));
        TR_TRY(tr_check_removable(call->session, "remove", matches[i]));
    }
    for (uint32_t i = 0; i < patterns.count; i++)
        TR_TRY(remove_matches(call, patterns.items[i], matches[i]));
    return TR_OK;
}

static tr_status remove_empty_folders(const tr_fs_call *call)
{
    tr_strings paths;
    TR_TRY(tr_match_operands(call->session, call->operands, false, &paths));
    TR_TRY(tr_check_removable(call->session, "remove", paths));
    bool may_be_full = tr_fs_has_option(call, "--ignore-fail-on-non-empty");
    for (uint32_t i = 0; i < paths.count; i++) {
        if (rmdir(paths.items[i]) != 0 && !(errno == ENOTEMPTY && may_be_full))
            return fail_on(call, paths.items[i], strerror(errno));
    }
    return TR_OK;
}

static tr_status copy(const tr_fs_call *call)
{
    return tr_command_transfer(call->session, call->operands,
                               (tr_transfer){.replaces_files = tr_fs_has_option(call, "-f")});
}

static tr_status move(const tr_fs_call *call)
{
    return tr_command_transfer(call->session, call->operands, (tr_transfer){.moves = true});
}

static tr_status add_files(const tr_fs_call *call, tr_file_sink sink, tr_strings files)
{
    tr_task *task = &call->session->task;
    for (uint32_t i = 0; i < files.count; i++) {
        struct stat info;
        bool is_empty = stat(files.items[i], &info) == 0 && info.st_size == 0;
        TR_TRY(tr_file_add_file(task, sink, files.items[i]));
        if (tr_fs_has_option(call, "-nl") &&
            !(is_empty && tr_fs_has_option(call, "-skip-empty-file")))
            TR_TRY(tr_file_add_text(task, sink, "\n"));
    }
    return TR_OK;
}

static tr_status merge(const tr_fs_call *call)
{
    trotter_session *session = call->session;
    tr_pool *pool = &session->pool;
    tr_strings files = {call->operands.items, call->operands.count - 1};
    const char *target;
    TR_TRY(tr_session_resolve(session, call->operands.items[files.count], &target));
    TR_TRY(tr_match_operands(session, files, false, &files));
    TR_TRY(tr_files_of(session, files, &files));
    const char *real_target = tr_path_real(pool, target);
    for (uint32_t i = 0; i < files.count; i++) {
        if (strcmp(tr_path_real(pool, files.items[i]), real_target) == 0)
            return fail_on(call, target, "it is among the files to merge");
    }
    tr_file_sink sink;
    TR_TRY(tr_tree_make_folder(&session->task, pool, tr_path_parent(pool, target)));
    TR_TRY(tr_file_create(&session->task, target, &sink));
    return tr_file_finish(&session->task, sink, add_files(call, sink, files));
}

static tr_status touch(const tr_fs_call *call)
{
    for (uint32_t i = 0; i < call->operands.count; i++) {
        const char *written = call->operands.items[i];
        const char *path;
        struct stat info;
        TR_TRY(tr_session_resolve(call->session, written, &path));
        if (stat(path, &info) != 0)
            TR_TRY(tr_file_write_text(&call->session->task, path, ""));
        else if (strcmp(call->name, "-touchz") == 0 && (info.st_size || !S_ISREG(info.st_mode)))
            return fail_on(call, written, "it is not an empty file");
        else if (utimensat(AT_FDCWD, path, NULL, 0) != 0)
            return fail_on(call, written, strerror(errno));
    }
    return TR_OK;
}

static tr_status test(const tr_fs_call *call)
{
    tr_strings paths;
    TR_TRY(tr_match_operands(call->session, call->operands, false, &paths));
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat info;
        bool passes = stat(paths.items[i], &info) == 0 &&
                      !tr_fs_has_option(call, S_ISDIR(info.st_mode) ? "-f" : "-d") &&
                      !tr_fs_has_option(call, info.st_size ? "-z" : "-s");
        if (!passes)
            return fail_on(call, call->operands.items[0], "it does not pass the test");
    }
    return TR_OK;
}

static tr_status change_modes(const tr_fs_call *call, tr_strings paths, mode_t mode, bool is_below)
{
    for (uint32_t i = 0; i < paths.count; i++) {
        struct stat info;
        bool is_link = lstat(paths.items[i], &info) == 0 && S_ISLNK(info.st_mode);
        if (is_below && is_link)
            continue;
        tr_strings content = {0};
        if (tr_fs_has_option(call, "-R") && tr_tree_is_folder(paths.items[i]))
            TR_TRY(
                tr_tree_list(&call->session->task, &call->session->pool, paths.items[i], &content));
        TR_TRY(change_modes(call, content, mode, true));
        if (chmod(paths.items[i], mode) != 0)
            return fail_on(call, paths.items[i], strerror(errno));
    }
    return TR_OK;
}

static tr_status change_mode(const tr_fs_call *call)
{
    const char *digits = call->operands.items[0];
    size_t length = strspn(digits, "01234567");
    if (digits[length] || length < 3 || length > 4)
        return fail_on(call, digits, "a mode other than an octal one is not supported yet");
    tr_strings paths = {call->operands.items + 1, call->operands.count - 1};
    TR_TRY(tr_match_operands(call->session, paths, false, &paths));
    return change_modes(call, paths, (mode_t)strtoul(digits, NULL, 8), false);
}

/* Local files have neither replicas nor a trash folder. */
static tr_status do_nothing(const tr_fs_call *call)
{
    (void)call;
    return TR_OK;
}

static const fs_command commands[] = {
    {"-cat", cat, "-ignoreCrc ", 1, MANY},
    {"-chmod", change_mode, "-R ", 2, MANY},
    {"-copyFromLocal", copy, "-f -l -d ", 2, MANY},
    {"-copyToLocal", copy, "-f -ignoreCrc ", 2, MANY},
    {"-count", tr_fs_count, "", 1, MANY},
    {"-cp", copy, "-f -d ", 2, MANY},
    {"-du", tr_fs_usage, "-s -h ", 0, MANY},
    {"-expunge", do_nothing, "", 0, 0},
    {"-get", copy, "-f -ignoreCrc ", 2, MANY},
    {"-getmerge", merge, "-nl -skip-empty-file ", 2, MANY},
    {"-ls", tr_fs_list, "-R -d -C -h ", 0, MANY},
    {"-lsr", tr_fs_list, "", 0, MANY},
    {"-mkdir", make_folders, "-p ", 1, MANY},
    {"-moveFromLocal", move, "", 2, MANY},
    {"-mv", move, "", 2, MANY},
    {"-put", copy, "-f -l -d ", 2, MANY},
    {"-rm", remove_paths, "-f -r -R -skipTrash -safely ", 1, MANY},
    {"-rmdir", remove_empty_folders, "--ignore-fail-on-non-empty ", 1, MANY},
    {"-rmr", remove_paths, "-f -skipTrash ", 1, MANY},
    {"-setrep", do_nothing, "-R -w ", 2, MANY},
    {"-test", test, "-e -d -f -s -z ", 1, 1},
    {"-text", print_decompressed, "-ignoreCrc ", 1, MANY},
    {"-touch", touch, "", 1, MANY},
    {"-touchz", touch, "", 1, MANY},
};

static tr_status run(trotter_session *session, const fs_command *command, tr_strings words)
{
    tr_task *task = &session->task;
    tr_fs_call call = {session, command->name, .options = {words.items + 1, 0}};
    uint32_t next = 1;
    for (; next < words.count && words.items[next][0] == '-'; next++, call.options.count++) {
        const char *option = words.items[next];
        if (!option[1] || !strstr(command->options, tr_pool_printf(&session->pool, "%s ", option)))
            return TR_FAIL(task, "fs %s %s is not supported yet", command->name, option);
    }
    call.operands = (tr_strings){words.items + next, words.count - next};
    if (call.operands.count < command->least_operands)
        return TR_FAIL(task, "fs %s needs %s", command->name,
                       command->least_operands == 1 ? "a path" : "two operands");
    if (call.operands.count > command->most_operands)
        return TR_FAIL(task, "fs %s has too many operands", command->name);
    return command->run(&call);
}

tr_status tr_run_fs_command(trotter_session *session, tr_strings words)
{
    for (size_t i = 0; i < TR_LENGTH(commands); i++) {
        if (strcmp(words.items[0], commands[i].name) == 0)
            return run(session, &commands[i], words);
    }
    return TR_FAIL(&session->task, "fs %s is unknown or not supported yet", words.items[0]);
}
