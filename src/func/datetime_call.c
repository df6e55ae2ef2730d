#include "func/datetime_call.h"

enum { SHOWN_BYTES = 100 };

static tr_vec *new_datetimes(tr_task *task, uint32_t count)
{
    return tr_vec_new(task, tr_type_of(TR_DATETIME), count);
}

/* `pattern` is NULL for ISO 8601. */
static tr_status reject(tr_task *task, const tr_call *call, tr_datetime_fault fault,
                        const tr_str *text, const tr_str *pattern, tr_vec *result, uint32_t row)
{
    if (fault == TR_DATETIME_TOO_FAR)
        return tr_result_refuse(task, result, row, text);
    const char *cause = "it is not in ISO 8601 form, such as 2024-02-29T13:05:09Z";
    if (fault == TR_DATETIME_NO_SUCH_VALUE)
        cause = "there is no such date or time";
    else if (fault == TR_DATETIME_SKIPPED)
        cause = "the time zone's clocks skip that time";
    else if (pattern)
        cause = "it does not fit";
    const char *package_end = strrchr(call->function->name, '.');
    const char *name = package_end ? package_end + 1 : call->function->name;
    int shown = (int)tr_min(text->length, SHOWN_BYTES);
    if (!pattern)
        return TR_FAIL_AT(task, call->position, "%s cannot read \"%.*s\": %s", name, shown,
                          tr_str_bytes(text), cause);
    return TR_FAIL_AT(task, call->position, "%s cannot read \"%.*s\" by the pattern \"%.*s\": %s",
                      name, shown, tr_str_bytes(text), (int)pattern->length, tr_str_bytes(pattern),
                      cause);
}

tr_status tr_datetimes_of_millis(tr_task *task, const tr_vec *millis, const tr_vec **out)
{
    tr_vec *result = TR_NEED(new_datetimes(task, millis->count));
    tr_zone zone = tr_zone_default();
    for (uint32_t row = 0; row < millis->count; row++) {
        if (tr_datetime_of_millis(millis->longs[row], zone, &result->longs[row]) != TR_DATETIME_OK)
            TR_TRY(tr_result_refuse(task, result, row, NULL));
    }
    *out = result;
    return tr_vec_add_nulls(task, result, millis->nulls);
}

static tr_datetime_fault parse_bare_time(tr_zone_cache *cache, const tr_str *text, tr_zone zone,
                                         int64_t *out)
{
    char dated[64] = "1970-01-01";
    size_t date_length = strlen(dated);
    const char *time = tr_str_bytes(text);
    if (text->length > sizeof dated - date_length || (time[0] != 'T' && time[0] != 't'))
        return TR_DATETIME_MALFORMED;
    memcpy(dated + date_length, time, text->length);
    return tr_parse_datetime(cache, dated, date_length + text->length, zone, out);
}

tr_status tr_datetimes_of_iso(tr_task *task, const tr_call *call, const tr_vec *texts,
                              bool allows_bare_time, const tr_vec **out)
{
    tr_vec *result = TR_NEED(new_datetimes(task, texts->count));
    tr_zone zone = tr_zone_default();
    tr_zone_cache cache = {0};
    for (uint32_t row = 0; row < texts->count; row++) {
        const tr_str *text = &texts->strs[row];
        int64_t *datetime = &result->longs[row];
        tr_datetime_fault fault =
            tr_parse_datetime(&cache, tr_str_bytes(text), text->length, zone, datetime);
        if (fault == TR_DATETIME_MALFORMED && allows_bare_time)
            fault = parse_bare_time(&cache, text, zone, datetime);
        if (fault != TR_DATETIME_OK && !tr_vec_is_null(texts, row))
            TR_TRY(reject(task, call, fault, text, NULL, result, row));
    }
    *out = result;
    return tr_vec_add_nulls(task, result, texts->nulls);
}

static tr_status check_can_parse(tr_task *task, const tr_call *call, const tr_pattern *pattern)
{
    if (pattern->is_print_only)
        return TR_FAIL_AT(task, call->position,
                          "parsing a zone's full name (zzzz) is not supported; use z or ZZZ");
    return TR_OK;
}

static tr_status find_zone(tr_task *task, const tr_call *call, const tr_str *name, tr_zone *out)
{
    tr_status status = tr_zone_find(task, tr_str_bytes(name), name->length, out);
    if (status == TR_FAILED)
        task->error.position = call->position;
    return status;
}

tr_status tr_bind_printing_pattern(tr_task *task, tr_pool *pool, tr_call *call)
{
    const tr_str *literal = tr_call_literal(call, 1);
    if (!literal)
        return TR_OK;
    tr_pattern *pattern = TR_POOL_NEW(pool, tr_pattern, 1);
    call->state = pattern;
    return tr_pattern_compile(task, call->position, &pool->arena, literal, pattern);
}

tr_status tr_bind_parsing_pattern(tr_task *task, tr_pool *pool, tr_call *call)
{
    TR_TRY(tr_bind_printing_pattern(task, pool, call));
    if (call->state)
        TR_TRY(check_can_parse(task, call, call->state));
    const tr_str *zone_name = call->argument_count > 2 ? tr_call_literal(call, 2) : NULL;
    tr_zone zone;
    return zone_name ? find_zone(task, call, zone_name, &zone) : TR_OK;
}

/* Where the rows end that have the same pattern and zone as `first`. */
static uint32_t end_of_run(const tr_call *call, const tr_vec *const *args, uint32_t first)
{
    uint32_t end = args[0]->count;
    for (uint32_t row = first + 1; row < end; row++) {
        bool varies = false;
        for (uint32_t i = 1; i < call->argument_count; i++) {
            if (call->constants[i])
                continue;
            varies = true;
            if (!tr_str_equal(&args[i]->strs[row], &args[i]->strs[first]) ||
                tr_vec_is_null(args[i], row) != tr_vec_is_null(args[i], first))
                return row;
        }
        if (!varies)
            break;
    }
    return end;
}

/* The pattern of a row, compiled into `spare` unless it is literal. NULL if the value or the
 * pattern is null. */
static tr_status find_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t row, tr_pattern *spare, const tr_pattern **out)
{
    *out = call->state;
    if (*out || tr_vec_is_null(args[0], row))
        return TR_OK;
    if (tr_vec_is_null(args[1], row)) {
        tr_task_warn(task, TR_WARN_BAD_ARGUMENT, "null", strlen("null"));
        return TR_OK;
    }
    *out = spare;
    return tr_pattern_compile(task, call->position, &task->scratch, &args[1]->strs[row], spare);
}

static tr_status add_argument_nulls(tr_task *task, const tr_vec *const *args, tr_vec *result)
{
    TR_TRY(tr_vec_add_nulls(task, result, args[0]->nulls));
    return tr_vec_add_nulls(task, result, args[1]->nulls);
}

tr_status tr_datetimes_of_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                  tr_zone_choice choice, bool forgives, const tr_vec **out)
{
    const tr_vec *texts = args[0];
    tr_vec *result = TR_NEED(new_datetimes(task, texts->count));
    tr_pattern spare = {0};
    tr_pattern_parser parser = {.choice = choice};
    for (uint32_t row = 0; row < texts->count;) {
        TR_TRY(find_pattern(task, call, args, row, &spare, &parser.pattern));
        if (!parser.pattern || tr_vec_is_null(texts, row)) {
            row++;
            continue;
        }
        TR_TRY(check_can_parse(task, call, parser.pattern));
        if (call->argument_count > 2 && !tr_vec_is_null(args[2], row))
            TR_TRY(find_zone(task, call, &args[2]->strs[row], &parser.zone));
        else
            parser.zone = tr_zone_default();

        for (uint32_t end = end_of_run(call, args, row); row < end; row++) {
            tr_datetime_fault fault;
            row += tr_pattern_parse(&parser, texts->strs + row, end - row, result->longs + row,
                                    &fault);
            if (row == end)
                break;
            if (tr_vec_is_null(texts, row))
                continue;
            const tr_str *text = &texts->strs[row];
            TR_TRY(forgives ? tr_result_refuse(task, result, row, text)
                            : reject(task, call, fault, text, &args[1]->strs[row], result, row));
        }
    }
    *out = result;
    return add_argument_nulls(task, args, result);
}

tr_status tr_datetimes_to_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                  uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), count));
    tr_pattern spare = {0};
    for (uint32_t row = 0, end; row < count; row = end) {
        const tr_pattern *pattern;
        TR_TRY(find_pattern(task, call, args, row, &spare, &pattern));
        end = pattern ? end_of_run(call, args, row) : row + 1;
        if (pattern)
            TR_TRY(tr_pattern_print(task, pattern, args[0]->longs + row, end - row,
                                    result->strs + row));
    }
    result->is_ascii = args[1]->is_ascii;
    *out = result;
    return add_argument_nulls(task, args, result);
}
