/* Finds the records of a batch's rows. Where the key is one integer of a narrow range, as codes,
 * years and small IDs are, an array by value spares most rows the hashing. */
#include "exec/key_table.h"

enum { FEWEST_INDEXED_ROWS = 128, LEAST_WINDOW = 256, MOST_WINDOW = 1 << 15 };

static tr_status look_up_by_hash(tr_task *task, tr_key_table *table, const tr_vec *const *columns,
                                 uint32_t count, bool may_add, char ***out)
{
    tr_keys keys;
    TR_TRY(tr_keys_make(task, table->key, columns, count, table->key->end, NULL, &keys));
    return may_add ? tr_key_table_add(task, table, keys, out)
                   : tr_key_table_find(task, table, false, keys, out);
}

TR_INLINE int64_t value_at(tr_kind kind, const void *values, size_t row)
{
    return kind == TR_INT ? ((const int32_t *)values)[row] : ((const int64_t *)values)[row];
}

/* The place after the window stands for all values outside it, and stays NULL. */
TR_INLINE size_t place_of(tr_key_window window, int64_t value)
{
    return tr_min((uint64_t)value - window.first_value, window.width);
}

/* Centres the window on the first batch, or leaves it closed. */
static tr_status open_window(tr_key_table *table, const tr_vec *column)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (uint32_t row = 0; row < column->count; row++) {
        if (tr_vec_is_null(column, row))
            continue;
        int64_t value = value_at(column->type->kind, column->data, row);
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    table->window.was_tried = true;
    uint64_t range = (uint64_t)most - (uint64_t)least;
    if (range >= MOST_WINDOW / 2)
        return TR_OK;
    size_t width = tr_max(2 * range, LEAST_WINDOW);
    table->window.records = TR_NEW_ZEROED(table->arena, char *, width + 1);
    table->window.first_value = (uint64_t)least - (width - range) / 2;
    table->window.width = width;
    return TR_OK;
}

/* Returns whether it found every row's record. */
TR_INLINE bool read_window(tr_kind kind, tr_key_window window, const tr_vec *column,
                           char **restrict out)
{
    const void *values = column->data;
    bool is_any_missing = false;
    for (size_t row = 0, count = column->count; row < count; row++) {
        out[row] = window.records[place_of(window, value_at(kind, values, row))];
        is_any_missing |= !out[row];
    }
    return !is_any_missing;
}

static tr_status fill_in_missing(tr_task *task, tr_key_table *table, const tr_vec *column,
                                 bool may_add, char **records)
{
    uint32_t *rows = TR_SCRATCH(task, uint32_t, column->count);
    uint32_t count = 0;
    for (uint32_t row = 0; row < column->count; row++) {
        rows[count] = row;
        count += !records[row] | tr_vec_is_null(column, row);
    }
    const tr_vec *missing;
    char **found;
    TR_TRY(tr_vec_take(task, column, (tr_sel){rows, count}, &missing));
    TR_TRY(look_up_by_hash(task, table, &missing, count, may_add, &found));

    tr_key_window *window = &table->window;
    uint32_t outside_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t place = place_of(*window, value_at(missing->type->kind, missing->data, i));
        records[rows[i]] = found[i];
        if (place < window->width && !tr_vec_is_null(missing, i))
            window->records[place] = found[i];
        else
            outside_count++;
    }
    if (outside_count > tr_max(column->count / 2, FEWEST_INDEXED_ROWS))
        window->records = NULL;
    return TR_OK;
}

static tr_status look_up_by_value(tr_task *task, tr_key_table *table, const tr_vec *column,
                                  bool may_add, char ***out)
{
    char **records = TR_SCRATCH(task, char *, column->count);
    bool has_all = column->type->kind == TR_INT
                       ? read_window(TR_INT, table->window, column, records)
                       : read_window(TR_LONG, table->window, column, records);
    *out = records;
    return has_all && !column->nulls ? TR_OK
                                     : fill_in_missing(task, table, column, may_add, records);
}

static tr_status look_up_only_key(tr_task *task, tr_key_table *table, uint32_t count, bool may_add,
                                  char ***out)
{
    char **found;
    TR_TRY(look_up_by_hash(task, table, NULL, 1, may_add, &found));
    char *record = *found;
    char **records = TR_SCRATCH(task, char *, count);
    for (uint32_t i = 0; i < count; i++)
        records[i] = record;
    *out = records;
    return TR_OK;
}

tr_status tr_key_table_look_up(tr_task *task, tr_key_table *table, const tr_vec *const *columns,
                               uint32_t count, bool may_add, char ***out)
{
    if (table->key->field_count == 0)
        return look_up_only_key(task, table, count, may_add, out);
    tr_kind kind = columns[0]->type->kind;
    if (table->key->field_count == 1 && (kind == TR_INT || kind == TR_LONG) &&
        count >= FEWEST_INDEXED_ROWS && !table->window.was_tried)
        TR_TRY(open_window(table, columns[0]));
    if (table->window.records)
        return look_up_by_value(task, table, columns[0], may_add, out);
    return look_up_by_hash(task, table, columns, count, may_add, out);
}
