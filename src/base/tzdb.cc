#include "base/tzdb.h"

#include <cctz/time_zone.h>
#include <cstdio>

size_t tr_tzdb_read(const char *path, size_t capacity, tr_zone_period *periods)
{
    cctz::time_zone zone;
    if (!cctz::load_time_zone(path, &zone))
        return 0;
    /* Before every zone's first change. */
    auto start = cctz::convert(cctz::civil_second(1000), zone);
    for (size_t count = 0; count < capacity; count++) {
        auto state = zone.lookup(start);
        tr_zone_period &period = periods[count];
        period.start_millis = count > 0 ? start.time_since_epoch().count() * 1000 : INT64_MIN;
        period.offset_millis = state.offset * 1000;
        std::snprintf(period.abbreviation, sizeof period.abbreviation, "%s", state.abbr);
        cctz::time_zone::civil_transition next;
        if (!zone.next_transition(start, &next))
            return count + 1;
        start = zone.lookup(next.to).trans;
    }
    return 0;
}
