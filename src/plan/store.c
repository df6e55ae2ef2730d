#include "plan/store.h"

#include "plan/plan.h"

tr_status tr_store_prepare(tr_task *task, tr_pool *pool, tr_node *store)
{
    task->position = store->position;
    const char *location = store->store.location;
    if (!location) {
        store->store.output = tr_output_standard(pool);
        return TR_OK;
    }
    const tr_format_use *storer = &store->store.storer;
    store->store.codec = storer->codec;
    if (!storer->has_own_codec)
        TR_TRY(tr_codec_for_output(task, store->store.properties, location, &store->store.codec));
    if (storer->overwrites)
        TR_TRY(tr_output_prepare_replacing(task, pool, location, &store->store.output));
    else
        TR_TRY(tr_output_prepare(task, pool, location, &store->store.output));
    if (!storer->names_own_files)
        tr_output_set_codec(store->store.output, store->store.codec);
    return TR_OK;
}

bool tr_store_feeds(tr_pool *pool, tr_node *store, const tr_node *scan)
{
    const char *location = store->store.location;
    if (!location || !tr_location_reaches(pool, scan->scan.location, location))
        return false;
    if (!store->store.storer.overwrites)
        return true;
    tr_plan needed;
    tr_plan_copy(pool, (tr_nodes){&store, 1}, &needed);
    for (uint32_t i = 0; i < needed.nodes.count; i++) {
        /* Each LOAD has a format of its own, which all copies of its node share. */
        if (needed.nodes.items[i]->scan.loader.format == scan->scan.loader.format)
            return false;
    }
    return true;
}

tr_status tr_store_open(tr_task *task, const tr_node *store)
{
    task->position = store->position;
    const tr_format_use *storer = &store->store.storer;
    const char *part_name = storer->names_own_files ? NULL : store->store.part_name;
    TR_TRY(tr_output_open(task, store->store.output, part_name));
    return tr_output_write(task, store->store.output, storer->header.bytes, storer->header.length);
}

tr_status tr_store_commit(tr_task *task, const tr_node *store)
{
    task->position = store->position;
    const tr_format_use *storer = &store->store.storer;
    tr_output *output = store->store.output;
    TR_TRY(tr_output_write(task, output, storer->trailer.bytes, storer->trailer.length));
    for (uint32_t i = 0; i < storer->side_files.count; i++) {
        tr_side_file file = storer->side_files.items[i];
        TR_TRY(tr_output_append(task, output, file.name, file.content.bytes, file.content.length));
    }
    return tr_output_commit(task, output);
}

void tr_store_close(const tr_node *store)
{
    tr_output_close(store->store.output);
}
