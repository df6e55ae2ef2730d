#include "exec/hot_rows.h"

#include <stdlib.h>

enum { LEAST_SLICE_ROWS = 1 << 17, MOST_SLICES_PER_BATCH = 64 };
#define MOST_WORKER_BYTES (16 * TR_MIB)

/* A streamed row, and some of its partners. */
typedef struct pairing {
    tr_row_list partners;
    char *record;
} pairing;

typedef struct tr_hot_slice {
    uint64_t morsel;
    size_t sequence;
    pairing *pairings;
    uint32_t count;
} slice;

struct tr_hot_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_buffer slices;
};

tr_hot_rows tr_hot_rows_make(tr_task *task, tr_pool *pool, const tr_joiner *joiner)
{
    tr_hot_rows hot = {joiner, TR_PER_WORKER(task, pool, tr_hot_worker), tr_workers_count(task),
                       NULL};
    for (uint32_t i = 0; i < hot.worker_count; i++)
        hot.workers[i] = (tr_hot_worker){tr_arena_make(task->budget), tr_buffer_make(task->budget)};
    return hot;
}

void tr_hot_rows_clear(tr_hot_rows *hot)
{
    for (uint32_t i = 0; i < hot->worker_count; i++) {
        tr_arena_clear(&hot->workers[i].arena);
        tr_buffer_clear(&hot->workers[i].slices);
    }
}

static tr_status hold_rows(tr_task *task, const tr_joiner *joiner, tr_batch *batch,
                           const tr_vec *const *all_keys, tr_sel rows, tr_arena *arena, char **out)
{
    const tr_vec **keys = TR_SCRATCH(task, const tr_vec *, joiner->key.field_count);
    for (uint32_t k = 0; k < joiner->key.field_count; k++)
        TR_TRY(tr_vec_take(task, all_keys[k], rows, &keys[k]));
    tr_keys made;
    size_t bytes = joiner->streamed.values.end;
    TR_TRY(tr_batch_select(task, batch, rows, &batch));
    TR_TRY(tr_join_make_records(task, joiner, &joiner->streamed, keys, batch, arena, &made));
    TR_TRY(tr_records_place(arena, bytes, rows.count, out));
    for (uint32_t i = 0; i < rows.count; i++)
        memcpy(out[i], made.records[i], bytes);
    return TR_OK;
}

static tr_status end_slice(tr_hot_worker *own, slice *open)
{
    open->sequence = own->slices.length;
    TR_TRY(tr_buffer_append(&own->slices, open, sizeof *open));
    open->pairings += open->count;
    open->count = 0;
    return TR_OK;
}

static tr_status cut_slices(tr_task *task, const tr_hot_rows *hot, tr_join_matches matches,
                            char *const *records, size_t slice_rows)
{
    tr_hot_worker *own = &hot->workers[task->worker];
    slice open = {
        .morsel = task->morsel,
        .pairings = TR_NEW(&own->arena, pairing, matches.rows.count + MOST_SLICES_PER_BATCH),
    };
    size_t room = slice_rows;
    for (uint32_t i = 0; i < matches.rows.count; i++) {
        tr_row_list left = *tr_row_list_at(matches.entries[i], hot->joiner->key.end);
        while (left.count > 0) {
            size_t taken = tr_min(left.count, room);
            open.pairings[open.count++] = (pairing){{left.rows, taken}, records[i]};
            left = (tr_row_list){left.rows + taken, left.count - taken};
            room -= taken;
            if (room == 0) {
                TR_TRY(end_slice(own, &open));
                room = slice_rows;
            }
        }
    }
    return open.count > 0 ? end_slice(own, &open) : TR_OK;
}

tr_status tr_hot_rows_offer(tr_task *task, tr_hot_rows *hot, tr_batch *batch,
                            const tr_vec *const *keys, tr_join_matches matches, bool *is_taken)
{
    tr_hot_worker *own = &hot->workers[task->worker];
    size_t total = 0;
    for (uint32_t i = 0; i < matches.rows.count; i++)
        total += tr_row_list_at(matches.entries[i], hot->joiner->key.end)->count;
    size_t most_bytes =
        tr_min(MOST_WORKER_BYTES, task->budget->limit_bytes / 32 / hot->worker_count);
    *is_taken = total > TR_SMALL_RESULT_ROWS && !batch->large_bags &&
                own->arena.held_bytes + own->slices.capacity < most_bytes;
    if (!*is_taken)
        return TR_OK;
    char **records = TR_SCRATCH(task, char *, matches.rows.count);
    TR_TRY(hold_rows(task, hot->joiner, batch, keys, matches.rows, &own->arena, records));
    return cut_slices(task, hot, matches, records,
                      tr_max(LEAST_SLICE_ROWS, total / MOST_SLICES_PER_BATCH + 1));
}

static tr_status emit_slice(tr_task *task, void *context, size_t index)
{
    const tr_hot_rows *hot = context;
    const tr_join_side *side = &hot->joiner->streamed;
    slice own = hot->slices[index];
    char **records = TR_SCRATCH(task, char *, own.count);
    char **lists = TR_SCRATCH(task, char *, own.count);
    for (uint32_t i = 0; i < own.count; i++) {
        records[i] = own.pairings[i].record;
        lists[i] = (char *)&own.pairings[i].partners;
    }
    tr_batch *batch;
    TR_TRY(
        tr_batch_of_records(task, side->columns, side->column_count, records, own.count, &batch));
    TR_TRY(tr_fetch_linked_columns(task, hot->joiner->node, 1 - hot->joiner->build_side, batch));
    return tr_join_send_lists(task, hot->joiner, batch, tr_sel_all(own.count), lists, 0);
}

static int by_input_order(const void *left, const void *right)
{
    const slice *a = left;
    const slice *b = right;
    if (a->morsel != b->morsel)
        return a->morsel < b->morsel ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

tr_status tr_hot_rows_emit(tr_task *task, tr_op *op, tr_hot_rows *hot)
{
    tr_buffer *all = &hot->workers->slices;
    for (uint32_t i = 1; i < hot->worker_count; i++) {
        if (hot->workers[i].slices.length > 0)
            TR_TRY(
                tr_buffer_append(all, hot->workers[i].slices.bytes, hot->workers[i].slices.length));
    }
    size_t count = all->length / sizeof(slice);
    if (count == 0)
        return TR_OK;
    hot->slices = (slice *)all->bytes;
    qsort(hot->slices, count, sizeof(slice), by_input_order);
    return tr_emit_morsels_with(task, op, count, SIZE_MAX, emit_slice, hot);
}
