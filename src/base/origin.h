/* Where the rows in hand come from, so that a warning can name a file and a line. Nothing is
 * counted while reading: the line is worked out only for the first warning of each kind. */
#pragma once

#include "base/compiler.h"

/* The lines that one file gave to a chunk of text. */
typedef struct tr_origin_part {
    const char *path;
    uint64_t file_offset; /* of the first line, after any decompression */
    size_t start;         /* in the chunk */
} tr_origin_part;

typedef struct tr_origin {
    tr_origin_part *parts;
    uint32_t part_count;
    const char *text; /* NULL for a format without lines, which has one part */
    size_t length;

    /* Optional, for a loader that copies the text from `copied_start` on: how many lines of the
     * copy come before `sample`. False if that does not lie in the copy. */
    bool (*find_in_copy)(const void *copy, const char *sample, uint64_t *line_count);
    const void *copy;
    size_t copied_start;
} tr_origin;

typedef struct tr_data_place {
    const char *path;      /* NULL if the rows come from no file */
    const char *last_path; /* if set, the place is in any of the files from `path` to this one */
    uint64_t file_offset;
    uint64_t line; /* counts from 1 at `file_offset`; 0 if it is not known */
} tr_data_place;

/* As exact a place as can be told for `sample`, which may be NULL, as may `origin`. */
tr_data_place tr_origin_locate(const tr_origin *origin, const char *sample, size_t length);

/* Lines end at LF, CR or CRLF. Reads one byte past the text. */
uint64_t tr_count_line_ends(const char *text, size_t length);
