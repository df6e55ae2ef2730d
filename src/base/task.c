#include "base/task.h"

#include <stdarg.h>
#include <stdio.h>

void tr_task_set_error(tr_task *task, tr_position position, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(task->error.message, sizeof task->error.message, format, args);
    va_end(args);
    task->error.position = position;
}

/* Data goes to a terminal here, so control bytes and anything beyond ASCII are escaped. */
static void quote_sample(const char *sample, size_t length, char *out, size_t out_bytes)
{
    size_t used = 0;
    size_t taken = 0;
    for (; taken < length && used + sizeof "\\xff...'" < out_bytes; taken++) {
        unsigned char byte = (unsigned char)sample[taken];
        if (byte == '\t')
            used += (size_t)snprintf(out + used, out_bytes - used, "\\t");
        else if (byte < ' ' || byte >= 0x7f)
            used += (size_t)snprintf(out + used, out_bytes - used, "\\x%02x", byte);
        else
            out[used++] = (char)byte;
    }
    snprintf(out + used, out_bytes - used, "%s", taken < length ? "..." : "");
}

void tr_task_warn(tr_task *task, tr_warning_kind kind, const char *sample, size_t length)
{
    if (task->warning_flag) {
        atomic_store_explicit(task->warning_flag, true, memory_order_relaxed);
        return;
    }
    tr_warning *warning = &task->warnings[kind];
    if (warning->count++ > 0)
        return;
    warning->morsel = task->morsel;
    warning->position = task->position;
    warning->place = tr_origin_locate(task->origin, sample, length);
    warning->place_name[0] = '\0';
    quote_sample(sample, sample ? length : 0, warning->sample, sizeof warning->sample);
}

void tr_task_take_warnings(tr_task *task, tr_task *from)
{
    for (int kind = 0; kind < TR_WARNING_KIND_COUNT; kind++) {
        tr_warning *kept = &task->warnings[kind];
        tr_warning *other = &from->warnings[kind];
        uint64_t count = kept->count + other->count;
        if (other->count && (!kept->count || other->morsel < kept->morsel))
            *kept = *other;
        kept->count = count;
        other->count = 0;
    }
}

void tr_task_take_counters(tr_task *task, tr_task *from)
{
    for (int i = 0; i < TR_COUNTER_COUNT; i++)
        task->counters[i] += from->counters[i];
    memset(from->counters, 0, sizeof from->counters);
}

const char *tr_warning_describe(tr_warning_kind kind)
{
    static const char *const descriptions[TR_WARNING_KIND_COUNT] = {
        [TR_WARN_NOT_A_NUMBER] = "text that is not a number became null",
        [TR_WARN_OUT_OF_RANGE] = "a number did not fit its type",
        [TR_WARN_NOT_A_BOOLEAN] = "text that is neither true nor false became null",
        [TR_WARN_MALFORMED_NESTED] = "text that is not a well-formed tuple, bag or map became null",
        [TR_WARN_NOT_A_DATETIME] = "text that is not an ISO 8601 date or time became null",
        [TR_WARN_MALFORMED_RECORD] =
            "a damaged record gave nulls for the fields from the damage on",
        [TR_WARN_FIELD_BY_POSITION] = "a field that no key names was filled by its position",
        [TR_WARN_LINE_SKIPPED] = "a line that does not match the loader's pattern was skipped",
        [TR_WARN_UNCLOSED_QUOTE] = "a line ended within quotes; for such fields, use YES_MULTILINE",
        [TR_WARN_CUT_OFF_ELEMENT] = "an element that the end of the file cuts off was skipped",
        [TR_WARN_TOO_WIDE] = "a value too wide for its range was rounded or left blank",
        [TR_WARN_WRONG_TYPE] = "a value whose type has no such cast became null",
        [TR_WARN_INVALID_UTF8] = "bytes that are not UTF-8 were replaced",
        [TR_WARN_SHORT_ROW] = "a line had too few fields, so nulls stand in; check the delimiter",
        [TR_WARN_DIVIDE_BY_ZERO] = "division by zero gave null",
        [TR_WARN_BAD_ARGUMENT] = "a function gave null for an argument it cannot use",
        [TR_WARN_TOO_FEW_PARTITIONS] =
            "a hot key needs more partitions than the join has; raise PARALLEL",
    };
    return descriptions[kind];
}
