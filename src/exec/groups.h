/* The records of a GROUP's groups: the key, and then a state for each aggregation that is used.
 * This is how rows fold into them, and how they are read as a batch. */
#pragma once

#include "exec/key_table.h"
#include "exec/operator.h"

typedef struct tr_group_state {
    const tr_aggregation *aggregation; /* NULL if it is not used */
    const tr_aggregate *function;      /* NULL for a bag, whose state is a tr_row_list */
    size_t offset;
    uint32_t *fields; /* for each argument: its number among its input's values, or TR_NO_ROW */
} tr_group_state;

/* A row that waits to be folded is a record too: the key, and then these values. */
typedef struct tr_group_input {
    tr_exprs values;
    tr_layout layout;
    bool has_bags; /* its rows are kept to the end */
} tr_group_input;

typedef struct tr_group_shape {
    const tr_node *node;
    tr_layout key;
    size_t record_bytes;
    tr_group_state *states; /* one for each of the node's aggregations */
    tr_group_input *inputs;
} tr_group_shape;

tr_group_shape tr_group_shape_make(tr_pool *pool, const tr_node *node);

bool tr_group_shape_has_bags(const tr_group_shape *shape);

/* Folds rows into their groups, bags aside. `values` has the input's values as its columns. */
tr_status tr_groups_update(tr_task *task, const tr_group_shape *shape, uint32_t input,
                           tr_batch *values, char *const *groups, tr_arena *keep);

/* Folds waiting rows into a table, bags aside. `all_groups` is optional, and gets each row's. */
tr_status tr_groups_fold_rows(tr_task *task, const tr_group_shape *shape, uint32_t input,
                              char *const *rows, uint32_t count, tr_key_table *table,
                              char **all_groups);

/* Likewise for all of an input's rows, and fills their bags. */
tr_status tr_groups_add_rows(tr_task *task, const tr_group_shape *shape, uint32_t input,
                             char *const *rows, uint32_t count, tr_key_table *table);

/* Folds the groups of another table into this one. They have no bags yet. */
tr_status tr_groups_merge(tr_task *task, const tr_group_shape *shape, char *const *others,
                          uint32_t count, tr_key_table *table);

/* The end of a run of groups from `first` that, with the rows of their bags, make about `rows`
 * rows. */
size_t tr_groups_run_end(const tr_group_shape *shape, char *const *groups, size_t first,
                         size_t count, size_t rows);

tr_status tr_groups_sort(tr_task *task, const tr_group_shape *shape, char *const *groups,
                         uint32_t count, char *const **out);

/* Sends groups in batches that, with the rows of their bags, make about `batch_rows` rows. */
tr_status tr_groups_send(tr_task *task, const tr_group_shape *shape, char *const *groups,
                         size_t count, uint32_t batch_rows, tr_batch_sink sink);
