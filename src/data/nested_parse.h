/* The text of tuples, bags and maps: `(1,a)`, `{(1),(2)}` and `[k#v]`. The text has no quoting,
 * so the type guides the reading, and a bracket within a string is usually just a character. */
#pragma once

#include "data/text_parse.h"

tr_status tr_parse_nested(tr_task *task, const tr_slices *text, const tr_type *type,
                          const tr_vec **out);

/* The text of each map's value for `key`, without building the maps. */
tr_status tr_parse_map_value(tr_task *task, const tr_slices *maps, const tr_str *key,
                             tr_slices *out);
