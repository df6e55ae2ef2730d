/* Prints rows that hold large bags (see large_bag.h), a piece at a time. */
#pragma once

#include "plan/node.h"

typedef struct tr_text_sink {
    tr_status (*accept)(tr_task *task, void *context, const char *text, size_t length);
    void *context;
} tr_text_sink;

tr_status tr_print_large_rows(tr_task *task, tr_exprs fields, tr_batch *batch, tr_line_style style,
                              tr_text_sink sink);
