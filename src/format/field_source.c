#include "format/field_source.h"

#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "data/nested_parse.h"

typedef struct source_batch {
    tr_batch batch;
    const tr_field_source *source;
    const tr_scan_column *columns;
    uint32_t first_row;
} source_batch;

tr_status tr_scan_column_parse(tr_task *task, const tr_scan_column *column, tr_slices text,
                               const tr_vec **out)
{
    if (column->map_key)
        TR_TRY(tr_parse_map_value(task, &text, column->map_key, &text));
    return tr_parse_text(task, &text, column->type, out);
}

static tr_status convert(tr_task *task, const tr_scan_column *column, const tr_vec *values,
                         const tr_vec **out)
{
    if (column->map_key && values->type->kind == TR_BYTEARRAY) {
        tr_slices text;
        TR_TRY(tr_slices_of_strings(task, values, &text));
        return tr_scan_column_parse(task, column, text, out);
    }
    if (column->map_key) {
        if (values->type->kind != TR_MAP) {
            TR_TRY(tr_cast(task, values, tr_type_of(TR_DYNAMIC), &values));
            TR_TRY(tr_cast(task, values, tr_type_of(TR_MAP), &values));
        }
        TR_TRY(tr_map_lookup(task, values, column->map_key, &values));
    }
    /* Only the data tells that the types do not fit, so that is a warning, as for dynamic values.
     */
    if (!tr_cast_exists(values->type, column->type))
        TR_TRY(tr_cast(task, values, tr_type_of(TR_DYNAMIC), &values));
    return tr_cast(task, values, column->type, out);
}

static tr_status take_field(tr_task *task, const tr_field_source *source,
                            const tr_scan_column *column, tr_sel sel, const tr_vec **out)
{
    const tr_vec *values;
    if (!source->text && !source->values) {
        assert(source->rows);
        TR_TRY(source->rows(task, source->context, sel, &values));
        if (!tr_type_field(values->type, column->field))
            return tr_vec_all_null(task, column->type, sel.count, out);
        TR_TRY(tr_tuple_field(task, values, column->field, &values));
    } else if (column->field >= source->width) {
        return tr_vec_all_null(task, column->type, sel.count, out);
    } else if (source->text) {
        tr_slices text;
        TR_TRY(source->text(task, source->context, column->field, sel, &text));
        return tr_scan_column_parse(task, column, text, out);
    } else {
        const tr_type *wanted = column->map_key ? tr_type_of(TR_MAP) : column->type;
        TR_TRY(source->values(task, source->context, column->field, wanted, sel, &values));
    }
    return convert(task, column, values, out);
}

static tr_status take_rows(tr_task *task, const tr_field_source *source,
                           const tr_scan_column *column, tr_sel sel, const tr_vec **out)
{
    const tr_vec *rows;
    if (source->rows) {
        TR_TRY(source->rows(task, source->context, sel, &rows));
        return convert(task, column, rows, out);
    }
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, source->width);
    for (uint32_t i = 0; i < source->width; i++) {
        tr_scan_column field = {.field = i, .type = tr_type_element(column->type)};
        TR_TRY(take_field(task, source, &field, sel, &fields[i]));
    }
    TR_TRY(tr_list_from_columns(task, column->type, sel.count, fields, source->width, &rows));
    for (uint32_t i = 0; source->row_widths && i < sel.count; i++)
        rows->spans[i].count = source->row_widths[tr_sel_row(sel, i)];
    *out = rows;
    return TR_OK;
}

static tr_status take_widths(tr_task *task, const tr_field_source *source, tr_sel sel,
                             const tr_vec **out)
{
    if (source->rows) {
        TR_TRY(source->rows(task, source->context, sel, out));
        if ((*out)->type->kind != TR_ROW)
            TR_TRY(tr_cast(task, *out, tr_type_of(TR_ROW), out));
        return tr_row_widths(task, *out, out);
    }
    tr_vec *widths = TR_NEED(tr_vec_new(task, tr_type_of(TR_INT), sel.count));
    for (uint32_t i = 0; i < sel.count; i++)
        widths->ints[i] =
            (int32_t)(source->row_widths ? source->row_widths[tr_sel_row(sel, i)] : source->width);
    *out = widths;
    return TR_OK;
}

static tr_status fetch_column(tr_task *task, tr_batch *batch, uint32_t index, tr_sel sel,
                              const tr_vec **out)
{
    const source_batch *part = (const source_batch *)batch;
    if (part->first_row > 0) {
        uint32_t *rows = TR_SCRATCH(task, uint32_t, sel.count);
        for (uint32_t i = 0; i < sel.count; i++)
            rows[i] = part->first_row + tr_sel_row(sel, i);
        sel.rows = rows;
    }
    const tr_scan_column *column = &part->columns[index];
    tr_position user = task->position;
    task->position = column->position;
    if (column->field == TR_WHOLE_ROW)
        TR_TRY(take_rows(task, part->source, column, sel, out));
    else if (column->field == TR_ROW_WIDTH)
        TR_TRY(take_widths(task, part->source, sel, out));
    else
        TR_TRY(take_field(task, part->source, column, sel, out));
    task->position = user;
    return TR_OK;
}

tr_status tr_scan_send(tr_task *task, const tr_scan_request *request, const tr_field_source *source)
{
    tr_position position = task->position;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < source->row_count; first += request->batch_rows) {
        source_batch part = {.source = source, .columns = request->columns, .first_row = first};
        uint32_t count = (uint32_t)tr_min(request->batch_rows, source->row_count - first);
        TR_TRY(tr_batch_init(task, count, request->column_count, fetch_column, &part.batch));
        TR_TRY(request->sink.accept(task, request->sink.context, &part.batch));
        task->position = position;
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}
