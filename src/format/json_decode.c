#include "format/json_decode.h"

#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "data/text_parse.h"

typedef struct column {
    const tr_json_value *values;
    tr_sel sel;
} column;

/* The members of objects or arrays, one list after the other. */
typedef struct lists {
    uint32_t *offsets;
    uint8_t *nulls;
    column keys; /* only of maps */
    column values;
} lists;

static column column_of(const tr_json_value *values, uint32_t count)
{
    return (column){values, tr_sel_all(count)};
}

TR_INLINE const tr_json_value *value_at(column in, uint32_t row)
{
    return &in.values[tr_sel_row(in.sel, row)];
}

TR_INLINE bool is_null(const tr_json_value *value)
{
    return value->kind <= TR_JSON_NULL;
}

static tr_status decode(tr_task *task, column in, const tr_type *type, const tr_vec **out);

/* Returns whether any value has escapes. */
TR_KERNEL bool gather_text(column in, uint8_t *restrict nulls, tr_slices *out)
{
    static const char nothing[TR_PADDING_BYTES];
    const char **restrict starts = out->starts;
    uint32_t *restrict lengths = out->lengths;
    uint32_t flags = 0;
    for (size_t row = 0; row < in.sel.count; row++) {
        tr_json_value value = *value_at(in, (uint32_t)row);
        nulls[row] = is_null(&value);
        starts[row] = value.start ? value.start : nothing;
        lengths[row] = is_null(&value) ? 0 : value.length;
        flags |= value.flags;
    }
    out->nulls = nulls;
    out->is_ascii = !(flags & TR_JSON_MAY_PASS_ASCII);
    return flags & TR_JSON_HAS_ESCAPES;
}

/* Reads a string's content, or any other value's JSON text, as the text loaders would. */
static tr_status decode_text(tr_task *task, column in, const tr_type *type, const tr_vec **out)
{
    tr_slices text;
    TR_TRY(tr_slices_new(task, in.sel.count, &text));
    bool has_escapes = gather_text(in, TR_SCRATCH(task, uint8_t, in.sel.count), &text);
    for (uint32_t row = 0; has_escapes && row < in.sel.count; row++) {
        tr_json_value value = *value_at(in, row);
        if (!(value.flags & TR_JSON_HAS_ESCAPES))
            continue;
        TR_TRY(tr_json_unescape(task, &value));
        text.starts[row] = value.start;
        text.lengths[row] = value.length;
    }
    return tr_parse_text(task, &text, type, out);
}

/* Only true and false start with a small letter. Anything else has to be read as text. */
static tr_status decode_booleans(tr_task *task, column in, const tr_type *type, const tr_vec **out)
{
    tr_vec *booleans = TR_NEED(tr_vec_new(task, type, in.sel.count));
    for (uint32_t row = 0; row < in.sel.count; row++) {
        const tr_json_value *value = value_at(in, row);
        if (is_null(value))
            TR_TRY(tr_vec_set_null(task, booleans, row));
        else if (value->kind == TR_JSON_BARE && *value->start >= 'a')
            booleans->booleans[row] = *value->start == 't';
        else
            return decode_text(task, in, type, out);
    }
    *out = booleans;
    return TR_OK;
}

/* Jackson drops the fraction of a number that is read as a BigInteger. */
static tr_status decode_big_integers(tr_task *task, column in, const tr_type *type,
                                     const tr_vec **out)
{
    TR_TRY(decode_text(task, in, tr_type_of(TR_BIGDECIMAL), out));
    return tr_cast(task, *out, type, out);
}

/* Whether `value` is the object or array that `type` is read from. Warns unless it is, or is null.
 */
static bool check_shape(tr_task *task, const tr_json_value *value, tr_kind type)
{
    bool is_array_wanted = type == TR_BAG || (type == TR_ROW && value->kind == TR_JSON_ARRAY);
    if (value->kind == (is_array_wanted ? TR_JSON_ARRAY : TR_JSON_OBJECT))
        return true;
    if (!is_null(value))
        tr_task_warn(task, TR_WARN_WRONG_TYPE, value->start, value->length);
    return false;
}

/* In a bag, a value that is not an object is the first field of its tuple, as in Pig. */
static tr_status decode_tuples(tr_task *task, column in, const tr_type *type, bool is_in_bag,
                               const tr_vec **out)
{
    uint32_t count = in.sel.count;
    size_t width = type->field_count;
    const char **cursors = TR_SCRATCH(task, const char *, count);
    for (uint32_t row = 0; row < count; row++) {
        const tr_json_value *value = value_at(in, row);
        cursors[row] = value->kind == TR_JSON_OBJECT ? value->start : NULL;
    }
    tr_json_records records;
    TR_TRY(tr_json_match(task, type, cursors, count, &records));
    uint8_t *nulls = TR_SCRATCH_ZEROED(task, uint8_t, count);
    for (uint32_t row = 0; row < count; row++) {
        const tr_json_value *value = value_at(in, row);
        if (is_in_bag && width > 0 && value->kind != TR_JSON_OBJECT)
            records.fields[0].values[row] = *value;
        else
            nulls[row] = !check_shape(task, value, TR_TUPLE);
    }
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, width);
    for (uint32_t i = 0; i < width; i++)
        TR_TRY(tr_json_decode_field(task, records, i, tr_sel_all(count), &fields[i]));
    return tr_tuple_make(task, type, count, fields, nulls, out);
}

/* Walks over each value twice: to count its members, and to note them. */
static tr_status open_lists(tr_task *task, column in, tr_kind type, lists *out)
{
    uint32_t count = in.sel.count;
    out->offsets = TR_SCRATCH(task, uint32_t, (size_t)count + 1);
    out->nulls = TR_SCRATCH(task, uint8_t, count);
    tr_json_value key;
    tr_json_value value;
    size_t total = 0;
    for (uint32_t row = 0; row < count; row++) {
        out->offsets[row] = (uint32_t)total;
        out->nulls[row] = !check_shape(task, value_at(in, row), type);
        tr_json_members members = tr_json_members_of(value_at(in, row));
        while (!out->nulls[row] && tr_json_next_member(&members, &key, &value))
            total++;
    }
    TR_TRY(tr_vec_check_rows(task, total));
    out->offsets[count] = (uint32_t)total;

    tr_json_value *keys = type == TR_MAP ? TR_SCRATCH(task, tr_json_value, total) : NULL;
    tr_json_value *values = TR_SCRATCH(task, tr_json_value, total);
    for (uint32_t row = 0; row < count; row++) {
        tr_json_members members = tr_json_members_of(value_at(in, row));
        for (uint32_t i = out->offsets[row]; i < out->offsets[row + 1]; i++)
            tr_json_next_member(&members, keys ? &keys[i] : &key, &values[i]);
    }
    out->keys = column_of(keys, (uint32_t)total);
    out->values = column_of(values, (uint32_t)total);
    return TR_OK;
}

/* Tuples without a schema, in a bag. A flat value is a tuple of one field. */
static tr_status decode_rows_of_bag(tr_task *task, column in, const tr_type *type, bool is_flat,
                                    const tr_vec **out)
{
    if (!is_flat)
        return decode(task, in, type, out);
    const tr_vec *only_field;
    TR_TRY(decode(task, in, tr_type_element(type), &only_field));
    return tr_list_from_columns(task, type, in.sel.count, &only_field, 1, out);
}

/* JsonStorage writes each value of a map as a string of its Pig text, even a tuple or bag. */
static tr_status decode_nested_of_map(tr_task *task, column in, const tr_type *type, bool is_flat,
                                      const tr_vec **out)
{
    return is_flat ? decode_text(task, in, type, out) : decode(task, in, type, out);
}

typedef tr_status part_decoder(tr_task *task, column in, const tr_type *type, bool is_flat,
                               const tr_vec **out);

/* Decodes the objects and arrays apart from the other values. */
static tr_status decode_in_parts(tr_task *task, column in, const tr_type *type,
                                 part_decoder *decode_part, const tr_vec **out)
{
    uint8_t *is_flat = TR_SCRATCH(task, uint8_t, in.sel.count);
    for (uint32_t row = 0; row < in.sel.count; row++)
        is_flat[row] = value_at(in, row)->kind < TR_JSON_OBJECT;
    const tr_vec *parts[2];
    tr_sel places[2];
    for (int i = 0; i < 2; i++) {
        column part = in;
        TR_TRY(tr_sel_where(task, is_flat, in.sel.count, i, &places[i]));
        TR_TRY(tr_sel_compose(task, in.sel, places[i], &part.sel));
        TR_TRY(decode_part(task, part, type, i, &parts[i]));
    }
    return tr_vec_merge(task, type, in.sel.count, parts, places, 2, out);
}

static tr_status decode_map_values(tr_task *task, column in, const tr_type *map, const tr_vec **out)
{
    const tr_type *type = tr_type_map_value(map);
    if (tr_kind_is_nested(type->kind))
        return decode_in_parts(task, in, type, decode_nested_of_map, out);
    return decode(task, in, type, out);
}

static tr_status decode_lists(tr_task *task, column in, const tr_type *type, const tr_vec **out)
{
    lists opened;
    TR_TRY(open_lists(task, in, type->kind, &opened));
    const tr_type *element = tr_type_element(type);
    const tr_vec *values;
    if (type->kind == TR_MAP) {
        const tr_vec *keys;
        TR_TRY(decode_text(task, opened.keys, tr_type_of(TR_CHARARRAY), &keys));
        TR_TRY(decode_map_values(task, opened.values, type, &values));
        return tr_map_make(task, type, in.sel.count, opened.offsets, keys, values, opened.nulls,
                           out);
    }
    if (type->kind == TR_ROW)
        TR_TRY(decode(task, opened.values, element, &values));
    else if (element->kind == TR_ROW)
        TR_TRY(decode_in_parts(task, opened.values, element, decode_rows_of_bag, &values));
    else
        TR_TRY(decode_tuples(task, opened.values, element, true, &values));
    return tr_list_make(task, type, in.sel.count, opened.offsets, values, opened.nulls, out);
}

static tr_status decode(tr_task *task, column in, const tr_type *type, const tr_vec **out)
{
    if (type->kind == TR_TUPLE)
        return decode_tuples(task, in, type, false, out);
    if (tr_kind_is_list(type->kind))
        return decode_lists(task, in, type, out);
    if (type->kind == TR_BOOLEAN)
        return decode_booleans(task, in, type, out);
    if (type->kind == TR_BIGINTEGER)
        return decode_big_integers(task, in, type, out);
    return decode_text(task, in, type, out);
}

tr_status tr_json_decode_field(tr_task *task, tr_json_records records, uint32_t field, tr_sel sel,
                               const tr_vec **out)
{
    column in = {records.fields[field].values, sel};
    const char *name = records.tuple->fields[field].name;
    bool may_warn = name && records.fields[field].may_be_by_position;
    for (uint32_t row = 0; may_warn && row < sel.count; row++) {
        if (value_at(in, row)->flags & TR_JSON_IS_BY_POSITION)
            tr_task_warn(task, TR_WARN_FIELD_BY_POSITION, name, strlen(name));
    }
    return decode(task, in, records.tuple->fields[field].type, out);
}
