/* Piggybank's datetime package, which is older than the type and works on ISO 8601 text. */
#include "data/datetime_scan.h"
#include "data/duration.h"
#include "func/datetime_call.h"

typedef enum time_unit { YEAR, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND } time_unit;

static const int64_t unit_millis[] = {
    [DAY] = TR_DAY_MILLIS,
    [HOUR] = TR_HOUR_MILLIS,
    [MINUTE] = TR_MINUTE_MILLIS,
    [SECOND] = TR_SECOND_MILLIS,
};

static tr_status iso_to_unix(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    const tr_vec *datetimes;
    TR_TRY(tr_datetimes_of_iso(task, call, args[0], true, &datetimes));
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->longs[row] = tr_datetime_millis(datetimes->longs[row]);
    return tr_result_finish(task, call, &datetimes, result, out);
}

static tr_status unix_to_iso(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    TR_TRY(tr_datetimes_of_millis(task, args[0], out));
    return tr_print_datetimes(task, *out, out);
}

static tr_status custom_format_to_iso(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                      uint32_t count, const tr_vec **out)
{
    (void)count;
    TR_TRY(tr_datetimes_of_pattern(task, call, args, TR_ZONE_AS_WRITTEN, true, out));
    return tr_print_datetimes(task, *out, out);
}

/* Unlike DaysBetween, this counts days on the wall clock, and always that of the default zone. */
static tr_status between(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         time_unit unit, const tr_vec **out)
{
    const tr_vec *datetimes[2];
    for (size_t i = 0; i < 2; i++) {
        /* A text is not looked at if the other one is null. */
        tr_vec *texts = TR_NEED(tr_vec_share(task, args[i]));
        texts->strs = TR_SCRATCH(task, tr_str, texts->count);
        memcpy(texts->strs, args[i]->strs, texts->count * sizeof(tr_str));
        TR_TRY(tr_vec_add_nulls(task, texts, args[1 - i]->nulls));
        TR_TRY(tr_datetimes_of_iso(task, call, texts, true, &datetimes[i]));
    }
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, args[0]->count));
    tr_zone zone = unit <= DAY ? tr_zone_default() : TR_ZONE_UTC;
    tr_zone_cache caches[2] = {0};
    for (uint32_t row = 0; row < result->count; row++) {
        int64_t local[2];
        for (size_t i = 0; i < 2; i++) {
            int64_t datetime = tr_datetime_in_zone(datetimes[i]->longs[row], zone);
            local[i] = tr_datetime_local_millis(&caches[i], datetime);
        }
        if (unit <= MONTH)
            result->longs[row] = tr_months_between(local[0], local[1]) / (unit == YEAR ? 12 : 1);
        else
            result->longs[row] = (local[0] - local[1]) / unit_millis[unit];
    }
    return tr_result_finish(task, call, datetimes, result, out);
}

TR_INLINE int64_t start_of(time_unit unit, int64_t local_millis)
{
    int32_t days = tr_days_of_millis(local_millis);
    switch (unit) {
    case YEAR:
        return tr_millis_of_days(tr_year_start(tr_date_of_days(days).year));
    case MONTH:
        return tr_millis_of_days(days + 1 - tr_date_of_days(days).day);
    case WEEK:
        return tr_millis_of_days(days + 1 - tr_weekday(days));
    default:
        return local_millis - tr_time_of_millis(local_millis) % unit_millis[unit];
    }
}

static tr_status truncate_to(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             time_unit unit, const tr_vec **out)
{
    const tr_vec *datetimes;
    TR_TRY(tr_datetimes_of_iso(task, call, args[0], true, &datetimes));
    tr_vec *starts = TR_NEED(tr_vec_new(task, datetimes->type, datetimes->count));
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < starts->count; row++) {
        int64_t datetime = datetimes->longs[row];
        tr_zone zone = tr_datetime_zone(datetime);
        int64_t millis;
        tr_zone_resolve(&cache, zone, start_of(unit, tr_datetime_local_millis(&cache, datetime)),
                        &millis);
        if (tr_datetime_of_millis(millis, zone, &starts->longs[row]) != TR_DATETIME_OK)
            TR_TRY(tr_result_refuse(task, starts, row, &args[0]->strs[row]));
    }
    TR_TRY(tr_vec_add_nulls(task, starts, datetimes->nulls));
    return tr_print_datetimes(task, starts, out);
}

#define DEFINE_BY_UNIT(function, body, unit)                                                 \
    static tr_status function(tr_task *task, const tr_call *call, const tr_vec *const *args, \
                              uint32_t count, const tr_vec **out)                            \
    {                                                                                        \
        (void)count;                                                                         \
        return body(task, call, args, unit, out);                                            \
    }

DEFINE_BY_UNIT(years_between, between, YEAR)
DEFINE_BY_UNIT(months_between, between, MONTH)
DEFINE_BY_UNIT(days_between, between, DAY)
DEFINE_BY_UNIT(hours_between, between, HOUR)
DEFINE_BY_UNIT(minutes_between, between, MINUTE)
DEFINE_BY_UNIT(seconds_between, between, SECOND)
DEFINE_BY_UNIT(to_year, truncate_to, YEAR)
DEFINE_BY_UNIT(to_month, truncate_to, MONTH)
DEFINE_BY_UNIT(to_week, truncate_to, WEEK)
DEFINE_BY_UNIT(to_day, truncate_to, DAY)
DEFINE_BY_UNIT(to_hour, truncate_to, HOUR)
DEFINE_BY_UNIT(to_minute, truncate_to, MINUTE)
DEFINE_BY_UNIT(to_second, truncate_to, SECOND)

/* "yyyyMMdd" as Java's SimpleDateFormat reads it: a month or day that is too large carries over,
 * and what follows the digits is ignored. */
static bool read_compact_date(const tr_str *text, int32_t *days)
{
    tr_cursor cursor = {tr_str_bytes(text), tr_str_bytes(text) + text->length};
    int32_t year;
    int32_t month;
    int32_t day;
    if (!tr_scan_digits(&cursor, 4, &year) || !tr_scan_digits(&cursor, 2, &month) ||
        !tr_scan_digits(&cursor, 2, &day) || tr_cursor_at_digit(&cursor))
        return false;
    *days = tr_days_of_date((tr_date){year - 1 + (month + 11) / 12, (month + 11) % 12 + 1, 1}) +
            day - 1;
    return true;
}

static tr_status diff_date(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        int32_t end;
        int32_t start;
        if (tr_any_argument_is_null(call, args, row))
            continue;
        if (!read_compact_date(&args[0]->strs[row], &end))
            TR_TRY(tr_result_refuse(task, result, row, &args[0]->strs[row]));
        else if (!read_compact_date(&args[1]->strs[row], &start))
            TR_TRY(tr_result_refuse(task, result, row, &args[1]->strs[row]));
        else
            result->ints[row] = end - start;
    }
    return tr_result_finish(task, call, args, result, out);
}

#define PACKAGE "org.apache.pig.piggybank.evaluation.datetime."

#define BETWEEN(class_name, units)                                              \
    {.name = PACKAGE "diff." class_name,                                        \
     .help = "the whole " #units " from the second ISO 8601 text to the first", \
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY),                                      \
     .result = TR_LONG,                                                         \
     .evaluate = units##_between}

#define TRUNCATE(class_name, unit)                             \
    {.name = PACKAGE "truncate." class_name,                   \
     .help = "the start of the " #unit " of an ISO 8601 text", \
     TR_TAKES(TR_CHARARRAY),                                   \
     .result = TR_CHARARRAY,                                   \
     .evaluate = to_##unit}

const tr_function tr_datetime_iso_functions[] = {
    {.name = PACKAGE "convert.ISOToUnix",
     .help = "the milliseconds from the start of 1970 to an ISO 8601 text",
     TR_TAKES(TR_CHARARRAY),
     .result = TR_LONG,
     .evaluate = iso_to_unix},
    {.name = PACKAGE "convert.UnixToISO",
     .help = "milliseconds since 1970 began, as ISO 8601 text",
     TR_TAKES(TR_LONG),
     .result = TR_CHARARRAY,
     .evaluate = unix_to_iso},
    {.name = PACKAGE "convert.CustomFormatToISO",
     .help = "text read by a pattern, as ISO 8601 text; null if it does not fit",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY),
     .result = TR_CHARARRAY,
     .bind = tr_bind_parsing_pattern,
     .evaluate = custom_format_to_iso},
    BETWEEN("ISOYearsBetween", years),
    BETWEEN("ISOMonthsBetween", months),
    BETWEEN("ISODaysBetween", days),
    BETWEEN("ISOHoursBetween", hours),
    BETWEEN("ISOMinutesBetween", minutes),
    BETWEEN("ISOSecondsBetween", seconds),
    TRUNCATE("ISOToYear", year),
    TRUNCATE("ISOToMonth", month),
    TRUNCATE("ISOToWeek", week),
    TRUNCATE("ISOToDay", day),
    TRUNCATE("ISOToHour", hour),
    TRUNCATE("ISOToMinute", minute),
    TRUNCATE("ISOToSecond", second),
    {.name = PACKAGE "DiffDate",
     .help = "the days from the second yyyyMMdd text to the first",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY),
     .result = TR_INT,
     .evaluate = diff_date},
    {0},
};
