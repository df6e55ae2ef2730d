#include "base/name_map.h"

#include "base/hash.h"

static tr_name_entry *find_slot(const tr_name_map *map, const char *name)
{
    size_t mask = map->slot_count - 1;
    size_t index = tr_hash_bytes(name, strlen(name)) & mask;
    while (map->slots[index].name && strcmp(map->slots[index].name, name) != 0)
        index = (index + 1) & mask;
    return &map->slots[index];
}

const void *tr_name_map_get(const tr_name_map *map, const char *name)
{
    return map->count ? find_slot(map, name)->value : NULL;
}

static void grow(tr_pool *pool, tr_name_map *map)
{
    tr_name_map old = *map;
    map->slot_count = tr_max(16, 2 * old.slot_count);
    map->slots = TR_POOL_NEW(pool, tr_name_entry, map->slot_count);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].name)
            *find_slot(map, old.slots[i].name) = old.slots[i];
    }
}

void tr_name_map_set(tr_pool *pool, tr_name_map *map, const char *name, const void *value)
{
    if (2 * map->count >= map->slot_count)
        grow(pool, map);
    tr_name_entry *slot = find_slot(map, name);
    map->count += !slot->name;
    *slot = (tr_name_entry){name, value};
}
