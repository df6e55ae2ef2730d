/* Finds the equal elements within each of some lists, by sorting them. */
#pragma once

#include "data/vec.h"

typedef struct tr_runs {
    const uint32_t *order;  /* the elements, sorted within each list; equal ones keep their order */
    const uint32_t *starts; /* run `i` is `order[starts[i]]` up to `order[starts[i + 1]]` */
    const uint32_t *offsets; /* list `i` has the runs from `offsets[i]` up to `offsets[i + 1]` */
    uint32_t count;
} tr_runs;

/* `offsets` and `elements` are as tr_list_open gives them. */
tr_status tr_runs_find(tr_task *task, const uint32_t *offsets, uint32_t list_count,
                       const tr_vec *elements, tr_runs *out);

/* The first element of each run. */
tr_status tr_runs_take_first(tr_task *task, const tr_runs *runs, const tr_vec *elements,
                             const tr_vec **out);

/* The bags without repeated tuples. */
tr_status tr_bags_distinct(tr_task *task, const tr_vec *bags, const tr_vec **out);
