#include "format/delimited.h"

#include <stdlib.h>
#include <unistr.h>

#include "data/list.h"
#include "format/field_source.h"
#include "format/line_walk.h"
#include "format/text_index.h"
#include "fs/path.h"

/* The escapes that StorageUtil reads: `\t`, `\x` with a hexadecimal byte, `\u` with a decimal one.
 */
static bool read_escaped_delimiter(const char *escape, char *out)
{
    if (escape[1] == 't') {
        *out = '\t';
        return true;
    }
    if (escape[1] != 'x' && escape[1] != 'u')
        return false;
    char *end;
    long byte = strtol(escape + 2, &end, escape[1] == 'x' ? 16 : 10);
    *out = (char)byte;
    return end > escape + 2 && *end == '\0' && byte >= 0 && byte <= UINT8_MAX;
}

tr_status tr_delimited_set_delimiter(tr_task *task, const char *format_name, const char *text,
                                     tr_delimited_style *style)
{
    size_t length = strlen(text);
    if (length > 1 && text[0] == '\\' && read_escaped_delimiter(text, style->delimiter)) {
        style->delimiter_length = 1;
    } else if (length > 0 && (size_t)u8_mblen((const uint8_t *)text, length) == length) {
        memcpy(style->delimiter, text, length);
        style->delimiter_length = length;
    } else {
        return TR_FAIL(task, "%s's delimiter must be a single character, not '%s'", format_name,
                       text);
    }
    return TR_OK;
}

/* What stays the same from chunk to chunk. */
typedef struct text_scan {
    const tr_delimited_style *style;
    const tr_scan_request *request;
    tr_bytes record_end;
    tr_text_index index; /* the latest */
} text_scan;

typedef struct text_batch {
    tr_batch batch;
    const tr_delimited_style *style;
    const tr_scan_column *columns;
    const tr_bytes *tags; /* for each line, padded; NULL if there are none */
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

static void put_tag(const text_batch *lines, uint32_t row, uint32_t index, const tr_slices *out)
{
    out->starts[index] = lines->tags[row].bytes;
    out->lengths[index] = (uint32_t)lines->tags[row].length;
}

/* `field` counts the tag, if there is one. */
static tr_status locate_column(tr_task *task, const text_batch *lines, uint32_t field, tr_sel sel,
                               tr_slices *out)
{
    bool is_tagged = lines->tags != NULL;
    if (!is_tagged || field > 0)
        return locate_field(task, lines, field - is_tagged, sel, out);
    TR_TRY(tr_slices_new(task, sel.count, out));
    for (uint32_t i = 0; i < sel.count; i++)
        put_tag(lines, tr_sel_row(sel, i), i, out);
    return TR_OK;
}

static tr_status parse_whole_rows(tr_task *task, const text_batch *lines, tr_sel sel,
                                  const tr_vec **out)
{
    uint32_t *offsets = TR_SCRATCH(task, uint32_t, (size_t)sel.count + 1);
    uint32_t tag_count = lines->tags != NULL;
    size_t total = 0;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &lines->line_starts[tr_sel_row(sel, i)];
        offsets[i] = (uint32_t)total;
        total += tag_count + line[1] - line[0];
    }
    TR_TRY(tr_vec_check_rows(task, total));
    offsets[sel.count] = (uint32_t)total;

    tr_slices fields;
    TR_TRY(tr_slices_new(task, (uint32_t)total, &fields));
    fields.empty_is_null = lines->style->empty_is_null;
    fields.is_ascii = lines->is_ascii && !tag_count;
    for (uint32_t i = 0; i < sel.count; i++) {
        uint32_t field = lines->line_starts[tr_sel_row(sel, i)];
        if (tag_count)
            put_tag(lines, tr_sel_row(sel, i), offsets[i], &fields);
        for (uint32_t place = offsets[i] + tag_count; place < offsets[i + 1]; place++)
            locate(lines, field++, place + 1 == offsets[i + 1], place, &fields);
    }
    const tr_vec *values;
    TR_TRY(tr_parse_text(task, &fields, tr_type_of(TR_BYTEARRAY), &values));
    return tr_list_make(task, tr_type_text_row(), sel.count, offsets, values, NULL, out);
}

static tr_status count_fields(tr_task *task, const text_batch *lines, tr_sel sel,
                              const tr_vec **out)
{
    tr_vec *widths = TR_NEED(tr_vec_new(task, tr_type_of(TR_INT), sel.count));
    uint32_t tag_count = lines->tags != NULL;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &lines->line_starts[tr_sel_row(sel, i)];
        widths->ints[i] = (int32_t)(tag_count + line[1] - line[0]);
    }
    *out = widths;
    return TR_OK;
}

static tr_status fetch_column(tr_task *task, tr_batch *batch, uint32_t index, tr_sel sel,
                              const tr_vec **out)
{
    const text_batch *lines = (const text_batch *)batch;
    const tr_scan_column *column = &lines->columns[index];
    if (column->field == TR_WHOLE_ROW)
        return parse_whole_rows(task, lines, sel, out);
    if (column->field == TR_ROW_WIDTH)
        return count_fields(task, lines, sel, out);
    tr_position user = task->position;
    task->position = column->position;
    tr_slices text;
    TR_TRY(locate_column(task, lines, column->field, sel, &text));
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
        tr_chunk_drop_carriage_returns(task, &lines);
        tr_text_index_build(tr_simd_best_level(), lines.text, lines.length, delimiter, index);
        index->has_carriage_return = true;
    }
    if (style->delimiter_length > 1)
        match_long_delimiter(style, lines.text, index);
    return TR_OK;
}

/* The same index for records with an end of the script's choosing, in which a line break is just a
 * character. Closes up the text, so that one byte lies between records. */
static tr_status index_records(tr_task *task, const tr_delimited_style *style, tr_bytes record_end,
                               tr_lines lines, tr_text_index *index)
{
    *index = (tr_text_index){0};
    index->separators = TR_SCRATCH(task, uint32_t, lines.length + 2);
    index->line_starts = TR_SCRATCH(task, uint32_t, lines.length / record_end.length + 2);
    index->separators[0] = UINT32_MAX;
    index->line_starts[0] = 0;
    bool has_fields = !style->is_whole_line;
    uint32_t count = 0;
    char *out = lines.text;
    for (size_t done = 0; done < lines.length;) {
        const char *record = lines.text + done;
        const char *found =
            memmem(record, lines.length - done, record_end.bytes, record_end.length);
        size_t length = found ? (size_t)(found - record) : lines.length - done;
        done += length + record_end.length;
        char *end = (char *)memmove(out, record, length) + length;
        while (has_fields && (out = memmem(out, (size_t)(end - out), style->delimiter,
                                           style->delimiter_length))) {
            out += style->delimiter_length;
            index->separators[++count] = (uint32_t)(out - 1 - lines.text);
        }
        index->separators[++count] = (uint32_t)(end - lines.text);
        index->line_starts[++index->line_count] = count;
        out = end + 1;
    }
    return TR_OK;
}

static tr_status send_lines(tr_task *task, const text_scan *scan, const char *text,
                            const tr_bytes *tags)
{
    const tr_text_index *index = &scan->index;
    const tr_scan_request *request = scan->request;
    uint32_t declared_width = request->declared_width;
    declared_width -= declared_width > 0 && scan->style->tag != TR_TAG_NONE;
    tr_position position = task->position;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < index->line_count; first += request->batch_rows) {
        text_batch lines = {
            .style = scan->style,
            .tags = tags ? tags + first : NULL,
            .columns = request->columns,
            .text = text,
            .separators = index->separators,
            .line_starts = index->line_starts + first,
            .is_ascii = index->is_ascii,
        };
        uint32_t count = (uint32_t)tr_min(request->batch_rows, index->line_count - first);
        TR_TRY(tr_batch_init(task, count, request->column_count, fetch_column, &lines.batch));
        measure_widths(&lines);
        warn_of_short_lines(task, &lines, declared_width);
        TR_TRY(request->sink.accept(task, request->sink.context, &lines.batch));
        task->position = position;
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

static tr_status make_tag(tr_task *task, tr_source_tag kind, const char *path, tr_bytes *out)
{
    if (kind == TR_TAG_FILE_NAME) {
        const char *last_slash = strrchr(path, '/');
        const char *name = last_slash ? last_slash + 1 : path;
        *out = (tr_bytes){name, strlen(name)};
        return TR_OK;
    }
    tr_pool pool;
    tr_pool_init(&pool);
    const char *absolute = tr_path_absolute(&pool, path);
    char *tag = tr_arena_take(&task->scratch, sizeof "file:" + strlen(absolute));
    if (tag)
        *out = (tr_bytes){tag, (size_t)(stpcpy(stpcpy(tag, "file:"), absolute) - tag)};
    tr_pool_destroy(&pool);
    return tag ? TR_OK : TR_NO_MEMORY;
}

static tr_status tag_lines(tr_task *task, const text_scan *scan, const tr_bytes **out)
{
    const tr_origin *origin = task->origin;
    const tr_text_index *index = &scan->index;
    tr_bytes *tags = TR_SCRATCH(task, tr_bytes, index->line_count);
    tr_bytes tag = {0};
    for (uint32_t line = 0, part = 0; line < index->line_count; line++) {
        uint32_t start = index->separators[index->line_starts[line]] + 1;
        if (part < origin->part_count && start >= origin->parts[part].start)
            TR_TRY(make_tag(task, scan->style->tag, origin->parts[part++].path, &tag));
        tags[line] = tag;
    }
    *out = tags;
    return TR_OK;
}

static tr_status send_chunk(tr_task *task, void *context, tr_lines lines)
{
    text_scan *scan = context;
    if (scan->record_end.length > 0)
        TR_TRY(index_records(task, scan->style, scan->record_end, lines, &scan->index));
    else
        TR_TRY(index_lines(task, scan->style, lines, &scan->index));
    const tr_bytes *tags = NULL;
    if (scan->style->tag != TR_TAG_NONE)
        TR_TRY(tag_lines(task, scan, &tags));
    return send_lines(task, scan, lines.text, tags);
}

/* Looked up at this late point, since in Pig a SET also reaches the LOADs above it. The only escape
 * that Pig reads in a SET is `\u` with four digits. */
static tr_status find_record_end(tr_task *task, const tr_name_map *properties, tr_bytes *out)
{
    enum { DIGITS = 4, ESCAPE_BYTES = 6 };
    *out = (tr_bytes){0};
    const char *text =
        properties ? tr_name_map_get(properties, "textinputformat.record.delimiter") : NULL;
    if (!text)
        return TR_OK;
    uint8_t *bytes = TR_SCRATCH(task, uint8_t, strlen(text) + 1);
    size_t length = 0;
    while (*text) {
        int count = 0;
        if (strncmp(text, "\\u", 2) == 0 && strspn(text + 2, "0123456789abcdefABCDEF") >= DIGITS) {
            char digits[DIGITS + 1] = {0};
            memcpy(digits, text + 2, DIGITS);
            count = u8_uctomb(bytes + length, (ucs4_t)strtoul(digits, NULL, 16), ESCAPE_BYTES);
        }
        if (count > 0) {
            length += (size_t)count;
            text += ESCAPE_BYTES;
        } else {
            bytes[length++] = (uint8_t)*text++;
        }
    }
    *out = (tr_bytes){(const char *)bytes, length};
    return TR_OK;
}

tr_status tr_delimited_read(tr_task *task, const tr_delimited_style *style,
                            const tr_scan_request *request, tr_splits splits)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    text_scan scan = {.style = style, .request = request};
    TR_TRY(find_record_end(task, style->properties, &scan.record_end));
    tr_line_options options = {request->read_bytes, scan.record_end, style->skips_header};
    tr_status status = tr_walk_lines(task, splits, options, send_chunk, &scan);
    tr_arena_release(&task->scratch, mark);
    return status;
}
