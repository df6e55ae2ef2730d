/* Compiles patterns, by the rules of Joda's DateTimeFormat. */
#include "data/datetime_pattern.h"

#include "data/datetime_scan.h"

#include <time.h>

enum { MAX_YEAR_DIGITS = 9 };

/* A year's range is checked later, when it is known whether the datetime fits. */
static const struct {
    char letter;
    tr_pattern_step_kind kind;
    tr_time_field field;
    uint32_t max_digits;
    int32_t least;
    int32_t most;
} letters[] = {
    {'G', TR_PATTERN_NAME, TR_TIME_ERA, 0, 0, 1},
    {'C', TR_PATTERN_SIGNED, TR_TIME_CENTURY, 0, 0, INT32_MAX},
    {'y', TR_PATTERN_SIGNED, TR_TIME_YEAR, MAX_YEAR_DIGITS, INT32_MIN, INT32_MAX},
    {'Y', TR_PATTERN_NUMBER, TR_TIME_YEAR_OF_ERA, MAX_YEAR_DIGITS, 1, INT32_MAX},
    {'x', TR_PATTERN_SIGNED, TR_TIME_WEEK_YEAR, MAX_YEAR_DIGITS, INT32_MIN, INT32_MAX},
    {'M', TR_PATTERN_NUMBER, TR_TIME_MONTH, 2, 1, 12},
    {'w', TR_PATTERN_NUMBER, TR_TIME_WEEK, 2, 1, 53},
    {'D', TR_PATTERN_NUMBER, TR_TIME_DAY_OF_YEAR, 3, 1, 366},
    {'d', TR_PATTERN_NUMBER, TR_TIME_DAY, 2, 1, 31},
    {'e', TR_PATTERN_NUMBER, TR_TIME_WEEKDAY, 1, 1, 7},
    {'E', TR_PATTERN_NAME, TR_TIME_WEEKDAY, 0, 1, 7},
    {'a', TR_PATTERN_NAME, TR_TIME_HALF_DAY, 0, 0, 1},
    {'H', TR_PATTERN_NUMBER, TR_TIME_HOUR, 2, 0, 23},
    {'k', TR_PATTERN_CLOCK_HOUR, TR_TIME_HOUR, 2, 1, 24},
    {'K', TR_PATTERN_NUMBER, TR_TIME_HOUR_OF_HALF_DAY, 2, 0, 11},
    {'h', TR_PATTERN_CLOCK_HOUR, TR_TIME_HOUR_OF_HALF_DAY, 2, 1, 12},
    {'m', TR_PATTERN_NUMBER, TR_TIME_MINUTE, 2, 0, 59},
    {'s', TR_PATTERN_NUMBER, TR_TIME_SECOND, 2, 0, 59},
    {'S', TR_PATTERN_FRACTION, TR_TIME_MILLI, 0, 0, 999},
    {.letter = 'Z', .kind = TR_PATTERN_OFFSET},
    {.letter = 'z', .kind = TR_PATTERN_ZONE_NAME},
};

static bool is_year(tr_time_field field)
{
    return field >= TR_TIME_YEAR && field <= TR_TIME_WEEK_YEAR;
}

/* A run of one letter. False if the letter means nothing. */
static bool read_letters(tr_cursor *cursor, tr_pattern_step *step)
{
    size_t i = 0;
    while (i < TR_LENGTH(letters) && letters[i].letter != *cursor->at)
        i++;
    if (i == TR_LENGTH(letters))
        return false;
    uint32_t width = 0;
    for (; cursor->at < cursor->end && *cursor->at == letters[i].letter; cursor->at++)
        width++;
    *step = (tr_pattern_step){
        .kind = letters[i].kind,
        .field = letters[i].field,
        .width = width,
        .max_digits = (uint32_t)tr_max(width, letters[i].max_digits),
        .least = letters[i].least,
        .most = letters[i].most,
    };
    if (step->field == TR_TIME_MONTH && width > 2)
        step->kind = TR_PATTERN_NAME;
    if (step->kind == TR_PATTERN_OFFSET && width > 2)
        step->kind = TR_PATTERN_ZONE_ID;
    if (is_year(step->field) && width == 2) {
        step->kind = TR_PATTERN_TWO_DIGIT_YEAR;
        step->field = step->field == TR_TIME_WEEK_YEAR ? TR_TIME_WEEK_YEAR : TR_TIME_YEAR;
        step->least = INT32_MIN;
        int32_t today = tr_days_of_millis((int64_t)time(NULL) * TR_SECOND_MILLIS);
        bool is_plain = step->field == TR_TIME_YEAR;
        step->first_year = (is_plain ? tr_date_of_days(today).year : tr_week_year(today)) - 80;
    }
    return true;
}

/* All up to the next letter outside quotes. Two quotes stand for one. */
static tr_pattern_step read_literal(tr_cursor *cursor, char *out)
{
    uint32_t length = 0;
    bool is_quoted = false;
    while (cursor->at < cursor->end && (is_quoted || !tr_is_letter(*cursor->at))) {
        char c = *cursor->at++;
        if (c == '\'' && !tr_scan_char(cursor, '\''))
            is_quoted = !is_quoted;
        else
            out[length++] = c;
    }
    return (tr_pattern_step){.kind = TR_PATTERN_LITERAL, .width = length, .literal = out};
}

/* Keeps the date's fields in order, each once. */
static void note_field(tr_pattern *pattern, tr_time_field field)
{
    pattern->field_set |= 1U << field;
    if (field >= TR_TIME_HALF_DAY)
        return;
    tr_time_field *fields = pattern->date_fields;
    uint32_t count = 0;
    for (uint32_t i = 0; i < pattern->date_field_count; i++) {
        if (fields[i] != field)
            fields[count++] = fields[i];
    }
    pattern->date_field_count = count + 1;
    for (; count > 0 && fields[count - 1] > field; count--) {
        if (is_year(field) && is_year(fields[count - 1]))
            break;
        fields[count] = fields[count - 1];
    }
    fields[count] = field;
}

static void add_step(tr_pattern *pattern, tr_pattern_step step)
{
    /* A year that runs into another number gets no more digits than it has letters. */
    tr_pattern_step *last = pattern->step_count ? &pattern->steps[pattern->step_count - 1] : NULL;
    if (last && is_year(last->field) && step.kind < TR_PATTERN_NAME)
        last->max_digits = last->width;
    pattern->steps[pattern->step_count++] = step;

    if (step.kind < TR_PATTERN_LITERAL)
        note_field(pattern, step.field);
    pattern->is_print_only |= step.kind == TR_PATTERN_ZONE_NAME && step.width >= TR_FULL_NAME_WIDTH;
    /* No number, and no name but a zone's, is longer than "September". */
    bool is_zone = step.kind > TR_PATTERN_LITERAL;
    pattern->max_printed_bytes += is_zone ? TR_ZONE_NAME_BYTES : step.width + strlen("September");
}

/* The first part that a step fills; TR_PART_COUNT if a layout has no place for it. */
static tr_layout_part first_part(const tr_pattern_step *step)
{
    if (step->kind == TR_PATTERN_FRACTION)
        return step->width == 3 ? TR_PART_CENTI : TR_PART_COUNT;
    if (step->kind != TR_PATTERN_NUMBER && step->kind != TR_PATTERN_SIGNED)
        return TR_PART_COUNT;
    if (step->field == TR_TIME_YEAR || step->field == TR_TIME_YEAR_OF_ERA)
        return step->width == 4 ? TR_PART_CENTURY : TR_PART_COUNT;
    if (step->width != 2)
        return TR_PART_COUNT;
    switch (step->field) {
    case TR_TIME_MONTH:
        return TR_PART_MONTH;
    case TR_TIME_DAY:
        return TR_PART_DAY;
    case TR_TIME_HOUR:
        return TR_PART_HOUR;
    case TR_TIME_MINUTE:
        return TR_PART_MINUTE;
    case TR_TIME_SECOND:
        return TR_PART_SECOND;
    default:
        return TR_PART_COUNT;
    }
}

static bool add_to_layout(tr_layout *layout, const tr_pattern_step *step)
{
    uint32_t start = layout->length;
    layout->length += step->width;
    if (layout->length > TR_LAYOUT_BYTES)
        return false;
    if (step->kind == TR_PATTERN_LITERAL) {
        assert(step->literal);
        memcpy(layout->model + start, step->literal, step->width);
        memset(layout->leeway + start, 0, step->width);
        /* A year before it would swallow the digit. */
        return step->width == 0 || !tr_is_digit(step->literal[0]);
    }
    tr_layout_part part = first_part(step);
    if (part == TR_PART_COUNT || layout->positions[part] != TR_LAYOUT_BYTES)
        return false;
    memset(layout->model + start, '0', step->width);
    memset(layout->leeway + start, 9, step->width);
    layout->positions[part] = (uint8_t)start;
    if (step->width > 2)
        layout->positions[part + 1] = (uint8_t)(start + 2);
    return true;
}

static void find_layout(tr_pattern *pattern)
{
    tr_layout layout = {0};
    memset(layout.leeway, UINT8_MAX, sizeof layout.leeway);
    memset(layout.positions, TR_LAYOUT_BYTES, sizeof layout.positions);
    for (uint32_t i = 0; i < pattern->step_count; i++) {
        if (!add_to_layout(&layout, &pattern->steps[i]))
            return;
    }
    pattern->layout = layout;
}

tr_status tr_pattern_compile(tr_task *task, tr_position position, tr_arena *arena,
                             const tr_str *text, tr_pattern *pattern)
{
    if (text->length == 0)
        return TR_FAIL_AT(task, position, "the datetime pattern is empty");
    if (text->length > TR_MAX_PATTERN_BYTES)
        return TR_FAIL_AT(task, position, "a datetime pattern may have at most %d bytes",
                          TR_MAX_PATTERN_BYTES);
    *pattern = (tr_pattern){.steps = pattern->steps, .capacity = pattern->capacity};
    if (text->length > pattern->capacity) {
        pattern->capacity = tr_next_power_of_two(text->length);
        size_t bytes = pattern->capacity * (sizeof(tr_pattern_step) + 1);
        pattern->steps = TR_NEED(tr_arena_take(arena, bytes));
    }
    char *literals = (char *)(pattern->steps + pattern->capacity);

    const char *start = tr_str_bytes(text);
    tr_cursor cursor = {start, start + text->length};
    while (cursor.at < cursor.end) {
        tr_pattern_step step;
        if (!tr_is_letter(*cursor.at)) {
            step = read_literal(&cursor, literals);
            literals += step.width;
        } else if (!read_letters(&cursor, &step)) {
            return TR_FAIL_AT(task, position,
                              "the letter %c means nothing in the datetime pattern \"%.*s\"; put "
                              "plain text in single quotes",
                              *cursor.at, (int)text->length, start);
        }
        add_step(pattern, step);
    }
    find_layout(pattern);
    return TR_OK;
}
