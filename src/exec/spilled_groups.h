/* Finishes a GROUP whose rows are on disk, in parts by the hash of their keys. A part's residents
 * are groups that were folded in memory.
 *
 * Each part is folded and emitted as a morsel. If the groups are few and their order shows, the
 * rows are first parted anew, by ranges of the keys. A key with too many rows gives large bags. */
#pragma once

#include "exec/groups.h"
#include "exec/spill.h"

tr_status tr_emit_spilled_groups(tr_task *task, tr_op *op, const tr_group_shape *shape,
                                 tr_spill *spill);
