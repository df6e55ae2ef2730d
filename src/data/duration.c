#include "data/duration.h"

#include "data/datetime_scan.h"

#include <stdlib.h>

/* False also if it needs more than 32 bits. */
static bool scan_number(tr_cursor *cursor, int32_t *out)
{
    return tr_scan_signed(cursor, SIZE_MAX, out) && abs(*out) < INT32_MAX;
}

/* A number and then `unit`; 0 if they are not there. */
static int64_t scan_amount(tr_cursor *cursor, char unit)
{
    tr_cursor rest = *cursor;
    int32_t amount;
    if (!scan_number(&rest, &amount) || !tr_scan_char(&rest, unit))
        return 0;
    *cursor = rest;
    return amount;
}

/* Seconds, which alone may have a fraction, in milliseconds. */
static int64_t scan_seconds(tr_cursor *cursor)
{
    tr_cursor rest = *cursor;
    int32_t seconds = 0;
    int32_t millis = 0;
    bool starts_with_point = rest.end - rest.at > 2 && (*rest.at == '.' || *rest.at == ',');
    if (!starts_with_point && !scan_number(&rest, &seconds))
        return 0;
    if (tr_scan_char(&rest, '.') || tr_scan_char(&rest, ','))
        tr_scan_fraction(&rest, SIZE_MAX, TR_SECOND_MILLIS, &millis);
    if (!tr_scan_char(&rest, 'S'))
        return 0;
    bool is_negative = *cursor->at == '-';
    *cursor = rest;
    return (int64_t)seconds * TR_SECOND_MILLIS + (is_negative ? -millis : millis);
}

bool tr_duration_parse(const char *text, size_t length, tr_duration *out)
{
    tr_cursor cursor = {text, text + length};
    if (!tr_scan_char(&cursor, 'P'))
        return false;
    out->years = scan_amount(&cursor, 'Y');
    out->months = scan_amount(&cursor, 'M');
    out->weeks = scan_amount(&cursor, 'W');
    out->days = scan_amount(&cursor, 'D');
    out->millis = 0;
    if (cursor.at == cursor.end)
        return true;
    if (!tr_scan_char(&cursor, 'T') || cursor.at == cursor.end)
        return false;
    out->millis = scan_amount(&cursor, 'H') * TR_HOUR_MILLIS;
    out->millis += scan_amount(&cursor, 'M') * TR_MINUTE_MILLIS;
    out->millis += scan_seconds(&cursor);
    return cursor.at == cursor.end;
}

tr_duration tr_duration_negate(tr_duration duration)
{
    return (tr_duration){-duration.years, -duration.months, -duration.weeks, -duration.days,
                         -duration.millis};
}

/* Moves the wall clock. A time that the clocks skip becomes as much later as they are put
 * forward. */
TR_INLINE bool move_clock(tr_zone_cache *cache, tr_zone zone, int64_t months, int64_t days,
                          int64_t *millis)
{
    if (months == 0 && days == 0)
        return true;
    int64_t local = *millis + tr_zone_offset(cache, zone, *millis);
    if (months) {
        int32_t today = tr_days_of_millis(local);
        tr_date date = tr_date_of_days(today);
        int64_t shifted = (int64_t)(date.year + TR_SHIFT_YEARS) * 12 + date.month - 1 + months;
        if (!tr_year_fits(shifted / 12 - TR_SHIFT_YEARS))
            return false;
        date.year = (int32_t)(shifted / 12 - TR_SHIFT_YEARS);
        date.month = (int32_t)(shifted % 12 + 1);
        days += tr_days_of_clamped_date(date) - today;
    }
    tr_zone_resolve(cache, zone, local + tr_millis_of_days(days), millis);
    return tr_datetime_fits(*millis);
}

bool tr_duration_add(tr_zone_cache *cache, const tr_duration *duration, int64_t datetime,
                     int64_t *out)
{
    tr_zone zone = tr_datetime_zone(datetime);
    int64_t millis = tr_datetime_millis(datetime);
    return move_clock(cache, zone, 12 * duration->years, 0, &millis) &&
           move_clock(cache, zone, duration->months, 0, &millis) &&
           move_clock(cache, zone, 0, 7 * duration->weeks, &millis) &&
           move_clock(cache, zone, 0, duration->days, &millis) &&
           tr_datetime_of_millis(millis + duration->millis, zone, out) == TR_DATETIME_OK;
}

/* A month that is too short for the start's day is complete on its last day. */
static int64_t months_forward(int64_t end, int64_t start)
{
    tr_date first = tr_date_of_days(tr_days_of_millis(start));
    tr_date last = tr_date_of_days(tr_days_of_millis(end));
    int32_t due_day = tr_days_of_clamped_date((tr_date){last.year, last.month, first.day});
    bool is_short = end < tr_millis_of_days(due_day) + tr_time_of_millis(start);
    return (int64_t)(last.year - first.year) * 12 + last.month - first.month - is_short;
}

int64_t tr_months_between(int64_t end, int64_t start)
{
    return end < start ? -months_forward(start, end) : months_forward(end, start);
}
