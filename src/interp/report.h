/* Errors and warnings, as the user sees them on standard error. */
#pragma once

#include "lang/expand.h"

/* `status` is that of a failure. A place within a macro is followed by the calls that led there. */
void tr_report_failure(const tr_task *task, const tr_expander *macros, tr_status status);

/* Shows each kind of warning once, with its count, and forgets them. */
void tr_report_warnings(tr_task *task, const tr_expander *macros);

/* A message that is not about the data, and does not stop the script. */
void tr_report_note(tr_position position, const char *severity, const char *message);
