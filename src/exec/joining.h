/* What the ways to join have in common. */
#pragma once

#include "exec/record.h"
#include "plan/node.h"

/* A node's columns, none of which is held yet, with room for one more. */
tr_record_column *tr_null_columns(tr_pool *pool, const tr_node *node, uint32_t *count);

/* Has `layout` hold those of one input's columns that a join gives and that have no place yet. They
 * are added to `held`, from which the layout is then to be made. */
void tr_hold_linked_columns(tr_pool *pool, const tr_node *join, uint32_t input,
                            const tr_layout *layout, tr_record_column *columns, tr_exprs *held);

/* Flags the rows in which any key is null; NULL if there is none. */
tr_status tr_find_null_keys(tr_task *task, const tr_vec *const *keys, uint32_t key_count,
                            const uint8_t **out);

/* Narrows the keys and their batch to the rows that are not flagged. */
tr_status tr_drop_null_keys(tr_task *task, const uint8_t *has_null_key, const tr_vec **keys,
                            uint32_t key_count, tr_batch **batch);
