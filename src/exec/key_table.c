#include "exec/key_table.h"

#include "base/hash.h"

enum { ADDRESS_BITS = 48, SLOT_LOOKAHEAD = 32, RECORD_LOOKAHEAD = 16, CACHED_SLOT_COUNT = 1 << 15 };
#define ADDRESS_MASK (((uint64_t)1 << ADDRESS_BITS) - 1)

/* The size of a key in words, and how many strings it starts with. */
typedef struct shape {
    size_t words;
    size_t strings;
} shape;

/* Runs `call` with `fixed` a constant for the usual shapes of key, so that its loops unroll. */
#define WITH_FIXED_SHAPE(key, call)                                      \
    switch ((key)->end / 8 * 1024 + tr_min((key)->string_count, 1023)) { \
        SHAPE_CASE(1, 0, call)                                           \
        SHAPE_CASE(2, 0, call)                                           \
        SHAPE_CASE(3, 0, call)                                           \
        SHAPE_CASE(2, 1, call)                                           \
        SHAPE_CASE(3, 1, call)                                           \
        SHAPE_CASE(4, 1, call)                                           \
        SHAPE_CASE(5, 2, call)                                           \
    default: {                                                           \
        const shape fixed = {(key)->end / 8, (key)->string_count};       \
        call;                                                            \
    }                                                                    \
    }
#define SHAPE_CASE(word_count, string_count, call)      \
    case (word_count)*1024 + (string_count): {          \
        const shape fixed = {word_count, string_count}; \
        call;                                           \
        break;                                          \
    }

TR_INLINE uint64_t word_at(const char *record, size_t index)
{
    return tr_load_word(record + 8 * index);
}

TR_INLINE uint64_t hash_key(shape key, const char *record)
{
    uint64_t hash = 0x2d358dccaa6c78a5;
    for (size_t i = 0; i < key.strings; i++) {
        const tr_str *str = (const tr_str *)record + i;
        uint64_t rest =
            TR_LIKELY(tr_str_is_inline(str)) ? str->tail : tr_hash_bytes(str->pointer, str->length);
        hash = tr_hash_mix(tr_hash_mix(hash, str->head), rest);
    }
    for (size_t i = 2 * key.strings; i < key.words; i++)
        hash = tr_hash_mix(hash, word_at(record, i));
    return hash;
}

TR_INLINE void hash_keys(shape key, char *const *records, size_t count, uint64_t *restrict hashes)
{
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_key(key, records[i]);
}

TR_KERNEL void hash_records(const tr_layout *key, char *const *records, size_t count,
                            uint64_t *hashes)
{
    WITH_FIXED_SHAPE(key, hash_keys(fixed, records, count, hashes))
}

tr_status tr_keys_hash(tr_task *task, const tr_layout *key, char *const *records, uint32_t count,
                       tr_keys *out)
{
    /* The hashes past the end let the probing loops look ahead without a check. */
    uint64_t *hashes = TR_SCRATCH(task, uint64_t, (size_t)count + SLOT_LOOKAHEAD);
    hash_records(key, records, count, hashes);
    memset(hashes + count, 0, SLOT_LOOKAHEAD * sizeof *hashes);
    *out = (tr_keys){records, hashes, count};
    return TR_OK;
}

tr_status tr_keys_make(tr_task *task, const tr_layout *key, const tr_vec *const *columns,
                       uint32_t count, size_t record_bytes, tr_arena *keep, tr_keys *out)
{
    char **records;
    TR_TRY(tr_records_new(task, record_bytes, count, &records));
    TR_TRY(tr_layout_write(task, key, columns, records, count, keep));
    return tr_keys_hash(task, key, records, count, out);
}

TR_INLINE bool are_equal(shape key, const char *a, const char *b)
{
    uint64_t difference = 0;
    for (size_t i = 2 * key.strings; i < key.words; i++)
        difference |= word_at(a, i) ^ word_at(b, i);
    for (size_t i = 0; i < key.strings; i++)
        difference |= !tr_str_equal((const tr_str *)a + i, (const tr_str *)b + i);
    return difference == 0;
}

/* The bits below those that choose the partition. */
TR_INLINE uint64_t tag_of(uint64_t hash)
{
    return (hash << TR_PARTITION_BITS) & ~ADDRESS_MASK;
}

TR_INLINE char *record_in(uint64_t slot)
{
    return (char *)(slot & ADDRESS_MASK); // NOLINT(performance-no-int-to-ptr)
}

/* The key's slot, or the empty one where it belongs. */
TR_INLINE uint64_t *find_slot(shape key, uint64_t *slots, size_t mask, const char *wanted,
                              uint64_t hash)
{
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        uint64_t slot = slots[index];
        if (TR_LIKELY((slot & ~ADDRESS_MASK) == tag_of(hash) && slot &&
                      are_equal(key, record_in(slot), wanted)))
            return &slots[index];
        if (!slot)
            return &slots[index];
    }
}

TR_INLINE void fetch_ahead(const tr_key_table *tables, size_t partition_mask,
                           const uint64_t *hashes)
{
    uint64_t far = hashes[SLOT_LOOKAHEAD];
    const tr_key_table *table = &tables[tr_partition_of(far) & partition_mask];
    __builtin_prefetch(&table->slots[far & table->slot_mask]);

    /* The record is most often in the first slot or the second. */
    uint64_t near = hashes[RECORD_LOOKAHEAD];
    table = &tables[tr_partition_of(near) & partition_mask];
    uint64_t first = table->slots[near & table->slot_mask];
    uint64_t second = table->slots[(near + 1) & table->slot_mask];
    uint64_t is_first = -(uint64_t)((first & ~ADDRESS_MASK) == tag_of(near));
    __builtin_prefetch(record_in((first & is_first) | (second & ~is_first)));
}

/* Small tables are kept sparse, since a collision costs a mispredicted branch. */
static size_t slot_count_for(size_t capacity)
{
    return tr_next_power_of_two(tr_max(2 * capacity, tr_min(8 * capacity, CACHED_SLOT_COUNT)));
}

static tr_status allocate_slots(tr_key_table *table, size_t capacity)
{
    size_t slot_count = slot_count_for(capacity);
    table->slots = TR_NEW_ZEROED(table->arena, uint64_t, slot_count);
    table->slot_mask = slot_count - 1;
    return TR_OK;
}

static tr_status grow(tr_key_table *table, size_t capacity)
{
    char **records = TR_NEW(table->arena, char *, capacity);
    if (table->count)
        memcpy(records, table->records, table->count * sizeof *records);
    table->records = records;
    table->capacity = capacity;
    if (table->slot_mask + 1 == slot_count_for(capacity))
        return TR_OK;
    TR_TRY(allocate_slots(table, capacity));
    enum { STEP = 256 };
    for (size_t first = 0; first < table->count; first += STEP) {
        uint64_t hashes[STEP];
        size_t count = tr_min(STEP, table->count - first);
        hash_records(table->key, records + first, count, hashes);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&table->slots[hashes[i] & table->slot_mask]);
        for (size_t i = 0; i < count; i++) {
            size_t index = hashes[i] & table->slot_mask;
            while (table->slots[index])
                index = (index + 1) & table->slot_mask;
            table->slots[index] = tag_of(hashes[i]) | (uintptr_t)records[first + i];
        }
    }
    return TR_OK;
}

tr_status tr_key_table_init(tr_arena *arena, const tr_layout *key, size_t record_bytes,
                            size_t expected_count, tr_key_table *out)
{
    *out = (tr_key_table){.key = key, .record_bytes = record_bytes, .arena = arena};
    return allocate_slots(out, expected_count);
}

/* Makes room for at least one more record. The slots may have been sized for more already. */
static TR_NOINLINE tr_status make_room(tr_key_table *table)
{
    size_t capacity = tr_max(2 * table->capacity, 8);
    while (slot_count_for(capacity) < table->slot_mask + 1)
        capacity *= 2;
    return grow(table, capacity);
}

TR_INLINE tr_status new_record(shape key, tr_key_table *table, const char *wanted, char **out)
{
    size_t words = table->record_bytes / 8;
    char *record = TR_NEW(table->arena, char, table->record_bytes);
    memcpy(record, wanted, 8 * key.words);
    /* In pieces that may pass the end, where nothing lies yet; memset would be a call. */
    for (size_t i = key.words; i < words; i += 4) {
        memset(record + 8 * i, 0, 32);
        __asm__("" ::: "memory");
    }
    for (size_t i = 0; i < key.strings; i++)
        TR_TRY(tr_str_keep(table->arena, (tr_str *)record + i));
    *out = table->records[table->count++] = record;
    return TR_OK;
}

TR_INLINE tr_status add_keys(shape key, tr_key_table *table, tr_keys keys, char **out)
{
    bool is_large = table->slot_mask >= CACHED_SLOT_COUNT;
    for (size_t i = 0; i < keys.count; i++) {
        if (is_large)
            fetch_ahead(table, 0, keys.hashes + i);
        uint64_t *slot =
            find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]);
        out[i] = record_in(*slot);
        if (*slot)
            continue;
        if (TR_UNLIKELY(table->count == table->capacity)) {
            TR_TRY(make_room(table));
            slot = find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]);
        }
        TR_TRY(new_record(key, table, keys.records[i], &out[i]));
        *slot = tag_of(keys.hashes[i]) | (uintptr_t)out[i];
    }
    return TR_OK;
}

TR_KERNEL tr_status add_records(tr_key_table *table, tr_keys keys, char **out)
{
    tr_status status;
    WITH_FIXED_SHAPE(table->key, status = add_keys(fixed, table, keys, out))
    return status;
}

tr_status tr_key_table_add(tr_task *task, tr_key_table *table, tr_keys keys, char ***out)
{
    *out = TR_SCRATCH(task, char *, keys.count);
    return add_records(table, keys, *out);
}

TR_INLINE void find_keys(shape key, const tr_key_table *tables, size_t partition_mask, tr_keys keys,
                         char **restrict out)
{
    bool is_large = partition_mask || tables->slot_mask >= CACHED_SLOT_COUNT;
    for (size_t i = 0; i < keys.count; i++) {
        if (is_large)
            fetch_ahead(tables, partition_mask, keys.hashes + i);
        const tr_key_table *table = &tables[tr_partition_of(keys.hashes[i]) & partition_mask];
        out[i] = record_in(
            *find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]));
    }
}

TR_KERNEL void find_records(const tr_key_table *tables, size_t partition_mask, tr_keys keys,
                            char **out)
{
    WITH_FIXED_SHAPE(tables->key, find_keys(fixed, tables, partition_mask, keys, out))
}

tr_status tr_key_table_find(tr_task *task, const tr_key_table *tables, bool is_partitioned,
                            tr_keys keys, char ***out)
{
    *out = TR_SCRATCH(task, char *, keys.count);
    find_records(tables, is_partitioned ? TR_PARTITION_COUNT - 1 : 0, keys, *out);
    return TR_OK;
}

tr_status tr_key_table_look_up(tr_task *task, tr_key_table *table, const tr_vec *const *columns,
                               uint32_t count, bool may_add, char ***out)
{
    bool has_one_key = table->key->field_count == 0;
    tr_keys keys;
    TR_TRY(tr_keys_make(task, table->key, columns, has_one_key ? 1 : count, table->key->end, NULL,
                        &keys));
    TR_TRY(may_add ? tr_key_table_add(task, table, keys, out)
                   : tr_key_table_find(task, table, false, keys, out));
    if (has_one_key) {
        char *record = **out;
        *out = TR_SCRATCH(task, char *, count);
        for (uint32_t i = 0; i < count; i++)
            (*out)[i] = record;
    }
    return TR_OK;
}

TR_INLINE bool chain_keys(shape key, tr_key_table *table, tr_keys keys)
{
    uint64_t earlier_slots = 0;
    for (size_t i = keys.count; i-- > 0;) {
        uint64_t *slot =
            find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]);
        tr_store_word(*slot & ADDRESS_MASK, keys.records[i] + 8 * key.words);
        earlier_slots |= *slot;
        *slot = tag_of(keys.hashes[i]) | (uintptr_t)keys.records[i];
    }
    return earlier_slots != 0;
}

bool tr_key_table_chain(tr_key_table *table, tr_keys keys)
{
    bool has_repeats;
    WITH_FIXED_SHAPE(table->key, has_repeats = chain_keys(fixed, table, keys))
    return has_repeats;
}
