/* The frame of a block: its header, then each column after its length. */
#include "base/hash.h"
#include "data/encoding_parts.h"

enum { VERSION = 1, CHECKED_FROM = offsetof(tr_block_header, bytes) };

static const char magic[4] = {(char)0x89, 'T', 'R', 'B'};

typedef struct column_bytes {
    const char *start;
    uint32_t length;
} column_bytes;

typedef struct block_batch {
    tr_batch batch;
    tr_block_source source;
    column_bytes *columns;
} block_batch;

static uint64_t hash_type(uint64_t hash, const tr_type *type)
{
    hash = tr_hash_mix(hash, ((uint64_t)type->field_count + 1) << 8 | type->kind);
    for (uint32_t i = 0; i < type->field_count; i++)
        hash = hash_type(hash, type->fields[i].type);
    return hash;
}

static uint16_t size_check_of(const tr_block_header *header)
{
    return (uint16_t)tr_hash_mix(tr_hash_mix(header->codec, header->bytes << 8), header->row_count);
}

static uint64_t checksum_of(const char *block, size_t length)
{
    return tr_hash_bytes(block + CHECKED_FROM, length - CHECKED_FROM);
}

static tr_status write_column(tr_block_writer *writer, const tr_vec *column)
{
    tr_buffer *out = writer->out;
    char *unused;
    TR_TRY(tr_put_room(writer, sizeof(uint32_t), &unused));
    size_t start = out->length;
    TR_TRY(tr_encode_vec(writer, column));
    if (out->length - start > UINT32_MAX)
        return TR_FAIL(writer->task, "a column would take more than 4 GB in one block");
    uint32_t length = (uint32_t)(out->length - start);
    memcpy(out->bytes + start - sizeof length, &length, sizeof length);
    return TR_OK;
}

static tr_status write_block(tr_block_writer *writer, const tr_vec *const *columns,
                             uint32_t column_count, uint32_t row_count, tr_block_codec codec)
{
    size_t start = writer->out->length;
    char *block;
    TR_TRY(tr_put_room(writer, TR_BLOCK_HEADER_BYTES, &block));
    uint64_t layout = writer->scope;
    tr_arena_mark mark = tr_arena_here(&writer->task->scratch);
    for (uint32_t i = 0; i < column_count; i++) {
        assert(columns[i]->count == row_count);
        layout = hash_type(layout, columns[i]->type);
        TR_TRY(write_column(writer, columns[i]));
        /* The next column then works in memory that is in the cache. */
        tr_arena_release(&writer->task->scratch, mark);
    }
    if (codec != TR_BLOCK_PLAIN)
        TR_TRY(tr_block_compress(writer, start + TR_BLOCK_HEADER_BYTES, &codec));

    tr_block_header header = {
        .version = VERSION,
        .codec = (uint8_t)codec,
        .bytes = writer->out->length - start,
        .row_count = row_count,
        .layout = (uint32_t)layout,
    };
    memcpy(header.magic, magic, sizeof magic);
    header.size_check = size_check_of(&header);
    block = memcpy(writer->out->bytes + start, &header, sizeof header);
    tr_store_word(checksum_of(block, header.bytes), block + offsetof(tr_block_header, checksum));
    return TR_OK;
}

tr_status tr_block_encode(tr_task *task, const tr_vec *const *columns, uint32_t column_count,
                          uint32_t row_count, tr_block_scope scope, tr_block_codec codec,
                          tr_buffer *out)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    size_t start = out->length;
    tr_block_writer writer = {.task = task, .out = out, .scope = scope};
    tr_status status = write_block(&writer, columns, column_count, row_count, codec);
    tr_arena_release(&task->scratch, mark);
    if (status != TR_OK)
        out->length = start;
    return status;
}

static tr_status read_header(const tr_block_reader *reader, tr_block_header *out)
{
    memcpy(out, reader->next, sizeof *out);
    if (memcmp(out->magic, magic, sizeof magic) != 0)
        return TR_FAIL(reader->task, "%s: these bytes are not a block of Trotter's encoding",
                       reader->origin);
    if (out->version != VERSION)
        return TR_FAIL(reader->task, "%s: a block has version %d; this Trotter reads only %d",
                       reader->origin, out->version, VERSION);
    if (out->size_check != size_check_of(out) || out->bytes < sizeof *out ||
        out->row_count > TR_MAX_VECTOR_ROWS || out->codec > TR_BLOCK_ZSTD)
        return TR_FAIL_DAMAGED(reader, "its header is wrong");
    return TR_OK;
}

tr_status tr_block_measure(tr_task *task, const char *origin, const char *header,
                           tr_block_size *out)
{
    tr_block_header fields;
    TR_TRY(read_header(&(tr_block_reader){task, origin, .next = header}, &fields));
    *out = (tr_block_size){fields.bytes, fields.row_count};
    return TR_OK;
}

static tr_status check_all_read(const tr_block_reader *reader)
{
    return reader->next == reader->end ? TR_OK : TR_FAIL_DAMAGED(reader, "bytes are left over");
}

static tr_status fetch_column(tr_task *task, tr_batch *batch, uint32_t index, tr_sel sel,
                              const tr_vec **out)
{
    const block_batch *block = (const block_batch *)batch;
    column_bytes column = block->columns[index];
    tr_block_reader reader = {task, block->source.origin, column.start,
                              column.start + column.length, .scope = block->source.scope};
    const tr_vec *values;
    TR_TRY(tr_decode_vec(&reader, block->source.types[index], batch->row_count, &values));
    TR_TRY(check_all_read(&reader));
    return tr_vec_take(task, values, sel, out);
}

static tr_status find_columns(tr_block_reader *reader, uint32_t count, column_bytes *out)
{
    for (uint32_t i = 0; i < count; i++) {
        const char *length;
        TR_TRY(tr_get_bytes(reader, sizeof out[i].length, &length));
        memcpy(&out[i].length, length, sizeof out[i].length);
        TR_TRY(tr_get_bytes(reader, out[i].length, &out[i].start));
    }
    return check_all_read(reader);
}

static uint32_t layout_of(const tr_block_source *source)
{
    uint64_t layout = source->scope;
    for (uint32_t i = 0; i < source->column_count; i++)
        layout = hash_type(layout, source->types[i]);
    return (uint32_t)layout;
}

tr_status tr_block_open(tr_task *task, const tr_block_source *source, const char *bytes,
                        size_t length, tr_batch **out)
{
    tr_block_reader reader = {task, source->origin, .next = bytes};
    tr_block_header header = {.bytes = sizeof header};
    if (length >= sizeof header)
        TR_TRY(read_header(&reader, &header));
    if (length < header.bytes)
        return TR_FAIL(task, "%s: a block is cut short", source->origin);
    if (header.checksum != checksum_of(bytes, header.bytes))
        return TR_FAIL_DAMAGED(&reader, "its checksum is wrong");
    if (header.layout != layout_of(source))
        return TR_FAIL(task, "%s: a block has other types than were expected", source->origin);
    reader.next = bytes + sizeof header;
    reader.end = bytes + header.bytes;
    if (header.codec != TR_BLOCK_PLAIN)
        TR_TRY(tr_block_expand(&reader, header.codec));

    block_batch *block = TR_SCRATCH(task, block_batch, 1);
    block->source = *source;
    block->columns = TR_SCRATCH(task, column_bytes, source->column_count);
    TR_TRY(find_columns(&reader, source->column_count, block->columns));
    *out = &block->batch;
    return tr_batch_init(task, header.row_count, source->column_count, fetch_column, *out);
}
