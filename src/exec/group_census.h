/* Lists the keys of a spilled GROUP, if they are few, so that its rows can be parted in key order.
 */
#pragma once

#include "exec/groups.h"
#include "exec/parts.h"

typedef struct tr_group_census {
    const tr_group_shape *shape;
    tr_spill *spill;
    pthread_mutex_t lock; /* guards what follows */
    tr_arena arena;
    tr_key_table table; /* of groups, each followed by a note of its size */
    bool has_too_many;
} tr_group_census;

tr_group_census tr_group_census_make(const tr_task *task, const tr_group_shape *shape,
                                     tr_spill *spill);
void tr_group_census_clear(tr_group_census *census);

/* Gives one part in place of all the spill's, whose residents are every group, in order. Gives NULL
 * if there are too many. */
tr_status tr_group_census_take(tr_task *task, tr_group_census *census, tr_part **out);

/* Cuts the residents of such a part into about `count` runs of one size. */
tr_status tr_group_census_router(tr_task *task, const tr_group_census *census, const tr_part *part,
                                 uint32_t count, tr_router **out);
