/* Values of any type as self-describing byte strings that sort as Pig sorts the values.
 * This one form serves as sort key, as hash key of nested values, as the stored form of nested
 * values in blocking operators, and as the content of a DYNAMIC vector.
 *
 *   tag       one byte: 0 for null, else 1 + the tr_kind (a row counts as a tuple)
 *   numbers   big-endian, with the sign flipped so that bytes compare like values
 *   datetime  its word, as a long
 *   strings   bytes 0 and 1 escaped as 1,1 and 1,2; then a 0
 *   big       a string that sorts like the number (see big_text.h)
 *   nested    a 4-byte count, then the members; each map entry is a tuple
 *
 * No packed value is a prefix of another, so keys can be joined end to end. */
#pragma once

#include "data/vec.h"

enum { TR_PACKED_NULL = 0 };

typedef struct tr_sort_column {
    const tr_vec *values;
    bool is_descending;
} tr_sort_column;

/* A DYNAMIC vector of the same values. Null rows stay null. */
tr_status tr_pack(tr_task *task, const tr_vec *vec, const tr_vec **out);

/* As tr_pack, with bags and maps sorted and without zones and scales, so that equal values give
 * equal bytes. */
tr_status tr_pack_canonical(tr_task *task, const tr_vec *vec, const tr_vec **out);

/* False if packed values are sure to be canonical already. */
bool tr_packed_has_variants(const tr_vec *packed);

/* One key for each of `count` rows, whose bytes sort as the rows do by `columns`. */
tr_status tr_pack_sort_keys(tr_task *task, const tr_sort_column *columns, uint32_t column_count,
                            uint32_t count, const tr_str **out);

/* A DYNAMIC vector of one tuple, whose fields are those of an ascending sort key. */
tr_status tr_sort_key_as_tuple(tr_task *task, const tr_str *key, uint32_t field_count,
                               const tr_vec **out);

/* The inverse of tr_pack. Every value must fit `type`, as those packed from that type do. */
tr_status tr_unpack(tr_task *task, const tr_vec *packed, const tr_type *type, const tr_vec **out);

typedef tr_status tr_dynamic_visit(tr_task *task, const tr_vec *values, const void *context,
                                   const tr_vec **out);

/* Runs `visit` on the values of each type in a DYNAMIC vector, and merges its results, which are
 * of `result_type`. Nested values arrive with dynamic members. */
tr_status tr_dynamic_apply(tr_task *task, const tr_vec *dynamic, tr_dynamic_visit *visit,
                           const void *context, const tr_type *result_type, const tr_vec **out);

/* The bits of a number, changed so that they compare as signed integers the way Java compares the
 * numbers: -0.0 below 0.0, and every NaN equal and highest. Applied to its own result, the
 * flip gives the bits back. */
TR_INLINE int64_t tr_flip_double_bits(int64_t bits)
{
    return bits ^ (int64_t)((uint64_t)(bits >> 63) >> 1);
}

TR_INLINE int32_t tr_flip_float_bits(int32_t bits)
{
    return bits ^ (int32_t)((uint32_t)(bits >> 31) >> 1);
}

TR_INLINE int64_t tr_double_order(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return tr_flip_double_bits(__builtin_isnan(value) ? 0x7ff8000000000000 : bits);
}

TR_INLINE int32_t tr_float_order(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return tr_flip_float_bits(__builtin_isnan(value) ? 0x7fc00000 : bits);
}
