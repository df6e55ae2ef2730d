#include "data/text_print.h"

#include "data/big_text.h"
#include "data/datetime.h"
#include "data/list.h"
#include "data/number_print.h"
#include "data/pack.h"

enum { LONGEST_DELIMITER = 8 };

/* How the members of a tuple or list are put together. A zero bracket is none. */
typedef struct style {
    char opening;
    char closing;
    char delimiter[LONGEST_DELIMITER];
    size_t delimiter_length;
} style;

static const style no_style = {0};
static const style tuple_style = {'(', ')', ",", 1};
static const style bag_style = {'{', '}', ",", 1};
static const style map_style = {'[', ']', ",", 1};
static const style entry_style = {0, 0, "#", 1};

/* A flat column, in the form that the row loop reads fastest. */
typedef struct flat_column {
    tr_kind kind;
    const uint8_t *nulls;
    const void *values;
    tr_digits digits;
} flat_column;

/* The text of tuples or lists, measured and ready to write. */
typedef struct printer {
    uint32_t count;
    style style;
    flat_column *columns; /* a tuple's fields, or the one column of a list's elements */
    uint32_t column_count;
    const uint32_t *offsets; /* for lists */
    size_t most_bytes;
} printer;

static tr_status print_styled(tr_task *task, const tr_vec *vec, style with, const tr_vec **out);

static tr_status add_column(tr_task *task, const tr_vec *vec, printer *rows)
{
    tr_kind kind = vec->type->kind;
    if (tr_kind_is_nested(kind) || kind == TR_DYNAMIC || kind == TR_DATETIME ||
        tr_kind_is_big(kind))
        TR_TRY(tr_print_values(task, vec, &vec));
    kind = vec->type->kind;
    flat_column *column = &rows->columns[rows->column_count++];
    *column = (flat_column){.kind = kind, .nulls = vec->nulls, .values = vec->data};
    if (tr_kind_is_number(kind))
        TR_TRY(tr_digits_of(task, vec, &column->digits));
    size_t bytes = vec->count * rows->style.delimiter_length;
    if (!tr_kind_is_string(kind))
        bytes += (size_t)vec->count * TR_NUMBER_BYTES;
    for (uint32_t row = 0; tr_kind_is_string(kind) && row < vec->count; row++)
        bytes += vec->strs[row].length;
    rows->most_bytes += bytes;
    return TR_OK;
}

static tr_status prepare(tr_task *task, const tr_vec *vec, style with, printer *out)
{
    const tr_type *type = vec->type;
    *out = (printer){.count = vec->count, .style = with, .most_bytes = 2 * (size_t)vec->count};
    out->columns = TR_SCRATCH(task, flat_column, type->field_count + 1);
    if (tr_kind_is_list(type->kind)) {
        const tr_vec *elements;
        TR_TRY(tr_list_open(task, vec, &out->offsets, &elements));
        if (type->kind == TR_MAP)
            TR_TRY(print_styled(task, elements, entry_style, &elements));
        return add_column(task, elements, out);
    }
    if (type->kind != TR_TUPLE)
        return add_column(task, vec, out);
    for (uint32_t i = 0; i < type->field_count; i++)
        TR_TRY(add_column(task, vec->children[i], out));
    return TR_OK;
}

TR_INLINE char *write_value(const flat_column *column, uint32_t row, char *out)
{
    if (column->nulls && column->nulls[row])
        return out;
    if (tr_kind_is_string(column->kind)) {
        const tr_str *str = (const tr_str *)column->values + row;
        uint32_t length = str->length;
        tr_copy_padded(tr_str_bytes(str), length, out);
        return out + length;
    }
    if (column->kind == TR_LONG)
        return tr_print_digits(TR_LONG, column->values, column->digits, row, out);
    if (column->kind == TR_DOUBLE)
        return tr_print_digits(TR_DOUBLE, column->values, column->digits, row, out);
    if (column->kind == TR_INT)
        return tr_print_digits(TR_INT, column->values, column->digits, row, out);
    if (column->kind == TR_FLOAT)
        return tr_print_digits(TR_FLOAT, column->values, column->digits, row, out);
    bool is_true = ((const uint8_t *)column->values)[row];
    memcpy(out, is_true ? "true" : "false", 5);
    return out + 5 - is_true;
}

TR_INLINE char *write_row(const printer *rows, bool is_list, uint32_t row, char *out)
{
    *out = rows->style.opening;
    out += rows->style.opening != 0;
    uint32_t first = is_list ? rows->offsets[row] : 0;
    uint32_t end = is_list ? rows->offsets[row + 1] : rows->column_count;
    for (uint32_t i = first; i < end; i++) {
        out =
            is_list ? write_value(rows->columns, i, out) : write_value(&rows->columns[i], row, out);
        memcpy(out, rows->style.delimiter, LONGEST_DELIMITER);
        out += rows->style.delimiter_length;
    }
    out -= first < end ? rows->style.delimiter_length : 0;
    *out = rows->style.closing;
    return out + (rows->style.closing != 0);
}

/* Returns the end of the text, and notes where each row ends if `ends` is given. */
TR_KERNEL char *write_rows(const printer *prepared, char *out, const char **ends)
{
    /* A copy, which the compiler knows that writing text cannot change. */
    const printer rows = *prepared;
    for (uint32_t row = 0; row < rows.count; row++) {
        out = rows.offsets ? write_row(&rows, true, row, out) : write_row(&rows, false, row, out);
        if (ends)
            ends[row] = out;
    }
    return out;
}

static tr_status print_styled(tr_task *task, const tr_vec *vec, style with, const tr_vec **out)
{
    printer rows;
    TR_TRY(prepare(task, vec, with, &rows));
    char *text = TR_SCRATCH(task, char, rows.most_bytes + TR_PADDING_BYTES);
    const char **ends = TR_SCRATCH(task, const char *, vec->count);
    write_rows(&rows, text, ends);

    tr_vec *strings = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), vec->count));
    strings->is_ascii = !tr_kind_is_nested(vec->type->kind);
    const char *start = text;
    for (uint32_t row = 0; row < vec->count; start = ends[row++]) {
        TR_TRY(tr_vec_check_string(task, (size_t)(ends[row] - start)));
        strings->strs[row] = tr_str_view(start, (uint32_t)(ends[row] - start));
    }
    *out = strings;
    return tr_vec_add_nulls(task, strings, vec->nulls);
}

static tr_status print_visited(tr_task *task, const tr_vec *values, const void *context,
                               const tr_vec **out)
{
    (void)context;
    return tr_print_values(task, values, out);
}

tr_status tr_print_values(tr_task *task, const tr_vec *vec, const tr_vec **out)
{
    switch (vec->type->kind) {
    case TR_BYTEARRAY:
    case TR_CHARARRAY: {
        tr_vec *strings = TR_NEED(tr_vec_share(task, vec));
        strings->type = tr_type_of(TR_CHARARRAY);
        *out = strings;
        return TR_OK;
    }
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return tr_print_big_numbers(task, vec, out);
    case TR_DATETIME:
        return tr_print_datetimes(task, vec, out);
    case TR_DYNAMIC:
        return tr_dynamic_apply(task, vec, print_visited, NULL, tr_type_of(TR_CHARARRAY), out);
    case TR_TUPLE:
    case TR_ROW:
        return print_styled(task, vec, tuple_style, out);
    case TR_BAG:
        return print_styled(task, vec, bag_style, out);
    case TR_MAP:
        return print_styled(task, vec, map_style, out);
    default:
        return print_styled(task, vec, no_style, out);
    }
}

tr_status tr_print_lines(tr_task *task, const tr_vec *tuples, const char *delimiter,
                         size_t delimiter_length, tr_buffer *out)
{
    assert(delimiter_length <= LONGEST_DELIMITER);
    style line_style = {.closing = '\n', .delimiter_length = delimiter_length};
    memcpy(line_style.delimiter, delimiter, delimiter_length);
    printer rows;
    TR_TRY(prepare(task, tuples, line_style, &rows));
    TR_TRY(tr_buffer_reserve(out, rows.most_bytes));
    out->length = (size_t)(write_rows(&rows, out->bytes + out->length, NULL) - out->bytes);
    return TR_OK;
}
