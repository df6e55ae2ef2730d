/* `fs`: the common commands of Hadoop's FsShell, on local files. */
#pragma once

#include "interp/session.h"

/* The first word is the command, such as `-ls`. */
tr_status tr_run_fs_command(trotter_session *session, tr_strings words);
