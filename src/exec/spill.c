#include "exec/spill.h"

#include <stdlib.h>

#include "base/workers.h"
#include "fs/temp_file.h"

enum { MOST_BLOCK_ROWS = 1024 };
#define MOST_BLOCK_BYTES (256 * TR_KIB)
#define MOST_STREAMED_BYTES (512 * TR_KIB)
#define WRITE_BYTES (128 * TR_KIB)
#define MOST_BYTES_ONCE_SPILLED (12 * TR_MIB)

struct tr_spill_worker {
    _Alignas(TR_CACHE_LINE_BYTES) tr_temp_file file;
    tr_buffer unwritten;
    tr_arena arena;
};

/* Nested values go as they are held: packed. The morsel is the last column. */
static tr_block_source source_of(tr_pool *pool, tr_record_shape shape)
{
    tr_types types = {0};
    for (uint32_t i = 0; i < shape.key->field_count; i++)
        TR_APPEND(pool, &types, shape.key->fields[i].type);
    for (uint32_t i = 0; i < shape.values->field_count; i++)
        TR_APPEND(pool, &types, tr_layout_held_type(shape.values, i));
    TR_APPEND(pool, &types, tr_type_of(TR_LONG));
    return (tr_block_source){"spilled data", types.items, types.count, TR_BLOCK_PRIVATE};
}

void tr_spill_init(tr_task *task, tr_pool *pool, tr_spill_settings settings,
                   const tr_record_shape *shapes, uint32_t input_count, tr_spill *out)
{
    *out = (tr_spill){
        .settings = settings,
        .shapes = tr_pool_copy(pool, shapes, input_count * sizeof *shapes),
        .sources = TR_POOL_NEW(pool, tr_block_source, input_count),
        .input_count = input_count,
        .writer_count = tr_workers_count(task),
        .workers = TR_PER_WORKER(task, pool, tr_spill_worker),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (uint32_t i = 0; i < input_count; i++)
        out->sources[i] = source_of(pool, shapes[i]);
    for (uint32_t i = 0; i < out->writer_count; i++)
        out->workers[i] =
            (tr_spill_worker){tr_temp_file_make(settings.folder), tr_buffer_make(task->budget),
                              tr_arena_make(task->budget)};
}

void tr_spill_clear(tr_spill *spill)
{
    for (uint32_t i = 0; i < spill->writer_count; i++) {
        tr_temp_file_close(&spill->workers[i].file);
        tr_buffer_clear(&spill->workers[i].unwritten);
        tr_arena_clear(&spill->workers[i].arena);
    }
    spill->parts = NULL;
}

bool tr_spill_is_due(const tr_task *task, const tr_spill *spill, size_t own_bytes)
{
    return (own_bytes > MOST_BYTES_ONCE_SPILLED && spill->parts) ||
           tr_must_spill(task, &spill->settings, own_bytes, 0);
}

tr_arena *tr_spill_arena(const tr_task *task, tr_spill *spill)
{
    return &spill->workers[task->worker].arena;
}

tr_status tr_spill_make_parts(tr_task *task, tr_spill *spill, uint32_t count, tr_part **out)
{
    tr_arena *arena = tr_spill_arena(task, spill);
    size_t list_count = (size_t)spill->input_count * spill->writer_count;
    tr_block_list *lists = TR_NEW_ZEROED(arena, tr_block_list, list_count * count);
    tr_part *parts = TR_NEW(arena, tr_part, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (tr_part){.lists = lists + i * list_count};
    *out = parts;
    return TR_OK;
}

tr_block_list tr_part_total(const tr_spill *spill, const tr_part *part, uint32_t input)
{
    tr_block_list total = {0};
    for (uint32_t writer = 0; writer < spill->writer_count; writer++) {
        total.row_count += tr_part_list(spill, part, input, writer)->row_count;
        total.held_bytes += tr_part_list(spill, part, input, writer)->held_bytes;
    }
    return total;
}

tr_block_list tr_spill_total(const tr_spill *spill, uint32_t input)
{
    tr_block_list total = {0};
    for (uint32_t p = 0; p < spill->part_count; p++) {
        tr_block_list own = tr_part_total(spill, &spill->parts[p], input);
        total.row_count += own.row_count;
        total.held_bytes += own.held_bytes;
    }
    return total;
}

/* Writing */

static tr_status flush(tr_task *task, tr_spill *spill)
{
    tr_spill_worker *own = &spill->workers[task->worker];
    size_t length = own->unwritten.length;
    own->unwritten.length = 0;
    return length ? tr_temp_file_append(task, &own->file, own->unwritten.bytes, length) : TR_OK;
}

/* How many of the first rows make a block, and their size. Also brings them into the cache. */
static uint32_t measure_block(tr_record_shape shape, tr_held_rows rows, size_t most_bytes,
                              bool is_one_morsel, size_t *bytes)
{
    enum { LEAD_ROWS = 16 };
    uint32_t count = 0;
    *bytes = 0;
    do {
        const char *ahead = rows.records[tr_min(count + LEAD_ROWS, rows.count - 1)];
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + shape.values->end - 1);
        *bytes += tr_record_bytes(shape.key, shape.values, rows.records[count++]);
    } while (count < tr_min(rows.count, MOST_BLOCK_ROWS) && *bytes < most_bytes &&
             (!is_one_morsel || rows.morsels[count] == rows.morsels[0]));
    return count;
}

static tr_status encode_block(tr_task *task, tr_spill *spill, uint32_t input, tr_held_rows rows)
{
    tr_record_shape shape = spill->shapes[input];
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, spill->sources[input].column_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < shape.key->field_count; i++)
        TR_TRY(tr_layout_read(task, shape.key, i, rows.records, rows.count, &columns[count++]));
    for (uint32_t i = 0; i < shape.values->field_count; i++)
        TR_TRY(tr_layout_read_held(task, shape.values, i, rows.records, rows.count,
                                   &columns[count++]));
    tr_vec morsels = {.type = tr_type_of(TR_LONG), .count = rows.count, .longs = rows.morsels};
    columns[count++] = &morsels;
    TR_TRY(tr_block_encode(task, columns, count, rows.count, TR_BLOCK_PRIVATE,
                           spill->settings.codec, &spill->workers[task->worker].unwritten));
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

static tr_status add_rows(tr_task *task, tr_spill *spill, uint32_t input, uint32_t writer,
                          tr_held_rows rows, const tr_part *part)
{
    tr_spill_worker *own = &spill->workers[task->worker];
    tr_block_list *list = tr_part_list(spill, part, input, writer);
    size_t most_bytes = tr_min(MOST_BLOCK_BYTES, tr_loadable_bytes(task, &spill->settings) / 8);
    while (rows.count > 0) {
        tr_spilled_block *block = TR_NEW(&own->arena, tr_spilled_block, 1);
        size_t start = own->unwritten.length;
        *block = (tr_spilled_block){
            .offset = own->file.bytes + start, .morsel = rows.morsels[0], .file = task->worker};
        uint32_t count = block->row_count = measure_block(spill->shapes[input], rows, most_bytes,
                                                          part->is_one_key, &block->held_bytes);
        TR_TRY(encode_block(task, spill, input, (tr_held_rows){rows.records, rows.morsels, count}));
        block->bytes = own->unwritten.length - start;
        *(list->last ? &list->last->next : &list->first) = block;
        list->last = block;
        list->row_count += count;
        list->held_bytes += block->held_bytes;
        rows = (tr_held_rows){rows.records + count, rows.morsels + count, rows.count - count};
        if (own->unwritten.length >= WRITE_BYTES)
            TR_TRY(flush(task, spill));
    }
    return TR_OK;
}

tr_status tr_spill_scatter(tr_task *task, tr_spill *spill, uint32_t input, uint32_t writer,
                           tr_held_rows rows, const uint16_t *routes, tr_part *parts,
                           uint32_t part_count)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    uint32_t *ends = TR_SCRATCH_ZEROED(task, uint32_t, part_count + 1);
    char **records = TR_SCRATCH(task, char *, rows.count);
    int64_t *morsels = TR_SCRATCH(task, int64_t, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        ends[routes[i] + 1]++;
    for (uint32_t p = 0; p < part_count; p++)
        ends[p + 1] += ends[p];
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t place = ends[routes[i]]++;
        records[place] = rows.records[i];
        morsels[place] = rows.morsels[i];
    }
    for (uint32_t p = 0, start = 0; p < part_count; start = ends[p++])
        TR_TRY(add_rows(task, spill, input, writer,
                        (tr_held_rows){records + start, morsels + start, ends[p] - start},
                        &parts[p]));
    tr_arena_release(&task->scratch, mark);
    return flush(task, spill);
}

/* Without a key, the first part has all the rows. */
static tr_status start_partitions(tr_task *task, tr_spill *spill)
{
    tr_status status = TR_OK;
    tr_part *parts;
    pthread_mutex_lock(&spill->lock);
    if (!spill->parts &&
        (status = tr_spill_make_parts(task, spill, TR_PARTITION_COUNT, &parts)) == TR_OK) {
        for (uint32_t p = 0; p < TR_PARTITION_COUNT; p++)
            parts[p].is_one_key = spill->shapes->key->field_count == 0;
        spill->part_count = TR_PARTITION_COUNT;
        spill->parts = parts;
    }
    pthread_mutex_unlock(&spill->lock);
    return status;
}

tr_status tr_spill_partitions(tr_task *task, tr_spill *spill, uint32_t input, uint32_t writer,
                              tr_partitions *partitions)
{
    TR_TRY(start_partitions(task, spill));
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t p = 0; p < TR_PARTITION_COUNT; p++) {
        tr_partition_reader reader = tr_partitions_read(partitions, writer, p);
        while (reader.run) {
            tr_held_rows rows;
            TR_TRY(
                tr_partition_reader_next(task, &reader, &rows.records, &rows.morsels, &rows.count));
            TR_TRY(add_rows(task, spill, input, writer, rows, &spill->parts[p]));
            tr_arena_release(&task->scratch, mark);
        }
    }
    tr_partitions_clear(partitions, writer);
    return flush(task, spill);
}

typedef struct emptying {
    tr_spill *spill;
    uint32_t input;
    tr_partitions *partitions;
} emptying;

static tr_status empty_writer(tr_task *task, void *context, size_t writer)
{
    const emptying *job = context;
    return tr_spill_partitions(task, job->spill, job->input, (uint32_t)writer, job->partitions);
}

tr_status tr_spill_all_partitions(tr_task *task, tr_spill *spill, uint32_t input,
                                  tr_partitions *partitions)
{
    return tr_workers_run(task, spill->writer_count, tr_partitions_bytes(partitions), empty_writer,
                          &(emptying){spill, input, partitions});
}

/* Reading */

/* Rows or blocks that lie together and came from one morsel. */
typedef struct run {
    int64_t morsel;
    size_t start;
    size_t count;
} run;

static int compare_runs(const void *a, const void *b)
{
    const run *x = a;
    const run *y = b;
    if (x->morsel != y->morsel)
        return x->morsel < y->morsel ? -1 : 1;
    return (x->start > y->start) - (x->start < y->start);
}

/* A stable sort of pointers by their morsels, which are sorted along. */
static tr_status sort_by_morsel(tr_task *task, const void **items, int64_t *morsels, size_t count)
{
    size_t run_count = 1;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        run_count += morsels[i] != morsels[i - 1];
        is_sorted &= morsels[i] >= morsels[i - 1];
    }
    if (is_sorted)
        return TR_OK;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    run *runs = TR_SCRATCH_ZEROED(task, run, run_count);
    const void **unsorted = TR_SCRATCH(task, const void *, count);
    for (size_t i = 0, r = 0; i < count; i++) {
        if (i == 0 || morsels[i] != morsels[i - 1])
            runs[r++] = (run){morsels[i], i, 0};
        runs[r - 1].count++;
        unsorted[i] = items[i];
    }
    qsort(runs, run_count, sizeof *runs, compare_runs);
    for (size_t r = 0, place = 0; r < run_count; r++) {
        for (size_t i = 0; i < runs[r].count; i++, place++) {
            items[place] = unsorted[runs[r].start + i];
            morsels[place] = runs[r].morsel;
        }
    }
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

tr_status tr_part_blocks(tr_task *task, const tr_spill *spill, const tr_part *part, uint32_t input,
                         tr_blocks *out)
{
    const tr_block_list *lists = tr_part_list(spill, part, input, 0);
    size_t count = 0;
    for (uint32_t writer = 0; writer < spill->writer_count; writer++) {
        for (const tr_spilled_block *block = lists[writer].first; block; block = block->next)
            count++;
    }
    *out = (tr_blocks){TR_SCRATCH(task, const tr_spilled_block *, count), 0};
    int64_t *morsels = TR_SCRATCH(task, int64_t, count);
    for (uint32_t writer = 0; writer < spill->writer_count; writer++) {
        for (const tr_spilled_block *block = lists[writer].first; block; block = block->next) {
            morsels[out->count] = block->morsel;
            out->items[out->count++] = block;
        }
    }
    return part->is_one_key ? sort_by_morsel(task, (const void **)out->items, morsels, count)
                            : TR_OK;
}

tr_status tr_blocks_keep(tr_task *task, tr_spill *spill, tr_blocks *blocks)
{
    const tr_spilled_block **kept =
        TR_NEW(tr_spill_arena(task, spill), const tr_spilled_block *, blocks->count);
    for (size_t i = 0; i < blocks->count; i++)
        kept[i] = blocks->items[i];
    blocks->items = kept;
    return TR_OK;
}

tr_blocks tr_blocks_take(tr_blocks *blocks, size_t held_bytes)
{
    tr_blocks taken = {blocks->items, 0};
    for (size_t total = 0; taken.count < blocks->count && (total < held_bytes || total == 0);)
        total += taken.items[taken.count++]->held_bytes;
    *blocks = (tr_blocks){blocks->items + taken.count, blocks->count - taken.count};
    return taken;
}

/* Decodes the first `column_count` columns, in scratch memory. */
static tr_status read_block(tr_task *task, const tr_spill *spill, uint32_t input,
                            const tr_spilled_block *block, uint32_t column_count,
                            const tr_vec ***out)
{
    char *bytes = TR_SCRATCH(task, char, block->bytes);
    tr_batch *batch;
    TR_TRY(tr_temp_file_read(task, &spill->workers[block->file].file, block->offset, block->bytes,
                             bytes));
    TR_TRY(tr_block_open(task, &spill->sources[input], bytes, block->bytes, &batch));
    *out = TR_SCRATCH(task, const tr_vec *, column_count);
    for (uint32_t i = 0; i < column_count; i++)
        TR_TRY(tr_batch_column(task, batch, i, &(*out)[i]));
    return TR_OK;
}

tr_status tr_spill_load_keys(tr_task *task, const tr_spill *spill, uint32_t input,
                             const tr_spilled_block *block, tr_keys *out)
{
    const tr_layout *key = spill->shapes[input].key;
    const tr_vec **columns;
    TR_TRY(read_block(task, spill, input, block, key->field_count, &columns));
    return tr_keys_make(task, key, columns, block->row_count, key->end, NULL, out);
}

static tr_status load_block(tr_task *task, const tr_spill *spill, uint32_t input,
                            const tr_spilled_block *block, tr_arena *arena, tr_held_rows *out)
{
    tr_record_shape shape = spill->shapes[input];
    const tr_block_source *source = &spill->sources[input];
    const tr_vec **columns;
    TR_TRY(read_block(task, spill, input, block, source->column_count, &columns));
    uint32_t count = block->row_count;
    char **records = out->records + out->count;
    TR_TRY(tr_records_place(arena, shape.values->end, count, records));
    TR_TRY(tr_layout_write(task, shape.key, columns, records, count, arena));
    TR_TRY(tr_layout_write(task, shape.values, columns + shape.key->field_count, records, count,
                           arena));
    memcpy(out->morsels + out->count, columns[source->column_count - 1]->longs,
           count * sizeof(int64_t));
    out->count += count;
    return TR_OK;
}

tr_status tr_spill_load(tr_task *task, const tr_spill *spill, uint32_t input, tr_blocks blocks,
                        tr_arena *arena, tr_held_rows *out)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks.count; i++)
        count += blocks.items[i]->row_count;
    TR_TRY(tr_vec_check_rows(task, count));
    *out = (tr_held_rows){TR_NEW(arena, char *, count), NULL, 0};
    out->morsels = TR_NEW(arena, int64_t, count);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t i = 0; i < blocks.count; i++) {
        TR_TRY(load_block(task, spill, input, blocks.items[i], arena, out));
        tr_arena_release(&task->scratch, mark);
    }
    return sort_by_morsel(task, (const void **)out->records, out->morsels, count);
}

tr_status tr_spill_stream(tr_task *task, const tr_spill *spill, uint32_t input, tr_blocks blocks,
                          tr_rows_visit *visit, void *context)
{
    size_t step_bytes = tr_min(tr_loadable_bytes(task, &spill->settings) / 4, MOST_STREAMED_BYTES);
    tr_arena arena = tr_arena_make(task->budget);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = TR_OK;
    while (blocks.count > 0 && status == TR_OK) {
        tr_held_rows rows;
        status =
            tr_spill_load(task, spill, input, tr_blocks_take(&blocks, step_bytes), &arena, &rows);
        if (status == TR_OK)
            status = visit(task, context, rows);
        tr_arena_release(&task->scratch, mark);
        tr_arena_empty(&arena);
    }
    tr_arena_clear(&arena);
    return status;
}
