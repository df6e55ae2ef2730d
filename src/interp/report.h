/* Errors and warnings, as the user sees them on standard error. */
#pragma once

#include "base/task.h"

/* `status` is that of a failure. */
void tr_report_failure(const tr_task *task, tr_status status);

/* Shows each kind of warning once, with its count, and forgets them. */
void tr_report_warnings(tr_task *task);
