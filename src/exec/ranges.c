#include "exec/ranges.h"

#include <stdlib.h>

#include "base/workers.h"
#include "exec/splitters.h"

enum { RANGE_ROWS = 8192, MOST_RANGES = 4096, SAMPLES_PER_RANGE = 8, SHARES_PER_THREAD = 4 };

typedef struct parting {
    const tr_key_chunk *chunks;
    size_t chunk_count;
    size_t *chunk_starts;
    size_t share_count; /* the chunks are dealt out in this many runs */

    tr_splitters splitters;
    size_t range_count; /* a power of two */

    uint16_t *range_of; /* by row */
    size_t *places;     /* by share and range: first a count, then where its next key goes */
    const tr_str **keys;
} parting;

static int by_input_order(const void *left, const void *right)
{
    const tr_key_chunk *a = left;
    const tr_key_chunk *b = right;
    if (a->morsel != b->morsel)
        return a->morsel < b->morsel ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

tr_status tr_key_chunks_sample(tr_task *task, const tr_key_chunk *chunks, size_t chunk_count,
                               size_t count, const tr_str ***out)
{
    size_t total = 0;
    for (size_t c = 0; c < chunk_count; c++)
        total += chunks[c].count;
    *out = TR_SCRATCH(task, const tr_str *, count);
    size_t stride = tr_max(total / count, 1);
    for (size_t i = 0, first_row = 0; i < count; i++) {
        /* Off the beat, since an input may repeat itself at just this stride. */
        size_t row = i * total / count + (i * 0x9e3779b9 >> 8) % stride;
        for (; first_row + chunks->count <= row; chunks++)
            first_row += chunks->count;
        (*out)[i] = chunks->keys[row - first_row];
    }
    return TR_OK;
}

static size_t first_chunk(const parting *state, size_t share)
{
    return state->chunk_count * share / state->share_count;
}

static tr_status classify_share(tr_task *task, void *context, size_t share)
{
    (void)task;
    const parting *state = context;
    size_t *counts = state->places + share * state->range_count;
    for (size_t c = first_chunk(state, share); c < first_chunk(state, share + 1); c++) {
        uint16_t *range_of = state->range_of + state->chunk_starts[c];
        tr_splitters_classify(&state->splitters, state->chunks[c].keys, state->chunks[c].count,
                              range_of);
        for (uint32_t i = 0; i < state->chunks[c].count; i++)
            counts[range_of[i]]++;
    }
    return TR_OK;
}

static tr_status place_share(tr_task *task, void *context, size_t share)
{
    (void)task;
    const parting *state = context;
    size_t *places = state->places + share * state->range_count;
    for (size_t c = first_chunk(state, share); c < first_chunk(state, share + 1); c++) {
        const uint16_t *range_of = state->range_of + state->chunk_starts[c];
        for (uint32_t i = 0; i < state->chunks[c].count; i++) {
            const tr_str **place = &state->keys[places[range_of[i]]++];
            *place = state->chunks[c].keys[i];
            __builtin_prefetch(place + 8, 1);
        }
    }
    return TR_OK;
}

static tr_status part_by_splitters(tr_task *task, parting *state, tr_ranges *out)
{
    size_t total = state->chunk_starts[state->chunk_count];
    size_t sample_count = state->range_count * SAMPLES_PER_RANGE;
    const tr_str **sample;
    TR_TRY(tr_key_chunks_sample(task, state->chunks, state->chunk_count, sample_count, &sample));
    TR_TRY(tr_splitters_make(task, &task->scratch, sample, sample_count, state->range_count,
                             &state->splitters));
    state->share_count = (size_t)SHARES_PER_THREAD * tr_workers_count(task);
    state->range_of = TR_SCRATCH(task, uint16_t, total);
    state->places = TR_SCRATCH_ZEROED(task, size_t, state->share_count * state->range_count);
    TR_TRY(tr_workers_run(task, state->share_count, total * sizeof(tr_str), classify_share, state));
    size_t next = 0;
    for (size_t range = 0; range < state->range_count; range++) {
        out->starts[range] = next;
        for (size_t share = 0; share < state->share_count; share++) {
            size_t *place = &state->places[share * state->range_count + range];
            size_t count = *place;
            *place = next;
            next += count;
        }
    }
    return tr_workers_run(task, state->share_count, total * sizeof(tr_str), place_share, state);
}

tr_status tr_ranges_make(tr_task *task, tr_arena *arena, tr_key_chunk *chunks, size_t chunk_count,
                         tr_ranges *out)
{
    qsort(chunks, chunk_count, sizeof *chunks, by_input_order);
    parting state = {.chunks = chunks, .chunk_count = chunk_count};
    state.chunk_starts = TR_SCRATCH_ZEROED(task, size_t, chunk_count + 1);
    for (size_t c = 0; c < chunk_count; c++)
        state.chunk_starts[c + 1] = state.chunk_starts[c] + chunks[c].count;
    size_t total = state.chunk_starts[chunk_count];

    out->count = state.range_count = tr_min(tr_next_power_of_two(total / RANGE_ROWS), MOST_RANGES);
    out->keys = state.keys = TR_NEW(arena, const tr_str *, total);
    out->starts = TR_NEW(arena, size_t, out->count + 1);
    out->starts[out->count] = total;
    /* With no sort key at all, the rows are only to be emitted in order, so any cuts will do. */
    if (out->count > 1 && chunks[0].keys[0]->length > 0)
        return part_by_splitters(task, &state, out);
    for (size_t c = 0; c < chunk_count; c++)
        memcpy(out->keys + state.chunk_starts[c], chunks[c].keys,
               chunks[c].count * sizeof(const tr_str *));
    for (size_t range = 0; range < out->count; range++)
        out->starts[range] = total * range / out->count;
    return TR_OK;
}
