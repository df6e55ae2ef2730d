/* Differences of datetimes, and adding durations to them. */
#include "data/duration.h"
#include "func/kernel.h"

/* Pig's days and weeks are elapsed time, whatever the clocks do. */
TR_INLINE tr_status elapsed_between(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                    int64_t unit_millis, const tr_vec **out)
{
    uint32_t count = args[0]->count;
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    const int64_t *ends = args[0]->longs;
    const int64_t *starts = args[1]->longs;
    int64_t *values = result->longs;
    for (size_t row = 0; row < count; row++)
        values[row] =
            (tr_datetime_millis(ends[row]) - tr_datetime_millis(starts[row])) / unit_millis;
    return tr_result_finish(task, call, args, result, out);
}

/* Both are read on the clocks of the second one's zone. */
TR_INLINE tr_status calendar_between(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                     int64_t unit_months, const tr_vec **out)
{
    uint32_t count = args[0]->count;
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_zone_cache end_cache = {0};
    tr_zone_cache start_cache = {0};
    for (uint32_t row = 0; row < count; row++) {
        int64_t start = args[1]->longs[row];
        int64_t end = tr_datetime_in_zone(args[0]->longs[row], tr_datetime_zone(start));
        int64_t months = tr_months_between(tr_datetime_local_millis(&end_cache, end),
                                           tr_datetime_local_millis(&start_cache, start));
        result->longs[row] = months / unit_months;
    }
    return tr_result_finish(task, call, args, result, out);
}

#define DEFINE_BETWEEN(units, body, unit)                                       \
    static tr_status units##_between(tr_task *task, const tr_call *call,        \
                                     const tr_vec *const *args, uint32_t count, \
                                     const tr_vec **out)                        \
    {                                                                           \
        (void)count;                                                            \
        return body(task, call, args, unit, out);                               \
    }

DEFINE_BETWEEN(years, calendar_between, 12)
DEFINE_BETWEEN(months, calendar_between, 1)
DEFINE_BETWEEN(weeks, elapsed_between, TR_WEEK_MILLIS)
DEFINE_BETWEEN(days, elapsed_between, TR_DAY_MILLIS)
DEFINE_BETWEEN(hours, elapsed_between, TR_HOUR_MILLIS)
DEFINE_BETWEEN(minutes, elapsed_between, TR_MINUTE_MILLIS)
DEFINE_BETWEEN(seconds, elapsed_between, TR_SECOND_MILLIS)
DEFINE_BETWEEN(milliseconds, elapsed_between, 1)

static tr_status read_duration(tr_task *task, const tr_call *call, const tr_str *text,
                               tr_duration *out)
{
    if (tr_duration_parse(tr_str_bytes(text), text->length, out))
        return TR_OK;
    return TR_FAIL_AT(task, call->position,
                      "%s cannot read \"%.*s\": it is not an ISO 8601 duration, such as P1DT12H",
                      call->function->name, (int)tr_min(text->length, 100), tr_str_bytes(text));
}

static tr_status check_duration(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)pool;
    const tr_str *literal = tr_call_literal(call, 1);
    tr_duration duration;
    return literal ? read_duration(task, call, literal, &duration) : TR_OK;
}

static tr_status move(tr_task *task, const tr_call *call, const tr_vec *const *args, bool is_back,
                      const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, args[0]->count));
    tr_zone_cache cache = {0};
    const tr_str *known_text = NULL;
    tr_duration duration = {0};
    for (uint32_t row = 0; row < result->count; row++) {
        if (tr_vec_is_null(args[0], row) || tr_vec_is_null(args[1], row))
            continue;
        const tr_str *text = &args[1]->strs[row];
        if (!known_text || !tr_str_equal(text, known_text)) {
            TR_TRY(read_duration(task, call, text, &duration));
            duration = is_back ? tr_duration_negate(duration) : duration;
            known_text = text;
        }
        if (!tr_duration_add(&cache, &duration, args[0]->longs[row], &result->longs[row]))
            TR_TRY(tr_result_refuse(task, result, row, text));
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status add_duration(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    (void)count;
    return move(task, call, args, false, out);
}

static tr_status subtract_duration(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                   uint32_t count, const tr_vec **out)
{
    (void)count;
    return move(task, call, args, true, out);
}

#define BETWEEN(function_name, units)                                      \
    {.name = (function_name),                                              \
     .help = "the whole " #units " from the second datetime to the first", \
     TR_TAKES(TR_DATETIME, TR_DATETIME),                                   \
     .result = TR_LONG,                                                    \
     .evaluate = units##_between}

const tr_function tr_datetime_arithmetic_functions[] = {
    BETWEEN("YearsBetween", years),
    BETWEEN("MonthsBetween", months),
    BETWEEN("WeeksBetween", weeks),
    BETWEEN("DaysBetween", days),
    BETWEEN("HoursBetween", hours),
    BETWEEN("MinutesBetween", minutes),
    BETWEEN("SecondsBetween", seconds),
    BETWEEN("MilliSecondsBetween", milliseconds),
    {.name = "AddDuration",
     .help = "a datetime plus an ISO 8601 duration",
     TR_TAKES(TR_DATETIME, TR_CHARARRAY),
     .result = TR_DATETIME,
     .bind = check_duration,
     .evaluate = add_duration},
    {.name = "SubtractDuration",
     .help = "a datetime minus an ISO 8601 duration",
     TR_TAKES(TR_DATETIME, TR_CHARARRAY),
     .result = TR_DATETIME,
     .bind = check_duration,
     .evaluate = subtract_duration},
    {0},
};
