/* A C name for reading the system's time zone database, through cctz. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A stretch of time in which a zone keeps one offset. It lasts until the next one starts. */
typedef struct tr_zone_period {
    int64_t start_millis;
    int32_t offset_millis;
    char abbreviation[8];
} tr_zone_period;

/* Reads the zone file at an absolute path. The first period starts at INT64_MIN, and a rule that
 * never ends is written out for 400 years. Returns the count, or 0 if the file is not a zone's or
 * has more than `capacity` periods. */
size_t tr_tzdb_read(const char *path, size_t capacity, tr_zone_period *periods);

#ifdef __cplusplus
}
#endif
