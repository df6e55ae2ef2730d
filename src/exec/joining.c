#include "exec/joining.h"

tr_record_column *tr_null_columns(tr_pool *pool, const tr_node *node, uint32_t *count)
{
    *count = tr_node_width(node);
    tr_record_column *columns = TR_POOL_NEW(pool, tr_record_column, *count + 1);
    for (uint32_t i = 0; i < *count; i++)
        columns[i].type = tr_node_column_type(node, i);
    return columns;
}

void tr_hold_linked_columns(tr_pool *pool, const tr_node *join, uint32_t input,
                            const tr_layout *layout, tr_record_column *columns, tr_exprs *held)
{
    for (uint32_t i = 0; i < join->links.count; i++) {
        tr_link link = join->links.items[i];
        if (!join->uses[i] || link.side != input || columns[link.column].layout)
            continue;
        columns[link.column].layout = layout;
        columns[link.column].field = held->count;
        TR_APPEND(pool, held, tr_node_column(pool, join->inputs.items[input].node, link.column));
    }
}

tr_status tr_find_null_keys(tr_task *task, const tr_vec *const *keys, uint32_t key_count,
                            const uint8_t **out)
{
    uint8_t *flags = NULL;
    for (uint32_t k = 0; k < key_count; k++) {
        if (keys[k]->nulls && !flags)
            flags = TR_SCRATCH_ZEROED(task, uint8_t, keys[k]->count);
        for (uint32_t i = 0; keys[k]->nulls && i < keys[k]->count; i++)
            flags[i] |= keys[k]->nulls[i];
    }
    *out = flags;
    return TR_OK;
}

tr_status tr_drop_null_keys(tr_task *task, const uint8_t *has_null_key, const tr_vec **keys,
                            uint32_t key_count, tr_batch **batch)
{
    tr_sel kept;
    TR_TRY(tr_sel_where(task, has_null_key, (*batch)->row_count, false, &kept));
    for (uint32_t k = 0; k < key_count; k++)
        TR_TRY(tr_vec_take(task, keys[k], kept, &keys[k]));
    return tr_batch_select(task, *batch, kept, batch);
}
