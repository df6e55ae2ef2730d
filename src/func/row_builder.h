/* Builds tuples of any number of chararrays, as Pig's functions give them: without a schema. */
#pragma once

#include "data/vec.h"

typedef struct tr_row_builder {
    tr_vec *rows;   /* all empty at first */
    tr_vec *fields; /* those of all rows; its count is how many are in use */
    size_t capacity;
} tr_row_builder;

/* `texts` is what the fields will be cut from; there is a row for each. */
tr_status tr_row_builder_init(tr_task *task, const tr_vec *texts, tr_row_builder *builder);

/* Makes room in `fields` for `more` fields. None of the room is null. */
tr_status tr_row_builder_grow(tr_task *task, tr_row_builder *builder, size_t more);

/* Adds a field to a row; NULL adds a null. Rows must be filled one after the other. */
tr_status tr_row_builder_add(tr_task *task, tr_row_builder *builder, uint32_t row,
                             const tr_str *field);

/* Removes the empty fields at the end of the row that was filled last. */
void tr_row_builder_trim(tr_row_builder *builder, uint32_t row);

/* Turns complete rows into bags of `type`, with a tuple for each field. */
tr_status tr_rows_to_bags(tr_task *task, const tr_type *type, tr_vec *rows);

/* The type of such bags. `name` is that of the tuples' one field. */
const tr_type *tr_type_chararray_bag(tr_pool *pool, const char *name);

/* Completes `builder->rows`. */
void tr_row_builder_finish(tr_row_builder *builder);
