/* Big numbers as text: Java's, and one that sorts. */
#pragma once

#include "data/big_form.h"
#include "data/vec.h"

enum { TR_BIG_TEXT_BYTES = TR_BIG_MOST_DIGITS + 16 + TR_PADDING_BYTES };

/* Reads what Java's constructor of that kind reads, with any blanks around it. False if the text is
 * malformed; a number beyond the limits gives none. */
bool tr_big_parse(tr_kind kind, const char *text, size_t length, tr_big_room *room, tr_str *out);

/* Writes as Java's toString does, anywhere within TR_BIG_TEXT_BYTES. Returns the end. */
char *tr_big_print(const tr_str *number, char *out);

/* A chararray of each number as Java prints it. */
tr_status tr_print_big_numbers(tr_task *task, const tr_vec *numbers, const tr_vec **out);

/* A string for each number, which sorts like it among bigintegers, or among decimals without
 * trailing zeros. The vector keeps its type, and is only fit to be packed. */
tr_status tr_big_to_sortable(tr_task *task, const tr_vec *numbers, const tr_vec **out);

/* The inverse, for one such string. */
tr_str tr_big_of_sortable(const tr_str *sortable, tr_big_room *room);
