#include "interp/launch.h"

#include "base/workers.h"
#include "plan/store.h"

static tr_status prepare_outputs(tr_task *task, tr_pool *pool, tr_nodes stores)
{
    for (uint32_t i = 0; i < stores.count; i++) {
        tr_node *store = stores.items[i];
        TR_TRY(tr_store_prepare(task, pool, store));
        for (uint32_t j = 0; store->store.location && j < i; j++) {
            const tr_node *other = stores.items[j];
            if (other->store.location &&
                tr_output_overlaps(other->store.output, store->store.output)) {
                return TR_FAIL(task, "the output '%s' overlaps '%s', which line %u stores into",
                               store->store.location, other->store.location, other->position.line);
            }
        }
    }
    return TR_OK;
}

/* For each store, how many runs must come before its own. */
static uint32_t *number_runs(tr_pool *pool, tr_nodes stores)
{
    uint32_t *runs = TR_POOL_NEW(pool, uint32_t, stores.count);
    for (uint32_t i = 1; i < stores.count; i++) {
        tr_plan needed;
        tr_plan_copy(pool, (tr_nodes){&stores.items[i], 1}, &needed);
        for (uint32_t n = 0; n < needed.nodes.count; n++) {
            const tr_node *scan = needed.nodes.items[n];
            for (uint32_t earlier = 0; scan->kind == TR_NODE_SCAN && earlier < i; earlier++) {
                const char *written = stores.items[earlier]->store.location;
                if (runs[earlier] >= runs[i] && written &&
                    tr_location_reaches(pool, scan->scan.location, written))
                    runs[i] = runs[earlier] + 1;
            }
        }
    }
    return runs;
}

static tr_status execute_and_commit(tr_task *task, const tr_settings *settings, const tr_plan *plan)
{
    for (uint32_t i = 0; i < plan->stores.count; i++)
        TR_TRY(tr_store_open(task, plan->stores.items[i]));
    TR_TRY(tr_workers_start(task, settings->thread_count));
    tr_status status = tr_execute(task, plan, settings->run);
    tr_workers_stop(task);
    TR_TRY(status);
    for (uint32_t i = 0; i < plan->stores.count; i++)
        TR_TRY(tr_store_commit(task, plan->stores.items[i]));
    return TR_OK;
}

static tr_status run_together(tr_task *task, tr_pool *pool, const tr_settings *settings,
                              tr_nodes stores)
{
    tr_plan plan;
    tr_plan_copy(pool, stores, &plan);
    TR_TRY(tr_plan_prepare(task, &plan, settings->rules_off));
    tr_status status = execute_and_commit(task, settings, &plan);
    for (uint32_t i = 0; i < stores.count; i++)
        tr_store_close(stores.items[i]);
    tr_arena_clear(&task->scratch);
    return status;
}

tr_status tr_launch(tr_task *task, tr_pool *pool, tr_settings *settings, tr_nodes stores)
{
    if (stores.count == 0)
        return TR_OK;
    tr_settings_complete(settings);
    task->budget->limit_bytes = settings->memory_bytes;
    TR_TRY(prepare_outputs(task, pool, stores));
    const uint32_t *runs = number_runs(pool, stores);
    for (uint32_t run = 0, done = 0; done < stores.count; run++) {
        tr_nodes together = {0};
        for (uint32_t i = 0; i < stores.count; i++) {
            if (runs[i] == run)
                TR_APPEND(pool, &together, stores.items[i]);
        }
        TR_TRY(run_together(task, pool, settings, together));
        done += together.count;
    }
    return TR_OK;
}

tr_status tr_launch_explain(tr_task *task, tr_pool *pool, const tr_settings *settings,
                            tr_nodes stores, const char **out)
{
    tr_plan plan;
    tr_plan_copy(pool, stores, &plan);
    TR_TRY(tr_plan_prepare(task, &plan, settings->rules_off));
    *out = tr_plan_explain(&plan);
    return TR_OK;
}
