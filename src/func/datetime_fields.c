/* The fields of a datetime, as the clocks and calendars of its zone show them. */
#include "data/datetime.h"
#include "func/kernel.h"

/* Rows are split in blocks, which stay in the first-level cache. */
enum { BLOCK_ROWS = 512 };

typedef void field_kernel(const int32_t *days, const uint32_t *times, uint32_t count,
                          int32_t *values);

static tr_status get_field(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           field_kernel *kernel, const tr_vec **out)
{
    uint32_t count = args[0]->count;
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    int32_t days[BLOCK_ROWS];
    uint32_t times[BLOCK_ROWS];
    for (uint32_t first = 0; first < count; first += BLOCK_ROWS) {
        uint32_t size = (uint32_t)tr_min(count - first, BLOCK_ROWS);
        tr_split_datetimes(args[0]->longs + first, size, days, times);
        kernel(days, times, size, result->ints + first);
    }
    return tr_result_finish(task, call, args, result, out);
}

/* `value` is an expression in `days[row]` and `times[row]`. */
#define DEFINE_FIELD(field, value)                                                              \
    TR_KERNEL void find_##field(const int32_t *days, const uint32_t *times, uint32_t count,     \
                                int32_t *restrict values)                                       \
    {                                                                                           \
        (void)days;                                                                             \
        (void)times;                                                                            \
        for (size_t row = 0; row < count; row++)                                                \
            values[row] = (int32_t)(value);                                                     \
    }                                                                                           \
    static tr_status get_##field(tr_task *task, const tr_call *call, const tr_vec *const *args, \
                                 uint32_t count, const tr_vec **out)                            \
    {                                                                                           \
        (void)count;                                                                            \
        return get_field(task, call, args, find_##field, out);                                  \
    }

DEFINE_FIELD(year, tr_date_of_days(days[row]).year)
DEFINE_FIELD(month, tr_date_of_days(days[row]).month)
DEFINE_FIELD(day, tr_date_of_days(days[row]).day)
DEFINE_FIELD(week, tr_week(days[row]))
DEFINE_FIELD(week_year, tr_week_year(days[row]))
DEFINE_FIELD(hour, times[row] / TR_HOUR_MILLIS)
DEFINE_FIELD(minute, times[row] / TR_MINUTE_MILLIS % 60)
DEFINE_FIELD(second, times[row] / TR_SECOND_MILLIS % 60)
DEFINE_FIELD(milli, times[row] % TR_SECOND_MILLIS)

#define FIELD(function_name, field, text) \
    {.name = (function_name),             \
     .help = (text),                      \
     TR_TAKES(TR_DATETIME),               \
     .result = TR_INT,                    \
     .evaluate = get_##field}

const tr_function tr_datetime_fields_functions[] = {
    FIELD("GetYear", year, "the year of a datetime"),
    FIELD("GetMonth", month, "the month of a datetime, from 1"),
    FIELD("GetDay", day, "the day of the month of a datetime"),
    FIELD("GetWeek", week, "the ISO week of a datetime"),
    FIELD("GetWeekYear", week_year, "the year that a datetime's ISO week belongs to"),
    FIELD("GetHour", hour, "the hour of a datetime, from 0 to 23"),
    FIELD("GetMinute", minute, "the minute of a datetime"),
    FIELD("GetSecond", second, "the second of a datetime"),
    FIELD("GetMilliSecond", milli, "the millisecond of a datetime"),
    {0},
};
