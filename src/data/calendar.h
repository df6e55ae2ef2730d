/* The proleptic Gregorian calendar, with a year 0 and ISO weeks, as in Joda's ISOChronology. Days
 * count from 1970-01-01, and "local millis" from its start on some wall clock.
 *
 * Everything holds for years within TR_MAX_YEAR of 0. Dates are converted without branches, after
 * Neri and Schneider, "Euclidean affine functions and their application to calendar algorithms". */
#pragma once

#include "base/compiler.h"

enum {
    TR_SECOND_MILLIS = 1000,
    TR_MINUTE_MILLIS = 60 * TR_SECOND_MILLIS,
    TR_HOUR_MILLIS = 60 * TR_MINUTE_MILLIS,
    TR_DAY_MILLIS = 24 * TR_HOUR_MILLIS,
    TR_WEEK_MILLIS = 7 * TR_DAY_MILLIS,
    TR_CYCLE_DAYS = 146097, /* 400 years, after which dates and weekdays repeat */
    TR_MAX_YEAR = 79000,

    /* Counting from 1 March of a year long ago keeps the arithmetic unsigned. */
    TR_SHIFT_YEARS = 200 * 400,
    TR_SHIFT_DAYS = 200 * TR_CYCLE_DAYS + 719468,
};

typedef struct tr_date {
    int32_t year;
    int32_t month; /* from 1 */
    int32_t day;   /* from 1 */
} tr_date;

TR_INLINE int32_t tr_days_of_millis(int64_t local_millis)
{
    uint64_t shifted = (uint64_t)(local_millis + (int64_t)TR_SHIFT_DAYS * TR_DAY_MILLIS);
    return (int32_t)(shifted / TR_DAY_MILLIS) - TR_SHIFT_DAYS;
}

TR_INLINE int64_t tr_millis_of_days(int64_t days)
{
    return days * TR_DAY_MILLIS;
}

TR_INLINE uint32_t tr_time_of_millis(int64_t local_millis)
{
    return (uint32_t)(local_millis - tr_millis_of_days(tr_days_of_millis(local_millis)));
}

TR_INLINE tr_date tr_date_of_days(int32_t days)
{
    uint32_t quarters = 4 * (uint32_t)(days + TR_SHIFT_DAYS) + 3;
    uint32_t century = quarters / TR_CYCLE_DAYS;
    uint32_t century_quarters = quarters % TR_CYCLE_DAYS | 3;
    uint32_t year = 100 * century + century_quarters / 1461;
    uint32_t days_since_march = century_quarters % 1461 / 4;
    uint32_t month_and_day = 2141 * days_since_march + 197913;
    uint32_t is_next_year = days_since_march >= 306;
    return (tr_date){
        .year = (int32_t)(year + is_next_year) - TR_SHIFT_YEARS,
        .month = (int32_t)((month_and_day >> 16) - 12 * is_next_year),
        .day = (int32_t)((month_and_day & 0xffff) / 2141 + 1),
    };
}

TR_INLINE int32_t tr_days_of_date(tr_date date)
{
    uint32_t is_early = date.month <= 2;
    uint32_t year = (uint32_t)(date.year + TR_SHIFT_YEARS) - is_early;
    uint32_t month = (uint32_t)date.month + 12 * is_early;
    uint32_t century = year / 100;
    uint32_t year_days = 1461 * year / 4 - century + century / 4;
    uint32_t month_days = (979 * month - 2919) / 32;
    return (int32_t)(year_days + month_days + (uint32_t)date.day - 1) - TR_SHIFT_DAYS;
}

TR_INLINE bool tr_year_fits(int64_t year)
{
    return year >= -TR_MAX_YEAR && year <= TR_MAX_YEAR;
}

TR_INLINE bool tr_year_is_leap(int32_t year)
{
    return (year & (year % 25 ? 3 : 15)) == 0;
}

TR_INLINE int32_t tr_year_start(int32_t year)
{
    return tr_days_of_date((tr_date){year, 1, 1});
}

TR_INLINE int32_t tr_month_length(int32_t year, int32_t month)
{
    return month == 2 ? 28 + tr_year_is_leap(year) : 30 | (month ^ month >> 3);
}

TR_INLINE bool tr_date_is_valid(tr_date date)
{
    /* Two bits for each month: its days past 28. A branch on the month would be mispredicted. */
    uint32_t length = 28 + (0x3bbeeccU >> (2 * date.month & 31) & 3);
    if (TR_LIKELY((uint32_t)date.month - 1 < 12 && (uint32_t)date.day - 1 < length))
        return true;
    return date.month == 2 && date.day == 29 && tr_year_is_leap(date.year);
}

/* A day past the end of its month counts as the last. */
TR_INLINE int32_t tr_days_of_clamped_date(tr_date date)
{
    int32_t length = tr_month_length(date.year, date.month);
    date.day = date.day < length ? date.day : length;
    return tr_days_of_date(date);
}

/* None is negative. */
TR_INLINE bool tr_clock_is_valid(int32_t hour, int32_t minute, int32_t second)
{
    return hour < 24 && minute < 60 && second < 60;
}

TR_INLINE int32_t tr_time_of_clock(int32_t hour, int32_t minute, int32_t second)
{
    return ((hour * 60 + minute) * 60 + second) * TR_SECOND_MILLIS;
}

/* Monday is 1, Sunday 7. */
TR_INLINE int32_t tr_weekday(int32_t days)
{
    return (int32_t)((uint32_t)(days + TR_SHIFT_DAYS + 2) % 7) + 1;
}

/* A week belongs to the year of its Thursday. */
TR_INLINE int32_t tr_week_year(int32_t days)
{
    return tr_date_of_days(days + 4 - tr_weekday(days)).year;
}

/* The Monday of week 1. */
TR_INLINE int32_t tr_week_year_start(int32_t week_year)
{
    int32_t fourth = tr_year_start(week_year) + 3;
    return fourth + 1 - tr_weekday(fourth);
}

TR_INLINE int32_t tr_week(int32_t days)
{
    return (days - tr_week_year_start(tr_week_year(days))) / 7 + 1;
}

TR_INLINE int32_t tr_week_count(int32_t week_year)
{
    return (tr_week_year_start(week_year + 1) - tr_week_year_start(week_year)) / 7;
}
