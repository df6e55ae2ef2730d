/* The row form in which operators hold data, so that reaching a row costs one cache miss. A record
 * is one or more parts, each with a layout: strings first, then the other values by size, then a
 * null bit for each. A record ends on a whole word. Nested values are packed into strings.
 *
 * Equal keys have equal bytes, apart from the pointers of long strings. For that, a key holds the
 * canonical form of a value that has variants (see canonical.h). The original, which is what
 * reading gives, follows in a tail that is not compared: again strings first. */
#pragma once

#include "base/buffer.h"
#include "data/batch.h"

typedef struct tr_layout_field {
    const tr_type *type;
    uint32_t offset;
    uint32_t original_offset; /* in the tail; 0 if it has no place there */
    atomic_bool has_nulls;    /* in any record written so far */
    atomic_bool has_non_ascii;
} tr_layout_field;

typedef enum tr_layout_role {
    TR_LAYOUT_VALUES,
    TR_LAYOUT_KEYS,
    TR_LAYOUT_KEYS_WITHOUT_NULLS, /* saves the null bits, which often take a word of their own */
} tr_layout_role;

/* Offsets count from the start of the record. */
typedef struct tr_layout {
    tr_layout_role role;
    tr_layout_field *fields;
    uint32_t field_count;
    uint32_t string_count;
    uint32_t start;
    uint32_t nulls_offset;
    uint32_t tail_offset; /* equal to `end` if there is no tail */
    uint32_t tail_string_count;
    uint32_t end;
    uint32_t
        used_end; /* where the next part may start: the rest of a key's last word is not compared */
} tr_layout;

/* A key starts at 0. A record takes at least one word, even if it has no fields. */
tr_layout tr_layout_make(tr_pool *pool, tr_layout_role role, tr_types types, size_t start);

/* Room for `count` records in scratch memory. */
tr_status tr_records_new(tr_task *task, size_t record_bytes, uint32_t count, char ***out);

/* Room for `count` records in `arena`. */
tr_status tr_records_place(tr_arena *arena, size_t record_bytes, uint32_t count, char **out);

/* Room for `count` more records in `arena`, which are added to a list of pointers. */
tr_status tr_records_add(tr_arena *arena, size_t record_bytes, uint32_t count, tr_buffer *list,
                         char ***out);

/* The selected ones of some records. */
tr_status tr_records_take(tr_task *task, char *const *records, tr_sel sel, char *const **out);

/* Writes one part of each record. Long strings are copied into `keep`, or without it borrowed. */
tr_status tr_layout_write(tr_task *task, const tr_layout *layout, const tr_vec *const *columns,
                          char *const *records, uint32_t count, tr_arena *keep);

/* Makes every field of the part null. */
void tr_layout_write_nulls(const tr_layout *layout, char *record);

/* Long strings stay where the records have them. */
tr_status tr_layout_read(tr_task *task, const tr_layout *layout, uint32_t field,
                         char *const *records, uint32_t count, const tr_vec **out);

/* Likewise, but nested values stay packed. tr_layout_write takes them so too, unless in a key. */
tr_status tr_layout_read_held(tr_task *task, const tr_layout *layout, uint32_t field,
                              char *const *records, uint32_t count, const tr_vec **out);
const tr_type *tr_layout_held_type(const tr_layout *layout, uint32_t field);

TR_INLINE size_t tr_layout_string_bytes(const tr_layout *layout, const char *record)
{
    size_t bytes = 0;
    for (size_t i = 0; i < layout->string_count; i++) {
        uint32_t length;
        memcpy(&length, record + layout->start + i * sizeof(tr_str), sizeof length);
        bytes += length > TR_STR_INLINE_BYTES ? length : 0;
    }
    return bytes;
}

/* The size of a record of two parts, with its long strings. */
TR_INLINE size_t tr_record_bytes(const tr_layout *key, const tr_layout *values, const char *record)
{
    return values->end + tr_layout_string_bytes(key, record) +
           tr_layout_string_bytes(values, record);
}

/* Copies the key of a record, with its long strings. */
tr_status tr_key_copy(tr_arena *arena, const tr_layout *key, const char *record, char **out);

/* Where a column of a batch of records is held; nowhere, if `layout` is NULL, and then it is null.
 */
typedef struct tr_record_column {
    const tr_layout *layout;
    uint32_t field;
    const tr_type *type;
} tr_record_column;

tr_status tr_batch_of_records(tr_task *task, const tr_record_column *columns, uint32_t column_count,
                              char *const *records, uint32_t count, tr_batch **out);

/* Sends records to a sink, a batch at a time. */
tr_status tr_records_send(tr_task *task, const tr_record_column *columns, uint32_t column_count,
                          char *const *records, size_t count, uint32_t batch_rows,
                          tr_batch_sink sink);
