#include "interp/launch.h"

#include "base/workers.h"
#include "format/places.h"
#include "interp/report.h"
#include "plan/store.h"

/* A store, and how far it has come. */
typedef struct job {
    tr_node *store;
    TR_LIST(const struct job *) needs; /* the earlier ones whose output it reads */
    uint32_t run;                      /* how many runs must come before its own */
    bool has_succeeded;
} job;

typedef TR_LIST(job *) jobs;

typedef struct launch {
    tr_task *task;
    tr_pool *pool;
    const tr_settings *settings;
    const tr_expander *macros;
    tr_name_map reported; /* the errors shown so far */
} launch;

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

static void find_needs(tr_pool *pool, jobs earlier, job *reader)
{
    tr_plan needed;
    tr_plan_copy(pool, (tr_nodes){&reader->store, 1}, &needed);
    for (uint32_t n = 0; n < needed.nodes.count; n++) {
        const tr_node *scan = needed.nodes.items[n];
        for (uint32_t i = 0; scan->kind == TR_NODE_SCAN && i < earlier.count; i++) {
            const job *writer = earlier.items[i];
            if (tr_store_feeds(pool, writer->store, scan)) {
                TR_APPEND(pool, &reader->needs, writer);
                reader->run = (uint32_t)tr_max(reader->run, writer->run + 1);
            }
        }
    }
}

static jobs make_jobs(tr_pool *pool, tr_nodes stores)
{
    jobs all = {0};
    for (uint32_t i = 0; i < stores.count; i++) {
        job *added = TR_POOL_NEW(pool, job, 1);
        added->store = stores.items[i];
        if (i > 0)
            find_needs(pool, all, added);
        TR_APPEND(pool, &all, added);
    }
    return all;
}

/* One run */

static tr_status make_plan(const launch *l, tr_pool *input_pool, tr_nodes stores, tr_plan *out)
{
    const tr_settings *settings = l->settings;
    tr_plan_settings for_plan = {
        tr_pool_printf(l->pool, "%s%s", settings->rules_off, settings->pig_rules_off),
        settings->splits,
    };
    for_plan.splits.combines = settings->wants_combining && !settings->forbids_combining;
    tr_plan_copy(l->pool, stores, out);
    return tr_plan_prepare(l->task, input_pool, out, for_plan);
}

static tr_status plan_and_execute(const launch *l, tr_pool *input_pool, tr_nodes stores,
                                  tr_plan *plan)
{
    tr_run_settings settings;
    TR_TRY(tr_settings_for_run(l->task, l->settings, &settings));
    TR_TRY(make_plan(l, input_pool, stores, plan));
    for (uint32_t i = 0; i < plan->stores.count; i++)
        TR_TRY(tr_store_open(l->task, plan->stores.items[i]));
    return tr_execute(l->task, plan, settings);
}

static tr_status execute_and_commit(const launch *l, tr_nodes stores, jobs together)
{
    tr_task *task = l->task;
    TR_TRY(tr_workers_start(task, tr_settings_thread_count(l->settings)));
    tr_plan plan;
    tr_pool input_pool;
    tr_pool_init(&input_pool);
    tr_status status = plan_and_execute(l, &input_pool, stores, &plan);
    tr_workers_stop(task);
    tr_name_warning_places(task);
    tr_pool_destroy(&input_pool);
    TR_TRY(status);
    for (uint32_t i = 0; i < plan.stores.count; i++) {
        TR_TRY(tr_store_commit(task, plan.stores.items[i]));
        together.items[i]->has_succeeded = true;
    }
    return TR_OK;
}

static tr_status run_together(const launch *l, jobs together)
{
    tr_nodes stores = {0};
    for (uint32_t i = 0; i < together.count; i++)
        TR_APPEND(l->pool, &stores, together.items[i]->store);
    tr_status status = execute_and_commit(l, stores, together);
    for (uint32_t i = 0; i < stores.count; i++)
        tr_store_close(stores.items[i]);
    tr_arena_clear(&l->task->scratch);
    return status;
}

/* Failures */

static void report_unwritten(const launch *l, const job *failed, const char *reason)
{
    tr_report_note(
        failed->store->position, "note",
        tr_pool_printf(l->pool, "'%s' is not written%s", failed->store->store.location, reason));
}

/* Stores that share a step meet the same error, which is shown once. */
static void report_failure(launch *l, const job *failed, tr_status status)
{
    const tr_error *error = &l->task->error;
    const char *key = status == TR_NO_MEMORY
                          ? "memory"
                          : tr_pool_printf(l->pool, "%u:%u:%s", error->position.line,
                                           error->position.column, error->message);
    if (!tr_name_map_get(&l->reported, key))
        tr_report_failure(l->task, l->macros, status);
    tr_name_map_set(l->pool, &l->reported, key, key);
    report_unwritten(l, failed, "");
}

/* After their joint run has failed. They read the same rows again, so for each kind of warning
 * only the highest count of any attempt is kept. */
static void run_each_alone(launch *l, jobs failed)
{
    tr_task *task = l->task;
    tr_warning kept[TR_WARNING_KIND_COUNT];
    memcpy(kept, task->warnings, sizeof kept);
    for (uint32_t i = 0; i < failed.count; i++) {
        job *alone = failed.items[i];
        if (alone->has_succeeded)
            continue;
        memset(task->warnings, 0, sizeof task->warnings);
        tr_status status = tr_store_prepare(task, l->pool, alone->store);
        if (status == TR_OK)
            status = run_together(l, (jobs){&alone, 1});
        if (status != TR_OK)
            report_failure(l, alone, status);
        for (int kind = 0; kind < TR_WARNING_KIND_COUNT; kind++) {
            if (task->warnings[kind].count > kept[kind].count)
                kept[kind] = task->warnings[kind];
        }
    }
    memcpy(task->warnings, kept, sizeof kept);
}

static tr_status run_or_report(launch *l, jobs together)
{
    /* Earlier warnings are set aside, to be out of the way of any further attempts. */
    tr_task earlier = {0};
    tr_task_take_warnings(&earlier, l->task);
    tr_status status = run_together(l, together);
    bool goes_on = status != TR_OK && !l->settings->stops_on_failure;
    if (goes_on && together.count == 1)
        report_failure(l, together.items[0], status);
    else if (goes_on)
        run_each_alone(l, together);
    tr_task_take_warnings(&earlier, l->task);
    tr_task_take_warnings(l->task, &earlier);
    return goes_on ? TR_OK : status;
}

static bool can_run(const launch *l, const job *reader)
{
    for (uint32_t i = 0; i < reader->needs.count; i++) {
        const job *writer = reader->needs.items[i];
        if (!writer->has_succeeded) {
            report_unwritten(l, reader,
                             tr_pool_printf(l->pool, ", since it is made from '%s'",
                                            writer->store->store.location));
            return false;
        }
    }
    return true;
}

/* Launching */

static tr_status start(tr_task *task, tr_pool *pool, tr_settings *settings, tr_nodes stores)
{
    tr_settings_complete(settings);
    task->budget->limit_bytes = settings->memory_bytes;
    return prepare_outputs(task, pool, stores);
}

tr_status tr_launch(tr_task *task, tr_pool *pool, tr_settings *settings, const tr_expander *macros,
                    tr_nodes stores, tr_store_counts *counts)
{
    if (stores.count == 0)
        return TR_OK;
    TR_TRY(start(task, pool, settings, stores));
    launch l = {task, pool, settings, .macros = macros};
    jobs all = make_jobs(pool, stores);
    for (uint32_t run = 0, done = 0; done < all.count; run++) {
        jobs together = {0};
        for (uint32_t i = 0; i < all.count; i++) {
            done += all.items[i]->run == run;
            if (all.items[i]->run == run && can_run(&l, all.items[i]))
                TR_APPEND(pool, &together, all.items[i]);
        }
        if (together.count > 0)
            TR_TRY(run_or_report(&l, together));
    }
    for (uint32_t i = 0; i < all.count; i++) {
        counts->succeeded += all.items[i]->has_succeeded;
        counts->failed += !all.items[i]->has_succeeded;
    }
    return TR_OK;
}

tr_status tr_launch_dump(tr_task *task, tr_pool *pool, tr_settings *settings, tr_node *dump)
{
    tr_nodes stores = {&dump, 1};
    TR_TRY(start(task, pool, settings, stores));
    return run_together(&(launch){task, pool, .settings = settings}, make_jobs(pool, stores));
}

tr_status tr_launch_explain(tr_task *task, tr_pool *pool, tr_settings *settings, tr_nodes stores,
                            const char **out)
{
    tr_settings_complete(settings);
    TR_TRY(tr_workers_start(task, tr_settings_thread_count(settings)));
    tr_plan plan;
    tr_pool input_pool;
    tr_pool_init(&input_pool);
    tr_status status =
        make_plan(&(launch){task, pool, .settings = settings}, &input_pool, stores, &plan);
    if (status == TR_OK)
        *out = tr_plan_explain(&plan);
    tr_workers_stop(task);
    tr_pool_destroy(&input_pool);
    return status;
}
