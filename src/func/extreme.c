/* MIN and MAX.
 *
 * A number is kept as its rank: an unsigned word that is higher for the better value. So both
 * functions keep a maximum, and a state of zeros loses to anything. No int, float or double has
 * rank zero, which thus means "no value". Longs use every rank, and need a second word for that. */
#include <math.h>

#include "data/big_math.h"
#include "data/pack.h"
#include "func/kept_view.h"
#include "func/kernel.h"

enum { RANK, SEEN };

TR_INLINE uint64_t *words_in(char *record, size_t offset)
{
    return (uint64_t *)(record + offset);
}

/* Turns a signed order into a rank, and back. */
TR_INLINE uint64_t rank_flip(bool is_min)
{
    return is_min ? (uint64_t)INT64_MAX : (uint64_t)INT64_MIN;
}

/* As in Java's Math.min and Math.max, NaN beats everything and -0.0 is less than 0.0. */
TR_INLINE uint64_t rank_of(tr_kind kind, bool is_min, const void *values, size_t row)
{
    if (kind == TR_INT)
        return (uint64_t)((const int32_t *)values)[row] ^ rank_flip(is_min);
    if (kind == TR_LONG)
        return (uint64_t)((const int64_t *)values)[row] ^ rank_flip(is_min);
    double value = kind == TR_FLOAT ? ((const float *)values)[row] : ((const double *)values)[row];
    uint64_t order = (uint64_t)tr_flip_double_bits((int64_t)tr_load_word(&value));
    return (order ^ rank_flip(is_min)) | -(uint64_t)(isnan(value) != 0);
}

TR_INLINE void set_from_rank(tr_kind kind, bool is_min, uint64_t rank, size_t row, tr_vec *result)
{
    int64_t order = (int64_t)(rank ^ rank_flip(is_min));
    double real = NAN;
    if (rank != UINT64_MAX)
        tr_store_word((uint64_t)tr_flip_double_bits(order), &real);

    if (kind == TR_INT)
        result->ints[row] = (int32_t)order;
    else if (kind == TR_LONG)
        result->longs[row] = order;
    else if (kind == TR_FLOAT)
        result->floats[row] = (float)real;
    else
        result->doubles[row] = real;
}

TR_INLINE void update_ranks(tr_kind kind, bool is_min, const uint8_t *nulls, char *const *records,
                            size_t offset, size_t count, const void *values)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t *state = words_in(records[i], offset);
        uint64_t seen = nulls ? (uint64_t)nulls[i] - 1 : UINT64_MAX;
        state[RANK] = tr_max(state[RANK], rank_of(kind, is_min, values, i) & seen);
        if (kind == TR_LONG)
            state[SEEN] = nulls ? state[SEEN] | seen : seen;
    }
}

TR_INLINE tr_status finish_ranks(tr_kind kind, bool is_min, tr_task *task, char *const *records,
                                 size_t offset, tr_vec *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        const uint64_t *state = words_in(records[i], offset);
        if (state[kind == TR_LONG ? SEEN : RANK])
            set_from_rank(kind, is_min, state[RANK], i, result);
        else
            TR_TRY(tr_vec_set_null(task, result, i));
    }
    return TR_OK;
}

TR_INLINE void merge_ranks(tr_kind kind, char *const *records, char *const *others, size_t offset,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t *state = words_in(records[i], offset);
        const uint64_t *other = words_in(others[i], offset);
        state[RANK] = tr_max(state[RANK], other[RANK]);
        if (kind == TR_LONG)
            state[SEEN] |= other[SEEN];
    }
}

#define DEFINE_FOR_NUMBERS(name, kind, is_min)                                               \
    static tr_status update_##name(tr_arena *keep, char *const *records, size_t offset,      \
                                   uint32_t count, const tr_vec *values)                     \
    {                                                                                        \
        (void)keep;                                                                          \
        if (values->nulls)                                                                   \
            update_ranks(kind, is_min, values->nulls, records, offset, count, values->data); \
        else                                                                                 \
            update_ranks(kind, is_min, NULL, records, offset, count, values->data);          \
        return TR_OK;                                                                        \
    }                                                                                        \
    static tr_status merge_##name(tr_arena *keep, char *const *records, char *const *others, \
                                  size_t offset, uint32_t count)                             \
    {                                                                                        \
        (void)keep;                                                                          \
        merge_ranks(kind, records, others, offset, count);                                   \
        return TR_OK;                                                                        \
    }                                                                                        \
    static tr_status finish_##name(tr_task *task, char *const *records, size_t offset,       \
                                   tr_vec *result)                                           \
    {                                                                                        \
        return finish_ranks(kind, is_min, task, records, offset, result);                    \
    }                                                                                        \
    static const tr_aggregate name = {(kind) == TR_LONG ? 16 : 8, false, update_##name,      \
                                      merge_##name, finish_##name};

DEFINE_FOR_NUMBERS(min_int, TR_INT, true)
DEFINE_FOR_NUMBERS(min_long, TR_LONG, true)
DEFINE_FOR_NUMBERS(min_float, TR_FLOAT, true)
DEFINE_FOR_NUMBERS(min_double, TR_DOUBLE, true)
DEFINE_FOR_NUMBERS(max_int, TR_INT, false)
DEFINE_FOR_NUMBERS(max_long, TR_LONG, false)
DEFINE_FOR_NUMBERS(max_float, TR_FLOAT, false)
DEFINE_FOR_NUMBERS(max_double, TR_DOUBLE, false)

TR_INLINE tr_kept_view *view_in(char *record, size_t offset)
{
    return (tr_kept_view *)(record + offset);
}

static TR_NOINLINE tr_status keep_view(tr_arena *keep, const tr_str *value, tr_kept_view *best)
{
    return tr_kept_view_set(keep, value, best);
}

TR_INLINE tr_status offer_view(bool is_big, bool is_min, tr_arena *keep, const tr_str *value,
                               tr_kept_view *best)
{
    int order = is_big ? tr_big_compare(value, &best->value) : tr_str_compare(value, &best->value);
    if (TR_LIKELY(best->has_value && (is_min ? order >= 0 : order <= 0)))
        return TR_OK;
    return keep_view(keep, value, best);
}

static tr_status finish_views(tr_task *task, char *const *records, size_t offset, tr_vec *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        const tr_kept_view *best = view_in(records[i], offset);
        result->strs[i] = best->value;
        if (!best->has_value)
            TR_TRY(tr_vec_set_null(task, result, i));
    }
    return TR_OK;
}

#define DEFINE_FOR_VIEWS(name, is_big, is_min)                                                  \
    static tr_status update_##name(tr_arena *keep, char *const *records, size_t offset,         \
                                   uint32_t count, const tr_vec *values)                        \
    {                                                                                           \
        for (uint32_t i = 0; i < count; i++) {                                                  \
            tr_kept_view *best = view_in(records[i], offset);                                   \
            if (!tr_vec_is_null(values, i))                                                     \
                TR_TRY(offer_view(is_big, is_min, keep, &values->strs[i], best));               \
        }                                                                                       \
        return TR_OK;                                                                           \
    }                                                                                           \
    static tr_status merge_##name(tr_arena *keep, char *const *records, char *const *others,    \
                                  size_t offset, uint32_t count)                                \
    {                                                                                           \
        for (uint32_t i = 0; i < count; i++) {                                                  \
            tr_kept_view *best = view_in(records[i], offset);                                   \
            const tr_kept_view *other = view_in(others[i], offset);                             \
            if (other->has_value)                                                               \
                TR_TRY(offer_view(is_big, is_min, keep, &other->value, best));                  \
        }                                                                                       \
        return TR_OK;                                                                           \
    }                                                                                           \
    static const tr_aggregate name = {sizeof(tr_kept_view), false, update_##name, merge_##name, \
                                      finish_views};

DEFINE_FOR_VIEWS(min_string, false, true)
DEFINE_FOR_VIEWS(max_string, false, false)
DEFINE_FOR_VIEWS(min_big, true, true)
DEFINE_FOR_VIEWS(max_big, true, false)

static const char min_help[] = "The least of a bag's values; null if there is none.";
static const char max_help[] = "The greatest of a bag's values; null if there is none.";

#define ENTRIES(kind, min_name, min, max_name, max)                               \
    {min_name, min_help, TR_TAKES(kind), .result = (kind), .aggregate = &(min)},  \
    {                                                                             \
        max_name, max_help, TR_TAKES(kind), .result = (kind), .aggregate = &(max) \
    }

/* A datetime's word sorts by time first, so it can be taken for a long. */
const tr_function tr_extreme_functions[] = {
    ENTRIES(TR_INT, "MIN", min_int, "MAX", max_int),
    ENTRIES(TR_LONG, "MIN", min_long, "MAX", max_long),
    ENTRIES(TR_FLOAT, "MIN", min_float, "MAX", max_float),
    ENTRIES(TR_DOUBLE, "MIN", min_double, "MAX", max_double),
    ENTRIES(TR_CHARARRAY, "MIN", min_string, "MAX", max_string),
    ENTRIES(TR_DATETIME, "MIN", min_long, "MAX", max_long),
    ENTRIES(TR_BIGINTEGER, "MIN", min_big, "MAX", max_big),
    ENTRIES(TR_BIGDECIMAL, "MIN", min_big, "MAX", max_big),
    ENTRIES(TR_DATETIME, "DateTimeMin", min_long, "DateTimeMax", max_long),
    ENTRIES(TR_BIGINTEGER, "BigIntegerMin", min_big, "BigIntegerMax", max_big),
    ENTRIES(TR_BIGDECIMAL, "BigDecimalMin", min_big, "BigDecimalMax", max_big),
    {0},
};
