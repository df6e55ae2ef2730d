#include "exec/spill.h"

#include "base/workers.h"

enum { MOST_BLOCK_ROWS = 1024 };
#define MOST_BLOCK_BYTES (256 * TR_KIB)
#define WRITE_BYTES (128 * TR_KIB)
#define MOST_BYTES_ONCE_SPILLED (12 * TR_MIB)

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
    for (uint32_t writer = 0; writer < spill->writer_count; writer++)
        tr_block_list_add_counts(&total, tr_part_list(spill, part, input, writer));
    return total;
}

tr_block_list tr_spill_total(const tr_spill *spill, uint32_t input)
{
    tr_block_list total = {0};
    for (uint32_t p = 0; p < spill->part_count; p++) {
        tr_block_list own = tr_part_total(spill, &spill->parts[p], input);
        tr_block_list_add_counts(&total, &own);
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
        size_t start = own->unwritten.length;
        tr_spilled_block block = {
            .offset = own->file.bytes + start, .morsel = rows.morsels[0], .file = task->worker};
        uint32_t count = block.row_count = measure_block(spill->shapes[input], rows, most_bytes,
                                                         part->is_one_key, &block.held_bytes);
        TR_TRY(encode_block(task, spill, input, (tr_held_rows){rows.records, rows.morsels, count}));
        block.bytes = own->unwritten.length - start;
        TR_TRY(tr_buffer_append(&own->unwritten, &list->last, sizeof list->last));
        tr_block_list_add_counts(list, &(tr_block_list){block, 1, count, block.held_bytes});
        list->last = block;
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
static tr_status make_partitions(tr_task *task, tr_spill *spill)
{
    tr_part *parts;
    TR_TRY(tr_spill_make_parts(task, spill, TR_PARTITION_COUNT, &parts));
    for (uint32_t p = 0; p < TR_PARTITION_COUNT; p++)
        parts[p].is_one_key = spill->shapes->key->field_count == 0;
    spill->part_count = TR_PARTITION_COUNT;
    spill->parts = parts;
    return TR_OK;
}

static tr_status start_partitions(tr_task *task, tr_spill *spill)
{
    pthread_mutex_lock(&spill->lock);
    tr_status status = spill->parts ? TR_OK : make_partitions(task, spill);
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
