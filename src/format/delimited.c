#include "format/delimited.h"

#include "data/list.h"
#include "format/field_source.h"
#include "format/line_reader.h"
#include "format/text_index.h"

typedef struct text_batch {
    tr_batch batch;
    const tr_delimited_style *style;
    const tr_scan_column *columns;
    const char *text;
    const uint32_t *separators;
    const uint32_t *line_starts; /* from this batch's first line */
    uint32_t least_width;
    bool is_ascii;
} text_batch;

/* Puts field number `field` of the chunk into `out`. A longer delimiter is indexed by its last
 * byte. */
TR_INLINE void locate(const text_batch *lines, uint32_t field, bool is_last, uint32_t index,
                      const tr_slices *out)
{
    uint32_t start = lines->separators[field] + 1;
    uint32_t lead_bytes = is_last ? 0 : (uint32_t)lines->style->delimiter_length - 1;
    out->starts[index] = lines->text + start;
    out->lengths[index] = lines->separators[field + 1] - start - lead_bytes;
}

/* The usual case, in which every line has the field. */
TR_KERNEL void locate_present_field(const text_batch *lines, uint32_t field, tr_sel sel,
                                    const char **restrict starts, uint32_t *restrict lengths)
{
    const char *text = lines->text;
    const uint32_t *separators = lines->separators + field;
    const uint32_t *line_starts = lines->line_starts;
    for (size_t i = 0; i < sel.count; i++) {
        const uint32_t *bounds = separators + line_starts[sel.rows ? sel.rows[i] : i];
        uint32_t start = bounds[0] + 1;
        starts[i] = text + start;
        lengths[i] = bounds[1] - start;
    }
}

static tr_status locate_field(tr_task *task, const text_batch *lines, uint32_t field, tr_sel sel,
                              tr_slices *out)
{
    TR_TRY(tr_slices_new(task, sel.count, out));
    out->empty_is_null = lines->style->empty_is_null;
    out->is_ascii = lines->is_ascii;
    if (field < lines->least_width && lines->style->delimiter_length == 1) {
        locate_present_field(lines, field, sel, out->starts, out->lengths);
        return TR_OK;
    }
    uint8_t *is_missing = TR_SCRATCH(task, uint8_t, sel.count);
    out->nulls = is_missing;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &lines->line_starts[tr_sel_row(sel, i)];
        uint32_t width = line[1] - line[0];
        is_missing[i] = field >= width;
        out->starts[i] = lines->text;
        out->lengths[i] = 0;
        if (field < width)
            locate(lines, line[0] + field, field + 1 == width, i, out);
    }
    return TR_OK;
}

static tr_status parse_whole_rows(tr_task *task, const text_batch *lines, tr_sel sel,
                                  const tr_vec **out)
{
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)sel.count + 1);
    size_t total = 0;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &lines->line_starts[tr_sel_row(sel, i)];
        offsets[i] = (uint32_t)total;
        total += line[1] - line[0];
    }
    TR_TRY(tr_vec_check_rows(task, total));
    offsets[sel.count] = (uint32_t)total;

    tr_slices fields;
    TR_TRY(tr_slices_new(task, (uint32_t)total, &fields));
    fields.empty_is_null = lines->style->empty_is_null;
    fields.is_ascii = lines->is_ascii;
    for (uint32_t i = 0; i < sel.count; i++) {
        uint32_t field = lines->line_starts[tr_sel_row(sel, i)];
        for (uint32_t place = offsets[i]; place < offsets[i + 1]; place++)
            locate(lines, field++, place + 1 == offsets[i + 1], place, &fields);
    }
    const tr_vec *values;
    TR_TRY(tr_parse_text(task, &fields, tr_type_of(TR_BYTEARRAY), &values));
    return tr_list_make(task, tr_type_text_row(), sel.count, offsets, values, NULL, out);
}

static tr_status fetch_column(tr_task *task, tr_batch *batch, uint32_t index, tr_sel sel,
                              const tr_vec **out)
{
    const text_batch *lines = (const text_batch *)batch;
    const tr_scan_column *column = &lines->columns[index];
    if (column->field == TR_WHOLE_ROW)
        return parse_whole_rows(task, lines, sel, out);
    tr_position user = task->position;
    task->position = column->position;
    tr_slices text;
    TR_TRY(locate_field(task, lines, column->field, sel, &text));
    TR_TRY(tr_scan_column_parse(task, column, text, out));
    task->position = user;
    return TR_OK;
}

TR_KERNEL void measure_widths(text_batch *lines)
{
    const uint32_t *starts = lines->line_starts;
    uint32_t least = UINT32_MAX;
    for (size_t line = 0, count = lines->batch.row_count; line < count; line++) {
        uint32_t width = starts[line + 1] - starts[line];
        least = width < least ? width : least;
    }
    lines->least_width = least;
}

/* Pig pads such lines in silence, which hides a wrong delimiter, a title or an empty line. */
static void warn_of_short_lines(tr_task *task, const text_batch *lines, uint32_t declared_width)
{
    for (uint32_t row = 0; lines->least_width < declared_width && row < lines->batch.row_count;
         row++) {
        const uint32_t *line = &lines->line_starts[row];
        uint32_t start = lines->separators[line[0]] + 1;
        if (line[1] - line[0] < declared_width)
            tr_task_warn(task, TR_WARN_SHORT_ROW, lines->text + start,
                         lines->separators[line[1]] - start);
    }
}

/* Keeps only the separators at which the whole of a longer delimiter ends. */
static void match_long_delimiter(const tr_delimited_style *style, const char *text,
                                 tr_text_index *index)
{
    size_t length = style->delimiter_length;
    uint32_t found_count = index->line_starts[index->line_count];
    uint32_t kept = 0;
    for (uint32_t i = 1, line = 0; i <= found_count; i++) {
        size_t end = (size_t)index->separators[i] + 1;
        bool ends_line = text[end - 1] == '\n';
        if (ends_line ||
            (end >= length && memcmp(text + end - length, style->delimiter, length) == 0))
            index->separators[++kept] = index->separators[i];
        if (ends_line)
            index->line_starts[++line] = kept;
    }
}

/* For a very long line, room for a separator in every byte would be many times the line. */
static size_t most_separators(tr_lines lines, char delimiter)
{
    if (lines.length <= TR_MIB)
        return lines.length;
    size_t count = 0;
    for (size_t i = 0; i < lines.length; i++)
        count += lines.text[i] == delimiter || lines.text[i] == '\n' || lines.text[i] == '\r';
    return count;
}

/* `index->has_carriage_return` carries over from the chunk before, as a guess. */
static tr_status index_lines(tr_task *task, const tr_delimited_style *style, tr_lines lines,
                             tr_text_index *index)
{
    char delimiter = style->delimiter[style->delimiter_length - 1];
    size_t places = most_separators(lines, delimiter) + TR_TEXT_INDEX_SLACK;
    index->separators = TR_SCRATCH(task, uint32_t, places);
    index->line_starts = TR_SCRATCH(task, uint32_t, places);
    if (!index->has_carriage_return)
        tr_text_index_build(tr_simd_best_level(), lines.text, lines.length, delimiter, index);
    if (index->has_carriage_return) {
        tr_lines_drop_carriage_returns(&lines);
        tr_text_index_build(tr_simd_best_level(), lines.text, lines.length, delimiter, index);
        index->has_carriage_return = true;
    }
    if (style->delimiter_length > 1)
        match_long_delimiter(style, lines.text, index);
    return TR_OK;
}

static tr_status send_lines(tr_task *task, const tr_delimited_style *style,
                            const tr_scan_request *request, const char *text,
                            const tr_text_index *index)
{
    tr_position position = task->position;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < index->line_count; first += request->batch_rows) {
        text_batch lines = {
            .style = style,
            .columns = request->columns,
            .text = text,
            .separators = index->separators,
            .line_starts = index->line_starts + first,
            .is_ascii = index->is_ascii,
        };
        uint32_t count = (uint32_t)tr_min(request->batch_rows, index->line_count - first);
        TR_TRY(tr_batch_init(task, count, request->column_count, fetch_column, &lines.batch));
        measure_widths(&lines);
        warn_of_short_lines(task, &lines, request->declared_width);
        TR_TRY(request->sink.accept(task, request->sink.context, &lines.batch));
        task->position = position;
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

static tr_status read_chunks(tr_task *task, const tr_delimited_style *style,
                             const tr_scan_request *request, tr_line_reader *reader)
{
    tr_text_index index = {0};
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (;;) {
        tr_lines lines;
        TR_TRY(tr_line_reader_next(task, reader, &lines));
        if (lines.length == 0)
            return TR_OK;
        TR_TRY(index_lines(task, style, lines, &index));
        TR_TRY(send_lines(task, style, request, lines.text, &index));
        tr_arena_release(&task->scratch, mark);
    }
}

tr_status tr_delimited_read(tr_task *task, const tr_delimited_style *style,
                            const tr_scan_request *request, const tr_split *split)
{
    tr_line_reader reader;
    tr_status status = tr_line_reader_open(task, split, request->read_bytes, &reader);
    if (status == TR_OK)
        status = read_chunks(task, style, request, &reader);
    tr_line_reader_close(&reader);
    return status;
}
