#include "format/avro_choose.h"

#include "format/avro_merge.h"
#include "fs/input.h"
#include "fs/path.h"

/* The built-in takes the newest file, which has the latest version of a schema that evolves. Files
 * that are equally new are taken in the order of their names. */
static uint32_t newest_file(tr_file_entries files)
{
    uint32_t newest = 0;
    for (uint32_t i = 1; i < files.count; i++) {
        if (files.items[i].modified_millis > files.items[newest].modified_millis)
            newest = i;
    }
    return newest;
}

/* Piggybank's choice. */
static uint32_t last_in_first_folder(tr_file_entries files)
{
    const char *first = files.items[0].path;
    const char *slash = strrchr(first, '/');
    size_t length = slash ? (size_t)(slash + 1 - first) : 0;
    uint32_t last = 0;
    while (last + 1 < files.count && strncmp(files.items[last + 1].path, first, length) == 0 &&
           !strchr(files.items[last + 1].path + length, '/'))
        last++;
    return last;
}

static tr_status merge_files(tr_task *task, tr_pool *pool, tr_file_entries files,
                             bool ignores_damage, tr_avro_source *out)
{
    tr_name_map seen = {0};
    tr_avro_source last = {0};
    for (uint32_t i = 0; i < files.count; i++) {
        TR_TRY(tr_avro_read_schema(task, pool, &files.items[i], last, ignores_damage, &last));
        if (!last.schema || tr_name_map_get(&seen, last.text))
            continue;
        tr_name_map_set(pool, &seen, last.text, last.schema);
        if (!out->schema) {
            *out = last;
            continue;
        }
        TR_TRY(
            tr_avro_merge(task, pool, out->schema, last.schema, files.items[i].path, &out->schema));
        out->text = NULL;
    }
    return TR_OK;
}

tr_status tr_avro_schema_of_data(tr_task *task, tr_pool *pool, const char *location,
                                 const tr_avro_options *options, tr_avro_source *out)
{
    *out = (tr_avro_source){0};
    tr_file_entries listed;
    TR_TRY(tr_list_files(task, pool, location, &listed));
    tr_file_entries files = {0};
    for (uint32_t i = 0; i < listed.count; i++) {
        if (listed.items[i].bytes > 0)
            TR_APPEND(pool, &files, listed.items[i]);
    }
    if (files.count == 0)
        return TR_OK;
    if (options->merges_schemas)
        return merge_files(task, pool, files, options->ignores_bad_files, out);
    uint32_t chosen =
        options->dialect.is_piggybank ? last_in_first_folder(files) : newest_file(files);
    for (uint32_t i = 0; !out->schema && i < files.count; i++)
        TR_TRY(tr_avro_read_schema(task, pool, &files.items[(chosen + i) % files.count], *out,
                                   options->ignores_bad_files, out));
    return TR_OK;
}

tr_status tr_avro_schema_of_text_file(tr_task *task, tr_pool *pool, const char *location,
                                      tr_avro_source *out)
{
    tr_file_entries files;
    TR_TRY(tr_list_files(task, pool, location, &files));
    if (files.count == 0)
        return tr_fail_to_read(task, location, "it holds no file with an Avro schema");
    const tr_file_entry *file = &files.items[files.count - 1];
    if (file->bytes > TR_AVRO_MAX_SCHEMA_BYTES)
        return tr_fail_to_read(task, file->path, "an Avro schema may take at most 16 MiB");
    char *text = TR_POOL_NEW(pool, char, file->bytes + 1);
    tr_input input;
    TR_TRY(tr_input_open(task, file, &input));
    tr_status status = tr_input_read(task, &input, 0, file->bytes, text);
    tr_input_close(&input);
    TR_TRY(status);
    out->text = text;
    return tr_avro_schema_parse(task, pool, text, file->bytes,
                                tr_pool_printf(pool, "in '%s'", file->path), &out->schema);
}
