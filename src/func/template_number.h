/* Writes numbers as the specifiers of java.util.Formatter ask, with the marks used in English.
 * Each function adds to the builder's string, with leading zeros but without other padding. */
#pragma once

#include "func/builder.h"
#include "func/numeral.h"
#include "func/template.h"

/* For `d`, `e`, `f` and `g`. Rounds `number`. */
tr_status tr_format_numeral(tr_builder *builder, const tr_piece *piece, tr_numeral *number);

/* For `e`, `f` and `g`. */
tr_status tr_format_double(tr_builder *builder, const tr_piece *piece, double value);

/* For `d`, `o` and `x`. The last two show a negative value as `bit_count` bits. */
tr_status tr_format_integer(tr_builder *builder, const tr_piece *piece, int64_t value,
                            uint32_t bit_count);

/* Inserts `count` copies of `filler` at `offset` of the string in hand. */
tr_status tr_format_pad(tr_builder *builder, size_t offset, size_t count, char filler);
