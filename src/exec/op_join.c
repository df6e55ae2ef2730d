/* Hash join, of every kind; a CROSS is one with no key. One side is held as records, in tables that
 * threads build by partition and then share. The other side streams past, and keeps its order. */
#include "exec/joining.h"
#include "exec/operator.h"
#include "exec/partitions.h"

/* A side of fewer rows than this fits the cache as one table. */
enum { PARTITIONED_ROWS = 32768 };

/* A row's record is the key and the other columns in use. If no key repeats, those records are the
 * tables' entries. Otherwise an entry is a key and a list of its rows. Where lone rows of this side
 * are wanted, entries also have a flag for whether they were matched. */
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
    char *null_entry; /* lists the null record */

    tr_partitions rows;
    tr_arena *arenas; /* by worker, for the tables */
    tr_key_table *tables;
    bool is_partitioned;
    atomic_bool has_repeated_keys;
    size_t flag_offset;
} join_op;

TR_INLINE tr_row_list *rows_of(const join_op *join, char *entry)
{
    return tr_row_list_at(entry, join->key.end);
}

TR_INLINE atomic_bool *matched_flag(const join_op *join, char *entry)
{
    return (atomic_bool *)(entry + join->flag_offset);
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
        if (tr_node_gives_side(node, join->build_side)) {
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
    join->columns = tr_null_columns(pool, node->inputs.items[side].node, &join->column_count);
    join->missing_columns =
        tr_null_columns(pool, node->inputs.items[1 - side].node, &join->missing_count);
    place_columns(pool, join);

    bool gives_null_keys = join->lone_held == TR_LONE_UNMATCHED ||
                           (join->lone_streamed != TR_LONE_NONE && node->join.gives_pairs);
    join->key =
        tr_layout_of_exprs(pool, gives_null_keys ? TR_LAYOUT_KEYS : TR_LAYOUT_KEYS_WITHOUT_NULLS,
                           node->inputs.items[side].keys, 0);
    if (join->lone_held != TR_LONE_NONE)
        TR_APPEND(pool, &join->held,
                  tr_expr_constant(pool, tr_vec_constant(pool, TR_BOOLEAN, &(bool){false}),
                                   node->position));
    /* A flag is written while other threads compare keys, so it must not share a word with one. */
    size_t start = join->lone_held == TR_LONE_NONE ? join->key.used_end : join->key.end;
    join->values = tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, join->held, start);
    if (join->lone_held != TR_LONE_NONE)
        join->flag_offset = join->values.fields[join->held.count - 1].offset;
    join->null_record = tr_pool_take(pool, join->values.end);
    join->null_entry = tr_pool_take(pool, join->key.end + sizeof(tr_row_list));
    *rows_of(join, join->null_entry) = (tr_row_list){TR_POOL_NEW(pool, char *, 1), 1};
    *rows_of(join, join->null_entry)->rows = join->null_record;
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

static tr_status hold_rows(tr_task *task, join_op *join, tr_batch *batch, const tr_vec **keys)
{
    const uint8_t *has_null_key;
    TR_TRY(tr_find_null_keys(task, keys, join->key.field_count, &has_null_key));
    if (has_null_key && join->lone_held != TR_LONE_UNMATCHED)
        TR_TRY(tr_drop_null_keys(task, has_null_key, keys, join->key.field_count, &batch));
    tr_arena *arena;
    const tr_vec **values;
    tr_keys records;
    TR_TRY(tr_partitions_arena(task, &join->rows, &arena));
    TR_TRY(tr_eval_all(task, join->held, batch, &values));
    TR_TRY(
        tr_keys_make(task, &join->key, keys, batch->row_count, join->values.end, arena, &records));
    TR_TRY(tr_layout_write(task, &join->values, values, records.records, records.count, arena));
    return tr_partitions_add(task, &join->rows, records);
}

static size_t table_count(const join_op *join)
{
    return join->is_partitioned ? TR_PARTITION_COUNT : 1;
}

static tr_status list_rows(tr_task *task, const join_op *join, size_t table, char ***records,
                           uint32_t *count)
{
    if (join->is_partitioned)
        return tr_partitions_list(task, &join->rows, TR_EVERY_WORKER, table, records, count);
    *records = TR_SCRATCH(task, char *, tr_partitions_count(&join->rows, TR_EVERY_WORKER));
    *count = 0;
    for (size_t partition = 0; partition < TR_PARTITION_COUNT; partition++) {
        char **part;
        uint32_t part_count;
        TR_TRY(
            tr_partitions_list(task, &join->rows, TR_EVERY_WORKER, partition, &part, &part_count));
        memcpy(*records + *count, part, part_count * sizeof *part);
        *count += part_count;
    }
    return TR_OK;
}

static tr_status hash_rows(tr_task *task, const join_op *join, size_t table, tr_keys *out)
{
    char **records;
    uint32_t count;
    TR_TRY(list_rows(task, join, table, &records, &count));
    return tr_keys_hash(task, &join->key, records, count, out);
}

/* Keeps the first record of each key, found through a table that only lives in the cache. */
static tr_status drop_repeats(tr_task *task, const join_op *join, tr_keys *keys)
{
    tr_key_table seen;
    char **entries;
    TR_TRY(tr_key_table_init(&task->scratch, &join->key, join->key.end, keys->count / 2, &seen));
    TR_TRY(tr_key_table_add(task, &seen, *keys, &entries));
    char **firsts = TR_SCRATCH(task, char *, seen.count);
    for (size_t i = 0, found = 0; found < seen.count; i++) {
        firsts[found] = keys->records[i];
        found += entries[i] == seen.records[found];
    }
    return tr_keys_hash(task, &join->key, firsts, (uint32_t)seen.count, keys);
}

static tr_status build_unique_table(tr_task *task, void *context, size_t index)
{
    join_op *join = context;
    tr_keys keys;
    TR_TRY(hash_rows(task, join, index, &keys));
    if (!tr_node_gives_side(join->op.node, join->build_side))
        TR_TRY(drop_repeats(task, join, &keys));
    TR_TRY(tr_key_table_init(&join->arenas[task->worker], &join->key, 0, keys.count,
                             &join->tables[index]));
    if (tr_key_table_enter_unique(&join->tables[index], keys))
        return TR_OK;
    join->has_repeated_keys = true;
    return TR_STOPPED;
}

static tr_status build_table_of_lists(tr_task *task, void *context, size_t index)
{
    join_op *join = context;
    tr_key_table *table = &join->tables[index];
    size_t entry_bytes = join->flag_offset + (join->lone_held == TR_LONE_NONE ? 0 : 8);
    tr_keys keys;
    char **entries;
    TR_TRY(hash_rows(task, join, index, &keys));
    TR_TRY(tr_key_table_init(&join->arenas[task->worker], &join->key, entry_bytes, keys.count / 8,
                             table));
    TR_TRY(tr_key_table_add(task, table, keys, &entries));
    return tr_key_table_fill_lists(table, join->key.end, keys.records, entries, keys.count);
}

static void free_tables(join_op *join)
{
    for (uint32_t i = 0; i < join->rows.writer_count; i++)
        tr_arena_clear(&join->arenas[i]);
}

static tr_status build_tables(tr_task *task, tr_op *op, uint32_t input)
{
    join_op *join = (join_op *)op;
    if (input != join->build_side)
        return TR_OK;
    join->is_partitioned = tr_partitions_count(&join->rows, TR_EVERY_WORKER) >= PARTITIONED_ROWS;
    TR_TRY(tr_workers_run(task, table_count(join), SIZE_MAX, build_unique_table, join));
    if (!join->has_repeated_keys)
        return TR_OK;
    free_tables(join);
    join->flag_offset = join->key.end + sizeof(tr_row_list);
    return tr_workers_run(task, table_count(join), SIZE_MAX, build_table_of_lists, join);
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
    *other = (tr_batch_side){streamed, streamed ? rows.rows : NULL};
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

/* Emits each row with every record of its entry, a batch at a time, however many those are. Most
 * lists are short, so they are copied in whole strides, with no loop to mispredict. */
static tr_status emit_lists(tr_task *task, join_op *join, tr_batch *streamed, tr_sel rows,
                            char *const *entries)
{
    enum { STRIDE = 4 };
    size_t batch_rows = join->op.settings.batch_rows;
    uint32_t *paired_rows = TR_SCRATCH(task, uint32_t, batch_rows + STRIDE);
    char **paired_records = TR_SCRATCH(task, char *, batch_rows + STRIDE);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    size_t count = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = tr_sel_row(rows, i);
        for (tr_row_list list = *rows_of(join, entries[i]); list.count > 0;) {
            size_t taken = tr_min(tr_min(list.count, STRIDE), batch_rows - count);
            memcpy(paired_records + count, list.rows, STRIDE * sizeof *list.rows);
            for (size_t j = 0; j < STRIDE; j++)
                paired_rows[count + j] = row;
            list = (tr_row_list){list.rows + taken, list.count - taken};
            count += taken;
            if (TR_LIKELY(count < batch_rows))
                continue;
            TR_TRY(emit_pairs(task, join, streamed, (tr_sel){paired_rows, (uint32_t)count},
                              paired_records));
            tr_arena_release(&task->scratch, mark);
            count = 0;
        }
    }
    return emit_pairs(task, join, streamed, (tr_sel){paired_rows, (uint32_t)count}, paired_records);
}

/* A flag that is set already is left alone, or threads would fight over a hot key's. The store then
 * goes elsewhere, which is cheaper than a branch. */
static void mark_matched(const join_op *join, char *const *entries, uint32_t count)
{
    atomic_bool elsewhere = true;
    for (uint32_t i = 0; i < count; i++) {
        atomic_bool *flags[] = {entries[i] ? matched_flag(join, entries[i]) : &elsewhere,
                                &elsewhere};
        atomic_store_explicit(flags[atomic_load_explicit(flags[0], memory_order_relaxed)], true,
                              memory_order_relaxed);
    }
}

static tr_status probe(tr_task *task, join_op *join, tr_batch *batch,
                       const tr_vec *const *key_columns)
{
    uint32_t count = batch->row_count;
    bool gives_pairs = join->op.node->join.gives_pairs;
    const uint8_t *has_null_key;
    tr_keys keys;
    char **entries;
    TR_TRY(tr_find_null_keys(task, key_columns, join->key.field_count, &has_null_key));
    TR_TRY(tr_keys_make(task, &join->key, key_columns, count, join->key.end, NULL, &keys));
    TR_TRY(tr_key_table_find(task, join->tables, join->is_partitioned, keys, &entries));
    for (uint32_t i = 0; has_null_key && i < count; i++)
        entries[i] = has_null_key[i] ? NULL : entries[i];
    if (join->lone_held != TR_LONE_NONE)
        mark_matched(join, entries, count);
    if (!tr_node_gives_side(join->op.node, 1 - join->build_side))
        return TR_OK;

    bool keeps_matched = gives_pairs || join->lone_streamed == TR_LONE_MATCHED;
    bool keeps_unmatched = join->lone_streamed == TR_LONE_UNMATCHED;
    bool gives_lists = gives_pairs && join->has_repeated_keys;
    char *no_match = gives_lists ? join->null_entry : join->null_record;
    uint8_t *is_kept = TR_SCRATCH(task, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        is_kept[i] = entries[i] ? keeps_matched : keeps_unmatched;
        entries[i] = entries[i] ? entries[i] : no_match;
    }
    tr_sel rows;
    char *const *kept;
    TR_TRY(tr_sel_where(task, is_kept, count, true, &rows));
    TR_TRY(tr_records_take(task, entries, rows, &kept));
    if (!gives_lists)
        return emit_pairs(task, join, batch, rows, kept);
    if (2 * rows.count > count)
        TR_TRY(tr_fetch_linked_columns(task, join->op.node, 1 - join->build_side, batch));
    return emit_lists(task, join, batch, rows, kept);
}

static tr_status push_join(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    join_op *join = (join_op *)op;
    const tr_vec **keys;
    TR_TRY(tr_eval_all(task, op->node->inputs.items[input].keys, batch, &keys));
    return input == join->build_side ? hold_rows(task, join, batch, keys)
                                     : probe(task, join, batch, keys);
}

static tr_status emit_lone_records(tr_task *task, void *context, size_t table)
{
    join_op *join = context;
    char **records = join->tables[table].records;
    uint32_t count = (uint32_t)join->tables[table].count;
    if (!join->has_repeated_keys)
        TR_TRY(list_rows(task, join, table, &records, &count));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        char *record = records[kept] = records[i];
        kept += atomic_load_explicit(matched_flag(join, record), memory_order_relaxed) ==
                (join->lone_held == TR_LONE_MATCHED);
    }
    if (join->has_repeated_keys)
        return emit_lists(task, join, NULL, tr_sel_all(kept), records);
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
    return tr_emit_morsels(task, op, table_count(join), bytes, emit_lone_records);
}

static void close_join(tr_op *op)
{
    join_op *join = (join_op *)op;
    tr_partitions_clear(&join->rows, TR_EVERY_WORKER);
    free_tables(join);
}

const tr_op_class tr_op_join = {
    .bytes = sizeof(join_op),
    .open = open_join,
    .push = push_join,
    .end_input = build_tables,
    .finish = finish_join,
    .close = close_join,
};
