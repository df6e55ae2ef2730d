/* Drops rows that cannot be among the first n of their group. Each thread keeps, for each group, a
 * heap of the best n sort keys that it has let through, cut to a fixed length. A row goes if n of
 * those are sure to come before it. Most rows fail on the first sort column, and then no other
 * column of theirs is ever parsed. */
#include "exec/key_table.h"
#include "exec/operator.h"

enum { RANK_WORDS = 4 };

/* Past this, new groups get no heap, and their rows all pass. */
#define MOST_WORKER_BYTES (32 * TR_MIB)

/* The start of a sort key. */
typedef struct rank {
    uint64_t words[RANK_WORDS];
} rank;

typedef struct best {
    uint64_t
        cutoff; /* the complement of the worst rank's first word once the heap is full, else 0 */
    rank *heap; /* the worst at the top */
    uint32_t count;
    uint32_t capacity;
} best;

typedef struct preselect_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_key_table groups;
    bool has_given_up; /* the groups are too many for it to help */
} preselect_worker;

typedef struct preselect_op {
    tr_op op;
    tr_layout key;
    preselect_worker *workers;
    uint32_t worker_count;
} preselect_op;

static void open_preselect(tr_task *task, tr_pool *pool, tr_op *op)
{
    preselect_op *preselect = (preselect_op *)op;
    preselect->key = tr_layout_of_exprs(pool, TR_LAYOUT_KEYS, op->node->inputs.items[0].keys, 0);
    preselect->worker_count = tr_workers_count(task);
    preselect->workers = TR_PER_WORKER(task, pool, preselect_worker);
    for (uint32_t i = 0; i < preselect->worker_count; i++)
        preselect->workers[i].arena = tr_arena_make(task->budget);
}

static rank rank_of(const tr_str *key)
{
    rank result;
    for (size_t i = 0; i < RANK_WORDS; i++)
        result.words[i] = tr_str_sort_word(key, 8 * i);
    return result;
}

static int compare_ranks(const rank *a, const rank *b)
{
    for (size_t i = 0; i < RANK_WORDS; i++) {
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i] ? -1 : 1;
    }
    return 0;
}

static tr_status add_to_heap(tr_arena *arena, best *group, uint32_t limit, rank added)
{
    if (group->count == group->capacity) {
        group->capacity = (uint32_t)tr_min(limit, tr_max(4, 2 * (size_t)group->count));
        rank *larger = TR_NEW(arena, rank, group->capacity);
        group->heap =
            group->count ? memcpy(larger, group->heap, group->count * sizeof *larger) : larger;
    }
    size_t place = group->count++;
    for (; place > 0 && compare_ranks(&group->heap[(place - 1) / 2], &added) < 0;
         place = (place - 1) / 2)
        group->heap[place] = group->heap[(place - 1) / 2];
    group->heap[place] = added;
    return TR_OK;
}

static void replace_worst(best *group, rank added)
{
    rank *heap = group->heap;
    size_t place = 0;
    for (size_t child = 1; child < group->count; child = 2 * place + 1) {
        child += child + 1 < group->count && compare_ranks(&heap[child + 1], &heap[child]) > 0;
        if (compare_ranks(&heap[child], &added) <= 0)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = added;
}

static tr_status offer(tr_arena *arena, best *group, uint32_t limit, const tr_str *key,
                       uint8_t *may_stay)
{
    rank offered = rank_of(key);
    int order = group->count < limit ? -1 : compare_ranks(&offered, group->heap);
    /* Of rows whose whole keys are equal, the sort puts the earlier first. */
    *may_stay = order < 0 || (order == 0 && key->length > sizeof(rank));
    if (group->count < limit)
        TR_TRY(add_to_heap(arena, group, limit, offered));
    else if (order < 0)
        replace_worst(group, offered);
    if (group->count == limit)
        group->cutoff = ~group->heap->words[0];
    return TR_OK;
}

static tr_status find_groups(tr_task *task, preselect_op *preselect, tr_batch *batch, char ***out)
{
    preselect_worker *own = &preselect->workers[task->worker];
    if (!own->groups.slots)
        TR_TRY(tr_key_table_init(&own->arena, &preselect->key, preselect->key.end + sizeof(best), 0,
                                 &own->groups));
    const tr_vec **columns;
    TR_TRY(tr_eval_all(task, preselect->op.node->inputs.items[0].keys, batch, &columns));
    size_t most_bytes =
        tr_min(MOST_WORKER_BYTES, task->budget->limit_bytes / 8 / preselect->worker_count);
    return tr_key_table_look_up(task, &own->groups, columns, batch->row_count,
                                own->arena.held_bytes < most_bytes, out);
}

/* A first column's key is a prefix of the whole key, so zeros after it can only make it look
 * better. */
static tr_status screen_by_first_column(tr_task *task, const preselect_op *preselect,
                                        tr_batch *batch, char *const *groups, tr_sel *out)
{
    const tr_str *keys;
    TR_TRY(tr_eval_sort_keys(task, preselect->op.node, 1, batch, &keys));
    uint8_t *may_stay = TR_SCRATCH(task, uint8_t, batch->row_count);
    size_t offset = preselect->key.end;
    for (uint32_t i = 0; i < batch->row_count; i++)
        may_stay[i] = !groups[i] || tr_str_sort_word(&keys[i], 0) <=
                                        ~((const best *)(groups[i] + offset))->cutoff;
    return tr_sel_where(task, may_stay, batch->row_count, true, out);
}

static tr_status screen_by_heaps(tr_task *task, preselect_op *preselect, tr_batch *batch,
                                 char *const *groups, tr_sel *out)
{
    const tr_node *node = preselect->op.node;
    tr_arena *arena = &preselect->workers[task->worker].arena;
    size_t offset = preselect->key.end;
    const tr_str *keys;
    TR_TRY(tr_eval_sort_keys(task, node, node->exprs.count, batch, &keys));
    uint8_t *may_stay = memset(TR_SCRATCH(task, uint8_t, batch->row_count), 1, batch->row_count);
    for (uint32_t i = 0; i < batch->row_count; i++)
        __builtin_prefetch(groups[i] ? ((best *)(groups[i] + offset))->heap : NULL);
    for (uint32_t i = 0; i < batch->row_count; i++) {
        if (groups[i])
            TR_TRY(offer(arena, (best *)(groups[i] + offset), node->row_limit, &keys[i],
                         &may_stay[i]));
    }
    /* Later rows of the batch may have pushed earlier ones out, as all do in an input sorted the
     * other way. */
    for (uint32_t i = 0; i < batch->row_count; i++) {
        rank own = rank_of(&keys[i]);
        may_stay[i] &= !groups[i] || compare_ranks(&own, ((best *)(groups[i] + offset))->heap) <= 0;
    }
    return tr_sel_where(task, may_stay, batch->row_count, true, out);
}

static tr_status push_preselect(tr_task *task, tr_op *op, uint32_t input, tr_batch *batch)
{
    (void)input;
    preselect_op *preselect = (preselect_op *)op;
    char **all_groups;
    char *const *groups;
    tr_sel kept;
    preselect_worker *own = &preselect->workers[task->worker];
    if (own->has_given_up)
        return tr_emit(task, op, batch);
    TR_TRY(find_groups(task, preselect, batch, &all_groups));
    uint32_t missing_count = 0;
    for (uint32_t i = 0; i < batch->row_count; i++)
        missing_count += !all_groups[i];
    own->has_given_up = missing_count > batch->row_count / 4 * 3;
    TR_TRY(screen_by_first_column(task, preselect, batch, all_groups, &kept));
    TR_TRY(tr_records_take(task, all_groups, kept, &groups));
    TR_TRY(tr_batch_select(task, batch, kept, &batch));
    TR_TRY(screen_by_heaps(task, preselect, batch, groups, &kept));
    TR_TRY(tr_batch_select(task, batch, kept, &batch));
    return tr_emit(task, op, batch);
}

static void close_preselect(tr_op *op)
{
    preselect_op *preselect = (preselect_op *)op;
    for (uint32_t i = 0; i < preselect->worker_count; i++)
        tr_arena_clear(&preselect->workers[i].arena);
}

const tr_op_class tr_op_preselect = {
    .bytes = sizeof(preselect_op),
    .open = open_preselect,
    .push = push_preselect,
    .close = close_preselect,
};
