#include "exec/large_bag.h"

#include "data/list.h"
#include "plan/node.h"

typedef struct bag_batch {
    tr_batch batch;
    tr_batch *others;
} bag_batch;

typedef struct loading {
    tr_large_bag *bag;
    size_t count;
} loading;

void tr_large_scope_init(const tr_task *task, uint32_t batch_rows, tr_spill_settings spill,
                         tr_large_scope *scope)
{
    *scope = (tr_large_scope){
        .arena = tr_arena_make(task->budget), .batch_rows = batch_rows, .spill = spill};
    tr_pool_init(&scope->pool);
}

void tr_large_scope_clear(tr_large_scope *scope)
{
    tr_pool_destroy(&scope->pool);
    tr_arena_clear(&scope->arena);
}

static tr_status hold_elements(tr_task *task, void *context, tr_batch *batch)
{
    loading *job = context;
    const tr_layout *layout = &job->bag->layout;
    tr_arena *arena = &job->bag->scope->arena;
    char **records = job->bag->records + job->count;
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, layout->field_count);
    for (uint32_t i = 0; i < layout->field_count; i++)
        TR_TRY(tr_batch_column(task, batch, i, &columns[i]));
    job->count += batch->row_count;
    TR_TRY(tr_records_place(arena, layout->end, batch->row_count, records));
    return tr_layout_write(task, layout, columns, records, batch->row_count, arena);
}

static tr_status load_records(tr_task *task, tr_large_bag *bag)
{
    tr_large_scope *scope = bag->scope;
    if (bag->bytes > task->budget->limit_bytes / 2) {
        return TR_FAIL(task,
                       "this step needs a whole bag in memory, but one has %zu tuples and takes "
                       "%zu MB; the limit is %zu MB, and -Dtrotter.memory=SIZE sets it",
                       bag->row_count, bag->bytes / TR_MIB, task->budget->limit_bytes / TR_MIB);
    }
    TR_TRY(tr_vec_check_rows(task, bag->row_count));
    tr_types types = {0};
    for (uint32_t i = 0; i < tr_element_width(bag->type); i++)
        TR_APPEND(&scope->pool, &types, tr_element_column_type(bag->type, i));
    bag->layout = tr_layout_make(&scope->pool, TR_LAYOUT_VALUES, types, 0);
    bag->records = TR_NEW(&scope->arena, char *, bag->row_count);
    return bag->read(task, bag->source, (tr_batch_sink){hold_elements, &(loading){bag, 0}});
}

tr_status tr_large_bag_load(tr_task *task, tr_large_bag *bag, uint32_t count, const tr_vec **out)
{
    if (!bag->records)
        TR_TRY(load_records(task, bag));
    uint32_t row_count = (uint32_t)bag->row_count;
    uint32_t width = bag->layout.field_count;
    tr_record_column *columns = TR_SCRATCH(task, tr_record_column, width);
    for (uint32_t i = 0; i < width; i++)
        columns[i] = (tr_record_column){&bag->layout, i, bag->layout.fields[i].type};
    tr_batch *elements;
    const tr_vec *tuples;
    TR_TRY(tr_batch_of_records(task, columns, width, bag->records, row_count, &elements));
    TR_TRY(tr_batch_as_tuples(task, elements, tr_type_element(bag->type), &tuples));
    TR_TRY(tr_list_make(task, bag->type, 1, (uint32_t[]){0, row_count}, tuples, NULL, out));
    return tr_vec_repeat(task, *out, count, out);
}

static tr_status fetch_column(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                              const tr_vec **out)
{
    tr_large_bag *bag = batch->large_bags[column];
    return bag ? tr_large_bag_load(task, bag, sel.count, out)
               : tr_batch_take(task, ((bag_batch *)batch)->others, column, sel, out);
}

tr_status tr_batch_with_large_bags(tr_task *task, tr_batch *batch, tr_large_bag **bags,
                                   tr_batch **out)
{
    bag_batch *with_bags = TR_SCRATCH(task, bag_batch, 1);
    with_bags->others = batch;
    *out = &with_bags->batch;
    TR_TRY(tr_batch_init(task, batch->row_count, batch->column_count, fetch_column, *out));
    (*out)->large_bags = bags;
    return TR_OK;
}
