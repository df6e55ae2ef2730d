/* The hash join itself, of every kind: a table of one side's records, and the other side's rows
 * looked up in it. A join has one table that all threads share, or one for each spilled part.
 *
 * A row's record is the key and the other columns in use. If no key repeats, those records are the
 * table's entries. Otherwise an entry is a key and a list of its rows. Where lone rows of the held
 * side are wanted, entries also have a flag for whether they were matched. */
#pragma once

#include "exec/key_table.h"
#include "exec/operator.h"

/* How one side's rows are held. */
typedef struct tr_join_side {
    tr_exprs exprs;
    tr_layout values;
    tr_record_column *columns;
    tr_record_column *null_columns;
    uint32_t column_count;
} tr_join_side;

typedef struct tr_joiner {
    const tr_node *node;
    uint32_t build_side;
    tr_lone_rows lone_held;
    tr_lone_rows lone_streamed;
    tr_layout key;
    tr_join_side held;
    tr_join_side streamed; /* it has one more column, for a row's place in the input */
    char *null_record;
    char *null_entry; /* lists the null record */

    /* The output: the node's links, and perhaps one to that last column. */
    tr_link *links;
    bool sends_places;
    uint32_t batch_rows;
    tr_batch_sink sink;
} tr_joiner;

typedef struct tr_join_table {
    tr_key_table *tables; /* one, or one for each partition */
    bool is_partitioned;
    atomic_bool has_repeated_keys;
    atomic_bool has_long_lists;
} tr_join_table;

/* The streamed rows that give output, and the entry of each. */
typedef struct tr_join_matches {
    tr_sel rows;
    char *const *entries;
    bool are_lists;
} tr_join_matches;

/* The joiner must not move afterwards. `keeps_places` has the last streamed column held too. */
void tr_joiner_init(tr_pool *pool, tr_op *op, bool keeps_places, tr_joiner *joiner);

/* Records of one side's rows, in scratch memory but with their long strings in `keep`. */
tr_status tr_join_make_records(tr_task *task, const tr_joiner *joiner, const tr_join_side *side,
                               const tr_vec *const *keys, tr_batch *batch, tr_arena *keep,
                               tr_keys *out);

/* Builds one of a table's key tables. If a key repeats, the first such call gives TR_STOPPED; then
 * all must be built again. */
tr_status tr_join_table_build(tr_task *task, const tr_joiner *joiner, tr_join_table *table,
                              size_t index, char *const *records, uint32_t count, tr_arena *arena);

/* `has_null_key` may be NULL. */
tr_status tr_join_match(tr_task *task, const tr_joiner *joiner, const tr_join_table *table,
                        tr_keys keys, const uint8_t *has_null_key, tr_join_matches *out);

tr_status tr_join_send(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                       tr_join_matches matches);

/* Sends streamed rows that can have no partner. */
tr_status tr_join_send_unmatched(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                                 tr_sel rows);

/* Sends each row with the records of the list at `offset` in its entry. */
tr_status tr_join_send_lists(tr_task *task, const tr_joiner *joiner, tr_batch *streamed,
                             tr_sel rows, char *const *entries, size_t offset);

/* After all matching. `records` are those from which the key table was built, and get reordered. */
tr_status tr_join_send_lone(tr_task *task, const tr_joiner *joiner, const tr_join_table *table,
                            size_t index, char **records, uint32_t count);
