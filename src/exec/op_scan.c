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

static tr_status read_splits(tr_task *task, const tr_op *op, tr_splits splits, size_t read_bytes,
                             tr_batch_sink sink)
{
    const tr_node *node = op->node;
    const tr_format_use *loader = &node->scan.loader;
    tr_scan_request request = {
        .columns = node->scan.columns.items,
        .column_count = node->scan.columns.count,
        .declared_width = node->scan.declared_width,
        .batch_rows = op->settings.batch_rows,
        .read_bytes = read_bytes,
        .sink = sink,
    };
    task->position = node->position;
    if (loader->format->read_combined)
        return loader->format->read_combined(task, loader->settings, &request, splits);
    return read_each(task, loader, &request, splits);
}

tr_status tr_scan_read(tr_task *task, tr_op *op, tr_splits splits, size_t read_bytes)
{
    return read_splits(task, op, splits, read_bytes, (tr_batch_sink){pass_on, op});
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

typedef struct faulty_columns {
    const tr_op *op;
    uint32_t *columns;
    uint32_t count;
} faulty_columns;

static tr_status parse_faulty_columns(tr_task *task, void *context, tr_batch *batch)
{
    const faulty_columns *faulty = context;
    atomic_bool *ignored = task->warning_flag;
    task->warning_flag = NULL;
    for (uint32_t i = 0; i < faulty->count; i++) {
        const tr_vec *values;
        TR_TRY(tr_batch_column(task, batch, faulty->columns[i], &values));
    }
    task->warning_flag = ignored;
    return TR_OK;
}

static tr_status read_morsel_again(tr_task *task, void *context, size_t index)
{
    const tr_op *op = ((const faulty_columns *)context)->op;
    /* The loader has given its own warnings, such as for short lines, once already. */
    atomic_bool ignored;
    task->warning_flag = &ignored;
    tr_status status =
        read_splits(task, op, op->node->scan.work.units.items[index], op->settings.read_bytes,
                    (tr_batch_sink){parse_faulty_columns, context});
    task->warning_flag = NULL;
    return status;
}

tr_status tr_scan_warn_of_late_faults(tr_task *task, const tr_op *op)
{
    const tr_node *node = op->node;
    faulty_columns faulty = {op, .columns = TR_SCRATCH(task, uint32_t, node->scan.columns.count)};
    for (uint32_t i = 0; i < node->scan.columns.count; i++) {
        atomic_bool *has_fault = node->scan.columns.items[i].has_late_fault;
        if (has_fault && atomic_exchange(has_fault, false))
            faulty.columns[faulty.count++] = i;
    }
    if (faulty.count == 0)
        return TR_OK;
    return tr_workers_run(task, node->scan.work.units.count, node->scan.work.work_bytes,
                          read_morsel_again, &faulty);
}

const tr_op_class tr_op_scan = {.bytes = sizeof(tr_op), .finish = finish_scan};
