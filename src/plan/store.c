#include "plan/store.h"

tr_status tr_store_prepare(tr_task *task, tr_pool *pool, tr_node *store)
{
    task->position = store->position;
    if (store->store.location)
        return tr_output_prepare(task, pool, store->store.location, &store->store.output);
    store->store.output = tr_output_standard(pool);
    return TR_OK;
}

tr_status tr_store_open(tr_task *task, const tr_node *store)
{
    task->position = store->position;
    return tr_output_open(task, store->store.output, store->store.part_name);
}

tr_status tr_store_commit(tr_task *task, const tr_node *store)
{
    task->position = store->position;
    return tr_output_commit(task, store->store.output);
}

void tr_store_close(const tr_node *store)
{
    tr_output_close(store->store.output);
}
