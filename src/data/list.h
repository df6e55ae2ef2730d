/* Vectors of tuples, rows, bags and maps: building them, and reaching into them. */
#pragma once

#include "data/vec.h"

tr_status tr_tuple_make(tr_task *task, const tr_type *type, uint32_t count,
                        const tr_vec *const *fields, const uint8_t *nulls, const tr_vec **out);

/* Field `index` of each tuple or row; null where a row is too short. */
tr_status tr_tuple_field(tr_task *task, const tr_vec *tuples, uint32_t index, const tr_vec **out);

/* Likewise, with a position for each row. */
tr_status tr_row_pick(tr_task *task, const tr_vec *rows, const int32_t *positions,
                      const tr_vec **out);

/* The number of fields in each row, as an int. */
tr_status tr_row_widths(tr_task *task, const tr_vec *rows, const tr_vec **out);

/* Lists whose elements lie one list after the other: list `i` has `offsets[i]` up to
 * `offsets[i + 1]`. Null lists must be empty. */
tr_status tr_list_make(tr_task *task, const tr_type *type, uint32_t count, const uint32_t *offsets,
                       const tr_vec *elements, const uint8_t *nulls, const tr_vec **out);

/* Lists whose elements are the rows of `columns` at the same place: one from each. */
tr_status tr_list_from_columns(tr_task *task, const tr_type *type, uint32_t count,
                               const tr_vec *const *columns, uint32_t column_count,
                               const tr_vec **out);

/* Where the elements of all lists stand in the child vector, in order, and the offsets that part
 * them. Either output may be NULL. */
tr_status tr_list_locate(tr_task *task, const tr_vec *lists, const uint32_t **offsets,
                         tr_sel *places);

/* The inverse of tr_list_make. */
tr_status tr_list_open(tr_task *task, const tr_vec *lists, const uint32_t **offsets,
                       const tr_vec **elements);

/* For each element, the number of the list that it is in. */
tr_status tr_list_owners(tr_task *task, const uint32_t *offsets, uint32_t list_count, tr_sel *out);

/* Joins lists of one type end to end, row by row. */
tr_status tr_list_splice(tr_task *task, const tr_vec *const *parts, uint32_t part_count,
                         const tr_vec **out);

/* The same lists, with a list of one null in the place of each null list. */
tr_status tr_list_fill_nulls(tr_task *task, const tr_vec *lists, const tr_vec **out);
