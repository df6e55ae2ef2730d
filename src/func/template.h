/* The format strings of java.util.Formatter, cut into pieces. */
#pragma once

#include "data/vec.h"

/* In the order of TR_FLAG_LETTERS. */
enum {
    TR_FLAG_LEFT = 1 << 0,
    TR_FLAG_ALTERNATE = 1 << 1,
    TR_FLAG_PLUS = 1 << 2,
    TR_FLAG_SPACE = 1 << 3,
    TR_FLAG_ZEROS = 1 << 4,
    TR_FLAG_GROUPS = 1 << 5,
    TR_FLAG_PARENTHESES = 1 << 6,
    TR_FLAG_PREVIOUS = 1 << 7,
};
#define TR_FLAG_LETTERS "-#+ 0,(<"

/* Plain text, or one specifier such as `%-8.2f`. */
typedef struct tr_piece {
    tr_str text;       /* as written, or what `%%` or `%n` stands for */
    char conversion;   /* in lower case; 0 if `text` is all there is to write */
    bool is_upper;     /* the conversion was a capital */
    uint32_t flags;    /* TR_FLAG_... */
    uint32_t argument; /* counted from 1, as the format itself is argument 0 */
    uint32_t width;
    int32_t precision; /* -1 if none is given */
} tr_piece;

typedef struct tr_template {
    tr_piece *pieces; /* in scratch memory; they borrow from the format */
    uint32_t count;
} tr_template;

/* Fails at `position` where Java would, given `value_count` values. */
tr_status tr_template_parse(tr_task *task, tr_position position, const tr_str *format,
                            uint32_t value_count, tr_template *out);
