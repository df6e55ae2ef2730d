/* A column of values. Vectors are dense, immutable once built, and live in a task's scratch arena.
 *
 * A null row holds zero bytes: 0, an empty string, an empty span, or a tuple of nulls. Most kernels
 * can therefore ignore nulls and then mark them. */
#pragma once

#include "base/task.h"
#include "data/str.h"
#include "data/type.h"

/* As a row number: no row, which reads as null. */
#define TR_NO_ROW UINT32_MAX

/* The most rows in one vector, and so the most tuples in one bag. */
#define TR_MAX_VECTOR_ROWS ((size_t)INT32_MAX)

/* The elements of one bag, map or row, in the child vector. Spans may overlap or leave gaps. */
typedef struct tr_span {
    uint32_t start;
    uint32_t count;
} tr_span;

typedef struct tr_vec tr_vec;
struct tr_vec {
    const tr_type *type;
    uint32_t count;
    bool is_ascii;  /* no string holds a byte above 127; false if not known */
    uint8_t *nulls; /* 1 for each null row; NULL if there is none */
    union {
        void *data;
        uint8_t *booleans;
        int32_t *ints;
        int64_t *longs;
        float *floats;
        double *doubles;
        tr_str *strs;
        tr_span *spans;
    };
    const tr_vec **children; /* one for each field of the type */
};

/* Some rows, in any order and with repeats. Without `rows`: the first `count`. */
typedef struct tr_sel {
    const uint32_t *rows;
    uint32_t count;
} tr_sel;

TR_INLINE tr_sel tr_sel_all(uint32_t count)
{
    return (tr_sel){NULL, count};
}

TR_INLINE uint32_t tr_sel_row(tr_sel sel, uint32_t index)
{
    return sel.rows ? sel.rows[index] : index;
}

/* The rows whose flag equals `wanted`. Flags are 0 or 1. */
tr_status tr_sel_where(tr_task *task, const uint8_t *flags, uint32_t count, bool wanted,
                       tr_sel *out);

/* The rows that `inner` picks among those of `outer`. */
tr_status tr_sel_compose(tr_task *task, tr_sel outer, tr_sel inner, tr_sel *out);

TR_INLINE bool tr_vec_is_null(const tr_vec *vec, uint32_t row)
{
    return vec->nulls && vec->nulls[row];
}

/* A vector whose values and children the caller fills in. NULL if memory is refused. */
tr_vec *tr_vec_new(tr_task *task, const tr_type *type, uint32_t count);

/* A copy of the header, to change while sharing the values. NULL if memory is refused. */
tr_vec *tr_vec_share(tr_task *task, const tr_vec *vec);

/* A vector of one null, or of one flat value, that lives as long as the pool. */
const tr_vec *tr_vec_constant(tr_pool *pool, tr_kind kind, const void *value);
const tr_vec *tr_vec_constant_string(tr_pool *pool, const char *bytes, size_t length);

tr_status tr_vec_all_null(tr_task *task, const tr_type *type, uint32_t count, const tr_vec **out);

/* Makes one row null, in a flat vector or list that is being built and whose nulls are its own. */
tr_status tr_vec_set_null(tr_task *task, tr_vec *vec, uint32_t row);

/* Makes rows null where `nulls` is set, in a vector that is being built. NULL changes nothing. */
tr_status tr_vec_add_nulls(tr_task *task, tr_vec *vec, const uint8_t *nulls);

/* Fails unless `count` rows fit one vector, or `bytes` one string. */
tr_status tr_vec_check_rows(tr_task *task, size_t count);
tr_status tr_vec_check_string(tr_task *task, size_t bytes);

/* The selected rows. Lists and long strings share their content with `vec`. */
tr_status tr_vec_take(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out);

/* As tr_vec_take, where rows may be TR_NO_ROW. */
tr_status tr_vec_take_or_null(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out);

/* The first row, `count` times. */
tr_status tr_vec_repeat(tr_task *task, const tr_vec *vec, uint32_t count, const tr_vec **out);

/* The rows of one or more vectors of one type, one after the other. */
tr_status tr_vec_concat(tr_task *task, const tr_vec *const *parts, uint32_t part_count,
                        const tr_vec **out);

/* Puts each part's rows at the places that its selection names; other rows are null. */
tr_status tr_vec_merge(tr_task *task, const tr_type *type, uint32_t count,
                       const tr_vec *const *parts, const tr_sel *places, uint32_t part_count,
                       const tr_vec **out);

/* Each row from one of two flat vectors, as its condition says; null where that is null. */
tr_status tr_vec_choose(tr_task *task, const tr_type *type, const tr_vec *conditions,
                        const tr_vec *if_true, const tr_vec *if_false, const tr_vec **out);
