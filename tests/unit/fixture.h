/* What most unit tests need: a task with its budget and workers, and a pool. A test is listed as
 * FIXTURE_TEST(name), and starts with `fixture *f = *state;`. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/pool.h"
#include "base/workers.h"

#define FIXTURE_BUDGET_BYTES (256 * TR_MIB)
enum { FIXTURE_THREADS = 2 };

typedef struct fixture {
    tr_task task;
    tr_budget budget;
    tr_pool pool;
} fixture;

static inline int fixture_set_up(void **state)
{
    static fixture f;
    tr_budget_init(FIXTURE_BUDGET_BYTES, &f.budget);
    tr_pool_init(&f.pool);
    f.task = (tr_task){.scratch = tr_arena_make(&f.budget), .budget = &f.budget};
    *state = &f;
    return tr_workers_start(&f.task, FIXTURE_THREADS) == TR_OK ? 0 : -1;
}

static inline int fixture_tear_down(void **state)
{
    fixture *f = *state;
    tr_workers_stop(&f->task);
    tr_pool_destroy(&f->pool);
    tr_arena_clear(&f->task.scratch);
    tr_budget_destroy(&f->budget);
    return 0;
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

static inline void fixture_check_ok(const fixture *f, tr_status status, const char *file, int line)
{
    if (status != TR_OK) {
        print_error("status %d: %s\n", status, f->task.error.message);
        _fail(file, line);
    }
}

static inline void fixture_check_fails(const fixture *f, tr_status status, const char *words,
                                       const char *file, int line)
{
    const char *message = status == TR_FAILED ? f->task.error.message : "no error";
    if (status != TR_FAILED || !strstr(message, words)) {
        print_error("expected an error with \"%s\", got: %s\n", words, message);
        _fail(file, line);
    }
}

/* The call succeeds; if not, the task's error is shown. */
#define assert_ok(f, call) fixture_check_ok(f, call, __FILE__, __LINE__)

/* The call gives TR_FAILED, with `words` somewhere in the message. */
#define assert_fails(f, call, words) fixture_check_fails(f, call, words, __FILE__, __LINE__)
