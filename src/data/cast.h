/* Casts between types. A value that cannot be cast becomes null, with a warning. */
#pragma once

#include "data/vec.h"

/* Whether a script may cast `from` to `to`. Anything casts to DYNAMIC. */
bool tr_cast_exists(const tr_type *from, const tr_type *to);

/* The narrowest type that both cast to without being asked, as in UNION and the branches of a
 * condition; NULL if there is none. Names come from `a`. */
const tr_type *tr_cast_common_type(tr_pool *pool, const tr_type *a, const tr_type *b);

tr_status tr_cast(tr_task *task, const tr_vec *vec, const tr_type *to, const tr_vec **out);
