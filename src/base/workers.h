/* The thread pool. Work comes as loops over numbered morsels, which threads claim in order, so
 * an operator can tell where rows stand in the input without any other coordination.
 *
 * The thread that made the pool is worker 0 and takes part in every loop. The others start when a
 * loop first needs them. */
#pragma once

#include "base/pool.h"
#include "base/task.h"

enum { TR_MAX_THREADS = 1024 };

/* Deep plans recurse once per step; only the pages that are touched cost anything. */
#define TR_STACK_BYTES (128 * TR_MIB)

/* Does one morsel. TR_STOPPED ends the loop early and without error. The task's scratch arena is
 * released afterwards. */
typedef tr_status tr_morsel_work(tr_task *task, void *context, size_t index);

/* `owner` becomes worker 0. */
tr_status tr_workers_start(tr_task *owner, uint32_t thread_count);

/* Joins the threads, and hands their warnings and counters to the owner. */
void tr_workers_stop(tr_task *owner);

uint32_t tr_workers_count(const tr_task *task);

/* Zeroed state for each worker, each on cache lines of its own if its type is aligned to them. */
void *tr_per_worker(const tr_task *task, tr_pool *pool, size_t bytes);
#define TR_PER_WORKER(task, pool, type) ((type *)tr_per_worker(task, pool, sizeof(type)))

/* Runs `work` for each index below `count`. `work_bytes` is a rough size of the whole job: a small
 * one is not worth waking a thread. On failure the owner gets the earliest morsel's error. A
 * task without workers, or within a morsel, does all the work itself. */
tr_status tr_workers_run(tr_task *owner, size_t count, size_t work_bytes, tr_morsel_work *work,
                         void *context);

/* Has the next loop number its morsels as the first one did. Seeds and IDs are made from them. */
void tr_workers_renumber(tr_task *owner);

/* The lowest morsel, other than the task's own, that is in hand or still to be claimed. */
uint64_t tr_workers_oldest_other(const tr_task *task);

/* Blocks until every earlier morsel is done. Gives TR_STOPPED if the loop has failed. */
tr_status tr_workers_wait_turn(tr_task *task);

/* Whether a morsel has failed, so that a long one can give up. */
bool tr_workers_failed(const tr_task *task);

/* Runs `work` on a thread with TR_STACK_BYTES of stack, and waits for it. */
bool tr_run_on_large_stack(void *(*work)(void *), void *context);
