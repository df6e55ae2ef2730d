/* The command line. Flags are only collected here, since their precedence is not their order. */
#pragma once

#include "base/pool.h"
#include "trotter.h"

/* As Pig's ReturnCode has them; trotter_result has the rest. */
enum { TR_EXIT_ILLEGAL_ARGUMENTS = 4, TR_EXIT_UNKNOWN_FLAG = 7, TR_KEEP_GOING = -1 };

typedef struct tr_options {
    tr_strings definitions; /* NAME=VALUE of -D */
    tr_strings switches;    /* likewise, for the flags that stand for a property */
    tr_strings property_files;
    tr_strings parameter_files;
    tr_strings assignments;
    const char *stats_path;
    const char *path;   /* NULL for standard input */
    tr_text statements; /* of -e; `chars` is NULL without it */
    trotter_mode mode;
} tr_options;

/* `words` ends with NULL, and starts with the program. Gives TR_KEEP_GOING, or else the exit code
 * after printing the help or an error. */
int tr_read_options(tr_pool *pool, char **words, tr_options *out);
