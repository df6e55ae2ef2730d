/* Pig's text form to values, a column at a time. Loaders and casts both come through here. Text
 * that does not fit its type becomes null, with a warning. */
#pragma once

#include "data/vec.h"

/* Pieces of padded memory, one for each row. The resulting strings borrow from them. */
typedef struct tr_slices {
    uint32_t count;
    const char **starts;
    uint32_t *lengths;
    const uint8_t *nulls; /* may be NULL; a null has length 0 and a readable start */
    bool empty_is_null;   /* for strings; no other type has an empty spelling */
    bool is_ascii;
    bool is_chararray; /* Pig casts chararrays and bytes to integers by different rules */
} tr_slices;

/* Slices whose starts and lengths the caller fills in. */
tr_status tr_slices_new(tr_task *task, uint32_t count, tr_slices *out);

tr_status tr_slices_of_strings(tr_task *task, const tr_vec *strings, tr_slices *out);

tr_status tr_parse_text(tr_task *task, const tr_slices *text, const tr_type *type,
                        const tr_vec **out);
