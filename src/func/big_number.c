/* SUM, AVG and ABS of bigintegers and bigdecimals. */
#include "data/big_number.h"

#include "func/kept_view.h"
#include "func/kernel.h"

/* The sum starts as 0 of scale 0, as in Pig. If it has a value that is none, it passed the limits.
 */
typedef struct sum_state {
    tr_kept_view sum;
    int64_t count;
} sum_state;

TR_INLINE sum_state *state_in(char *record, size_t offset)
{
    return (sum_state *)(record + offset);
}

static TR_NOINLINE tr_status add_any(tr_arena *keep, const tr_str *number, tr_kept_view *sum)
{
    tr_big_room room;
    bool is_lost = tr_big_is_none(number) || (sum->has_value && tr_big_is_none(&sum->value));
    tr_str total = is_lost ? TR_BIG_NONE : tr_big_add(&sum->value, number, &room);
    return tr_kept_view_set(keep, &total, sum);
}

TR_INLINE tr_status add(tr_arena *keep, const tr_str *number, int64_t count, sum_state *state)
{
    state->count += count;
    tr_str *sum = &state->sum.value;
    int64_t total;
    if (TR_UNLIKELY(sum->head != number->head || number->length != TR_STR_INLINE_BYTES ||
                    ckd_add(&total, (int64_t)sum->tail, (int64_t)number->tail)))
        return add_any(keep, number, &state->sum);
    sum->tail = (uint64_t)total;
    return TR_OK;
}

static tr_status update(tr_arena *keep, char *const *records, size_t offset, uint32_t count,
                        const tr_vec *values)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!tr_vec_is_null(values, i))
            TR_TRY(add(keep, &values->strs[i], 1, state_in(records[i], offset)));
    }
    return TR_OK;
}

static tr_status merge(tr_arena *keep, char *const *records, char *const *others, size_t offset,
                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const sum_state *other = state_in(others[i], offset);
        if (other->count > 0)
            TR_TRY(add(keep, &other->sum.value, other->count, state_in(records[i], offset)));
    }
    return TR_OK;
}

static tr_status finish(bool is_mean, tr_task *task, char *const *records, size_t offset,
                        tr_vec *result)
{
    tr_big_room room;
    for (uint32_t i = 0; i < result->count; i++) {
        const sum_state *state = state_in(records[i], offset);
        const tr_str *sum = &state->sum.value;
        if (state->count == 0)
            TR_TRY(tr_vec_set_null(task, result, i));
        else
            TR_TRY(tr_big_set(task, is_mean ? tr_big_mean(sum, state->count, &room) : *sum, result,
                              i));
    }
    return TR_OK;
}

static tr_status finish_sum(tr_task *task, char *const *records, size_t offset, tr_vec *result)
{
    return finish(false, task, records, offset, result);
}

static tr_status finish_mean(tr_task *task, char *const *records, size_t offset, tr_vec *result)
{
    return finish(true, task, records, offset, result);
}

static tr_status absolute(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    (void)count;
    return tr_big_apply(task, tr_big_abs, args[0], call->result.type, out);
}

static const tr_aggregate sum = {sizeof(sum_state), false, update, merge, finish_sum};
static const tr_aggregate mean = {sizeof(sum_state), false, update, merge, finish_mean};

static const char sum_help[] = "The exact sum of a bag's values; null if there is none.";
static const char mean_help[] = "The mean of a bag's values, to 34 digits; null if there is none.";
static const char abs_help[] = "The absolute value.";

#define ENTRIES(kind, sum_name, mean_name, abs_name)                                         \
    {sum_name, sum_help, TR_TAKES(kind), .result = (kind), .aggregate = &sum},               \
        {mean_name, mean_help, TR_TAKES(kind), .result = TR_BIGDECIMAL, .aggregate = &mean}, \
    {                                                                                        \
        abs_name, abs_help, TR_TAKES(kind), .result = (kind), .evaluate = absolute           \
    }

const tr_function tr_big_number_functions[] = {
    ENTRIES(TR_BIGINTEGER, "SUM", "AVG", "ABS"),
    ENTRIES(TR_BIGDECIMAL, "SUM", "AVG", "ABS"),
    ENTRIES(TR_BIGINTEGER, "BigIntegerSum", "BigIntegerAvg", "BigIntegerAbs"),
    ENTRIES(TR_BIGDECIMAL, "BigDecimalSum", "BigDecimalAvg", "BigDecimalAbs"),
    {0},
};
