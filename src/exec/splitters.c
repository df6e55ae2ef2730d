#include "exec/splitters.h"

#include "data/sort.h"

TR_INLINE tr_excerpt excerpt_of(const tr_splitters *splitters, const tr_str *key)
{
    size_t skipped = splitters->prefix_length;
    const char *bytes = tr_str_bytes(key);
    for (size_t done = 0; done < skipped; done += 8) {
        size_t unused_bits = 64 - 8 * tr_min(skipped - done, 8);
        uint64_t own = __builtin_bswap64(tr_load_word(bytes + done)) >> unused_bits;
        uint64_t usual = __builtin_bswap64(tr_load_word(splitters->prefix + done)) >> unused_bits;
        /* No key is a prefix of another, so a shorter key differs before its end. */
        if (TR_UNLIKELY(own != usual))
            return own < usual ? 0 : ~(tr_excerpt)0;
    }
    return (tr_excerpt)tr_str_sort_word(key, skipped) << 64 | tr_str_sort_word(key, skipped + 8);
}

tr_status tr_splitters_make(tr_task *task, tr_arena *arena, const tr_str **sample,
                            size_t sample_count, size_t range_count, tr_splitters *out)
{
    TR_TRY(tr_sort_keys(task, sample, sample_count, 0));
    char *memory = TR_NEW(arena, char, (range_count + 1) * sizeof(tr_excerpt));
    *out = (tr_splitters){
        .keys = TR_NEW(arena, tr_str, range_count),
        .excerpts = (tr_excerpt *)(memory + (-(uintptr_t)memory & (sizeof(tr_excerpt) - 1))),
        .count = range_count,
    };
    for (size_t range = 0; range < range_count; range++) {
        out->keys[range] = *sample[range * sample_count / range_count];
        TR_TRY(tr_str_keep(arena, &out->keys[range]));
    }
    const tr_str *last = sample[sample_count - 1];
    out->prefix = tr_str_bytes(out->keys);
    while (out->prefix_length < tr_min(out->keys->length, last->length) &&
           out->prefix[out->prefix_length] == tr_str_bytes(last)[out->prefix_length])
        out->prefix_length++;
    for (size_t range = 0; range < range_count; range++)
        out->excerpts[range] = excerpt_of(out, &out->keys[range]);
    return TR_OK;
}

/* Searches for several keys in step and without branches, so that their waits overlap. */
TR_KERNEL void classify(const tr_splitters *splitters, const tr_str *const *keys, size_t count,
                        uint16_t *range_of)
{
    enum { LANES = 8 };
    const tr_excerpt *excerpts = splitters->excerpts;
    for (size_t first = 0; first < count; first += LANES) {
        tr_excerpt wanted[LANES];
        size_t ranges[LANES] = {0};
        for (size_t lane = 0; lane < LANES; lane++)
            wanted[lane] = excerpt_of(splitters, keys[tr_min(first + lane, count - 1)]);
        for (size_t step = splitters->count / 2; step > 0; step /= 2) {
#pragma GCC unroll LANES
            for (size_t lane = 0; lane < LANES; lane++)
                ranges[lane] += step & -(size_t)(wanted[lane] >= excerpts[ranges[lane] + step]);
        }
        for (size_t lane = 0; lane < tr_min(LANES, count - first); lane++)
            range_of[first + lane] = (uint16_t)ranges[lane];
    }
}

void tr_splitters_classify(const tr_splitters *splitters, const tr_str *const *keys, size_t count,
                           uint16_t *range_of)
{
    classify(splitters, keys, count, range_of);
}

/* The part of a key that is in `range` or an earlier one. */
static uint16_t route_exactly(const tr_splitters *splitters, const tr_str *key, uint32_t range)
{
    if (range > 0 && tr_str_compare(key, &splitters->keys[range]) < 0)
        range = tr_strs_search(splitters->keys, 1, range, key, true) - 1;
    return (uint16_t)(2 * range - (range > 0 && tr_str_equal(key, &splitters->keys[range])));
}

void tr_splitters_route(const tr_splitters *splitters, const tr_str *const *keys, size_t count,
                        uint16_t *out)
{
    classify(splitters, keys, count, out);
    for (size_t i = 0; i < count; i++) {
        bool is_close = excerpt_of(splitters, keys[i]) == splitters->excerpts[out[i]];
        out[i] = is_close ? route_exactly(splitters, keys[i], out[i]) : (uint16_t)(2 * out[i]);
    }
}
