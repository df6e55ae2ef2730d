/* The files that a plan's scans read, and how those are shared out among the threads. */
#include "base/workers.h"
#include "plan/rules.h"

#define INDEXED_SPLIT_BYTES (256 * TR_KIB)

/* `listed` has the earlier scans by location, so that each location is listed once. */
static tr_status list_input(tr_task *task, tr_pool *pool, tr_name_map *listed, tr_node *scan)
{
    task->position = scan->position;
    const tr_node *earlier = tr_name_map_get(listed, scan->scan.location);
    if (earlier) {
        scan->scan.files = earlier->scan.files;
    } else {
        TR_TRY(tr_list_files(task, pool, scan->scan.location, &scan->scan.files));
        task->counters[TR_COUNT_FILES_LISTED] += scan->scan.files.count;
        tr_name_map_set(pool, listed, scan->scan.location, scan);
    }
    tr_format_use loader = scan->scan.loader;
    return loader.format->check_input(task, pool, loader.settings, scan->scan.files);
}

tr_status tr_plan_list_inputs(tr_task *task, tr_plan *plan)
{
    tr_name_map listed = {0};
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        if (plan->nodes.items[i]->kind == TR_NODE_SCAN)
            TR_TRY(list_input(task, plan->input_pool, &listed, plan->nodes.items[i]));
    }
    return TR_OK;
}

static void split_input(const tr_task *task, tr_pool *pool, tr_split_settings settings,
                        tr_node *scan)
{
    /* Each split of a sorted input is an entry of its index, and files may be in any order. */
    if (scan->scan.reader == TR_MERGING_SORTED) {
        settings.split_bytes = tr_min(settings.split_bytes, INDEXED_SPLIT_BYTES);
        settings.combines = false;
    }
    scan->scan.work = tr_splits_plan(pool, scan->scan.files, scan->scan.loader.reads_whole_files,
                                     settings, tr_workers_count(task));
    if (!scan->is_order_seen && scan->scan.reader == TR_MERGING_NONE)
        tr_splits_put_largest_first(&scan->scan.work, settings);
}

void tr_plan_split_inputs(const tr_task *task, tr_plan *plan, tr_split_settings settings)
{
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        if (plan->nodes.items[i]->kind == TR_NODE_SCAN)
            split_input(task, plan->input_pool, settings, plan->nodes.items[i]);
    }
}
