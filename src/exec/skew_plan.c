#include "exec/skew_plan.h"

#include <math.h>
#include <stdlib.h>

#include "base/workers.h"
#include "data/text_print.h"

enum {
    LEAST_CHOSEN_PARTITIONS = 16,
    PARTITIONS_PER_THREAD = 4,
    MOST_CHOSEN_PARTITIONS = 4096,
    LEAST_TELLING_HITS = 4,
    LEAST_SPREAD_WORK = 1000,
};

/* Follows each key of the samples. */
typedef struct tally {
    size_t hits[2];
    size_t bytes[2];
} tally;

typedef struct planner {
    tr_skew_settings settings;
    tr_sampled_rows sides[2];
    tr_key_table keys;
    double total_work;
} planner;

static tally *tally_of(const planner *state, char *key)
{
    return (tally *)(key + state->keys.key->end);
}

/* One hit in a sample says little: most keys that get one have a row or two. */
static double rows_of(const planner *state, const tally *counts, int side)
{
    size_t weight = state->sides[side].weight;
    return weight > 1 && counts->hits[side] < 2 ? 1 : (double)(counts->hits[side] * weight);
}

static bool is_telling(const planner *state, const tally *counts, int side)
{
    return counts->hits[side] >= (state->sides[side].weight > 1 ? LEAST_TELLING_HITS : 1);
}

static double output_of(const planner *state, const tally *counts)
{
    return rows_of(state, counts, 0) * rows_of(state, counts, 1);
}

static tr_status count_keys(tr_task *task, const tr_key_sample samples[2], planner *state)
{
    const tr_layout *key = samples->key;
    TR_TRY(tr_key_table_init(&task->scratch, key, key->end + sizeof(tally), 0, &state->keys));
    for (int side = 0; side < 2; side++) {
        tr_sampled_rows *rows = &state->sides[side];
        char **entries;
        TR_TRY(tr_key_sample_finish(task, &samples[side], rows));
        TR_TRY(tr_key_table_add(task, &state->keys, rows->keys, &entries));
        for (uint32_t i = 0; i < rows->keys.count; i++) {
            tally_of(state, entries[i])->hits[side]++;
            tally_of(state, entries[i])->bytes[side] += rows->bytes[i];
        }
    }
    /* A row counts twice, since it is read and most likely gives a row too. */
    state->total_work = 2 * (double)tr_max(state->sides[0].row_count, state->sides[1].row_count);
    for (size_t i = 0; i < state->keys.count; i++) {
        const tally *counts = tally_of(state, state->keys.records[i]);
        double rows = fmax(rows_of(state, counts, 0), rows_of(state, counts, 1));
        state->total_work += fmax(output_of(state, counts) - rows, 0);
    }
    return TR_OK;
}

static double partitions_for_memory(const planner *state, const tally *counts, int side)
{
    const tr_skew_settings *settings = &state->settings;
    if (!is_telling(state, counts, side))
        return 0;
    double rows = rows_of(state, counts, side);
    if (settings->most_rows > 0)
        return ceil(rows / (double)settings->most_rows);
    double row_bytes = (double)counts->bytes[side] / (double)counts->hits[side];
    return ceil(rows * row_bytes / ((double)settings->partition_bytes * settings->memory_share));
}

/* Its `partition_count` is what its memory asks. */
static tr_hot_key measure_key(const planner *state, char *key)
{
    const tally *counts = tally_of(state, key);
    double rows[2] = {rows_of(state, counts, 0), rows_of(state, counts, 1)};
    int side = rows[1] > rows[0];
    tr_hot_key hot = {.key = key, .spread_side = (uint32_t)side};
    if (is_telling(state, counts, side))
        hot.work = rows[side] + fmax(output_of(state, counts), rows[side]);
    hot.partition_count = (uint32_t)fmin(partitions_for_memory(state, counts, side), INT32_MAX);
    return hot;
}

static uint32_t partitions_for_balance(const planner *state, double work, uint32_t partition_count)
{
    /* An estimate a little above a whole number of shares is most likely that number. */
    const double slack = 0.1;
    if (state->settings.most_rows > 0 || work < LEAST_SPREAD_WORK)
        return 0;
    return (uint32_t)ceil(work / state->total_work * partition_count - slack);
}

static int largest_first(const void *a, const void *b)
{
    const tr_hot_key *x = a;
    const tr_hot_key *y = b;
    if (x->work != y->work)
        return x->work > y->work ? -1 : 1;
    return (x->hash > y->hash) - (x->hash < y->hash);
}

/* The fields with commas between them. */
static tr_status describe_key(tr_task *task, tr_pool *pool, const tr_layout *layout, char *key,
                              tr_text *out)
{
    for (uint32_t k = 0; k < layout->field_count; k++) {
        const tr_vec *value;
        TR_TRY(tr_layout_read(task, layout, k, &key, 1, &value));
        TR_TRY(tr_print_values(task, value, &value));
        tr_text_add(pool, out, ",", k > 0);
        tr_text_add(pool, out, tr_str_bytes(value->strs), value->strs->length);
    }
    return TR_OK;
}

static tr_status warn_of_key(tr_task *task, const tr_layout *layout, char *key)
{
    tr_pool pool;
    tr_pool_init(&pool);
    tr_text text = {0};
    tr_status status = describe_key(task, &pool, layout, key, &text);
    tr_task_warn(task, TR_WARN_TOO_FEW_PARTITIONS, tr_text_get(&text), text.length);
    tr_pool_destroy(&pool);
    return status;
}

static tr_status assign_ranges(tr_task *task, const planner *state, tr_skew_plan *plan)
{
    uint32_t candidate_count = plan->key_count;
    uint32_t next = 0;
    plan->key_count = 0;
    for (uint32_t i = 0; i < candidate_count; i++) {
        tr_hot_key hot = plan->keys[i];
        if (hot.partition_count > plan->partition_count && state->settings.partition_count > 0)
            TR_TRY(warn_of_key(task, state->keys.key, hot.key));
        size_t needed = tr_max(hot.partition_count,
                               partitions_for_balance(state, hot.work, plan->partition_count));
        if (needed <= 1)
            continue;
        hot.partition_count = (uint32_t)tr_min(needed, plan->partition_count);
        hot.first_partition = next;
        next = (next + hot.partition_count) % plan->partition_count;
        plan->keys[plan->key_count++] = hot;
    }
    return TR_OK;
}

tr_status tr_skew_plan_make(tr_task *task, const tr_key_sample samples[2],
                            tr_skew_settings settings, tr_skew_plan *out)
{
    uint32_t thread_count = tr_workers_count(task);
    planner state = {.settings = settings};
    if (settings.partition_bytes == 0)
        state.settings.partition_bytes = task->budget->limit_bytes / thread_count;
    TR_TRY(count_keys(task, samples, &state));
    tr_keys keys;
    TR_TRY(
        tr_keys_hash(task, state.keys.key, state.keys.records, (uint32_t)state.keys.count, &keys));
    *out =
        (tr_skew_plan){.keys = TR_SCRATCH(task, tr_hot_key, keys.count), .key_count = keys.count};
    size_t chosen = tr_max(LEAST_CHOSEN_PARTITIONS, (size_t)PARTITIONS_PER_THREAD * thread_count);
    for (uint32_t i = 0; i < keys.count; i++) {
        out->keys[i] = measure_key(&state, keys.records[i]);
        out->keys[i].hash = keys.hashes[i];
        chosen = tr_max(chosen, tr_min(out->keys[i].partition_count, MOST_CHOSEN_PARTITIONS));
    }
    out->partition_count = settings.partition_count ? settings.partition_count : (uint32_t)chosen;
    qsort(out->keys, out->key_count, sizeof *out->keys, largest_first);
    return assign_ranges(task, &state, out);
}

tr_status tr_skew_plan_report(tr_task *task, const tr_layout *key, const tr_skew_plan *plan,
                              uint32_t line, tr_skew_reports *reports)
{
    tr_pool *pool = reports->pool;
    tr_text list = {0};
    for (const tr_hot_key *hot = plan->keys; hot < plan->keys + plan->key_count; hot++) {
        tr_text_printf(pool, &list, "%s(", list.length ? "," : "");
        TR_TRY(describe_key(task, pool, key, hot->key, &list));
        tr_text_printf(pool, &list, ",%u,%u)", hot->first_partition,
                       (hot->first_partition + hot->partition_count - 1) % plan->partition_count);
    }
    tr_skew_report report = {line, plan->partition_count,
                             .partition_list = tr_pool_printf(pool, "{%s}", tr_text_get(&list))};
    if (plan->partition_rows)
        report.partition_rows =
            tr_pool_copy(pool, plan->partition_rows, plan->partition_count * sizeof(size_t));
    TR_APPEND(pool, &reports->list, report);
    return TR_OK;
}
