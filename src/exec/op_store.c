/* STORE and DUMP. Threads encode rows into pieces at the same time; the pieces go into the one part
 * file in the order of their morsels. A piece that is early is parked, and whichever thread finds
 * the file free writes all that is due, while the others go on encoding. */
#include "exec/operator.h"

#define PIECE_BYTES (256 * TR_KIB)
#define MOST_PARKED_BYTES (128 * TR_MIB)

typedef struct piece {
    struct piece *next;
    uint64_t morsel;
    uint64_t row_count;
    tr_buffer text;
    tr_buffer spare_text;
} piece;

typedef struct store_op {
    tr_op op;
    tr_budget *budget;
    uint32_t worker_count;
    piece **filling; /* by worker */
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
        found->text = found->spare_text = tr_buffer_make(store->budget);
    }
    found->next = NULL;
    found->row_count = 0;
    found->text.length = 0;
    return found;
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
    size_t bytes = store->parked_bytes += full->text.capacity;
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
        store->parked_bytes -= due->text.capacity;
    }
    pthread_mutex_unlock(&store->list_lock);
    return due;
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
            status = tr_output_write(task, store->op.node->store.output, due->text.bytes,
                                     due->text.length);
    } while (due);
    pthread_mutex_unlock(&store->file_lock);
    return status;
}

static tr_status frame(tr_task *task, const tr_format_use *storer, piece *full)
{
    tr_buffer plain = full->text;
    full->text = full->spare_text;
    full->text.length = 0;
    full->spare_text = plain;
    return storer->format->frame(task, storer->settings, (tr_bytes){plain.bytes, plain.length},
                                 full->row_count, &full->text);
}

static tr_status hand_over(tr_task *task, store_op *store, uint64_t own_morsel)
{
    piece *full = store->filling[task->worker];
    const tr_format_use *storer = &store->op.node->store.storer;
    if (storer->format->frame)
        TR_TRY(frame(task, storer, full));
    store->filling[task->worker] = NULL;
    if (park(store, full) <= tr_min(MOST_PARKED_BYTES, store->budget->limit_bytes / 16))
        return pthread_mutex_trylock(&store->file_lock) == 0 ? write_due(task, store, own_morsel)
                                                             : TR_OK;
    TR_TRY(tr_workers_wait_turn(task));
    pthread_mutex_lock(&store->file_lock);
    return write_due(task, store, own_morsel);
}

static tr_status push_store(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    store_op *store = (store_op *)op;
    piece **filling = &store->filling[task->worker];
    if (!*filling) {
        *filling = TR_NEED(new_piece(store));
        (*filling)->morsel = task->morsel;
    }
    const tr_vec *rows;
    const tr_format_use *storer = &op->node->store.storer;
    TR_TRY(tr_eval(task, op->node->exprs.items[0], batch, &rows));
    TR_TRY(storer->format->write(task, storer->settings, rows, &(*filling)->text));
    (*filling)->row_count += rows->count;
    return (*filling)->text.length >= PIECE_BYTES ? hand_over(task, store, task->morsel) : TR_OK;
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
    return write_due(task, store, UINT64_MAX);
}

static void free_pieces(store_op *store, piece **list)
{
    while (*list) {
        piece *first = *list;
        *list = first->next;
        tr_buffer_clear(&first->text);
        tr_buffer_clear(&first->spare_text);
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
}

const tr_op_class tr_op_store = {
    .bytes = sizeof(store_op),
    .open = open_store,
    .push = push_store,
    .end_morsel = end_store_morsel,
    .finish = finish_store,
    .close = close_store,
};
