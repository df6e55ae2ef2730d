/* Each value gets a state of its own, and states are then merged. A list is cut into blocks as
 * wide as the window, so that any window is the end of one block and the start of the next. */
#include "func/window.h"

/* A window up to this wide is merged value by value, which sums doubles in Pig's order. */
enum { NARROW_WINDOW = 32, QUEUE_LENGTH = 256 };

typedef struct merger {
    tr_task *task;
    const tr_aggregate *aggregate;
    char **heads; /* for each value, the state of its block up to it */
    char **tails; /* and from it on */
    char **results;

    /* Merges that wait to be done in order, many to a call. */
    char *targets[QUEUE_LENGTH];
    char *sources[QUEUE_LENGTH];
    uint32_t queued;
} merger;

static tr_status flush(merger *m)
{
    uint32_t count = m->queued;
    m->queued = 0;
    return m->aggregate->merge(&m->task->scratch, m->targets, m->sources, 0, count);
}

TR_INLINE tr_status merge(merger *m, char *target, char *source)
{
    m->targets[m->queued] = target;
    m->sources[m->queued++] = source;
    return m->queued == QUEUE_LENGTH ? flush(m) : TR_OK;
}

/* A state for each value, which with `is_filled` has taken that value in. */
static tr_status make_states(merger *m, const tr_vec *values, bool is_filled, char ***out)
{
    size_t bytes = m->aggregate->state_bytes;
    char *memory = TR_SCRATCH_ZEROED(m->task, char, bytes * values->count);
    char **states = *out = TR_SCRATCH(m->task, char *, values->count);
    for (size_t i = 0; i < values->count; i++)
        states[i] = memory + i * bytes;
    return is_filled ? m->aggregate->update(&m->task->scratch, states, 0, values->count, values)
                     : TR_OK;
}

static tr_status scan_blocks(merger *m, int64_t width, int64_t start, int64_t end)
{
    for (int64_t first = start; first < end; first += width) {
        int64_t last = (first + width < end ? first + width : end) - 1;
        for (int64_t i = first; i < last; i++)
            TR_TRY(merge(m, m->heads[i + 1], m->heads[i]));
        for (int64_t i = last; m->tails && i > first; i--)
            TR_TRY(merge(m, m->tails[i - 1], m->tails[i]));
    }
    return TR_OK;
}

static tr_status merge_list(merger *m, tr_window window, int64_t start, int64_t end)
{
    int64_t width = window.before + window.after + 1;
    if (width > NARROW_WINDOW)
        TR_TRY(scan_blocks(m, width, start, end));
    for (int64_t i = start; i < end; i++) {
        int64_t first = i - window.before > start ? i - window.before : start;
        int64_t last = i + window.after < end ? i + window.after : end - 1;
        if (width <= NARROW_WINDOW || first > last) {
            for (int64_t j = first; j <= last; j++)
                TR_TRY(merge(m, m->results[i], m->heads[j]));
            continue;
        }
        int64_t into_block = (first - start) % width;
        assert(m->tails || into_block == 0);
        if (into_block > 0)
            TR_TRY(merge(m, m->results[i], m->tails[first]));
        if (into_block == 0 || last - first + into_block >= width)
            TR_TRY(merge(m, m->results[i], m->heads[last]));
    }
    return TR_OK;
}

tr_status tr_window_aggregate(tr_task *task, const tr_call *call, tr_window window,
                              const uint32_t *offsets, uint32_t list_count, const tr_vec *values,
                              const tr_vec **out)
{
    merger m = {.task = task, .aggregate = call->function->aggregate};
    TR_TRY(make_states(&m, values, false, &m.results));
    TR_TRY(make_states(&m, values, true, &m.heads));
    if (window.before != TR_UNBOUNDED && window.before + window.after >= NARROW_WINDOW)
        TR_TRY(make_states(&m, values, true, &m.tails));
    for (uint32_t list = 0; list < list_count; list++)
        TR_TRY(merge_list(&m, window, offsets[list], offsets[list + 1]));
    TR_TRY(flush(&m));
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, values->count));
    *out = result;
    return m.aggregate->finish(task, m.results, 0, result);
}
