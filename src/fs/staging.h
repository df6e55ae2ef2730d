/* The hidden folder in which an output is written until it is complete. All that exist are known
 * here, so that a signal handler can remove them.
 *
 * Functions give 0 or an errno value, and may be called from any thread. */
#pragma once

#include <limits.h>

#include "base/compiler.h"

/* The part file and the success marker. */
enum { TR_STAGING_MAX_FILES = 2 };

/* All zeros is one that does not exist. It holds whole paths, so removing it needs neither memory
 * nor a descriptor. It must not move while it exists. */
typedef struct tr_staging {
    struct tr_staging *next; /* in the list of those that exist */
    char path[PATH_MAX];     /* empty if it does not exist */
    char file_paths[TR_STAGING_MAX_FILES][PATH_MAX];
    uint32_t file_count;
} tr_staging;

/* Creates it in `parent`, and creates that too if need be. */
int tr_staging_create(tr_staging *staging, const char *parent);

/* Creates a file in it, and opens that for writing. */
int tr_staging_add_file(tr_staging *staging, const char *name, int *descriptor);

/* Renames it to `path`. Gives EEXIST if anything is there. */
int tr_staging_publish(tr_staging *staging, const char *path);

/* Does nothing if it does not exist. */
void tr_staging_remove(tr_staging *staging);

/* Removes them all, and makes every later creation or publication fail. Async-signal-safe. */
void tr_staging_shut_down(void);
