#include "format/inter_storage_file.h"

#include <errno.h>
#include <sys/random.h>

#include "base/hash.h"
#include "format/inter_storage_schema.h"

enum { VERSION = 1 };

static const char magic[8] = {(char)0x89, 'T', 'R', 'I', 'N', 'T', 'E', 'R'};
static const char end_mark[8] = {(char)0x89, 'T', 'R', ' ', 'E', 'N', 'D', '\n'};

/* The schema follows it. */
typedef struct file_header {
    char magic[sizeof magic];
    uint32_t version;
    uint32_t schema_bytes;
    char marker[TR_INTER_MARKER_BYTES];
    uint64_t checksum; /* of the marker and the schema */
} file_header;

typedef struct file_trailer {
    char marker[TR_INTER_MARKER_BYTES];
    char end_mark[sizeof end_mark];
} file_trailer;

static uint64_t checksum_of(const file_header *header, const char *schema)
{
    return tr_hash_mix(tr_hash_bytes(header->marker, sizeof header->marker),
                       tr_hash_bytes(schema, header->schema_bytes));
}

static file_trailer trailer_of(const file_header *header)
{
    file_trailer trailer;
    memcpy(trailer.marker, header->marker, sizeof trailer.marker);
    memcpy(trailer.end_mark, end_mark, sizeof end_mark);
    return trailer;
}

tr_status tr_inter_start_file(tr_task *task, tr_pool *pool, const tr_type *type, tr_format_use *use,
                              tr_inter_layout *out)
{
    out->type = type;
    if (getentropy(out->marker, sizeof out->marker) != 0)
        return TR_FAIL(task, "cannot draw a marker for InterStorage: %s", strerror(errno));
    tr_text schema = {0};
    tr_inter_write_schema(pool, type, &schema);
    file_header header = {.version = VERSION, .schema_bytes = (uint32_t)schema.length};
    memcpy(header.magic, magic, sizeof magic);
    memcpy(header.marker, out->marker, sizeof header.marker);
    header.checksum = checksum_of(&header, schema.chars);

    tr_text start = {0};
    tr_text_add(pool, &start, (const char *)&header, sizeof header);
    tr_text_add(pool, &start, schema.chars, schema.length);
    use->header = (tr_bytes){start.chars, start.length};
    file_trailer trailer = trailer_of(&header);
    use->trailer = (tr_bytes){tr_pool_copy(pool, &trailer, sizeof trailer), sizeof trailer};
    return TR_OK;
}

/* Leaves a file that is long enough for all of the header, the schema and the trailer. */
static tr_status read_header(tr_task *task, const tr_input *input, file_header *out)
{
    const tr_file_entry *file = input->file;
    *out = (file_header){.version = VERSION};
    TR_TRY(tr_input_read(task, input, 0, tr_min(file->bytes, sizeof *out), (char *)out));
    if (memcmp(out->magic, magic, tr_min(file->bytes, sizeof magic)) != 0)
        return TR_FAIL(task,
                       "%s: not a file of Trotter's InterStorage. Apache Pig's has another format; "
                       "to exchange data with Pig, use BinStorage or Avro",
                       file->path);
    if (out->version != VERSION)
        return TR_FAIL(task, "%s: InterStorage's format has version %u; this Trotter reads only %d",
                       file->path, out->version, VERSION);
    if (file->bytes < sizeof *out + out->schema_bytes + sizeof(file_trailer))
        return TR_FAIL(task, "%s: the file is cut short", file->path);
    return TR_OK;
}

static tr_status read_layout(tr_task *task, tr_pool *pool, tr_inter_file *out)
{
    const tr_file_entry *file = out->input.file;
    file_header header;
    TR_TRY(read_header(task, &out->input, &header));
    char *schema = TR_SCRATCH(task, char, header.schema_bytes);
    TR_TRY(tr_input_read(task, &out->input, sizeof header, header.schema_bytes, schema));
    if (header.checksum == checksum_of(&header, schema))
        out->layout.type = tr_inter_read_schema(pool, (tr_bytes){schema, header.schema_bytes});
    if (!out->layout.type)
        return TR_FAIL(task, "%s: the header is damaged", file->path);
    memcpy(out->layout.marker, header.marker, sizeof header.marker);

    file_trailer trailer;
    file_trailer expected = trailer_of(&header);
    out->blocks_start = sizeof header + header.schema_bytes;
    out->blocks_end = file->bytes - sizeof trailer;
    TR_TRY(tr_input_read(task, &out->input, out->blocks_end, sizeof trailer, (char *)&trailer));
    if (memcmp(&trailer, &expected, sizeof trailer) != 0)
        return TR_FAIL(task, "%s: the file is cut short, or its end is damaged", file->path);
    return TR_OK;
}

tr_status tr_inter_open(tr_task *task, tr_pool *pool, const tr_file_entry *file, tr_inter_file *out)
{
    *out = (tr_inter_file){0};
    TR_TRY(tr_input_open(task, file, &out->input));
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = read_layout(task, pool, out);
    tr_arena_release(&task->scratch, mark);
    if (status != TR_OK)
        tr_input_close(&out->input);
    return status;
}

tr_block_source tr_inter_block_source(tr_pool *pool, const char *origin, const tr_type *type)
{
    uint32_t count = type->kind == TR_ROW ? 1 : type->field_count;
    const tr_type **types = TR_POOL_NEW(pool, const tr_type *, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = type->kind == TR_ROW ? type : type->fields[i].type;
    return (tr_block_source){origin, types, count, TR_BLOCK_PORTABLE};
}
