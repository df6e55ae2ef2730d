#include "func/bag_runs.h"

#include "data/list.h"
#include "data/pack.h"
#include "data/sort.h"

tr_status tr_runs_find(tr_task *task, const uint32_t *offsets, uint32_t list_count,
                       const tr_vec *elements, tr_runs *out)
{
    const tr_vec *keys;
    tr_sel sorted;
    TR_TRY(tr_pack_canonical(task, elements, &keys));
    TR_TRY(tr_sort_segments(task, keys->strs, offsets, list_count, &sorted));

    uint32_t *order = TR_SCRATCH(task, uint32_t, sorted.count);
    uint32_t *starts = TR_SCRATCH(task, uint32_t, (size_t)sorted.count + 1);
    uint32_t *run_offsets = TR_SCRATCH(task, uint32_t, (size_t)list_count + 1);
    uint32_t count = 0;
    for (uint32_t list = 0; list < list_count; list++) {
        run_offsets[list] = count;
        for (uint32_t i = offsets[list]; i < offsets[list + 1]; i++) {
            order[i] = tr_sel_row(sorted, i);
            starts[count] = i;
            count += i == offsets[list] ||
                     !tr_str_equal(&keys->strs[order[i]], &keys->strs[order[i - 1]]);
        }
    }
    starts[count] = sorted.count;
    run_offsets[list_count] = count;
    *out = (tr_runs){order, starts, run_offsets, count};
    return TR_OK;
}

tr_status tr_runs_take_first(tr_task *task, const tr_runs *runs, const tr_vec *elements,
                             const tr_vec **out)
{
    tr_sel firsts;
    TR_TRY(tr_sel_compose(task, (tr_sel){runs->order, runs->starts[runs->count]},
                          (tr_sel){runs->starts, runs->count}, &firsts));
    return tr_vec_take(task, elements, firsts, out);
}

tr_status tr_bags_distinct(tr_task *task, const tr_vec *bags, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *tuples;
    tr_runs runs;
    TR_TRY(tr_list_open(task, bags, &offsets, &tuples));
    TR_TRY(tr_runs_find(task, offsets, bags->count, tuples, &runs));
    TR_TRY(tr_runs_take_first(task, &runs, tuples, &tuples));
    return tr_list_make(task, bags->type, bags->count, runs.offsets, tuples, bags->nulls, out);
}
