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

/* Adds a field to a row; NULL adds a null. Rows must be filled one after the other. */
tr_status tr_row_builder_add(tr_task *task, tr_row_builder *builder, uint32_t row,
                             const tr_str *field);

/* Removes the empty fields at the end of the row that was filled last. */
void tr_row_builder_trim(tr_row_builder *builder, uint32_t row);

/* Completes `builder->rows`. */
void tr_row_builder_finish(tr_row_builder *builder);
