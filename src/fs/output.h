/* A STORE's output folder, which appears whole or not at all: it is written under a hidden name
 * beside its final place, and renamed when it is complete.
 *
 * Call order: prepare, open, any number of writes, commit; then close, which is also legal at any
 * earlier point and removes whatever was not committed. One thread writes at a time. */
#pragma once

#include "base/buffer.h"
#include "fs/codec.h"

typedef struct tr_output tr_output;

/* Checks that nothing is at `location`. Creates nothing. */
tr_status tr_output_prepare(tr_task *task, tr_pool *pool, const char *location, tr_output **out);

/* Likewise, but what is there will be replaced by the commit, and stays until then. */
tr_status tr_output_prepare_replacing(tr_task *task, tr_pool *pool, const char *location,
                                      tr_output **out);

/* Before opening: the part file is to be compressed, and its name to get the codec's ending. */
void tr_output_set_codec(tr_output *output, tr_codec codec);

/* Whether two outputs are the same folder, or one lies within the other. */
bool tr_output_overlaps(const tr_output *a, const tr_output *b);

/* Creates the staging folder, any missing parents, and the part file `part_name` unless that is
 * NULL. A closed output can be opened again. */
tr_status tr_output_open(tr_task *task, tr_output *output, const char *part_name);

tr_status tr_output_write(tr_task *task, tr_output *output, const char *bytes, size_t length);

/* For a thread that has done the compressing itself, with tr_compress_piece. */
tr_status tr_output_write_compressed(tr_task *task, tr_output *output, const tr_buffer *plain,
                                     const tr_buffer *compressed);

/* Appends to another file in the folder, which is created if need be and not kept open. Any thread
 * may call this. */
tr_status tr_output_append(tr_task *task, tr_output *output, const char *name, const char *bytes,
                           size_t length);

/* Adds `_SUCCESS` and renames the folder. Unless it was prepared to, it never replaces one that has
 * appeared meanwhile. */
tr_status tr_output_commit(tr_task *task, tr_output *output);

void tr_output_close(tr_output *output);

/* For a process that is about to end: removes what every open output has written, and makes all
 * later opens and commits fail. Async-signal-safe, on any thread. */
void tr_output_abandon_all(void);

/* An output that writes to standard output, for DUMP. It needs no open, commit or close. */
tr_output *tr_output_standard(tr_pool *pool);
