/* Pulls the rows of a merging operator's input, with their packed keys, and checks their order.
 *
 * The input is a scan and row-wise steps that nothing else reads. They run as a coroutine, which
 * pauses at each batch. The batch lives until the cursor has been moved past all its rows.
 *
 * Each unit of the scan is checked by itself, against its own first key and the next unit's. So any
 * thread may start at any unit, and the input is in order once each has been read to its end. */
#pragma once

#include "base/coroutine.h"
#include "exec/operator.h"

/* Below and above every packed key. */
#define TR_LOWEST_KEY ((tr_str){.length = 0})
#define TR_HIGHEST_KEY ((tr_str){.length = 1, .inlined = "\xff"})

TR_INLINE bool tr_key_is_highest(const tr_str *key)
{
    return key->head == TR_HIGHEST_KEY.head;
}

typedef struct tr_keyed_unit {
    tr_splits splits;
    tr_str first_key; /* if the unit has no key, that of the next */
    tr_str last_key;  /* the highest that it may have */
    atomic_bool is_checked;
} tr_keyed_unit;

/* What a join does with keys that have a null. They may stand anywhere. */
typedef enum tr_null_keys { TR_NULLS_SORTED, TR_NULLS_DROPPED, TR_NULLS_APART } tr_null_keys;

typedef struct tr_keyed_input {
    const tr_node *node; /* the last step */
    tr_op *scan;
    tr_exprs keys;
    uint32_t ordered_key_count; /* the first keys, which are packed */
    tr_null_keys null_keys;
    tr_keyed_unit *units;
    uint32_t unit_count;

    /* Without this, keys that do not ascend are an error. If it gives TR_OK, the rows go on. */
    tr_status (*on_disorder)(tr_task *task, void *context);
    void *context;
} tr_keyed_input;

/* Some neighbouring rows of a batch; none if `first` is `end`. */
typedef struct tr_keyed_rows {
    tr_batch *batch;
    tr_origin *origin;
    const tr_vec **key_columns;
    const tr_str *keys;
    uint32_t first;
    uint32_t end;
    bool are_null; /* their keys have nulls, and `keys` only repeats the key before them */
} tr_keyed_rows;

typedef enum tr_cursor_mode {
    TR_CURSOR_CHECKING,
    TR_CURSOR_UNCHECKED,
    TR_CURSOR_PROBING, /* likewise, and it reads little ahead */
} tr_cursor_mode;

typedef struct tr_cursor {
    tr_task task; /* of the coroutine; first, so that a push finds the cursor */
    tr_coroutine coroutine;
    tr_keyed_input *input;
    tr_cursor_mode mode;
    uint32_t unit; /* the one in hand */
    uint32_t end_unit;
    tr_status status;
    bool is_abandoned;
    bool has_disorder;
    tr_buffer earlier_key;
    tr_keyed_rows rows; /* what is left of the batch */
    const uint8_t *has_null_key;
} tr_cursor;

void tr_cursor_init(const tr_task *task, tr_keyed_input *input, tr_cursor *cursor);

/* Starts on the units from `unit` up to `end_unit`, leaving any that it was reading. */
void tr_cursor_start(tr_task *task, tr_cursor *cursor, tr_cursor_mode mode, uint32_t unit,
                     uint32_t end_unit);

/* The next rows, which stay next until they are passed. With `last_key`, only those up to that key
 * or, if the input may be in any order, those with that key. */
tr_status tr_cursor_peek(tr_task *task, tr_cursor *cursor, const tr_str *last_key,
                         tr_keyed_rows *out);

/* Moves on to this row of the batch in hand. */
TR_INLINE void tr_cursor_pass(tr_cursor *cursor, uint32_t row)
{
    cursor->rows.first = row;
}

/* Passes all the rows that peeking with `last_key` gives. */
tr_status tr_cursor_pass_through(tr_task *task, tr_cursor *cursor, const tr_str *last_key);

/* Must come before the morsel ends, also after a failure. */
void tr_cursor_stop(tr_task *task, tr_cursor *cursor);

void tr_cursor_clear(tr_cursor *cursor);

/* The `push` of an operator whose inputs are read by cursors. */
tr_status tr_cursor_push(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch);

/* A batch of some rows, which may be used on any task. Where `has_gaps`, TR_NO_ROW gives nulls. */
tr_status tr_keyed_rows_select(tr_task *task, const tr_keyed_input *input,
                               const tr_keyed_rows *rows, tr_sel sel, bool has_gaps,
                               tr_batch **out);

/* The numbers of the rows. */
tr_status tr_keyed_rows_list(tr_task *task, const tr_keyed_rows *rows, tr_sel *out);

/* A key as a tuple's text, cut short for a message. */
tr_status tr_key_describe(tr_task *task, const tr_keyed_input *input, const tr_str *key,
                          const char **out);

/* `later` comes after `earlier`, in the file `path`, though it is lower. */
tr_status tr_fail_unsorted(tr_task *task, const tr_keyed_input *input, const char *path,
                           const tr_str *earlier, const tr_str *later);
