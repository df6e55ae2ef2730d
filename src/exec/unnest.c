#include "exec/unnest.h"

#include "data/list.h"
#include "exec/eval.h"
#include "exec/eval_large.h"

tr_status tr_unnest_start(tr_task *task, const tr_node *node, tr_batch *input, tr_unnesting *out)
{
    *out = (tr_unnesting){.node = node, .input = input};
    TR_TRY(tr_eval(task, node->exprs.items[0], input, &out->lists));
    TR_TRY(tr_list_fill_nulls(task, out->lists, &out->lists));
    for (uint32_t row = 0; row < input->row_count; row++)
        out->rows_left += out->lists->spans[row].count;
    if (node->uses && out->rows_left >= input->row_count)
        TR_TRY(tr_fetch_linked_columns(task, node, 0, input));
    return tr_batch_of_tuples(task, out->lists->children[0], &out->elements);
}

enum { STRIDE = 16 };

/* Writes whole strides, which the compiler turns into a few stores with no loop for short lists. */
TR_KERNEL void list_pairs(tr_unnesting *state, uint32_t count, uint32_t *restrict rows,
                          uint32_t *restrict places)
{
    const tr_span *spans = state->lists->spans;
    uint32_t row = state->row;
    uint32_t done = state->done;
    for (size_t listed = 0; listed < count;) {
        uint32_t first = spans[row].start + done;
        size_t taken = tr_min(spans[row].count - done, count - listed);
        size_t offset = 0;
        do {
            for (uint32_t i = 0; i < STRIDE; i++) {
                rows[listed + offset + i] = row;
                places[listed + offset + i] = first + (uint32_t)offset + i;
            }
            offset += STRIDE;
        } while (offset < taken);
        listed += taken;
        done += (uint32_t)taken;
        if (done == spans[row].count) {
            row++;
            done = 0;
        }
    }
    state->row = row;
    state->done = done;
}

tr_status tr_unnest_next(tr_task *task, tr_unnesting *state, uint32_t count, tr_batch **out)
{
    uint32_t *rows = TR_SCRATCH(task, uint32_t, (size_t)count + STRIDE);
    uint32_t *places = TR_SCRATCH(task, uint32_t, (size_t)count + STRIDE);
    list_pairs(state, count, rows, places);
    state->rows_left -= count;
    return tr_batch_link(task, count, state->node->links.items, state->node->links.count,
                         (tr_batch_side){state->input, rows},
                         (tr_batch_side){state->elements, places}, out);
}

tr_status tr_unnest_send(tr_task *task, const tr_node *node, tr_batch *input, uint32_t batch_rows,
                         tr_batch_sink sink)
{
    if (tr_is_large_bag(node->exprs.items[0], input))
        return tr_unnest_large_bag(task, node, input, sink);
    tr_unnesting unnesting;
    TR_TRY(tr_unnest_start(task, node, input, &unnesting));
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    while (unnesting.rows_left > 0) {
        tr_batch *rows;
        TR_TRY(tr_unnest_next(task, &unnesting, (uint32_t)tr_min(unnesting.rows_left, batch_rows),
                              &rows));
        TR_TRY(sink.accept(task, sink.context, rows));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}
