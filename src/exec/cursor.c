#include "exec/cursor.h"

#include <stdio.h>

#include "data/pack.h"
#include "data/text_print.h"
#include "exec/joining.h"

enum { PROBE_BYTES = 4096 };

/* Messages */

tr_status tr_key_describe(tr_task *task, const tr_keyed_input *input, const tr_str *key,
                          const char **out)
{
    enum { LONGEST_SHOWN = 200 };
    const tr_vec *tuple;
    const tr_vec *text;
    TR_TRY(tr_sort_key_as_tuple(task, key, input->ordered_key_count, &tuple));
    TR_TRY(tr_print_values(task, tuple, &text));
    char *shown = TR_SCRATCH(task, char, LONGEST_SHOWN + sizeof "...");
    uint32_t length = text->strs->length;
    snprintf(shown, LONGEST_SHOWN + sizeof "...", "%.*s%s", (int)tr_min(length, LONGEST_SHOWN),
             tr_str_bytes(text->strs), length > LONGEST_SHOWN ? "..." : "");
    *out = shown;
    return TR_OK;
}

tr_status tr_fail_unsorted(tr_task *task, const tr_keyed_input *input, const char *path,
                           const tr_str *earlier, const tr_str *later)
{
    const char *keys[2];
    TR_TRY(tr_key_describe(task, input, earlier, &keys[0]));
    TR_TRY(tr_key_describe(task, input, later, &keys[1]));
    bool is_untyped = false;
    for (uint32_t k = 0; k < input->ordered_key_count; k++)
        is_untyped |= input->keys.items[k]->type->kind == TR_BYTEARRAY;
    return TR_FAIL_AT(task, input->node->consumers.items->node->position,
                      "USING 'merge' needs inputs that are sorted by their keys, but in '%s' the "
                      "key %s comes after %s%s",
                      path, keys[1], keys[0],
                      is_untyped ? "; a key without a type is compared as text" : "");
}

/* The coroutine's side */

static tr_status note_disorder(tr_cursor *cursor, uint32_t unit, const tr_str *earlier,
                               const tr_str *later)
{
    const tr_keyed_input *input = cursor->input;
    cursor->has_disorder = true;
    if (input->on_disorder)
        return TR_OK;
    return tr_fail_unsorted(&cursor->task, input, input->units[unit].splits.items->file->path,
                            earlier, later);
}

/* Also gives each row with a null key the key before it. */
static tr_status check_order(tr_cursor *cursor, tr_str *keys, uint32_t count)
{
    const tr_keyed_unit *unit = &cursor->input->units[cursor->unit];
    tr_buffer *held = &cursor->earlier_key;
    tr_str carried =
        held->length ? tr_str_view(held->bytes, (uint32_t)held->length) : unit->first_key;
    TR_TRY(tr_str_keep(&cursor->task.scratch, &carried));
    const tr_str *earlier = &carried;
    for (uint32_t row = 0; row < count; earlier = &keys[row++]) {
        if (cursor->has_null_key && cursor->has_null_key[row])
            keys[row] = *earlier;
        else if (TR_UNLIKELY(tr_str_compare(earlier, &keys[row]) > 0))
            TR_TRY(note_disorder(cursor, cursor->unit, earlier, &keys[row]));
    }
    if (tr_str_compare(earlier, &unit->last_key) > 0)
        TR_TRY(note_disorder(cursor, cursor->unit + 1, earlier, &unit->last_key));
    held->length = 0;
    return tr_buffer_append(held, tr_str_bytes(earlier), earlier->length);
}

static tr_status evaluate_keys(tr_cursor *cursor, tr_batch *batch)
{
    tr_task *task = &cursor->task;
    const tr_keyed_input *input = cursor->input;
    const tr_vec **columns;
    TR_TRY(tr_eval_all(task, input->keys, batch, &columns));
    cursor->has_null_key = NULL;
    if (input->null_keys != TR_NULLS_SORTED)
        TR_TRY(tr_find_null_keys(task, columns, input->keys.count, &cursor->has_null_key));
    if (cursor->has_null_key && input->null_keys == TR_NULLS_DROPPED) {
        TR_TRY(tr_drop_null_keys(task, cursor->has_null_key, columns, input->keys.count, &batch));
        cursor->has_null_key = NULL;
    }
    tr_sort_column *sorted = TR_SCRATCH_ZEROED(task, tr_sort_column, input->ordered_key_count);
    for (uint32_t k = 0; k < input->ordered_key_count; k++)
        sorted[k].values = columns[k];
    cursor->rows = (tr_keyed_rows){batch, task->origin, columns, .end = batch->row_count};
    return tr_pack_sort_keys(task, sorted, input->ordered_key_count, batch->row_count,
                             &cursor->rows.keys);
}

tr_status tr_cursor_push(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)op;
    (void)input;
    tr_cursor *cursor = (tr_cursor *)task;
    TR_TRY(evaluate_keys(cursor, batch));
    if (cursor->rows.end == 0)
        return TR_OK;
    if (cursor->mode == TR_CURSOR_CHECKING)
        TR_TRY(check_order(cursor, (tr_str *)cursor->rows.keys, cursor->rows.end));
    tr_coroutine_pause(&cursor->coroutine);
    /* TR_STOPPED would tell the steps below that no thread wants rows any more. */
    return cursor->is_abandoned ? TR_FAILED : TR_OK;
}

static void read_unit(void *context)
{
    tr_cursor *cursor = context;
    tr_op *scan = cursor->input->scan;
    size_t read_bytes = scan->settings.read_bytes;
    if (cursor->mode == TR_CURSOR_PROBING)
        read_bytes = tr_min(read_bytes, PROBE_BYTES);
    tr_arena_mark mark = tr_arena_here(&cursor->task.scratch);
    cursor->earlier_key.length = 0;
    cursor->status =
        tr_scan_read(&cursor->task, scan, cursor->input->units[cursor->unit].splits, read_bytes);
    cursor->rows = (tr_keyed_rows){0};
    tr_arena_release(&cursor->task.scratch, mark);
}

/* The operator's side */

void tr_cursor_init(const tr_task *task, tr_keyed_input *input, tr_cursor *cursor)
{
    *cursor = (tr_cursor){
        .task = {.scratch = tr_arena_make(task->budget),
                 .budget = task->budget,
                 .workers = task->workers},
        .input = input,
        .earlier_key = tr_buffer_make(task->budget),
    };
}

/* A unit may be read several times, but its rows and warnings count once. */
static void settle_counts(tr_task *task, tr_cursor *cursor, bool is_first_reading)
{
    if (is_first_reading) {
        tr_task_take_warnings(task, &cursor->task);
    } else {
        for (int kind = 0; kind < TR_WARNING_KIND_COUNT; kind++)
            cursor->task.warnings[kind].count = 0;
        cursor->task.counters[TR_COUNT_ROWS_READ] = 0;
    }
    tr_task_take_counters(task, &cursor->task);
}

void tr_cursor_stop(tr_task *task, tr_cursor *cursor)
{
    cursor->is_abandoned = true;
    if (cursor->coroutine.is_running)
        tr_coroutine_resume(&cursor->coroutine);
    cursor->end_unit = cursor->unit;
    settle_counts(task, cursor, false);
}

void tr_cursor_start(tr_task *task, tr_cursor *cursor, tr_cursor_mode mode, uint32_t unit,
                     uint32_t end_unit)
{
    tr_cursor_stop(task, cursor);
    cursor->task.worker = task->worker;
    cursor->task.morsel = task->morsel;
    cursor->mode = mode;
    cursor->unit = unit;
    cursor->end_unit = end_unit;
    cursor->is_abandoned = cursor->has_disorder = false;
}

static tr_status end_unit(tr_task *task, tr_cursor *cursor)
{
    if (cursor->status == TR_FAILED)
        task->error = cursor->task.error;
    TR_TRY(cursor->status);
    tr_keyed_unit *unit = &cursor->input->units[cursor->unit++];
    settle_counts(task, cursor,
                  cursor->mode == TR_CURSOR_CHECKING && !atomic_exchange(&unit->is_checked, true));
    return TR_OK;
}

static tr_status fill(tr_task *task, tr_cursor *cursor)
{
    while (cursor->rows.first == cursor->rows.end && cursor->unit < cursor->end_unit) {
        if (!cursor->coroutine.is_running)
            TR_TRY(tr_coroutine_start(&cursor->coroutine, read_unit, cursor));
        tr_coroutine_resume(&cursor->coroutine);
        if (!cursor->coroutine.is_running)
            TR_TRY(end_unit(task, cursor));
    }
    if (!cursor->has_disorder)
        return TR_OK;
    cursor->has_disorder = false;
    return cursor->input->on_disorder(task, cursor->input->context);
}

static uint32_t end_of_equals(const tr_keyed_rows *rows, const tr_str *key)
{
    uint32_t end = rows->first;
    while (end < rows->end && tr_str_equal(&rows->keys[end], key))
        end++;
    return end;
}

tr_status tr_cursor_peek(tr_task *task, tr_cursor *cursor, const tr_str *last_key,
                         tr_keyed_rows *out)
{
    TR_TRY(fill(task, cursor));
    *out = cursor->rows;
    const uint8_t *flags = cursor->has_null_key;
    if (flags && out->first < out->end) {
        out->are_null = flags[out->first];
        const uint8_t *other = memchr(flags + out->first, !out->are_null, out->end - out->first);
        out->end = other ? (uint32_t)(other - flags) : out->end;
    }
    if (last_key && cursor->input->on_disorder)
        out->end = end_of_equals(out, last_key);
    else if (last_key)
        out->end = tr_strs_search(out->keys, out->first, out->end, last_key, true);
    return TR_OK;
}

tr_status tr_cursor_pass_through(tr_task *task, tr_cursor *cursor, const tr_str *last_key)
{
    tr_keyed_rows rows;
    do {
        TR_TRY(tr_cursor_peek(task, cursor, last_key, &rows));
        tr_cursor_pass(cursor, rows.end);
    } while (rows.first < rows.end);
    return TR_OK;
}

void tr_cursor_clear(tr_cursor *cursor)
{
    tr_coroutine_clear(&cursor->coroutine);
    tr_buffer_clear(&cursor->earlier_key);
    tr_arena_clear(&cursor->task.scratch);
}
