#include "data/zone.h"

#include "data/datetime_scan.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    NAMED_SLOTS = (1 << TR_ZONE_BITS) - TR_ZONE_FIRST_NAMED, /* twice what the database has */
    MAX_PERIODS = 2048,                                      /* likewise */
    NO_ZONE = 1 << TR_ZONE_BITS,
    /* Periods that go on past this year come from a yearly rule, and repeat with the calendar. */
    REPEATING_YEAR = 2400,
    /* The index has an entry for every 25 days, from 1830 to 2109. */
    INDEX_STEP_BITS = 31,
    INDEX_ENTRIES = 4096,
};

/* The database bounds their size, so zones live outside the memory budget. */
typedef struct named_zone {
    char asked_name[TR_ZONE_NAME_BYTES];
    char name[TR_ZONE_NAME_BYTES];
    int64_t repeat_millis;         /* from here on, periods are those of 400 years earlier */
    uint16_t index[INDEX_ENTRIES]; /* the period in force at each step */
    tr_zone_period periods[MAX_PERIODS + 1]; /* the last is followed by one that never starts */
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

static int64_t index_start(int64_t entry)
{
    return (entry - INDEX_ENTRIES / 2) * (1LL << INDEX_STEP_BITS);
}

static void index_periods(named_zone *zone, size_t count)
{
    int64_t last_change = zone->periods[count - 1].start_millis;
    bool repeats = last_change > tr_millis_of_days(tr_year_start(REPEATING_YEAR));
    zone->repeat_millis = repeats ? last_change : INT64_MAX;
    zone->periods[count].start_millis = INT64_MAX;
    uint16_t period = 0;
    for (int64_t entry = 0; entry < INDEX_ENTRIES; entry++) {
        while (entry > 0 && zone->periods[period + 1].start_millis <= index_start(entry))
            period++;
        zone->index[entry] = period;
    }
}

static const named_zone *load_zone(const char *name, const char *path)
{
    char real_path[PATH_MAX];
    if (!realpath(path, real_path))
        return NULL;
    named_zone *zone = malloc(sizeof *zone);
    if (!zone)
        return NULL;
    size_t count = tr_tzdb_read(real_path, MAX_PERIODS, zone->periods);
    if (count == 0) {
        free(zone);
        return NULL;
    }
    const char *real_name = name_in_path(real_path);
    snprintf(zone->asked_name, sizeof zone->asked_name, "%s", name);
    snprintf(zone->name, sizeof zone->name, "%s", real_name ? real_name : name);
    index_periods(zone, count);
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

    if (name && strcmp(name, "Etc/UTC") == 0)
        return TR_ZONE_UTC;
    tr_zone zone;
    bool is_found = name ? tr_zone_find_named(name, strlen(name), &zone)
                         : find_or_load("localtime", machine_zone_path, &zone);
    if (is_found)
        return zone;
    /* A rule such as TZ=JST-9 counts as its present offset, as it does in Java. */
    struct tm local = {0};
    localtime_r(&(time_t){time(NULL)}, &local);
    return tr_zone_of_offset((int32_t)(local.tm_gmtoff / 60 % TR_ZONE_FIRST_WEST));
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
    millis -= shift;
    int64_t entry = (millis - index_start(0)) >> INDEX_STEP_BITS;
    const tr_zone_period *period = named->periods;
    if (entry > 0)
        period += named->index[tr_min((size_t)entry, INDEX_ENTRIES - 1)];
    while (period[1].start_millis <= millis)
        period++;
    *cache = (tr_zone_cache){
        .zone = zone,
        .offset_millis = period->offset_millis,
        .start_millis = period->start_millis + shift,
        .end_millis = period[1].start_millis + shift,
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
