/* The budget, arenas and the thread pool. */
#include "fixture.h"

static void an_arena_stops_at_the_budget_and_gives_all_back(void **state)
{
    (void)state;
    tr_budget budget;
    tr_budget_init(8 * TR_MIB, &budget);
    tr_arena arena = tr_arena_make(&budget);
    size_t taken = 0;
    while (tr_arena_take(&arena, 10000))
        taken += 10000;
    assert_in_range(taken, 6 * TR_MIB, 8 * TR_MIB);
    tr_arena_clear(&arena);
    assert_non_null(tr_arena_take(&arena, 7 * TR_MIB));
    tr_arena_clear(&arena);
    tr_budget_destroy(&budget);
    assert_int_equal(budget.used_bytes, 0);
}

static void released_memory_is_used_again(void **state)
{
    fixture *f = *state;
    tr_arena *arena = &f->task.scratch;
    tr_arena_mark mark = tr_arena_here(arena);
    size_t held_at_first = 0;
    for (int round = 0; round < 50; round++) {
        for (size_t bytes = 1; bytes < TR_MIB; bytes *= 3)
            assert_non_null(tr_arena_take(arena, bytes));
        tr_arena_release(arena, mark);
        held_at_first = held_at_first ? held_at_first : arena->held_bytes;
    }
    assert_in_range(arena->held_bytes, held_at_first, 4 * held_at_first);
}

static tr_status count_in_turn(tr_task *task, void *context, size_t index)
{
    size_t *next = context;
    TR_TRY(tr_workers_wait_turn(task));
    return (*next)++ == index ? TR_OK : TR_FAIL(task, "morsel %zu came out of turn", index);
}

static void morsels_can_take_turns(void **state)
{
    fixture *f = *state;
    size_t next = 0;
    assert_ok(f, tr_workers_run(&f->task, 2000, SIZE_MAX, count_in_turn, &next));
    assert_int_equal(next, 2000);
}

static tr_status fail_from_seven(tr_task *task, void *context, size_t index)
{
    (void)context;
    return index < 7 ? TR_OK : TR_FAIL(task, "morsel %zu.", index);
}

static void the_earliest_failure_is_reported(void **state)
{
    fixture *f = *state;
    for (int round = 0; round < 100; round++)
        assert_fails(f, tr_workers_run(&f->task, 1000, SIZE_MAX, fail_from_seven, NULL),
                     "morsel 7.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_stops_at_the_budget_and_gives_all_back),
        FIXTURE_TEST(released_memory_is_used_again),
        FIXTURE_TEST(morsels_can_take_turns),
        FIXTURE_TEST(the_earliest_failure_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
