/* Values as the text that Pig prints. */
#pragma once

#include "base/buffer.h"
#include "data/vec.h"

/* A chararray of each value's text. Null rows stay null; nulls within a value print as nothing.
 * The bytes of a bytearray are not checked for UTF-8. */
tr_status tr_print_values(tr_task *task, const tr_vec *vec, const tr_vec **out);

/* Appends a line of the fields of each tuple or row. The delimiter has at most 8 bytes. */
tr_status tr_print_lines(tr_task *task, const tr_vec *tuples, const char *delimiter,
                         size_t delimiter_length, tr_buffer *out);
