#include "exec/sorter.h"

#include "base/workers.h"
#include "data/sort.h"

/* Sorting in memory takes this much more for each row, if all land in one range. */
enum {
    SORTING_BYTES = 44,
    SPILLED_RANGES = 256,
    SAMPLES_PER_RANGE = 8,
    MOST_SCATTERED_ROWS = 1 << 17
};

struct tr_sorter_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_key_chunk *chunks; /* the latest first */
    size_t chunk_count;
    size_t row_count;
};

typedef struct range_router {
    tr_router router;
    tr_splitters splitters;
} range_router;

void tr_sorter_init(tr_task *task, tr_pool *pool, tr_sorter_setup setup, tr_sorter *sorter)
{
    uint32_t width = setup.types.count;
    const tr_type *key_type = tr_type_of(TR_BYTEARRAY);
    *sorter = (tr_sorter){
        .key = tr_layout_make(pool, TR_LAYOUT_KEYS_WITHOUT_NULLS, (tr_types){&key_type, 1}, 0),
        .columns = TR_POOL_NEW(pool, tr_record_column, width + 1),
        .column_count = width + 1,
        .held = TR_POOL_NEW(pool, uint32_t, width),
        .batch_rows = setup.batch_rows,
        .pieces = tr_buffer_make(task->budget),
        .workers = TR_PER_WORKER(task, pool, tr_sorter_worker),
        .worker_count = tr_workers_count(task),
    };
    /* Keys are placed without the layout, which thus never sees what they hold. */
    sorter->key.fields->has_non_ascii = true;
    tr_types held = {0};
    for (uint32_t i = 0; i < width; i++) {
        bool is_used = !setup.uses || setup.uses[i];
        sorter->columns[i] =
            (tr_record_column){is_used ? &sorter->values : NULL, held.count, setup.types.items[i]};
        if (is_used) {
            sorter->held[held.count] = i;
            TR_APPEND(pool, &held, setup.types.items[i]);
        }
    }
    sorter->columns[width] = (tr_record_column){&sorter->key, 0, key_type};
    sorter->values = tr_layout_make(pool, TR_LAYOUT_VALUES, held, sizeof(tr_str));
    for (uint32_t i = 0; i < sorter->worker_count; i++)
        sorter->workers[i].arena = tr_arena_make(task->budget);
    tr_spill_init(task, pool, setup.spill, &(tr_record_shape){&sorter->key, &sorter->values}, 1,
                  &sorter->spill);
}

void tr_sorter_clear(tr_sorter *sorter)
{
    for (uint32_t i = 0; i < sorter->worker_count; i++)
        tr_arena_clear(&sorter->workers[i].arena);
    tr_buffer_clear(&sorter->pieces);
    tr_spill_clear(&sorter->spill);
}

/* In the order in which each worker got them. */
static tr_status list_chunks(tr_task *task, const tr_sorter_worker *workers, uint32_t worker_count,
                             tr_key_chunk **out, size_t *count)
{
    *count = 0;
    for (uint32_t i = 0; i < worker_count; i++)
        *count += workers[i].chunk_count;
    tr_key_chunk *end = TR_SCRATCH(task, tr_key_chunk, *count) + *count;
    for (uint32_t i = 0; i < worker_count; i++) {
        for (const tr_key_chunk *chunk = workers[i].chunks; chunk; chunk = chunk->earlier)
            *--end = *chunk;
    }
    *out = end;
    return TR_OK;
}

/* Spilling */

static void mark_splitter_parts(tr_part *parts, uint32_t count)
{
    for (uint32_t i = 1; i < count; i += 2)
        parts[i].is_one_key = true;
}

/* The splitters know only the rows so far. If later ones differ, their part is split again. */
static tr_status start_spill(tr_task *task, tr_sorter *sorter, const tr_key_chunk *chunks,
                             size_t chunk_count)
{
    tr_spill *spill = &sorter->spill;
    size_t sample_count = (size_t)SPILLED_RANGES * SAMPLES_PER_RANGE;
    const tr_str **sample;
    tr_part *parts;
    TR_TRY(tr_key_chunks_sample(task, chunks, chunk_count, sample_count, &sample));
    size_t most_ranges = tr_loadable_bytes(task, &spill->settings) / 4 / (sample[0]->length + 1);
    size_t range_count = tr_min(tr_next_power_of_two(tr_max(most_ranges, 2)), SPILLED_RANGES);
    TR_TRY(tr_splitters_make(task, tr_spill_arena(task, spill), sample, sample_count, range_count,
                             &sorter->splitters));
    spill->part_count = (uint32_t)(2 * range_count - 1);
    TR_TRY(tr_spill_make_parts(task, spill, spill->part_count, &parts));
    mark_splitter_parts(parts, spill->part_count);
    spill->parts = parts;
    return TR_OK;
}

static tr_status scatter_chunks(tr_task *task, tr_sorter *sorter, uint32_t writer,
                                const tr_key_chunk *chunks, size_t chunk_count, uint32_t row_count)
{
    tr_spill *spill = &sorter->spill;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_held_rows rows = {.records = TR_SCRATCH(task, char *, row_count)};
    rows.morsels = TR_SCRATCH(task, int64_t, row_count);
    uint16_t *routes = TR_SCRATCH(task, uint16_t, row_count);
    for (const tr_key_chunk *chunk = chunks; chunk < chunks + chunk_count; chunk++) {
        tr_splitters_route(&sorter->splitters, chunk->keys, chunk->count, routes + rows.count);
        for (uint32_t i = 0; i < chunk->count; i++, rows.count++) {
            rows.records[rows.count] = (char *)chunk->keys[i];
            rows.morsels[rows.count] = (int64_t)chunk->morsel;
        }
    }
    TR_TRY(tr_spill_scatter(task, spill, 0, writer, rows, routes, spill->parts, spill->part_count));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status spill_writer(tr_task *task, void *context, size_t writer)
{
    tr_sorter *sorter = context;
    tr_sorter_worker *own = &sorter->workers[writer];
    tr_key_chunk *chunks;
    size_t count;
    TR_TRY(list_chunks(task, own, 1, &chunks, &count));
    pthread_mutex_lock(&sorter->spill.lock);
    tr_status status =
        sorter->spill.parts || count == 0 ? TR_OK : start_spill(task, sorter, chunks, count);
    pthread_mutex_unlock(&sorter->spill.lock);
    TR_TRY(status);
    size_t most_rows =
        tr_min(MOST_SCATTERED_ROWS, task->budget->limit_bytes / 512 / sorter->worker_count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t row_count = 0;
        do
            row_count += chunks[end++].count;
        while (end < count && row_count < most_rows);
        TR_TRY(
            scatter_chunks(task, sorter, (uint32_t)writer, chunks + first, end - first, row_count));
    }
    tr_arena_clear(&own->arena);
    *own = (tr_sorter_worker){.arena = own->arena};
    return TR_OK;
}

static bool is_too_large(const tr_task *task, void *context, const tr_part *part)
{
    const tr_spill *spill = &((tr_sorter *)context)->spill;
    return tr_part_bytes(spill, part) > tr_loadable_bytes(task, &spill->settings);
}

static tr_status route_by_range(tr_task *task, const tr_router *router, char *const *records,
                                uint32_t count, uint16_t *out)
{
    (void)task;
    tr_splitters_route(&((const range_router *)router)->splitters, (const tr_str *const *)records,
                       count, out);
    return TR_OK;
}

static tr_status make_range_router(tr_task *task, void *context, const tr_part *part,
                                   tr_router **out)
{
    const tr_spill *spill = &((tr_sorter *)context)->spill;
    size_t range_count = tr_next_power_of_two(
        tr_split_count(tr_part_bytes(spill, part), tr_loadable_bytes(task, &spill->settings)));
    uint32_t part_count = (uint32_t)(2 * range_count - 1);
    range_router *by_range = TR_SCRATCH(task, range_router, 1);
    by_range->router = (tr_router){route_by_range, part_count, TR_SCRATCH(task, bool, part_count)};
    for (uint32_t i = 0; i < part_count; i++)
        by_range->router.is_one_key[i] = i % 2;
    char **sample;
    uint32_t sample_count;
    TR_TRY(tr_part_sample(task, spill, part, 0, &sample, &sample_count));
    *out = &by_range->router;
    return tr_splitters_make(task, &task->scratch, (const tr_str **)sample, sample_count,
                             range_count, &by_range->splitters);
}

/* A part of one key is in order already, and so can be cut anywhere. */
static tr_status add_pieces(tr_task *task, tr_sorter *sorter, const tr_part *part)
{
    tr_spill *spill = &sorter->spill;
    size_t piece_bytes = tr_min(tr_loadable_bytes(task, &spill->settings), 4 * TR_MIB);
    tr_kept_blocks piece = tr_part_keep(spill, part, 0);
    if (!part->is_one_key || tr_part_bytes(spill, part) <= piece_bytes)
        return tr_buffer_append(&sorter->pieces, &piece, sizeof piece);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_blocks blocks;
    TR_TRY(tr_part_blocks(task, spill, part, 0, &blocks));
    while (blocks.count > 0) {
        TR_TRY(tr_blocks_keep(task, spill, tr_blocks_take(&blocks, piece_bytes), &piece));
        TR_TRY(tr_buffer_append(&sorter->pieces, &piece, sizeof piece));
    }
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status finish_on_disk(tr_task *task, tr_sorter *sorter)
{
    tr_spill *spill = &sorter->spill;
    tr_refiner refiner = {spill, sorter, is_too_large, make_range_router};
    tr_parts parts;
    TR_TRY(tr_workers_run(task, sorter->worker_count, sorter->bytes, spill_writer, sorter));
    TR_TRY(tr_parts_refine(task, &refiner, spill->parts, spill->part_count, &parts));
    for (size_t i = 0; i < parts.count; i++)
        TR_TRY(add_pieces(task, sorter, parts.items[i]));
    sorter->piece_count = sorter->pieces.length / sizeof(tr_kept_blocks);
    sorter->row_count = tr_spill_total(spill, 0).row_count;
    sorter->bytes = tr_spill_total(spill, 0).held_bytes;
    return TR_OK;
}

/* Adding */

/* A long key's bytes follow its record, so that they come into the cache with it. */
static tr_status place_records(tr_arena *arena, size_t record_bytes, const tr_str *keys,
                               uint32_t count, char **records)
{
    for (uint32_t i = 0; i < count; i++) {
        tr_str key = keys ? keys[i] : (tr_str){0};
        char *record =
            TR_NEW(arena, char, record_bytes + (tr_str_is_inline(&key) ? 0 : key.length));
        if (!tr_str_is_inline(&key)) {
            tr_copy_padded(key.pointer, key.length, record + record_bytes);
            key.pointer = record + record_bytes;
        }
        *(tr_str *)record = key;
        records[i] = record;
    }
    return TR_OK;
}

tr_status tr_sorter_add(tr_task *task, tr_sorter *sorter, const tr_str *keys, tr_batch *batch)
{
    uint32_t count = batch->row_count;
    if (count == 0)
        return TR_OK;
    const tr_vec **values = TR_SCRATCH(task, const tr_vec *, sorter->values.field_count);
    for (uint32_t i = 0; i < sorter->values.field_count; i++)
        TR_TRY(tr_batch_column(task, batch, sorter->held[i], &values[i]));
    tr_sorter_worker *own = &sorter->workers[task->worker];
    tr_key_chunk *chunk = TR_NEW(&own->arena, tr_key_chunk, 1);
    char **records = TR_NEW(&own->arena, char *, count);
    TR_TRY(place_records(&own->arena, sorter->values.end, keys, count, records));
    TR_TRY(tr_layout_write(task, &sorter->values, values, records, count, &own->arena));
    *chunk = (tr_key_chunk){own->chunks, task->morsel, own->chunk_count++, (const tr_str **)records,
                            count};
    own->chunks = chunk;
    own->row_count += count;
    return tr_spill_is_due(task, &sorter->spill, own->arena.held_bytes)
               ? spill_writer(task, sorter, task->worker)
               : TR_OK;
}

static tr_status finish_in_memory(tr_task *task, tr_sorter *sorter)
{
    tr_key_chunk *chunks;
    size_t count;
    TR_TRY(list_chunks(task, sorter->workers, sorter->worker_count, &chunks, &count));
    TR_TRY(tr_ranges_make(task, &sorter->workers[0].arena, chunks, count, &sorter->ranges));
    sorter->piece_count = sorter->ranges.count;
    return TR_OK;
}

tr_status tr_sorter_finish(tr_task *task, tr_sorter *sorter)
{
    assert(sorter->worker_count > 0);
    for (uint32_t i = 0; i < sorter->worker_count; i++) {
        sorter->row_count += sorter->workers[i].row_count;
        sorter->bytes += sorter->workers[i].arena.held_bytes;
    }
    bool is_short = sorter->row_count > 0 && tr_must_spill(task, &sorter->spill.settings,
                                                           sorter->bytes / sorter->worker_count,
                                                           sorter->row_count * SORTING_BYTES);
    TR_TRY(sorter->spill.parts || is_short ? finish_on_disk(task, sorter)
                                           : finish_in_memory(task, sorter));
    sorter->batch_rows =
        tr_rows_that_fit(task, sorter->batch_rows, sorter->bytes, sorter->row_count);
    return TR_OK;
}

/* Reading */

static tr_status sort_and_send(tr_task *task, const tr_sorter *sorter, char **records, size_t count,
                               tr_batch_sink sink)
{
    TR_TRY(tr_sort_keys(task, (const tr_str **)records, count, 0));
    return tr_records_send(task, sorter->columns, sorter->column_count, records, count,
                           sorter->batch_rows, sink);
}

tr_status tr_sorter_read(tr_task *task, const tr_sorter *sorter, size_t piece, tr_batch_sink sink)
{
    if (!sorter->spill.parts) {
        const size_t *starts = sorter->ranges.starts + piece;
        return sort_and_send(task, sorter, (char **)sorter->ranges.keys + starts[0],
                             starts[1] - starts[0], sink);
    }
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_blocks blocks;
    TR_TRY(tr_blocks_recall(task, &sorter->spill, 0,
                            ((tr_kept_blocks *)sorter->pieces.bytes)[piece], &blocks));
    tr_arena arena = tr_arena_make(task->budget);
    tr_held_rows rows;
    tr_status status = tr_spill_load(task, &sorter->spill, 0, blocks, &arena, &rows);
    if (status == TR_OK)
        status = sort_and_send(task, sorter, rows.records, rows.count, sink);
    tr_arena_clear(&arena);
    tr_arena_release(&task->scratch, mark);
    return status;
}
