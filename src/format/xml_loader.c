/* Piggybank's XMLLoader: a row for each outermost element of one name, which belongs to the split
 * in which it starts.
 *
 * Only the text before a place tells whether it lies in an element or a comment. So a split is
 * scanned from the nearest earlier block that has a note, and every scan leaves notes. A block's
 * note is a place at or after its start that is outside all such markup, with no element's start
 * in between. */
#include "format/block_notes.h"
#include "format/field_source.h"
#include "format/line_reader.h"
#include "format/xml_scan.h"

typedef struct xml_settings {
    const char *name;
    tr_block_notes *notes;
} xml_settings;

typedef struct xml_reader {
    const char *name;
    const tr_scan_request *request;
    tr_split split;
    tr_block_note *notes; /* NULL if the split is the whole file */
    uint64_t next_block;  /* the first whose start the scan has not reached */

    tr_byte_stream stream;
    tr_buffer buffer;
    uint64_t buffer_offset;
    size_t scanned; /* bytes of the buffer */

    tr_span *elements; /* in the buffer, and not sent yet */
    uint32_t element_count;
} xml_reader;

static tr_status give_elements(tr_task *task, void *context, uint32_t field, tr_sel sel,
                               tr_slices *out)
{
    (void)field;
    const xml_reader *reader = context;
    TR_TRY(tr_slices_new(task, sel.count, out));
    for (uint32_t i = 0; i < sel.count; i++) {
        tr_span element = reader->elements[tr_sel_row(sel, i)];
        out->starts[i] = reader->buffer.bytes + element.start;
        out->lengths[i] = element.count;
    }
    return TR_OK;
}

static tr_status send_elements(tr_task *task, xml_reader *reader)
{
    tr_field_source source = {reader, reader->element_count, .width = 1, .text = give_elements};
    reader->element_count = 0;
    return tr_scan_send(task, reader->request, &source);
}

static uint64_t scanned_offset(const xml_reader *reader)
{
    return reader->buffer_offset + reader->scanned;
}

/* A long element doubles the read, so that scanning it again costs linear time. */
static tr_status read_more(tr_task *task, xml_reader *reader)
{
    enum { LEAST_FIRST_READ = 4 };
    TR_TRY(send_elements(task, reader));
    tr_buffer *buffer = &reader->buffer;
    const char *path = reader->split.file->path;
    buffer->length -= reader->scanned;
    if (reader->scanned > 0)
        memmove(buffer->bytes, buffer->bytes + reader->scanned, buffer->length);
    reader->buffer_offset += reader->scanned;
    reader->scanned = 0;
    if (buffer->length >= TR_MAX_LINE_BYTES) {
        return TR_FAIL(task, "%s: the markup at byte %llu is longer than the limit of %zu MB", path,
                       (unsigned long long)reader->buffer_offset, TR_MAX_LINE_BYTES / TR_MIB);
    }
    size_t length = tr_max(tr_max(reader->request->read_bytes, LEAST_FIRST_READ), buffer->length);
    length = tr_min(length, TR_MAX_LINE_BYTES - buffer->length);
    TR_TRY(tr_byte_stream_read(task, &reader->stream, length, buffer));
    if (reader->buffer_offset == 0 && buffer->length >= LEAST_FIRST_READ &&
        memchr(buffer->bytes, 0, LEAST_FIRST_READ))
        return TR_FAIL(task, "%s is not UTF-8 text; if it is UTF-16, convert it with iconv", path);
    return TR_OK;
}

/* A file that was cut off loses its last element. More than that is not given up in silence. */
static tr_status end_within_markup(tr_task *task, const xml_reader *reader, tr_xml_finding finding)
{
    if (finding == TR_XML_OPEN_MARKUP) {
        return TR_FAIL(task, "%s: the element, comment or CDATA at byte %llu is never closed",
                       reader->split.file->path, (unsigned long long)scanned_offset(reader));
    }
    if (finding == TR_XML_OPEN_ELEMENT && scanned_offset(reader) >= reader->split.start) {
        tr_task_warn(task, TR_WARN_CUT_OFF_ELEMENT, reader->buffer.bytes + reader->scanned,
                     reader->buffer.length - reader->scanned);
    }
    return TR_OK;
}

/* Goes past the next element, or as far as the next block. Needs text that is not scanned yet. */
static tr_xml_finding scan_on(xml_reader *reader)
{
    uint64_t limit = tr_min(reader->next_block * TR_NOTED_BLOCK_BYTES, reader->split.end);
    size_t start;
    size_t end;
    tr_xml_finding finding = tr_xml_find_element(
        reader->name, reader->buffer.bytes + reader->scanned,
        reader->buffer.length - reader->scanned, limit - scanned_offset(reader), &start, &end);
    reader->scanned += start;
    if (finding == TR_XML_ELEMENT) {
        tr_span element = {(uint32_t)reader->scanned, (uint32_t)(end - start)};
        if (scanned_offset(reader) >= reader->split.start)
            reader->elements[reader->element_count++] = element;
        reader->scanned += element.count;
    }
    return finding;
}

static void note_progress(xml_reader *reader)
{
    uint64_t offset = scanned_offset(reader);
    for (; reader->next_block * TR_NOTED_BLOCK_BYTES <= offset; reader->next_block++) {
        if (reader->notes)
            reader->notes[reader->next_block] = offset;
    }
}

static tr_status scan_split(tr_task *task, xml_reader *reader)
{
    reader->elements = TR_SCRATCH(task, tr_span, reader->request->batch_rows);
    while (scanned_offset(reader) < reader->split.end) {
        note_progress(reader);
        bool has_text = reader->scanned < reader->buffer.length;
        tr_xml_finding finding = has_text ? scan_on(reader) : TR_XML_NOTHING;
        if (has_text && (finding == TR_XML_ELEMENT || finding == TR_XML_NOTHING)) {
            if (reader->element_count == reader->request->batch_rows)
                TR_TRY(send_elements(task, reader));
        } else if (reader->stream.is_at_end) {
            TR_TRY(end_within_markup(task, reader, finding));
            reader->scanned = reader->buffer.length;
            break;
        } else {
            TR_TRY(read_more(task, reader));
        }
    }
    note_progress(reader);
    return send_elements(task, reader);
}

static tr_status read_split(tr_task *task, const void *settings, const tr_scan_request *request,
                            const tr_split *split)
{
    const xml_settings *xml = settings;
    xml_reader reader = {xml->name, request, *split, .buffer = tr_buffer_make(task->budget)};
    uint64_t block = split->start / TR_NOTED_BLOCK_BYTES;
    if (split->start == 0 && split->end == split->file->bytes) {
        reader.split.end = UINT64_MAX; /* it may be compressed */
    } else {
        reader.notes = tr_block_notes_of(xml->notes, split->file);
        while (block > 0 && !reader.notes[block])
            block--;
        reader.buffer_offset = reader.notes[block];
    }
    reader.next_block = block + 1;

    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = tr_byte_stream_open(task, split->file, reader.buffer_offset, &reader.stream);
    if (status == TR_OK)
        status = scan_split(task, &reader);
    tr_byte_stream_close(&reader.stream);
    tr_buffer_clear(&reader.buffer);
    tr_arena_release(&task->scratch, mark);
    return status;
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    const char *name = setup->options.count == 1 ? setup->options.items[0] : "";
    if (!*name || strpbrk(name, "<>/!?=&'\" \t\r\n"))
        return TR_FAIL(task, "XMLLoader takes one argument: an element's name, without brackets");
    xml_settings *xml = TR_POOL_NEW(setup->pool, xml_settings, 1);
    xml->name = tr_pool_copy(setup->pool, name, strlen(name));
    xml->notes = TR_POOL_NEW(setup->pool, tr_block_notes, 1);
    use->settings = xml;
    return TR_OK;
}

static tr_status note_files(tr_task *task, tr_pool *pool, const void *settings,
                            tr_file_entries files)
{
    (void)task;
    tr_block_notes_add(pool, ((const xml_settings *)settings)->notes, files);
    return TR_OK;
}

const tr_format tr_xml_formats[] = {
    {"XMLLoader", TR_PIGGYBANK_PACKAGE, .configure = configure, .check_input = note_files,
     .read = read_split},
    {0},
};
