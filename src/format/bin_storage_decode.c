#include "format/bin_storage_decode.h"

#include "data/big_number.h"
#include "data/cast.h"
#include "data/datetime.h"
#include "data/list.h"
#include "data/map.h"
#include "format/bin_storage_layout.h"

enum { MINUTES_PER_DAY = 24 * 60 };

static tr_status new_values(tr_task *task, size_t count, tr_bin_values *out)
{
    *out = (tr_bin_values){TR_SCRATCH(task, const char *, count), (uint32_t)count};
    return TR_OK;
}

tr_status tr_bin_take(tr_task *task, tr_bin_values in, tr_sel sel, tr_bin_values *out)
{
    TR_TRY(new_values(task, sel.count, out));
    for (uint32_t i = 0; i < sel.count; i++)
        out->starts[i] = in.starts[tr_sel_row(sel, i)];
    return TR_OK;
}

uint32_t tr_bin_kinds(tr_bin_values in)
{
    uint32_t kinds = 0;
    for (uint32_t row = 0; row < in.count; row++)
        kinds |= (uint32_t)(*in.starts[row] != TR_BIN_NULL)
                 << tr_bin_layout_at(in.starts[row]).kind;
    return kinds;
}

tr_status tr_bin_open(tr_task *task, tr_bin_values in, bool has_keys, tr_bin_lists *out)
{
    out->offsets = TR_SCRATCH(task, uint32_t, (size_t)in.count + 1);
    size_t total = 0;
    for (uint32_t row = 0; row < in.count; row++) {
        out->offsets[row] = (uint32_t)total;
        total += tr_bin_size(in.starts[row]);
    }
    TR_TRY(tr_vec_check_rows(task, total));
    out->offsets[in.count] = (uint32_t)total;
    TR_TRY(new_values(task, has_keys ? total : 0, &out->keys));
    TR_TRY(new_values(task, total, &out->values));
    for (uint32_t row = 0; row < in.count; row++) {
        const char *next = tr_bin_content(in.starts[row]);
        for (uint32_t i = out->offsets[row]; i < out->offsets[row + 1]; i++) {
            if (has_keys) {
                out->keys.starts[i] = next;
                next = tr_bin_skip(next);
            }
            out->values.starts[i] = next;
            next = tr_bin_skip(next);
        }
    }
    return TR_OK;
}

tr_status tr_bin_field(tr_task *task, const tr_bin_lists *tuples, uint32_t field, tr_sel sel,
                       tr_bin_values *out)
{
    static const char missing[TR_PADDING_BYTES] = {TR_BIN_NULL};
    TR_TRY(new_values(task, sel.count, out));
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *bounds = &tuples->offsets[tr_sel_row(sel, i)];
        out->starts[i] =
            field < bounds[1] - bounds[0] ? tuples->values.starts[bounds[0] + field] : missing;
    }
    return TR_OK;
}

tr_status tr_bin_check_widths(tr_task *task, const uint32_t *offsets, uint32_t count,
                              uint32_t guessed_width)
{
    for (uint32_t row = 0; row < count; row++) {
        uint32_t width = offsets[row + 1] - offsets[row];
        if (width > guessed_width) {
            return TR_FAIL(task,
                           "%s: a tuple has %u fields, but BinStorage guessed %u from the first "
                           "record; declare the fields with AS",
                           task->origin->parts->path, width, guessed_width);
        }
    }
    return TR_OK;
}

static tr_status decode_nested(tr_task *task, tr_bin_values in, const tr_type *type, bool is_guess,
                               const uint8_t *nulls, const tr_vec **out)
{
    tr_bin_lists opened;
    TR_TRY(tr_bin_open(task, in, type->kind == TR_MAP, &opened));
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, type->field_count + 1);
    if (type->kind == TR_MAP) {
        TR_TRY(tr_bin_decode(task, opened.keys, tr_type_of(TR_CHARARRAY), false, &parts[0]));
        TR_TRY(tr_bin_decode(task, opened.values, tr_type_map_value(type), is_guess, &parts[1]));
        return tr_map_make(task, type, in.count, opened.offsets, parts[0], parts[1], nulls, out);
    }
    if (type->kind != TR_TUPLE) {
        TR_TRY(tr_bin_decode(task, opened.values, tr_type_element(type), is_guess, parts));
        return tr_list_make(task, type, in.count, opened.offsets, parts[0], nulls, out);
    }
    if (is_guess)
        TR_TRY(tr_bin_check_widths(task, opened.offsets, in.count, type->field_count));
    for (uint32_t i = 0; i < type->field_count; i++) {
        tr_bin_values field;
        TR_TRY(tr_bin_field(task, &opened, i, tr_sel_all(in.count), &field));
        TR_TRY(tr_bin_decode(task, field, type->fields[i].type, is_guess, &parts[i]));
    }
    return tr_tuple_make(task, type, in.count, parts, nulls, out);
}

static tr_status decode_strings(tr_task *task, tr_bin_values in, const tr_type *type,
                                const uint8_t *nulls, const tr_vec **out)
{
    tr_slices text;
    TR_TRY(tr_slices_new(task, in.count, &text));
    text.nulls = nulls;
    for (uint32_t row = 0; row < in.count; row++) {
        text.starts[row] = tr_bin_content(in.starts[row]);
        text.lengths[row] = (uint32_t)tr_bin_size(in.starts[row]);
    }
    return tr_parse_text(task, &text, type, out);
}

static tr_status decode_datetime(tr_task *task, const char *content, uint32_t row, tr_vec *values)
{
    int64_t millis = (int64_t)tr_bin_load(content, 8);
    int16_t minutes = (int16_t)tr_bin_load(content + 8, 2);
    if (!tr_datetime_fits(millis) || minutes <= -MINUTES_PER_DAY || minutes >= MINUTES_PER_DAY) {
        tr_task_warn(task, TR_WARN_OUT_OF_RANGE, "datetime", strlen("datetime"));
        return tr_vec_set_null(task, values, row);
    }
    values->longs[row] = tr_datetime_make(millis, tr_zone_of_offset(minutes));
    return TR_OK;
}

static tr_status decode_number(tr_task *task, const char *value, uint32_t row, tr_vec *values)
{
    tr_kind kind = values->type->kind;
    if (*value == TR_BIN_NULL)
        return tr_vec_set_null(task, values, row);
    if (kind == TR_BIGINTEGER)
        return tr_big_set_bytes(task, tr_bin_content(value), tr_bin_size(value), 0, values, row);
    if (kind == TR_DATETIME)
        return decode_datetime(task, value + 1, row, values);
    if (kind == TR_BOOLEAN)
        values->booleans[row] = value[1] != 0;
    else if (tr_kind_bytes(kind) == 4)
        values->ints[row] = (int32_t)tr_bin_load(value + 1, 4);
    else
        values->longs[row] = (int64_t)tr_bin_load(value + 1, 8);
    return TR_OK;
}

static tr_status decode_numbers(tr_task *task, tr_bin_values in, const tr_type *type,
                                const tr_vec **out)
{
    tr_vec *values = TR_NEED(tr_vec_new(task, type, in.count));
    for (uint32_t row = 0; row < in.count; row++)
        TR_TRY(decode_number(task, in.starts[row], row, values));
    *out = values;
    return TR_OK;
}

/* Every value is null or of the type's kind. */
static tr_status decode_alike(tr_task *task, tr_bin_values in, const tr_type *type, bool is_guess,
                              const tr_vec **out)
{
    bool is_text = tr_kind_is_string(type->kind) || type->kind == TR_BIGDECIMAL;
    if (!is_text && !tr_kind_is_nested(type->kind))
        return decode_numbers(task, in, type, out);
    uint8_t *nulls = TR_SCRATCH(task, uint8_t, in.count);
    for (uint32_t row = 0; row < in.count; row++)
        nulls[row] = *in.starts[row] == TR_BIN_NULL;
    return is_text ? decode_strings(task, in, type, nulls, out)
                   : decode_nested(task, in, type, is_guess, nulls, out);
}

static tr_kind stored_kind(const tr_type *type)
{
    return type->kind == TR_ROW ? TR_TUPLE : type->kind;
}

static bool would_narrow(tr_kind from, tr_kind to)
{
    return tr_kind_is_numeric(from) && (to == TR_BOOLEAN || (tr_kind_is_numeric(to) && from > to));
}

/* Every value is of `kind`. */
static tr_status decode_kind(tr_task *task, tr_bin_values in, tr_kind kind, const tr_type *type,
                             bool is_guess, const tr_vec **out)
{
    if (kind == stored_kind(type))
        return decode_alike(task, in, type, is_guess, out);
    if (is_guess && would_narrow(kind, type->kind)) {
        for (uint32_t row = 0; row < in.count; row++)
            tr_task_warn(task, TR_WARN_WRONG_TYPE, tr_kind_name(kind), strlen(tr_kind_name(kind)));
        return tr_vec_all_null(task, type, in.count, out);
    }
    const tr_vec *values;
    TR_TRY(decode_alike(task, in, tr_type_of(kind), false, &values));
    /* For dynamic values, a cast that does not exist is a warning. */
    if (!tr_cast_exists(values->type, type))
        TR_TRY(tr_cast(task, values, tr_type_of(TR_DYNAMIC), &values));
    return tr_cast(task, values, type, out);
}

tr_status tr_bin_decode(tr_task *task, tr_bin_values values, const tr_type *type, bool is_guess,
                        const tr_vec **out)
{
    uint32_t kinds = tr_bin_kinds(values);
    if (kinds == 1U << stored_kind(type))
        return decode_alike(task, values, type, is_guess, out);

    const tr_vec *parts[TR_KIND_COUNT];
    tr_sel places[TR_KIND_COUNT];
    uint32_t part_count = 0;
    uint8_t *has_kind = TR_SCRATCH(task, uint8_t, values.count);
    for (; kinds; kinds &= kinds - 1, part_count++) {
        tr_kind kind = (tr_kind)__builtin_ctz(kinds);
        for (uint32_t row = 0; row < values.count; row++)
            has_kind[row] = tr_bin_layout_at(values.starts[row]).kind == kind;
        tr_bin_values part;
        TR_TRY(tr_sel_where(task, has_kind, values.count, true, &places[part_count]));
        TR_TRY(tr_bin_take(task, values, places[part_count], &part));
        TR_TRY(decode_kind(task, part, kind, type, is_guess, &parts[part_count]));
    }
    return tr_vec_merge(task, type, values.count, parts, places, part_count, out);
}
