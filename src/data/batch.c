#include "data/batch.h"

#include "data/list.h"

typedef struct linked_batch {
    tr_batch batch;
    const tr_link *links;
    tr_batch_side sides[2];
} linked_batch;

tr_status tr_batch_init(tr_task *task, uint32_t row_count, uint32_t column_count,
                        tr_batch_fetch *fetch, tr_batch *batch)
{
    const tr_vec **columns = TR_SCRATCH_ZEROED(task, const tr_vec *, column_count);
    *batch = (tr_batch){row_count, column_count, columns, fetch, NULL, NULL};
    return TR_OK;
}

tr_status tr_batch_of(tr_task *task, uint32_t row_count, const tr_vec *const *columns,
                      uint32_t column_count, tr_batch **out)
{
    tr_batch *batch = TR_SCRATCH(task, tr_batch, 1);
    TR_TRY(tr_batch_init(task, row_count, column_count, NULL, batch));
    for (uint32_t i = 0; i < column_count; i++)
        batch->columns[i] = columns[i];
    *out = batch;
    return TR_OK;
}

tr_status tr_batch_of_tuples(tr_task *task, const tr_vec *tuples, tr_batch **out)
{
    if (tuples->type->kind == TR_ROW)
        return tr_batch_of(task, tuples->count, &tuples, 1, out);
    return tr_batch_of(task, tuples->count, tuples->children, tuples->type->field_count, out);
}

tr_status tr_batch_as_tuples(tr_task *task, tr_batch *batch, const tr_type *element,
                             const tr_vec **out)
{
    if (element->kind == TR_ROW)
        return tr_batch_column(task, batch, 0, out);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, element->field_count);
    for (uint32_t i = 0; i < element->field_count; i++)
        TR_TRY(tr_batch_column(task, batch, i, &columns[i]));
    return tr_tuple_make(task, element, batch->row_count, columns, NULL, out);
}

static tr_link link_of(const linked_batch *linked, uint32_t column)
{
    return linked->links ? linked->links[column] : (tr_link){0, column};
}

static tr_status fetch_linked(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                              const tr_vec **out)
{
    const linked_batch *linked = (const linked_batch *)batch;
    tr_link link = link_of(linked, column);
    tr_batch_side side = linked->sides[link.side];
    TR_TRY(tr_sel_compose(task, (tr_sel){side.rows, batch->row_count}, sel, &sel));
    return tr_batch_take(task, side.batch, link.column, sel, out);
}

static tr_status link_large_bags(tr_task *task, linked_batch *linked)
{
    tr_batch *batch = &linked->batch;
    batch->large_bags = TR_SCRATCH(task, tr_large_bag *, batch->column_count);
    for (uint32_t column = 0; column < batch->column_count; column++) {
        tr_link link = link_of(linked, column);
        tr_large_bag **bags = linked->sides[link.side].batch->large_bags;
        batch->large_bags[column] = bags ? bags[link.column] : NULL;
    }
    return TR_OK;
}

tr_status tr_batch_link(tr_task *task, uint32_t row_count, const tr_link *links,
                        uint32_t column_count, tr_batch_side first, tr_batch_side second,
                        tr_batch **out)
{
    linked_batch *linked = TR_SCRATCH(task, linked_batch, 1);
    *linked = (linked_batch){.links = links, .sides = {first, second}};
    *out = &linked->batch;
    TR_TRY(tr_batch_init(task, row_count, column_count, fetch_linked, &linked->batch));
    bool has_large_bags = first.batch->large_bags || second.batch->large_bags;
    return TR_UNLIKELY(has_large_bags) ? link_large_bags(task, linked) : TR_OK;
}

tr_status tr_links_side_by_side(tr_task *task, uint32_t first_count, uint32_t second_count,
                                const tr_link **out)
{
    tr_link *links = TR_SCRATCH(task, tr_link, first_count + second_count);
    for (uint32_t i = 0; i < first_count + second_count; i++)
        links[i] = i < first_count ? (tr_link){0, i} : (tr_link){1, i - first_count};
    *out = links;
    return TR_OK;
}

tr_status tr_batch_select(tr_task *task, tr_batch *batch, tr_sel sel, tr_batch **out)
{
    if (!sel.rows && sel.count == batch->row_count) {
        *out = batch;
        return TR_OK;
    }
    tr_batch_side side = {batch, sel.rows};
    return tr_batch_link(task, sel.count, NULL, batch->column_count, side, side, out);
}

tr_status tr_batch_take(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                        const tr_vec **out)
{
    assert(column < batch->column_count);
    if (batch->columns[column])
        return tr_vec_take(task, batch->columns[column], sel, out);
    TR_TRY(batch->fetch(task, batch, column, sel, out));
    if (!sel.rows && sel.count == batch->row_count)
        batch->columns[column] = *out;
    return TR_OK;
}
