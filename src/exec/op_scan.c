/* Reads a LOAD's files. They are laid end to end, each with a fixed cost for opening it, and a
 * morsel is an equal stretch of that: part of a large file, or several small ones, in listing
 * order. A file that cannot be split goes to the morsel in which it starts. */
#include "exec/operator.h"

enum { OPENING_COST_BYTES = 8192, MORSELS_PER_THREAD = 16, COMPRESSED_BYTE_COST = 8 };
#define SMALLEST_MORSEL_BYTES (64 * TR_KIB)

typedef struct scan_op {
    tr_op op;
    uint64_t *file_starts; /* one more than there are files */
    size_t morsel_bytes;
} scan_op;

static bool is_read_whole(const tr_node *node, const tr_file_entry *file)
{
    return node->scan.loader.reads_whole_files || tr_codec_of_path(file->path) != TR_CODEC_NONE;
}

static uint64_t cost_of(const tr_file_entry *file)
{
    return file->bytes * (tr_codec_of_path(file->path) == TR_CODEC_NONE ? 1 : COMPRESSED_BYTE_COST);
}

static void open_scan(tr_task *task, tr_pool *pool, tr_op *op)
{
    scan_op *scan = (scan_op *)op;
    tr_file_entries files = op->node->scan.files;
    size_t opening_cost = tr_min(OPENING_COST_BYTES, op->settings.split_bytes / 2);
    scan->file_starts = TR_POOL_NEW(pool, uint64_t, (size_t)files.count + 1);
    for (uint32_t i = 0; i < files.count; i++)
        scan->file_starts[i + 1] = scan->file_starts[i] + cost_of(&files.items[i]) + opening_cost;
    size_t even_share =
        scan->file_starts[files.count] / MORSELS_PER_THREAD / tr_workers_count(task);
    scan->morsel_bytes =
        tr_min(tr_max(even_share, SMALLEST_MORSEL_BYTES), op->settings.split_bytes);
}

static tr_status pass_on(tr_task *task, void *op, tr_batch *batch)
{
    return tr_emit(task, op, batch);
}

/* The last file that starts at or before `place`. */
static uint32_t file_at(const scan_op *scan, uint64_t place)
{
    uint32_t low = 0;
    for (uint32_t high = scan->op.node->scan.files.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (scan->file_starts[middle] <= place)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static tr_status read_morsel(tr_task *task, void *context, size_t index)
{
    const scan_op *scan = context;
    const tr_node *node = scan->op.node;
    const tr_format_use *loader = &node->scan.loader;
    tr_scan_request request = {
        .columns = node->scan.columns.items,
        .column_count = node->scan.columns.count,
        .declared_width = node->scan.declared_width,
        .batch_rows = scan->op.settings.batch_rows,
        .read_bytes = scan->op.settings.read_bytes,
        .sink = {pass_on, context},
    };
    uint64_t start = index * scan->morsel_bytes;
    uint64_t end = start + scan->morsel_bytes;
    for (uint32_t i = file_at(scan, start);
         i < node->scan.files.count && scan->file_starts[i] < end; i++) {
        const tr_file_entry *file = &node->scan.files.items[i];
        uint64_t file_start = scan->file_starts[i];
        tr_split split = {file, start - tr_min(start, file_start),
                          tr_min(end - file_start, file->bytes)};
        if (is_read_whole(node, file))
            split.end = split.start == 0 ? file->bytes : 0;
        task->input_path = file->path;
        if (split.start < split.end)
            TR_TRY(loader->format->read(task, loader->settings, &request, &split));
    }
    return TR_OK;
}

static tr_status finish_scan(tr_task *task, tr_op *op)
{
    const scan_op *scan = (const scan_op *)op;
    uint64_t bytes = scan->file_starts[op->node->scan.files.count];
    size_t count = (bytes + scan->morsel_bytes - 1) / scan->morsel_bytes;
    return tr_emit_morsels(task, op, count, bytes, read_morsel);
}

const tr_op_class tr_op_scan = {.bytes = sizeof(scan_op), .open = open_scan, .finish = finish_scan};
