/* SUM and AVG. The state is a sum and a count of one type, so that a single vector addition
 * updates both. Integers are summed as longs and wrap, for AVG too (LongAvg); floats are summed
 * as doubles. */
#include "func/kernel.h"

enum { SUM, COUNT };
enum { STATE_BYTES = 16 };

typedef uint64_t integer_state __attribute__((vector_size(STATE_BYTES), aligned(8), may_alias));
typedef double real_state __attribute__((vector_size(STATE_BYTES), aligned(8), may_alias));

TR_INLINE integer_state *integers_in(char *record, size_t offset)
{
    return (integer_state *)(record + offset);
}

TR_INLINE real_state *reals_in(char *record, size_t offset)
{
    return (real_state *)(record + offset);
}

/* A null holds zero, so it needs no branch: it only must not be counted. */
TR_INLINE void add_values(tr_kind kind, const uint8_t *nulls, char *const *records, size_t offset,
                          size_t count, const void *values)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        int seen = nulls ? nulls[i] ^ 1 : 1;
        if (kind == TR_INT || kind == TR_LONG) {
            int64_t value =
                kind == TR_INT ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
            *integers_in(records[i], offset) += (integer_state){(uint64_t)value, (uint64_t)seen};
        } else {
            double value =
                kind == TR_FLOAT ? ((const float *)values)[i] : ((const double *)values)[i];
            *reals_in(records[i], offset) += (real_state){value, seen};
        }
    }
}

#define DEFINE_UPDATE(name, kind)                                                              \
    static tr_status name(tr_arena *keep, char *const *records, size_t offset, uint32_t count, \
                          const tr_vec *values)                                                \
    {                                                                                          \
        (void)keep;                                                                            \
        if (values->nulls)                                                                     \
            add_values(kind, values->nulls, records, offset, count, values->data);             \
        else                                                                                   \
            add_values(kind, NULL, records, offset, count, values->data);                      \
        return TR_OK;                                                                          \
    }

DEFINE_UPDATE(add_ints, TR_INT)
DEFINE_UPDATE(add_longs, TR_LONG)
DEFINE_UPDATE(add_floats, TR_FLOAT)
DEFINE_UPDATE(add_doubles, TR_DOUBLE)

static tr_status merge_integers(tr_arena *keep, char *const *records, char *const *others,
                                size_t offset, uint32_t count)
{
    (void)keep;
    for (size_t i = 0; i < count; i++)
        *integers_in(records[i], offset) += *integers_in(others[i], offset);
    return TR_OK;
}

static tr_status merge_reals(tr_arena *keep, char *const *records, char *const *others,
                             size_t offset, uint32_t count)
{
    (void)keep;
    for (size_t i = 0; i < count; i++)
        *reals_in(records[i], offset) += *reals_in(others[i], offset);
    return TR_OK;
}

/* Serves doubles too: the sum is copied bit for bit, and a count of 0.0 has no bit set. */
static tr_status finish_sum(tr_task *task, char *const *records, size_t offset, tr_vec *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        integer_state state = *integers_in(records[i], offset);
        tr_store_word(state[SUM], &result->longs[i]);
        if (state[COUNT] == 0)
            TR_TRY(tr_vec_set_null(task, result, i));
    }
    return TR_OK;
}

static tr_status set_mean(tr_task *task, double sum, double count, uint32_t row, tr_vec *result)
{
    if (count == 0)
        return tr_vec_set_null(task, result, row);
    result->doubles[row] = sum / count;
    return TR_OK;
}

static tr_status finish_integer_mean(tr_task *task, char *const *records, size_t offset,
                                     tr_vec *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        integer_state state = *integers_in(records[i], offset);
        TR_TRY(set_mean(task, (double)(int64_t)state[SUM], (double)state[COUNT], i, result));
    }
    return TR_OK;
}

static tr_status finish_real_mean(tr_task *task, char *const *records, size_t offset,
                                  tr_vec *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        real_state state = *reals_in(records[i], offset);
        TR_TRY(set_mean(task, state[SUM], state[COUNT], i, result));
    }
    return TR_OK;
}

#define ENTRY(name, help, kind, result_kind, update, merge, finish)                    \
    {                                                                                  \
        name,                                                                          \
        help,                                                                          \
        TR_TAKES(kind),                                                                \
        .result = (result_kind),                                                       \
        .aggregate = &(const tr_aggregate){STATE_BYTES, false, update, merge, finish}, \
    }

static const char sum_help[] = "The sum of a bag's values; null if there is none.";
static const char mean_help[] = "The mean of a bag's values; null if there is none.";

const tr_function tr_sum_functions[] = {
    ENTRY("SUM", sum_help, TR_INT, TR_LONG, add_ints, merge_integers, finish_sum),
    ENTRY("SUM", sum_help, TR_LONG, TR_LONG, add_longs, merge_integers, finish_sum),
    ENTRY("SUM", sum_help, TR_FLOAT, TR_DOUBLE, add_floats, merge_reals, finish_sum),
    ENTRY("SUM", sum_help, TR_DOUBLE, TR_DOUBLE, add_doubles, merge_reals, finish_sum),
    ENTRY("AVG", mean_help, TR_INT, TR_DOUBLE, add_ints, merge_integers, finish_integer_mean),
    ENTRY("AVG", mean_help, TR_LONG, TR_DOUBLE, add_longs, merge_integers, finish_integer_mean),
    ENTRY("AVG", mean_help, TR_FLOAT, TR_DOUBLE, add_floats, merge_reals, finish_real_mean),
    ENTRY("AVG", mean_help, TR_DOUBLE, TR_DOUBLE, add_doubles, merge_reals, finish_real_mean),
    {0},
};
