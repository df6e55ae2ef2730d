#include "interp/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/machine.h"
#include "base/workers.h"
#include "interp/report.h"

#define DEFAULT_MEMORY_SHARE 0.3

/* Reading and writing take a few MB on each thread. */
#define LEAST_THREAD_BYTES (8 * TR_MIB)

tr_settings tr_settings_default(void)
{
    return (tr_settings){
        .rules_off = "",
        .pig_rules_off = "",
        .shares_runs = true,
        .wants_combining = true,
        .splits = {.split_bytes = 4 * TR_MIB},
        .run = {.batch_rows = 1024,
                .read_bytes = 128 * TR_KIB,
                .skew.memory_share = DEFAULT_MEMORY_SHARE},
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

/* Our rule that does the work of one of Pig's; "" if none does; or else the name itself. */
static const char *translate_rule(const char *name)
{
    static const char *const rules[][2] = {
        {"All", "all"},
        {"ColumnMapKeyPrune", "prune"},
        {"LimitOptimizer", "top-n"},
        {"NestedLimitOptimizer", "top-n"},
        {"PushUpFilter", "push-filters"},
        {"AddForEach", ""},
        {"ConstantCalculator", ""},
        {"GroupByConstParallelSetter", ""},
        {"MergeFilter", ""},
        {"MergeForEach", ""},
        {"PartitionFilterOptimizer", ""},
        {"PredicatePushdownOptimizer", ""},
        {"PushDownForEachFlatten", ""},
        {"SplitFilter", ""},
    };
    for (size_t i = 0; i < TR_LENGTH(rules); i++) {
        if (strcasecmp(name, rules[i][0]) == 0)
            return rules[i][1];
    }
    return name;
}

/* Pig ignores a name that it does not know, so that is only worth a warning. */
static void switch_rules_off(tr_task *task, tr_pool *pool, tr_settings *settings, const char *list)
{
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        const char *rule = translate_rule(tr_pool_copy(pool, at, strcspn(at, ", ")));
        if (tr_plan_check_rule_names(task, rule) == TR_OK)
            settings->pig_rules_off = tr_pool_printf(pool, "%s,%s", settings->pig_rules_off, rule);
        else
            tr_report_note(task->position, "warning", task->error.message);
    }
}

/* As in Pig, a size that cannot be used leaves the default. */
static void set_pig_size(tr_task *task, const char *name, const char *value, size_t *out)
{
    *out = 0;
    if (*value != '-' && read_size(task, name, value, 0, INT64_MAX, out) != TR_OK)
        tr_report_note(task->position, "warning", task->error.message);
}

static tr_status set_skew_property(tr_task *task, tr_skew_settings *skew, const char *name,
                                   const char *value)
{
    if (strcmp(name, "default_parallel") == 0) {
        size_t count;
        set_pig_size(task, name, value, &count);
        skew->partition_count = (uint32_t)tr_min(count, TR_MAX_PARALLEL);
    }
    if (strcmp(name, "pig.skewedjoin.reduce.maxtuple") == 0)
        set_pig_size(task, name, value, &skew->most_rows);
    if (strcmp(name, "pig.skewedjoin.reduce.mem") == 0)
        set_pig_size(task, name, value, &skew->partition_bytes);
    if (strcmp(name, "pig.skewedjoin.reduce.memusage") != 0)
        return TR_OK;
    char *end;
    skew->memory_share = strtod(value, &end);
    if (end == value || end[strspn(end, "fFdD")] || !(skew->memory_share > 0)) {
        skew->memory_share = DEFAULT_MEMORY_SHARE;
        return TR_FAIL(task, "%s must be a number above 0, such as 0.3; it is '%s'", name, value);
    }
    return TR_OK;
}

tr_status tr_settings_set(tr_task *task, tr_pool *pool, tr_settings *settings, const char *name,
                          const char *value)
{
    if (strcmp(name, "stop.on.failure") == 0)
        settings->stops_on_failure = strcasecmp(value, "true") == 0;
    if (strcmp(name, "opt.multiquery") == 0)
        settings->shares_runs = strcasecmp(value, "true") == 0;
    if (strcmp(name, "pig.optimizer.rules.disabled") == 0)
        switch_rules_off(task, pool, settings, value);
    if (strcmp(name, "pig.splitCombination") == 0)
        settings->wants_combining = strcasecmp(value, "false") != 0;
    if (strcmp(name, "pig.noSplitCombination") == 0)
        settings->forbids_combining = strcasecmp(value, "true") == 0;
    if (strcmp(name, "pig.maxCombinedSplitSize") == 0 || strcmp(name, "pig.maxsplitsize") == 0)
        set_pig_size(task, name, value, &settings->splits.most_combined_bytes);
    if (strcmp(name, "pig.temp.dir") == 0)
        settings->run.spill.folder = *value ? value : NULL;
    TR_TRY(set_skew_property(task, &settings->run.skew, name, value));
    if (strcmp(name, "trotter.spill.bytes") == 0)
        return read_size(task, name, value, 0, (size_t)1 << 50,
                         &settings->run.spill.most_held_bytes);
    if (strcmp(name, "trotter.threads") == 0)
        return read_count(task, name, value, TR_MAX_THREADS, &settings->thread_count);
    if (strcmp(name, "trotter.memory") == 0)
        return read_size(task, name, value, TR_MIB, (size_t)1 << 50, &settings->memory_bytes);
    if (strcmp(name, "trotter.batch.rows") == 0)
        return read_count(task, name, value, 65536, &settings->run.batch_rows);
    if (strcmp(name, "trotter.read.bytes") == 0)
        return read_size(task, name, value, 1, 64 * TR_MIB, &settings->run.read_bytes);
    if (strcmp(name, "trotter.split.bytes") == 0)
        return read_size(task, name, value, 1, (size_t)1 << 40, &settings->splits.split_bytes);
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

uint32_t tr_settings_thread_count(const tr_settings *settings)
{
    return (uint32_t)tr_min(settings->thread_count,
                            tr_max(settings->memory_bytes / LEAST_THREAD_BYTES, 1));
}

tr_status tr_settings_for_run(tr_task *task, const tr_settings *settings, tr_run_settings *out)
{
    *out = settings->run;
    /* Indexing a chunk takes many times its size. */
    out->read_bytes =
        tr_min(out->read_bytes, settings->memory_bytes / tr_workers_count(task) / 128);
    const char *folder = getenv("TMPDIR");
    if (!out->spill.folder)
        out->spill.folder = folder && *folder ? folder : "/tmp";
    return tr_block_codec_choose(task, settings->properties, &out->spill.codec);
}
