/* A datetime is one 64-bit word, in a vector's `longs`: milliseconds since 1970 in the upper 52
 * bits, which reach about 71,000 years each way, and a zone in the lower 12. Zone 0 is UTC.
 * Datetimes are equal, and sort, by their milliseconds alone. */
#pragma once

#include "data/text_parse.h"

enum { TR_ZONE_BITS = 12, TR_ZONE_UTC = 0 };

/* A fixed offset in minutes or a named zone; the numbers of named zones hold for one process. */
typedef uint32_t tr_zone;

TR_INLINE int64_t tr_datetime_millis(int64_t datetime)
{
    return datetime >> TR_ZONE_BITS;
}

TR_INLINE tr_zone tr_datetime_zone(int64_t datetime)
{
    return (tr_zone)datetime & ((1U << TR_ZONE_BITS) - 1);
}

TR_INLINE bool tr_datetime_fits(int64_t millis)
{
    return millis >= INT64_MIN >> TR_ZONE_BITS && millis <= INT64_MAX >> TR_ZONE_BITS;
}

TR_INLINE int64_t tr_datetime_make(int64_t millis, tr_zone zone)
{
    return (int64_t)((uint64_t)millis << TR_ZONE_BITS | zone);
}

/* The zone of datetimes that name none: `pig.datetime.default.tz` if it is set, else the machine's.
 */
tr_zone tr_zone_default(void);
tr_status tr_zone_set_default(tr_task *task, const char *name);

/* `minutes` is less than a day either way. */
tr_zone tr_zone_of_offset(int32_t minutes);
int32_t tr_datetime_offset_minutes(int64_t datetime);

/* Fills `datetimes`, a new vector, from ISO 8601 text. What does not parse is null, with a warning.
 */
tr_status tr_parse_datetimes(tr_task *task, const tr_slices *text, tr_vec *datetimes);

/* A chararray of each datetime as Pig prints it. */
tr_status tr_print_datetimes(tr_task *task, const tr_vec *datetimes, const tr_vec **out);
