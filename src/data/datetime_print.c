/* Datetimes as Joda's DateTime.toString writes them. */
#include "data/datetime.h"
#include "data/datetime_pattern.h"

#include <stdio.h>
#include <stdlib.h>

TR_INLINE char *print_after(char separator, uint32_t value, char *out)
{
    *out = separator;
    return tr_print_pair(value, out + 1);
}

char *tr_print_offset(int32_t offset_millis, char *out)
{
    uint32_t seconds = (uint32_t)abs(offset_millis) / TR_SECOND_MILLIS;
    out = print_after(offset_millis < 0 ? '-' : '+', seconds / 3600, out);
    out = print_after(':', seconds / 60 % 60, out);
    return seconds % 60 ? print_after(':', seconds % 60, out) : out;
}

TR_INLINE char *print_year(int32_t year, char *out)
{
    if (TR_UNLIKELY(year < 0 || year > 9999))
        return out + snprintf(out, TR_DATETIME_BYTES, "%.4d", year);
    return tr_print_pair((uint32_t)year % 100, tr_print_pair((uint32_t)year / 100, out));
}

char *tr_print_datetime(tr_zone_cache *cache, int64_t datetime, char *out)
{
    int64_t local = tr_datetime_local_millis(cache, datetime);
    tr_date date = tr_date_of_days(tr_days_of_millis(local));
    uint32_t time = tr_time_of_millis(local);
    out = print_year(date.year, out);
    out = print_after('-', (uint32_t)date.month, out);
    out = print_after('-', (uint32_t)date.day, out);
    out = print_after('T', time / TR_HOUR_MILLIS, out);
    out = print_after(':', time / TR_MINUTE_MILLIS % 60, out);
    out = print_after(':', time / TR_SECOND_MILLIS % 60, out);
    out = print_after('.', time % TR_SECOND_MILLIS / 10, out);
    *out++ = (char)('0' + time % 10);
    int32_t offset = (int32_t)(local - tr_datetime_millis(datetime));
    if (offset)
        return tr_print_offset(offset, out);
    *out = 'Z';
    return out + 1;
}

static bool is_all_utc(const tr_vec *datetimes)
{
    int64_t all = 0;
    for (size_t row = 0; row < datetimes->count; row++)
        all |= datetimes->longs[row];
    return tr_datetime_zone(all) == TR_ZONE_UTC;
}

/* These all have one layout, which patterns print fastest. */
static tr_status print_utc(tr_task *task, const tr_vec *datetimes, tr_str *texts)
{
    static const char iso[] = "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'";
    tr_str text = tr_str_view(iso, sizeof iso - 1);
    tr_pattern pattern = {0};
    TR_TRY(tr_pattern_compile(task, task->position, &task->scratch, &text, &pattern));
    return tr_pattern_print(task, &pattern, datetimes->longs, datetimes->count, texts);
}

static tr_status print_zoned(tr_task *task, const tr_vec *datetimes, tr_str *texts)
{
    size_t bytes = (size_t)datetimes->count * TR_DATETIME_BYTES;
    char *next = TR_SCRATCH(task, char, bytes);
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < datetimes->count; row++) {
        char *end = tr_print_datetime(&cache, datetimes->longs[row], next);
        texts[row] = tr_str_view(next, (uint32_t)(end - next));
        next = end;
    }
    return TR_OK;
}

tr_status tr_print_datetimes(tr_task *task, const tr_vec *datetimes, const tr_vec **out)
{
    tr_vec *strings = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), datetimes->count));
    TR_TRY(is_all_utc(datetimes) ? print_utc(task, datetimes, strings->strs)
                                 : print_zoned(task, datetimes, strings->strs));
    strings->is_ascii = true;
    *out = strings;
    return tr_vec_add_nulls(task, strings, datetimes->nulls);
}
