/* Hash join, of every kind; a CROSS is one with no key. One side is held as records, in tables that
 * threads build by partition and then share. The other side streams past, and keeps its order. */
#include "exec/operator.h"
#include "exec/partitions.h"

/* A side of fewer rows than this fits the cache as one table. */
enum { PARTITIONED_ROWS = 32768 };

/* A record is the key, the address of the next record with that key, whether any row has matched it
 * (only if that is asked for), and the other columns in use. */
typedef struct join_op {
    tr_op op;
    uint32_t build_side;
    tr_lone_rows lone_held;
    tr_lone_rows lone_streamed;

    tr_layout key;
    tr_layout values;
    tr_exprs held;
    tr_record_column *columns; /* of the build side */
    uint32_t column_count;
    tr_record_column *missing_columns; /* of the other side, all null */
    uint32_t missing_count;
    char *null_record;

    tr_partitions rows;
    tr_arena *arenas; /* by worker, for the tables */
    tr_key_table *tables;
    bool is_partitioned;
    atomic_bool has_repeated_keys;
} join_op;

TR_INLINE char *next_of(const join_op *join, const char *record)
{
    return *(char *const *)(record + join->key.end);
}

TR_INLINE atomic_bool *matched_flag(const join_op *join, char *record)
{
    return (atomic_bool *)(record + join->key.end + sizeof(char *));
}

static tr_record_column *null_columns(tr_pool *pool, const tr_node *input, uint32_t *count)
{
    *count = tr_node_width(input);
    tr_record_column *columns = TR_POOL_NEW(pool, tr_record_column, *count);
    for (uint32_t i = 0; i < *count; i++)
        columns[i].type = tr_node_column_type(input, i);
    return columns;
}

/* A flat column that is a key is read from the key. A nested one is reordered there. */
static void place_columns(tr_pool *pool, join_op *join)
{
    const tr_node *node = join->op.node;
    const tr_edge *edge = &node->inputs.items[join->build_side];
    for (uint32_t k = 0; k < edge->keys.count; k++) {
        const tr_expr *key = edge->keys.items[k];
        if (key->kind == TR_EXPR_COLUMN && key->type->kind <= TR_CHARARRAY)
            join->columns[key->index] = (tr_record_column){&join->key, k, key->type};
    }
    for (uint32_t i = 0; i < node->links.count; i++) {
        tr_link link = node->links.items[i];
        if (!node->uses[i] || link.side != join->build_side || join->columns[link.column].layout)
            continue;
        if (node->join.gives_pairs || join->lone_held != TR_LONE_NONE) {
            join->columns[link.column].layout = &join->values;
            join->columns[link.column].field = join->held.count;
            TR_APPEND(pool, &join->held, tr_node_column(pool, edge->node, link.column));
        }
    }
}

static void open_join(tr_task *task, tr_pool *pool, tr_op *op)
{
    join_op *join = (join_op *)op;
    const tr_node *node = op->node;
    uint32_t side = join->build_side = node->join.build_side;
    join->lone_held = node->join.lone_rows[side];
    join->lone_streamed = node->join.lone_rows[1 - side];
    join->columns = null_columns(pool, node->inputs.items[side].node, &join->column_count);
    join->missing_columns =
        null_columns(pool, node->inputs.items[1 - side].node, &join->missing_count);
    place_columns(pool, join);

    bool gives_null_keys = join->lone_held == TR_LONE_UNMATCHED ||
                           (join->lone_streamed != TR_LONE_NONE && node->join.gives_pairs);
    join->key =
        tr_layout_of_exprs(pool, gives_null_keys ? TR_LAYOUT_KEYS : TR_LAYOUT_KEYS_WITHOUT_NULLS,
                           node->inputs.items[side].keys, 0);
    size_t link_words = join->lone_held == TR_LONE_NONE ? 1 : 2;
    join->values =
        tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, join->held, join->key.end + 8 * link_words);
    join->null_record = tr_pool_take(pool, join->values.end);
    if (join->lone_streamed != TR_LONE_NONE && node->join.gives_pairs) {
        tr_layout_write_nulls(&join->key, join->null_record);
        tr_layout_write_nulls(&join->values, join->null_record);
    }
    join->rows = tr_partitions_make(task, pool, join->values.end);
    join->tables = TR_POOL_NEW(pool, tr_key_table, TR_PARTITION_COUNT);
    join->arenas = TR_POOL_NEW(pool, tr_arena, tr_workers_count(task));
    for (uint32_t i = 0; i < join->rows.writer_count; i++)
        join->arenas[i] = tr_arena_make(task->budget);
}

/* Flags the rows in which any key is null; NULL if there is none. */
static tr_status find_null_keys(tr_task *task, const join_op *join, const tr_vec *const *keys,
                                const uint8_t **out)
{
    uint8_t *flags = NULL;
    for (uint32_t k = 0; k < join->key.field_count; k++) {
        if (keys[k]->nulls && !flags)
            flags = TR_SCRATCH_ZEROED(task, uint8_t, keys[k]->count);
        for (uint32_t i = 0; keys[k]->nulls && i < keys[k]->count; i++)
            flags[i] |= keys[k]->nulls[i];
    }
    *out = flags;
    return TR_OK;
}

static tr_status hold_rows(tr_task *task, join_op *join, tr_batch *batch, const tr_vec **keys)
{
    const uint8_t *has_null_key;
    TR_TRY(find_null_keys(task, join, keys, &has_null_key));
    if (has_null_key && join->lone_held != TR_LONE_UNMATCHED) {
        tr_sel kept;
        TR_TRY(tr_sel_where(task, has_null_key, batch->row_count, false, &kept));
        TR_TRY(tr_batch_select(task, batch, kept, &batch));
        for (uint32_t k = 0; k < join->key.field_count; k++)
            TR_TRY(tr_vec_take(task, keys[k], kept, &keys[k]));
    }
    tr_arena *arena;
    const tr_vec **values;
    tr_keys records;
    TR_TRY(tr_partitions_arena(task, &join->rows, &arena));
    TR_TRY(tr_eval_all(task, join->held, batch, &values));
    TR_TRY(
        tr_keys_make(task, &join->key, keys, batch->row_count, join->values.end, arena, &records));
    TR_TRY(tr_layout_write(task, &join->values, values, records.records, records.count, arena));
    for (uint32_t i = 0; join->lone_held != TR_LONE_NONE && i < records.count; i++)
        atomic_init(matched_flag(join, records.records[i]), false);
    return tr_partitions_add(task, &join->rows, records);
}

static tr_status build_partition(tr_task *task, void *context, size_t partition)
{
    join_op *join = context;
    char **records;
    uint32_t count;
    tr_keys keys;
    TR_TRY(tr_partitions_list(task, &join->rows, TR_EVERY_WORKER, partition, &records, &count));
    TR_TRY(tr_keys_hash(task, &join->key, records, count, &keys));
    tr_key_table *table = &join->tables[join->is_partitioned ? partition : 0];
    if (join->is_partitioned)
        TR_TRY(tr_key_table_init(&join->arenas[task->worker], &join->key, 0, count, table));
    if (tr_key_table_chain(table, keys))
        join->has_repeated_keys = true;
    return TR_OK;
}

static tr_status build_tables(tr_task *task, tr_op *op, uint32_t input)
{
    join_op *join = (join_op *)op;
    if (input != join->build_side)
        return TR_OK;
    size_t count = tr_partitions_count(&join->rows, TR_EVERY_WORKER);
    join->is_partitioned = count >= PARTITIONED_ROWS;
    if (!join->is_partitioned)
        TR_TRY(tr_key_table_init(join->arenas, &join->key, 0, count, join->tables));
    return tr_workers_run(task, TR_PARTITION_COUNT, join->is_partitioned ? SIZE_MAX : 0,
                          build_partition, join);
}

/* `rows` pairs streamed rows with the records; a NULL `streamed` gives nulls for that side. */
static tr_status emit_pairs(tr_task *task, join_op *join, tr_batch *streamed, tr_sel rows,
                            char *const *records)
{
    const tr_node *node = join->op.node;
    tr_batch_side sides[2];
    tr_batch_side *held = &sides[join->build_side];
    tr_batch_side *other = &sides[1 - join->build_side];
    *held = (tr_batch_side){0};
    *other = (tr_batch_side){streamed, rows.rows};
    TR_TRY(tr_batch_of_records(task, join->columns, join->column_count, records, rows.count,
                               &held->batch));
    if (!streamed)
        TR_TRY(tr_batch_of_records(task, join->missing_columns, join->missing_count, records,
                                   rows.count, &other->batch));
    tr_batch *joined;
    TR_TRY(tr_batch_link(task, rows.count, node->links.items, node->links.count, sides[0], sides[1],
                         &joined));
    return tr_emit(task, &join->op, joined);
}

/* Emits each row with every record of its chain, a batch at a time, however long the chains are. */
static tr_status emit_chains(tr_task *task, join_op *join, tr_batch *batch, tr_sel rows,
                             char *const *firsts)
{
    if (2 * rows.count > batch->row_count)
        TR_TRY(tr_fetch_linked_columns(task, join->op.node, 1 - join->build_side, batch));
    uint32_t batch_rows = join->op.settings.batch_rows;
    uint32_t *paired_rows = TR_SCRATCH(task, uint32_t, batch_rows);
    char **paired_records = TR_SCRATCH(task, char *, batch_rows);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        for (char *record = firsts[i]; record; record = next_of(join, record)) {
            paired_rows[count] = tr_sel_row(rows, i);
            paired_records[count++] = record;
            if (count < batch_rows)
                continue;
            TR_TRY(emit_pairs(task, join, batch, (tr_sel){paired_rows, count}, paired_records));
            tr_arena_release(&task->scratch, mark);
            count = 0;
        }
    }
    return emit_pairs(task, join, batch, (tr_sel){paired_rows, count}, paired_records);
}

static void mark_matched(const join_op *join, char *const *firsts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!firsts[i] || atomic_load_explicit(matched_flag(join, firsts[i]), memory_order_relaxed))
            continue;
        for (char *record = firsts[i]; record; record = next_of(join, record))
            atomic_store_explicit(matched_flag(join, record), true, memory_order_relaxed);
    }
}

static tr_status probe(tr_task *task, join_op *join, tr_batch *batch,
                       const tr_vec *const *key_columns)
{
    uint32_t count = batch->row_count;
    bool gives_pairs = join->op.node->join.gives_pairs;
    const uint8_t *has_null_key;
    tr_keys keys;
    char **firsts;
    TR_TRY(find_null_keys(task, join, key_columns, &has_null_key));
    TR_TRY(tr_keys_make(task, &join->key, key_columns, count, join->key.end, NULL, &keys));
    TR_TRY(tr_key_table_find(task, join->tables, join->is_partitioned, keys, &firsts));
    for (uint32_t i = 0; has_null_key && i < count; i++)
        firsts[i] = has_null_key[i] ? NULL : firsts[i];
    if (join->lone_held != TR_LONE_NONE)
        mark_matched(join, firsts, count);
    if (!gives_pairs && join->lone_streamed == TR_LONE_NONE)
        return TR_OK;

    bool keeps_matched = gives_pairs || join->lone_streamed == TR_LONE_MATCHED;
    bool keeps_unmatched = join->lone_streamed == TR_LONE_UNMATCHED;
    uint8_t *is_kept = TR_SCRATCH(task, uint8_t, count);
    for (uint32_t i = 0; i < count; i++) {
        is_kept[i] = firsts[i] ? keeps_matched : keeps_unmatched;
        firsts[i] = firsts[i] ? firsts[i] : join->null_record;
    }
    tr_sel rows;
    char *const *records;
    TR_TRY(tr_sel_where(task, is_kept, count, true, &rows));
    TR_TRY(tr_records_take(task, firsts, rows, &records));
    if (gives_pairs && join->has_repeated_keys)
        return emit_chains(task, join, batch, rows, records);
    return emit_pairs(task, join, batch, rows, records);
}

static tr_status push_join(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    join_op *join = (join_op *)op;
    const tr_vec **keys;
    TR_TRY(tr_eval_all(task, op->node->inputs.items[input].keys, batch, &keys));
    return input == join->build_side ? hold_rows(task, join, batch, keys)
                                     : probe(task, join, batch, keys);
}

static tr_status emit_lone_records(tr_task *task, void *context, size_t partition)
{
    join_op *join = context;
    char **records;
    uint32_t count;
    TR_TRY(tr_partitions_list(task, &join->rows, TR_EVERY_WORKER, partition, &records, &count));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        char *record = records[kept] = records[i];
        kept += atomic_load_explicit(matched_flag(join, record), memory_order_relaxed) ==
                (join->lone_held == TR_LONE_MATCHED);
    }
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0, step = join->op.settings.batch_rows; first < kept; first += step) {
        TR_TRY(emit_pairs(task, join, NULL, tr_sel_all((uint32_t)tr_min(step, kept - first)),
                          records + first));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

static tr_status finish_join(tr_task *task, tr_op *op)
{
    join_op *join = (join_op *)op;
    if (join->lone_held == TR_LONE_NONE)
        return TR_OK;
    size_t bytes = tr_partitions_count(&join->rows, TR_EVERY_WORKER) * join->values.end;
    return tr_emit_morsels(task, op, TR_PARTITION_COUNT, bytes, emit_lone_records);
}

static void close_join(tr_op *op)
{
    join_op *join = (join_op *)op;
    tr_partitions_clear(&join->rows, TR_EVERY_WORKER);
    for (uint32_t i = 0; i < join->rows.writer_count; i++)
        tr_arena_clear(&join->arenas[i]);
}

const tr_op_class tr_op_join = {
    .bytes = sizeof(join_op),
    .open = open_join,
    .push = push_join,
    .end_input = build_tables,
    .finish = finish_join,
    .close = close_join,
};
