/* Datetimes from and to text and numbers. */
#include "func/datetime_call.h"

#include <stdatomic.h>
#include <time.h>

static tr_status from_millis(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    return tr_datetimes_of_millis(task, args[0], out);
}

static tr_status from_iso(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    (void)count;
    return tr_datetimes_of_iso(task, call, args[0], false, out);
}

static tr_status from_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    (void)count;
    tr_zone_choice choice = call->argument_count > 2 ? TR_ZONE_AS_GIVEN : TR_ZONE_AS_NAMED;
    return tr_datetimes_of_pattern(task, call, args, choice, false, out);
}

/* "2024" is a year or a number of milliseconds, and a guess would be silently wrong. */
static tr_status refuse_untyped(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)pool;
    return TR_FAIL_AT(task, call->position,
                      "ToDate cannot tell what an untyped value is; cast it to chararray for ISO "
                      "8601 text, or to long for milliseconds");
}

static tr_status to_iso(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    (void)call;
    (void)count;
    return tr_print_datetimes(task, args[0], out);
}

TR_INLINE tr_status to_units(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             int64_t unit_millis, const tr_vec **out)
{
    const tr_vec datetimes = *args[0];
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, datetimes.count));
    int64_t *values = result->longs;
    for (size_t row = 0; row < datetimes.count; row++)
        values[row] = tr_datetime_millis(datetimes.longs[row]) / unit_millis;
    return tr_result_finish(task, call, args, result, out);
}

static tr_status to_seconds(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    (void)count;
    return to_units(task, call, args, TR_SECOND_MILLIS, out);
}

static tr_status to_millis(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    (void)count;
    return to_units(task, call, args, 1, out);
}

/* What all calls of CurrentTime give; 0 until the first is evaluated. Binding a call clears it, so
 * that a later statement gets a later time. Nothing is bound during a run. */
static _Atomic int64_t current_millis;

static tr_status forget_current_time(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    (void)pool;
    (void)call;
    current_millis = 0;
    return TR_OK;
}

static tr_status current_time(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    (void)args;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t unset = 0;
    atomic_compare_exchange_strong(&current_millis, &unset,
                                   now.tv_sec * TR_SECOND_MILLIS + now.tv_nsec / 1000000);
    int64_t datetime = tr_datetime_make(current_millis, tr_zone_default());
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->longs[row] = datetime;
    *out = result;
    return TR_OK;
}

#define FROM_ISO(function_name)                            \
    {.name = (function_name),                              \
     .help = "the datetime that ISO 8601 text stands for", \
     TR_TAKES(TR_CHARARRAY),                               \
     .result = TR_DATETIME,                                \
     .evaluate = from_iso}

#define FROM_PATTERN(function_name, ...)                                              \
    {.name = (function_name),                                                         \
     .help = "the datetime that text stands for, by a pattern and perhaps in a zone", \
     TR_TAKES(__VA_ARGS__),                                                           \
     .result = TR_DATETIME,                                                           \
     .bind = tr_bind_parsing_pattern,                                                 \
     .evaluate = from_pattern}

const tr_function tr_datetime_text_functions[] = {
    {.name = "ToDate",
     .help = "the datetime some milliseconds after 1970 began",
     TR_TAKES(TR_LONG),
     .result = TR_DATETIME,
     .evaluate = from_millis},
    FROM_ISO("ToDate"),
    FROM_PATTERN("ToDate", TR_CHARARRAY, TR_CHARARRAY),
    FROM_PATTERN("ToDate", TR_CHARARRAY, TR_CHARARRAY, TR_CHARARRAY),
    {.name = "ToDate",
     .help = "an error that asks for a cast",
     TR_TAKES(TR_BYTEARRAY),
     .result = TR_DATETIME,
     .bind = refuse_untyped},
    FROM_ISO("ToDateISO"),
    FROM_PATTERN("ToDate2ARGS", TR_CHARARRAY, TR_CHARARRAY),
    FROM_PATTERN("ToDate3ARGS", TR_CHARARRAY, TR_CHARARRAY, TR_CHARARRAY),
    {.name = "ToString",
     .help = "a datetime as ISO 8601 text",
     TR_TAKES(TR_DATETIME),
     .result = TR_CHARARRAY,
     .evaluate = to_iso},
    {.name = "ToString",
     .help = "a datetime as text, by a pattern",
     TR_TAKES(TR_DATETIME, TR_CHARARRAY),
     .result = TR_CHARARRAY,
     .bind = tr_bind_printing_pattern,
     .evaluate = tr_datetimes_to_pattern},
    {.name = "ToUnixTime",
     .help = "the whole seconds since 1970 began",
     TR_TAKES(TR_DATETIME),
     .result = TR_LONG,
     .evaluate = to_seconds},
    {.name = "ToMilliSeconds",
     .help = "the milliseconds since 1970 began",
     TR_TAKES(TR_DATETIME),
     .result = TR_LONG,
     .evaluate = to_millis},
    {.name = "CurrentTime",
     .help = "the time of the run, the same for every row",
     .result = TR_DATETIME,
     .bind = forget_current_time,
     .evaluate = current_time},
    {0},
};
