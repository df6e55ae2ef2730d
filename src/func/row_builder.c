#include "func/row_builder.h"

#include "data/list.h"

tr_status tr_row_builder_init(tr_task *task, const tr_vec *texts, tr_row_builder *builder)
{
    *builder = (tr_row_builder){
        .rows = TR_NEED(tr_vec_new(task, tr_type_chararray_row(), texts->count)),
        .fields = TR_NEED(tr_vec_new(task, texts->type, 0)),
    };
    memset(builder->rows->spans, 0, texts->count * sizeof(tr_span));
    builder->fields->is_ascii = texts->is_ascii;
    return TR_OK;
}

tr_status tr_row_builder_grow(tr_task *task, tr_row_builder *builder, size_t more)
{
    tr_vec *fields = builder->fields;
    size_t capacity = tr_max(2 * builder->capacity + more, 4 * (size_t)builder->rows->count);
    TR_TRY(tr_vec_check_rows(task, (size_t)fields->count + more));
    tr_str *strs = TR_SCRATCH(task, tr_str, capacity);
    uint8_t *nulls = TR_SCRATCH_ZEROED(task, uint8_t, capacity);
    if (fields->count) {
        memcpy(strs, fields->strs, fields->count * sizeof *strs);
        memcpy(nulls, fields->nulls, fields->count);
    }
    fields->strs = strs;
    fields->nulls = nulls;
    builder->capacity = tr_min(capacity, TR_MAX_VECTOR_ROWS);
    return TR_OK;
}

tr_status tr_row_builder_add(tr_task *task, tr_row_builder *builder, uint32_t row,
                             const tr_str *field)
{
    tr_vec *fields = builder->fields;
    if (fields->count == builder->capacity)
        TR_TRY(tr_row_builder_grow(task, builder, 1));
    tr_span *span = &builder->rows->spans[row];
    span->start = fields->count - span->count;
    span->count++;
    fields->strs[fields->count] = field ? *field : (tr_str){0};
    fields->nulls[fields->count] = !field;
    fields->count++;
    return TR_OK;
}

void tr_row_builder_trim(tr_row_builder *builder, uint32_t row)
{
    tr_vec *fields = builder->fields;
    tr_span *span = &builder->rows->spans[row];
    while (span->count > 0 && fields->strs[fields->count - 1].length == 0) {
        span->count--;
        fields->count--;
    }
}

void tr_row_builder_finish(tr_row_builder *builder)
{
    tr_vec *fields = builder->fields;
    if (fields->nulls && !memchr(fields->nulls, 1, fields->count))
        fields->nulls = NULL;
    builder->rows->children[0] = fields;
}

tr_status tr_rows_to_bags(tr_task *task, const tr_type *type, tr_vec *rows)
{
    const tr_vec *fields = rows->children[0];
    rows->type = type;
    return tr_tuple_make(task, tr_type_element(type), fields->count, &fields, NULL,
                         &rows->children[0]);
}

const tr_type *tr_type_chararray_bag(tr_pool *pool, const char *name)
{
    tr_field field = {name, tr_type_of(TR_CHARARRAY)};
    return tr_type_bag(pool, NULL, tr_type_tuple(pool, &field, 1));
}
