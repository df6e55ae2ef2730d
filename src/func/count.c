/* COUNT and COUNT_STAR. The state is the count. */
#include "func/kernel.h"

TR_INLINE int64_t *count_in(char *record, size_t offset)
{
    return (int64_t *)(record + offset);
}

static tr_status update(tr_arena *keep, char *const *records, size_t offset, uint32_t count,
                        const tr_vec *values)
{
    (void)keep;
    const uint8_t *nulls = values ? values->nulls : NULL;
    if (nulls) {
        for (size_t i = 0; i < count; i++)
            *count_in(records[i], offset) += nulls[i] ^ 1;
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            *count_in(records[i], offset) += 1;
    }
    return TR_OK;
}

static tr_status merge(tr_arena *keep, char *const *records, char *const *others, size_t offset,
                       uint32_t count)
{
    (void)keep;
    for (size_t i = 0; i < count; i++)
        *count_in(records[i], offset) += *count_in(others[i], offset);
    return TR_OK;
}

static tr_status finish(tr_task *task, char *const *records, size_t offset, tr_vec *result)
{
    (void)task;
    for (size_t i = 0; i < result->count; i++)
        result->longs[i] = *count_in(records[i], offset);
    return TR_OK;
}

static const tr_aggregate count_values = {sizeof(int64_t), false, update, merge, finish};
static const tr_aggregate count_rows = {sizeof(int64_t), true, update, merge, finish};

const tr_function tr_count_functions[] = {
    {"COUNT", "The number of tuples in a bag whose first field is not null.", TR_TAKES(TR_DYNAMIC),
     .result = TR_LONG, .aggregate = &count_values},
    {"COUNT_STAR", "The number of tuples in a bag.", TR_TAKES(TR_DYNAMIC), .result = TR_LONG,
     .aggregate = &count_rows},
    {0},
};
