/* The reading half of spill.h. */
#include <stdlib.h>

#include "exec/spill.h"

#define MOST_STREAMED_BYTES (512 * TR_KIB)

/* Items that lie together and came from one morsel. */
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

static tr_status read_bytes(tr_task *task, const tr_spill *spill, uint32_t file, uint64_t offset,
                            size_t length, void *out)
{
    return tr_temp_file_read(task, &spill->workers[file].file, offset, length, out);
}

/* Appends to `out`, which has room. */
static tr_status follow_list(tr_task *task, const tr_spill *spill, const tr_block_list *list,
                             tr_blocks *out)
{
    if (list->block_count == 0)
        return TR_OK;
    tr_spilled_block *first = out->items + out->count;
    tr_spilled_block *block = first + list->block_count - 1;
    out->count += list->block_count;
    for (*block = list->last; block > first; block--)
        TR_TRY(read_bytes(task, spill, block->file, block->offset + block->bytes, sizeof *block,
                          block - 1));
    return TR_OK;
}

tr_status tr_list_blocks(tr_task *task, const tr_spill *spill, const tr_block_list *list,
                         tr_blocks *out)
{
    *out = (tr_blocks){TR_SCRATCH(task, tr_spilled_block, list->block_count), 0};
    return follow_list(task, spill, list, out);
}

static tr_status sort_blocks(tr_task *task, tr_blocks *blocks)
{
    tr_spilled_block *sorted = TR_SCRATCH(task, tr_spilled_block, blocks->count);
    const void **order = TR_SCRATCH(task, const void *, blocks->count);
    int64_t *morsels = TR_SCRATCH(task, int64_t, blocks->count);
    for (size_t i = 0; i < blocks->count; i++) {
        order[i] = &blocks->items[i];
        morsels[i] = blocks->items[i].morsel;
    }
    TR_TRY(sort_by_morsel(task, order, morsels, blocks->count));
    for (size_t i = 0; i < blocks->count; i++)
        sorted[i] = *(const tr_spilled_block *)order[i];
    blocks->items = sorted;
    return TR_OK;
}

tr_status tr_part_blocks(tr_task *task, const tr_spill *spill, const tr_part *part, uint32_t input,
                         tr_blocks *out)
{
    uint32_t member_count;
    const tr_part *members = tr_part_members(part, &member_count);
    *out = (tr_blocks){
        TR_SCRATCH(task, tr_spilled_block, tr_part_total(spill, part, input).block_count), 0};
    for (uint32_t m = 0; m < member_count; m++) {
        for (uint32_t writer = 0; writer < spill->writer_count; writer++)
            TR_TRY(follow_list(task, spill, tr_part_list(spill, &members[m], input, writer), out));
    }
    return part->is_one_key ? sort_blocks(task, out) : TR_OK;
}

tr_status tr_blocks_keep(tr_task *task, tr_spill *spill, tr_blocks blocks, tr_kept_blocks *out)
{
    tr_temp_file *file = &spill->workers[task->worker].file;
    *out = (tr_kept_blocks){.file = task->worker, .offset = file->bytes, .count = blocks.count};
    return tr_temp_file_append(task, file, (const char *)blocks.items,
                               blocks.count * sizeof *blocks.items);
}

tr_kept_blocks tr_part_keep(const tr_spill *spill, const tr_part *part, uint32_t input)
{
    return (tr_kept_blocks){.part = part, .count = tr_part_total(spill, part, input).block_count};
}

tr_status tr_blocks_recall(tr_task *task, const tr_spill *spill, uint32_t input,
                           tr_kept_blocks kept, tr_blocks *out)
{
    if (kept.part)
        return tr_part_blocks(task, spill, kept.part, input, out);
    *out = (tr_blocks){TR_SCRATCH(task, tr_spilled_block, kept.count), kept.count};
    return read_bytes(task, spill, kept.file, kept.offset, kept.count * sizeof *out->items,
                      out->items);
}

tr_blocks tr_blocks_take(tr_blocks *blocks, size_t held_bytes)
{
    tr_blocks taken = {blocks->items, 0};
    for (size_t total = 0; taken.count < blocks->count && (total < held_bytes || total == 0);)
        total += taken.items[taken.count++].held_bytes;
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
    TR_TRY(read_bytes(task, spill, block->file, block->offset, block->bytes, bytes));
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
        count += blocks.items[i].row_count;
    TR_TRY(tr_vec_check_rows(task, count));
    *out = (tr_held_rows){TR_NEW(arena, char *, count), NULL, 0};
    out->morsels = TR_NEW(arena, int64_t, count);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t i = 0; i < blocks.count; i++) {
        TR_TRY(load_block(task, spill, input, &blocks.items[i], arena, out));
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
