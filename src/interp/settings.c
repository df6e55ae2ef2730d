#include "interp/settings.h"

#include <errno.h>
#include <stdlib.h>

#include "base/machine.h"
#include "base/workers.h"

tr_settings tr_settings_default(void)
{
    return (tr_settings){
        .rules_off = "",
        .run = {.batch_rows = 1024, .read_bytes = 128 * TR_KIB, .split_bytes = 4 * TR_MIB},
    };
}

/* A whole number, which `k`, `m`, `g` or `t` may follow, and after one of those a `b`. */
static tr_status read_size(tr_task *task, const char *name, const char *value, size_t least,
                           size_t most, size_t *out)
{
    static const char units[] = "kmgt";
    char *end;
    errno = 0;
    size_t number = strtoull(value, &end, 10);
    const char *unit = *end ? strchr(units, *end | 0x20) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (unit)
        end += (end[1] | 0x20) == 'b' ? 2 : 1;
    if (!tr_is_digit(*value) || *end || errno || number > most >> shift ||
        number << shift < least) {
        return TR_FAIL(
            task,
            "%s must be a whole number from %zu to %zu, which k, m or g may follow; it is '%s'",
            name, least, most, value);
    }
    *out = number << shift;
    return TR_OK;
}

static tr_status read_count(tr_task *task, const char *name, const char *value, size_t most,
                            uint32_t *out)
{
    size_t count;
    TR_TRY(read_size(task, name, value, 1, most, &count));
    *out = (uint32_t)count;
    return TR_OK;
}

tr_status tr_settings_set(tr_task *task, tr_settings *settings, const char *name, const char *value)
{
    if (strcmp(name, "trotter.threads") == 0)
        return read_count(task, name, value, TR_MAX_THREADS, &settings->thread_count);
    if (strcmp(name, "trotter.memory") == 0)
        return read_size(task, name, value, TR_MIB, (size_t)1 << 50, &settings->memory_bytes);
    if (strcmp(name, "trotter.batch.rows") == 0)
        return read_count(task, name, value, 65536, &settings->run.batch_rows);
    if (strcmp(name, "trotter.read.bytes") == 0)
        return read_size(task, name, value, 1, 64 * TR_MIB, &settings->run.read_bytes);
    if (strcmp(name, "trotter.split.bytes") == 0)
        return read_size(task, name, value, 1, (size_t)1 << 40, &settings->run.split_bytes);
    if (strcmp(name, "trotter.rules.off") == 0) {
        TR_TRY(tr_plan_check_rule_names(task, value));
        settings->rules_off = value;
        return TR_OK;
    }
    if (strncmp(name, "trotter.", strlen("trotter.")) == 0)
        return TR_FAIL(task, "there is no property called %s", name);
    return TR_OK;
}

void tr_settings_complete(tr_settings *settings)
{
    if (settings->thread_count == 0)
        settings->thread_count = (uint32_t)tr_min(tr_machine_core_count(), TR_MAX_THREADS);
    /* The rest is left to the page cache, which reading and writing depend on. */
    if (settings->memory_bytes == 0)
        settings->memory_bytes = tr_machine_memory_bytes() / 4 * 3;
}
