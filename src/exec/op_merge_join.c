/* JOIN ... USING 'merge': both inputs stream past each other, and rows are paired where they lie.
 * Only the right rows of a key at the end of a batch are copied, since that key may go on.
 *
 * For an inner or left join a morsel is some units of the left input, whose files need only be
 * sorted each by itself, and the index leads to their partners. Where lone right rows are wanted
 * too, a morsel is a range of keys. */
#include "exec/joining.h"
#include "exec/merging.h"

enum { LEFT, RIGHT };

typedef struct merge_join_op {
    tr_merging_op merging;
    bool keeps[2]; /* each side's lone rows */
    tr_exprs held; /* the right columns in use */
    tr_layout layout;
    tr_record_column *columns;
    uint32_t column_count;
} merge_join_op;

/* Right rows, with every row of each of their keys. */
typedef struct window {
    tr_keyed_rows rows;  /* `first` moves on as the left keys pass */
    uint32_t key_stride; /* 0 if the rows are held, and so have one key */
    uint32_t matched_end;
    bool is_past_end; /* of the right input; then there are no rows */
} window;

typedef struct merger {
    merge_join_op *join;
    tr_cursor *cursors;
    const tr_str *high;
    tr_keyed_rows left;
    window right;
    tr_buffer last_left_key;

    tr_arena held_arena;
    tr_buffer held_records;
    tr_str held_key;

    uint32_t *paired[2]; /* rows of each side, or TR_NO_ROW */
    uint32_t pair_count;
    bool has_gaps[2];
} merger;

static void open_merge_join(tr_task *task, tr_pool *pool, tr_op *op)
{
    merge_join_op *join = (merge_join_op *)op;
    const tr_node *node = op->node;
    tr_merging_open(task, pool, &join->merging);
    for (int side = LEFT; side <= RIGHT; side++) {
        join->keeps[side] = node->join.lone_rows[side] != TR_LONE_NONE;
        join->merging.inputs[side].null_keys =
            join->keeps[side] ? TR_NULLS_APART : TR_NULLS_DROPPED;
    }
    join->columns = tr_null_columns(pool, node->inputs.items[RIGHT].node, &join->column_count);
    tr_hold_linked_columns(pool, node, RIGHT, &join->layout, join->columns, &join->held);
    join->layout = tr_layout_of_exprs(pool, TR_LAYOUT_VALUES, join->held, 0);
}

/* Output */

static tr_status emit_pairs(tr_task *task, merger *state)
{
    merge_join_op *join = state->join;
    const tr_node *node = join->merging.op.node;
    uint32_t count = state->pair_count;
    if (count == 0)
        return TR_OK;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_keyed_rows rows[2] = {state->left, state->right.rows};
    if (state->right.key_stride == 0)
        TR_TRY(tr_batch_of_records(task, join->columns, join->column_count,
                                   (char **)state->held_records.bytes, rows[RIGHT].end,
                                   &rows[RIGHT].batch));
    tr_batch_side sides[2] = {0};
    for (int side = LEFT; side <= RIGHT; side++) {
        TR_TRY(tr_keyed_rows_select(task, &join->merging.inputs[side], &rows[side],
                                    (tr_sel){state->paired[side], count}, state->has_gaps[side],
                                    &sides[side].batch));
        state->has_gaps[side] = false;
    }
    state->pair_count = 0;
    tr_batch *joined;
    TR_TRY(tr_batch_link(task, count, node->links.items, node->links.count, sides[LEFT],
                         sides[RIGHT], &joined));
    TR_TRY(tr_emit(task, &join->merging.op, joined));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

TR_INLINE tr_status add_pair(tr_task *task, merger *state, uint32_t left_row, uint32_t right_row)
{
    state->paired[LEFT][state->pair_count] = left_row;
    state->paired[RIGHT][state->pair_count++] = right_row;
    bool is_full = state->pair_count == state->join->merging.op.settings.batch_rows;
    return TR_UNLIKELY(is_full) ? emit_pairs(task, state) : TR_OK;
}

static tr_status add_lone_rows(tr_task *task, merger *state, int side, uint32_t first, uint32_t end)
{
    for (uint32_t row = first; state->join->keeps[side] && row < end; row++) {
        state->has_gaps[1 - side] = true;
        TR_TRY(
            add_pair(task, state, side == LEFT ? row : TR_NO_ROW, side == LEFT ? TR_NO_ROW : row));
    }
    return TR_OK;
}

/* The window */

TR_INLINE const tr_str *right_key(const window *right, uint32_t row)
{
    return &right->rows.keys[(size_t)row * right->key_stride];
}

TR_INLINE tr_status pass_right_rows(tr_task *task, merger *state, uint32_t end)
{
    window *right = &state->right;
    uint32_t first = right->rows.first;
    right->rows.first = end;
    if (!state->join->keeps[RIGHT])
        return TR_OK;
    return add_lone_rows(task, state, RIGHT, (uint32_t)tr_max(first, right->matched_end), end);
}

static tr_status close_window(tr_task *task, merger *state)
{
    TR_TRY(pass_right_rows(task, state, state->right.rows.end));
    TR_TRY(emit_pairs(task, state));
    state->right = (window){.key_stride = 1};
    return TR_OK;
}

/* The next right rows up to a key, after giving out any whose keys are null. */
static tr_status peek_right(tr_task *task, merger *state, const tr_str *last_key,
                            tr_keyed_rows *out)
{
    for (;;) {
        TR_TRY(tr_cursor_peek(task, &state->cursors[RIGHT], last_key, out));
        if (!out->are_null || out->first == out->end)
            return TR_OK;
        state->right = (window){*out, .key_stride = 1};
        TR_TRY(close_window(task, state));
        tr_cursor_pass(&state->cursors[RIGHT], out->end);
    }
}

static tr_status hold_rows(tr_task *task, merger *state, const tr_keyed_rows *rows)
{
    const merge_join_op *join = state->join;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_sel sel;
    tr_batch *batch;
    const tr_vec **values;
    TR_TRY(tr_keyed_rows_list(task, rows, &sel));
    TR_TRY(tr_keyed_rows_select(task, &join->merging.inputs[RIGHT], rows, sel, false, &batch));
    TR_TRY(tr_eval_all(task, join->held, batch, &values));
    char **records;
    TR_TRY(tr_records_add(&state->held_arena, join->layout.end, sel.count, &state->held_records,
                          &records));
    TR_TRY(tr_layout_write(task, &join->layout, values, records, sel.count, &state->held_arena));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

/* Makes a window of all rows with the key that `rows` have. */
static tr_status hold_key(tr_task *task, merger *state, tr_keyed_rows rows)
{
    tr_arena_empty(&state->held_arena);
    state->held_records.length = 0;
    state->held_key = rows.keys[rows.first];
    TR_TRY(tr_str_keep(&state->held_arena, &state->held_key));
    while (rows.first < rows.end) {
        TR_TRY(hold_rows(task, state, &rows));
        tr_cursor_pass(&state->cursors[RIGHT], rows.end);
        TR_TRY(peek_right(task, state, &state->held_key, &rows));
    }
    size_t count = state->held_records.length / sizeof(char *);
    TR_TRY(tr_vec_check_rows(task, count));
    state->right = (window){.rows = {.keys = &state->held_key, .end = (uint32_t)count}};
    return TR_OK;
}

static void seek_right(tr_task *task, merger *state, uint32_t unit)
{
    tr_cursor *cursor = &state->cursors[RIGHT];
    tr_cursor_start(task, cursor, TR_CURSOR_CHECKING, unit, cursor->input->unit_count);
}

/* Moves on to the next rows, or if lone ones are not wanted to those that reach `wanted`. */
static tr_status move_window(tr_task *task, merger *state, const tr_str *wanted)
{
    tr_cursor *cursor = &state->cursors[RIGHT];
    bool may_skip = wanted && !state->join->keeps[RIGHT];
    TR_TRY(close_window(task, state));
    uint32_t unit = may_skip ? tr_merging_find_unit(cursor->input, wanted, false) : 0;
    /* The unit in hand is best read to its end, or it must be read again for the check. */
    if (unit > cursor->unit + 1)
        seek_right(task, state, unit);
    tr_keyed_rows rows;
    for (;; tr_cursor_pass(cursor, rows.end)) {
        TR_TRY(peek_right(task, state, state->high, &rows));
        state->right.is_past_end = rows.first == rows.end;
        if (state->right.is_past_end)
            return TR_OK;
        if (!may_skip || tr_str_compare(&rows.keys[rows.end - 1], wanted) >= 0)
            break;
    }
    uint32_t last_key_start =
        tr_strs_search(rows.keys, rows.first, rows.end, &rows.keys[rows.end - 1], false);
    if (last_key_start == rows.first)
        return hold_key(task, state, rows);
    rows.end = last_key_start;
    tr_cursor_pass(cursor, rows.end);
    state->right = (window){rows, .key_stride = 1};
    return TR_OK;
}

/* Merging */

/* Pairs left rows whose keys are at most the window's last. */
static tr_status pair_rows(tr_task *task, merger *state, uint32_t first, uint32_t end)
{
    window *right = &state->right;
    for (uint32_t row = first; row < end; row++) {
        const tr_str *key = &state->left.keys[row];
        uint32_t partner = right->rows.first;
        int order;
        while ((order = tr_str_compare(right_key(right, partner), key)) < 0)
            partner++;
        TR_TRY(pass_right_rows(task, state, partner));
        if (order > 0) {
            TR_TRY(add_lone_rows(task, state, LEFT, row, row + 1));
            continue;
        }
        do
            TR_TRY(add_pair(task, state, row, partner++));
        while (partner < right->rows.end && tr_str_equal(right_key(right, partner), key));
        right->matched_end = partner;
    }
    return TR_OK;
}

static tr_status merge_left_rows(tr_task *task, merger *state)
{
    const tr_keyed_rows *left = &state->left;
    const window *right = &state->right;
    for (uint32_t row = left->first; row < left->end;) {
        if (left->are_null || right->is_past_end)
            return add_lone_rows(task, state, LEFT, row, left->end);
        uint32_t end = row;
        if (right->rows.end > 0)
            end = tr_strs_search(left->keys, row, left->end, right_key(right, right->rows.end - 1),
                                 true);
        TR_TRY(end > row ? pair_rows(task, state, row, end)
                         : move_window(task, state, &left->keys[row]));
        row = end;
    }
    return TR_OK;
}

/* At the start, and where a left file starts below the end of the one before. */
static tr_status follow_left(tr_task *task, merger *state)
{
    const tr_keyed_rows *left = &state->left;
    tr_buffer *held = &state->last_left_key;
    tr_str earlier =
        held->length ? tr_str_view(held->bytes, (uint32_t)held->length) : TR_HIGHEST_KEY;
    const tr_str *first = &left->keys[left->first];
    if (tr_str_compare(first, &earlier) < 0) {
        state->right = (window){.key_stride = 1};
        seek_right(task, state, tr_merging_find_unit(state->cursors[RIGHT].input, first, false));
    }
    const tr_str *last = &left->keys[left->end - 1];
    held->length = 0;
    return tr_buffer_append(held, tr_str_bytes(last), last->length);
}

static tr_status merge_inputs(tr_task *task, merger *state)
{
    bool keeps_right = state->join->keeps[RIGHT];
    for (int side = LEFT; side <= RIGHT; side++)
        state->paired[side] =
            TR_SCRATCH(task, uint32_t, state->join->merging.op.settings.batch_rows);
    for (;; tr_cursor_pass(&state->cursors[LEFT], state->left.end)) {
        TR_TRY(tr_cursor_peek(task, &state->cursors[LEFT], state->high, &state->left));
        if (state->left.first == state->left.end)
            break;
        if (!keeps_right && !state->left.are_null)
            TR_TRY(follow_left(task, state));
        TR_TRY(merge_left_rows(task, state));
        TR_TRY(emit_pairs(task, state));
    }
    while (keeps_right && !state->right.is_past_end)
        TR_TRY(move_window(task, state, NULL));
    return TR_OK;
}

static tr_status join_morsel(tr_task *task, tr_merging_op *op, tr_cursor *cursors,
                             const tr_merge_morsel *morsel)
{
    merger state = {
        .join = (merge_join_op *)op,
        .cursors = cursors,
        .right.key_stride = 1,
        .last_left_key = tr_buffer_make(task->budget),
        .held_arena = tr_arena_make(task->budget),
        .held_records = tr_buffer_make(task->budget),
    };
    if (state.join->keeps[RIGHT]) {
        state.high = &morsel->high;
        TR_TRY(tr_merging_start_range(task, &cursors[LEFT], morsel));
        TR_TRY(tr_merging_start_range(task, &cursors[RIGHT], morsel));
    } else {
        tr_cursor_start(task, &cursors[LEFT], TR_CURSOR_CHECKING, morsel->unit, morsel->end_unit);
    }
    tr_status status = merge_inputs(task, &state);
    tr_buffer_clear(&state.last_left_key);
    tr_buffer_clear(&state.held_records);
    tr_arena_clear(&state.held_arena);
    return status;
}

static tr_status finish_merge_join(tr_task *task, tr_op *op)
{
    tr_merging_op *merging = (tr_merging_op *)op;
    bool keeps_right = ((merge_join_op *)op)->keeps[RIGHT];
    TR_TRY(tr_merging_index(task, merging, LEFT, keeps_right ? TR_ORDER_TOTAL : TR_ORDER_BY_FILE));
    TR_TRY(tr_merging_index(task, merging, RIGHT, TR_ORDER_TOTAL));
    TR_TRY(keeps_right ? tr_merging_part_by_keys(merging) : tr_merging_part_by_units(merging));
    return tr_merging_run(task, merging, join_morsel);
}

static void close_merge_join(tr_op *op)
{
    tr_merging_close((tr_merging_op *)op);
}

const tr_op_class tr_op_merge_join = {
    .bytes = sizeof(merge_join_op),
    .open = open_merge_join,
    .push = tr_cursor_push,
    .finish = finish_merge_join,
    .close = close_merge_join,
};
