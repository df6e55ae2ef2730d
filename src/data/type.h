/* Types and schemas. A type is immutable, and fixes the layout of its vectors.
 *
 * Two kinds go beyond Pig's. A ROW is a tuple whose width varies: the rows of a relation without a
 * schema. DYNAMIC is a bytearray that really holds values of varying types; a BYTEARRAY is known
 * to hold bytes, and so is as fast as a chararray. */
#pragma once

#include "base/pool.h"

/* In the order in which Pig sorts values of different types. */
typedef enum tr_kind {
    TR_BOOLEAN,
    TR_INT,
    TR_LONG,
    TR_FLOAT,
    TR_DOUBLE,
    TR_DATETIME,
    TR_BYTEARRAY,
    TR_CHARARRAY,
    TR_BIGINTEGER,
    TR_BIGDECIMAL,
    TR_MAP,
    TR_TUPLE,
    TR_BAG,
    TR_ROW,
    TR_DYNAMIC,
    TR_KIND_COUNT,
} tr_kind;

typedef struct tr_type tr_type;

typedef struct tr_field {
    const char *name; /* NULL if it has none */
    const tr_type *type;
} tr_field;

typedef TR_LIST(tr_field) tr_fields;
typedef TR_LIST(const tr_type *) tr_types;

/* A tuple lists its fields. The lists have one field, their element: a tuple or row for a bag, a
 * tuple of key and value for a map, and for a row the type that all its
 * fields have. */
struct tr_type {
    tr_kind kind;
    uint32_t field_count;
    const tr_field *fields;
};

/* The type of a kind that has no parts. For a tuple, row, bag or map: the type that can hold any.
 */
const tr_type *tr_type_of(tr_kind kind);

const tr_type *tr_type_tuple(tr_pool *pool, const tr_field *fields, uint32_t count);
const tr_type *tr_type_bag(tr_pool *pool, const char *element_name, const tr_type *element);
const tr_type *tr_type_map(tr_pool *pool, const tr_type *value);

/* A row of bytearrays, as text loaders give; and one of chararrays, as functions that split do. */
const tr_type *tr_type_text_row(void);
const tr_type *tr_type_chararray_row(void);

/* Whether it is an int, long, float or double. */
TR_INLINE bool tr_kind_is_number(tr_kind kind)
{
    return kind >= TR_INT && kind <= TR_DOUBLE;
}

TR_INLINE bool tr_kind_is_big(tr_kind kind)
{
    return kind == TR_BIGINTEGER || kind == TR_BIGDECIMAL;
}

/* Whether it has arithmetic. Of two such kinds, the later is the wider. */
TR_INLINE bool tr_kind_is_numeric(tr_kind kind)
{
    return tr_kind_is_number(kind) || tr_kind_is_big(kind);
}

/* Whether values are strings of text or bytes, or may be. */
TR_INLINE bool tr_kind_is_string(tr_kind kind)
{
    return kind == TR_BYTEARRAY || kind == TR_CHARARRAY || kind == TR_DYNAMIC;
}

/* Whether values are stored as string views, and so may borrow memory. */
TR_INLINE bool tr_kind_is_view(tr_kind kind)
{
    return tr_kind_is_string(kind) || tr_kind_is_big(kind);
}

/* Whether Pig calls it a bytearray. */
TR_INLINE bool tr_kind_is_untyped(tr_kind kind)
{
    return kind == TR_BYTEARRAY || kind == TR_DYNAMIC;
}

/* Whether Pig calls it a tuple. */
TR_INLINE bool tr_kind_is_tuple(tr_kind kind)
{
    return kind == TR_TUPLE || kind == TR_ROW;
}

/* Whether values are stored as spans of a child vector. */
TR_INLINE bool tr_kind_is_list(tr_kind kind)
{
    return kind == TR_BAG || kind == TR_MAP || kind == TR_ROW;
}

TR_INLINE bool tr_kind_is_nested(tr_kind kind)
{
    return kind == TR_TUPLE || tr_kind_is_list(kind);
}

/* The size of one value in a vector's own array. */
TR_INLINE size_t tr_kind_bytes(tr_kind kind)
{
    if (kind == TR_TUPLE)
        return 0;
    if (kind == TR_BOOLEAN)
        return 1;
    if (kind == TR_INT || kind == TR_FLOAT)
        return 4;
    return tr_kind_is_view(kind) ? 16 : 8;
}

TR_INLINE const tr_type *tr_type_element(const tr_type *list)
{
    return list->fields[0].type;
}

TR_INLINE const tr_type *tr_type_map_value(const tr_type *map)
{
    return tr_type_element(map)->fields[1].type;
}

/* The type of field `index` of a tuple or row; NULL if a tuple has no such field. */
const tr_type *tr_type_field(const tr_type *tuple, uint32_t index);

/* Whether the layouts are the same. Names do not count. */
bool tr_type_equal(const tr_type *a, const tr_type *b);

/* Whether `kind` occurs at any depth. */
bool tr_type_contains(const tr_type *type, tr_kind kind);

/* Pig's name for a kind. */
const char *tr_kind_name(tr_kind kind);

/* The type as DESCRIBE spells it. */
const char *tr_type_describe(tr_pool *pool, const tr_type *type);

/* A tuple's fields as DESCRIBE spells them, without the brackets. */
const char *tr_type_describe_fields(tr_pool *pool, const tr_type *tuple);

/* Runs `call` with `constant` fixed to `kind`, a boolean or number, so that one inline body becomes
 * one kernel for each. */
#define TR_WITH_FIXED_KIND(kind, constant, call) \
    switch (kind) {                              \
        TR_KIND_CASE(TR_BOOLEAN, constant, call) \
        TR_KIND_CASE(TR_INT, constant, call)     \
        TR_KIND_CASE(TR_LONG, constant, call)    \
        TR_KIND_CASE(TR_FLOAT, constant, call)   \
        TR_KIND_CASE(TR_DOUBLE, constant, call)  \
    default:                                     \
        assert(false);                           \
    }
#define TR_KIND_CASE(kind, constant, call) \
    case kind: {                           \
        const tr_kind constant = kind;     \
        call;                              \
        break;                             \
    }

/* Likewise with `width` fixed to the size of a value, so that memcpy becomes a single move. */
#define TR_WITH_FIXED_WIDTH(bytes, call) \
    switch (bytes) {                     \
        TR_WIDTH_CASE(1, call)           \
        TR_WIDTH_CASE(4, call)           \
        TR_WIDTH_CASE(8, call)           \
        TR_WIDTH_CASE(16, call)          \
    default:                             \
        break;                           \
    }
#define TR_WIDTH_CASE(bytes, call)  \
    case bytes: {                   \
        const size_t width = bytes; \
        call;                       \
        break;                      \
    }
