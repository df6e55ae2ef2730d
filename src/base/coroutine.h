/* A function that runs on a stack of its own, and can pause. It lets an operator pull rows from
 * steps that are written to push them. From its start to its return it stays on one thread. */
#pragma once

#include <ucontext.h>

#include "base/status.h"

/* All zeros is an idle one. It must not move once started. */
typedef struct tr_coroutine {
    void (*body)(void *context);
    void *context;
    bool is_running; /* started, and not yet returned */
    char *stack;
    ucontext_t own;
    ucontext_t caller;
} tr_coroutine;

/* Readies an idle coroutine. The body starts at the first resumption. */
tr_status tr_coroutine_start(tr_coroutine *coroutine, void (*body)(void *), void *context);

/* Runs the body until it pauses or returns. */
void tr_coroutine_resume(tr_coroutine *coroutine);

/* Called by the body. */
void tr_coroutine_pause(tr_coroutine *coroutine);

/* Frees the stack of an idle coroutine. */
void tr_coroutine_clear(tr_coroutine *coroutine);
