/* The interpreter. A script is parsed whole, and then its statements take effect in order. STOREs
 * wait until DUMP, a command or the end of the script, so that they can share their work. */
#pragma once

#include "interp/session.h"

/* Start with only `parameters.outer` set. */
typedef struct tr_script {
    tr_parameters parameters;
    tr_statements statements;
    tr_strings texts; /* its parts, after substitution */
} tr_script;

/* These parse, and add the statements. `name` and `path` are borrowed for as long as the session
 * lives; a NULL `path` is standard input. */
tr_status tr_script_add_text(trotter_session *session, tr_script *script, const char *name,
                             const char *text, size_t length);
tr_status tr_script_add_file(trotter_session *session, tr_script *script, const char *path);

/* Runs the statements up to any `quit`. The last STOREs are left waiting. */
tr_status tr_script_run(trotter_session *session, tr_script *script);

tr_status tr_run_waiting_stores(trotter_session *session);
