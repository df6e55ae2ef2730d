/* Makes sure that the rows of each key of an input lie together. Keys that ascend need no such
 * check, so it runs only once some are seen not to. It reads the keys again, and holds one of each.
 */
#pragma once

#include "exec/cursor.h"
#include "exec/key_table.h"

typedef struct tr_contiguity {
    tr_keyed_input *input;
    tr_layout key; /* one packed key */

    pthread_mutex_t run_lock; /* guards the outcome */
    bool has_run;
    tr_status status;
    tr_error error;

    pthread_mutex_t seen_lock; /* guards what follows */
    tr_arena arena;
    tr_key_table seen;
    tr_str *last_keys; /* by unit; TR_LOWEST_KEY if it has none */
} tr_contiguity;

/* Also has the input's cursors start the check when they meet keys that do not ascend. */
void tr_contiguity_init(tr_task *task, tr_pool *pool, tr_keyed_input *input, tr_contiguity *out);

/* Between morsels: runs the check on all threads, if the index shows that it is needed. */
tr_status tr_contiguity_check_early(tr_task *task, tr_contiguity *check);
