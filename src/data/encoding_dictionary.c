/* Finding the distinct strings of a column, and giving up early if too few repeat. */
#include "base/hash.h"
#include "data/encoding_parts.h"

enum {
    LEAST_ROWS = 8,
    FIRST_CHECK_ROWS = 16,
    CHANCE_REPEATS = 2,   /* how far a sample may fall short by chance */
    TELLING_REPEATS = 16, /* from this many on, their growth is more than chance */
};

/* The slots hold an entry's number plus 1, or 0. They are at most a quarter full. */
typedef struct table {
    uint32_t *slots;
    size_t mask;
} table;

TR_INLINE uint64_t hash_of(const tr_str *str)
{
    if (tr_str_is_inline(str))
        return tr_hash_mix(tr_hash_mix(0, str->head), str->tail);
    return tr_hash_bytes(str->pointer, str->length);
}

/* False once there would be more than `most_entries`. */
static bool add_rows(table index, const tr_str *strs, size_t first, size_t end,
                     uint32_t most_entries, tr_dictionary *dictionary)
{
    tr_str *entries = dictionary->entries;
    uint32_t *codes = dictionary->codes;
    uint32_t entry_count = dictionary->entry_count;
    for (size_t row = first; row < end; row++) {
        size_t slot = hash_of(&strs[row]) & index.mask;
        while (index.slots[slot] && !tr_str_equal(&entries[index.slots[slot] - 1], &strs[row]))
            slot = (slot + 1) & index.mask;
        if (!index.slots[slot]) {
            if (entry_count == most_entries)
                return false;
            entries[entry_count++] = strs[row];
            index.slots[slot] = entry_count;
        }
        codes[row] = index.slots[slot] - 1;
    }
    dictionary->entry_count = entry_count;
    return true;
}

/* Judges by the first `seen` of `count` rows, of whose first half `earlier_repeats` were repeats.
 */
static bool looks_hopeless(size_t count, size_t seen, size_t repeats, size_t earlier_repeats)
{
    if (repeats >= seen / 3)
        return false;
    /* If only half as many strings as rows are drawn from, seen * seen / count are repeats. */
    if (4 * (repeats + CHANCE_REPEATS) < 3 * (seen * seen / count))
        return true;
    /* Repeats that merely keep pace with the rows are a few common strings among unique ones. */
    return earlier_repeats >= TELLING_REPEATS && 2 * repeats < 5 * earlier_repeats;
}

tr_status tr_dictionary_try(tr_task *task, const tr_str *strs, uint32_t count, tr_dictionary *out)
{
    *out = (tr_dictionary){0};
    if (count < LEAST_ROWS)
        return TR_OK;
    uint32_t most_entries = count / 2;
    size_t slot_count = 2 * tr_next_power_of_two(count);
    table index = {TR_SCRATCH_ZEROED(task, uint32_t, slot_count), slot_count - 1};
    tr_dictionary dictionary = {0};
    dictionary.entries = TR_SCRATCH(task, tr_str, most_entries);
    dictionary.codes = TR_SCRATCH(task, uint32_t, count);

    size_t earlier_repeats = 0;
    for (size_t seen = 0; seen < count;) {
        size_t end = tr_min(tr_max(2 * seen, FIRST_CHECK_ROWS), count);
        if (!add_rows(index, strs, seen, end, most_entries, &dictionary))
            return TR_OK;
        seen = end;
        size_t repeats = seen - dictionary.entry_count;
        if (looks_hopeless(count, seen, repeats, earlier_repeats))
            return TR_OK;
        earlier_repeats = repeats;
    }
    *out = dictionary;
    return TR_OK;
}
