/* ISO 8601 text to datetimes, after Joda's ISODateTimeFormat.dateOptionalTimeParser. */
#include "data/datetime.h"
#include "data/datetime_scan.h"

/* Pig takes a space for the 'T', but only after a date of this length. */
enum { USUAL_DATE_BYTES = 10, USUAL_BYTES = 19 };

/* A number that follows `separator`. */
TR_INLINE bool scan_after(tr_cursor *cursor, char separator, size_t max_digits, int32_t *out)
{
    tr_cursor rest = *cursor;
    if (!tr_scan_char(&rest, separator) || !tr_scan_digits(&rest, max_digits, out))
        return false;
    *cursor = rest;
    return true;
}

/* What follows the year. False if there is no such day. */
static bool scan_day(tr_cursor *cursor, int32_t year, int32_t *days)
{
    tr_cursor rest = *cursor;
    int32_t number;
    if (tr_scan_char(&rest, '-') && scan_after(&rest, 'W', 2, &number)) {
        int32_t weekday = 1;
        scan_after(&rest, '-', 1, &weekday);
        *cursor = rest;
        *days = tr_week_year_start(year) + 7 * (number - 1) + weekday - 1;
        return number >= 1 && number <= tr_week_count(year) && weekday >= 1 && weekday <= 7;
    }
    rest = *cursor;
    if (scan_after(&rest, '-', 3, &number) && rest.at - cursor->at == 4) {
        *cursor = rest;
        *days = tr_year_start(year) + number - 1;
        return number >= 1 && number <= 365 + tr_year_is_leap(year);
    }
    tr_date date = {year, 1, 1};
    if (scan_after(cursor, '-', 2, &date.month))
        scan_after(cursor, '-', 2, &date.day);
    *days = tr_days_of_date(date);
    return tr_date_is_valid(date);
}

/* Adds a fraction of the last unit, if there is one. */
TR_INLINE void scan_fraction(tr_cursor *cursor, int32_t unit_millis, int32_t *time)
{
    tr_cursor rest = *cursor;
    int32_t millis;
    if ((tr_scan_char(&rest, '.') || tr_scan_char(&rest, ',')) &&
        tr_scan_fraction(&rest, 9, unit_millis, &millis)) {
        *time += millis;
        *cursor = rest;
    }
}

/* As much of a time as there is. False if there is no such time. */
static bool scan_time(tr_cursor *cursor, int32_t *time)
{
    int32_t number;
    if (!tr_scan_digits(cursor, 2, &number))
        return true;
    bool is_valid = number < 24;
    int32_t unit = TR_HOUR_MILLIS;
    *time = number * unit;
    while (unit > TR_SECOND_MILLIS && scan_after(cursor, ':', 2, &number)) {
        unit /= 60;
        *time += number * unit;
        is_valid &= number < 60;
    }
    scan_fraction(cursor, unit, time);
    return is_valid;
}

/* Takes 8 bytes where `shape` has '0' for each digit. Gives, in each digit's byte, the value of the
 * two digits that start there. */
TR_INLINE bool read_pairs(const char *text, const char *shape, uint64_t *pairs)
{
    uint64_t expected = tr_load_word(shape);
    uint64_t digit_places = (tr_match_byte(expected, '0') >> 7) * 0xff;
    uint64_t digits = tr_load_word(text) ^ expected;
    *pairs = digits * 10 + (digits >> 8);
    uint64_t too_large = (digits | (digits + tr_repeat_byte(0x76))) & tr_repeat_byte(0x80);
    return !(too_large | (digits & ~digit_places));
}

TR_INLINE int32_t pair_at(uint64_t pairs, int byte)
{
    return (int32_t)(pairs >> 8 * byte & 0xff);
}

/* A valid yyyy-MM-ddTHH:mm:ss at the start of the text, a word at a time. */
TR_INLINE bool scan_usual(tr_cursor *cursor, int32_t *days, int32_t *time)
{
    const char *text = cursor->at;
    uint64_t year;
    uint64_t day;
    uint64_t clock;
    if (cursor->end - text < USUAL_BYTES || !read_pairs(text, "0000-00-", &year) ||
        !read_pairs(text + 2, "00-00-00", &day) || !read_pairs(text + 11, "00:00:00", &clock) ||
        (text[USUAL_DATE_BYTES] != 'T' && text[USUAL_DATE_BYTES] != ' '))
        return false;
    tr_date date = {pair_at(year, 0) * 100 + pair_at(year, 2), pair_at(day, 3), pair_at(day, 6)};
    int32_t hour = pair_at(clock, 0);
    int32_t minute = pair_at(clock, 3);
    int32_t second = pair_at(clock, 6);
    if (!tr_date_is_valid(date) || !tr_clock_is_valid(hour, minute, second))
        return false;
    *days = tr_days_of_date(date);
    *time = tr_time_of_clock(hour, minute, second);
    cursor->at += USUAL_BYTES;
    scan_fraction(cursor, TR_SECOND_MILLIS, time);
    return true;
}

tr_datetime_fault tr_parse_datetime(tr_zone_cache *cache, const char *text, size_t length,
                                    tr_zone zone, int64_t *out)
{
    tr_cursor cursor = {text, text + length};
    int32_t days;
    int32_t time = 0;
    bool is_valid = true;
    bool has_time = scan_usual(&cursor, &days, &time);
    if (!has_time) {
        int32_t year;
        if (!tr_scan_signed(&cursor, 9, &year))
            return TR_DATETIME_MALFORMED;
        if (!tr_year_fits(year))
            return TR_DATETIME_TOO_FAR;
        is_valid = scan_day(&cursor, year, &days);
        has_time = tr_scan_char(&cursor, 'T') ||
                   (cursor.at == text + USUAL_DATE_BYTES && tr_scan_char(&cursor, ' '));
        if (has_time)
            is_valid &= scan_time(&cursor, &time);
    }
    int32_t offset = 0;
    bool has_offset = has_time && cursor.at != cursor.end && tr_scan_offset(&cursor, &offset);
    if (cursor.at != cursor.end)
        return TR_DATETIME_MALFORMED;
    if (!is_valid)
        return TR_DATETIME_NO_SUCH_VALUE;
    int64_t local = tr_millis_of_days(days) + time;
    if (!has_offset)
        return tr_datetime_of_local(cache, local, zone, out);
    return tr_datetime_of_millis(local - offset, tr_zone_of_offset(offset / TR_MINUTE_MILLIS), out);
}

tr_status tr_parse_datetimes(tr_task *task, const tr_slices *text, tr_vec *datetimes)
{
    tr_zone zone = tr_zone_default();
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < text->count; row++) {
        const char *start = text->starts[row];
        uint32_t length = text->lengths[row];
        if (tr_parse_datetime(&cache, start, length, zone, &datetimes->longs[row]) ==
            TR_DATETIME_OK)
            continue;
        if (length)
            tr_task_warn(task, TR_WARN_NOT_A_DATETIME, start, length);
        TR_TRY(tr_vec_set_null(task, datetimes, row));
    }
    return TR_OK;
}
