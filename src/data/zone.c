#include "data/zone.h"

#include "data/datetime_scan.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NAMED_SLOTS = (1 << TR_ZONE_BITS) - TR_ZONE_FIRST_NAMED, /* twice what the database has */
    MAX_PERIODS = 2048,                                      /* likewise */
    NO_ZONE = 1 << TR_ZONE_BITS,
    /* Periods that go on past this year come from a yearly rule, and repeat with the calendar. */
    REPEATING_YEAR = 2400,
};

/* The database bounds their size, so zones live outside the memory budget. */
typedef struct named_zone {
    char asked_name[TR_ZONE_NAME_BYTES];
    char name[TR_ZONE_NAME_BYTES];
    int64_t repeat_millis; /* from here on, periods are those of 400 years earlier */
    size_t period_count;
    tr_zone_period periods[];
} named_zone;

/* A hash table by asked name, whose slots number the zones. Only filling a slot takes the lock. */
static const named_zone *_Atomic named_zones[NAMED_SLOTS];
static pthread_mutex_t loading_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic tr_zone default_zone = NO_ZONE;

static const char machine_zone_path[] = "/etc/localtime";

/* What follows the database's folder in `path`; NULL if it lies elsewhere. */
static const char *name_in_path(const char *path)
{
    const char *folder = strstr(path, "/zoneinfo");
    const char *slash = folder ? strchr(folder + 1, '/') : NULL;
    return slash ? slash + 1 : NULL;
}

static const named_zone *load_zone(const char *name, const char *path)
{
    char real_path[PATH_MAX];
    if (!realpath(path, real_path))
        return NULL;
    named_zone *zone = malloc(sizeof *zone + MAX_PERIODS * sizeof zone->periods[0]);
    if (!zone)
        return NULL;
    zone->period_count = tr_tzdb_read(real_path, MAX_PERIODS, zone->periods);
    if (!zone->period_count) {
        free(zone);
        return NULL;
    }
    const char *real_name = name_in_path(real_path);
    snprintf(zone->asked_name, sizeof zone->asked_name, "%s", name);
    snprintf(zone->name, sizeof zone->name, "%s", real_name ? real_name : name);
    int64_t last_change = zone->periods[zone->period_count - 1].start_millis;
    bool repeats = last_change > tr_millis_of_days(tr_year_start(REPEATING_YEAR));
    zone->repeat_millis = repeats ? last_change : INT64_MAX;
    return zone;
}

/* The slot that has `name`, or else the empty one where it belongs. False in the second case. */
static bool find_slot(const char *name, size_t *slot)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 31 + (uint8_t)*c;
    for (size_t i = 0; i < NAMED_SLOTS; i++) {
        *slot = (hash + i) % NAMED_SLOTS;
        const named_zone *zone = named_zones[*slot];
        if (!zone || strcmp(zone->asked_name, name) == 0)
            return zone != NULL;
    }
    return false;
}

/* `path` is NULL for a zone of the database. */
static bool find_or_load(const char *name, const char *path, tr_zone *out)
{
    size_t slot;
    bool is_found = find_slot(name, &slot);
    if (!is_found) {
        char database_path[PATH_MAX];
        const char *folder = getenv("TZDIR");
        snprintf(database_path, sizeof database_path, "%s/%s",
                 folder && *folder ? folder : "/usr/share/zoneinfo", name);
        pthread_mutex_lock(&loading_lock);
        if (!find_slot(name, &slot) && !named_zones[slot])
            named_zones[slot] = load_zone(name, path ? path : database_path);
        is_found = find_slot(name, &slot);
        pthread_mutex_unlock(&loading_lock);
    }
    if (is_found)
        *out = TR_ZONE_FIRST_NAMED + (tr_zone)slot;
    return is_found;
}

bool tr_zone_find_named(const char *name, size_t length, tr_zone *out)
{
    /* Names come from data, and must not lead out of the database or to its other files. */
    if (length == 0 || length >= TR_ZONE_NAME_BYTES || name[0] < 'A' || name[0] > 'Z')
        return false;
    char terminated[TR_ZONE_NAME_BYTES];
    for (size_t i = 0; i < length; i++) {
        if (!tr_is_zone_name_char(name[i]) || (name[i] == '/' && name[i - 1] == '/'))
            return false;
        terminated[i] = name[i];
    }
    terminated[length] = '\0';
    if (strcmp(terminated, "UTC") == 0) {
        *out = TR_ZONE_UTC;
        return true;
    }
    return find_or_load(terminated, NULL, out);
}

tr_status tr_zone_find(tr_task *task, const char *name, size_t length, tr_zone *out)
{
    if (tr_zone_find_named(name, length, out))
        return TR_OK;
    tr_cursor cursor = {name, name + length};
    int32_t offset;
    if (!tr_cursor_at_sign(&cursor) || !tr_scan_offset(&cursor, &offset) || cursor.at != cursor.end)
        return TR_FAIL(task,
                       "unknown time zone '%.*s'; give a name such as 'Europe/Paris' or an offset "
                       "such as '+05:30'",
                       (int)tr_min(length, 100), name);
    if (offset % TR_MINUTE_MILLIS)
        return TR_FAIL(task, "the time zone '%.*s' is not supported: it splits a minute",
                       (int)length, name);
    *out = tr_zone_of_offset(offset / TR_MINUTE_MILLIS);
    return TR_OK;
}

static tr_zone find_machine_zone(void)
{
    char link[PATH_MAX] = "";
    const char *name = getenv("TZ");
    if (name && *name == ':')
        name++;
    if (!name || strcmp(name, machine_zone_path) == 0)
        name = readlink(machine_zone_path, link, sizeof link - 1) > 0 ? name_in_path(link) : NULL;
    else if (*name == '/')
        name = name_in_path(name);

    tr_zone zone = TR_ZONE_UTC;
    if (!name)
        find_or_load("localtime", machine_zone_path, &zone);
    else if (strcmp(name, "Etc/UTC") != 0)
        tr_zone_find_named(name, strlen(name), &zone);
    return zone;
}

tr_zone tr_zone_default(void)
{
    if (default_zone == NO_ZONE)
        default_zone = find_machine_zone();
    return default_zone;
}

tr_status tr_zone_set_default(tr_task *task, const char *name)
{
    tr_zone zone = NO_ZONE;
    if (name && *name)
        TR_TRY(tr_zone_find(task, name, strlen(name), &zone));
    default_zone = zone;
    return TR_OK;
}

const char *tr_zone_name(tr_zone zone)
{
    return zone < TR_ZONE_FIRST_NAMED ? NULL : named_zones[zone - TR_ZONE_FIRST_NAMED]->name;
}

void tr_zone_seek(tr_zone_cache *cache, tr_zone zone, int64_t millis)
{
    const named_zone *named = named_zones[zone - TR_ZONE_FIRST_NAMED];
    int64_t shift = 0;
    if (TR_UNLIKELY(millis >= named->repeat_millis)) {
        int64_t cycle = tr_millis_of_days(TR_CYCLE_DAYS);
        shift = ((millis - named->repeat_millis) / cycle + 1) * cycle;
    }
    const tr_zone_period *period = named->periods;
    for (size_t count = named->period_count; count > 1; count -= count / 2)
        period += period[count / 2].start_millis <= millis - shift ? count / 2 : 0;
    bool is_last = period + 1 == named->periods + named->period_count;
    *cache = (tr_zone_cache){
        .zone = zone,
        .offset_millis = period->offset_millis,
        .start_millis = period->start_millis + shift,
        .end_millis = is_last ? INT64_MAX : period[1].start_millis + shift,
        .period = period,
    };
}

bool tr_zone_resolve_named(tr_zone_cache *cache, tr_zone zone, int64_t local_millis,
                           int64_t *millis)
{
    /* No offset reaches a day, so this starts at or before the period that is wanted. */
    *millis = local_millis - tr_zone_offset(cache, zone, local_millis - TR_DAY_MILLIS);
    while (*millis >= cache->end_millis) {
        tr_zone_seek(cache, zone, cache->end_millis);
        if (local_millis - cache->offset_millis < cache->start_millis)
            return false;
        *millis = local_millis - cache->offset_millis;
    }
    return true;
}
