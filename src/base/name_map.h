/* A map from names to pointers, in a pool: aliases, parameters and properties. */
#pragma once

#include "base/pool.h"

typedef struct tr_name_entry {
    const char *name;
    const void *value;
} tr_name_entry;

/* All zeros is an empty map. */
typedef struct tr_name_map {
    tr_name_entry *slots;
    size_t slot_count;
    size_t count;
} tr_name_map;

/* NULL if the name is absent. */
const void *tr_name_map_get(const tr_name_map *map, const char *name);

/* Adds or replaces. The name is borrowed for as long as the map lives. */
void tr_name_map_set(tr_pool *pool, tr_name_map *map, const char *name, const void *value);
