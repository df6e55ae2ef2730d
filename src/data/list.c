#include "data/list.h"

tr_status tr_tuple_make(tr_task *task, const tr_type *type, uint32_t count,
                        const tr_vec *const *fields, const uint8_t *nulls, const tr_vec **out)
{
    tr_vec *tuples = TR_NEED(tr_vec_new(task, type, count));
    for (uint32_t i = 0; i < type->field_count; i++)
        tuples->children[i] = fields[i];
    *out = tuples;
    return tr_vec_add_nulls(task, tuples, nulls);
}

TR_INLINE uint32_t place_in(tr_span row, uint32_t index)
{
    return index < row.count ? row.start + index : TR_NO_ROW;
}

tr_status tr_tuple_field(tr_task *task, const tr_vec *tuples, uint32_t index, const tr_vec **out)
{
    if (tuples->type->kind == TR_TUPLE) {
        *out = tuples->children[index];
        return TR_OK;
    }
    uint32_t *places = TR_SCRATCH(task, uint32_t, tuples->count);
    for (uint32_t row = 0; row < tuples->count; row++)
        places[row] = place_in(tuples->spans[row], index);
    return tr_vec_take_or_null(task, tuples->children[0], (tr_sel){places, tuples->count}, out);
}

tr_status tr_row_pick(tr_task *task, const tr_vec *rows, const int32_t *positions,
                      const tr_vec **out)
{
    uint32_t *places = TR_SCRATCH(task, uint32_t, rows->count);
    for (uint32_t row = 0; row < rows->count; row++)
        places[row] = place_in(rows->spans[row], (uint32_t)positions[row]);
    return tr_vec_take_or_null(task, rows->children[0], (tr_sel){places, rows->count}, out);
}

tr_status tr_row_widths(tr_task *task, const tr_vec *rows, const tr_vec **out)
{
    tr_vec *widths = TR_NEED(tr_vec_new(task, tr_type_of(TR_INT), rows->count));
    for (uint32_t row = 0; row < rows->count; row++)
        widths->ints[row] = (int32_t)rows->spans[row].count;
    *out = widths;
    return tr_vec_add_nulls(task, widths, rows->nulls);
}

tr_status tr_list_make(tr_task *task, const tr_type *type, uint32_t count, const uint32_t *offsets,
                       const tr_vec *elements, const uint8_t *nulls, const tr_vec **out)
{
    tr_vec *lists = TR_NEED(tr_vec_new(task, type, count));
    for (uint32_t row = 0; row < count; row++)
        lists->spans[row] = (tr_span){offsets[row], offsets[row + 1] - offsets[row]};
    lists->children[0] = elements;
    *out = lists;
    return tr_vec_add_nulls(task, lists, nulls);
}

tr_status tr_list_from_columns(tr_task *task, const tr_type *type, uint32_t count,
                               const tr_vec *const *columns, uint32_t column_count,
                               const tr_vec **out)
{
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)count + 1);
    for (uint32_t row = 0; row <= count; row++)
        offsets[row] = row * column_count;
    const tr_vec *elements;
    if (column_count == 0)
        TR_TRY(tr_vec_all_null(task, tr_type_element(type), 0, &elements));
    else
        TR_TRY(tr_vec_concat(task, columns, column_count, &elements));
    if (column_count > 1) {
        uint32_t *places = TR_SCRATCH(task, uint32_t, elements->count);
        for (uint32_t row = 0; row < count; row++) {
            for (uint32_t column = 0; column < column_count; column++)
                places[offsets[row] + column] = column * count + row;
        }
        TR_TRY(tr_vec_take(task, elements, (tr_sel){places, elements->count}, &elements));
    }
    return tr_list_make(task, type, count, offsets, elements, NULL, out);
}

tr_status tr_list_locate(tr_task *task, const tr_vec *lists, const uint32_t **offsets,
                         tr_sel *places)
{
    uint32_t *starts = TR_SCRATCH(task, uint32_t, (size_t)lists->count + 1);
    size_t total = 0;
    bool is_in_place = true;
    for (uint32_t row = 0; row < lists->count; row++) {
        tr_span span = lists->spans[row];
        starts[row] = (uint32_t)total;
        is_in_place &= span.start == total || span.count == 0;
        total += span.count;
    }
    TR_TRY(tr_vec_check_rows(task, total));
    starts[lists->count] = (uint32_t)total;
    if (offsets)
        *offsets = starts;
    if (!places)
        return TR_OK;

    uint32_t *rows = is_in_place ? NULL : TR_SCRATCH(task, uint32_t, total);
    for (uint32_t row = 0; rows && row < lists->count; row++) {
        tr_span span = lists->spans[row];
        for (uint32_t i = 0; i < span.count; i++)
            rows[starts[row] + i] = span.start + i;
    }
    *places = (tr_sel){rows, (uint32_t)total};
    return TR_OK;
}

tr_status tr_list_open(tr_task *task, const tr_vec *lists, const uint32_t **offsets,
                       const tr_vec **elements)
{
    tr_sel places;
    TR_TRY(tr_list_locate(task, lists, offsets, &places));
    return tr_vec_take(task, lists->children[0], places, elements);
}

tr_status tr_list_owners(tr_task *task, const uint32_t *offsets, uint32_t list_count, tr_sel *out)
{
    /* A running sum of list starts, since a loop for each list would mispredict at each end. */
    uint32_t total = offsets[list_count];
    uint32_t *owners = TR_SCRATCH_ZEROED(task, uint32_t, (size_t)total + 1);
    for (uint32_t list = 1; list < list_count; list++)
        owners[offsets[list]]++;
    uint32_t owner = 0;
    for (uint32_t i = 0; i < total; i++) {
        owner += owners[i];
        owners[i] = owner;
    }
    *out = (tr_sel){owners, total};
    return TR_OK;
}

tr_status tr_list_splice(tr_task *task, const tr_vec *const *parts, uint32_t part_count,
                         const tr_vec **out)
{
    /* Lists of lists, opened twice. */
    const tr_type *type = parts[0]->type;
    uint32_t count = parts[0]->count;
    tr_type *outer_type = TR_SCRATCH(task, tr_type, 1);
    tr_field *element = TR_SCRATCH(task, tr_field, 1);
    *element = (tr_field){NULL, type};
    *outer_type = (tr_type){TR_ROW, 1, element};
    const tr_vec *outer;
    TR_TRY(tr_list_from_columns(task, outer_type, count, parts, part_count, &outer));

    const uint32_t *part_offsets;
    const tr_vec *elements;
    TR_TRY(tr_list_open(task, outer->children[0], &part_offsets, &elements));
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)count + 1);
    for (size_t row = 0; row <= count; row++)
        offsets[row] = part_offsets[row * part_count];
    return tr_list_make(task, type, count, offsets, elements, NULL, out);
}

tr_status tr_list_fill_nulls(tr_task *task, const tr_vec *lists, const tr_vec **out)
{
    *out = lists;
    if (!lists->nulls || !memchr(lists->nulls, 1, lists->count))
        return TR_OK;
    const tr_vec *parts[2] = {lists->children[0]};
    TR_TRY(tr_vec_all_null(task, parts[0]->type, 1, &parts[1]));
    tr_vec *filled = TR_NEED(tr_vec_new(task, lists->type, lists->count));
    for (uint32_t row = 0; row < lists->count; row++)
        filled->spans[row] = lists->nulls[row] ? (tr_span){parts[0]->count, 1} : lists->spans[row];
    *out = filled;
    return tr_vec_concat(task, parts, 2, &filled->children[0]);
}
