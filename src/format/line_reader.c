#include "format/line_reader.h"

/* Read past a split's end in the hope of finding the end of its last line. */
enum { OVERHANG_BYTES = 2048 };

static bool is_at_file_end(const tr_line_reader *reader)
{
    return reader->stream.is_at_end;
}

static void drop_taken(tr_line_reader *reader)
{
    tr_buffer *buffer = &reader->buffer;
    if (reader->taken == 0)
        return;
    buffer->length -= reader->taken;
    memmove(buffer->bytes, buffer->bytes + reader->taken, buffer->length);
    reader->buffer_offset += reader->taken;
    reader->taken = 0;
}

/* A long line doubles the read, so that it costs linear time. */
static tr_status read_more(tr_task *task, tr_line_reader *reader)
{
    tr_buffer *buffer = &reader->buffer;
    if (buffer->length >= TR_MAX_LINE_BYTES) {
        return TR_FAIL(task, "%s: the line at byte %llu is longer than the limit of %zu MB",
                       reader->stream.input.file->path, (unsigned long long)reader->buffer_offset,
                       TR_MAX_LINE_BYTES / TR_MIB);
    }
    uint64_t offset = reader->buffer_offset + buffer->length;
    size_t left_in_split = reader->split_end - tr_min(offset, reader->split_end);
    size_t length =
        tr_max(tr_min(reader->read_bytes, left_in_split + OVERHANG_BYTES), buffer->length);
    length = tr_min(length, TR_MAX_LINE_BYTES - buffer->length);
    /* The spare room saves growing for the rest of a line, and takes a last line feed. */
    TR_TRY(tr_buffer_reserve(buffer, length + OVERHANG_BYTES));
    return tr_byte_stream_read(task, &reader->stream, length, buffer);
}

/* Whether a line starts at `index`, which is above 0. After a final CR that is not known yet. */
static bool starts_line(const tr_line_reader *reader, size_t index)
{
    const char *bytes = reader->buffer.bytes;
    if (reader->record_end.length > 0)
        return bytes[index - 1] == reader->record_end.bytes[0];
    if (bytes[index - 1] != '\r')
        return bytes[index - 1] == '\n';
    return index < reader->buffer.length ? bytes[index] != '\n' : is_at_file_end(reader);
}

/* The first line start in the buffer from `index` on, or 0. */
static size_t first_line_start(const tr_line_reader *reader, size_t index)
{
    for (; index <= reader->buffer.length; index++) {
        if (starts_line(reader, index))
            return index;
    }
    return 0;
}

static size_t last_line_start(const tr_line_reader *reader)
{
    size_t index = reader->buffer.length;
    while (index > 0 && !starts_line(reader, index))
        index--;
    return index;
}

/* Skips the line that began in an earlier split. The buffer starts one byte before this one. */
static tr_status skip_partial_line(tr_task *task, tr_line_reader *reader)
{
    for (;;) {
        TR_TRY(read_more(task, reader));
        reader->taken = first_line_start(reader, 1);
        if (reader->taken > 0)
            return TR_OK;
        reader->taken = reader->buffer.length;
        if (is_at_file_end(reader) || reader->buffer_offset + reader->taken >= reader->split_end)
            return TR_OK;
        reader->taken--;
        drop_taken(reader);
    }
}

static bool starts_with(const tr_buffer *buffer, const char *prefix, size_t length)
{
    return buffer->length >= length && memcmp(buffer->bytes, prefix, length) == 0;
}

static tr_status read_byte_order_mark(tr_task *task, tr_line_reader *reader)
{
    const tr_buffer *buffer = &reader->buffer;
    while (buffer->length < 4 && !is_at_file_end(reader))
        TR_TRY(read_more(task, reader));
    bool is_utf16 = starts_with(buffer, "\xff\xfe", 2) || starts_with(buffer, "\xfe\xff", 2);
    if (is_utf16 && memchr(buffer->bytes, 0, tr_min(buffer->length, 4))) {
        return TR_FAIL(task, "%s is UTF-16 text; convert it first, with: iconv -f UTF-16 -t UTF-8",
                       reader->stream.input.file->path);
    }
    if (starts_with(buffer, "\xef\xbb\xbf", 3)) {
        reader->taken = 3;
        /* The first line is this split's, however small the split is. */
        reader->split_end = tr_max(reader->split_end, 4);
    }
    return TR_OK;
}

tr_line_reader tr_line_reader_make(tr_budget *budget, size_t read_bytes, tr_bytes record_end)
{
    return (tr_line_reader){
        .read_bytes = read_bytes, .record_end = record_end, .buffer = tr_buffer_make(budget)};
}

tr_status tr_line_reader_open(tr_task *task, const tr_split *split, tr_line_reader *reader)
{
    reader->split_end = split->end;
    reader->buffer_offset = split->start > 0 ? split->start - 1 : 0;
    reader->buffer.length = reader->taken = 0;
    /* Where an end such as `;;` lies in `;;;` can be told only by reading from the front. */
    if (reader->record_end.length > 1) {
        reader->split_end = split->start > 0 ? 0 : split->file->bytes;
        if (split->start > 0)
            return TR_OK;
    }
    TR_TRY(tr_byte_stream_reopen(task, split->file, reader->buffer_offset, &reader->stream));
    if (reader->stream.decoder)
        reader->split_end = INT64_MAX;
    return split->start > 0 ? skip_partial_line(task, reader) : read_byte_order_mark(task, reader);
}

static size_t last_record_start(const tr_line_reader *reader)
{
    const tr_buffer *buffer = &reader->buffer;
    tr_bytes end = reader->record_end;
    size_t start = 0;
    for (const char *found;
         start < buffer->length &&
         (found = memmem(buffer->bytes + start, buffer->length - start, end.bytes, end.length));)
        start = (size_t)(found - buffer->bytes) + end.length;
    return start;
}

/* How much of the buffer is whole lines of this split. */
static size_t whole_line_bytes(const tr_line_reader *reader)
{
    if (reader->record_end.length > 1)
        return is_at_file_end(reader) ? reader->buffer.length : last_record_start(reader);
    size_t end = first_line_start(reader, reader->split_end - reader->buffer_offset);
    if (end > 0)
        return end;
    return is_at_file_end(reader) ? reader->buffer.length : last_line_start(reader);
}

tr_status tr_line_reader_next(tr_task *task, tr_line_reader *reader, tr_lines *out)
{
    *out = (tr_lines){0};
    drop_taken(reader);
    if (reader->buffer_offset >= reader->split_end)
        return TR_OK;
    while ((reader->taken = whole_line_bytes(reader)) == 0) {
        if (is_at_file_end(reader))
            return TR_OK;
        TR_TRY(read_more(task, reader));
    }
    *out = (tr_lines){reader->buffer.bytes, reader->taken};
    if (reader->record_end.length == 0 && !starts_line(reader, reader->taken))
        out->text[out->length++] = '\n';
    return TR_OK;
}

void tr_line_reader_close(tr_line_reader *reader)
{
    tr_byte_stream_close(&reader->stream);
    tr_buffer_clear(&reader->buffer);
}

void tr_lines_drop_carriage_returns(tr_lines *lines)
{
    const char *end = lines->text + lines->length;
    const char *next = lines->text;
    char *out = lines->text;
    while (next < end) {
        const char *found = memchr(next, '\r', (size_t)(end - next));
        size_t length = (size_t)((found ? found : end) - next);
        out = (char *)memmove(out, next, length) + length;
        if (!found)
            break;
        next = found + 1;
        if (next == end || *next != '\n')
            *out++ = '\n';
    }
    lines->length = (size_t)(out - lines->text);
}
