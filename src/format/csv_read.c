#include "format/csv_read.h"

#include "data/list.h"
#include "format/csv_index.h"
#include "format/csv_lookback.h"
#include "format/field_source.h"
#include "format/line_walk.h"

typedef struct csv_reader {
    const tr_csv_dialect *dialect;
    const tr_scan_request *request;

    /* The rest is for a multi-line dialect, which is read a split at a time. */
    const tr_file_entry *file;
    bool is_at_header;
    bool is_past_split;        /* only the open record is still wanted */
    bool is_in_foreign_record; /* one that an earlier split reads */
    tr_buffer open_record;     /* the lines so far of a record that goes on in the next chunk */
} csv_reader;

/* A missing field gives an empty slice. Returns whether there is one. */
TR_KERNEL bool locate_field(const tr_csv_records *records, uint32_t field, tr_sel sel,
                            const char **restrict starts, uint32_t *restrict lengths,
                            uint8_t *restrict is_missing)
{
    const char *text = records->text;
    const uint32_t *separators = records->index.separators;
    const uint32_t *line_starts = records->index.line_starts;
    bool has_missing = false;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &line_starts[tr_sel_row(sel, i)];
        if (TR_UNLIKELY(field >= line[1] - line[0])) {
            starts[i] = text;
            lengths[i] = 0;
            is_missing[i] = has_missing = true;
            continue;
        }
        const uint32_t *bounds = separators + line[0] + field;
        uint32_t start = bounds[0] + 1;
        starts[i] = text + start;
        lengths[i] = bounds[1] - start;
    }
    return has_missing;
}

static tr_status give_field(tr_task *task, void *context, uint32_t field, tr_sel sel,
                            tr_slices *out)
{
    const tr_csv_records *records = context;
    TR_TRY(tr_slices_new(task, sel.count, out));
    uint8_t *is_missing = TR_SCRATCH_ZEROED(task, uint8_t, sel.count);
    if (locate_field(records, field, sel, out->starts, out->lengths, is_missing))
        out->nulls = is_missing;
    out->is_ascii = records->index.is_ascii;
    return TR_OK;
}

static tr_status give_rows(tr_task *task, void *context, tr_sel sel, const tr_vec **out)
{
    const tr_csv_records *records = context;
    const uint32_t *line_starts = records->index.line_starts;
    uint32_t *offsets = TR_SCRATCH_ZEROED(task, uint32_t, (size_t)sel.count + 1);
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *line = &line_starts[tr_sel_row(sel, i)];
        size_t total = (size_t)offsets[i] + (line[1] - line[0]);
        TR_TRY(tr_vec_check_rows(task, total));
        offsets[i + 1] = (uint32_t)total;
    }
    tr_vec *fields = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), offsets[sel.count]));
    fields->is_ascii = records->index.is_ascii;
    for (uint32_t i = 0; i < sel.count; i++) {
        const uint32_t *bounds = &records->index.separators[line_starts[tr_sel_row(sel, i)]];
        for (uint32_t place = offsets[i]; place < offsets[i + 1]; place++, bounds++) {
            uint32_t start = bounds[0] + 1;
            fields->strs[place] = tr_str_view(records->text + start, bounds[1] - start);
        }
    }
    return tr_list_make(task, tr_type_text_row(), sel.count, offsets, fields, NULL, out);
}

/* These hint at a wrong delimiter, a title, or line breaks within fields. */
static void warn_of_odd_records(tr_task *task, const csv_reader *reader,
                                const tr_csv_records *records)
{
    for (uint32_t i = 0; i < records->unclosed_count; i++) {
        const char *sample = records->first_unclosed;
        size_t length = i == 0 ? (size_t)((const char *)rawmemchr(sample, '\n') - sample) : 0;
        tr_task_warn(task, TR_WARN_UNCLOSED_QUOTE, sample, length);
    }
    const tr_text_index *index = &records->index;
    uint32_t width = reader->request->declared_width;
    width -= width > 0 && reader->dialect->drops_empty_last_field;
    for (uint32_t row = 0, count = index->line_count; row < count; row++) {
        const uint32_t *line = &index->line_starts[row];
        if (TR_LIKELY(line[1] - line[0] >= width))
            continue;
        uint32_t start = index->separators[line[0]] + 1;
        tr_task_warn(task, TR_WARN_SHORT_ROW, records->text + start,
                     line[1] > line[0] ? index->separators[line[1]] - start : 0);
    }
}

/* For a very long record, room for a field in every byte would be many times the record. */
static size_t most_fields(tr_lines lines, char delimiter)
{
    if (lines.length <= TR_MIB)
        return lines.length;
    size_t count = 0;
    for (const char *next = lines.text; next < lines.text + lines.length; next++)
        count += *next == delimiter || *next == '\n' || *next == '\r';
    return count;
}

/* `lines` is a whole chunk, or else from one file. */
static void drop_carriage_returns(tr_task *task, tr_lines *lines)
{
    if (lines->text == task->origin->text)
        tr_chunk_drop_carriage_returns(task, lines);
    else
        tr_lines_drop_carriage_returns(lines);
}

static bool find_in_records(const void *copy, const char *sample, uint64_t *line_count)
{
    const tr_csv_records *records = copy;
    const tr_text_index *index = &records->index;
    uintptr_t place = (uintptr_t)sample - (uintptr_t)records->text;
    *line_count = 0;
    for (uint32_t row = 0; row < index->line_count; row++, ++*line_count) {
        if (index->line_starts[row] == index->line_starts[row + 1])
            continue;
        uint32_t start = index->separators[index->line_starts[row]] + 1;
        uint32_t end = index->separators[index->line_starts[row + 1]];
        *line_count += tr_count_line_ends(records->text + start, tr_min(place, end) - start);
        if (place <= end)
            return true;
    }
    return false;
}

/* So that a warning about a field can name its line. */
static void note_copy(tr_origin *origin, tr_lines lines, const tr_csv_records *records)
{
    origin->find_in_copy = find_in_records;
    origin->copied_start = (uintptr_t)lines.text - (uintptr_t)origin->text;
    origin->copy = origin->copied_start < origin->length ? records : NULL;
}

/* May shorten `lines`, by turning their ends into LF. */
static tr_status index_records(tr_task *task, const tr_csv_dialect *dialect, tr_lines *lines,
                               tr_csv_records *out)
{
    size_t places = most_fields(*lines, dialect->delimiter[0]) + TR_TEXT_INDEX_SLACK;
    out->text = TR_SCRATCH(task, char, lines->length + TR_PADDING_BYTES);
    out->index.separators = TR_SCRATCH(task, uint32_t, places);
    out->index.line_starts = TR_SCRATCH(task, uint32_t, places);
    tr_simd_level level = tr_simd_best_level();
    if (tr_csv_index(level, dialect, lines->text, lines->length, out))
        return TR_OK;
    size_t length = lines->length;
    drop_carriage_returns(task, lines);
    if (lines->length == length || !tr_csv_index(level, dialect, lines->text, lines->length, out))
        tr_csv_parse(dialect, lines->text, lines->length, out);
    return TR_OK;
}

/* Sends the complete records of `lines`, and leaves the rest there. */
static tr_status send_records(tr_task *task, csv_reader *reader, tr_lines *lines)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_csv_records records = {0};
    TR_TRY(index_records(task, reader->dialect, lines, &records));
    const tr_csv_records with_header = records;
    tr_origin *origin = task->origin;
    note_copy(origin, *lines, &with_header);
    *lines = (tr_lines){lines->text + records.used_bytes, lines->length - records.used_bytes};
    if (reader->is_at_header && records.index.line_count > 0) {
        reader->is_at_header = false;
        records.index.line_starts++;
        records.index.line_count--;
    }
    warn_of_odd_records(task, reader, &records);
    tr_field_source source = {&records, records.index.line_count, .width = UINT32_MAX,
                              .text = give_field, .rows = give_rows};
    tr_status status = tr_scan_send(task, reader->request, &source);
    origin->copy = NULL;
    tr_arena_release(&task->scratch, mark);
    return status;
}

static tr_status fail_on_open_record(tr_task *task, const csv_reader *reader, const char *how_far)
{
    enum { LONGEST_SAMPLE = 60 };
    const tr_buffer *record = &reader->open_record;
    int length = 0;
    while (length < LONGEST_SAMPLE && record->bytes[length] != '\n' &&
           record->bytes[length] != '\r')
        length++;
    return TR_FAIL(task,
                   "%s: a quote is still open %s, in the record that starts with '%.*s'; "
                   "NO_MULTILINE would close it at the end of its line",
                   reader->file->path, how_far, length, record->bytes);
}

/* Takes from `lines` what belongs to a record that began before them. */
static tr_status continue_record(tr_task *task, csv_reader *reader, tr_lines *lines)
{
    if (memchr(lines->text, '\r', lines->length))
        drop_carriage_returns(task, lines);
    size_t rest = tr_csv_rest_of_record(reader->dialect, lines->text, lines->length);
    tr_lines part = {lines->text, rest > 0 ? rest : lines->length};
    *lines = (tr_lines){lines->text + part.length, lines->length - part.length};
    if (reader->is_in_foreign_record) {
        reader->is_in_foreign_record = rest == 0;
        return TR_OK;
    }

    tr_buffer *record = &reader->open_record;
    if (record->length + part.length > TR_MAX_LINE_BYTES)
        return fail_on_open_record(task, reader, "after the limit of 1024 MB");
    TR_TRY(tr_buffer_append(record, part.text, part.length));
    if (rest == 0)
        return TR_OK;
    tr_lines whole = {record->bytes, record->length};
    record->length = 0;
    return send_records(task, reader, &whole);
}

static tr_status send_chunk(tr_task *task, void *context, tr_lines lines)
{
    csv_reader *reader = context;
    if (reader->is_in_foreign_record || reader->open_record.length > 0)
        TR_TRY(continue_record(task, reader, &lines));
    if (reader->is_past_split)
        return reader->open_record.length > 0 ? TR_OK : TR_STOPPED;
    if (lines.length > 0)
        TR_TRY(send_records(task, reader, &lines));
    return lines.length > 0 ? tr_buffer_append(&reader->open_record, lines.text, lines.length)
                            : TR_OK;
}

static tr_status read_multiline(tr_task *task, const tr_csv_input *input, csv_reader *reader,
                                const tr_split *split)
{
    reader->file = split->file;
    reader->is_at_header = input->skips_header && split->start == 0;
    reader->is_past_split = reader->is_in_foreign_record = false;
    if (split->start > 0) {
        tr_block_note *notes = tr_block_notes_of(input->notes, split->file);
        TR_TRY(tr_csv_starts_in_quotes(task, &input->dialect, notes, split,
                                       &reader->is_in_foreign_record));
    }
    tr_line_options options = {.read_bytes = reader->request->read_bytes};
    TR_TRY(tr_walk_lines(task, (tr_splits){split, 1}, options, send_chunk, reader));
    tr_split rest = {split->file, split->end, split->file->bytes};
    if (reader->open_record.length > 0 && rest.start < rest.end) {
        reader->is_past_split = true;
        tr_status status = tr_walk_lines(task, (tr_splits){&rest, 1}, options, send_chunk, reader);
        TR_TRY(status == TR_STOPPED ? TR_OK : status);
    }
    if (reader->open_record.length > 0)
        return fail_on_open_record(task, reader, "at the end of the file");
    return TR_OK;
}

tr_status tr_csv_read(tr_task *task, const tr_csv_input *input, const tr_scan_request *request,
                      tr_splits splits)
{
    csv_reader reader = {
        .dialect = &input->dialect,
        .request = request,
        .open_record = tr_buffer_make(task->budget),
    };
    if (!input->dialect.is_multiline) {
        tr_line_options options = {request->read_bytes, .skips_header = input->skips_header};
        return tr_walk_lines(task, splits, options, send_chunk, &reader);
    }
    tr_status status = TR_OK;
    for (uint32_t i = 0; i < splits.count && status == TR_OK; i++)
        status = read_multiline(task, input, &reader, &splits.items[i]);
    tr_buffer_clear(&reader.open_record);
    return status;
}
