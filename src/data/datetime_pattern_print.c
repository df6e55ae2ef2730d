/* Datetimes to text by a pattern. */
#include "data/datetime_names.h"
#include "data/datetime_pattern.h"

#include <stdlib.h>

/* One datetime, taken apart. */
typedef struct moment {
    tr_zone zone;
    int32_t offset_millis;
    const tr_zone_period *period; /* of a named zone */
    int32_t days;
    tr_date date;
    int32_t time;
} moment;

static int32_t field_value(const moment *now, tr_time_field field)
{
    switch (field) {
    case TR_TIME_ERA:
        return now->date.year > 0;
    case TR_TIME_CENTURY:
        return abs(now->date.year) / 100;
    case TR_TIME_YEAR:
        return now->date.year;
    case TR_TIME_YEAR_OF_ERA:
        return now->date.year > 0 ? now->date.year : 1 - now->date.year;
    case TR_TIME_WEEK_YEAR:
        return tr_week_year(now->days);
    case TR_TIME_MONTH:
        return now->date.month;
    case TR_TIME_WEEK:
        return tr_week(now->days);
    case TR_TIME_DAY_OF_YEAR:
        return now->days - tr_year_start(now->date.year) + 1;
    case TR_TIME_DAY:
        return now->date.day;
    case TR_TIME_WEEKDAY:
        return tr_weekday(now->days);
    case TR_TIME_HALF_DAY:
        return now->time / TR_HOUR_MILLIS / 12;
    case TR_TIME_HOUR:
        return now->time / TR_HOUR_MILLIS;
    case TR_TIME_HOUR_OF_HALF_DAY:
        return now->time / TR_HOUR_MILLIS % 12;
    case TR_TIME_MINUTE:
        return now->time / TR_MINUTE_MILLIS % 60;
    case TR_TIME_SECOND:
        return now->time / TR_SECOND_MILLIS % 60;
    default:
        return now->time % TR_SECOND_MILLIS;
    }
}

/* With zeros in front up to `width` digits. */
static char *print_padded(int32_t value, uint32_t width, char *out)
{
    if (value < 0)
        *out++ = '-';
    uint32_t size = (uint32_t)abs(value);
    if (width == 2 && size < 100)
        return tr_print_pair(size, out);
    size_t digits = 1;
    for (uint32_t rest = size; rest >= 10; rest /= 10)
        digits++;
    char *end = out + tr_max(digits, width);
    for (char *digit = end; digit > out; size /= 10)
        *--digit = (char)('0' + size % 10);
    return end;
}

/* The step's width cuts the three digits short, or adds zeros. */
static char *print_fraction(int32_t millis, uint32_t width, char *out)
{
    memset(out, '0', width);
    print_padded(millis, 3, out);
    return out + width;
}

/* Hours and minutes only. */
static char *print_offset(int32_t offset_millis, bool has_colon, char *out)
{
    uint32_t minutes = (uint32_t)abs(offset_millis) / TR_MINUTE_MILLIS;
    *out++ = offset_millis < 0 ? '-' : '+';
    out = tr_print_pair(minutes / 60, out);
    if (has_colon)
        *out++ = ':';
    return tr_print_pair(minutes % 60, out);
}

/* A zone that has no name of the wanted kind shows its offset. */
static char *print_zone(const tr_pattern_step *step, const moment *now, char *out)
{
    static const tr_zone_period utc = {.abbreviation = "UTC"};
    bool is_utc = now->zone == TR_ZONE_UTC;
    const tr_zone_period *period = is_utc ? &utc : now->period;
    const char *name = NULL;
    if (step->kind == TR_PATTERN_ZONE_ID)
        name = is_utc ? utc.abbreviation : tr_zone_name(now->zone);
    else if (period)
        name = tr_zone_period_name(period, step->width >= TR_FULL_NAME_WIDTH);
    return name ? stpcpy(out, name) : tr_print_offset(now->offset_millis, out);
}

static char *print_step(const tr_pattern_step *step, const moment *now, char *out)
{
    int32_t value = step->kind < TR_PATTERN_LITERAL ? field_value(now, step->field) : 0;
    switch (step->kind) {
    case TR_PATTERN_NUMBER:
    case TR_PATTERN_SIGNED:
        return print_padded(value, step->width, out);
    case TR_PATTERN_CLOCK_HOUR:
        return print_padded(value ? value : step->most, step->width, out);
    case TR_PATTERN_TWO_DIGIT_YEAR:
        return tr_print_pair((uint32_t)abs(value) % 100, out);
    case TR_PATTERN_FRACTION:
        return print_fraction(value, step->width, out);
    case TR_PATTERN_NAME:
        return tr_print_time_name(step, value, out);
    case TR_PATTERN_LITERAL:
        tr_copy_padded(step->literal, step->width, out);
        return out + step->width;
    case TR_PATTERN_OFFSET:
        return print_offset(now->offset_millis, step->width == 2, out);
    case TR_PATTERN_ZONE_ID:
    case TR_PATTERN_ZONE_NAME:
        return print_zone(step, now, out);
    }
    return out;
}

static tr_status print_by_steps(tr_task *task, const tr_pattern *pattern, const int64_t *datetimes,
                                uint32_t count, tr_str *texts)
{
    char *next = TR_SCRATCH(task, char, pattern->max_printed_bytes *count + TR_PADDING_BYTES);
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < count; row++) {
        int64_t local = tr_datetime_local_millis(&cache, datetimes[row]);
        tr_zone zone = tr_datetime_zone(datetimes[row]);
        int32_t days = tr_days_of_millis(local);
        moment now = {
            .zone = zone,
            .offset_millis = (int32_t)(local - tr_datetime_millis(datetimes[row])),
            .period = zone == cache.zone ? cache.period : NULL,
            .days = days,
            .date = tr_date_of_days(days),
            .time = (int32_t)tr_time_of_millis(local),
        };
        const char *start = next;
        for (uint32_t i = 0; i < pattern->step_count; i++)
            next = print_step(&pattern->steps[i], &now, next);
        texts[row] = tr_str_view(start, (uint32_t)(next - start));
    }
    return TR_OK;
}

/* Rows are laid out in blocks, so that their digits stay in the first-level cache. */
enum { BLOCK_ROWS = 256 };

typedef struct block {
    int32_t days[BLOCK_ROWS];
    uint32_t times[BLOCK_ROWS];
    uint16_t digits[TR_PART_COUNT][BLOCK_ROWS];
} block;

/* False if a year is not from 1 to 9999. */
TR_KERNEL bool find_digits(block *rows, uint32_t count)
{
    uint32_t misfits = 0;
    for (size_t row = 0; row < count; row++) {
        tr_date date = tr_date_of_days(rows->days[row]);
        uint32_t year = (uint32_t)date.year;
        uint32_t seconds = rows->times[row] / TR_SECOND_MILLIS;
        uint32_t millis = rows->times[row] % TR_SECOND_MILLIS;
        misfits |= year - 1 >= 9999;
        rows->digits[TR_PART_CENTURY][row] = tr_digit_pair(year / 100);
        rows->digits[TR_PART_YEAR][row] = tr_digit_pair(year % 100);
        rows->digits[TR_PART_MONTH][row] = tr_digit_pair((uint32_t)date.month);
        rows->digits[TR_PART_DAY][row] = tr_digit_pair((uint32_t)date.day);
        rows->digits[TR_PART_HOUR][row] = tr_digit_pair(seconds / 60 / 60);
        rows->digits[TR_PART_MINUTE][row] = tr_digit_pair(seconds / 60 % 60);
        rows->digits[TR_PART_SECOND][row] = tr_digit_pair(seconds % 60);
        rows->digits[TR_PART_CENTI][row] = tr_digit_pair(millis / 10);
        rows->digits[TR_PART_MILLI][row] = (uint16_t)('0' + millis % 10);
    }
    return !misfits;
}

/* A part that is left out lands past the row's end, where the next row's model overwrites it. */
TR_KERNEL void lay_out(const tr_layout *wanted, const block *rows, uint32_t count,
                       char *restrict bytes, tr_str *restrict texts)
{
    const tr_layout layout = *wanted;
    for (size_t row = 0; row < count; row++) {
        char *text = bytes + row * layout.length;
        memcpy(text, layout.model, TR_LAYOUT_BYTES);
#pragma GCC unroll 8
        for (size_t part = 0; part < TR_PART_MILLI; part++)
            memcpy(text + layout.positions[part], &rows->digits[part][row], 2);
        text[layout.positions[TR_PART_MILLI]] = (char)rows->digits[TR_PART_MILLI][row];
    }
    /* Reading a row right after its small stores would stall. */
    for (size_t row = 0; row < count; row++)
        texts[row] = tr_str_view(bytes + row * layout.length, layout.length);
}

tr_status tr_pattern_print(tr_task *task, const tr_pattern *pattern, const int64_t *datetimes,
                           uint32_t count, tr_str *texts)
{
    const tr_layout *layout = &pattern->layout;
    if (!layout->length)
        return print_by_steps(task, pattern, datetimes, count, texts);
    block rows;
    for (uint32_t first = 0; first < count; first += BLOCK_ROWS) {
        uint32_t size = (uint32_t)tr_min(count - first, BLOCK_ROWS);
        tr_split_datetimes(datetimes + first, size, rows.days, rows.times);
        if (find_digits(&rows, size)) {
            size_t bytes = (size_t)size * layout->length + TR_PADDING_BYTES;
            lay_out(layout, &rows, size, TR_SCRATCH(task, char, bytes), texts + first);
        } else {
            TR_TRY(print_by_steps(task, pattern, datetimes + first, size, texts + first));
        }
    }
    return TR_OK;
}
