/* BinStorage's values to vectors, a column at a time. */
#pragma once

#include "data/vec.h"

/* Where values start, within checked records. */
typedef struct tr_bin_values {
    const char **starts;
    uint32_t count;
} tr_bin_values;

/* The members of tuples, bags or maps, one list after the other. A null has none. */
typedef struct tr_bin_lists {
    uint32_t *offsets;
    tr_bin_values keys; /* only of maps */
    tr_bin_values values;
} tr_bin_lists;

tr_status tr_bin_take(tr_task *task, tr_bin_values in, tr_sel sel, tr_bin_values *out);

/* A bit for each kind that occurs. */
uint32_t tr_bin_kinds(tr_bin_values in);

tr_status tr_bin_open(tr_task *task, tr_bin_values in, bool has_keys, tr_bin_lists *out);

/* One field of the selected tuples; null where a tuple is too short. */
tr_status tr_bin_field(tr_task *task, const tr_bin_lists *tuples, uint32_t field, tr_sel sel,
                       tr_bin_values *out);

/* Fails if a guessed schema would lose fields of one of the tuples. */
tr_status tr_bin_check_widths(tr_task *task, const uint32_t *offsets, uint32_t count,
                              uint32_t guessed_width);

/* A value of another type is cast. If `type` `is_guess`, no script asked for that, so a number that
 * would have to be narrowed becomes null instead, with a warning. */
tr_status tr_bin_decode(tr_task *task, tr_bin_values values, const tr_type *type, bool is_guess,
                        const tr_vec **out);
