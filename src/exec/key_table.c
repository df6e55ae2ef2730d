#include "exec/key_table.h"

#include "base/hash.h"

enum { ADDRESS_BITS = 48, STEP_ROWS = 256, CACHED_SLOT_COUNT = 1 << 15 };
#define ADDRESS_MASK (((uint64_t)1 << ADDRESS_BITS) - 1)

/* How many words of a key are compared, and how many strings it starts with. */
typedef struct shape {
    size_t words;
    size_t strings;
    uint64_t last_bits; /* those of the last word that are the key's */
} shape;

TR_INLINE uint64_t last_bits_of(const tr_layout *key)
{
    size_t spare_bytes = key->end - key->used_end;
    return spare_bytes < 8 ? UINT64_MAX >> 8 * spare_bytes : 0;
}

/* Runs `call` with `fixed` a constant for the usual shapes of key, so that its loops unroll. */
#define WITH_FIXED_SHAPE(key, call)                                                           \
    switch ((key)->tail_offset / 8 * 1024 + tr_min((key)->string_count, 1023)) {              \
        SHAPE_CASE(key, 1, 0, call)                                                           \
        SHAPE_CASE(key, 2, 0, call)                                                           \
        SHAPE_CASE(key, 3, 0, call)                                                           \
        SHAPE_CASE(key, 2, 1, call)                                                           \
        SHAPE_CASE(key, 3, 1, call)                                                           \
        SHAPE_CASE(key, 4, 1, call)                                                           \
        SHAPE_CASE(key, 5, 2, call)                                                           \
    default: {                                                                                \
        const shape fixed = {(key)->tail_offset / 8, (key)->string_count, last_bits_of(key)}; \
        call;                                                                                 \
    }                                                                                         \
    }
#define SHAPE_CASE(key, word_count, string_count, call)                    \
    case (word_count) * 1024 + (string_count): {                           \
        const shape fixed = {word_count, string_count, last_bits_of(key)}; \
        call;                                                              \
        break;                                                             \
    }

TR_INLINE uint64_t word_at(shape key, const char *record, size_t index)
{
    return tr_load_word(record + 8 * index) & (index + 1 == key.words ? key.last_bits : UINT64_MAX);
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
        hash = tr_hash_mix(hash, word_at(key, record, i));
    return hash;
}

/* A long string of a held record lies elsewhere, and is seldom in the cache. */
TR_INLINE void prefetch_strings(shape key, const char *record)
{
    for (size_t i = 0; i < key.strings; i++) {
        const tr_str *str = (const tr_str *)record + i;
        __builtin_prefetch(tr_str_bytes(str));
        __builtin_prefetch(tr_str_bytes(str) + str->length);
    }
}

TR_INLINE void hash_keys(shape key, char *const *records, size_t count, uint64_t *restrict hashes)
{
    enum { LEAD_ROWS = 24 };
    for (size_t i = 0; i < count; i++) {
        if (key.strings > 0 && i + LEAD_ROWS < count &&
            !tr_str_is_inline((const tr_str *)records[i + LEAD_ROWS]))
            prefetch_strings(key, records[i + LEAD_ROWS]);
        hashes[i] = hash_key(key, records[i]);
    }
}

TR_KERNEL void hash_records(const tr_layout *key, char *const *records, size_t count,
                            uint64_t *hashes)
{
    WITH_FIXED_SHAPE(key, hash_keys(fixed, records, count, hashes))
}

tr_status tr_keys_hash(tr_task *task, const tr_layout *key, char *const *records, uint32_t count,
                       tr_keys *out)
{
    uint64_t *hashes = TR_SCRATCH(task, uint64_t, count);
    hash_records(key, records, count, hashes);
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
        difference |= word_at(key, a, i) ^ word_at(key, b, i);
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

/* Settles most keys without a branch, by the first two slots and a comparison of words. Each loop's
 * loads are independent, so their cache misses overlap. Returns how many rows it lists as open. */
TR_INLINE size_t try_first_slots(shape key, const tr_key_table *tables, size_t partition_mask,
                                 bool lists_absent, tr_keys keys, char **restrict out,
                                 uint32_t *restrict open_rows)
{
    for (size_t i = 0; (partition_mask || tables->slot_mask >= CACHED_SLOT_COUNT) && i < keys.count;
         i++) {
        const tr_key_table *table = &tables[tr_partition_of(keys.hashes[i]) & partition_mask];
        __builtin_prefetch(&table->slots[keys.hashes[i] & table->slot_mask]);
    }
    for (size_t i = 0; i < keys.count; i++) {
        uint64_t hash = keys.hashes[i];
        const tr_key_table *table = &tables[tr_partition_of(hash) & partition_mask];
        uint64_t first = table->slots[hash & table->slot_mask];
        uint64_t second = table->slots[(hash + 1) & table->slot_mask];
        uint64_t ends_at_first =
            -(uint64_t)(((first & ~ADDRESS_MASK) == tag_of(hash)) | (first == 0));
        out[i] = record_in((first & ends_at_first) | (second & ~ends_at_first));
        __builtin_prefetch(out[i]);
    }
    size_t open_count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const char *wanted = keys.records[i];
        uintptr_t is_absent = -(uintptr_t)(out[i] == NULL);
        const char *candidate = record_in((uintptr_t)out[i] | ((uintptr_t)wanted & is_absent));
        uint64_t difference = lists_absent ? is_absent : 0;
        for (size_t w = 0; w < key.words; w++)
            difference |= word_at(key, candidate, w) ^ word_at(key, wanted, w);
        open_rows[open_count] = (uint32_t)i;
        open_count += difference != 0;
    }
    for (size_t open = 0; key.strings > 0 && open < open_count; open++) {
        const char *candidate = out[open_rows[open]];
        prefetch_strings(key, candidate ? candidate : keys.records[0]);
    }
    return open_count;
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
    for (size_t first = 0; first < table->count; first += STEP_ROWS) {
        uint64_t hashes[STEP_ROWS];
        size_t count = tr_min(STEP_ROWS, table->count - first);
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

static TR_NOINLINE tr_status copy_tail(const tr_key_table *table, const char *wanted, char *record)
{
    const tr_layout *key = table->key;
    char *tail = record + key->tail_offset;
    memcpy(tail, wanted + key->tail_offset, key->end - key->tail_offset);
    for (size_t i = 0; i < key->tail_string_count; i++)
        TR_TRY(tr_str_keep(table->arena, (tr_str *)tail + i));
    return TR_OK;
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
    if (TR_UNLIKELY(table->key->end > 8 * key.words))
        TR_TRY(copy_tail(table, wanted, record));
    *out = table->records[table->count++] = record;
    return TR_OK;
}

TR_INLINE tr_status add_keys(shape key, tr_key_table *table, tr_keys keys, char **out,
                             uint32_t *open_rows)
{
    size_t open_count = try_first_slots(key, table, 0, true, keys, out, open_rows);
    for (size_t open = 0; open < open_count; open++) {
        size_t i = open_rows[open];
        if (TR_UNLIKELY(table->count == table->capacity))
            TR_TRY(make_room(table));
        uint64_t *slot =
            find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]);
        out[i] = record_in(*slot);
        if (*slot)
            continue;
        TR_TRY(new_record(key, table, keys.records[i], &out[i]));
        *slot = tag_of(keys.hashes[i]) | (uintptr_t)out[i];
    }
    return TR_OK;
}

TR_KERNEL tr_status add_records(tr_key_table *table, tr_keys keys, char **out, uint32_t *open_rows)
{
    tr_status status;
    WITH_FIXED_SHAPE(table->key, status = add_keys(fixed, table, keys, out, open_rows))
    return status;
}

TR_INLINE void find_keys(shape key, const tr_key_table *tables, size_t partition_mask, tr_keys keys,
                         char **out, uint32_t *open_rows)
{
    size_t open_count = try_first_slots(key, tables, partition_mask, false, keys, out, open_rows);
    for (size_t open = 0; open < open_count; open++) {
        size_t i = open_rows[open];
        const tr_key_table *table = &tables[tr_partition_of(keys.hashes[i]) & partition_mask];
        out[i] = record_in(
            *find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]));
    }
}

TR_KERNEL void find_records(const tr_key_table *tables, bool is_partitioned, tr_keys keys,
                            char **out, uint32_t *open_rows)
{
    if (is_partitioned)
        WITH_FIXED_SHAPE(tables->key,
                         find_keys(fixed, tables, TR_PARTITION_COUNT - 1, keys, out, open_rows))
    else
        WITH_FIXED_SHAPE(tables->key, find_keys(fixed, tables, 0, keys, out, open_rows))
}

static tr_keys step_of(tr_keys keys, uint32_t first)
{
    return (tr_keys){keys.records + first, keys.hashes + first,
                     (uint32_t)tr_min(STEP_ROWS, keys.count - first)};
}

tr_status tr_key_table_add(tr_task *task, tr_key_table *table, tr_keys keys, char ***out)
{
    uint32_t open_rows[STEP_ROWS];
    *out = TR_SCRATCH(task, char *, keys.count);
    for (uint32_t first = 0; first < keys.count; first += STEP_ROWS)
        TR_TRY(add_records(table, step_of(keys, first), *out + first, open_rows));
    return TR_OK;
}

tr_status tr_key_table_find(tr_task *task, const tr_key_table *tables, bool is_partitioned,
                            tr_keys keys, char ***out)
{
    uint32_t open_rows[STEP_ROWS];
    *out = TR_SCRATCH(task, char *, keys.count);
    for (uint32_t first = 0; first < keys.count; first += STEP_ROWS)
        find_records(tables, is_partitioned, step_of(keys, first), *out + first, open_rows);
    return TR_OK;
}

TR_INLINE bool enter_keys(shape key, tr_key_table *table, tr_keys keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        uint64_t *slot =
            find_slot(key, table->slots, table->slot_mask, keys.records[i], keys.hashes[i]);
        if (*slot)
            return false;
        *slot = tag_of(keys.hashes[i]) | (uintptr_t)keys.records[i];
    }
    return true;
}

bool tr_key_table_enter_unique(tr_key_table *table, tr_keys keys)
{
    bool are_unique;
    WITH_FIXED_SHAPE(table->key, are_unique = enter_keys(fixed, table, keys))
    return are_unique;
}

tr_status tr_key_table_fill_lists(const tr_key_table *table, size_t offset, char *const *rows,
                                  char *const *owners, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        tr_row_list_at(owners[i], offset)->count++;
    char **next = TR_NEW(table->arena, char *, count);
    for (size_t i = 0; i < table->count; i++) {
        tr_row_list *list = tr_row_list_at(table->records[i], offset);
        next += list->count;
        list->rows = next;
    }
    for (uint32_t i = count; i-- > 0;)
        *--tr_row_list_at(owners[i], offset)->rows = rows[i];
    return TR_OK;
}
