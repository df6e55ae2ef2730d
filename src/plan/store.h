/* The life of a STORE node's output: prepare, open, run the plan, commit; and close at any point.
 */
#pragma once

#include "plan/node.h"

/* Checks that the output can be made, and creates nothing. Call it on the script's node. */
tr_status tr_store_prepare(tr_task *task, tr_pool *pool, tr_node *store);

/* Whether a scan must wait for the store, since it reads what that writes. A LOAD that the store
 * itself draws on means the data from before, and so does not. */
bool tr_store_feeds(tr_pool *pool, tr_node *store, const tr_node *scan);

tr_status tr_store_open(tr_task *task, const tr_node *store);
tr_status tr_store_commit(tr_task *task, const tr_node *store);

/* Removes what was not committed. The store can then be prepared again. */
void tr_store_close(const tr_node *store);
