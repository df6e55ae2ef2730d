/* InterStorage's files: a header with the schema, blocks that each follow a marker, and a trailer.
 *
 * The marker is drawn anew for each STORE, so no data can hold it, not even another such file. The
 * trailer is the marker and an end mark; a file without it is cut short. */
#pragma once

#include "data/encoding.h"
#include "format/format.h"
#include "fs/input.h"

enum { TR_INTER_MARKER_BYTES = 16 };

typedef struct tr_inter_layout {
    const tr_type *type; /* a tuple, whose fields are the columns; or a row, the only column */
    char marker[TR_INTER_MARKER_BYTES];
} tr_inter_layout;

typedef struct tr_inter_file {
    tr_input input;
    tr_inter_layout layout;
    uint64_t blocks_start; /* the first marker */
    uint64_t blocks_end;   /* the trailer's marker */
} tr_inter_file;

/* Draws a marker for a relation of `type`, and sets the header and trailer of `use`. */
tr_status tr_inter_start_file(tr_task *task, tr_pool *pool, const tr_type *type, tr_format_use *use,
                              tr_inter_layout *out);

/* Checks the header and the trailer. The type is made in `pool`. On success, the caller closes the
 * input. */
tr_status tr_inter_open(tr_task *task, tr_pool *pool, const tr_file_entry *file,
                        tr_inter_file *out);

/* What the blocks of a relation of `type` hold. */
tr_block_source tr_inter_block_source(tr_pool *pool, const char *origin, const tr_type *type);
