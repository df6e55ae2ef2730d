/* Splits the spilled parts that are too large to load, again and again, until each fits or has one
 * key only. Every split takes out at least one key, so this ends whatever the keys are. */
#pragma once

#include "exec/spill.h"

/* Says where each record of a part goes. It lives in scratch memory, and may be embedded. */
typedef struct tr_router {
    tr_status (*route)(tr_task *task, const struct tr_router *router, char *const *records,
                       uint32_t count, uint16_t *out);
    uint32_t part_count;
    bool *is_one_key; /* by new part */
} tr_router;

typedef struct tr_refiner {
    tr_spill *spill;
    void *context;
    bool (*needs_split)(const tr_task *task, void *context, const tr_part *part);
    tr_status (*make_router)(tr_task *task, void *context, const tr_part *part, tr_router **out);
} tr_refiner;

typedef struct tr_parts {
    const tr_part **items;
    size_t count;
} tr_parts;

/* Gives the parts that are left and not empty, in order, in the spill's memory. */
tr_status tr_parts_refine(tr_task *task, const tr_refiner *refiner, tr_part *parts, uint32_t count,
                          tr_parts *out);

/* Of all inputs. */
size_t tr_part_bytes(const tr_spill *spill, const tr_part *part);

/* Into how many a part of this size is best split. */
uint32_t tr_split_count(size_t bytes, size_t loadable_bytes);

/* Copies of some keys from all over one input of a part, in scratch memory. */
tr_status tr_part_sample(tr_task *task, const tr_spill *spill, const tr_part *part, uint32_t input,
                         char ***keys, uint32_t *count);

/* Gives each of the `hot` keys, and those most common in `input`, a part of its own. The others go
 * by their hashes to `spread` parts. */
tr_status tr_router_by_hash(tr_task *task, const tr_spill *spill, const tr_part *part,
                            uint32_t input, tr_keys hot, uint32_t spread, tr_router **out);
