/* Grunt's own file commands, and the steps that `fs` shares with them. */
#pragma once

#include "fs/file.h"
#include "interp/session.h"

/* The absolute paths that some globs match. One that matches nothing is an error, unless
 * `may_be_missing`. */
tr_status tr_match_operands(trotter_session *session, tr_strings patterns, bool may_be_missing,
                            tr_strings *out);

/* The paths, with each folder replaced by the files directly in it. */
tr_status tr_files_of(trotter_session *session, tr_strings paths, tr_strings *out);

/* Fails if one of the paths is protected, or exists after a STORE has failed. `verb` is what would
 * be done to it. */
tr_status tr_check_removable(trotter_session *session, const char *verb, tr_strings paths);

typedef struct tr_transfer {
    bool moves;
    bool replaces_files;
    bool is_lenient; /* as Grunt is: parents are created, and a folder may replace an empty one */
} tr_transfer;

/* Copies or moves all but the last word to the last, or into it if that is a folder. */
tr_status tr_command_transfer(trotter_session *session, tr_strings words, tr_transfer how);

tr_status tr_command_cat(trotter_session *session, tr_strings words);
tr_status tr_command_cd(trotter_session *session, tr_strings words);
tr_status tr_command_ls(trotter_session *session, tr_strings words);
tr_status tr_command_mkdir(trotter_session *session, const char *location);
tr_status tr_command_rm(trotter_session *session, tr_strings words, bool may_be_missing);
