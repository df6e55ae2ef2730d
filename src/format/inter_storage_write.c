#include "format/inter_storage_write.h"

/* In a block below both limits, the headers and dictionaries weigh enough to pay for a merge. */
#define SMALL_BLOCK_BYTES (8 * TR_KIB)
enum { SMALL_BLOCK_ROWS = 256, MERGED_ROWS = 1024 };

/* Blocks that lie end to end. */
typedef struct block_run {
    tr_bytes bytes;
    uint32_t block_count;
    uint32_t row_count;
} block_run;

tr_status tr_inter_write(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const tr_inter_storer *storer = settings;
    tr_batch *batch;
    TR_TRY(tr_batch_of_tuples(task, rows, &batch));
    return tr_block_encode(task, batch->columns, batch->column_count, batch->row_count,
                           storer->blocks.scope, storer->codec, out);
}

/* The first block, and if that is small, the small ones after it that fit one batch with it. */
static tr_status first_run(tr_task *task, const tr_inter_storer *storer, tr_bytes blocks,
                           block_run *out)
{
    *out = (block_run){.bytes = {blocks.bytes, 0}};
    for (bool is_small = true; is_small && out->bytes.length < blocks.length;) {
        tr_block_size size;
        TR_TRY(
            tr_block_measure(task, storer->blocks.origin, blocks.bytes + out->bytes.length, &size));
        is_small = size.bytes < SMALL_BLOCK_BYTES && size.row_count < SMALL_BLOCK_ROWS;
        if (out->block_count > 0 && (!is_small || out->row_count + size.row_count > MERGED_ROWS))
            break;
        out->bytes.length += size.bytes;
        out->block_count++;
        out->row_count += size.row_count;
    }
    return TR_OK;
}

static tr_status merge_blocks(tr_task *task, const tr_inter_storer *storer, block_run run,
                              tr_buffer *out)
{
    const tr_block_source *source = &storer->blocks;
    tr_batch **blocks = TR_SCRATCH(task, tr_batch *, run.block_count);
    const char *next = run.bytes.bytes;
    for (uint32_t i = 0; i < run.block_count; i++) {
        tr_block_size size;
        TR_TRY(tr_block_measure(task, source->origin, next, &size));
        TR_TRY(tr_block_open(task, source, next, size.bytes, &blocks[i]));
        next += size.bytes;
    }
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, run.block_count);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, source->column_count);
    for (uint32_t column = 0; column < source->column_count; column++) {
        for (uint32_t i = 0; i < run.block_count; i++)
            TR_TRY(tr_batch_column(task, blocks[i], column, &parts[i]));
        TR_TRY(tr_vec_concat(task, parts, run.block_count, &columns[column]));
    }
    return tr_block_encode(task, columns, source->column_count, run.row_count, source->scope,
                           storer->codec, out);
}

tr_status tr_inter_frame(tr_task *task, const void *settings, tr_bytes piece, uint64_t row_count,
                         tr_buffer *out)
{
    (void)row_count;
    const tr_inter_storer *storer = settings;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    while (piece.length > 0) {
        block_run run;
        TR_TRY(first_run(task, storer, piece, &run));
        TR_TRY(tr_buffer_append(out, storer->layout.marker, TR_INTER_MARKER_BYTES));
        if (run.block_count == 1)
            TR_TRY(tr_buffer_append(out, run.bytes.bytes, run.bytes.length));
        else
            TR_TRY(merge_blocks(task, storer, run, out));
        tr_arena_release(&task->scratch, mark);
        piece = (tr_bytes){piece.bytes + run.bytes.length, piece.length - run.bytes.length};
    }
    return TR_OK;
}
