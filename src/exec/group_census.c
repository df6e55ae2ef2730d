#include "exec/group_census.h"

typedef struct note {
    size_t bytes;
    size_t route;
} note;

typedef struct census_router {
    tr_router router;
    const tr_group_census *census;
} census_router;

TR_INLINE note *note_of(const tr_group_census *census, char *group)
{
    return (note *)(group + census->shape->record_bytes);
}

tr_group_census tr_group_census_make(const tr_task *task, const tr_group_shape *shape,
                                     tr_spill *spill)
{
    return (tr_group_census){shape, spill, PTHREAD_MUTEX_INITIALIZER,
                             .arena = tr_arena_make(task->budget)};
}

void tr_group_census_clear(tr_group_census *census)
{
    tr_arena_clear(&census->arena);
}

/* The caller has the lock. Very long keys may also be too many. */
static tr_status check_count(const tr_task *task, tr_group_census *census)
{
    size_t limit = task->budget->limit_bytes;
    census->has_too_many |= census->table.count > TR_SMALL_RESULT_ROWS ||
                            (census->arena.held_bytes > limit / 16 &&
                             tr_budget_live_bytes(task->budget) > limit / 8 * 5);
    return census->has_too_many ? TR_STOPPED : TR_OK;
}

static tr_status count_block(tr_task *task, tr_group_census *census, uint32_t input,
                             const tr_spilled_block *block)
{
    tr_keys keys;
    char **groups;
    TR_TRY(tr_spill_load_keys(task, census->spill, input, block, &keys));
    pthread_mutex_lock(&census->lock);
    tr_status status = tr_key_table_add(task, &census->table, keys, &groups);
    for (uint32_t i = 0; status == TR_OK && i < keys.count; i++)
        note_of(census, groups[i])->bytes += block->held_bytes / block->row_count;
    if (status == TR_OK)
        status = check_count(task, census);
    pthread_mutex_unlock(&census->lock);
    return status;
}

static tr_status count_part(tr_task *task, void *context, size_t index)
{
    tr_group_census *census = context;
    const tr_part *part = &census->spill->parts[index];
    pthread_mutex_lock(&census->lock);
    tr_status status =
        tr_groups_merge(task, census->shape, part->residents, part->resident_count, &census->table);
    if (status == TR_OK)
        status = check_count(task, census);
    pthread_mutex_unlock(&census->lock);
    TR_TRY(status);
    for (uint32_t input = 0; input < census->spill->input_count; input++) {
        tr_blocks blocks;
        TR_TRY(tr_part_blocks(task, census->spill, part, input, &blocks));
        tr_arena_mark mark = tr_arena_here(&task->scratch);
        for (size_t i = 0; i < blocks.count; i++) {
            TR_TRY(count_block(task, census, input, &blocks.items[i]));
            tr_arena_release(&task->scratch, mark);
        }
    }
    return TR_OK;
}

tr_status tr_group_census_take(tr_task *task, tr_group_census *census, tr_part **out)
{
    tr_spill *spill = census->spill;
    const tr_group_shape *shape = census->shape;
    *out = NULL;
    TR_TRY(tr_key_table_init(&census->arena, &shape->key, shape->record_bytes + sizeof(note), 0,
                             &census->table));
    TR_TRY(tr_workers_run(task, spill->part_count, SIZE_MAX, count_part, census));
    if (census->has_too_many) {
        tr_arena_clear(&census->arena);
        return TR_OK;
    }
    tr_part *all;
    char *const *sorted;
    TR_TRY(tr_spill_make_parts(task, spill, 1, &all));
    all->resident_count = (uint32_t)census->table.count;
    TR_TRY(tr_groups_sort(task, shape, census->table.records, all->resident_count, &sorted));
    all->residents = (char **)sorted;
    all->members = spill->parts;
    all->member_count = spill->part_count;
    for (uint32_t p = 0; p < spill->part_count; p++) {
        for (size_t i = 0; i < (size_t)spill->input_count * spill->writer_count; i++)
            tr_block_list_add_counts(&all->lists[i], &spill->parts[p].lists[i]);
    }
    *out = all;
    return TR_OK;
}

static tr_status route_by_note(tr_task *task, const tr_router *router, char *const *records,
                               uint32_t count, uint16_t *out)
{
    const tr_group_census *census = ((const census_router *)router)->census;
    tr_keys keys;
    char **groups;
    TR_TRY(tr_keys_hash(task, &census->shape->key, records, count, &keys));
    TR_TRY(tr_key_table_find(task, &census->table, false, keys, &groups));
    for (uint32_t i = 0; i < count; i++)
        out[i] = (uint16_t)note_of(census, groups[i])->route;
    return TR_OK;
}

tr_status tr_group_census_router(tr_task *task, const tr_group_census *census, const tr_part *part,
                                 uint32_t count, tr_router **out)
{
    size_t total = 0;
    for (uint32_t i = 0; i < part->resident_count; i++)
        total += note_of(census, part->residents[i])->bytes + 1;
    /* Two neighbouring runs together pass the share, which bounds their number. */
    size_t share = total / count + 1;
    bool *is_one_key = TR_SCRATCH(task, bool, 2 * count + 1);
    uint32_t run_count = 0;
    for (size_t i = 0, bytes = 0; i < part->resident_count; i++) {
        note *own = note_of(census, part->residents[i]);
        bool starts_run = i == 0 || bytes + own->bytes + 1 > share;
        run_count += starts_run;
        bytes = (starts_run ? 0 : bytes) + own->bytes + 1;
        own->route = run_count - 1;
        is_one_key[own->route] = starts_run;
    }
    census_router *by_note = TR_SCRATCH(task, census_router, 1);
    *by_note = (census_router){{route_by_note, run_count, is_one_key}, census};
    *out = &by_note->router;
    return TR_OK;
}
