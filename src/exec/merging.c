#include "exec/merging.h"

#include <stdlib.h>

enum { MORSELS_PER_THREAD = 16 };
#define MOST_MORSEL_BYTES (4 * TR_MIB)

typedef struct input_job {
    tr_merging_op *op;
    uint32_t input;
} input_job;

static tr_cursor *cursors_of(const tr_task *task, const tr_merging_op *op)
{
    return &op->cursors[(size_t)task->worker * op->input_count];
}

static size_t work_bytes_of(const tr_keyed_input *input)
{
    return input->scan->node->scan.work.work_bytes;
}

static void open_input(tr_merging_op *op, uint32_t index, tr_keyed_input *input)
{
    const tr_edge *edge = &op->op.node->inputs.items[index];
    *input = (tr_keyed_input){
        .node = edge->node,
        .scan = tr_op_of(&op->op, tr_node_scan_below(edge->node)),
        .keys = edge->keys,
        .ordered_key_count = edge->keys.count,
    };
}

void tr_merging_open(tr_task *task, tr_pool *pool, tr_merging_op *op)
{
    op->input_count = op->op.node->inputs.count;
    op->worker_count = tr_workers_count(task);
    op->inputs = TR_POOL_NEW(pool, tr_keyed_input, op->input_count);
    op->cursors = tr_per_worker(task, pool, sizeof(tr_cursor) * op->input_count);
    op->arenas = TR_POOL_NEW(pool, tr_arena, op->worker_count);
    op->morsels = tr_buffer_make(task->budget);
    for (uint32_t i = 0; i < op->input_count; i++)
        open_input(op, i, &op->inputs[i]);
    for (uint32_t i = 0; i < op->worker_count; i++)
        op->arenas[i] = tr_arena_make(task->budget);
    for (uint32_t i = 0; i < op->worker_count * op->input_count; i++)
        tr_cursor_init(task, &op->inputs[i % op->input_count], &op->cursors[i]);
}

void tr_merging_close(tr_merging_op *op)
{
    for (uint32_t i = 0; i < op->worker_count * op->input_count; i++)
        tr_cursor_clear(&op->cursors[i]);
    for (uint32_t i = 0; i < op->worker_count; i++)
        tr_arena_clear(&op->arenas[i]);
    tr_buffer_clear(&op->morsels);
}

/* The index */

static tr_status find_first_key(tr_task *task, tr_cursor *cursor, tr_arena *keep, tr_str *out)
{
    tr_keyed_rows rows;
    do {
        TR_TRY(tr_cursor_peek(task, cursor, NULL, &rows));
        tr_cursor_pass(cursor, rows.end);
    } while (rows.are_null);
    *out = rows.first < rows.end ? rows.keys[rows.first] : TR_HIGHEST_KEY;
    return tr_str_keep(keep, out);
}

static tr_status probe_unit(tr_task *task, void *context, size_t index)
{
    const input_job *job = context;
    tr_cursor *cursor = &cursors_of(task, job->op)[job->input];
    tr_cursor_start(task, cursor, TR_CURSOR_PROBING, (uint32_t)index, (uint32_t)index + 1);
    tr_status status = find_first_key(task, cursor, &job->op->arenas[task->worker],
                                      &cursor->input->units[index].first_key);
    tr_cursor_stop(task, cursor);
    return status;
}

static bool is_same_file(const tr_keyed_unit *a, const tr_keyed_unit *b)
{
    return a->splits.items->file == b->splits.items->file;
}

/* Bounds each unit by the next, and hands first keys back to the units that have none. */
static void link_units(tr_keyed_input *input, bool links_files)
{
    for (uint32_t i = input->unit_count; i-- > 0;) {
        tr_keyed_unit *unit = &input->units[i];
        bool has_next = i + 1 < input->unit_count && (links_files || is_same_file(unit, unit + 1));
        unit->last_key = has_next ? unit[1].first_key : TR_HIGHEST_KEY;
        if (tr_key_is_highest(&unit->first_key))
            unit->first_key = unit->last_key;
    }
}

/* While files are sorted, a unit's `last_key` holds the first key of its file. */
static int compare_by_file(const void *a, const void *b)
{
    const tr_keyed_unit *x = a;
    const tr_keyed_unit *y = b;
    int order = tr_str_compare(&x->last_key, &y->last_key);
    return order ? order
                 : (x->splits.items > y->splits.items) - (x->splits.items < y->splits.items);
}

/* As in Pig, the names of the files do not matter: part-10 may follow part-9. */
static void sort_files(tr_keyed_input *input)
{
    for (uint32_t i = 0; i < input->unit_count; i++) {
        tr_keyed_unit *unit = &input->units[i];
        unit->last_key =
            i > 0 && is_same_file(unit - 1, unit) ? unit[-1].last_key : unit->first_key;
    }
    qsort(input->units, input->unit_count, sizeof *input->units, compare_by_file);
}

static tr_status check_index(tr_task *task, const tr_keyed_input *input)
{
    for (const tr_keyed_unit *unit = input->units; unit < input->units + input->unit_count;
         unit++) {
        if (tr_str_compare(&unit->first_key, &unit->last_key) > 0)
            return tr_fail_unsorted(task, input, unit[1].splits.items->file->path, &unit->first_key,
                                    &unit->last_key);
    }
    return TR_OK;
}

tr_status tr_merging_index(tr_task *task, tr_merging_op *op, uint32_t index, tr_key_order order)
{
    tr_keyed_input *input = &op->inputs[index];
    const tr_split_plan *work = &input->scan->node->scan.work;
    input->unit_count = work->units.count;
    input->units = TR_NEW_ZEROED(op->arenas, tr_keyed_unit, input->unit_count);
    for (uint32_t i = 0; i < input->unit_count; i++)
        input->units[i].splits = work->units.items[i];
    TR_TRY(tr_workers_run(task, input->unit_count, work->work_bytes, probe_unit,
                          &(input_job){op, index}));
    link_units(input, order == TR_ORDER_LISTED);
    if (order == TR_ORDER_TOTAL) {
        sort_files(input);
        link_units(input, true);
    }
    return order == TR_ORDER_LISTED ? TR_OK : check_index(task, input);
}

uint32_t tr_merging_find_unit(const tr_keyed_input *input, const tr_str *key, bool is_above)
{
    uint32_t found = 0;
    for (uint32_t end = input->unit_count; end - found > 1;) {
        uint32_t middle = found + (end - found) / 2;
        if (tr_str_compare(&input->units[middle].first_key, key) < is_above)
            found = middle;
        else
            end = middle;
    }
    return found;
}

tr_status tr_merging_start_range(tr_task *task, tr_cursor *cursor, const tr_merge_morsel *morsel)
{
    const tr_keyed_input *input = cursor->input;
    tr_cursor_start(task, cursor, TR_CURSOR_CHECKING,
                    tr_merging_find_unit(input, &morsel->low, true), input->unit_count);
    return tr_cursor_pass_through(task, cursor, &morsel->low);
}

/* Morsels */

static uint64_t usual_morsel_bytes(const tr_merging_op *op, uint32_t input_count)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < input_count; i++)
        total += tr_splits_bytes(op->inputs[i].scan->node->scan.work.splits);
    return tr_min(total / MORSELS_PER_THREAD / op->worker_count, MOST_MORSEL_BYTES);
}

/* What the inputs from `first_input` on may have to read again for a morsel that starts at `key`.
 * A morsel is made at least that large, or a file that cannot be split would be read by many. */
static uint64_t repeated_bytes(const tr_merging_op *op, uint32_t first_input, const tr_str *key,
                               bool is_above)
{
    uint64_t bytes = 0;
    for (const tr_keyed_input *input = op->inputs + first_input;
         input < op->inputs + op->input_count; input++) {
        const tr_keyed_unit *unit = &input->units[tr_merging_find_unit(input, key, is_above)];
        if (input->unit_count > 0 && tr_str_compare(&unit->first_key, key) < 0)
            bytes += tr_splits_bytes(unit->splits);
    }
    return bytes;
}

/* Ends the morsel that is being made at a unit, and starts the next there. */
static tr_status cut_morsel(tr_merging_op *op, tr_merge_morsel *morsel, uint32_t unit, tr_str key)
{
    morsel->high = key;
    morsel->end_unit = unit;
    TR_TRY(tr_buffer_append(&op->morsels, morsel, sizeof *morsel));
    *morsel = (tr_merge_morsel){.low = key, .unit = unit};
    return TR_OK;
}

static bool can_cut_at(const tr_merge_morsel *morsel, const tr_str *key)
{
    return !tr_str_equal(key, &morsel->low) && !tr_key_is_highest(key);
}

static int compare_first_keys(const void *a, const void *b)
{
    return tr_str_compare(&(*(const tr_keyed_unit *const *)a)->first_key,
                          &(*(const tr_keyed_unit *const *)b)->first_key);
}

tr_status tr_merging_part_by_keys(tr_merging_op *op)
{
    size_t count = 0;
    for (uint32_t i = 0; i < op->input_count; i++)
        count += op->inputs[i].unit_count;
    const tr_keyed_unit **units = TR_NEW(op->arenas, const tr_keyed_unit *, count);
    for (uint32_t i = 0, listed = 0; i < op->input_count; i++) {
        for (uint32_t u = 0; u < op->inputs[i].unit_count; u++)
            units[listed++] = &op->inputs[i].units[u];
    }
    qsort((void *)units, count, sizeof *units, compare_first_keys);

    uint64_t usual_bytes = usual_morsel_bytes(op, op->input_count);
    tr_merge_morsel morsel = {.low = TR_LOWEST_KEY};
    for (uint64_t i = 0, bytes = 0; i < count; bytes += tr_splits_bytes(units[i++]->splits)) {
        const tr_str *key = &units[i]->first_key;
        if (bytes > usual_bytes && can_cut_at(&morsel, key) &&
            bytes > repeated_bytes(op, 0, key, true)) {
            TR_TRY(cut_morsel(op, &morsel, 0, *key));
            bytes = 0;
        }
    }
    return cut_morsel(op, &morsel, 0, TR_HIGHEST_KEY);
}

tr_status tr_merging_part_by_units(tr_merging_op *op)
{
    const tr_keyed_input *first = op->inputs;
    uint64_t usual_bytes = usual_morsel_bytes(op, 1);
    uint64_t bytes = 0;
    tr_merge_morsel morsel = {0};
    for (uint32_t i = 0; i < first->unit_count;
         bytes += tr_splits_bytes(first->units[i++].splits)) {
        const tr_str *key = &first->units[i].first_key;
        if (bytes > usual_bytes && bytes > repeated_bytes(op, 1, key, false) / MORSELS_PER_THREAD) {
            TR_TRY(cut_morsel(op, &morsel, i, *key));
            bytes = 0;
        }
    }
    return cut_morsel(op, &morsel, first->unit_count, TR_HIGHEST_KEY);
}

tr_status tr_merging_part_by_edges(tr_merging_op *op)
{
    const tr_keyed_input *first = op->inputs;
    tr_merge_morsel morsel = {.low = TR_LOWEST_KEY};
    for (uint32_t i = 1; i < first->unit_count; i++) {
        if (can_cut_at(&morsel, &first->units[i].first_key))
            TR_TRY(cut_morsel(op, &morsel, i, first->units[i].first_key));
    }
    return cut_morsel(op, &morsel, first->unit_count, TR_HIGHEST_KEY);
}

/* Running */

static tr_status run_morsel(tr_task *task, void *context, size_t index)
{
    tr_merging_op *op = context;
    tr_cursor *cursors = cursors_of(task, op);
    tr_status status = op->work(task, op, cursors, (tr_merge_morsel *)op->morsels.bytes + index);
    for (uint32_t i = 0; i < op->input_count; i++)
        tr_cursor_stop(task, &cursors[i]);
    return status;
}

/* A key that is out of place could hide in any unit, and would be missing from the result. */
static tr_status check_unit(tr_task *task, void *context, size_t index)
{
    const input_job *job = context;
    tr_cursor *cursor = &cursors_of(task, job->op)[job->input];
    if (cursor->input->units[index].is_checked)
        return TR_OK;
    tr_cursor_start(task, cursor, TR_CURSOR_CHECKING, (uint32_t)index, (uint32_t)index + 1);
    tr_status status = tr_cursor_pass_through(task, cursor, NULL);
    tr_cursor_stop(task, cursor);
    return status;
}

tr_status tr_merging_run(tr_task *task, tr_merging_op *op, tr_merge_work *work)
{
    size_t work_bytes = 0;
    for (uint32_t i = 0; i < op->input_count; i++)
        work_bytes += work_bytes_of(&op->inputs[i]);
    op->work = work;
    TR_TRY(tr_emit_morsels(task, &op->op, op->morsels.length / sizeof(tr_merge_morsel), work_bytes,
                           run_morsel));
    for (uint32_t i = 0; i < op->input_count; i++)
        TR_TRY(tr_workers_run(task, op->inputs[i].unit_count, work_bytes_of(&op->inputs[i]),
                              check_unit, &(input_job){op, i}));
    return TR_OK;
}
