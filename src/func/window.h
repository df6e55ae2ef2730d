/* Runs an aggregate over a moving window of each list's elements, in time that does not grow with
 * the window. */
#pragma once

#include "func/function.h"

/* How far a window reaches from its row, each way. Either may be negative. */
typedef struct tr_window {
    int64_t before;
    int64_t after;
} tr_window;

/* Further than any bag is long. */
#define TR_UNBOUNDED ((int64_t)1 << 32)

/* A result for each of `values`, which `offsets` part into lists. `call` is a resolved aggregate,
 * and `values` have the type that it wants. */
tr_status tr_window_aggregate(tr_task *task, const tr_call *call, tr_window window,
                              const uint32_t *offsets, uint32_t list_count, const tr_vec *values,
                              const tr_vec **out);
