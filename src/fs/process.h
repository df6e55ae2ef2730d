/* Runs a line of shell and waits for it. It reads nothing, and shares our standard error. An exit
 * status other than zero is an error. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

/* With `sh`, writing to our standard output. */
tr_status tr_process_run(tr_task *task, const char *command);

/* With `bash` if there is one. Gives what it prints, which must be text of at most `most_bytes`. */
tr_status tr_process_capture(tr_task *task, tr_pool *pool, const char *command, size_t most_bytes,
                             tr_text *out);
