/* The state that lasts from one statement to the next, which the files of the interpreter share. */
#pragma once

#include "interp/launch.h"
#include "lang/expand.h"
#include "plan/bind.h"
#include "trotter.h"

struct trotter_session {
    tr_task task;
    tr_budget budget;
    tr_pool pool;
    tr_settings settings;
    tr_parameters parameters; /* the caller's; each script has its own in front of these */
    tr_expander expander;
    tr_binder binder;
    tr_statements history;

    tr_skew_reports skew_reports;
    tr_store_counts stores;
    trotter_result failure; /* what a failure counts as; it is set before one is passed up */
    uint32_t script_depth;  /* how many EXECs and RUNs are under way */
    bool is_checking;       /* statements are resolved, but nothing runs */
};

/* The name and value are borrowed for as long as the session lives. */
tr_status tr_session_set_property(trotter_session *session, const char *name, const char *value);

/* Where relative paths start, as an absolute path. */
const char *tr_session_folder(trotter_session *session);

/* The absolute path of a command's operand. */
tr_status tr_session_resolve(trotter_session *session, const char *location, const char **out);

tr_status tr_session_print(trotter_session *session, const char *text);
