/* One `fs` command, with its words sorted into options and operands. */
#pragma once

#include "fs/path.h"
#include "interp/file_commands.h"

typedef struct tr_fs_call {
    trotter_session *session;
    const char *name; /* with its dash, like the options */
    tr_strings options;
    tr_strings operands;
} tr_fs_call;

static inline bool tr_fs_has_option(const tr_fs_call *call, const char *option)
{
    for (uint32_t i = 0; i < call->options.count; i++) {
        if (strcmp(call->options.items[i], option) == 0)
            return true;
    }
    return false;
}

/* A path is shown as a relative one if the pattern that led to it is. */
static inline const char *tr_fs_shown_path(const tr_fs_call *call, const char *pattern,
                                           const char *path)
{
    const char *below = tr_path_within(tr_session_folder(call->session), path);
    if (!below || *tr_path_of_location(&call->session->pool, pattern) == '/')
        return path;
    return *below ? below : ".";
}
