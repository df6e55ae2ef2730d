/* Maps: lists of key and value, with no key twice, in the order in which Pig prints them. */
#pragma once

#include "data/vec.h"

/* Maps from entries as they were written: see tr_list_make. Of equal keys the last wins.
 * No key is null. */
tr_status tr_map_make(tr_task *task, const tr_type *type, uint32_t count, const uint32_t *offsets,
                      const tr_vec *keys, const tr_vec *values, const uint8_t *nulls,
                      const tr_vec **out);

/* Each map's value for `key`, or null. */
tr_status tr_map_lookup(tr_task *task, const tr_vec *maps, const tr_str *key, const tr_vec **out);
