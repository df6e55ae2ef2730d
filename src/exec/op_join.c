/* JOIN by hash; a CROSS is one with no key. One side is held as records. If those fit in memory,
 * threads build a table by partition and then share it, and the other side streams past in its
 * order. If not, both sides go to disk, and are joined at the end; see spilled_join.h. */
#include "data/pack.h"
#include "exec/hot_rows.h"
#include "exec/joining.h"
#include "exec/sorter.h"
#include "exec/spilled_join.h"

/* A side of fewer than PARTITIONED_ROWS fits the cache as one table. */
enum { PARTITIONED_ROWS = 32768, TABLE_BYTES_PER_ROW = 56, PLACE_BITS = 40 };

typedef struct place_counter {
    alignas(TR_CACHE_LINE_BYTES) uint64_t morsel;
    uint64_t row_count;
} place_counter;

typedef struct join_op {
    tr_op op;
    tr_joiner joiner;
    tr_partitions rows[2]; /* by input; the streamed one's only once the other has spilled */
    tr_key_sample samples[2];
    tr_spill spill;

    tr_join_table table;
    tr_arena *arenas; /* by worker, for the table */
    tr_hot_rows hot_rows;

    /* If the order of the streamed rows shows, a spilled join sorts its output by their places. */
    bool keeps_order;
    place_counter *counters; /* by worker */
    tr_sorter in_order;
} join_op;

static const tr_join_side *side_of(const join_op *join, uint32_t input)
{
    return input == join->joiner.build_side ? &join->joiner.held : &join->joiner.streamed;
}

static void open_join(tr_task *task, tr_pool *pool, tr_op *op)
{
    join_op *join = (join_op *)op;
    const tr_node *node = op->node;
    join->keeps_order = node->join.keeps_left_order && node->is_order_seen;
    tr_joiner_init(pool, op, join->keeps_order, &join->joiner);
    tr_record_shape shapes[2];
    for (uint32_t input = 0; input < 2; input++) {
        shapes[input] = (tr_record_shape){&join->joiner.key, &side_of(join, input)->values};
        join->rows[input] = tr_partitions_make(task, pool, shapes[input].values->end);
        join->samples[input] =
            tr_key_sample_make(task, pool, shapes[input].key, shapes[input].values);
    }
    tr_spill_init(task, pool, op->settings.spill, shapes, 2, &join->spill);
    join->table.tables = TR_POOL_NEW(pool, tr_key_table, TR_PARTITION_COUNT);
    join->arenas = TR_POOL_NEW(pool, tr_arena, tr_workers_count(task));
    for (uint32_t i = 0; i < tr_workers_count(task); i++)
        join->arenas[i] = tr_arena_make(task->budget);
    join->hot_rows = tr_hot_rows_make(task, pool, &join->joiner);
    join->counters = TR_PER_WORKER(task, pool, place_counter);
    if (join->keeps_order) {
        tr_sorter_setup setup = {tr_node_column_types(pool, node), node->uses,
                                 op->settings.batch_rows, op->settings.spill};
        tr_sorter_init(task, pool, setup, &join->in_order);
    }
}

/* Holding */

static tr_status hold_rows(tr_task *task, join_op *join, uint32_t input, tr_batch *batch,
                           const tr_vec **keys, const uint8_t *has_null_key)
{
    tr_partitions *rows = &join->rows[input];
    tr_arena *arena;
    tr_keys records;
    TR_TRY(tr_partitions_arena(task, rows, &arena));
    TR_TRY(tr_join_make_records(task, &join->joiner, side_of(join, input), keys, batch, arena,
                                &records));
    TR_TRY(tr_key_sample_add(task, &join->samples[input], records, has_null_key, true));
    TR_TRY(tr_partitions_add(task, rows, records));
    if (!tr_spill_is_due(task, &join->spill, arena->held_bytes))
        return TR_OK;
    return tr_spill_partitions(task, &join->spill, input, task->worker, rows);
}

/* Adds a column with each row's place in the input: its morsel, and its number in that. */
static tr_status add_places(tr_task *task, join_op *join, tr_batch **batch)
{
    place_counter *own = &join->counters[task->worker];
    if (own->morsel != task->morsel)
        *own = (place_counter){task->morsel, 0};
    uint32_t count = (*batch)->row_count;
    uint32_t width = join->joiner.streamed.column_count;
    tr_vec *places = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), count));
    for (uint32_t i = 0; i < count; i++)
        places->longs[i] = (int64_t)(own->morsel << PLACE_BITS | own->row_count++);
    const tr_link *links;
    tr_batch *added;
    TR_TRY(tr_links_side_by_side(task, width - 1, 1, &links));
    TR_TRY(tr_batch_of(task, count, (const tr_vec *[]){places}, 1, &added));
    return tr_batch_link(task, count, links, width, (tr_batch_side){*batch, NULL},
                         (tr_batch_side){added, NULL}, batch);
}

static tr_status hold_streamed(tr_task *task, join_op *join, uint32_t input, tr_batch *batch,
                               const tr_vec **keys, const uint8_t *has_null_key)
{
    if (join->keeps_order)
        TR_TRY(add_places(task, join, &batch));
    if (has_null_key) {
        tr_sel lone;
        TR_TRY(tr_sel_where(task, has_null_key, batch->row_count, true, &lone));
        TR_TRY(tr_join_send_unmatched(task, &join->joiner, batch, lone));
        TR_TRY(tr_drop_null_keys(task, has_null_key, keys, join->joiner.key.field_count, &batch));
    }
    return hold_rows(task, join, input, batch, keys, NULL);
}

static tr_status add_in_order(tr_task *task, void *sorter, tr_batch *batch)
{
    tr_sort_column places = {0};
    const tr_str *keys;
    TR_TRY(tr_batch_column(task, batch, batch->column_count - 1, &places.values));
    TR_TRY(tr_pack_sort_keys(task, &places, 1, batch->row_count, &keys));
    return tr_sorter_add(task, sorter, keys, batch);
}

/* The shared table */

static size_t table_count(const join_op *join)
{
    return join->table.is_partitioned ? TR_PARTITION_COUNT : 1;
}

static tr_status list_rows(tr_task *task, const join_op *join, size_t table, char ***records,
                           uint32_t *count)
{
    const tr_partitions *rows = &join->rows[join->joiner.build_side];
    if (join->table.is_partitioned)
        return tr_partitions_list(task, rows, TR_EVERY_WORKER, table, records, count);
    *records = TR_SCRATCH(task, char *, tr_partitions_count(rows, TR_EVERY_WORKER));
    *count = 0;
    for (size_t partition = 0; partition < TR_PARTITION_COUNT; partition++) {
        char **part;
        uint32_t part_count;
        TR_TRY(tr_partitions_list(task, rows, TR_EVERY_WORKER, partition, &part, &part_count));
        memcpy(*records + *count, part, part_count * sizeof *part);
        *count += part_count;
    }
    return TR_OK;
}

static tr_status build_table(tr_task *task, void *context, size_t index)
{
    join_op *join = context;
    char **records;
    uint32_t count;
    TR_TRY(list_rows(task, join, index, &records, &count));
    return tr_join_table_build(task, &join->joiner, &join->table, index, records, count,
                               &join->arenas[task->worker]);
}

static void free_tables(join_op *join)
{
    for (uint32_t i = 0; i < join->spill.writer_count; i++)
        tr_arena_clear(&join->arenas[i]);
}

static tr_status end_held_input(tr_task *task, tr_op *op, uint32_t input)
{
    join_op *join = (join_op *)op;
    tr_joiner *joiner = &join->joiner;
    if (input != joiner->build_side)
        return TR_OK;
    size_t count = tr_partitions_count(&join->rows[input], TR_EVERY_WORKER);
    size_t bytes = tr_partitions_bytes(&join->rows[input]);
    if (join->spill.parts ||
        tr_must_spill(task, &join->spill.settings, bytes / tr_workers_count(task),
                      count * TABLE_BYTES_PER_ROW)) {
        joiner->sends_places = join->keeps_order;
        if (join->keeps_order)
            joiner->sink = (tr_batch_sink){add_in_order, &join->in_order};
        return tr_spill_all_partitions(task, &join->spill, input, &join->rows[input]);
    }
    joiner->batch_rows = tr_rows_that_fit(task, joiner->batch_rows, bytes, count);
    join->table.is_partitioned = count >= PARTITIONED_ROWS;
    TR_TRY(tr_workers_run(task, table_count(join), SIZE_MAX, build_table, join));
    if (!join->table.has_repeated_keys)
        return TR_OK;
    free_tables(join);
    return tr_workers_run(task, table_count(join), SIZE_MAX, build_table, join);
}

static tr_status probe(tr_task *task, join_op *join, uint32_t input, tr_batch *batch,
                       const tr_vec *const *key_columns, const uint8_t *has_null_key)
{
    const tr_joiner *joiner = &join->joiner;
    tr_keys keys;
    tr_join_matches matches;
    TR_TRY(tr_keys_make(task, &joiner->key, key_columns, batch->row_count, joiner->key.end, NULL,
                        &keys));
    if (joiner->node->join.is_skewed)
        TR_TRY(tr_key_sample_add(task, &join->samples[input], keys, has_null_key, false));
    TR_TRY(tr_join_match(task, joiner, &join->table, keys, has_null_key, &matches));
    bool is_put_aside = false;
    if (matches.are_lists && join->table.has_long_lists && !join->keeps_order &&
        tr_workers_count(task) > 1)
        TR_TRY(
            tr_hot_rows_offer(task, &join->hot_rows, batch, key_columns, matches, &is_put_aside));
    return is_put_aside ? TR_OK : tr_join_send(task, joiner, batch, matches);
}

static tr_status push_join(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    join_op *join = (join_op *)op;
    tr_exprs exprs = op->node->inputs.items[input].keys;
    const tr_vec **keys;
    const uint8_t *has_null_key;
    TR_TRY(tr_eval_all(task, exprs, batch, &keys));
    TR_TRY(tr_find_null_keys(task, keys, exprs.count, &has_null_key));
    if (input != join->joiner.build_side)
        return join->spill.parts ? hold_streamed(task, join, input, batch, keys, has_null_key)
                                 : probe(task, join, input, batch, keys, has_null_key);
    if (has_null_key && join->joiner.lone_held != TR_LONE_UNMATCHED) {
        TR_TRY(tr_drop_null_keys(task, has_null_key, keys, exprs.count, &batch));
        has_null_key = NULL;
    }
    return hold_rows(task, join, input, batch, keys, has_null_key);
}

/* The end */

static tr_status emit_lone_records(tr_task *task, void *context, size_t table)
{
    join_op *join = context;
    char **records = NULL;
    uint32_t count = 0;
    if (!join->table.has_repeated_keys)
        TR_TRY(list_rows(task, join, table, &records, &count));
    return tr_join_send_lone(task, &join->joiner, &join->table, table, records, count);
}

static tr_status finish_in_memory(tr_task *task, join_op *join)
{
    TR_TRY(tr_hot_rows_emit(task, &join->op, &join->hot_rows));
    if (join->joiner.lone_held == TR_LONE_NONE)
        return TR_OK;
    size_t bytes = tr_partitions_bytes(&join->rows[join->joiner.build_side]);
    return tr_emit_morsels(task, &join->op, table_count(join), bytes, emit_lone_records);
}

static tr_status finish_on_disk(tr_task *task, join_op *join, tr_skew_plan *plan)
{
    tr_joiner *joiner = &join->joiner;
    tr_spill *spill = &join->spill;
    uint32_t input = 1 - joiner->build_side;
    TR_TRY(tr_spill_all_partitions(task, spill, input, &join->rows[input]));
    for (input = 0; input < 2; input++) {
        tr_block_list total = tr_spill_total(spill, input);
        joiner->batch_rows =
            tr_rows_that_fit(task, joiner->batch_rows, total.held_bytes, total.row_count);
    }
    TR_TRY(tr_join_spilled(task, &join->op, joiner, spill, plan));
    return join->keeps_order ? tr_emit_sorted(task, &join->op, &join->in_order) : TR_OK;
}

static tr_status finish_join(tr_task *task, tr_op *op)
{
    join_op *join = (join_op *)op;
    const tr_node *node = op->node;
    if (!join->spill.parts && !node->join.is_skewed)
        return finish_in_memory(task, join);
    tr_skew_settings settings = op->settings.skew;
    if (!node->join.is_skewed)
        settings.partition_count = 0;
    else if (node->join.partition_count > 0)
        settings.partition_count = node->join.partition_count;
    tr_skew_plan plan;
    TR_TRY(tr_skew_plan_make(task, join->samples, settings, &plan));
    TR_TRY(join->spill.parts ? finish_on_disk(task, join, &plan) : finish_in_memory(task, join));
    if (tr_node_key_count(node) == 0)
        return TR_OK;
    return tr_skew_plan_report(task, &join->joiner.key, &plan, node->position.line,
                               op->settings.reports);
}

static void close_join(tr_op *op)
{
    join_op *join = (join_op *)op;
    for (uint32_t input = 0; input < 2; input++) {
        tr_partitions_clear(&join->rows[input], TR_EVERY_WORKER);
        tr_key_sample_clear(&join->samples[input]);
    }
    free_tables(join);
    tr_hot_rows_clear(&join->hot_rows);
    tr_spill_clear(&join->spill);
    if (join->keeps_order)
        tr_sorter_clear(&join->in_order);
}

const tr_op_class tr_op_join = {
    .bytes = sizeof(join_op),
    .open = open_join,
    .push = push_join,
    .end_input = end_held_input,
    .finish = finish_join,
    .close = close_join,
};
