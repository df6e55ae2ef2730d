/* Text to datetimes by a pattern. The steps fill in fields, which are then combined as Joda's
 * DateTimeParserBucket combines them. */
#include "data/datetime_names.h"
#include "data/datetime_pattern.h"

typedef struct parsed_text {
    int32_t values[TR_TIME_FIELD_COUNT];
    bool is_in_range;
    bool has_offset;
    int32_t offset_millis;
    tr_zone zone;
} parsed_text;

/* A date without a year is in a leap year, so that 29 February can be read. */
static int32_t default_year(const tr_pattern *pattern)
{
    return pattern->date_field_count ? 2000 : 1970;
}

/* Unless another number follows, anything but exactly two digits is the whole year. */
static bool scan_two_digit_year(const tr_pattern_step *step, tr_cursor *cursor, int32_t *year)
{
    const char *start = cursor->at;
    bool has_sign = tr_cursor_at_sign(cursor);
    bool is_strict = step->max_digits == 2;
    if (!tr_scan_signed(cursor, is_strict ? 2 : SIZE_MAX, year))
        return false;
    if (has_sign || cursor->at != start + 2)
        return !is_strict;
    int32_t first = step->first_year;
    *year = first + (*year + 100 - first % 100) % 100;
    return true;
}

static bool scan_literal(const tr_pattern_step *step, tr_cursor *cursor)
{
    for (uint32_t i = 0; i < step->width; i++) {
        if (!tr_scan_char(cursor, step->literal[i]))
            return false;
    }
    return true;
}

TR_INLINE bool scan_step(const tr_pattern_step *step, tr_cursor *cursor, parsed_text *parsed)
{
    int32_t *value = &parsed->values[step->field];
    switch (step->kind) {
    case TR_PATTERN_NUMBER:
    case TR_PATTERN_CLOCK_HOUR:
        return tr_scan_digits(cursor, step->max_digits, value);
    case TR_PATTERN_SIGNED:
        return tr_scan_signed(cursor, step->max_digits, value);
    case TR_PATTERN_TWO_DIGIT_YEAR:
        return scan_two_digit_year(step, cursor, value);
    case TR_PATTERN_FRACTION:
        return tr_scan_fraction(cursor, step->max_digits, TR_SECOND_MILLIS, value);
    case TR_PATTERN_NAME:
        return tr_scan_time_name(cursor, step, value);
    case TR_PATTERN_LITERAL:
        return scan_literal(step, cursor);
    case TR_PATTERN_OFFSET:
        parsed->has_offset = true;
        return tr_scan_offset(cursor, &parsed->offset_millis);
    case TR_PATTERN_ZONE_ID:
        return tr_scan_zone_id(cursor, &parsed->zone);
    case TR_PATTERN_ZONE_NAME:
        return tr_scan_zone_name(cursor, &parsed->zone);
    }
    return false;
}

static bool scan_steps(const tr_pattern *pattern, tr_cursor cursor, parsed_text *parsed)
{
    for (uint32_t i = 0; i < pattern->step_count; i++) {
        const tr_pattern_step *step = &pattern->steps[i];
        if (!scan_step(step, &cursor, parsed))
            return false;
        if (step->kind >= TR_PATTERN_LITERAL)
            continue;
        int32_t *value = &parsed->values[step->field];
        parsed->is_in_range &= *value >= step->least && *value <= step->most;
        if (step->kind == TR_PATTERN_CLOCK_HOUR && *value == step->most)
            *value = 0;
    }
    return cursor.at == cursor.end;
}

/* Changes one field of a day, and keeps the others as far as it can. False if the month or year
 * has no such day or week. */
static bool set_field(tr_time_field field, int32_t value, int32_t *days)
{
    tr_date date = tr_date_of_days(*days);
    switch (field) {
    case TR_TIME_ERA:
        date.year = (date.year > 0) == value ? date.year : -date.year;
        break;
    case TR_TIME_CENTURY:
        date.year = (date.year < 0 ? -100 : 100) * value + date.year % 100;
        break;
    case TR_TIME_YEAR:
        date.year = value;
        break;
    case TR_TIME_YEAR_OF_ERA:
        date.year = date.year > 0 ? value : 1 - value;
        break;
    case TR_TIME_MONTH:
        date.month = value;
        break;
    case TR_TIME_DAY:
        *days += value - date.day;
        return value <= tr_month_length(date.year, date.month);
    case TR_TIME_DAY_OF_YEAR:
        *days = tr_year_start(date.year) + value - 1;
        return value <= 365 + tr_year_is_leap(date.year);
    case TR_TIME_WEEK_YEAR: {
        int32_t week = (int32_t)tr_min((size_t)tr_week(*days), (size_t)tr_week_count(value));
        *days = tr_week_year_start(value) + 7 * (week - 1) + tr_weekday(*days) - 1;
        return true;
    }
    case TR_TIME_WEEK: {
        int32_t week_count = tr_week_count(tr_week_year(*days));
        *days += 7 * (value - tr_week(*days));
        return value <= week_count;
    }
    default:
        *days += value - tr_weekday(*days);
        return true;
    }
    *days = tr_days_of_clamped_date(date);
    return true;
}

/* The first day that has the same value in `field`. */
static int32_t round_down(tr_time_field field, int32_t days)
{
    tr_date date = tr_date_of_days(days);
    switch (field) {
    case TR_TIME_ERA:
        return tr_year_start(date.year > 0 ? 1 : -TR_MAX_YEAR + 1);
    case TR_TIME_CENTURY:
        return tr_year_start(date.year - date.year % 100);
    case TR_TIME_YEAR:
    case TR_TIME_YEAR_OF_ERA:
        return tr_year_start(date.year);
    case TR_TIME_WEEK_YEAR:
        return tr_week_year_start(tr_week_year(days));
    case TR_TIME_MONTH:
        return days + 1 - date.day;
    case TR_TIME_WEEK:
        return days + 1 - tr_weekday(days);
    default:
        return days;
    }
}

/* Sets the fields from the largest to the smallest. The second round repairs what one field did to
 * another, as when week 1 starts in the year before. */
static bool combine_date_fields(const tr_pattern *pattern, const int32_t *values, int32_t *days)
{
    uint32_t count = pattern->date_field_count;
    bool lacks_year = pattern->date_fields[0] >= TR_TIME_MONTH;
    bool has_time = pattern->field_set >> TR_TIME_HALF_DAY;
    *days = 0;
    for (int round = 0; round < 2; round++) {
        if (lacks_year)
            set_field(TR_TIME_YEAR, default_year(pattern), days);
        for (uint32_t i = 0; i < count; i++) {
            tr_time_field field = pattern->date_fields[i];
            if (!set_field(field, values[field], days))
                return false;
            if (round == 0 || (i + 1 == count && !has_time))
                *days = round_down(field, *days);
        }
    }
    return true;
}

static tr_datetime_fault find_day(const tr_pattern *pattern, const int32_t *values, int32_t *days)
{
    if (!tr_year_fits(values[TR_TIME_YEAR]) || !tr_year_fits(values[TR_TIME_YEAR_OF_ERA]) ||
        !tr_year_fits(values[TR_TIME_WEEK_YEAR]) || !tr_year_fits(values[TR_TIME_CENTURY] * 100LL))
        return TR_DATETIME_TOO_FAR;
    tr_time_field year =
        tr_pattern_has(pattern, TR_TIME_YEAR_OF_ERA) ? TR_TIME_YEAR_OF_ERA : TR_TIME_YEAR;
    uint32_t date_set = pattern->field_set & ((1U << TR_TIME_HALF_DAY) - 1);
    bool is_valid;
    if (date_set & ~(1U << year | 1U << TR_TIME_MONTH | 1U << TR_TIME_DAY)) {
        is_valid = combine_date_fields(pattern, values, days);
    } else {
        tr_date date = {values[year], values[TR_TIME_MONTH], values[TR_TIME_DAY]};
        *days = tr_days_of_date(date);
        is_valid = tr_date_is_valid(date);
    }
    return is_valid ? TR_DATETIME_OK : TR_DATETIME_NO_SUCH_VALUE;
}

static int32_t find_time(const tr_pattern *pattern, const int32_t *values)
{
    bool has_hour = tr_pattern_has(pattern, TR_TIME_HOUR);
    int32_t hour = has_hour ? values[TR_TIME_HOUR] : 12 * values[TR_TIME_HALF_DAY];
    if (tr_pattern_has(pattern, TR_TIME_HOUR_OF_HALF_DAY))
        hour += values[TR_TIME_HOUR_OF_HALF_DAY] - hour % 12;
    return tr_time_of_clock(hour, values[TR_TIME_MINUTE], values[TR_TIME_SECOND]) +
           values[TR_TIME_MILLI];
}

TR_NOINLINE static tr_datetime_fault parse_by_steps(tr_pattern_parser *parser, const tr_str *text,
                                                    int64_t *out)
{
    const tr_pattern *pattern = parser->pattern;
    parsed_text parsed = {
        .values = {[TR_TIME_YEAR] = default_year(pattern), [TR_TIME_MONTH] = 1, [TR_TIME_DAY] = 1},
        .is_in_range = true,
        .zone = parser->zone,
    };
    const char *start = tr_str_bytes(text);
    if (!scan_steps(pattern, (tr_cursor){start, start + text->length}, &parsed))
        return TR_DATETIME_MALFORMED;
    if (!parsed.is_in_range)
        return TR_DATETIME_NO_SUCH_VALUE;
    int32_t days;
    tr_datetime_fault fault = find_day(pattern, parsed.values, &days);
    if (fault != TR_DATETIME_OK)
        return fault;

    int64_t local = tr_millis_of_days(days) + find_time(pattern, parsed.values);
    int64_t millis = local - parsed.offset_millis;
    if (!parsed.has_offset && !tr_zone_resolve(&parser->cache, parsed.zone, local, &millis))
        return TR_DATETIME_SKIPPED;
    tr_zone zone = parser->choice == TR_ZONE_AS_GIVEN ? parser->zone : parsed.zone;
    if (parser->choice == TR_ZONE_AS_WRITTEN && parsed.has_offset)
        zone = tr_zone_of_offset(parsed.offset_millis / TR_MINUTE_MILLIS);
    return tr_datetime_of_millis(millis, zone, out);
}

typedef uint8_t bytes16 __attribute__((vector_size(16), aligned(1), may_alias));

/* For each byte of a text: the digit there, and the two digits that start there. The byte after
 * them is what a part that is left out reads, and stays 0. */
typedef struct digit_table {
    uint8_t singles[TR_LAYOUT_BYTES + 1];
    uint8_t pairs[TR_LAYOUT_BYTES + 1];
} digit_table;

/* False if the text does not look like the model. */
TR_INLINE bool read_digits(const tr_layout *layout, const char *text, digit_table *table)
{
    bytes16 misfits = {0};
    for (size_t i = 0; i < TR_LAYOUT_BYTES; i += sizeof(bytes16)) {
        bytes16 digits = *(const bytes16 *)(text + i) - *(const bytes16 *)(layout->model + i);
        bytes16 next_digits = *(const bytes16 *)(text + i + 1) - '0';
        misfits |= (bytes16)(digits > *(const bytes16 *)(layout->leeway + i));
        *(bytes16 *)(table->singles + i) = digits;
        *(bytes16 *)(table->pairs + i) = digits * 10 + next_digits;
    }
    return !(tr_load_word(&misfits) | tr_load_word((const char *)&misfits + 8));
}

/* Parses texts up to the first that needs the steps, and returns how many came before it. */
TR_KERNEL uint32_t parse_by_layout(tr_pattern_parser *parser, const tr_str *texts, uint32_t count,
                                   int64_t *restrict datetimes)
{
    const tr_layout layout = parser->pattern->layout;
    const uint8_t *at = layout.positions;
    const tr_zone zone = parser->zone;
    const tr_date left_out = {
        .year = at[TR_PART_YEAR] == TR_LAYOUT_BYTES ? default_year(parser->pattern) : 0,
        .month = at[TR_PART_MONTH] == TR_LAYOUT_BYTES,
        .day = at[TR_PART_DAY] == TR_LAYOUT_BYTES,
    };
    digit_table table = {0};
    const uint8_t *pairs = table.pairs;
    for (uint32_t row = 0; row < count; row++) {
        if (texts[row].length != layout.length ||
            !read_digits(&layout, tr_str_bytes(&texts[row]), &table))
            return row;
        tr_date date = {
            .year = left_out.year + pairs[at[TR_PART_CENTURY]] * 100 + pairs[at[TR_PART_YEAR]],
            .month = left_out.month + pairs[at[TR_PART_MONTH]],
            .day = left_out.day + pairs[at[TR_PART_DAY]],
        };
        int32_t hour = pairs[at[TR_PART_HOUR]];
        int32_t minute = pairs[at[TR_PART_MINUTE]];
        int32_t second = pairs[at[TR_PART_SECOND]];
        /* An era has no year 0. */
        if (date.year == 0 || !tr_date_is_valid(date) || !tr_clock_is_valid(hour, minute, second))
            return row;
        int32_t time = tr_time_of_clock(hour, minute, second) + pairs[at[TR_PART_CENTI]] * 10 +
                       table.singles[at[TR_PART_MILLI]];
        int64_t millis;
        if (!tr_zone_resolve(&parser->cache, zone, tr_millis_of_days(tr_days_of_date(date)) + time,
                             &millis))
            return row;
        datetimes[row] = tr_datetime_make(millis, zone);
    }
    return count;
}

uint32_t tr_pattern_parse(tr_pattern_parser *parser, const tr_str *texts, uint32_t count,
                          int64_t *datetimes, tr_datetime_fault *fault)
{
    uint32_t layout_length = parser->pattern->layout.length;
    *fault = TR_DATETIME_OK;
    for (uint32_t row = 0; row < count; row++) {
        if (layout_length && texts[row].length == layout_length)
            row += parse_by_layout(parser, texts + row, count - row, datetimes + row);
        if (row < count)
            *fault = parse_by_steps(parser, &texts[row], &datetimes[row]);
        if (*fault != TR_DATETIME_OK)
            return row;
    }
    return count;
}
