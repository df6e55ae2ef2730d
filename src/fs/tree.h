/* Local files and folders as the file commands see them: unlike a LOAD, they see hidden names too.
 * Paths are absolute and normalised. No walk follows a symbolic link below its start. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

/* A link to nothing exists, and a link to a folder is a folder. */
bool tr_tree_exists(const char *path);
bool tr_tree_is_folder(const char *path);

/* The paths in a folder, in name order and without Hadoop's checksum files. */
tr_status tr_tree_list(tr_task *task, tr_pool *pool, const char *folder, tr_strings *out);

/* Adds the paths that a glob matches. A relative one starts at `folder`. A name that exists is
 * never read as a pattern. */
tr_status tr_tree_match(tr_task *task, tr_pool *pool, const char *folder, const char *pattern,
                        tr_strings *out);

/* Creates the folder and any missing parents. */
tr_status tr_tree_make_folder(tr_task *task, tr_pool *pool, const char *path);

/* Copies a file, or merges a folder into `to`. */
tr_status tr_tree_copy(tr_task *task, tr_pool *pool, const char *from, const char *to,
                       bool replaces_files);

/* Why `path` must not be removed or moved, in words that follow "it is"; NULL if it may be.
 * `folder` is the script's working folder; the process's own is protected too. */
const char *tr_tree_protection(tr_pool *pool, const char *folder, const char *path);

/* These two leave it to the caller to ask tr_tree_protection. */
tr_status tr_tree_remove(tr_task *task, const char *path);
tr_status tr_tree_move(tr_task *task, tr_pool *pool, const char *from, const char *to);
