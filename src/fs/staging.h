/* The hidden folder in which an output is written until it is complete. All that exist are known
 * here, so that a signal handler can remove them.
 *
 * Functions give 0 or an errno value, and may be called from any thread. */
#pragma once

#include <limits.h>

#include "base/compiler.h"

typedef struct tr_staged_entry tr_staged_entry;

/* All zeros is one that does not exist. It holds whole paths, so removing it needs neither memory
 * nor a descriptor. It must not move while it exists. */
typedef struct tr_staging {
    struct tr_staging *next;  /* in the list of those that exist */
    char path[PATH_MAX];      /* empty if it does not exist */
    tr_staged_entry *entries; /* the files and folders in it, latest first */
} tr_staging;

/* Creates it in `parent`, and creates that too if need be. */
int tr_staging_create(tr_staging *staging, const char *parent);

/* Opens a file in it for appending. Creates the file, and the folders in `name`, if need be. */
int tr_staging_add_file(tr_staging *staging, const char *name, int *descriptor);

/* Renames it to `path`. Gives EEXIST if anything is there. */
int tr_staging_publish(tr_staging *staging, const char *path);

/* Likewise, but deletes what is there, once the new folder has taken its place. */
int tr_staging_replace(tr_staging *staging, const char *path);

/* Removes it if it exists. Frees its memory, and so is needed after publishing too. */
void tr_staging_remove(tr_staging *staging);

/* Removes them all, and makes every later creation or publication fail. Async-signal-safe. */
void tr_staging_shut_down(void);
