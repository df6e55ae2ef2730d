#include "data/datetime.h"

int32_t tr_datetime_offset_minutes(int64_t datetime)
{
    tr_zone_cache cache = {0};
    return tr_zone_offset(&cache, tr_datetime_zone(datetime), tr_datetime_millis(datetime)) /
           TR_MINUTE_MILLIS;
}

/* False, and the results are wrong, if a zone is named. There is no vector instruction to divide
 * 64 bits, so this counts in units of 1,024 ms, which doubles divide exactly enough. */
TR_KERNEL bool split_fixed(const int64_t *datetimes, uint32_t count, int32_t *restrict days,
                           uint32_t *restrict times)
{
    const double two_to_52 = 0x1p52;
    const uint64_t two_to_52_bits = 0x433ULL << 52;
    uint32_t has_named = 0;
    for (size_t row = 0; row < count; row++) {
        tr_zone zone = tr_datetime_zone(datetimes[row]);
        has_named |= zone >= TR_ZONE_FIRST_NAMED;
        /* Flipping the sign bit adds 2^51 ms, and allows an unsigned shift. */
        uint64_t raised = ((uint64_t)datetimes[row] ^ 1ULL << 63) >> TR_ZONE_BITS;
        int64_t shift = tr_millis_of_days(TR_SHIFT_DAYS) - (1LL << 51);
        uint64_t local = raised + (uint64_t)(shift + tr_zone_fixed_offset(zone));
        uint64_t bits = local >> 10 | two_to_52_bits;
        double units;
        memcpy(&units, &bits, sizeof units);
        int32_t day = (int32_t)((units - two_to_52 + 0.5) * (1024.0 / TR_DAY_MILLIS));
        days[row] = day - TR_SHIFT_DAYS;
        times[row] = (uint32_t)local - (uint32_t)day * TR_DAY_MILLIS;
    }
    return !has_named;
}

void tr_split_datetimes(const int64_t *datetimes, uint32_t count, int32_t *days, uint32_t *times)
{
    if (split_fixed(datetimes, count, days, times))
        return;
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < count; row++) {
        int64_t local = tr_datetime_local_millis(&cache, datetimes[row]);
        days[row] = tr_days_of_millis(local);
        times[row] = tr_time_of_millis(local);
    }
}
