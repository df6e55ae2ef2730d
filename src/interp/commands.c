#include "interp/commands.h"

#include <stdlib.h>
#include <unistd.h>

#include "fs/path.h"
#include "fs/process.h"
#include "fs/tree.h"
#include "interp/file_commands.h"
#include "interp/fs_shell.h"
#include "interp/report.h"

static const char help[] =
    "Besides Pig Latin, a script may use these. Each ends with its line or a semicolon.\n"
    "  dump A, describe A, explain [-script PATH] [-out PATH] [A]\n"
    "  exec|run [-param NAME=VALUE] [-param_file PATH] [SCRIPT]\n"
    "  set [KEY [VALUE]], register JAR, aliases, history [-n], quit\n"
    "  cat, cd, cp, copyFromLocal, copyToLocal, ls, mkdir, mv, pwd, rm, rmf\n"
    "  fs -COMMAND ..., sh COMMAND ...\n";

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static tr_strings sorted_names(tr_pool *pool, const tr_name_map *map)
{
    tr_strings names = {0};
    for (size_t i = 0; i < map->slot_count; i++) {
        if (map->slots[i].name)
            TR_APPEND(pool, &names, map->slots[i].name);
    }
    if (names.count > 1)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

static tr_status show_aliases(trotter_session *session)
{
    tr_pool *pool = &session->pool;
    tr_strings names = sorted_names(pool, &session->binder.relations);
    tr_text list = {0};
    for (uint32_t i = 0; i < names.count; i++)
        tr_text_printf(pool, &list, "%s%s", i ? ", " : "", names.items[i]);
    return tr_session_print(session, tr_pool_printf(pool, "aliases: [%s]\n", tr_text_get(&list)));
}

static tr_status show_properties(trotter_session *session, tr_strings asked)
{
    const tr_name_map *properties = &session->binder.properties;
    tr_strings names = asked.count ? asked : sorted_names(&session->pool, properties);
    tr_text text = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        const char *value = tr_name_map_get(properties, names.items[i]);
        tr_text_printf(&session->pool, &text, "%s%s%s\n", names.items[i], value ? "=" : " ",
                       value ? value : "is not defined");
    }
    return tr_session_print(session, tr_text_get(&text));
}

static tr_status show_history(trotter_session *session, tr_strings words)
{
    if (words.count && strcmp(words.items[0], "-n") != 0)
        return TR_FAIL(&session->task, "expected 'history [-n]', found '%s'", words.items[0]);
    tr_text text = {0};
    for (uint32_t i = 0; i < session->history.count; i++) {
        if (!words.count)
            tr_text_printf(&session->pool, &text, "%u   ", i + 1);
        tr_text_printf(&session->pool, &text, "%s;\n", session->history.items[i]->written);
    }
    return tr_session_print(session, tr_text_get(&text));
}

/* The functions of the jars that scripts commonly register are built in, so nothing is opened. */
static tr_status register_jar(trotter_session *session, const char *location)
{
    tr_pool *pool = &session->pool;
    if (!tr_path_of_location(pool, location))
        return TR_OK;
    tr_strings jars = {0};
    TR_TRY(tr_tree_match(&session->task, pool, tr_path_absolute(pool, "."), location, &jars));
    if (!jars.count) {
        tr_report_note(session->task.position, "warning",
                       tr_pool_printf(pool, "the jar '%s' does not exist", location));
    }
    return TR_OK;
}

bool tr_command_needs_stores(tr_command command)
{
    switch (command) {
    case TR_COMMAND_ALIASES:
    case TR_COMMAND_CLEAR:
    case TR_COMMAND_HELP:
    case TR_COMMAND_HISTORY:
    case TR_COMMAND_KILL:
    case TR_COMMAND_REGISTER:
    case TR_COMMAND_SHOW_PROPERTIES:
        return false;
    default:
        return true;
    }
}

tr_status tr_run_command(trotter_session *session, const tr_statement *statement)
{
    tr_strings words = statement->words;
    switch (statement->command) {
    case TR_COMMAND_ALIASES:
        return show_aliases(session);
    case TR_COMMAND_CLEAR:
        return isatty(STDOUT_FILENO) ? tr_session_print(session, "\033[2J\033[H") : TR_OK;
    case TR_COMMAND_HELP:
        return tr_session_print(session, help);
    case TR_COMMAND_HISTORY:
        return show_history(session, words);
    case TR_COMMAND_REGISTER:
        return register_jar(session, words.items[0]);
    case TR_COMMAND_SHOW_PROPERTIES:
        return show_properties(session, words);
    case TR_COMMAND_SH:
        return tr_process_run(&session->task, statement->text);
    case TR_COMMAND_FS:
        return tr_run_fs_command(session, words);
    case TR_COMMAND_CAT:
        return tr_command_cat(session, words);
    case TR_COMMAND_CD:
        return tr_command_cd(session, words);
    case TR_COMMAND_LS:
        return tr_command_ls(session, words);
    case TR_COMMAND_MKDIR:
        return tr_command_mkdir(session, words.items[0]);
    case TR_COMMAND_PWD:
        return tr_session_print(
            session, tr_pool_printf(&session->pool, "file:%s\n", tr_session_folder(session)));
    case TR_COMMAND_COPY:
    case TR_COMMAND_MOVE:
        return tr_command_transfer(session, words,
                                   (tr_transfer){.moves = statement->command == TR_COMMAND_MOVE,
                                                 .replaces_files = true,
                                                 .is_lenient = true});
    case TR_COMMAND_RM:
    case TR_COMMAND_RMF:
        return tr_command_rm(session, words, statement->command == TR_COMMAND_RMF);
    case TR_COMMAND_KILL: /* no job outlives its statement */
    case TR_COMMAND_EXEC:
    case TR_COMMAND_RUN:
    case TR_COMMAND_QUIT:
        break;
    }
    return TR_OK;
}
