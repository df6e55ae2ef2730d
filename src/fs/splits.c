#include "fs/splits.h"

#include <stdlib.h>

#include "fs/codec.h"
#include "fs/combine.h"

enum { OPENING_COST_BYTES = 8192, UNITS_PER_THREAD = 16, COMPRESSED_BYTE_COST = 8 };
#define SMALLEST_SHARE_BYTES (64 * TR_KIB)

/* What Hadoop reports for a local disk. */
#define LOCAL_BLOCK_BYTES (32 * TR_MIB)

uint64_t tr_splits_bytes(tr_splits splits)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < splits.count; i++)
        bytes += splits.items[i].end - splits.items[i].start;
    return bytes;
}

static tr_splits cut_files(tr_pool *pool, tr_file_entries files, const bool *is_whole,
                           uint64_t share)
{
    size_t most_count = 0;
    for (uint32_t i = 0; i < files.count; i++)
        most_count += is_whole[i] ? 1 : files.items[i].bytes / share + 1;
    tr_split *splits = TR_POOL_NEW(pool, tr_split, most_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        const tr_file_entry *file = &files.items[i];
        uint64_t step = is_whole[i] ? file->bytes : share;
        for (uint64_t start = 0; start < file->bytes; start += step)
            splits[count++] = (tr_split){file, start, tr_min(start + step, file->bytes)};
    }
    return (tr_splits){splits, count};
}

/* Threads share one machine, so no hosts are given, and the splits stay in listing order. */
static void combine(tr_pool *pool, tr_combining_rules rules, tr_split_plan *plan)
{
    tr_pool scratch;
    tr_pool_init(&scratch);
    const tr_split *splits = plan->splits.items;
    tr_split_site *sites = TR_POOL_NEW(&scratch, tr_split_site, plan->splits.count);
    for (uint32_t i = 0; i < plan->splits.count; i++)
        sites[i].bytes = splits[i].end - splits[i].start;
    tr_combined_splits units = tr_combine_splits(&scratch, sites, plan->splits.count, rules);
    plan->units.items = TR_POOL_NEW(pool, tr_splits, units.count);
    plan->units.count = units.count;
    for (uint32_t i = 0; i < units.count; i++)
        plan->units.items[i] =
            (tr_splits){&splits[units.items[i].members[0]], units.items[i].member_count};
    tr_pool_destroy(&scratch);
}

tr_split_plan tr_splits_plan(tr_pool *pool, tr_file_entries files, bool are_read_whole,
                             tr_split_settings settings, uint32_t thread_count)
{
    tr_split_plan plan = {0};
    tr_combining_rules rules = {
        .most_bytes =
            settings.most_combined_bytes ? settings.most_combined_bytes : LOCAL_BLOCK_BYTES,
        .opening_cost = tr_min(OPENING_COST_BYTES, settings.split_bytes / 4),
    };
    bool *is_whole = TR_POOL_NEW(pool, bool, files.count);
    uint64_t cost = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        uint64_t bytes = files.items[i].bytes;
        bool is_compressed = tr_codec_of_path(files.items[i].path) != TR_CODEC_NONE;
        is_whole[i] = are_read_whole || is_compressed;
        cost += bytes + rules.opening_cost;
        plan.work_bytes += bytes * (is_compressed ? COMPRESSED_BYTE_COST : 1) + rules.opening_cost;
    }
    uint64_t even_share = cost / UNITS_PER_THREAD / thread_count;
    rules.most_cost = tr_min(tr_max(even_share, SMALLEST_SHARE_BYTES), settings.split_bytes);
    plan.splits = cut_files(pool, files, is_whole, rules.most_cost);
    if (!settings.combines)
        rules.most_bytes = 0;
    combine(pool, rules, &plan);
    return plan;
}

static int compare_units(const void *a, const void *b, void *context)
{
    const tr_splits *units[] = {a, b};
    uint64_t usual_bytes = *(const size_t *)context;
    uint64_t bytes[2];
    for (int i = 0; i < 2; i++)
        bytes[i] = tr_max(units[i]->items->end - units[i]->items->start, usual_bytes);
    if (bytes[0] != bytes[1])
        return bytes[0] > bytes[1] ? -1 : 1;
    return (units[0]->items > units[1]->items) - (units[0]->items < units[1]->items);
}

void tr_splits_put_largest_first(tr_split_plan *plan, tr_split_settings settings)
{
    qsort_r(plan->units.items, plan->units.count, sizeof(tr_splits), compare_units,
            &settings.split_bytes);
}
