/* The files in which Pig's users keep their settings. */
#pragma once

#include "interp/session.h"

/* Reads a file in the format of java.util.Properties. `path` is borrowed for as long as the session
 * lives. */
tr_status tr_load_properties(trotter_session *session, const char *path);

/* Reads ~/.pigrc, pig.properties and the -D words of $PIG_OPTS, where they exist. */
tr_status tr_load_configuration(trotter_session *session);

/* The path of the statements that go before a script, or NULL if there are none. */
const char *tr_find_bootup_script(trotter_session *session);
