/* Reads the splits of a unit of work as chunks of whole lines. The lines of small files are joined
 * into one chunk, so that they make full batches. One file is open at a time, and all share the
 * same buffers. */
#pragma once

#include "format/line_reader.h"

typedef struct tr_line_options {
    size_t read_bytes;
    tr_bytes record_end; /* as for tr_line_reader; with it, no files are joined */
    bool skips_header;   /* the first line of each file */
} tr_line_options;

/* Gets a chunk that is not empty. The task's origin, which it may change, tells which files the
 * lines are from. Scratch is released afterwards. */
typedef tr_status tr_chunk_visit(tr_task *task, void *context, tr_lines lines);

tr_status tr_walk_lines(tr_task *task, tr_splits splits, tr_line_options options,
                        tr_chunk_visit *visit, void *context);

/* As tr_lines_drop_carriage_returns, for a whole chunk; keeps the task's origin true. */
void tr_chunk_drop_carriage_returns(tr_task *task, tr_lines *chunk);
