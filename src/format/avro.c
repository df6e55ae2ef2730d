/* AvroStorage, Pig's own and piggybank's. They differ in their arguments and in the schemas that
 * they derive, and share the reader and the writer. */
#include <stdlib.h>
#include <strings.h>

#include "data/list.h"
#include "format/avro_choose.h"
#include "format/avro_encode.h"
#include "format/avro_file.h"
#include "format/avro_from_pig.h"

typedef struct avro_storer {
    tr_avro_source writer;
    tr_avro_framing framing;
    bool writes_only_field; /* rather than the row that holds it */
} avro_storer;

static tr_status read_split(tr_task *task, const void *loader, const tr_scan_request *request,
                            const tr_split *split)
{
    return tr_avro_read_split(task, loader, request, split);
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const avro_storer *storer = settings;
    if (storer->writes_only_field)
        TR_TRY(tr_tuple_field(task, rows, 0, &rows));
    return tr_avro_encode(task, storer->writer.schema, rows, out);
}

static tr_status write_block(tr_task *task, const void *settings, tr_bytes records,
                             uint64_t record_count, tr_buffer *out)
{
    const avro_storer *storer = settings;
    return tr_avro_write_block(task, &storer->framing, records, record_count, out);
}

static tr_status configure_load(tr_task *task, const tr_format_setup *setup,
                                const tr_avro_options *options, tr_format_use *use)
{
    tr_avro_loader *loader = TR_POOL_NEW(setup->pool, tr_avro_loader, 1);
    loader->reader = options->given;
    loader->is_merged = options->merges_schemas;
    loader->ignores_bad_files = options->ignores_bad_files;
    use->settings = loader;
    /* Otherwise the rows that survive damage would depend on where the splits fall. */
    use->reads_whole_files = options->ignores_bad_files;

    const tr_format_use *store = setup->waiting_store;
    if (!loader->reader.schema && store && store->format->write == write_rows)
        loader->reader = ((const avro_storer *)store->settings)->writer;
    if (!loader->reader.schema)
        TR_TRY(
            tr_avro_schema_of_data(task, setup->pool, setup->location, options, &loader->reader));
    if (!loader->reader.schema) {
        if (options->dialect.is_piggybank || setup->schema)
            return TR_OK;
        return TR_FAIL(task, "'%s' has no Avro file to give a schema", setup->location);
    }
    TR_TRY(
        tr_avro_to_pig(task, setup->pool, options->dialect, loader->reader.schema, &loader->type));
    use->schema = loader->type;
    return TR_OK;
}

static bool is_set(const tr_name_map *properties, const char *name)
{
    const char *value = tr_name_map_get(properties, name);
    return value && strcasecmp(value, "true") == 0;
}

static tr_status choose_codec(tr_task *task, const tr_name_map *properties, tr_avro_framing *out)
{
    const char *name = "null";
    if (is_set(properties, "mapreduce.output.fileoutputformat.compress") ||
        is_set(properties, "mapred.output.compress"))
        name = tr_name_map_get(properties, "avro.output.codec");
    out->codec = tr_avro_codec_named(name ? name : "deflate");
    if (!out->codec)
        return TR_FAIL(task, "the Avro codec '%s' is not supported; there are %s", name,
                       TR_AVRO_CODEC_NAMES);
    const char *level = tr_name_map_get(properties, "avro.mapred.deflate.level");
    long number = level ? strtol(level, NULL, 10) : 1;
    out->level = number < 1 ? 1 : (int)tr_min((size_t)number, 9);
    return TR_OK;
}

/* Piggybank checks that a record takes all fields, and hands a row's only field over alone. */
static tr_status fit_piggybank_rows(tr_task *task, const tr_avro_options *options,
                                    const tr_type *rows, avro_storer *storer)
{
    const tr_avro_schema *record = storer->writer.schema;
    if (rows->kind == TR_ROW || options->fields.count > 0)
        return TR_OK;
    if (rows->field_count == 1) {
        storer->writes_only_field = tr_kind_is_tuple(rows->fields[0].type->kind) ||
                                    tr_avro_without_null(record)->kind != TR_AVRO_RECORD;
    } else if (record->kind == TR_AVRO_RECORD && record->members.count < rows->field_count &&
               !options->skips_schema_check) {
        return TR_FAIL(task, "cannot store %u fields as the Avro record %s, which has %u",
                       rows->field_count, record->name, record->members.count);
    }
    return TR_OK;
}

/* Storing no rows finds the types that cannot fit, before any work starts. */
static tr_status check_types(tr_task *task, const avro_storer *storer, const tr_type *type)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_buffer nothing = tr_buffer_make(task->budget);
    const tr_vec *rows;
    TR_TRY(tr_vec_all_null(task, type, 0, &rows));
    tr_status status = write_rows(task, storer, rows, &nothing);
    tr_buffer_clear(&nothing);
    tr_arena_release(&task->scratch, mark);
    return status;
}

static tr_status configure_store(tr_task *task, const tr_format_setup *setup,
                                 const tr_avro_options *options, tr_format_use *use)
{
    tr_pool *pool = setup->pool;
    avro_storer *storer = TR_POOL_NEW(pool, avro_storer, 1);
    tr_avro_source *writer = &storer->writer;
    *writer = options->given;
    if (!writer->schema) {
        json_t *json;
        TR_TRY(tr_avro_from_pig(task, pool, options, setup->schema, &json));
        TR_TRY(tr_avro_schema_of_json(task, pool, json, "of this relation", &writer->schema));
    }
    writer->text = tr_avro_json_print(pool, writer->schema->json);
    if (options->dialect.is_piggybank)
        TR_TRY(fit_piggybank_rows(task, options, setup->schema, storer));
    TR_TRY(check_types(task, storer, setup->schema));
    TR_TRY(choose_codec(task, setup->properties, &storer->framing));
    use->settings = storer;
    use->part_ending = ".avro";
    use->has_own_codec = true;
    return tr_avro_make_header(task, pool, writer->text, &storer->framing, &use->header);
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_avro_options options;
    if (use->format->packages)
        TR_TRY(tr_avro_piggybank_options(task, setup, &options));
    else
        TR_TRY(tr_avro_builtin_options(task, setup, &options));
    return setup->is_store ? configure_store(task, setup, &options, use)
                           : configure_load(task, setup, &options, use);
}

const tr_format tr_avro_formats[] = {
    {
        .name = "AvroStorage",
        .configure = configure,
        .read = read_split,
        .write = write_rows,
        .frame = write_block,
    },
    {
        .name = "AvroStorage",
        .packages = TR_PIGGYBANK_PACKAGE ".avro",
        .configure = configure,
        .read = read_split,
        .write = write_rows,
        .frame = write_block,
    },
    {0},
};
