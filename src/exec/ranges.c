/* Keys are compared with the splitters by 16 bytes only: those after the prefix that the whole
 * sample shares. Keys that agree in them land in one range, which is right however large it gets.
 */
#include "exec/ranges.h"

#include <stdlib.h>

#include "base/workers.h"
#include "data/sort.h"

enum { RANGE_ROWS = 8192, MOST_RANGES = 4096, SAMPLES_PER_RANGE = 8, SHARES_PER_THREAD = 4 };

typedef unsigned __int128 excerpt;

typedef struct parting {
    const tr_key_chunk *chunks;
    size_t chunk_count;
    size_t *chunk_starts;
    size_t share_count; /* the chunks are dealt out in this many runs */

    const char *prefix;
    size_t prefix_length;
    excerpt *splitters; /* `splitters[r]` is the least excerpt of range `r` */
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

TR_INLINE excerpt excerpt_of(const parting *state, const tr_str *key)
{
    size_t skipped = state->prefix_length;
    const char *bytes = tr_str_bytes(key);
    for (size_t done = 0; done < skipped; done += 8) {
        size_t unused_bits = 64 - 8 * tr_min(skipped - done, 8);
        uint64_t own = __builtin_bswap64(tr_load_word(bytes + done)) >> unused_bits;
        uint64_t usual = __builtin_bswap64(tr_load_word(state->prefix + done)) >> unused_bits;
        /* No key is a prefix of another, so a shorter key differs before its end. */
        if (TR_UNLIKELY(own != usual))
            return own < usual ? 0 : ~(excerpt)0;
    }
    return (excerpt)tr_str_sort_word(key, skipped) << 64 | tr_str_sort_word(key, skipped + 8);
}

static tr_status choose_splitters(tr_task *task, size_t total, parting *state)
{
    size_t count = state->range_count * SAMPLES_PER_RANGE;
    const tr_str **sample = TR_SCRATCH(task, const tr_str *, count);
    size_t stride = total / count;
    for (size_t i = 0, chunk = 0; i < count; i++) {
        /* Off the beat, since an input may repeat itself at just this stride. */
        size_t row = i * stride + (i * 0x9e3779b9 >> 8) % stride;
        while (state->chunk_starts[chunk + 1] <= row)
            chunk++;
        sample[i] = state->chunks[chunk].keys[row - state->chunk_starts[chunk]];
    }
    TR_TRY(tr_sort_keys(task, sample, count, 0));

    const char *last = tr_str_bytes(sample[count - 1]);
    size_t shorter = tr_min(sample[0]->length, sample[count - 1]->length);
    state->prefix = tr_str_bytes(sample[0]);
    while (state->prefix_length < shorter &&
           state->prefix[state->prefix_length] == last[state->prefix_length])
        state->prefix_length++;
    char *memory = TR_SCRATCH(task, char, (state->range_count + 1) * sizeof(excerpt));
    state->splitters = (excerpt *)(memory + (-(uintptr_t)memory & (sizeof(excerpt) - 1)));
    for (size_t range = 0; range < state->range_count; range++)
        state->splitters[range] = excerpt_of(state, sample[range * SAMPLES_PER_RANGE]);
    return TR_OK;
}

/* Searches for several keys in step and without branches, so that their waits overlap. */
TR_KERNEL void classify_chunk(const parting *state, const tr_key_chunk *chunk, uint16_t *range_of)
{
    enum { LANES = 8 };
    const excerpt *splitters = state->splitters;
    for (size_t first = 0; first < chunk->count; first += LANES) {
        excerpt wanted[LANES];
        size_t ranges[LANES] = {0};
        for (size_t lane = 0; lane < LANES; lane++)
            wanted[lane] = excerpt_of(state, chunk->keys[tr_min(first + lane, chunk->count - 1)]);
        for (size_t step = state->range_count / 2; step > 0; step /= 2) {
#pragma GCC unroll LANES
            for (size_t lane = 0; lane < LANES; lane++)
                ranges[lane] += step & -(size_t)(wanted[lane] >= splitters[ranges[lane] + step]);
        }
        for (size_t lane = 0; lane < tr_min(LANES, chunk->count - first); lane++)
            range_of[first + lane] = (uint16_t)ranges[lane];
    }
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
        classify_chunk(state, &state->chunks[c], range_of);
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
    TR_TRY(choose_splitters(task, total, state));
    state->share_count = (size_t)SHARES_PER_THREAD * tr_workers_count(task);
    state->range_of = TR_SCRATCH(task, uint16_t, total);
    state->places = TR_SCRATCH_ZEROED(task, size_t, state->share_count * state->range_count);
    TR_TRY(
        tr_workers_run(task, state->share_count, total * sizeof(excerpt), classify_share, state));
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
    return tr_workers_run(task, state->share_count, total * sizeof(excerpt), place_share, state);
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
