/* Calendar arithmetic on datetimes, as Joda's Period does it. */
#pragma once

#include "data/datetime.h"

/* Days and longer units move the wall clock; shorter ones are elapsed time. */
typedef struct tr_duration {
    int64_t years;
    int64_t months;
    int64_t weeks;
    int64_t days;
    int64_t millis;
} tr_duration;

/* ISO 8601, such as "P1Y2M3W4DT5H6M7.8S". Any number may have a sign. */
bool tr_duration_parse(const char *text, size_t length, tr_duration *out);

tr_duration tr_duration_negate(tr_duration duration);

/* Adds the units from the largest down. False if the result is too far away. */
bool tr_duration_add(tr_zone_cache *cache, const tr_duration *duration, int64_t datetime,
                     int64_t *out);

/* Whole months from `start` to `end`, both local millis; negative if `end` is earlier. */
int64_t tr_months_between(int64_t end, int64_t start);
