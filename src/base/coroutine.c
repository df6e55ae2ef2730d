#include "base/coroutine.h"

#include <sys/mman.h>

#include "base/workers.h"

#define GUARD_BYTES (64 * TR_KIB)

/* makecontext can pass only ints, so the coroutine that is about to start is left here. */
static thread_local tr_coroutine *resumed;

static void run_body(void)
{
    tr_coroutine *coroutine = resumed;
    coroutine->body(coroutine->context);
    coroutine->is_running = false;
}

/* In place of swapcontext, which makes AddressSanitizer print a warning. */
TR_NOINLINE static void switch_to(const ucontext_t *target, ucontext_t *left)
{
    volatile bool has_left = false;
    getcontext(left);
    if (has_left)
        return;
    has_left = true;
    setcontext(target);
}

static tr_status map_stack(tr_coroutine *coroutine)
{
    char *stack = mmap(NULL, TR_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return TR_NO_MEMORY;
    coroutine->stack = stack;
    return mprotect(stack, GUARD_BYTES, PROT_NONE) == 0 ? TR_OK : TR_NO_MEMORY;
}

tr_status tr_coroutine_start(tr_coroutine *coroutine, void (*body)(void *), void *context)
{
    assert(!coroutine->is_running);
    if (!coroutine->stack)
        TR_TRY(map_stack(coroutine));
    coroutine->body = body;
    coroutine->context = context;
    coroutine->is_running = true;
    getcontext(&coroutine->own);
    coroutine->own.uc_stack = (stack_t){.ss_sp = coroutine->stack, .ss_size = TR_STACK_BYTES};
    coroutine->own.uc_link = &coroutine->caller;
    makecontext(&coroutine->own, run_body, 0);
    return TR_OK;
}

void tr_coroutine_resume(tr_coroutine *coroutine)
{
    assert(coroutine->is_running);
    resumed = coroutine;
    switch_to(&coroutine->own, &coroutine->caller);
}

void tr_coroutine_pause(tr_coroutine *coroutine)
{
    switch_to(&coroutine->caller, &coroutine->own);
}

void tr_coroutine_clear(tr_coroutine *coroutine)
{
    assert(!coroutine->is_running);
    if (coroutine->stack)
        munmap(coroutine->stack, TR_STACK_BYTES);
    coroutine->stack = NULL;
}
