/* Joda's pattern language, such as "yyyy-MM-dd HH:mm:ss", in English.
 *
 * A pattern is compiled to a list of steps, which serve both parsing and printing. One that has
 * only numbers at fixed places also gets a layout, with which a row is handled without walking the
 * steps; a row that does not fit the layout takes the steps after all. */
#pragma once

#include "data/datetime.h"

enum { TR_MAX_PATTERN_BYTES = 1000, TR_LAYOUT_BYTES = 32 };

/* In the order in which parsed fields take effect, so that a later one overrides an earlier. The
 * three kinds of year take effect in the order of the pattern. */
typedef enum tr_time_field {
    TR_TIME_ERA, /* 0 for BC, 1 for AD */
    TR_TIME_CENTURY,
    TR_TIME_YEAR,
    TR_TIME_YEAR_OF_ERA,
    TR_TIME_WEEK_YEAR,
    TR_TIME_MONTH,
    TR_TIME_WEEK,
    TR_TIME_DAY_OF_YEAR,
    TR_TIME_DAY,
    TR_TIME_WEEKDAY,
    TR_TIME_HALF_DAY, /* 0 for AM, 1 for PM; the first field of the time of day */
    TR_TIME_HOUR,
    TR_TIME_HOUR_OF_HALF_DAY,
    TR_TIME_MINUTE,
    TR_TIME_SECOND,
    TR_TIME_MILLI,
    TR_TIME_FIELD_COUNT,
} tr_time_field;

typedef enum tr_pattern_step_kind {
    TR_PATTERN_NUMBER,
    TR_PATTERN_SIGNED,
    TR_PATTERN_CLOCK_HOUR, /* has 12 or 24 in place of 0 */
    TR_PATTERN_TWO_DIGIT_YEAR,
    TR_PATTERN_FRACTION,
    TR_PATTERN_NAME,
    TR_PATTERN_LITERAL, /* this kind and the later ones have no field */
    TR_PATTERN_OFFSET,
    TR_PATTERN_ZONE_ID,
    TR_PATTERN_ZONE_NAME,
} tr_pattern_step_kind;

/* From this many letters on, a name is written in full. */
enum { TR_FULL_NAME_WIDTH = 4 };

typedef struct tr_pattern_step {
    tr_pattern_step_kind kind;
    tr_time_field field;
    uint32_t width;      /* how often the letter is repeated; a literal's length */
    uint32_t max_digits; /* for parsing */
    int32_t least;
    int32_t most;
    int32_t first_year; /* of the hundred that two digits can stand for */
    const char *literal;
} tr_pattern_step;

/* The parts of a layout. Each is two digits, but the last, which is one. */
typedef enum tr_layout_part {
    TR_PART_CENTURY,
    TR_PART_YEAR,
    TR_PART_MONTH,
    TR_PART_DAY,
    TR_PART_HOUR,
    TR_PART_MINUTE,
    TR_PART_SECOND,
    TR_PART_CENTI,
    TR_PART_MILLI,
    TR_PART_COUNT,
} tr_layout_part;

typedef struct tr_layout {
    uint32_t length;                  /* 0 if the pattern has no layout */
    uint8_t model[TR_LAYOUT_BYTES];   /* the text, with '0' for each digit */
    uint8_t leeway[TR_LAYOUT_BYTES];  /* how far above the model each byte may be */
    uint8_t positions[TR_PART_COUNT]; /* TR_LAYOUT_BYTES for a part that is left out */
} tr_layout;

typedef struct tr_pattern {
    tr_pattern_step *steps;
    uint32_t step_count;
    size_t capacity;          /* the longest pattern that `steps` has room for */
    size_t max_printed_bytes; /* of one row */
    bool is_print_only;

    uint32_t field_set;                          /* a bit for each field that has a step */
    tr_time_field date_fields[TR_TIME_HALF_DAY]; /* in the order in which they take effect */
    uint32_t date_field_count;
    tr_layout layout;
} tr_pattern;

TR_INLINE bool tr_pattern_has(const tr_pattern *pattern, tr_time_field field)
{
    return pattern->field_set >> field & 1;
}

/* `pattern` is zeros, or an earlier pattern whose memory is used again. Fails at `position`. */
tr_status tr_pattern_compile(tr_task *task, tr_position position, tr_arena *arena,
                             const tr_str *text, tr_pattern *pattern);

/* Which zone parsed datetimes get. */
typedef enum tr_zone_choice {
    TR_ZONE_AS_NAMED,   /* the one that the text names; an offset only fixes the instant */
    TR_ZONE_AS_WRITTEN, /* the offset or zone of the text */
    TR_ZONE_AS_GIVEN,   /* the given one, whatever the text says */
} tr_zone_choice;

typedef struct tr_pattern_parser {
    const tr_pattern *pattern;
    tr_zone zone; /* for a text that has none */
    tr_zone_choice choice;
    tr_zone_cache cache;
} tr_pattern_parser;

/* Parses texts up to the first that has a fault, and returns how many came before it. */
uint32_t tr_pattern_parse(tr_pattern_parser *parser, const tr_str *texts, uint32_t count,
                          int64_t *datetimes, tr_datetime_fault *fault);

tr_status tr_pattern_print(tr_task *task, const tr_pattern *pattern, const int64_t *datetimes,
                           uint32_t count, tr_str *texts);
