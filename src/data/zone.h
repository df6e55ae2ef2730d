/* Time zones, as small numbers. A named zone is read from the system's database when it is first
 * asked for, and then kept for all threads. */
#pragma once

#include "base/task.h"
#include "base/tzdb.h"
#include "data/calendar.h"

enum {
    TR_ZONE_BITS = 12,
    TR_ZONE_UTC = 0,
    TR_ZONE_FIRST_WEST = 24 * 60, /* below it, a zone is its minutes east of UTC */
    TR_ZONE_FIRST_NAMED = 2 * TR_ZONE_FIRST_WEST,
    TR_ZONE_NAME_BYTES = 48, /* with room to spare, and the terminator */
};

/* A fixed offset in minutes or a named zone; the numbers of named zones hold for one process. */
typedef uint32_t tr_zone;

/* The zone of datetimes that name none: `pig.datetime.default.tz`, else the machine's. */
tr_zone tr_zone_default(void);
tr_status tr_zone_set_default(tr_task *task, const char *name);

/* `minutes` is less than a day either way. */
TR_INLINE tr_zone tr_zone_of_offset(int32_t minutes)
{
    return (tr_zone)(minutes < 0 ? TR_ZONE_FIRST_WEST - minutes : minutes);
}

/* Milliseconds east of UTC, for a zone that is not named. */
TR_INLINE int32_t tr_zone_fixed_offset(tr_zone zone)
{
    int32_t number = (int32_t)zone;
    return (number < TR_ZONE_FIRST_WEST ? number : TR_ZONE_FIRST_WEST - number) * TR_MINUTE_MILLIS;
}

/* A zone of the database, such as "Asia/Tokyo". False if there is none of that name. */
bool tr_zone_find_named(const char *name, size_t length, tr_zone *out);

/* As Joda's DateTimeZone.forID: a name, or an offset such as "+05:30". Fails if it is neither. */
tr_status tr_zone_find(tr_task *task, const char *name, size_t length, tr_zone *out);

/* The name of a named zone, with an alias resolved; NULL for an offset. */
const char *tr_zone_name(tr_zone zone);

/* The period that a loop over rows met last, which the next row usually falls in too. It starts
 * as zeros. */
typedef struct tr_zone_cache {
    tr_zone zone;
    int32_t offset_millis;
    int64_t start_millis;
    int64_t end_millis;
    const tr_zone_period *period;
} tr_zone_cache;

/* Moves `cache` to the period of a named zone that holds an instant. */
void tr_zone_seek(tr_zone_cache *cache, tr_zone zone, int64_t millis);

/* Milliseconds east of UTC at an instant. */
TR_INLINE int32_t tr_zone_offset(tr_zone_cache *cache, tr_zone zone, int64_t millis)
{
    if (TR_LIKELY(zone < TR_ZONE_FIRST_NAMED))
        return tr_zone_fixed_offset(zone);
    if (zone != cache->zone || millis < cache->start_millis || millis >= cache->end_millis)
        tr_zone_seek(cache, zone, millis);
    return cache->offset_millis;
}

/* The general case of tr_zone_resolve. */
bool tr_zone_resolve_named(tr_zone_cache *cache, tr_zone zone, int64_t local_millis,
                           int64_t *millis);

/* The first instant at which the zone's clocks show a time. If they skip it, the result is false,
 * and `millis` is when they would have shown it had they not been put forward. */
TR_INLINE bool tr_zone_resolve(tr_zone_cache *cache, tr_zone zone, int64_t local_millis,
                               int64_t *millis)
{
    if (TR_LIKELY(zone < TR_ZONE_FIRST_NAMED)) {
        *millis = local_millis - tr_zone_fixed_offset(zone);
        return true;
    }
    *millis = local_millis - cache->offset_millis;
    /* Early in a period, the clocks may be repeating the end of the one before. */
    if (zone == cache->zone && *millis - tr_millis_of_days(2) >= cache->start_millis &&
        *millis < cache->end_millis)
        return true;
    return tr_zone_resolve_named(cache, zone, local_millis, millis);
}
