/* A hash table of records that begin with their key. It is probed a batch at a time, with the
 * slots and then the records fetched ahead. A slot holds a record's address and 16 bits of its
 * hash, so a record is rarely touched unless it matches. */
#pragma once

#include "exec/record.h"

/* Large inputs are parted by the top bits of the hash, into tables that fit the cache. */
enum { TR_PARTITION_BITS = 8, TR_PARTITION_COUNT = 1 << TR_PARTITION_BITS };

TR_INLINE size_t tr_partition_of(uint64_t hash)
{
    return hash >> (64 - TR_PARTITION_BITS);
}

/* Keys to look for: records, or their first parts. */
typedef struct tr_keys {
    char *const *records;
    const uint64_t *hashes;
    uint32_t count;
} tr_keys;

/* The records of a range of integer keys, by value; see key_lookup.c. */
typedef struct tr_key_window {
    char **records; /* NULL while it is not in use */
    uint64_t first_value;
    size_t width;
    bool was_tried;
} tr_key_window;

typedef struct tr_key_table {
    uint64_t *slots;
    size_t slot_mask;
    size_t count;
    char **records; /* those that it made, oldest first */
    size_t capacity;
    const tr_layout *key;
    size_t record_bytes;
    tr_key_window window;
    tr_arena *arena; /* holds all of the table */
} tr_key_table;

tr_status tr_keys_hash(tr_task *task, const tr_layout *key, char *const *records, uint32_t count,
                       tr_keys *out);

/* Writes key columns as the first part of new scratch records, and hashes them. */
tr_status tr_keys_make(tr_task *task, const tr_layout *key, const tr_vec *const *columns,
                       uint32_t count, size_t record_bytes, tr_arena *keep, tr_keys *out);

tr_status tr_key_table_init(tr_arena *arena, const tr_layout *key, size_t record_bytes,
                            size_t expected_count, tr_key_table *out);

/* Each key's record. A new one has a copy of the key, followed by zeros. */
tr_status tr_key_table_add(tr_task *task, tr_key_table *table, tr_keys keys, char ***out);

/* Each key's record, or NULL. With `is_partitioned`, `tables` has one table for each partition. */
tr_status tr_key_table_find(tr_task *task, const tr_key_table *tables, bool is_partitioned,
                            tr_keys keys, char ***out);

/* Each row's record, from its key columns. Unless `may_add`, a new key gives NULL. */
tr_status tr_key_table_look_up(tr_task *task, tr_key_table *table, const tr_vec *const *columns,
                               uint32_t count, bool may_add, char ***out);

/* Enters the records themselves, into a table made for that many. Gives up at a repeated key. */
bool tr_key_table_enter_unique(tr_key_table *table, tr_keys keys);

/* Within a record of a table: the rows that have its key. */
typedef struct tr_row_list {
    char **rows;
    size_t count;
} tr_row_list;

TR_INLINE tr_row_list *tr_row_list_at(char *record, size_t offset)
{
    return (tr_row_list *)(record + offset);
}

/* Fills the empty list at `offset` of each record with the rows that it owns, in their order. */
tr_status tr_key_table_fill_lists(const tr_key_table *table, size_t offset, char *const *rows,
                                  char *const *owners, uint32_t count);
