/* Hands a cursor's rows on as a batch. The cursor's own batch would keep a column that is asked for
 * in full in the asker's scratch, so its rows are always named one by one. */
#include "exec/cursor.h"

typedef struct selected_batch {
    tr_batch batch;
    const tr_node *node;
    tr_batch *source;
    tr_origin *origin;
    tr_sel sel;
    bool has_gaps;
} selected_batch;

static tr_status take_with_gaps(tr_task *task, const selected_batch *selected, uint32_t column,
                                tr_sel sel, const tr_vec **out)
{
    uint32_t *rows = TR_SCRATCH(task, uint32_t, sel.count);
    uint32_t *places = TR_SCRATCH(task, uint32_t, sel.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < sel.count; i++) {
        rows[count] = sel.rows[i];
        places[i] = sel.rows[i] == TR_NO_ROW ? TR_NO_ROW : count++;
    }
    if (count == 0)
        return tr_vec_all_null(task, tr_node_column_type(selected->node, column), sel.count, out);
    TR_TRY(tr_batch_take(task, selected->source, column, (tr_sel){rows, count}, out));
    return tr_vec_take_or_null(task, *out, (tr_sel){places, sel.count}, out);
}

static tr_status fetch_selected(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                                const tr_vec **out)
{
    const selected_batch *selected = (const selected_batch *)batch;
    TR_TRY(tr_sel_compose(task, selected->sel, sel, &sel));
    tr_origin *outer = task->origin;
    task->origin = selected->origin;
    tr_status status = selected->has_gaps ? take_with_gaps(task, selected, column, sel, out)
                                          : tr_batch_take(task, selected->source, column, sel, out);
    task->origin = outer;
    return status;
}

tr_status tr_keyed_rows_select(tr_task *task, const tr_keyed_input *input,
                               const tr_keyed_rows *rows, tr_sel sel, bool has_gaps, tr_batch **out)
{
    assert(sel.rows);
    selected_batch *selected = TR_SCRATCH(task, selected_batch, 1);
    *selected = (selected_batch){
        .node = input->node,
        .source = rows->batch,
        .origin = rows->origin,
        .sel = sel,
        .has_gaps = has_gaps,
    };
    *out = &selected->batch;
    return tr_batch_init(task, sel.count, tr_node_width(input->node), fetch_selected, *out);
}

tr_status tr_keyed_rows_list(tr_task *task, const tr_keyed_rows *rows, tr_sel *out)
{
    uint32_t count = rows->end - rows->first;
    uint32_t *numbers = TR_SCRATCH(task, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = rows->first + i;
    *out = (tr_sel){numbers, count};
    return TR_OK;
}
