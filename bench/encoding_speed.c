/* Times the block encoding on the rows of an InterStorage file; encoding.py runs it.
 *
 * Usage: encoding_speed FILE BLOCK_ROWS. Prints the encoded bytes, the seconds to encode them and
 * the seconds to decode them. Each block is encoded right after it is decoded, and so from the
 * cache, as a batch is in a run. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/hash.h"
#include "format/inter_storage_file.h"

enum { RUNS = 9 };

typedef struct timing {
    double encoding_seconds;
    double decoding_seconds;
} timing;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Decodes all columns of the block at `*next`, and moves past it. */
static tr_status decode_block(tr_task *task, const tr_block_source *source, const char **next,
                              tr_batch **out)
{
    tr_block_size size;
    TR_TRY(tr_block_measure(task, source->origin, *next, &size));
    TR_TRY(tr_block_open(task, source, *next, size.bytes, out));
    *next += size.bytes;
    for (uint32_t i = 0; i < source->column_count; i++) {
        const tr_vec *column;
        TR_TRY(tr_batch_column(task, *out, i, &column));
    }
    return TR_OK;
}

static tr_status load_columns(tr_task *task, tr_pool *pool, const tr_inter_file *file,
                              const tr_block_source *source, const tr_vec **out)
{
    size_t length = file->blocks_end - file->blocks_start;
    char *bytes = TR_SCRATCH(task, char, length);
    TR_TRY(tr_input_read(task, &file->input, file->blocks_start, length, bytes));
    TR_LIST(tr_batch *) blocks = {0};
    for (const char *next = bytes; next < bytes + length;) {
        tr_batch *block;
        next += TR_INTER_MARKER_BYTES;
        TR_TRY(decode_block(task, source, &next, &block));
        TR_APPEND(pool, &blocks, block);
    }
    if (blocks.count == 0)
        return TR_FAIL(task, "%s has no rows", source->origin);
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, blocks.count);
    for (uint32_t column = 0; column < source->column_count; column++) {
        for (uint32_t i = 0; i < blocks.count; i++)
            parts[i] = blocks.items[i]->columns[column];
        TR_TRY(tr_vec_concat(task, parts, blocks.count, &out[column]));
    }
    return TR_OK;
}

static tr_status cut_into_blocks(tr_task *task, const tr_block_source *source,
                                 const tr_vec *const *columns, uint32_t block_rows, tr_buffer *out)
{
    uint32_t *rows = TR_SCRATCH(task, uint32_t, block_rows);
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, source->column_count);
    for (uint32_t first = 0; first < columns[0]->count; first += block_rows) {
        uint32_t count = (uint32_t)tr_min(block_rows, columns[0]->count - first);
        for (uint32_t i = 0; i < count; i++)
            rows[i] = first + i;
        for (uint32_t i = 0; i < source->column_count; i++)
            TR_TRY(tr_vec_take(task, columns[i], (tr_sel){rows, count}, &parts[i]));
        TR_TRY(tr_block_encode(task, parts, source->column_count, count, source->scope,
                               TR_BLOCK_PLAIN, out));
    }
    return TR_OK;
}

static tr_status time_once(tr_task *task, const tr_block_source *source, const tr_buffer *blocks,
                           tr_buffer *copy, timing *out)
{
    *out = (timing){0};
    copy->length = 0;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (const char *next = blocks->bytes; next < blocks->bytes + blocks->length;) {
        tr_batch *block;
        double start = seconds_now();
        TR_TRY(decode_block(task, source, &next, &block));
        double middle = seconds_now();
        TR_TRY(tr_block_encode(task, block->columns, block->column_count, block->row_count,
                               source->scope, TR_BLOCK_PLAIN, copy));
        out->encoding_seconds += seconds_now() - middle;
        out->decoding_seconds += middle - start;
        tr_arena_release(&task->scratch, mark);
    }
    if (tr_hash_bytes(copy->bytes, copy->length) != tr_hash_bytes(blocks->bytes, blocks->length))
        return TR_FAIL(task, "the blocks changed on their round trip");
    return TR_OK;
}

/* The process ends after this, so nothing is given back. */
static tr_status report(tr_task *task, tr_pool *pool, const char *path, uint32_t block_rows)
{
    tr_file_entries files;
    tr_inter_file file;
    TR_TRY(tr_list_files(task, pool, path, &files));
    if (files.count != 1)
        return TR_FAIL(task, "%s is not one file", path);
    TR_TRY(tr_inter_open(task, pool, &files.items[0], &file));
    tr_block_source source = tr_inter_block_source(pool, path, file.layout.type);
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, source.column_count);
    TR_TRY(load_columns(task, pool, &file, &source, columns));
    tr_buffer blocks = tr_buffer_make(task->budget);
    tr_buffer copy = tr_buffer_make(task->budget);
    TR_TRY(cut_into_blocks(task, &source, columns, block_rows, &blocks));

    timing best = {__builtin_inf(), __builtin_inf()};
    for (int run = 0; run < RUNS; run++) {
        timing once;
        TR_TRY(time_once(task, &source, &blocks, &copy, &once));
        best.encoding_seconds = __builtin_fmin(best.encoding_seconds, once.encoding_seconds);
        best.decoding_seconds = __builtin_fmin(best.decoding_seconds, once.decoding_seconds);
    }
    printf("%zu %.9f %.9f\n", blocks.length, best.encoding_seconds, best.decoding_seconds);
    return TR_OK;
}

int main(int argc, char **argv)
{
    uint32_t block_rows = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    if (block_rows == 0) {
        fputs("usage: encoding_speed FILE BLOCK_ROWS\n", stderr);
        return 2;
    }
    tr_budget budget;
    tr_pool pool;
    tr_budget_init(4096 * TR_MIB, &budget);
    tr_pool_init(&pool);
    tr_task task = {.scratch = tr_arena_make(&budget), .budget = &budget};
    tr_status status = report(&task, &pool, argv[1], block_rows);
    if (status != TR_OK)
        fprintf(stderr, "%s\n", status == TR_FAILED ? task.error.message : "out of memory");
    return status != TR_OK;
}
