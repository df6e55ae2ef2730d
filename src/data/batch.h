/* A batch of rows whose columns are produced on demand.
 *
 * A loader's batch parses a field only when it is asked for, and only for the rows asked for. A
 * filter, join or flatten gives a batch that merely links to rows of other batches. So no value is
 * parsed or copied unless it is used, and filters reach the loader without its knowing them.
 *
 * A column asked for in full is kept, in scratch memory. Code that releases scratch between
 * outputs must therefore reach its input batch only through links with explicit rows. */
#pragma once

#include "data/vec.h"

typedef struct tr_batch tr_batch;
typedef struct tr_batch_memo tr_batch_memo;
typedef struct tr_large_bag tr_large_bag;

typedef tr_status tr_batch_fetch(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                                 const tr_vec **out);

/* A producer embeds this as the first member of its own struct. */
struct tr_batch {
    uint32_t row_count;
    uint32_t column_count;
    const tr_vec **columns; /* NULL entries have not been fetched */
    tr_batch_fetch *fetch;
    tr_batch_memo *memos;      /* values of shared expressions; the evaluator's own */
    tr_large_bag **large_bags; /* by column, or NULL for none; see exec/large_bag.h */
};

/* Where a column of a linked batch comes from. */
typedef struct tr_link {
    uint32_t side;
    uint32_t column;
} tr_link;

/* The rows of another batch that stand behind the rows of a linked one. */
typedef struct tr_batch_side {
    tr_batch *batch;
    const uint32_t *rows; /* NULL: the same rows */
} tr_batch_side;

tr_status tr_batch_init(tr_task *task, uint32_t row_count, uint32_t column_count,
                        tr_batch_fetch *fetch, tr_batch *batch);

/* A batch of the given vectors. */
tr_status tr_batch_of(tr_task *task, uint32_t row_count, const tr_vec *const *columns,
                      uint32_t column_count, tr_batch **out);

/* A batch of the fields of tuples. Rows without a schema make one column. */
tr_status tr_batch_of_tuples(tr_task *task, const tr_vec *tuples, tr_batch **out);

/* The inverse, from the first columns: tuples or rows of type `element`. */
tr_status tr_batch_as_tuples(tr_task *task, tr_batch *batch, const tr_type *element,
                             const tr_vec **out);

/* A batch over one or two others. `links` is borrowed; NULL means side 0's columns as they are. */
tr_status tr_batch_link(tr_task *task, uint32_t row_count, const tr_link *links,
                        uint32_t column_count, tr_batch_side first, tr_batch_side second,
                        tr_batch **out);

/* Links to the first columns of one side, and then to those of the other. */
tr_status tr_links_side_by_side(tr_task *task, uint32_t first_count, uint32_t second_count,
                                const tr_link **out);

/* The selected rows of `batch`. */
tr_status tr_batch_select(tr_task *task, tr_batch *batch, tr_sel sel, tr_batch **out);

/* The selected rows of one column. */
tr_status tr_batch_take(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                        const tr_vec **out);

TR_INLINE tr_status tr_batch_column(tr_task *task, tr_batch *batch, uint32_t column,
                                    const tr_vec **out)
{
    return tr_batch_take(task, batch, column, tr_sel_all(batch->row_count), out);
}

/* Receives batches. A batch lives only during the call. TR_STOPPED asks for no more. */
typedef struct tr_batch_sink {
    tr_status (*accept)(tr_task *task, void *context, tr_batch *batch);
    void *context;
} tr_batch_sink;
