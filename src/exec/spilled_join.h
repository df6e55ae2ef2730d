/* Finishes a join whose sides are both on disk, in parts by the hash of their keys. The spill's
 * inputs are the node's.
 *
 * Each hot key of the plan is moved to a part of its own, and parts are split until their held side
 * fits in memory. A part of one key is cut into slices of either side, since all its rows match;
 * the slices of the side that is spread follow the order of the input, and so are repeatable. Each
 * pair of slices, and each other part, is a morsel. */
#pragma once

#include "exec/join_table.h"
#include "exec/skew_plan.h"
#include "exec/spill.h"

/* Also counts the rows of the plan's partitions, in scratch memory. */
tr_status tr_join_spilled(tr_task *task, tr_op *op, const tr_joiner *joiner, tr_spill *spill,
                          tr_skew_plan *plan);
