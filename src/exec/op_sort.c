/* ORDER. Each row becomes a record that starts with its packed sort key. At the end, splitters from
 * a sample part the records into ranges that fit the cache; each range is then sorted and emitted
 * as one morsel. Every step keeps equal rows in the order of the input. */
#include "data/sort.h"
#include "exec/operator.h"
#include "exec/ranges.h"

typedef struct sort_worker {
    _Alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_key_chunk *chunks; /* the latest first */
    size_t chunk_count;
} sort_worker;

typedef struct sort_op {
    tr_op op;
    tr_exprs held; /* the columns in use */
    tr_layout layout;
    tr_record_column *columns;
    uint32_t column_count;
    sort_worker *workers;
    uint32_t worker_count;
    atomic_size_t row_count;
    tr_ranges ranges;
} sort_op;

static void open_sort(tr_task *task, tr_pool *pool, tr_op *op)
{
    sort_op *sort = (sort_op *)op;
    const tr_node *node = op->node;
    sort->column_count = tr_node_width(node);
    sort->columns = TR_POOL_NEW(pool, tr_record_column, sort->column_count);
    for (uint32_t i = 0; i < sort->column_count; i++) {
        const tr_expr *column = tr_node_column(pool, node, i);
        sort->columns[i] = (tr_record_column){node->uses[i] ? &sort->layout : NULL,
                                              sort->held.count, column->type};
        if (node->uses[i])
            TR_APPEND(pool, &sort->held, column);
    }
    sort->layout = tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, sort->held, sizeof(tr_str));
    sort->worker_count = tr_workers_count(task);
    sort->workers = TR_PER_WORKER(task, pool, sort_worker);
    for (uint32_t i = 0; i < sort->worker_count; i++)
        sort->workers[i].arena = tr_arena_make(task->budget);
}

/* A long key's bytes follow its record, so that they come into the cache with it. */
static tr_status place_records(tr_arena *arena, size_t record_bytes, const tr_str *keys,
                               uint32_t count, char **records)
{
    for (uint32_t i = 0; i < count; i++) {
        tr_str key = keys[i];
        char *record =
            TR_NEW(arena, char, record_bytes + (tr_str_is_inline(&key) ? 0 : key.length));
        if (!tr_str_is_inline(&key)) {
            tr_copy_padded(key.pointer, key.length, record + record_bytes);
            key.pointer = record + record_bytes;
        }
        *(tr_str *)record = key;
        records[i] = record;
    }
    return TR_OK;
}

static tr_status push_sort(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    sort_op *sort = (sort_op *)op;
    uint32_t count = batch->row_count;
    size_t total = atomic_fetch_add_explicit(&sort->row_count, count, memory_order_relaxed) + count;
    if (op->node->is_only_if_small && total > TR_SMALL_RESULT_ROWS)
        return tr_emit(task, op, batch);

    const tr_str *keys;
    const tr_vec **values;
    TR_TRY(tr_eval_sort_keys(task, op->node, op->node->exprs.count, batch, &keys));
    TR_TRY(tr_eval_all(task, sort->held, batch, &values));
    sort_worker *own = &sort->workers[task->worker];
    tr_key_chunk *chunk = TR_NEW(&own->arena, tr_key_chunk, 1);
    char **records = TR_NEW(&own->arena, char *, count);
    TR_TRY(place_records(&own->arena, sort->layout.end, keys, count, records));
    TR_TRY(tr_layout_write(task, &sort->layout, values, records, count, &own->arena));
    *chunk = (tr_key_chunk){own->chunks, task->morsel, own->chunk_count++, (const tr_str **)records,
                            count};
    own->chunks = chunk;
    return TR_OK;
}

static tr_status emit_range(tr_task *task, void *context, size_t index)
{
    sort_op *sort = context;
    const tr_str **keys = sort->ranges.keys + sort->ranges.starts[index];
    size_t count = sort->ranges.starts[index + 1] - sort->ranges.starts[index];
    TR_TRY(tr_sort_keys(task, keys, count, 0));
    return tr_emit_records(task, &sort->op, sort->columns, sort->column_count, (char *const *)keys,
                           count);
}

static tr_status finish_sort(tr_task *task, tr_op *op)
{
    sort_op *sort = (sort_op *)op;
    size_t chunk_count = 0;
    for (uint32_t i = 0; i < sort->worker_count; i++)
        chunk_count += sort->workers[i].chunk_count;
    tr_key_chunk *chunks = TR_SCRATCH(task, tr_key_chunk, chunk_count);
    size_t listed = 0;
    for (uint32_t i = 0; i < sort->worker_count; i++) {
        for (const tr_key_chunk *chunk = sort->workers[i].chunks; chunk; chunk = chunk->earlier)
            chunks[listed++] = *chunk;
    }
    TR_TRY(tr_ranges_make(task, &sort->workers[0].arena, chunks, chunk_count, &sort->ranges));
    size_t bytes = sort->ranges.starts[sort->ranges.count] * sort->layout.end;
    return tr_emit_morsels(task, op, sort->ranges.count, bytes, emit_range);
}

static void close_sort(tr_op *op)
{
    sort_op *sort = (sort_op *)op;
    for (uint32_t i = 0; i < sort->worker_count; i++)
        tr_arena_clear(&sort->workers[i].arena);
}

const tr_op_class tr_op_sort = {
    .bytes = sizeof(sort_op),
    .open = open_sort,
    .push = push_sort,
    .finish = finish_sort,
    .close = close_sort,
};
