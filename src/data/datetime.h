/* A datetime is one 64-bit word, in a vector's `longs`: milliseconds since 1970 in the upper 52
 * bits, which reach about 71,000 years each way, and a zone in the lower 12. Zone 0 is UTC.
 * Datetimes are equal, and sort, by their milliseconds alone. */
#pragma once

#include "data/text_parse.h"
#include "data/zone.h"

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

/* The same instant. */
TR_INLINE int64_t tr_datetime_in_zone(int64_t datetime, tr_zone zone)
{
    return tr_datetime_make(tr_datetime_millis(datetime), zone);
}

/* What the clocks of the datetime's zone show. */
TR_INLINE int64_t tr_datetime_local_millis(tr_zone_cache *cache, int64_t datetime)
{
    int64_t millis = tr_datetime_millis(datetime);
    return millis + tr_zone_offset(cache, tr_datetime_zone(datetime), millis);
}

int32_t tr_datetime_offset_minutes(int64_t datetime);

/* The day and the milliseconds into it that the clocks show, for each datetime. */
void tr_split_datetimes(const int64_t *datetimes, uint32_t count, int32_t *days, uint32_t *times);

/* Why a text is not a datetime. */
typedef enum tr_datetime_fault {
    TR_DATETIME_OK,
    TR_DATETIME_MALFORMED,
    TR_DATETIME_NO_SUCH_VALUE, /* such as month 13 */
    TR_DATETIME_SKIPPED,       /* the zone's clocks were put forward over it */
    TR_DATETIME_TOO_FAR,
} tr_datetime_fault;

TR_INLINE tr_datetime_fault tr_datetime_of_millis(int64_t millis, tr_zone zone, int64_t *out)
{
    *out = tr_datetime_make(millis, zone);
    return tr_datetime_fits(millis) ? TR_DATETIME_OK : TR_DATETIME_TOO_FAR;
}

/* The first datetime at which the zone's clocks show a time. */
TR_INLINE tr_datetime_fault tr_datetime_of_local(tr_zone_cache *cache, int64_t local_millis,
                                                 tr_zone zone, int64_t *out)
{
    int64_t millis;
    if (!tr_zone_resolve(cache, zone, local_millis, &millis))
        return TR_DATETIME_SKIPPED;
    return tr_datetime_of_millis(millis, zone, out);
}

/* ISO 8601 as Pig's ToDate reads it: a calendar, week or ordinal date, then perhaps a time and an
 * offset. Without an offset it is in `zone`. */
tr_datetime_fault tr_parse_datetime(tr_zone_cache *cache, const char *text, size_t length,
                                    tr_zone zone, int64_t *out);

/* Fills `datetimes`, a new vector, from ISO 8601 text. What does not parse is null, with a warning.
 */
tr_status tr_parse_datetimes(tr_task *task, const tr_slices *text, tr_vec *datetimes);

enum { TR_DATETIME_BYTES = 40 };

/* Returns the end of the text, and may write anywhere within TR_DATETIME_BYTES. */
char *tr_print_datetime(tr_zone_cache *cache, int64_t datetime, char *out);

/* "+05:30", followed by seconds if there are any. Returns the end. */
char *tr_print_offset(int32_t offset_millis, char *out);

/* The two characters of a value below 100. */
TR_INLINE uint16_t tr_digit_pair(uint32_t value)
{
    uint16_t tens = (uint16_t)(value * 103) >> 10;
    return (uint16_t)(0x3030 + tens + ((value - 10U * tens) << 8));
}

TR_INLINE char *tr_print_pair(uint32_t value, char *out)
{
    uint16_t pair = tr_digit_pair(value);
    memcpy(out, &pair, sizeof pair);
    return out + 2;
}

/* A chararray of each datetime as Pig prints it. */
tr_status tr_print_datetimes(tr_task *task, const tr_vec *datetimes, const tr_vec **out);
