#include "format/avro_read.h"

#include "format/avro_decode.h"
#include "format/avro_file.h"
#include "format/avro_walk.h"
#include "format/field_source.h"
#include "fs/path.h"

/* A block in the reader's `plain`. */
typedef struct block {
    size_t end;
    uint64_t record_count;
    uint64_t file_place;
} block;

typedef struct split_reader {
    const tr_avro_loader *loader;
    const tr_scan_request *request;
    tr_pool pool;
    tr_avro_file file;
    const tr_avro_schema *writer;

    /* If both schemas are records there is a step for each of the writer's fields. Otherwise one
     * step passes the whole value. */
    bool has_fields;
    tr_avro_step *steps;
    uint32_t step_count;

    tr_buffer plain;
    tr_buffer blocks;
} split_reader;

static tr_status parse_header_schema(tr_task *task, tr_pool *pool, tr_avro_file *file,
                                     tr_avro_source known, const tr_avro_schema **out)
{
    const char *text = file->schema_text;
    *out = known.schema;
    if (known.text && strcmp(known.text, text) == 0)
        return TR_OK;
    const char *origin = tr_pool_printf(pool, "in '%s'", file->input.file->path);
    tr_status status = tr_avro_schema_parse(task, pool, text, strlen(text), origin, out);
    file->is_damaged = status == TR_FAILED;
    return status;
}

tr_status tr_avro_read_schema(tr_task *task, tr_pool *pool, const tr_file_entry *entry,
                              tr_avro_source known, bool ignores_damage, tr_avro_source *out)
{
    tr_avro_file file;
    tr_status status = tr_avro_file_open(task, pool, entry, &file);
    if (status == TR_OK)
        status = parse_header_schema(task, pool, &file, known, &out->schema);
    out->text = file.schema_text;
    tr_avro_file_close(&file);
    if (!file.is_damaged || !ignores_damage)
        return status;
    *out = (tr_avro_source){0};
    return TR_OK;
}

static tr_status select_places(tr_task *task, const tr_avro_step *step, tr_sel sel,
                               tr_avro_places *out)
{
    *out = (tr_avro_places){step->places, sel.count};
    if (!sel.rows)
        return TR_OK;
    const char **starts = TR_SCRATCH(task, const char *, sel.count);
    for (uint32_t i = 0; i < sel.count; i++)
        starts[i] = step->places[sel.rows[i]];
    out->starts = starts;
    return TR_OK;
}

static tr_status decode_column(tr_task *task, void *context, uint32_t index, const tr_type *wanted,
                               tr_sel sel, const tr_vec **out)
{
    (void)wanted;
    const split_reader *reader = context;
    const tr_avro_loader *loader = reader->loader;
    const tr_avro_schema *schema = tr_avro_without_null(loader->reader.schema);
    const tr_type *type = loader->type->fields[index].type;
    tr_avro_decoder decoder = {task, reader->file.input.file->path, NULL, loader->is_merged};
    tr_avro_places places = {NULL, sel.count};
    if (reader->has_fields) {
        const tr_avro_member *field = &schema->members.items[index];
        const tr_avro_member *source = tr_avro_source_of(reader->writer, field);
        if (source)
            TR_TRY(select_places(task, &reader->steps[source - reader->writer->members.items], sel,
                                 &places));
        return tr_avro_decode_field(decoder, source, field, type, places, out);
    }
    TR_TRY(select_places(task, reader->steps, sel, &places));
    if (schema->kind != TR_AVRO_RECORD)
        return tr_avro_decode(decoder, reader->writer, schema, type, places, out);

    /* Records in a union: read them as records of this field alone. */
    tr_avro_schema narrow = *schema;
    narrow.members.items += index;
    narrow.members.count = 1;
    tr_type narrow_type = {TR_TUPLE, 1, &loader->type->fields[index]};
    TR_TRY(tr_avro_decode(decoder, reader->writer, &narrow, &narrow_type, places, out));
    *out = (*out)->children[0];
    return TR_OK;
}

static tr_status plan_steps(tr_task *task, split_reader *reader)
{
    const tr_avro_schema *writer = reader->writer;
    const tr_avro_schema *schema = tr_avro_without_null(reader->loader->reader.schema);
    reader->has_fields = writer->kind == TR_AVRO_RECORD && schema->kind == TR_AVRO_RECORD;
    reader->step_count = reader->has_fields ? writer->members.count : 1;
    reader->steps = TR_SCRATCH(task, tr_avro_step, reader->step_count);

    /* The extra line keeps the arrays from all falling into one set of the cache. */
    size_t place_count = reader->request->batch_rows + TR_CACHE_LINE_BYTES / sizeof(char *);
    const char **shared = TR_SCRATCH(task, const char *, place_count);
    if (!reader->has_fields) {
        reader->steps[0] = tr_avro_step_over(writer, shared);
        return TR_OK;
    }
    /* Fields that are not wanted all write to one array, which spares the walk a branch. */
    for (uint32_t i = 0; i < reader->step_count; i++)
        reader->steps[i] = tr_avro_step_over(writer->members.items[i].schema, shared);
    for (uint32_t i = 0; i < reader->request->column_count; i++) {
        const tr_avro_member *field = &schema->members.items[reader->request->columns[i].field];
        const tr_avro_member *source = tr_avro_source_of(writer, field);
        if (source)
            reader->steps[source - writer->members.items].places =
                TR_SCRATCH(task, const char *, place_count);
    }
    return TR_OK;
}

static tr_status gather_blocks(tr_task *task, split_reader *reader, uint64_t *record_count)
{
    /* If damage is passed over, it must not take the sound blocks before it along. */
    size_t enough_bytes = reader->loader->ignores_bad_files ? 0 : reader->request->read_bytes;
    reader->plain.length = 0;
    reader->blocks.length = 0;
    *record_count = 0;
    TR_TRY(tr_buffer_reserve(&reader->plain, 0));
    do {
        block next = {.file_place = reader->file.place};
        size_t start = reader->plain.length;
        TR_TRY(tr_avro_file_read_block(task, &reader->file, &reader->plain, &next.record_count));
        next.end = reader->plain.length;
        if (!tr_avro_count_is_sound(reader->writer, next.record_count, next.end - start))
            return tr_avro_file_fail(task, &reader->file, next.file_place,
                                     "it declares too many records");
        TR_TRY(tr_buffer_append(&reader->blocks, &next, sizeof next));
        *record_count += next.record_count;
    } while (tr_avro_file_has_block(&reader->file) &&
             reader->plain.length + reader->blocks.length < enough_bytes);
    return TR_OK;
}

static tr_status send_batch(tr_task *task, split_reader *reader, uint32_t row_count)
{
    tr_field_source source = {
        .context = reader,
        .row_count = row_count,
        .width = reader->loader->type->field_count,
        .values = decode_column,
    };
    return tr_scan_send(task, reader->request, &source);
}

/* Batches run across blocks, and are of equal size so that the last is not a tiny one. */
static tr_status send_blocks(tr_task *task, split_reader *reader, uint64_t record_count)
{
    uint64_t batch_count = record_count / reader->request->batch_rows + 1;
    uint32_t batch_rows = (uint32_t)(record_count / batch_count + 1);
    const block *blocks = (const block *)reader->blocks.bytes;
    const char *at = reader->plain.bytes;
    uint32_t filled = 0;
    for (size_t i = 0; i < reader->blocks.length / sizeof *blocks; i++) {
        tr_avro_walk walk = {.end = reader->plain.bytes + blocks[i].end};
        uint64_t left = blocks[i].record_count;
        do {
            uint32_t count = (uint32_t)tr_min(left, batch_rows - filled);
            at = tr_avro_walk_records(&walk, reader->steps, reader->step_count, at, filled, count);
            left -= count;
            filled += count;
            if (!at || (left == 0 && at != walk.end))
                return tr_avro_file_fail(task, &reader->file, blocks[i].file_place,
                                         at ? "it has bytes after its last record" : walk.damage);
            if (filled == batch_rows) {
                TR_TRY(send_batch(task, reader, filled));
                filled = 0;
            }
        } while (left > 0);
    }
    return send_batch(task, reader, filled);
}

static tr_status read_blocks(tr_task *task, split_reader *reader, tr_split split)
{
    tr_avro_file *file = &reader->file;
    TR_TRY(tr_avro_file_open(task, &reader->pool, split.file, file));
    TR_TRY(tr_avro_file_seek(task, file, split.start, split.end, reader->request->read_bytes));
    if (!tr_avro_file_has_block(file))
        return TR_OK;
    TR_TRY(parse_header_schema(task, &reader->pool, file, reader->loader->reader, &reader->writer));
    if (!reader->loader->reader.schema)
        return tr_fail_to_read(task, split.file->path,
                               "it was not there to give a schema when the LOAD was reached");
    TR_TRY(plan_steps(task, reader));
    while (tr_avro_file_has_block(file)) {
        uint64_t record_count;
        TR_TRY(gather_blocks(task, reader, &record_count));
        TR_TRY(send_blocks(task, reader, record_count));
    }
    return TR_OK;
}

tr_status tr_avro_read_split(tr_task *task, const tr_avro_loader *loader,
                             const tr_scan_request *request, const tr_split *split)
{
    split_reader reader = {
        .loader = loader,
        .request = request,
        .plain = tr_buffer_make(task->budget),
        .blocks = tr_buffer_make(task->budget),
    };
    tr_pool_init(&reader.pool);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = read_blocks(task, &reader, *split);
    if (reader.file.is_damaged && loader->ignores_bad_files) {
        static const char sample[] = "the rest of a damaged Avro file";
        tr_task_warn(task, TR_WARN_MALFORMED_RECORD, sample, strlen(sample));
        status = TR_OK;
    }
    tr_arena_release(&task->scratch, mark);
    tr_buffer_clear(&reader.plain);
    tr_buffer_clear(&reader.blocks);
    tr_avro_file_close(&reader.file);
    tr_pool_destroy(&reader.pool);
    return status;
}
