/* InterStorage: the block encoding in files, for data between scripts. It shares only its name and
 * its properties with Pig's. */
#include "format/inter_storage_read.h"
#include "format/inter_storage_write.h"

typedef struct inter_loader {
    const tr_type *type; /* of every file; NULL if values are loaded with their own types */
} inter_loader;

static tr_status configure_store(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_inter_storer *storer = TR_POOL_NEW(setup->pool, tr_inter_storer, 1);
    storer->blocks = tr_inter_block_source(setup->pool, setup->location, setup->schema);
    TR_TRY(tr_block_codec_choose(task, setup->properties, &storer->codec));
    use->settings = storer;
    /* Compressing the whole file would keep it from being split. */
    use->has_own_codec = true;
    return tr_inter_start_file(task, setup->pool, setup->schema, use, &storer->layout);
}

static tr_status read_type(tr_task *task, tr_pool *pool, const tr_file_entry *file,
                           const tr_type **out)
{
    tr_inter_file opened;
    TR_TRY(tr_inter_open(task, pool, file, &opened));
    tr_input_close(&opened.input);
    *out = opened.layout.type;
    return TR_OK;
}

/* NULL if the files differ, or are not there yet. If they stay missing, the run says so. */
static tr_status find_stored_type(tr_task *task, const tr_format_setup *setup, const tr_type **out)
{
    const tr_format_use *store = setup->waiting_store;
    *out = store && store->format->write == tr_inter_write ? store->schema : NULL;
    tr_file_entries files;
    if (store || tr_list_files(task, setup->pool, setup->location, &files) != TR_OK)
        return TR_OK;
    for (uint32_t i = 0; i < files.count; i++) {
        const tr_type *type;
        TR_TRY(read_type(task, setup->pool, &files.items[i], &type));
        if (i == 0)
            *out = type;
        else if (*out && !tr_type_equal(*out, type))
            *out = NULL;
    }
    return TR_OK;
}

/* Pig's files have no schema, so its scripts may declare any number of fields. */
static bool can_be_loaded_as_is(const tr_type *stored, const tr_type *declared)
{
    if (stored->kind == TR_ROW)
        return tr_type_equal(stored, tr_type_text_row());
    return !declared || declared->field_count == stored->field_count;
}

static tr_status configure_load(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    inter_loader *loader = TR_POOL_NEW(setup->pool, inter_loader, 1);
    const tr_type *stored;
    TR_TRY(find_stored_type(task, setup, &stored));
    if (stored && can_be_loaded_as_is(stored, setup->schema))
        loader->type = stored;
    use->settings = loader;
    if (!loader->type)
        use->schema = tr_type_of(TR_ROW);
    else if (loader->type->kind == TR_TUPLE)
        use->schema = loader->type;
    return TR_OK;
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->options.count > 0)
        return TR_FAIL(task, "InterStorage takes no arguments");
    return setup->is_store ? configure_store(task, setup, use) : configure_load(task, setup, use);
}

/* An empty file has no split, so only this notices that it is cut short. */
static tr_status check_input(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files)
{
    const inter_loader *loader = settings;
    for (uint32_t i = 0; i < files.count; i++) {
        const tr_type *type;
        TR_TRY(read_type(task, pool, &files.items[i], &type));
        if (loader->type && !tr_type_equal(loader->type, type))
            return TR_FAIL(task, "%s: the file has other types than this LOAD was given",
                           files.items[i].path);
    }
    return TR_OK;
}

const tr_format tr_inter_formats[] = {
    {
        .name = "InterStorage",
        .packages = "org.apache.pig.impl.io",
        .configure = configure,
        .check_input = check_input,
        .read = tr_inter_read_split,
        .write = tr_inter_write,
        .frame = tr_inter_frame,
    },
    {0},
};
