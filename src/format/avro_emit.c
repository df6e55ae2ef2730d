#include "format/avro_emit.h"

#include "format/avro_binary.h"

TR_INLINE char *emit_bytes(const tr_str *str, char *to)
{
    /* Most strings fit one move, so their lengths cost no branch. */
    enum { SHORT_BYTES = 32 };
    size_t length = str->length;
    if (TR_LIKELY(length <= SHORT_BYTES))
        memcpy(to, tr_str_bytes(str), SHORT_BYTES);
    else
        memcpy(to, str->pointer, length);
    return to + length;
}

TR_INLINE char *emit_fixed(const void *values, size_t width, size_t row, char *to)
{
    memcpy(to, (const char *)values + row * width, width);
    return to + width;
}

static char *emit_nested(const tr_avro_column *column, uint32_t row, char *to)
{
    if (column->form == TR_AVRO_EMIT_RECORD) {
        for (uint32_t i = 0; i < column->child_count; i++)
            to = tr_avro_emit(&column->children[i], row, row + 1, to);
        return to;
    }
    const uint32_t *offsets = (const uint32_t *)column->values + row;
    if (offsets[1] > offsets[0]) {
        to = tr_avro_write_count(offsets[1] - offsets[0], to);
        to = tr_avro_emit(column->children, offsets[0], offsets[1], to);
    }
    return tr_avro_write_count(0, to);
}

TR_INLINE char *emit_value(const tr_avro_column *column, uint32_t row, char *to)
{
    if (column->nulls && column->nulls[row])
        return tr_avro_write_count((uint32_t)column->null_branch, to);
    const void *values = column->values;
    tr_avro_form form = column->form;
    if (column->branch >= 0)
        to = tr_avro_write_count((uint32_t)column->branch, to);
    switch (form) {
    case TR_AVRO_EMIT_NOTHING:
        return to;
    case TR_AVRO_EMIT_BOOLEAN:
        return emit_fixed(values, 1, row, to);
    case TR_AVRO_EMIT_INT:
        return tr_avro_write_long(((const int32_t *)values)[row], to);
    case TR_AVRO_EMIT_LONG:
        return tr_avro_write_long(((const int64_t *)values)[row], to);
    case TR_AVRO_EMIT_FLOAT:
        return emit_fixed(values, sizeof(float), row, to);
    case TR_AVRO_EMIT_DOUBLE:
        return emit_fixed(values, sizeof(double), row, to);
    case TR_AVRO_EMIT_STRING: {
        const tr_str *str = (const tr_str *)values + row;
        return emit_bytes(str, tr_avro_write_count(str->length, to));
    }
    case TR_AVRO_EMIT_RAW:
        return emit_bytes((const tr_str *)values + row, to);
    default:
        return emit_nested(column, row, to);
    }
}

TR_KERNEL char *emit_rows(const tr_avro_column *fields, uint32_t field_count, uint32_t first,
                          uint32_t end, char *to)
{
    for (uint32_t row = first; row < end; row++) {
        for (const tr_avro_column *field = fields; field < fields + field_count; field++)
            to = emit_value(field, row, to);
    }
    return to;
}

char *tr_avro_emit(const tr_avro_column *column, uint32_t first, uint32_t end, char *to)
{
    if (column->form == TR_AVRO_EMIT_RECORD && column->branch < 0)
        return emit_rows(column->children, column->child_count, first, end, to);
    return emit_rows(column, 1, first, end, to);
}
