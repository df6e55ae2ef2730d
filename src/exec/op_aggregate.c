/* GROUP, COGROUP and DISTINCT.
 *
 * Each thread folds rows into a table of its own for as long as that stays small. Rows that miss a
 * full table, and rows that go into bags, wait in partitions. At the end each partition is folded
 * in the cache, with its share of the threads' tables, and emitted. If the groups turn out to be
 * few and their order shows, they are sorted by key first.
 *
 * If memory runs short, the rows that wait go to disk; see spilled_groups.h. */
#include "exec/groups.h"
#include "exec/operator.h"
#include "exec/spilled_groups.h"

#define MOST_TABLE_BYTES (24 * TR_MIB)

/* A thread that has this many bytes of rows waiting folds them, so that memory follows the number
 * of groups rather than of rows. */
#define MOST_WAITING_BYTES (256 * TR_MIB)

/* A full table that misses most rows is only tried once in this many batches. */
enum { RETRY_BATCHES = 64, BATCHES_PER_MORSEL = 4 };

typedef struct group_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_key_table table;
    size_t offered_rows; /* while the table had room */
    uint32_t batches_to_skip;
    size_t last_group_count; /* of the last partition, as a guess at the next */
} group_worker;

typedef struct group_partition {
    pthread_mutex_t lock;
    tr_arena arena;
    tr_key_table table;
    bool is_complete;
} group_partition;

typedef struct aggregate_op {
    tr_op op;
    tr_group_shape shape;
    group_worker *workers;
    uint32_t worker_count;
    tr_partitions *waiting_rows; /* by input */
    tr_partitions waiting_groups;
    tr_spill spill;
    atomic_size_t folded_bytes; /* what the partitions' tables took before the end */
    group_partition *partitions;
    size_t partition_count; /* 1 if all is in the first, else TR_PARTITION_COUNT */

    atomic_size_t group_count;
    char *const *sorted_groups;
    size_t *morsel_starts;
} aggregate_op;

static void open_aggregate(tr_task *task, tr_pool *pool, tr_op *op)
{
    aggregate_op *group = (aggregate_op *)op;
    group->shape = tr_group_shape_make(pool, op->node);
    group->worker_count = tr_workers_count(task);
    group->workers = TR_PER_WORKER(task, pool, group_worker);
    for (uint32_t i = 0; i < group->worker_count; i++)
        group->workers[i].arena = tr_arena_make(task->budget);
    group->waiting_rows = TR_POOL_NEW(pool, tr_partitions, op->node->inputs.count);
    tr_record_shape *shapes = TR_POOL_NEW(pool, tr_record_shape, op->node->inputs.count);
    for (uint32_t i = 0; i < op->node->inputs.count; i++) {
        shapes[i] = (tr_record_shape){&group->shape.key, &group->shape.inputs[i].layout};
        group->waiting_rows[i] = tr_partitions_make(task, pool, shapes[i].values->end);
    }
    tr_spill_init(task, pool, op->settings.spill, shapes, op->node->inputs.count, &group->spill);
    group->waiting_groups = tr_partitions_make(task, pool, group->shape.record_bytes);
    group->partitions = TR_POOL_NEW(pool, group_partition, TR_PARTITION_COUNT);
    for (size_t i = 0; i < TR_PARTITION_COUNT; i++)
        group->partitions[i] =
            (group_partition){PTHREAD_MUTEX_INITIALIZER, tr_arena_make(task->budget), {0}, false};
}

/* Groups that are folded cannot be spilled, so all operators' tables must stay a small part. */
static size_t thread_share(const tr_task *task, const aggregate_op *group, size_t most_bytes)
{
    size_t share = task->budget->limit_bytes / 8 / group->worker_count;
    return tr_min(most_bytes, share / group->op.settings.spill.holder_count);
}

static tr_status start_table(const aggregate_op *group, tr_arena *arena, size_t expected_count,
                             tr_key_table *table)
{
    return table->slots ? TR_OK
                        : tr_key_table_init(arena, &group->shape.key, group->shape.record_bytes,
                                            expected_count, table);
}

static tr_status fold_rows(tr_task *task, aggregate_op *group, uint32_t input, uint32_t worker,
                           size_t partition, tr_key_table *table)
{
    char **rows;
    uint32_t count;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    TR_TRY(tr_partitions_list(task, &group->waiting_rows[input], worker, partition, &rows, &count));
    if (count > 0)
        TR_TRY(tr_groups_add_rows(task, &group->shape, input, rows, count, table));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

/* Threads start at different partitions, so that they seldom meet at a lock. */
static tr_status fold_own_rows(tr_task *task, aggregate_op *group, uint32_t input)
{
    for (size_t i = 0; i < TR_PARTITION_COUNT; i++) {
        size_t index =
            (i + task->worker * TR_PARTITION_COUNT / group->worker_count) % TR_PARTITION_COUNT;
        group_partition *partition = &group->partitions[index];
        pthread_mutex_lock(&partition->lock);
        size_t earlier_bytes = partition->arena.held_bytes;
        tr_status status = start_table(group, &partition->arena, 0, &partition->table);
        if (status == TR_OK)
            status = fold_rows(task, group, input, task->worker, index, &partition->table);
        group->folded_bytes += partition->arena.held_bytes - earlier_bytes;
        pthread_mutex_unlock(&partition->lock);
        TR_TRY(status);
    }
    tr_partitions_clear(&group->waiting_rows[input], task->worker);
    return TR_OK;
}

/* Folding may take a few times what the rows do, and all threads may do it at once. */
static bool is_folding_due(const tr_task *task, const aggregate_op *group, size_t waiting_bytes)
{
    enum { GROWTH = 4 };
    size_t share = thread_share(task, group, SIZE_MAX);
    return waiting_bytes > tr_min(share / GROWTH, MOST_WAITING_BYTES) && !group->spill.parts &&
           group->folded_bytes / group->worker_count + waiting_bytes * GROWTH < 2 * share;
}

/* Sends the selected rows to their partitions. */
static tr_status put_aside(tr_task *task, aggregate_op *group, uint32_t input,
                           const tr_vec *const *all_keys, tr_batch *values, tr_sel sel)
{
    const tr_group_input *from = &group->shape.inputs[input];
    tr_partitions *waiting = &group->waiting_rows[input];
    const tr_vec **keys = TR_SCRATCH(task, const tr_vec *, group->shape.key.field_count);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, from->values.count);
    for (uint32_t k = 0; k < group->shape.key.field_count; k++)
        TR_TRY(tr_vec_take(task, all_keys[k], sel, &keys[k]));
    for (uint32_t i = 0; i < from->values.count; i++)
        TR_TRY(tr_batch_take(task, values, i, sel, &columns[i]));
    tr_arena *arena;
    tr_keys records;
    TR_TRY(tr_partitions_arena(task, waiting, &arena));
    TR_TRY(
        tr_keys_make(task, &group->shape.key, keys, sel.count, from->layout.end, arena, &records));
    TR_TRY(tr_layout_write(task, &from->layout, columns, records.records, sel.count, arena));
    TR_TRY(tr_partitions_add(task, waiting, records));
    if (tr_spill_is_due(task, &group->spill, arena->held_bytes))
        return tr_spill_partitions(task, &group->spill, input, task->worker, waiting);
    if (!from->has_bags && is_folding_due(task, group, arena->held_bytes))
        return fold_own_rows(task, group, input);
    return TR_OK;
}

/* Among n rows with k possible keys, about n * n / 2k repeat an earlier one. So a table that will
 * not hold the groups can be told long before it is full. */
static bool has_room_left(const tr_task *task, const aggregate_op *group, const group_worker *own)
{
    enum { TELLING_COUNT = 32768 };
    size_t most_bytes = thread_share(task, group, MOST_TABLE_BYTES);
    if (group->op.settings.spill.most_held_bytes)
        most_bytes = tr_min(most_bytes, group->op.settings.spill.most_held_bytes);
    size_t count = own->table.count;
    size_t likely_count = count * count / (2 * (own->offered_rows - count) + 1);
    return own->arena.held_bytes < most_bytes &&
           (count < TELLING_COUNT || likely_count * own->table.record_bytes < most_bytes);
}

static tr_status push_aggregate(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    aggregate_op *group = (aggregate_op *)op;
    group_worker *own = &group->workers[task->worker];
    uint32_t count = batch->row_count;
    const tr_vec **keys;
    tr_batch *values;
    TR_TRY(tr_eval_all(task, op->node->inputs.items[input].keys, batch, &keys));
    TR_TRY(tr_eval_projection(task, group->shape.inputs[input].values, NULL, batch, &values));
    if (group->shape.inputs[input].has_bags || own->batches_to_skip > 0) {
        own->batches_to_skip -= own->batches_to_skip > 0;
        return put_aside(task, group, input, keys, values, tr_sel_all(count));
    }

    char **groups;
    bool has_room = has_room_left(task, group, own);
    own->offered_rows += has_room ? count : 0;
    TR_TRY(start_table(group, &own->arena, 0, &own->table));
    TR_TRY(tr_key_table_look_up(task, &own->table, keys, count, has_room, &groups));
    if (has_room)
        return tr_groups_update(task, &group->shape, input, values, groups, &own->arena);

    uint8_t *is_found = TR_SCRATCH(task, uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        is_found[i] = groups[i] != NULL;
    tr_sel found;
    tr_sel missed;
    tr_batch *found_values;
    char *const *found_groups;
    TR_TRY(tr_sel_where(task, is_found, count, true, &found));
    TR_TRY(tr_sel_where(task, is_found, count, false, &missed));
    TR_TRY(tr_batch_select(task, values, found, &found_values));
    TR_TRY(tr_records_take(task, groups, found, &found_groups));
    TR_TRY(tr_groups_update(task, &group->shape, input, found_values, found_groups, &own->arena));
    own->batches_to_skip = missed.count > found.count ? RETRY_BATCHES : 0;
    return put_aside(task, group, input, keys, values, missed);
}

/* The copies borrow long strings from the thread's table, which stays to the end. */
static tr_status distribute_table(tr_task *task, void *context, size_t worker)
{
    aggregate_op *group = context;
    const tr_key_table *table = &group->workers[worker].table;
    tr_keys groups;
    TR_TRY(tr_keys_hash(task, &group->shape.key, table->records, (uint32_t)table->count, &groups));
    return tr_partitions_add(task, &group->waiting_groups, groups);
}

static tr_status complete_partition(tr_task *task, aggregate_op *group, size_t index,
                                    tr_arena *arena)
{
    group_partition *partition = &group->partitions[index];
    group_worker *own = &group->workers[task->worker];
    if (partition->is_complete)
        return TR_OK;
    char **others;
    uint32_t count;
    TR_TRY(start_table(group, arena, own->last_group_count, &partition->table));
    TR_TRY(
        tr_partitions_list(task, &group->waiting_groups, TR_EVERY_WORKER, index, &others, &count));
    TR_TRY(tr_groups_merge(task, &group->shape, others, count, &partition->table));
    for (uint32_t input = 0; input < group->op.node->inputs.count; input++)
        TR_TRY(fold_rows(task, group, input, TR_EVERY_WORKER, index, &partition->table));
    own->last_group_count = partition->table.count;
    partition->is_complete = true;
    return TR_OK;
}

static tr_status emit_groups(tr_task *task, aggregate_op *group, char *const *groups, size_t count)
{
    return tr_groups_send(task, &group->shape, groups, count, group->op.settings.batch_rows,
                          tr_op_sink(&group->op));
}

/* A table made here borrows the thread's arena, whose memory is still in the cache from the last.
 */
static tr_status emit_partition(tr_task *task, void *context, size_t index)
{
    aggregate_op *group = context;
    group_partition *partition = &group->partitions[index];
    tr_arena *arena = &group->workers[task->worker].arena;
    tr_arena_mark mark = tr_arena_here(arena);
    TR_TRY(complete_partition(task, group, index, arena));
    TR_TRY(emit_groups(task, group, partition->table.records, partition->table.count));
    tr_arena_release(arena, mark);
    tr_arena_clear(&partition->arena);
    return TR_OK;
}

static tr_status complete_while_few(tr_task *task, void *context, size_t index)
{
    aggregate_op *group = context;
    TR_TRY(complete_partition(task, group, index, &group->workers[task->worker].arena));
    size_t count = group->partitions[index].table.count;
    count += atomic_fetch_add(&group->group_count, count);
    return count > TR_SMALL_RESULT_ROWS ? TR_STOPPED : TR_OK;
}

static tr_status emit_sorted_morsel(tr_task *task, void *context, size_t index)
{
    aggregate_op *group = context;
    const size_t *starts = group->morsel_starts + index;
    return emit_groups(task, group, group->sorted_groups + starts[0], starts[1] - starts[0]);
}

static tr_status emit_sorted(tr_task *task, aggregate_op *group, size_t work_bytes)
{
    uint32_t count = 0;
    char **groups = TR_SCRATCH(task, char *, group->group_count);
    for (size_t i = 0; i < group->partition_count; i++) {
        const tr_key_table *table = &group->partitions[i].table;
        for (size_t g = 0; g < table->count; g++)
            groups[count++] = table->records[g];
    }
    TR_TRY(tr_groups_sort(task, &group->shape, groups, count, &group->sorted_groups));
    size_t *starts = group->morsel_starts = TR_SCRATCH_ZEROED(task, size_t, count + 1);
    size_t morsel_rows = (size_t)BATCHES_PER_MORSEL * group->op.settings.batch_rows;
    size_t morsel_count = 0;
    for (; starts[morsel_count] < count; morsel_count++)
        starts[morsel_count + 1] = tr_groups_run_end(&group->shape, group->sorted_groups,
                                                     starts[morsel_count], count, morsel_rows);
    return tr_emit_morsels(task, &group->op, morsel_count, work_bytes, emit_sorted_morsel);
}

/* Few groups, all in the threads' tables, are merged into one without the cost of partitions. */
static tr_status merge_tables(tr_task *task, aggregate_op *group)
{
    group_partition *only = group->partitions;
    group->partition_count = 1;
    only->is_complete = true;
    TR_TRY(start_table(group, &only->arena, group->workers[0].table.count, &only->table));
    for (uint32_t i = 0; i < group->worker_count; i++) {
        const tr_key_table *table = &group->workers[i].table;
        TR_TRY(tr_groups_merge(task, &group->shape, table->records, (uint32_t)table->count,
                               &only->table));
    }
    return TR_OK;
}

/* What the threads would take to fold the largest partitions, and to make vectors of their bags. */
static size_t folding_bytes(const aggregate_op *group, uint32_t input)
{
    enum { BAG_COPIES = 4, TABLE_BYTES_PER_GROUP = 40, LIST_BYTES_PER_ROW = 24 };
    const tr_partitions *waiting = &group->waiting_rows[input];
    size_t count = tr_partitions_count(waiting, TR_EVERY_WORKER);
    size_t in_hand = tr_min(count, group->worker_count * tr_partitions_most_count(waiting));
    if (!group->shape.inputs[input].has_bags)
        return in_hand * (group->shape.record_bytes + TABLE_BYTES_PER_GROUP);
    size_t row_bytes = tr_partitions_bytes(waiting) / tr_max(count, 1);
    return in_hand * (BAG_COPIES * row_bytes + LIST_BYTES_PER_ROW) + count * sizeof(char *);
}

/* Gives false if the rows must go to disk; otherwise fits the batches to their size. */
static bool prepare_in_memory(const tr_task *task, aggregate_op *group)
{
    size_t bytes = 0;
    size_t more_bytes = 0;
    uint32_t batch_rows = group->op.settings.batch_rows;
    for (uint32_t input = 0; input < group->spill.input_count; input++) {
        const tr_partitions *waiting = &group->waiting_rows[input];
        bytes += tr_partitions_bytes(waiting);
        more_bytes += folding_bytes(group, input);
        batch_rows = tr_rows_that_fit(task, batch_rows, tr_partitions_bytes(waiting),
                                      tr_partitions_count(waiting, TR_EVERY_WORKER));
    }
    if (group->spill.parts ||
        tr_must_spill(task, &group->spill.settings, bytes / group->worker_count, more_bytes))
        return false;
    group->op.settings.batch_rows = batch_rows;
    return true;
}

static tr_status list_residents(tr_task *task, void *context, size_t index)
{
    aggregate_op *group = context;
    const tr_key_table *table = &group->partitions[index].table;
    tr_part *part = &group->spill.parts[index];
    char **others;
    uint32_t count;
    TR_TRY(
        tr_partitions_list(task, &group->waiting_groups, TR_EVERY_WORKER, index, &others, &count));
    part->resident_count = count + (uint32_t)table->count;
    part->residents = TR_NEW(tr_spill_arena(task, &group->spill), char *, part->resident_count);
    for (uint32_t i = 0; i < part->resident_count; i++)
        part->residents[i] = i < count ? others[i] : table->records[i - count];
    return TR_OK;
}

static tr_status finish_on_disk(tr_task *task, aggregate_op *group)
{
    tr_spill *spill = &group->spill;
    for (uint32_t input = 0; input < spill->input_count; input++)
        TR_TRY(tr_spill_all_partitions(task, spill, input, &group->waiting_rows[input]));
    TR_TRY(tr_workers_run(task, group->worker_count, SIZE_MAX, distribute_table, group));
    TR_TRY(tr_workers_run(task, TR_PARTITION_COUNT, SIZE_MAX, list_residents, group));
    return tr_emit_spilled_groups(task, &group->op, &group->shape, spill);
}

static tr_status finish_aggregate(tr_task *task, tr_op *op)
{
    enum { MOST_MERGED_GROUPS = 8192 };
    aggregate_op *group = (aggregate_op *)op;
    if (!prepare_in_memory(task, group))
        return finish_on_disk(task, group);
    size_t waiting_count = 0;
    size_t folded_count = 0;
    for (uint32_t i = 0; i < op->node->inputs.count; i++)
        waiting_count += tr_partitions_count(&group->waiting_rows[i], TR_EVERY_WORKER);
    for (size_t i = 0; i < TR_PARTITION_COUNT; i++)
        waiting_count += group->partitions[i].table.count;
    for (uint32_t i = 0; i < group->worker_count; i++)
        folded_count += group->workers[i].table.count;
    size_t work_bytes = (waiting_count + folded_count) * group->shape.record_bytes;

    group->partition_count = TR_PARTITION_COUNT;
    if (waiting_count == 0 && folded_count <= MOST_MERGED_GROUPS)
        TR_TRY(merge_tables(task, group));
    else
        TR_TRY(tr_workers_run(task, group->worker_count, work_bytes, distribute_table, group));
    if (op->node->is_order_seen) {
        TR_TRY(tr_workers_run(task, group->partition_count, work_bytes, complete_while_few, group));
        if (group->group_count <= TR_SMALL_RESULT_ROWS)
            return emit_sorted(task, group, work_bytes);
    }
    return tr_emit_morsels(task, op, group->partition_count, work_bytes, emit_partition);
}

static void close_aggregate(tr_op *op)
{
    aggregate_op *group = (aggregate_op *)op;
    for (uint32_t i = 0; i < group->worker_count; i++)
        tr_arena_clear(&group->workers[i].arena);
    for (uint32_t i = 0; i < op->node->inputs.count; i++)
        tr_partitions_clear(&group->waiting_rows[i], TR_EVERY_WORKER);
    tr_partitions_clear(&group->waiting_groups, TR_EVERY_WORKER);
    tr_spill_clear(&group->spill);
    for (size_t i = 0; i < TR_PARTITION_COUNT; i++)
        tr_arena_clear(&group->partitions[i].arena);
}

const tr_op_class tr_op_aggregate = {
    .bytes = sizeof(aggregate_op),
    .open = open_aggregate,
    .push = push_aggregate,
    .finish = finish_aggregate,
    .close = close_aggregate,
};
