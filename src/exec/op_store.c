/* STORE and DUMP. Threads encode and compress rows into pieces at the same time; the pieces go into
 * the one part file in the order of their morsels. A piece that is early is parked, and whichever
 * thread finds the file free writes all that is due, while the others go on encoding. */
#include "exec/large_rows.h"
#include "exec/operator.h"
#include "fs/compress.h"
#include "fs/file_set.h"

#define PIECE_BYTES (256 * TR_KIB)
#define MOST_PARKED_BYTES (128 * TR_MIB)

typedef struct piece {
    struct piece *next;
    uint64_t morsel;
    uint64_t row_count;
    tr_buffer text;
    tr_buffer earlier_text; /* as it was before being framed or compressed */
} piece;

typedef struct store_op {
    tr_op op;
    tr_budget *budget;
    uint32_t worker_count;
    tr_codec piece_codec;
    size_t piece_bytes;
    tr_file_set own_files; /* for a storer that names them */
    piece **filling;       /* by worker */
    pthread_mutex_t file_lock;
    pthread_mutex_t list_lock; /* guards what follows */
    piece *parked;             /* by morsel, and within one in order */
    piece *spare;
    size_t parked_bytes;
} store_op;

static void open_store(tr_task *task, tr_pool *pool, tr_op *op)
{
    store_op *store = (store_op *)op;
    store->budget = task->budget;
    store->worker_count = tr_workers_count(task);
    const tr_node *node = op->node;
    store->piece_codec = node->store.storer.names_own_files ? TR_CODEC_NONE : node->store.codec;
    store->piece_bytes =
        store->piece_codec == TR_CODEC_NONE ? PIECE_BYTES : TR_COMPRESSED_PIECE_BYTES;
    store->own_files = tr_file_set_make(task->budget, node->store.output, node->store.codec);
    store->filling = TR_POOL_NEW(pool, piece *, store->worker_count);
    store->file_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    store->list_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static piece *new_piece(store_op *store)
{
    pthread_mutex_lock(&store->list_lock);
    piece *found = store->spare;
    if (found)
        store->spare = found->next;
    pthread_mutex_unlock(&store->list_lock);
    if (!found) {
        found = tr_block_new(store->budget, sizeof *found);
        if (!found)
            return NULL;
        found->text = found->earlier_text = tr_buffer_make(store->budget);
    }
    found->next = NULL;
    found->row_count = 0;
    found->text.length = 0;
    return found;
}

static size_t held_bytes(const piece *full)
{
    return full->text.capacity + full->earlier_text.capacity;
}

/* Returns how many bytes are parked. */
static size_t park(store_op *store, piece *full)
{
    pthread_mutex_lock(&store->list_lock);
    piece **place = &store->parked;
    while (*place && (*place)->morsel <= full->morsel)
        place = &(*place)->next;
    full->next = *place;
    *place = full;
    size_t bytes = store->parked_bytes += held_bytes(full);
    pthread_mutex_unlock(&store->list_lock);
    return bytes;
}

/* Recycles the piece that was written, and takes the next if its morsel is at most `last_morsel`.
 */
static piece *swap_for_due(store_op *store, piece *written, uint64_t last_morsel)
{
    pthread_mutex_lock(&store->list_lock);
    if (written) {
        written->next = store->spare;
        store->spare = written;
    }
    piece *due = store->parked && store->parked->morsel <= last_morsel ? store->parked : NULL;
    if (due) {
        store->parked = due->next;
        store->parked_bytes -= held_bytes(due);
    }
    pthread_mutex_unlock(&store->list_lock);
    return due;
}

static tr_status write_piece(tr_task *task, store_op *store, const piece *due)
{
    const tr_node *node = store->op.node;
    if (node->store.storer.names_own_files)
        return tr_file_set_add(task, &store->own_files, &due->text);
    if (store->piece_codec != TR_CODEC_NONE)
        return tr_output_write_compressed(task, node->store.output, &due->earlier_text, &due->text);
    return tr_output_write(task, node->store.output, due->text.bytes, due->text.length);
}

/* The caller has the file lock. `own_morsel` is one that it may still add to, or UINT64_MAX. Pieces
 * of the oldest unfinished morsel are due too, since whatever it adds will come after them. */
static tr_status write_due(tr_task *task, store_op *store, uint64_t own_morsel)
{
    tr_status status = TR_OK;
    piece *due = NULL;
    task->position = store->op.node->position;
    do {
        uint64_t last_morsel =
            status == TR_OK ? tr_min(own_morsel, tr_workers_oldest_other(task)) : 0;
        due = swap_for_due(store, due, last_morsel);
        if (due)
            status = write_piece(task, store, due);
    } while (due);
    pthread_mutex_unlock(&store->file_lock);
    return status;
}

/* Empties a piece's text, for a new form of what it held. */
static tr_bytes set_text_aside(piece *full)
{
    tr_buffer text = full->text;
    full->text = full->earlier_text;
    full->text.length = 0;
    full->earlier_text = text;
    return (tr_bytes){text.bytes, text.length};
}

static tr_status seal(tr_task *task, const store_op *store, piece *full)
{
    const tr_format_use *storer = &store->op.node->store.storer;
    if (storer->format->frame) {
        tr_bytes rows = set_text_aside(full);
        TR_TRY(storer->format->frame(task, storer->settings, rows, full->row_count, &full->text));
    }
    if (store->piece_codec == TR_CODEC_NONE)
        return TR_OK;
    tr_bytes plain = set_text_aside(full);
    return tr_compress_piece(task, store->piece_codec, plain.bytes, plain.length, &full->text);
}

static tr_status hand_over(tr_task *task, store_op *store, uint64_t own_morsel)
{
    piece *full = store->filling[task->worker];
    TR_TRY(seal(task, store, full));
    store->filling[task->worker] = NULL;
    if (park(store, full) <= tr_min(MOST_PARKED_BYTES, store->budget->limit_bytes / 16))
        return pthread_mutex_trylock(&store->file_lock) == 0 ? write_due(task, store, own_morsel)
                                                             : TR_OK;
    TR_TRY(tr_workers_wait_turn(task));
    pthread_mutex_lock(&store->file_lock);
    return write_due(task, store, own_morsel);
}

static tr_status piece_in_hand(tr_task *task, store_op *store, piece **out)
{
    piece **filling = &store->filling[task->worker];
    if (!*filling) {
        *filling = TR_NEED(new_piece(store));
        (*filling)->morsel = task->morsel;
    }
    *out = *filling;
    return TR_OK;
}

static tr_status hand_over_if_full(tr_task *task, store_op *store, const piece *filling)
{
    return filling->text.length >= store->piece_bytes ? hand_over(task, store, task->morsel)
                                                      : TR_OK;
}

static tr_status add_text(tr_task *task, void *store, const char *text, size_t length)
{
    piece *filling;
    TR_TRY(piece_in_hand(task, store, &filling));
    TR_TRY(tr_buffer_append(&filling->text, text, length));
    return hand_over_if_full(task, store, filling);
}

static tr_status push_store(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    store_op *store = (store_op *)op;
    const tr_expr *row = op->node->exprs.items[0];
    const tr_format_use *storer = &op->node->store.storer;
    task->counters[TR_COUNT_ROWS_WRITTEN] += batch->row_count;
    if (batch->large_bags && storer->line_style.closing && row->kind == TR_EXPR_TUPLE)
        return tr_print_large_rows(task, row->args, batch, storer->line_style,
                                   (tr_text_sink){add_text, store});
    piece *filling;
    const tr_vec *rows;
    TR_TRY(piece_in_hand(task, store, &filling));
    TR_TRY(tr_eval(task, row, batch, &rows));
    TR_TRY(storer->format->write(task, storer->settings, rows, &filling->text));
    filling->row_count += rows->count;
    return hand_over_if_full(task, store, filling);
}

static tr_status end_store_morsel(tr_task *task, tr_op *op)
{
    store_op *store = (store_op *)op;
    return store->filling[task->worker] ? hand_over(task, store, UINT64_MAX) : TR_OK;
}

static tr_status finish_store(tr_task *task, tr_op *op)
{
    store_op *store = (store_op *)op;
    pthread_mutex_lock(&store->file_lock);
    TR_TRY(write_due(task, store, UINT64_MAX));
    return tr_file_set_finish(task, &store->own_files);
}

static void free_pieces(store_op *store, piece **list)
{
    while (*list) {
        piece *first = *list;
        *list = first->next;
        tr_buffer_clear(&first->text);
        tr_buffer_clear(&first->earlier_text);
        tr_block_free(store->budget, first, sizeof *first);
    }
}

static void close_store(tr_op *op)
{
    store_op *store = (store_op *)op;
    for (uint32_t i = 0; i < store->worker_count; i++)
        free_pieces(store, &store->filling[i]);
    free_pieces(store, &store->parked);
    free_pieces(store, &store->spare);
    tr_file_set_clear(&store->own_files);
}

const tr_op_class tr_op_store = {
    .bytes = sizeof(store_op),
    .open = open_store,
    .push = push_store,
    .end_morsel = end_store_morsel,
    .finish = finish_store,
    .close = close_store,
};
