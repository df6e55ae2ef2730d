/* Reads a LOAD's files. Each morsel is one combined split; see fs/splits.h. The scan below
 * a merging operator runs no morsels, but is asked for splits by that. */
#include "exec/operator.h"
#include "fs/folder_cache.h"

static tr_status pass_on(tr_task *task, void *op, tr_batch *batch)
{
    task->counters[TR_COUNT_BATCHES_READ]++;
    task->counters[TR_COUNT_ROWS_READ] += batch->row_count;
    return tr_emit(task, op, batch);
}

static tr_status read_each(tr_task *task, const tr_format_use *loader,
                           const tr_scan_request *request, tr_splits splits)
{
    tr_status status = TR_OK;
    for (uint32_t i = 0; i < splits.count && status == TR_OK; i++) {
        tr_origin origin = {&(tr_origin_part){.path = splits.items[i].file->path}, .part_count = 1};
        task->origin = &origin;
        status = loader->format->read(task, loader->settings, request, &splits.items[i]);
        task->origin = NULL;
    }
    return status;
}

tr_status tr_scan_read(tr_task *task, tr_op *op, tr_splits splits, size_t read_bytes)
{
    const tr_node *node = op->node;
    const tr_format_use *loader = &node->scan.loader;
    tr_scan_request request = {
        .columns = node->scan.columns.items,
        .column_count = node->scan.columns.count,
        .declared_width = node->scan.declared_width,
        .batch_rows = op->settings.batch_rows,
        .read_bytes = read_bytes,
        .sink = {pass_on, op},
    };
    task->position = node->position;
    if (loader->format->read_combined)
        return loader->format->read_combined(task, loader->settings, &request, splits);
    return read_each(task, loader, &request, splits);
}

static tr_status read_morsel(tr_task *task, void *context, size_t index)
{
    tr_op *op = context;
    tr_folder_cache cache;
    tr_folder_cache_start(task, &cache);
    tr_status status =
        tr_scan_read(task, op, op->node->scan.work.units.items[index], op->settings.read_bytes);
    tr_folder_cache_stop(task);
    return status;
}

static tr_status finish_scan(tr_task *task, tr_op *op)
{
    const tr_split_plan *work = &op->node->scan.work;
    task->counters[TR_COUNT_SPLITS] += work->splits.count;
    task->counters[TR_COUNT_COMBINED_SPLITS] += work->units.count;
    if (op->node->scan.reader != TR_MERGING_NONE)
        return TR_OK;
    return tr_emit_morsels(task, op, work->units.count, work->work_bytes, read_morsel);
}

const tr_op_class tr_op_scan = {.bytes = sizeof(tr_op), .finish = finish_scan};
