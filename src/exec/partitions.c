#include "exec/partitions.h"

#include "base/workers.h"

enum { LARGEST_PAGE_BYTES = 32 * 1024 };

/* Records that lie together and came from one morsel. */
typedef struct tr_partition_run {
    struct tr_partition_run
        *earlier; /* or the later one, once a reader has turned the list round */
    uint64_t morsel;
    char *start;
    char *end; /* not set yet in a partition's latest run */
} run;

typedef struct page {
    char *next;
    char *end;
} page;

struct tr_partition_writer {
    tr_arena arena;
    uint64_t morsel;
    size_t count;
    page pages[TR_PARTITION_COUNT]; /* a new morsel makes each look full, to start a new run */
    char *page_ends[TR_PARTITION_COUNT];
    run *runs[TR_PARTITION_COUNT];
};

tr_partitions tr_partitions_make(tr_task *task, tr_pool *pool, size_t record_bytes)
{
    uint32_t count = tr_workers_count(task);
    return (tr_partitions){record_bytes, count, TR_POOL_NEW(pool, tr_partition_writer *, count)};
}

tr_status tr_partitions_arena(tr_task *task, tr_partitions *partitions, tr_arena **out)
{
    tr_partition_writer **writer = &partitions->writers[task->worker];
    if (!*writer) {
        *writer = memset(TR_NEED(tr_block_new(task->budget, sizeof **writer)), 0, sizeof **writer);
        (*writer)->arena = tr_arena_make(task->budget);
    }
    *out = &(*writer)->arena;
    return TR_OK;
}

/* Pages grow with the input, so that a small one does not take a large page in each partition. */
static TR_NOINLINE tr_status start_run(tr_partition_writer *writer, size_t partition,
                                       size_t record_bytes)
{
    page *open = &writer->pages[partition];
    run *earlier = writer->runs[partition];
    if (earlier)
        earlier->end = open->next;
    if (open->next == writer->page_ends[partition]) {
        size_t wanted =
            tr_min(writer->count / TR_PARTITION_COUNT / 2, LARGEST_PAGE_BYTES / record_bytes);
        size_t bytes = (wanted + 1) * record_bytes;
        open->next = TR_NEW(&writer->arena, char, bytes);
        writer->page_ends[partition] = open->next + bytes;
    }
    open->end = writer->page_ends[partition];
    run *started = TR_NEW(&writer->arena, run, 1);
    *started = (run){earlier, writer->morsel, open->next, NULL};
    writer->runs[partition] = started;
    return TR_OK;
}

TR_INLINE tr_status copy_records(tr_partition_writer *writer, size_t record_bytes, tr_keys records)
{
    for (size_t i = 0; i < records.count; i++) {
        size_t partition = tr_partition_of(records.hashes[i]);
        page *open = &writer->pages[partition];
        if (TR_UNLIKELY(open->next == open->end))
            TR_TRY(start_run(writer, partition, record_bytes));
        char *place = open->next;
        open->next = place + record_bytes;
        memcpy(place, records.records[i], record_bytes);
        __builtin_prefetch(place + 2 * record_bytes + TR_CACHE_LINE_BYTES, 1);
    }
    return TR_OK;
}

#define COPY_CASE(bytes) \
    case bytes:          \
        return copy_records(writer, bytes, records);

TR_KERNEL tr_status distribute(tr_partition_writer *writer, size_t record_bytes, tr_keys records)
{
    switch (record_bytes) {
        COPY_CASE(8)
        COPY_CASE(16)
        COPY_CASE(24)
        COPY_CASE(32)
        COPY_CASE(40)
        COPY_CASE(48)
        COPY_CASE(56)
        COPY_CASE(64)
    default:
        return copy_records(writer, record_bytes, records);
    }
}

tr_status tr_partitions_add(tr_task *task, tr_partitions *partitions, tr_keys records)
{
    tr_arena *arena;
    TR_TRY(tr_partitions_arena(task, partitions, &arena));
    tr_partition_writer *writer = partitions->writers[task->worker];
    for (size_t i = 0; writer->morsel != task->morsel && i < TR_PARTITION_COUNT; i++)
        writer->pages[i].end = writer->pages[i].next;
    writer->morsel = task->morsel;
    writer->count += records.count;
    return distribute(writer, partitions->record_bytes, records);
}

static bool has_writer(const tr_partitions *partitions, uint32_t worker, uint32_t index)
{
    return (worker == TR_EVERY_WORKER || worker == index) && partitions->writers[index];
}

size_t tr_partitions_count(const tr_partitions *partitions, uint32_t worker)
{
    size_t count = 0;
    for (uint32_t i = 0; i < partitions->writer_count; i++)
        count += has_writer(partitions, worker, i) ? partitions->writers[i]->count : 0;
    return count;
}

size_t tr_partitions_bytes(const tr_partitions *partitions)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < partitions->writer_count; i++)
        bytes += partitions->writers[i] ? partitions->writers[i]->arena.held_bytes : 0;
    return bytes;
}

static size_t bytes_in(const tr_partition_writer *writer, size_t partition)
{
    const run *latest = writer->runs[partition];
    size_t bytes = latest ? (size_t)(writer->pages[partition].next - latest->start) : 0;
    for (const run *each = latest ? latest->earlier : NULL; each; each = each->earlier)
        bytes += (size_t)(each->end - each->start);
    return bytes;
}

size_t tr_partitions_most_count(const tr_partitions *partitions)
{
    size_t most_bytes = 0;
    for (size_t partition = 0; partition < TR_PARTITION_COUNT; partition++) {
        size_t bytes = 0;
        for (uint32_t i = 0; i < partitions->writer_count; i++)
            bytes += partitions->writers[i] ? bytes_in(partitions->writers[i], partition) : 0;
        most_bytes = tr_max(most_bytes, bytes);
    }
    return most_bytes / partitions->record_bytes;
}

/* Takes from among each writer's next run the one of the latest morsel. */
static bool take_latest(run *heads, uint32_t head_count, run *out)
{
    run *latest = NULL;
    for (uint32_t i = 0; i < head_count; i++) {
        if (heads[i].start && (!latest || heads[i].morsel > latest->morsel))
            latest = &heads[i];
    }
    if (!latest)
        return false;
    *out = *latest;
    *latest = latest->earlier ? *latest->earlier : (run){0};
    return true;
}

tr_status tr_partitions_list(tr_task *task, const tr_partitions *partitions, uint32_t worker,
                             size_t partition, char ***records, uint32_t *count)
{
    size_t record_bytes = partitions->record_bytes;
    run *heads = TR_SCRATCH(task, run, partitions->writer_count);
    uint32_t head_count = 0;
    size_t bytes = 0;
    for (uint32_t i = 0; i < partitions->writer_count; i++) {
        if (!has_writer(partitions, worker, i) || !partitions->writers[i]->runs[partition])
            continue;
        run *head = &heads[head_count++];
        *head = *partitions->writers[i]->runs[partition];
        head->end = partitions->writers[i]->pages[partition].next;
        bytes += bytes_in(partitions->writers[i], partition);
    }
    TR_TRY(tr_vec_check_rows(task, bytes / record_bytes));
    *count = (uint32_t)(bytes / record_bytes);
    *records = TR_SCRATCH(task, char *, *count);
    char **place = *records + *count;
    for (run taken; take_latest(heads, head_count, &taken);) {
        size_t run_count = (size_t)(taken.end - taken.start) / record_bytes;
        place -= run_count;
        for (size_t i = 0; i < run_count; i++)
            place[i] = taken.start + i * record_bytes;
    }
    return TR_OK;
}

tr_partition_reader tr_partitions_read(tr_partitions *partitions, uint32_t writer, size_t partition)
{
    tr_partition_reader reader = {.record_bytes = partitions->record_bytes};
    const tr_partition_writer *own = partitions->writers[writer];
    run *each = own ? own->runs[partition] : NULL;
    if (each)
        each->end = own->pages[partition].next;
    while (each) {
        run *earlier = each->earlier;
        each->earlier = reader.run;
        reader.run = each;
        each = earlier;
    }
    return reader;
}

tr_status tr_partition_reader_next(tr_task *task, tr_partition_reader *reader, char ***records,
                                   int64_t **morsels, uint32_t *count)
{
    enum { MOST_RECORDS = 4096 };
    *records = TR_SCRATCH(task, char *, MOST_RECORDS);
    *morsels = TR_SCRATCH(task, int64_t, MOST_RECORDS);
    uint32_t listed = 0;
    while (reader->run && listed < MOST_RECORDS) {
        run *next = reader->run;
        for (; next->start < next->end && listed < MOST_RECORDS;
             next->start += reader->record_bytes) {
            (*records)[listed] = next->start;
            (*morsels)[listed++] = (int64_t)next->morsel;
        }
        if (next->start == next->end)
            reader->run = next->earlier;
    }
    *count = listed;
    return TR_OK;
}

void tr_partitions_clear(tr_partitions *partitions, uint32_t worker)
{
    for (uint32_t i = 0; i < partitions->writer_count; i++) {
        if (!has_writer(partitions, worker, i))
            continue;
        tr_partition_writer *writer = partitions->writers[i];
        tr_arena_clear(&writer->arena);
        tr_block_free(writer->arena.budget, writer, sizeof *writer);
        partitions->writers[i] = NULL;
    }
}
