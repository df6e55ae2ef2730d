/* A script after parameter substitution, which remembers where each part of it was written. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

typedef struct tr_source_piece {
    size_t offset;        /* where it starts in the source's text */
    tr_position position; /* where it was written */
    bool is_value;        /* a parameter's value, all of which lies at `position` */
} tr_source_piece;

/* All zeros is an empty source. The text holds no zero byte. */
typedef struct tr_source {
    tr_text text;
    TR_LIST(tr_source_piece) pieces;
} tr_source;

void tr_source_add(tr_pool *pool, tr_source *source, const char *chars, size_t length,
                   tr_position position, bool is_value);

/* Finds positions in one pass over a source. All zeros is its start. */
typedef struct tr_source_cursor {
    size_t offset;
    uint32_t next_piece;
    tr_position position;
} tr_source_cursor;

/* Where the byte at `offset` was written. `offset` never decreases for one cursor. */
tr_position tr_source_locate(const tr_source *source, tr_source_cursor *cursor, size_t offset);

/* Moves a position over part of a zero-terminated text. Columns count characters, not bytes. */
void tr_position_advance(tr_position *position, const char *from, const char *to);

/* Gives a zero-terminated copy without a byte order mark, which is what all later steps work on. */
tr_status tr_source_check_text(tr_task *task, tr_pool *pool, const char *text, size_t length,
                               tr_position start, const char **out);
