#include "data/sort.h"

enum { INSERTION_LIMIT = 24, MOST_RADIX_BITS = 11, PREFETCH_DISTANCE = 24 };

/* A key, and the 8 bytes of it that are being sorted by. */
typedef struct entry {
    uint64_t word;
    const tr_str *key;
} entry;

static void sort_from(entry *entries, entry *spare, size_t count, size_t offset);

static void insertion_sort(entry *entries, entry *spare, size_t count, size_t offset)
{
    for (size_t i = 1; i < count; i++) {
        entry moving = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].word > moving.word; place--)
            entries[place] = entries[place - 1];
        entries[place] = moving;
    }
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count && entries[end].word == entries[first].word)
            continue;
        if (end - first > 1)
            sort_from(entries + first, spare, end - first, offset + 8);
        first = end;
    }
}

static uint64_t differing_bits(const entry *entries, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 1; i < count; i++)
        bits |= entries[i].word ^ entries[0].word;
    return bits;
}

/* Distributes by the highest bits in which the words differ, about one bucket for each entry. */
static void radix_sort(entry *entries, entry *spare, size_t count, size_t offset)
{
    uint64_t differing = differing_bits(entries, count);
    if (!differing) {
        sort_from(entries, spare, count, offset + 8);
        return;
    }
    if (count <= INSERTION_LIMIT) {
        insertion_sort(entries, spare, count, offset);
        return;
    }
    size_t significant_bits = 64 - (size_t)__builtin_clzll(differing);
    size_t count_bits = 64 - (size_t)__builtin_clzll(count);
    size_t radix_bits = tr_min(tr_min(count_bits, MOST_RADIX_BITS), significant_bits);
    size_t shift = significant_bits - radix_bits;
    size_t mask = ((size_t)1 << radix_bits) - 1;

    size_t ends[(1 << MOST_RADIX_BITS) + 1];
    memset(ends, 0, (mask + 2) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(entries[i].word >> shift & mask) + 1]++;
    for (size_t bucket = 1; bucket <= mask; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[entries[i].word >> shift & mask]++] = entries[i];
    memcpy(entries, spare, count * sizeof *entries);

    /* Runs of small buckets are nearly in order, so one insertion sort finishes many at once. */
    size_t run_start = 0;
    for (size_t bucket = 0, start = 0; bucket <= mask; start = ends[bucket++]) {
        if (ends[bucket] - start <= INSERTION_LIMIT)
            continue;
        insertion_sort(entries + run_start, spare, start - run_start, offset);
        radix_sort(entries + start, spare, ends[bucket] - start, offset);
        run_start = ends[bucket];
    }
    insertion_sort(entries + run_start, spare, count - run_start, offset);
}

/* Sorts keys that agree before `offset`. If one ends there they all do, since no key is a prefix of
 * another. */
static void sort_from(entry *entries, entry *spare, size_t count, size_t offset)
{
    for (; count > 1 && offset < entries[0].key->length; offset += 8) {
        for (size_t i = 0; i < count; i++) {
            if (i + 2 * PREFETCH_DISTANCE < count) {
                __builtin_prefetch(entries[i + 2 * PREFETCH_DISTANCE].key);
                const char *bytes = tr_str_bytes(entries[i + PREFETCH_DISTANCE].key);
                __builtin_prefetch(bytes + offset);
                __builtin_prefetch(bytes + offset + 3 * sizeof(uint64_t));
            }
            entries[i].word = tr_str_sort_word(entries[i].key, offset);
        }
        if (differing_bits(entries, count)) {
            radix_sort(entries, spare, count, offset);
            return;
        }
    }
}

tr_status tr_sort_keys(tr_task *task, const tr_str **keys, size_t count, size_t equal_bytes)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    entry *entries = TR_SCRATCH(task, entry, 2 * count);
    for (size_t i = 0; i < count; i++)
        entries[i].key = keys[i];
    sort_from(entries, entries + count, count, equal_bytes);
    for (size_t i = 0; i < count; i++)
        keys[i] = entries[i].key;
    tr_arena_release(&task->scratch, mark);
    return TR_OK;
}

tr_status tr_sort_segments(tr_task *task, const tr_str *keys, const uint32_t *offsets,
                           uint32_t segment_count, tr_sel *out)
{
    size_t count = offsets[segment_count];
    uint32_t *rows = TR_SCRATCH(task, uint32_t, count);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    entry *entries = TR_SCRATCH(task, entry, 2 * count);
    for (size_t i = 0; i < count; i++)
        entries[i].key = &keys[i];
    for (uint32_t i = 0; i < segment_count; i++)
        sort_from(entries + offsets[i], entries + count, offsets[i + 1] - offsets[i], 0);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(entries[i].key - keys);
    tr_arena_release(&task->scratch, mark);
    *out = (tr_sel){rows, (uint32_t)count};
    return TR_OK;
}
