#include "exec/parts.h"

#include "base/hash.h"
#include "base/workers.h"

enum { MOST_SPLIT_COUNT = 128, SAMPLED_BLOCKS = 64, SAMPLES_PER_BLOCK = 16 };
#define MOST_MOVED_BYTES (8 * TR_MIB)

typedef struct splitting {
    tr_spill *spill;
    tr_part *part;
    const tr_router *router;
} splitting;

typedef struct refining {
    const tr_refiner *refiner;
    tr_part **parts;
} refining;

size_t tr_part_bytes(const tr_spill *spill, const tr_part *part)
{
    size_t bytes = 0;
    for (uint32_t input = 0; input < spill->input_count; input++)
        bytes += tr_part_total(spill, part, input).held_bytes;
    return bytes;
}

uint32_t tr_split_count(size_t bytes, size_t loadable_bytes)
{
    return (uint32_t)tr_min(2 * bytes / tr_max(loadable_bytes, 1) + 1, MOST_SPLIT_COUNT);
}

/* Splitting */

static tr_status move_blocks(tr_task *task, const splitting *job, uint32_t input, uint32_t writer,
                             const tr_block_list *list, tr_arena *arena)
{
    tr_spill *spill = job->spill;
    size_t step_bytes = tr_min(tr_loadable_bytes(task, &spill->settings), MOST_MOVED_BYTES);
    tr_blocks blocks;
    TR_TRY(tr_list_blocks(task, spill, list, &blocks));
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    while (blocks.count > 0 && !tr_workers_failed(task)) {
        tr_held_rows rows;
        TR_TRY(
            tr_spill_load(task, spill, input, tr_blocks_take(&blocks, step_bytes), arena, &rows));
        uint16_t *routes = TR_SCRATCH(task, uint16_t, rows.count);
        TR_TRY(job->router->route(task, job->router, rows.records, rows.count, routes));
        TR_TRY(tr_spill_scatter(task, spill, input, writer, rows, routes, job->part->children,
                                job->part->child_count));
        tr_arena_release(&task->scratch, mark);
        tr_arena_empty(arena);
    }
    return TR_OK;
}

static tr_status move_list(tr_task *task, void *context, size_t index)
{
    const splitting *job = context;
    uint32_t writer_count = job->spill->writer_count;
    uint32_t input = (uint32_t)(index / writer_count);
    uint32_t writer = (uint32_t)(index % writer_count);
    uint32_t member_count;
    const tr_part *members = tr_part_members(job->part, &member_count);
    tr_arena arena = tr_arena_make(task->budget);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = TR_OK;
    for (uint32_t m = 0; m < member_count && status == TR_OK; m++) {
        const tr_block_list *list = tr_part_list(job->spill, &members[m], input, writer);
        status = move_blocks(task, job, input, writer, list, &arena);
        tr_arena_release(&task->scratch, mark);
    }
    tr_arena_clear(&arena);
    return status;
}

static tr_status move_residents(tr_task *task, const splitting *job)
{
    const tr_part *part = job->part;
    uint16_t *routes = TR_SCRATCH(task, uint16_t, part->resident_count);
    TR_TRY(job->router->route(task, job->router, part->residents, part->resident_count, routes));
    for (uint32_t i = 0; i < part->resident_count; i++)
        part->children[routes[i]].resident_count++;
    char **next = TR_NEW(tr_spill_arena(task, job->spill), char *, part->resident_count);
    for (tr_part *child = part->children; child < part->children + part->child_count; child++) {
        child->residents = next;
        next += child->resident_count;
        child->resident_count = 0;
    }
    for (uint32_t i = 0; i < part->resident_count; i++) {
        tr_part *child = &part->children[routes[i]];
        child->residents[child->resident_count++] = part->residents[i];
    }
    return TR_OK;
}

static tr_status split(tr_task *task, const tr_refiner *refiner, tr_part *part)
{
    tr_spill *spill = refiner->spill;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_router *router;
    TR_TRY(refiner->make_router(task, refiner->context, part, &router));
    TR_TRY(tr_spill_make_parts(task, spill, router->part_count, &part->children));
    part->child_count = router->part_count;
    for (uint32_t i = 0; i < part->child_count; i++) {
        part->children[i].is_one_key = router->is_one_key[i];
        part->children[i].depth = part->depth + 1;
    }
    splitting job = {spill, part, router};
    if (part->resident_count > 0)
        TR_TRY(move_residents(task, &job));
    TR_TRY(tr_workers_run(task, (size_t)spill->input_count * spill->writer_count,
                          tr_part_bytes(spill, part), move_list, &job));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status refine_all(tr_task *task, const tr_refiner *refiner, tr_part *parts,
                            uint32_t count);

static tr_status refine_one(tr_task *task, void *context, size_t index)
{
    const refining *job = context;
    tr_part *part = job->parts[index];
    TR_TRY(split(task, job->refiner, part));
    return refine_all(task, job->refiner, part->children, part->child_count);
}

/* Threads share the lists of a part that is much of the work, and take other parts whole. */
static tr_status refine_all(tr_task *task, const tr_refiner *refiner, tr_part *parts,
                            uint32_t count)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    refining job = {refiner, TR_SCRATCH(task, tr_part *, count)};
    size_t large_count = 0;
    size_t total_bytes = 0;
    for (tr_part *part = parts; part < parts + count; part++) {
        if (!part->is_one_key && refiner->needs_split(task, refiner->context, part)) {
            job.parts[large_count++] = part;
            total_bytes += tr_part_bytes(refiner->spill, part);
        }
    }
    size_t left_count = 0;
    for (size_t i = 0; i < large_count; i++) {
        if (tr_part_bytes(refiner->spill, job.parts[i]) > total_bytes / 2 / tr_workers_count(task))
            TR_TRY(refine_one(task, &job, i));
        else
            job.parts[left_count++] = job.parts[i];
    }
    TR_TRY(tr_workers_run(task, left_count, total_bytes, refine_one, &job));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

/* Only counts while `out` has no items. */
static void list_leaves(const tr_spill *spill, const tr_part *parts, uint32_t count, tr_parts *out)
{
    for (const tr_part *part = parts; part < parts + count; part++) {
        if (part->children) {
            list_leaves(spill, part->children, part->child_count, out);
        } else if (part->resident_count > 0 || tr_part_bytes(spill, part) > 0) {
            if (out->items)
                out->items[out->count] = part;
            out->count++;
        }
    }
}

tr_status tr_parts_refine(tr_task *task, const tr_refiner *refiner, tr_part *parts, uint32_t count,
                          tr_parts *out)
{
    TR_TRY(refine_all(task, refiner, parts, count));
    tr_parts counted = {0};
    list_leaves(refiner->spill, parts, count, &counted);
    *out =
        (tr_parts){TR_NEW(tr_spill_arena(task, refiner->spill), const tr_part *, counted.count), 0};
    list_leaves(refiner->spill, parts, count, out);
    return TR_OK;
}

/* Sampling */

/* The block that has a row, from one that starts at `*first_row` on. */
static void find_block(tr_blocks *blocks, size_t *first_row, size_t row)
{
    for (; *first_row + blocks->items->row_count <= row; blocks->items++, blocks->count--)
        *first_row += blocks->items->row_count;
}

static tr_status sample_blocks(tr_task *task, const tr_spill *spill, const tr_part *part,
                               uint32_t input, tr_arena *arena, char **keys, uint32_t *count)
{
    const tr_layout *key = spill->shapes[input].key;
    size_t row_count = tr_part_total(spill, part, input).row_count;
    size_t most_bytes = tr_loadable_bytes(task, &spill->settings);
    tr_blocks blocks;
    TR_TRY(tr_part_blocks(task, spill, part, input, &blocks));
    size_t step_count = tr_min(blocks.count, SAMPLED_BLOCKS);
    size_t first_row = 0;
    for (size_t step = 0; step < step_count; step++) {
        find_block(&blocks, &first_row, (2 * step + 1) * row_count / (2 * step_count));
        tr_held_rows rows;
        TR_TRY(tr_spill_load(task, spill, input, (tr_blocks){blocks.items, 1}, arena, &rows));
        /* Long keys make for a smaller sample. */
        size_t wanted = most_bytes / step_count * rows.count / blocks.items->held_bytes + 1;
        wanted = tr_min(tr_min(wanted, SAMPLES_PER_BLOCK), rows.count);
        for (size_t i = 0; i < wanted; i++)
            TR_TRY(tr_key_copy(&task->scratch, key, rows.records[i * rows.count / wanted],
                               &keys[(*count)++]));
        tr_arena_empty(arena);
    }
    return TR_OK;
}

tr_status tr_part_sample(tr_task *task, const tr_spill *spill, const tr_part *part, uint32_t input,
                         char ***keys, uint32_t *count)
{
    *keys = TR_SCRATCH(task, char *, SAMPLED_BLOCKS *SAMPLES_PER_BLOCK);
    *count = 0;
    tr_arena arena = tr_arena_make(task->budget);
    tr_status status = sample_blocks(task, spill, part, input, &arena, *keys, count);
    tr_arena_clear(&arena);
    return status;
}

/* Routing by hash */

typedef struct hash_router {
    tr_router router;
    tr_key_table hot; /* each key is followed by the number of its part */
    uint32_t spread;
    uint64_t salt;
} hash_router;

TR_INLINE size_t *number_after_key(const tr_key_table *table, char *record)
{
    return (size_t *)(record + table->key->end);
}

static tr_status route_by_hash(tr_task *task, const tr_router *router, char *const *records,
                               uint32_t count, uint16_t *out)
{
    const hash_router *by_hash = (const hash_router *)router;
    const tr_key_table *hot = &by_hash->hot;
    tr_keys keys;
    char **found;
    TR_TRY(tr_keys_hash(task, hot->key, records, count, &keys));
    TR_TRY(tr_key_table_find(task, hot, false, keys, &found));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t fraction = tr_hash_mix(keys.hashes[i], by_hash->salt) >> 32;
        out[i] = (uint16_t)(found[i] ? *number_after_key(hot, found[i])
                                     : hot->count + (fraction * by_hash->spread >> 32));
    }
    return TR_OK;
}

/* Adds the commonest key of a sample, and any other that is much of it. */
static tr_status add_common_keys(tr_task *task, char **sample, uint32_t count, tr_key_table *hot)
{
    enum { COMMON_SHARE = 16 };
    tr_key_table counts;
    tr_keys keys;
    char **entries;
    TR_TRY(tr_key_table_init(&task->scratch, hot->key, hot->record_bytes, count, &counts));
    TR_TRY(tr_keys_hash(task, hot->key, sample, count, &keys));
    TR_TRY(tr_key_table_add(task, &counts, keys, &entries));
    char *commonest = NULL;
    for (uint32_t i = 0; i < count; i++) {
        size_t seen = ++*number_after_key(&counts, entries[i]);
        if (!commonest || seen > *number_after_key(&counts, commonest))
            commonest = entries[i];
    }
    uint32_t common_count = 0;
    for (size_t i = 0; i < counts.count; i++) {
        char *entry = counts.records[i];
        if (entry == commonest || *number_after_key(&counts, entry) > count / COMMON_SHARE + 1)
            sample[common_count++] = entry;
    }
    TR_TRY(tr_keys_hash(task, hot->key, sample, common_count, &keys));
    return tr_key_table_add(task, hot, keys, &entries);
}

tr_status tr_router_by_hash(tr_task *task, const tr_spill *spill, const tr_part *part,
                            uint32_t input, tr_keys hot, uint32_t spread, tr_router **out)
{
    const tr_layout *key = spill->shapes[input].key;
    hash_router *by_hash = TR_SCRATCH(task, hash_router, 1);
    *by_hash = (hash_router){.spread = spread, .salt = tr_hash_mix(0, part->depth + 1)};
    char **records;
    uint32_t count;
    TR_TRY(tr_key_table_init(&task->scratch, key, key->end + sizeof(size_t), 0, &by_hash->hot));
    TR_TRY(tr_key_table_add(task, &by_hash->hot, hot, &records));
    TR_TRY(tr_part_sample(task, spill, part, input, &records, &count));
    TR_TRY(add_common_keys(task, records, count, &by_hash->hot));

    uint32_t part_count = (uint32_t)by_hash->hot.count + spread;
    bool *is_one_key = TR_SCRATCH_ZEROED(task, bool, part_count);
    for (size_t i = 0; i < by_hash->hot.count; i++) {
        *number_after_key(&by_hash->hot, by_hash->hot.records[i]) = i;
        is_one_key[i] = true;
    }
    by_hash->router = (tr_router){route_by_hash, part_count, is_one_key};
    *out = &by_hash->router;
    return TR_OK;
}
