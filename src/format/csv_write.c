#include "format/csv_write.h"

#include "data/list.h"
#include "data/text_print.h"
#include "format/piggybank_text.h"

/* A quick test, which lets most fields pass as they are. */
TR_INLINE bool has_special_byte(const tr_str *field, uint8_t delimiter)
{
    const char *bytes = tr_str_bytes(field);
    for (size_t done = 0; done < field->length; done += sizeof(uint64_t)) {
        uint64_t word = tr_load_word(bytes + done);
        uint64_t found = tr_match_byte(word, delimiter) | tr_match_byte(word, '"') |
                         tr_match_byte(word, '\n') | tr_match_byte(word, '\r');
        if (found)
            return done + (size_t)__builtin_ctzll(found) / 8 < field->length;
    }
    return false;
}

static bool needs_quotes(const tr_csv_dialect *dialect, const char *bytes, size_t length)
{
    if (memmem(bytes, length, dialect->delimiter, dialect->delimiter_length) ||
        memchr(bytes, '"', length))
        return true;
    return dialect->is_multiline && (memchr(bytes, '\n', length) || memchr(bytes, '\r', length));
}

static tr_status escape(tr_task *task, const tr_csv_dialect *dialect, tr_csv_breaks breaks,
                        const tr_str *field, tr_str *out)
{
    const char *bytes = tr_str_bytes(field);
    size_t length = field->length;
    bool is_quoted = needs_quotes(dialect, bytes, length);
    char *text = TR_SCRATCH(task, char, 2 * length + 2);
    size_t used = is_quoted;
    text[0] = '"';
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\r' && breaks == TR_CSV_UNIX && i + 1 < length && bytes[i + 1] == '\n')
            continue;
        text[used] = text[used + 1] = bytes[i];
        used += bytes[i] == '"' ? 2 : 1;
    }
    text[used] = '"';
    used += is_quoted;
    TR_TRY(tr_vec_check_string(task, used));
    *out = tr_str_view(text, (uint32_t)used);
    return TR_OK;
}

static tr_status escape_column(tr_task *task, const tr_csv_dialect *dialect, tr_csv_breaks breaks,
                               const tr_vec *values, const tr_vec **out)
{
    char delimiter = dialect->delimiter[0];
    bool may_be_in_numbers =
        tr_is_digit(delimiter) || tr_is_letter(delimiter) || delimiter == '.' || delimiter == '-';
    *out = values;
    if (tr_kind_is_number(values->type->kind) && !may_be_in_numbers)
        return TR_OK;
    TR_TRY(tr_print_as_java(task, values, &values));
    tr_vec *fields = TR_NEED(tr_vec_new(task, values->type, values->count));
    for (uint32_t row = 0; row < values->count; row++) {
        fields->strs[row] = values->strs[row];
        if (has_special_byte(&values->strs[row], (uint8_t)delimiter))
            TR_TRY(escape(task, dialect, breaks, &values->strs[row], &fields->strs[row]));
    }
    *out = fields;
    return TR_OK;
}

static tr_status escape_rows(tr_task *task, const tr_csv_dialect *dialect, tr_csv_breaks breaks,
                             const tr_vec *rows, const tr_vec **out)
{
    if (rows->type->kind == TR_ROW) {
        const uint32_t *offsets;
        const tr_vec *values;
        TR_TRY(tr_list_open(task, rows, &offsets, &values));
        TR_TRY(tr_print_as_java(task, values, &values));
        TR_TRY(escape_column(task, dialect, breaks, values, &values));
        return tr_list_make(task, tr_type_chararray_row(), rows->count, offsets, values, NULL, out);
    }
    uint32_t count = rows->type->field_count;
    tr_field *fields = TR_SCRATCH(task, tr_field, count);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, count);
    for (uint32_t i = 0; i < count; i++) {
        TR_TRY(escape_column(task, dialect, breaks, rows->children[i], &columns[i]));
        fields[i] = (tr_field){NULL, columns[i]->type};
    }
    tr_type *type = TR_SCRATCH(task, tr_type, 1);
    *type = (tr_type){TR_TUPLE, count, fields};
    return tr_tuple_make(task, type, rows->count, columns, NULL, out);
}

/* Puts a CR before each LF from `start` on that has none. The text ends with LF. */
static tr_status add_carriage_returns(tr_task *task, tr_buffer *text, size_t start)
{
    size_t length = text->length - start;
    char *copy = TR_SCRATCH(task, char, length);
    memcpy(copy, text->bytes + start, length);
    text->length = start;
    for (const char *line = copy; line < copy + length;) {
        const char *end = rawmemchr(line, '\n');
        bool has_one = end > line && end[-1] == '\r';
        TR_TRY(tr_buffer_append(text, line, (size_t)(end - line) - has_one));
        TR_TRY(tr_buffer_append(text, "\r\n", 2));
        line = end + 1;
    }
    return TR_OK;
}

tr_status tr_csv_write(tr_task *task, const tr_csv_dialect *dialect, tr_csv_breaks breaks,
                       const tr_vec *rows, tr_buffer *out)
{
    size_t start = out->length;
    TR_TRY(escape_rows(task, dialect, breaks, rows, &rows));
    TR_TRY(tr_print_lines(task, rows, dialect->delimiter, dialect->delimiter_length, out));
    return breaks == TR_CSV_WINDOWS ? add_carriage_returns(task, out, start) : TR_OK;
}
