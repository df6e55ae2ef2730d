#include "exec/spilled_join.h"

#include "exec/parts.h"

/* The blocks of each side that one morsel joins. */
typedef struct pairing {
    tr_kept_blocks sides[2];
} pairing;

typedef struct finishing {
    const tr_joiner *joiner;
    tr_spill *spill;
    tr_skew_plan *plan;
    size_t loadable_bytes;
    tr_buffer pairings;
} finishing;

/* Splitting */

static size_t held_bytes(const finishing *job, const tr_part *part)
{
    return tr_part_total(job->spill, part, job->joiner->build_side).held_bytes;
}

static bool is_first_part_of(const finishing *job, const tr_hot_key *hot, const tr_part *part)
{
    return part == &job->spill->parts[tr_partition_of(hot->hash)];
}

static bool needs_split(const tr_task *task, void *context, const tr_part *part)
{
    (void)task;
    const finishing *job = context;
    for (uint32_t i = 0; i < job->plan->key_count; i++) {
        if (is_first_part_of(job, &job->plan->keys[i], part))
            return true;
    }
    return held_bytes(job, part) > job->loadable_bytes;
}

/* A part's hot keys get its first children, in the order of the plan. */
static tr_status make_router(tr_task *task, void *context, const tr_part *part, tr_router **out)
{
    const finishing *job = context;
    char **records = TR_SCRATCH(task, char *, job->plan->key_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->plan->key_count; i++) {
        if (is_first_part_of(job, &job->plan->keys[i], part))
            records[count++] = job->plan->keys[i].key;
    }
    tr_keys hot;
    TR_TRY(tr_keys_hash(task, &job->joiner->key, records, count, &hot));
    return tr_router_by_hash(task, job->spill, part, job->joiner->build_side, hot,
                             tr_split_count(held_bytes(job, part), job->loadable_bytes), out);
}

/* Making morsels */

static size_t row_count_of(tr_blocks blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks.count; i++)
        count += blocks.items[i].row_count;
    return count;
}

static tr_status add_pairing(finishing *job, pairing pair)
{
    const tr_lone_rows *lone = job->joiner->node->join.lone_rows;
    bool has[2] = {pair.sides[0].count > 0, pair.sides[1].count > 0};
    bool gives_rows = (has[0] && has[1]) || (has[0] && lone[0] == TR_LONE_UNMATCHED) ||
                      (has[1] && lone[1] == TR_LONE_UNMATCHED);
    return gives_rows ? tr_buffer_append(&job->pairings, &pair, sizeof pair) : TR_OK;
}

/* Adds a morsel for each piece of one key's held side that fits in memory. */
static tr_status add_pieces(tr_task *task, finishing *job, const tr_blocks sides[2])
{
    uint32_t build_side = job->joiner->build_side;
    tr_blocks left = sides[build_side];
    pairing pair;
    TR_TRY(tr_blocks_keep(task, job->spill, sides[1 - build_side], &pair.sides[1 - build_side]));
    do {
        tr_blocks piece = tr_blocks_take(&left, job->loadable_bytes);
        TR_TRY(tr_blocks_keep(task, job->spill, piece, &pair.sides[build_side]));
        TR_TRY(add_pairing(job, pair));
    } while (left.count > 0);
    return TR_OK;
}

/* Deals a part of one key out over a range of the plan's partitions. */
static tr_status spread_key(tr_task *task, finishing *job, const tr_part *part,
                            const tr_hot_key *range)
{
    tr_skew_plan *plan = job->plan;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_blocks sides[2];
    for (uint32_t side = 0; side < 2; side++) {
        TR_TRY(tr_part_blocks(task, job->spill, part, side, &sides[side]));
        /* A side that only tells whether the key is there need not be read further. */
        if (!tr_node_gives_side(job->joiner->node, side))
            sides[side].count = tr_min(sides[side].count, 1);
    }
    tr_blocks left = sides[range->spread_side];
    tr_blocks *slice = &sides[range->spread_side];
    size_t row_count = row_count_of(left);
    size_t copied_count = row_count_of(sides[1 - range->spread_side]);
    for (size_t i = 0, done = 0; i < range->partition_count; i++) {
        *slice = (tr_blocks){left.items, 0};
        size_t wanted = row_count * (i + 1) / range->partition_count;
        while (slice->count < left.count && done + left.items[slice->count].row_count / 2 < wanted)
            done += left.items[slice->count++].row_count;
        left = (tr_blocks){left.items + slice->count, left.count - slice->count};
        /* With an empty slice, the other side's rows would seem to have no partner. */
        if (slice->count == 0 && (row_count > 0 || i > 0))
            continue;
        plan->partition_rows[(range->first_partition + i) % plan->partition_count] +=
            row_count_of(*slice) + copied_count;
        TR_TRY(add_pieces(task, job, sides));
    }
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status add_cold_part(tr_task *task, finishing *job, const tr_part *part)
{
    size_t *rows = job->plan->partition_rows;
    uint32_t emptiest = 0;
    for (uint32_t i = 1; i < job->plan->partition_count; i++) {
        if (rows[i] < rows[emptiest])
            emptiest = i;
    }
    if (held_bytes(job, part) > job->loadable_bytes)
        return spread_key(task, job, part,
                          &(tr_hot_key){.first_partition = emptiest, .partition_count = 1});
    pairing pair;
    for (uint32_t side = 0; side < 2; side++) {
        rows[emptiest] += tr_part_total(job->spill, part, side).row_count;
        pair.sides[side] = tr_part_keep(job->spill, part, side);
    }
    return add_pairing(job, pair);
}

static tr_status make_pairings(tr_task *task, finishing *job, tr_parts parts)
{
    tr_skew_plan *plan = job->plan;
    plan->partition_rows = TR_SCRATCH_ZEROED(task, size_t, plan->partition_count);
    uint32_t hot_counts[TR_PARTITION_COUNT] = {0};
    for (const tr_hot_key *hot = plan->keys; hot < plan->keys + plan->key_count; hot++) {
        size_t index = tr_partition_of(hot->hash);
        tr_part *part = &job->spill->parts[index];
        if (part->children)
            part = &part->children[hot_counts[index]++];
        part->is_done = true;
        TR_TRY(spread_key(task, job, part, hot));
    }
    for (size_t i = 0; i < parts.count; i++) {
        if (!parts.items[i]->is_done)
            TR_TRY(add_cold_part(task, job, parts.items[i]));
    }
    return TR_OK;
}

/* Joining */

typedef struct probing {
    const tr_joiner *joiner;
    const tr_join_table *table;
} probing;

static tr_status probe_rows(tr_task *task, void *context, tr_held_rows rows)
{
    const probing *job = context;
    const tr_joiner *joiner = job->joiner;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t first = 0; first < rows.count; first += joiner->batch_rows) {
        uint32_t count = (uint32_t)tr_min(joiner->batch_rows, rows.count - first);
        tr_keys keys;
        tr_batch *batch;
        tr_join_matches matches;
        TR_TRY(tr_keys_hash(task, &joiner->key, rows.records + first, count, &keys));
        TR_TRY(tr_batch_of_records(task, joiner->streamed.columns, joiner->streamed.column_count,
                                   keys.records, count, &batch));
        TR_TRY(tr_join_match(task, joiner, job->table, keys, NULL, &matches));
        TR_TRY(tr_join_send(task, joiner, batch, matches));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

static tr_status join_pairing(tr_task *task, const finishing *job, const pairing *pair,
                              tr_arena *arena)
{
    const tr_joiner *joiner = job->joiner;
    uint32_t build_side = joiner->build_side;
    tr_blocks sides[2];
    for (uint32_t side = 0; side < 2; side++)
        TR_TRY(tr_blocks_recall(task, job->spill, side, pair->sides[side], &sides[side]));
    tr_held_rows held;
    TR_TRY(tr_spill_load(task, job->spill, build_side, sides[build_side], arena, &held));
    tr_join_table table = {.tables = &(tr_key_table){0}};
    tr_arena_mark empty = tr_arena_here(arena);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status =
        tr_join_table_build(task, joiner, &table, 0, held.records, held.count, arena);
    if (status == TR_STOPPED) {
        tr_arena_release(arena, empty);
        status = tr_join_table_build(task, joiner, &table, 0, held.records, held.count, arena);
    }
    TR_TRY(status);
    tr_arena_release(&task->scratch, mark);
    TR_TRY(tr_spill_stream(task, job->spill, 1 - build_side, sides[1 - build_side], probe_rows,
                           &(probing){joiner, &table}));
    if (joiner->lone_held == TR_LONE_NONE)
        return TR_OK;
    return tr_join_send_lone(task, joiner, &table, 0, held.records, held.count);
}

static tr_status join_morsel(tr_task *task, void *context, size_t index)
{
    const finishing *job = context;
    tr_arena arena = tr_arena_make(task->budget);
    tr_status status =
        join_pairing(task, job, (const pairing *)job->pairings.bytes + index, &arena);
    tr_arena_clear(&arena);
    return status;
}

tr_status tr_join_spilled(tr_task *task, tr_op *op, const tr_joiner *joiner, tr_spill *spill,
                          tr_skew_plan *plan)
{
    finishing job = {joiner, spill, plan, tr_loadable_bytes(task, &spill->settings),
                     tr_buffer_make(task->budget)};
    tr_refiner refiner = {spill, &job, needs_split, make_router};
    tr_parts parts;
    TR_TRY(tr_parts_refine(task, &refiner, spill->parts, spill->part_count, &parts));
    tr_status status = make_pairings(task, &job, parts);
    if (status == TR_OK)
        status = tr_emit_morsels_with(task, op, job.pairings.length / sizeof(pairing), SIZE_MAX,
                                      join_morsel, &job);
    tr_buffer_clear(&job.pairings);
    return status;
}
