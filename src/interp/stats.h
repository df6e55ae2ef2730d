/* The counters of a session as JSON, for -stats. */
#pragma once

#include "interp/session.h"

tr_status tr_write_stats(trotter_session *session, const char *location);
