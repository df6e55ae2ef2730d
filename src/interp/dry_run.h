/* -dryrun: shows what a script becomes, and runs nothing but the commands in back-ticks. */
#pragma once

#include "interp/script.h"

/* Writes `path`.substituted; and `path`.expanded if there are macros. With a NULL `path` it prints
 * the later of the two. */
tr_status tr_dry_run(trotter_session *session, tr_script *script, const char *path);
