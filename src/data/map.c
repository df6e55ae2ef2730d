/* Pig's maps are Java HashMaps, and print in the order of their buckets. Entries are put in that
 * order once, when a map is made. */
#include "data/map.h"

#include <stdlib.h>
#include <unistr.h>

#include "data/list.h"

typedef struct entry {
    const tr_str *key;
    uint32_t hash;
    uint32_t bucket;
    uint32_t first_place; /* where the key was first written, which orders a bucket */
    uint32_t last_place;  /* where its final value is */
} entry;

/* String.hashCode over UTF-16 units, spread as HashMap does. */
static uint32_t java_hash(const tr_str *key)
{
    const uint8_t *bytes = (const uint8_t *)tr_str_bytes(key);
    uint32_t hash = 0;
    for (size_t done = 0; done < key->length;) {
        ucs4_t character;
        done += (size_t)u8_mbtouc(&character, bytes + done, key->length - done);
        if (character >= 0x10000) {
            hash = 31 * hash + (0xd800 + ((character - 0x10000) >> 10));
            character = 0xdc00 + (character & 0x3ff);
        }
        hash = 31 * hash + character;
    }
    return hash ^ hash >> 16;
}

static int order_of(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int by_key(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int order = a->hash != b->hash ? order_of(a->hash, b->hash) : tr_str_compare(a->key, b->key);
    return order ? order : order_of(a->first_place, b->first_place);
}

static int by_bucket(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    return a->bucket != b->bucket ? order_of(a->bucket, b->bucket)
                                  : order_of(a->first_place, b->first_place);
}

TR_INLINE void sort_entries(entry *entries, size_t count,
                            int (*compare)(const void *, const void *))
{
    enum { INSERTION_LIMIT = 16 };
    if (count > INSERTION_LIMIT) {
        qsort(entries, count, sizeof *entries, compare);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        entry moving = entries[i];
        size_t place = i;
        for (; place > 0 && compare(&entries[place - 1], &moving) > 0; place--)
            entries[place] = entries[place - 1];
        entries[place] = moving;
    }
}

/* Returns how many entries are left. */
static uint32_t arrange(const tr_str *keys, uint32_t count, entry *entries)
{
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (entry){&keys[i], java_hash(&keys[i]), 0, i, i};
    sort_entries(entries, count, by_key);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept > 0 && tr_str_equal(entries[kept - 1].key, entries[i].key))
            entries[kept - 1].last_place = entries[i].last_place;
        else
            entries[kept++] = entries[i];
    }
    size_t bucket_count = 16;
    while (kept > bucket_count / 4 * 3)
        bucket_count *= 2;
    for (uint32_t i = 0; i < kept; i++)
        entries[i].bucket = entries[i].hash & (bucket_count - 1);
    sort_entries(entries, kept, by_bucket);
    return kept;
}

static bool have_same_keys(const tr_str *keys, tr_span a, tr_span b)
{
    bool are_same = a.count == b.count;
    for (uint32_t i = 0; are_same && i < a.count; i++)
        are_same = tr_str_equal(&keys[a.start + i], &keys[b.start + i]);
    return are_same;
}

tr_status tr_map_make(tr_task *task, const tr_type *type, uint32_t count, const uint32_t *offsets,
                      const tr_vec *keys, const tr_vec *values, const uint8_t *nulls,
                      const tr_vec **out)
{
    entry *entries = TR_SCRATCH(task, entry, offsets[count]);
    uint32_t *places = TR_SCRATCH(task, uint32_t, offsets[count]);
    uint32_t *kept_offsets = TR_SCRATCH(task, uint32_t, (size_t)count + 1);
    kept_offsets[0] = 0;
    uint32_t kept = 0;
    tr_span arranged = {0};
    for (uint32_t row = 0; row < count; row++) {
        tr_span written = {offsets[row], offsets[row + 1] - offsets[row]};
        /* Neighbouring maps mostly have the same keys, and so the same arrangement. */
        if (!have_same_keys(keys->strs, written, arranged)) {
            kept = arrange(keys->strs + written.start, written.count, entries);
            arranged = written;
        }
        for (uint32_t i = 0; i < kept; i++)
            places[kept_offsets[row] + i] = written.start + entries[i].last_place;
        kept_offsets[row + 1] = kept_offsets[row] + kept;
    }
    tr_sel order = {places, kept_offsets[count]};
    const tr_vec *pair[2];
    const tr_vec *pairs;
    TR_TRY(tr_vec_take(task, keys, order, &pair[0]));
    TR_TRY(tr_vec_take(task, values, order, &pair[1]));
    TR_TRY(tr_tuple_make(task, tr_type_element(type), order.count, pair, NULL, &pairs));
    return tr_list_make(task, type, count, kept_offsets, pairs, nulls, out);
}

tr_status tr_map_lookup(tr_task *task, const tr_vec *maps, const tr_str *key, const tr_vec **out)
{
    const tr_vec *pairs = maps->children[0];
    const tr_str *keys = pairs->children[0]->strs;
    uint32_t *places = TR_SCRATCH(task, uint32_t, maps->count);
    for (uint32_t row = 0; row < maps->count; row++) {
        uint32_t place = maps->spans[row].start;
        uint32_t end = place + maps->spans[row].count;
        while (place < end && !tr_str_equal(&keys[place], key))
            place++;
        places[row] = place < end ? place : TR_NO_ROW;
    }
    return tr_vec_take_or_null(task, pairs->children[1], (tr_sel){places, maps->count}, out);
}
