#include "format/inter_storage_read.h"

#include "format/field_source.h"
#include "format/inter_storage_file.h"

/* A marker and a block's header. The last marker has less after it. */
enum { LEAD_BYTES = TR_INTER_MARKER_BYTES + TR_BLOCK_HEADER_BYTES };

#define SEARCH_BYTES (32 * TR_KIB)

typedef struct split_reader {
    tr_inter_file file;
    tr_block_source source;
    tr_buffer buffer;
    tr_batch *block;
    tr_arena decoded; /* the block's columns, which must outlast the scratch of each batch */
} split_reader;

/* Appends up to `length` bytes from `offset` to the buffer. */
static tr_status read_at(tr_task *task, split_reader *reader, uint64_t offset, size_t length)
{
    tr_buffer *buffer = &reader->buffer;
    length = tr_min(length, reader->file.input.file->bytes - offset);
    TR_TRY(tr_buffer_reserve(buffer, length));
    TR_TRY(
        tr_input_read(task, &reader->file.input, offset, length, buffer->bytes + buffer->length));
    buffer->length += length;
    return TR_OK;
}

/* The first marker from the split's start on; the split's end if it has none. */
static tr_status find_marker(tr_task *task, split_reader *reader, const tr_split *split,
                             uint64_t *out)
{
    *out = reader->file.blocks_start;
    if (split->start <= reader->file.blocks_start)
        return TR_OK;
    tr_buffer *buffer = &reader->buffer;
    for (uint64_t offset = split->start; offset < split->end; offset += SEARCH_BYTES) {
        size_t starts = tr_min(SEARCH_BYTES, split->end - offset);
        buffer->length = 0;
        TR_TRY(read_at(task, reader, offset, starts + TR_INTER_MARKER_BYTES - 1));
        const char *found = memmem(buffer->bytes, buffer->length, reader->file.layout.marker,
                                   TR_INTER_MARKER_BYTES);
        if (found) {
            *out = offset + (size_t)(found - buffer->bytes);
            return TR_OK;
        }
    }
    *out = split->end;
    return TR_OK;
}

static void swap_arenas(tr_arena *a, tr_arena *b)
{
    tr_arena first = *a;
    *a = *b;
    *b = first;
}

static tr_status take_column(tr_task *task, split_reader *reader, uint32_t column, tr_sel sel,
                             const tr_vec **out)
{
    const tr_vec *whole;
    swap_arenas(&task->scratch, &reader->decoded);
    tr_status status = tr_batch_column(task, reader->block, column, &whole);
    swap_arenas(&task->scratch, &reader->decoded);
    return status == TR_OK ? tr_vec_take(task, whole, sel, out) : status;
}

static tr_status take_field(tr_task *task, void *reader, uint32_t field, const tr_type *wanted,
                            tr_sel sel, const tr_vec **out)
{
    (void)wanted;
    return take_column(task, reader, field, sel, out);
}

static tr_status take_rows(tr_task *task, void *reader, tr_sel sel, const tr_vec **out)
{
    return take_column(task, reader, 0, sel, out);
}

static tr_status send_block(tr_task *task, split_reader *reader, const tr_scan_request *request,
                            tr_bytes block)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_arena_mark decoded_mark = tr_arena_here(&reader->decoded);
    TR_TRY(tr_block_open(task, &reader->source, block.bytes, block.length, &reader->block));
    tr_field_source source = {reader, reader->block->row_count,
                              .width = reader->source.column_count};
    if (reader->file.layout.type->kind == TR_ROW)
        source.rows = take_rows;
    else
        source.values = take_field;
    TR_TRY(tr_scan_send(task, request, &source));
    tr_arena_release(&reader->decoded, decoded_mark);
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status refuse(tr_task *task, const split_reader *reader, uint64_t offset,
                        const char *cause)
{
    return TR_FAIL(task, "%s, at byte %llu: %s", reader->source.origin, (unsigned long long)offset,
                   cause);
}

/* The buffer starts with what lies at `offset`. */
static tr_status check_marker(tr_task *task, const split_reader *reader, uint64_t offset)
{
    if (memcmp(reader->buffer.bytes, reader->file.layout.marker, TR_INTER_MARKER_BYTES) != 0)
        return refuse(task, reader, offset, "the marker between blocks is damaged");
    return TR_OK;
}

/* Also checks the marker after the split's last block, since the split that it lies in would pass
 * over a damaged one. */
static tr_status send_blocks(tr_task *task, split_reader *reader, const tr_scan_request *request,
                             const tr_split *split)
{
    uint64_t end = tr_min(split->end, reader->file.blocks_end);
    uint64_t offset;
    TR_TRY(find_marker(task, reader, split, &offset));
    if (offset >= end)
        return TR_OK;
    tr_buffer *buffer = &reader->buffer;
    buffer->length = 0;
    TR_TRY(read_at(task, reader, offset, LEAD_BYTES));
    while (offset < end) {
        TR_TRY(check_marker(task, reader, offset));
        uint64_t room = reader->file.blocks_end - offset;
        tr_block_size size = {.bytes = TR_BLOCK_HEADER_BYTES};
        if (room >= LEAD_BYTES)
            TR_TRY(tr_block_measure(task, reader->source.origin,
                                    buffer->bytes + TR_INTER_MARKER_BYTES, &size));
        if (room < LEAD_BYTES || size.bytes > room - TR_INTER_MARKER_BYTES)
            return refuse(task, reader, offset, "a block reaches past the end of the file");
        /* One read takes the rest of this block and the lead of the next. */
        size_t length = TR_INTER_MARKER_BYTES + size.bytes;
        TR_TRY(read_at(task, reader, offset + LEAD_BYTES, length));
        tr_bytes block = {buffer->bytes + TR_INTER_MARKER_BYTES, size.bytes};
        TR_TRY(send_block(task, reader, request, block));
        buffer->length -= length;
        memmove(buffer->bytes, buffer->bytes + length, buffer->length);
        offset += length;
    }
    return check_marker(task, reader, offset);
}

tr_status tr_inter_read_split(tr_task *task, const void *settings, const tr_scan_request *request,
                              const tr_split *split)
{
    (void)settings;
    tr_pool pool;
    tr_pool_init(&pool);
    split_reader reader = {
        .buffer = tr_buffer_make(task->budget),
        .decoded = tr_arena_make(task->budget),
    };
    tr_status status = tr_inter_open(task, &pool, split->file, &reader.file);
    if (status == TR_OK) {
        reader.source = tr_inter_block_source(&pool, split->file->path, reader.file.layout.type);
        status = send_blocks(task, &reader, request, split);
        tr_input_close(&reader.file.input);
    }
    tr_buffer_clear(&reader.buffer);
    tr_arena_clear(&reader.decoded);
    tr_pool_destroy(&pool);
    return status;
}
