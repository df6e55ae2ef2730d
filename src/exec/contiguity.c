#include "exec/contiguity.h"

static tr_status fail_on_key(tr_task *task, const tr_keyed_input *input, uint32_t unit,
                             const tr_str *key)
{
    tr_splits splits = input->units[unit].splits;
    const char *first = splits.items[0].file->path;
    const char *last = splits.items[splits.count - 1].file->path;
    const char *shown;
    TR_TRY(tr_key_describe(task, input, key, &shown));
    return TR_FAIL_AT(task, input->node->consumers.items->node->position,
                      "USING 'collected' needs the rows of each key to lie together, but the key "
                      "%s is in several places; one is in '%s%s%s'",
                      shown, first, first == last ? "" : "' to '", first == last ? "" : last);
}

/* Each key starts a run of rows, and so must be new. The caller has the lock. */
static tr_status add_keys(tr_task *task, tr_contiguity *check, uint32_t unit, const tr_str *keys,
                          uint32_t count)
{
    const tr_vec *column =
        &(tr_vec){.type = tr_type_of(TR_BYTEARRAY), .count = count, .strs = (tr_str *)keys};
    size_t known_count = check->seen.count;
    char **records;
    TR_TRY(tr_key_table_look_up(task, &check->seen, &column, count, true, &records));
    for (uint32_t i = 0; i < count; i++, known_count++) {
        if (known_count == check->seen.count || records[i] != check->seen.records[known_count])
            return fail_on_key(task, check->input, unit, &keys[i]);
    }
    return TR_OK;
}

/* Leaves out the unit's first run, which may go on from the unit before. */
static tr_status add_runs(tr_task *task, tr_contiguity *check, uint32_t unit,
                          const tr_keyed_rows *rows)
{
    tr_str *last = &check->last_keys[unit];
    if (last->length == 0)
        *last = check->input->units[unit].first_key;
    tr_str *starts = TR_SCRATCH(task, tr_str, rows->end);
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows->end; row++) {
        starts[count] = rows->keys[row];
        count += !tr_str_equal(&rows->keys[row], row ? &rows->keys[row - 1] : last);
    }
    if (count == 0)
        return TR_OK;
    *last = starts[count - 1];
    pthread_mutex_lock(&check->seen_lock);
    tr_status status = add_keys(task, check, unit, starts, count);
    if (status == TR_OK)
        status = tr_str_keep(&check->arena, last);
    pthread_mutex_unlock(&check->seen_lock);
    return status;
}

static tr_status read_runs(tr_task *task, tr_contiguity *check, uint32_t unit, tr_cursor *cursor)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (;;) {
        tr_keyed_rows rows;
        TR_TRY(tr_cursor_peek(task, cursor, NULL, &rows));
        if (rows.first == rows.end)
            return TR_OK;
        TR_TRY(add_runs(task, check, unit, &rows));
        tr_cursor_pass(cursor, rows.end);
        tr_arena_release(&task->scratch, mark);
    }
}

static tr_status check_unit(tr_task *task, void *context, size_t index)
{
    tr_contiguity *check = context;
    uint32_t unit = (uint32_t)index;
    tr_cursor cursor;
    tr_cursor_init(task, check->input, &cursor);
    tr_cursor_start(task, &cursor, TR_CURSOR_UNCHECKED, unit, unit + 1);
    tr_status status = read_runs(task, check, unit, &cursor);
    tr_cursor_stop(task, &cursor);
    tr_cursor_clear(&cursor);
    return status;
}

static tr_status check_units(tr_task *task, tr_contiguity *check)
{
    const tr_keyed_input *input = check->input;
    check->last_keys = TR_NEW_ZEROED(&check->arena, tr_str, input->unit_count);
    TR_TRY(tr_key_table_init(&check->arena, &check->key, check->key.end, 0, &check->seen));
    TR_TRY(tr_workers_run(task, input->unit_count, input->scan->node->scan.work.work_bytes,
                          check_unit, check));

    tr_str earlier = TR_LOWEST_KEY;
    for (uint32_t unit = 0; unit < input->unit_count; unit++) {
        if (check->last_keys[unit].length == 0)
            continue;
        if (!tr_str_equal(&earlier, &input->units[unit].first_key))
            TR_TRY(add_keys(task, check, unit, &input->units[unit].first_key, 1));
        earlier = check->last_keys[unit];
    }
    return TR_OK;
}

/* Morsels whose keys ascend may go on meanwhile: no two of them can give the same key. */
static tr_status run_once(tr_task *task, void *context)
{
    tr_contiguity *check = context;
    pthread_mutex_lock(&check->run_lock);
    if (!check->has_run) {
        check->has_run = true;
        check->status = check_units(task, check);
        check->error = task->error;
        tr_arena_clear(&check->arena);
    }
    pthread_mutex_unlock(&check->run_lock);
    if (check->status == TR_FAILED)
        task->error = check->error;
    return check->status;
}

void tr_contiguity_init(tr_task *task, tr_pool *pool, tr_keyed_input *input, tr_contiguity *out)
{
    tr_types types = {&(const tr_type *){tr_type_of(TR_BYTEARRAY)}, 1};
    *out = (tr_contiguity){
        .input = input,
        .key = tr_layout_make(pool, TR_LAYOUT_KEYS_WITHOUT_NULLS, types, 0),
        .run_lock = PTHREAD_MUTEX_INITIALIZER,
        .seen_lock = PTHREAD_MUTEX_INITIALIZER,
        .arena = tr_arena_make(task->budget),
    };
    input->on_disorder = run_once;
    input->context = out;
}

tr_status tr_contiguity_check_early(tr_task *task, tr_contiguity *check)
{
    const tr_keyed_input *input = check->input;
    for (uint32_t unit = 0; unit < input->unit_count; unit++) {
        if (tr_str_compare(&input->units[unit].first_key, &input->units[unit].last_key) > 0)
            return run_once(task, check);
    }
    return TR_OK;
}
