#include "exec/join_table.h"

#include "exec/joining.h"

enum { LONG_LIST_ROWS = 64 };

TR_INLINE tr_row_list *rows_of(const tr_joiner *joiner, char *entry)
{
    return tr_row_list_at(entry, joiner->key.end);
}

static size_t flag_offset(const tr_joiner *joiner, const tr_join_table *table)
{
    const tr_layout *values = &joiner->held.values;
    return table->has_repeated_keys ? joiner->key.end + sizeof(tr_row_list)
                                    : values->fields[values->field_count - 1].offset;
}

/* The layout */

/* A flat column that is a key is read from the key. A nested one is reordered there. */
static void place_columns(tr_pool *pool, const tr_joiner *joiner, uint32_t input,
                          tr_join_side *side)
{
    const tr_node *node = joiner->node;
    const tr_edge *edge = &node->inputs.items[input];
    side->columns = tr_null_columns(pool, edge->node, &side->column_count);
    side->null_columns = tr_null_columns(pool, edge->node, &side->column_count);
    for (uint32_t k = 0; k < edge->keys.count; k++) {
        const tr_expr *key = edge->keys.items[k];
        if (key->kind == TR_EXPR_COLUMN && key->type->kind <= TR_CHARARRAY)
            side->columns[key->index] = (tr_record_column){&joiner->key, k, key->type};
    }
    if (tr_node_gives_side(node, input))
        tr_hold_linked_columns(pool, node, input, &side->values, side->columns, &side->exprs);
}

static void add_place_column(tr_pool *pool, bool is_held, tr_joiner *joiner)
{
    const tr_node *node = joiner->node;
    tr_join_side *side = &joiner->streamed;
    uint32_t column = side->column_count++;
    tr_record_column place = {NULL, side->exprs.count, tr_type_of(TR_LONG)};
    side->columns[column] = side->null_columns[column] = place;
    if (is_held) {
        side->columns[column].layout = &side->values;
        TR_APPEND(pool, &side->exprs, tr_expr_column(pool, column, place.type, node->position));
    }
    joiner->links = TR_POOL_NEW(pool, tr_link, node->links.count + 1);
    for (uint32_t i = 0; i < node->links.count; i++)
        joiner->links[i] = node->links.items[i];
    joiner->links[node->links.count] = (tr_link){1 - joiner->build_side, column};
}

static void make_null_record(tr_pool *pool, tr_joiner *joiner)
{
    joiner->null_record = tr_pool_take(pool, joiner->held.values.end);
    joiner->null_entry = tr_pool_take(pool, joiner->key.end + sizeof(tr_row_list));
    *rows_of(joiner, joiner->null_entry) = (tr_row_list){TR_POOL_NEW(pool, char *, 1), 1};
    *rows_of(joiner, joiner->null_entry)->rows = joiner->null_record;
    if (joiner->lone_streamed != TR_LONE_NONE && joiner->node->join.gives_pairs) {
        tr_layout_write_nulls(&joiner->key, joiner->null_record);
        tr_layout_write_nulls(&joiner->held.values, joiner->null_record);
    }
}

void tr_joiner_init(tr_pool *pool, tr_op *op, bool keeps_places, tr_joiner *joiner)
{
    const tr_node *node = op->node;
    uint32_t side = node->join.build_side;
    *joiner = (tr_joiner){
        .node = node,
        .build_side = side,
        .lone_held = node->join.lone_rows[side],
        .lone_streamed = node->join.lone_rows[1 - side],
        .batch_rows = op->settings.batch_rows,
        .sink = tr_op_sink(op),
    };
    place_columns(pool, joiner, side, &joiner->held);
    place_columns(pool, joiner, 1 - side, &joiner->streamed);
    add_place_column(pool, keeps_places, joiner);

    bool has_flags = joiner->lone_held != TR_LONE_NONE;
    bool gives_null_keys = joiner->lone_held == TR_LONE_UNMATCHED ||
                           (joiner->lone_streamed != TR_LONE_NONE && node->join.gives_pairs);
    joiner->key =
        tr_layout_of_exprs(pool, gives_null_keys ? TR_LAYOUT_KEYS : TR_LAYOUT_KEYS_WITHOUT_NULLS,
                           node->inputs.items[side].keys, 0);
    if (has_flags)
        TR_APPEND(pool, &joiner->held.exprs,
                  tr_expr_constant(pool, tr_vec_constant(pool, TR_BOOLEAN, &(bool){false}),
                                   node->position));
    /* A flag is written while other threads compare keys, so it must not share a word with one. */
    joiner->held.values = tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, joiner->held.exprs,
                                             has_flags ? joiner->key.end : joiner->key.used_end);
    joiner->streamed.values =
        tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, joiner->streamed.exprs, joiner->key.used_end);
    make_null_record(pool, joiner);
}

tr_status tr_join_make_records(tr_task *task, const tr_joiner *joiner, const tr_join_side *side,
                               const tr_vec *const *keys, tr_batch *batch, tr_arena *keep,
                               tr_keys *out)
{
    const tr_vec **values;
    TR_TRY(tr_eval_all(task, side->exprs, batch, &values));
    TR_TRY(tr_keys_make(task, &joiner->key, keys, batch->row_count, side->values.end, keep, out));
    return tr_layout_write(task, &side->values, values, out->records, out->count, keep);
}

/* Building */

/* Keeps the first record of each key, found through a table that only lives in the cache. */
static tr_status drop_repeats(tr_task *task, const tr_layout *key, tr_keys *keys)
{
    tr_key_table seen;
    char **entries;
    TR_TRY(tr_key_table_init(&task->scratch, key, key->end, keys->count / 2, &seen));
    TR_TRY(tr_key_table_add(task, &seen, *keys, &entries));
    char **firsts = TR_SCRATCH(task, char *, seen.count);
    for (size_t i = 0, found = 0; found < seen.count; i++) {
        firsts[found] = keys->records[i];
        found += entries[i] == seen.records[found];
    }
    return tr_keys_hash(task, key, firsts, (uint32_t)seen.count, keys);
}

static tr_status build_lists(tr_task *task, const tr_joiner *joiner, tr_join_table *table,
                             tr_key_table *built, tr_keys keys, tr_arena *arena)
{
    size_t entry_bytes = flag_offset(joiner, table) + (joiner->lone_held == TR_LONE_NONE ? 0 : 8);
    char **entries;
    TR_TRY(tr_key_table_init(arena, &joiner->key, entry_bytes, keys.count / 8, built));
    TR_TRY(tr_key_table_add(task, built, keys, &entries));
    TR_TRY(tr_key_table_fill_lists(built, joiner->key.end, keys.records, entries, keys.count));
    for (size_t i = 0; i < built->count && !table->has_long_lists; i++) {
        if (rows_of(joiner, built->records[i])->count >= LONG_LIST_ROWS)
            table->has_long_lists = true;
    }
    return TR_OK;
}

tr_status tr_join_table_build(tr_task *task, const tr_joiner *joiner, tr_join_table *table,
                              size_t index, char *const *records, uint32_t count, tr_arena *arena)
{
    tr_key_table *built = &table->tables[index];
    tr_keys keys;
    TR_TRY(tr_keys_hash(task, &joiner->key, records, count, &keys));
    if (table->has_repeated_keys)
        return build_lists(task, joiner, table, built, keys, arena);
    if (!tr_node_gives_side(joiner->node, joiner->build_side))
        TR_TRY(drop_repeats(task, &joiner->key, &keys));
    TR_TRY(tr_key_table_init(arena, &joiner->key, 0, keys.count, built));
    if (tr_key_table_enter_unique(built, keys))
        return TR_OK;
    table->has_repeated_keys = true;
    return TR_STOPPED;
}

/* Matching */

/* A flag that is set already is left alone, or threads would fight over a hot key's. The store then
 * goes elsewhere, which is cheaper than a branch. */
static void mark_matched(size_t offset, char *const *entries, uint32_t count)
{
    atomic_bool elsewhere = true;
    for (uint32_t i = 0; i < count; i++) {
        atomic_bool *flags[] = {entries[i] ? (atomic_bool *)(entries[i] + offset) : &elsewhere,
                                &elsewhere};
        atomic_store_explicit(flags[atomic_load_explicit(flags[0], memory_order_relaxed)], true,
                              memory_order_relaxed);
    }
}

tr_status tr_join_match(tr_task *task, const tr_joiner *joiner, const tr_join_table *table,
                        tr_keys keys, const uint8_t *has_null_key, tr_join_matches *out)
{
    uint32_t count = keys.count;
    bool gives_pairs = joiner->node->join.gives_pairs;
    char **entries;
    TR_TRY(tr_key_table_find(task, table->tables, table->is_partitioned, keys, &entries));
    for (uint32_t i = 0; has_null_key && i < count; i++)
        entries[i] = has_null_key[i] ? NULL : entries[i];
    if (joiner->lone_held != TR_LONE_NONE)
        mark_matched(flag_offset(joiner, table), entries, count);
    *out = (tr_join_matches){.are_lists = gives_pairs && table->has_repeated_keys};
    if (!tr_node_gives_side(joiner->node, 1 - joiner->build_side))
        return TR_OK;

    bool keeps_matched = gives_pairs || joiner->lone_streamed == TR_LONE_MATCHED;
    bool keeps_unmatched = joiner->lone_streamed == TR_LONE_UNMATCHED;
    char *no_match = out->are_lists ? joiner->null_entry : joiner->null_record;
    uint8_t *is_kept = TR_SCRATCH(task, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        is_kept[i] = entries[i] ? keeps_matched : keeps_unmatched;
        entries[i] = entries[i] ? entries[i] : no_match;
    }
    TR_TRY(tr_sel_where(task, is_kept, count, true, &out->rows));
    return tr_records_take(task, entries, out->rows, &out->entries);
}

/* Output */

/* `rows` pairs streamed rows with the records; a NULL `streamed` gives nulls for that side. */
static tr_status send_pairs(tr_task *task, const tr_joiner *joiner, tr_batch *streamed, tr_sel rows,
                            char *const *records)
{
    if (rows.count == 0)
        return TR_OK;
    tr_batch_side sides[2];
    tr_batch_side *held = &sides[joiner->build_side];
    tr_batch_side *other = &sides[1 - joiner->build_side];
    *held = (tr_batch_side){0};
    *other = (tr_batch_side){streamed, streamed ? rows.rows : NULL};
    TR_TRY(tr_batch_of_records(task, joiner->held.columns, joiner->held.column_count, records,
                               rows.count, &held->batch));
    if (!streamed)
        TR_TRY(tr_batch_of_records(task, joiner->streamed.null_columns,
                                   joiner->streamed.column_count, records, rows.count,
                                   &other->batch));
    uint32_t width = joiner->node->links.count + joiner->sends_places;
    tr_batch *joined;
    TR_TRY(tr_batch_link(task, rows.count, joiner->links, width, sides[0], sides[1], &joined));
    return joiner->sink.accept(task, joiner->sink.context, joined);
}

/* Likewise, for any number of rows. */
static tr_status send_all_pairs(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                                tr_sel rows, char *const *records)
{
    if (rows.count <= joiner->batch_rows)
        return send_pairs(task, joiner, streamed, rows, records);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < rows.count; first += joiner->batch_rows) {
        uint32_t count = (uint32_t)tr_min(joiner->batch_rows, rows.count - first);
        uint32_t *some = TR_SCRATCH(task, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            some[i] = tr_sel_row(rows, first + i);
        TR_TRY(send_pairs(task, joiner, streamed, (tr_sel){some, count}, records + first));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

/* A batch at a time, however long the lists are. Most are short, so they are copied in whole
 * strides, with no loop to mispredict. */
tr_status tr_join_send_lists(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                             tr_sel rows, char *const *entries, size_t offset)
{
    enum { STRIDE = 4, LEAD_ROWS = 16 };
    size_t batch_rows = joiner->batch_rows;
    uint32_t *paired_rows = TR_SCRATCH(task, uint32_t, batch_rows + STRIDE);
    char **paired_records = TR_SCRATCH(task, char *, batch_rows + STRIDE);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    size_t count = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = tr_sel_row(rows, i);
        if (i + LEAD_ROWS < rows.count)
            __builtin_prefetch(tr_row_list_at(entries[i + LEAD_ROWS], offset)->rows);
        for (tr_row_list list = *tr_row_list_at(entries[i], offset); list.count > 0;) {
            size_t taken = tr_min(tr_min(list.count, STRIDE), batch_rows - count);
            memcpy(paired_records + count, list.rows, STRIDE * sizeof *list.rows);
            for (size_t j = 0; j < STRIDE; j++)
                paired_rows[count + j] = row;
            list = (tr_row_list){list.rows + taken, list.count - taken};
            count += taken;
            if (TR_LIKELY(count < batch_rows))
                continue;
            TR_TRY(send_pairs(task, joiner, streamed, (tr_sel){paired_rows, (uint32_t)count},
                              paired_records));
            tr_arena_release(&task->scratch, mark);
            count = 0;
        }
    }
    return send_pairs(task, joiner, streamed, (tr_sel){paired_rows, (uint32_t)count},
                      paired_records);
}

tr_status tr_join_send(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                       tr_join_matches matches)
{
    if (!matches.are_lists)
        return send_all_pairs(task, joiner, streamed, matches.rows, matches.entries);
    if (2 * matches.rows.count > streamed->row_count)
        TR_TRY(tr_fetch_linked_columns(task, joiner->node, 1 - joiner->build_side, streamed));
    return tr_join_send_lists(task, joiner, streamed, matches.rows, matches.entries,
                              joiner->key.end);
}

tr_status tr_join_send_unmatched(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                                 tr_sel rows)
{
    if (joiner->lone_streamed != TR_LONE_UNMATCHED)
        return TR_OK;
    char **records = TR_SCRATCH(task, char *, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        records[i] = joiner->null_record;
    return send_all_pairs(task, joiner, streamed, rows, records);
}

tr_status tr_join_send_lone(tr_task *task, const tr_joiner *joiner, const tr_join_table *table,
                            size_t index, char **records, uint32_t count)
{
    if (table->has_repeated_keys) {
        records = table->tables[index].records;
        count = (uint32_t)table->tables[index].count;
    }
    size_t offset = flag_offset(joiner, table);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        char *record = records[kept] = records[i];
        kept += atomic_load_explicit((atomic_bool *)(record + offset), memory_order_relaxed) ==
                (joiner->lone_held == TR_LONE_MATCHED);
    }
    if (table->has_repeated_keys)
        return tr_join_send_lists(task, joiner, NULL, tr_sel_all(kept), records, joiner->key.end);
    return send_all_pairs(task, joiner, NULL, tr_sel_all(kept), records);
}
