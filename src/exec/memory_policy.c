#include "exec/memory_policy.h"

#include "base/workers.h"

static size_t thread_share(const tr_task *task)
{
    return task->budget->limit_bytes / tr_workers_count(task);
}

bool tr_must_spill(const tr_task *task, const tr_spill_settings *settings, size_t own_bytes,
                   size_t more_bytes)
{
    if (settings->most_held_bytes && own_bytes > settings->most_held_bytes)
        return true;
    size_t wanted = own_bytes + more_bytes / tr_workers_count(task);
    return wanted > thread_share(task) / 4 / tr_max(settings->holder_count, 1) &&
           tr_budget_live_bytes(task->budget) + more_bytes > task->budget->limit_bytes / 2;
}

size_t tr_loadable_bytes(const tr_task *task, const tr_spill_settings *settings)
{
    size_t bytes = thread_share(task) / 8;
    return settings->most_held_bytes ? tr_min(bytes, 4 * settings->most_held_bytes) : bytes;
}

uint32_t tr_rows_that_fit(const tr_task *task, uint32_t most_rows, size_t bytes, size_t row_count)
{
    size_t row_bytes = bytes / tr_max(row_count, 1) + 1;
    return (uint32_t)tr_min(most_rows, thread_share(task) / 32 / row_bytes + 1);
}
