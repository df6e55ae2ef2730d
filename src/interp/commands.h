/* Grunt's commands, apart from those that run or end a script. */
#pragma once

#include "interp/session.h"

/* Whether the waiting STOREs run before it. */
bool tr_command_needs_stores(tr_command command);

tr_status tr_run_command(trotter_session *session, const tr_statement *statement);
