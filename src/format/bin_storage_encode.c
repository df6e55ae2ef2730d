/* Works from the inside out, a column at a time. An encoded column is a vector of bytearrays, each
 * a whole value with its tag, in which a null is still null. */
#include "format/bin_storage_encode.h"

#include <math.h>

#include "data/big_number.h"
#include "data/datetime.h"
#include "data/list.h"
#include "data/pack.h"
#include "data/text_print.h"
#include "format/bin_storage_layout.h"

/* The most that a value takes beyond its strings or members. */
enum { MOST_HEAD_BYTES = 11 };

/* What writing the values of one vector needs. */
typedef struct encoder {
    const tr_vec *vec;
    uint8_t tag;
    const tr_vec **columns; /* a string's bytes, a tuple's fields, or the members of lists */
    uint32_t column_count;
    const uint32_t *offsets; /* for lists */
    size_t most_bytes;
} encoder;

static tr_status encode(tr_task *task, const tr_vec *vec, const void *unused, const tr_vec **out);

static tr_status content_of_strings(tr_task *task, const tr_vec *vec, const tr_vec **out)
{
    if (vec->type->kind != TR_BIGINTEGER)
        return tr_print_values(task, vec, out);
    tr_vec *bytes = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), vec->count));
    for (uint32_t row = 0; row < vec->count; row++)
        TR_TRY(tr_big_get_bytes(task, &vec->strs[row], &bytes->strs[row]));
    *out = bytes;
    return TR_OK;
}

static tr_status prepare_members(tr_task *task, const tr_vec *vec, encoder *out)
{
    const tr_vec *elements = vec;
    if (vec->type->kind != TR_TUPLE)
        TR_TRY(tr_list_open(task, vec, &out->offsets, &elements));
    bool has_fields = vec->type->kind == TR_TUPLE || vec->type->kind == TR_MAP;
    out->column_count = has_fields ? elements->type->field_count : 1;
    for (uint32_t i = 0; i < out->column_count; i++)
        TR_TRY(encode(task, has_fields ? elements->children[i] : elements, NULL, &out->columns[i]));
    return TR_OK;
}

static tr_status prepare(tr_task *task, const tr_vec *vec, encoder *out)
{
    tr_kind kind = vec->type->kind;
    *out = (encoder){vec, tr_bin_tag_of(kind), .most_bytes = (size_t)vec->count * MOST_HEAD_BYTES};
    out->columns = TR_SCRATCH(task, const tr_vec *, vec->type->field_count + 1);
    if (tr_kind_is_nested(kind))
        TR_TRY(prepare_members(task, vec, out));
    else if (tr_kind_is_view(kind))
        TR_TRY(content_of_strings(task, vec, &out->columns[out->column_count++]));
    for (uint32_t i = 0; i < out->column_count; i++) {
        for (uint32_t row = 0; row < out->columns[i]->count; row++)
            out->most_bytes += tr_max(out->columns[i]->strs[row].length, 1);
    }
    return TR_OK;
}

TR_INLINE char *put_head(uint8_t tag, uint64_t size, char *out)
{
    *out = (char)tag;
    return tr_bin_store(size, tr_bin_layouts[tag].size_bytes, out + 1);
}

TR_INLINE char *put_bytes(const tr_str *bytes, char *out)
{
    uint32_t length = bytes->length;
    tr_copy_padded(tr_str_bytes(bytes), length, out);
    return out + length;
}

static char *put_nested(const encoder *values, uint32_t row, char *out)
{
    uint32_t first = values->offsets ? values->offsets[row] : row;
    uint32_t end = values->offsets ? values->offsets[row + 1] : row + 1;
    out = put_head(values->tag, values->offsets ? end - first : values->column_count, out);
    for (uint32_t member = first; member < end; member++) {
        for (uint32_t i = 0; i < values->column_count; i++) {
            if (tr_vec_is_null(values->columns[i], member))
                *out++ = TR_BIN_NULL;
            else
                out = put_bytes(&values->columns[i]->strs[member], out);
        }
    }
    return out;
}

/* Java writes every NaN with the same bits. */
static char *put_fixed(const tr_vec *vec, uint32_t row, char *out)
{
    switch (vec->type->kind) {
    case TR_BOOLEAN:
        return tr_bin_store(vec->booleans[row], 1, out);
    case TR_INT:
        return tr_bin_store((uint32_t)vec->ints[row], 4, out);
    case TR_FLOAT:
        return tr_bin_store(isnan(vec->floats[row]) ? 0x7fc00000 : (uint32_t)vec->ints[row], 4,
                            out);
    case TR_LONG:
        return tr_bin_store((uint64_t)vec->longs[row], 8, out);
    case TR_DOUBLE:
        return tr_bin_store(
            isnan(vec->doubles[row]) ? 0x7ff8000000000000 : (uint64_t)vec->longs[row], 8, out);
    default:
        out = tr_bin_store((uint64_t)tr_datetime_millis(vec->longs[row]), 8, out);
        return tr_bin_store((uint64_t)tr_datetime_offset_minutes(vec->longs[row]), 2, out);
    }
}

static char *put_value(const encoder *values, uint32_t row, char *out)
{
    tr_kind kind = values->vec->type->kind;
    if (tr_kind_is_nested(kind))
        return put_nested(values, row, out);
    if (!tr_kind_is_view(kind)) {
        *out = (char)values->tag;
        return put_fixed(values->vec, row, out + 1);
    }
    const tr_str *bytes = &values->columns[0]->strs[row];
    bool is_long = kind == TR_CHARARRAY && bytes->length >= TR_BIN_LONG_CHARARRAY_BYTES;
    out = put_head(is_long ? TR_BIN_LONG_CHARARRAY : values->tag, bytes->length, out);
    return put_bytes(bytes, out);
}

static tr_status encode(tr_task *task, const tr_vec *vec, const void *unused, const tr_vec **out)
{
    if (vec->type->kind == TR_DYNAMIC)
        return tr_dynamic_apply(task, vec, encode, unused, tr_type_of(TR_BYTEARRAY), out);
    encoder values;
    TR_TRY(prepare(task, vec, &values));
    char *next = TR_SCRATCH(task, char, values.most_bytes + TR_PADDING_BYTES);
    tr_vec *encoded = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), vec->count));
    for (uint32_t row = 0; row < vec->count; row++) {
        const char *start = next;
        next = put_value(&values, row, next);
        TR_TRY(tr_vec_check_string(task, (size_t)(next - start)));
        encoded->strs[row] = tr_str_view(start, (uint32_t)(next - start));
    }
    *out = encoded;
    return tr_vec_add_nulls(task, encoded, vec->nulls);
}

tr_status tr_bin_encode_records(tr_task *task, const tr_vec *rows, tr_buffer *out)
{
    encoder values;
    TR_TRY(prepare(task, rows, &values));
    TR_TRY(tr_buffer_reserve(out, values.most_bytes + (size_t)rows->count * TR_BIN_MARKER_BYTES));
    char *next = out->bytes + out->length;
    for (uint32_t row = 0; row < rows->count; row++) {
        memcpy(next, TR_BIN_MARKER, sizeof TR_BIN_MARKER);
        next = put_nested(&values, row, next + TR_BIN_MARKER_BYTES);
    }
    out->length = (size_t)(next - out->bytes);
    return TR_OK;
}
