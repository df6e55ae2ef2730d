/* Whole local files: scripts and settings to read, and bytes to pass from one file to another. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

/* The size of the largest script, macro file, parameter file or property file. */
#define TR_MAX_TEXT_FILE_BYTES (64 * TR_MIB)

/* Reads to the end. Gives 0 or an errno value, which is EFBIG past `most_bytes`. */
int tr_file_read_rest(tr_pool *pool, int descriptor, size_t most_bytes, tr_text *out);

/* `what` is for messages, as in "the script". A NULL `location` is standard input. */
tr_status tr_file_read_text(tr_task *task, tr_pool *pool, const char *what, const char *location,
                            tr_text *out);

/* An open file that is written to. */
typedef struct tr_file_sink {
    int descriptor;
    const char *name;
} tr_file_sink;

tr_file_sink tr_file_standard_output(void);

/* Creates or empties the file. */
tr_status tr_file_create(tr_task *task, const char *path, tr_file_sink *out);

tr_status tr_file_add_bytes(tr_task *task, tr_file_sink sink, const char *bytes, size_t length);
tr_status tr_file_add_text(tr_task *task, tr_file_sink sink, const char *text);

/* Adds all that the file at `path` holds. */
tr_status tr_file_add_file(tr_task *task, tr_file_sink sink, const char *path);

/* Closes it. Gives `status`, that of the writing, unless only the closing fails. */
tr_status tr_file_finish(tr_task *task, tr_file_sink sink, tr_status status);

/* Creates or replaces a file with this content. */
tr_status tr_file_write_text(tr_task *task, const char *path, const char *text);
