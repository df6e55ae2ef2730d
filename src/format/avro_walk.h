/* The first pass over encoded values: finds where each starts, and checks that it is well formed
 * and lies within its block. Nothing is built. Decoding comes later, only for the values in use,
 * and relies on these checks. */
#pragma once

#include "format/avro_binary.h"
#include "format/avro_schema.h"

/* The most values that take no bytes, such as nulls, in one array or block. Other counts are
 * limited by the bytes that are there. */
enum { TR_AVRO_MAX_EMPTY_VALUES = 1 << 20 };

typedef struct tr_avro_walk {
    const char *end;    /* of the block, which is padded */
    const char *damage; /* what was wrong, once a call has given NULL */
    uint32_t depth;
} tr_avro_walk;

/* Returns the end of the value at `at`, or NULL if it is damaged. */
const char *tr_avro_skip(tr_avro_walk *walk, const tr_avro_schema *schema, const char *at);

/* Whether `count` values of a schema can be in `bytes` bytes. */
TR_INLINE bool tr_avro_count_is_sound(const tr_avro_schema *schema, uint64_t count, size_t bytes)
{
    return count <= (schema->takes_no_bytes ? TR_AVRO_MAX_EMPTY_VALUES : bytes);
}

/* The number of items in the next run of an array or map; 0 after the last. */
TR_INLINE uint64_t tr_avro_read_run(const char **cursor)
{
    int64_t count = tr_avro_read_count(cursor);
    if (count >= 0)
        return (uint64_t)count;
    *cursor += tr_avro_long_bytes(*cursor); /* a negative count is followed by a size */
    return -(uint64_t)count;
}

typedef enum tr_avro_stride {
    TR_AVRO_PAST_NUMBER,
    TR_AVRO_PAST_FIXED,
    TR_AVRO_PAST_STRING,
    TR_AVRO_PAST_OTHER,
} tr_avro_stride;

/* How to pass one field of a record. */
typedef struct tr_avro_step {
    const char **places; /* the caller's array, which gets the field's start in each record */
    const tr_avro_schema *schema;
    uint32_t bytes; /* of a fixed size, or the most that a number takes */
    uint8_t stride;
    bool is_nullable; /* a byte comes first, and the value only if that is `value_tag` */
    char value_tag;
} tr_avro_step;

tr_avro_step tr_avro_step_over(const tr_avro_schema *field, const char **places);

/* Passes `count` records that lie end to end, noting their fields from `places[first]` on. Returns
 * their end, or NULL if one is damaged. */
const char *tr_avro_walk_records(tr_avro_walk *walk, const tr_avro_step *steps, uint32_t step_count,
                                 const char *at, uint32_t first, uint32_t count);
