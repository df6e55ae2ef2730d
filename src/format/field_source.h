/* Batches for a loader that only knows its own fields. This answers the plan's requests for casts,
 * map keys, positions and whole rows, and calls the loader only for the fields and rows in use.
 *
 * A function may be called several times for one field, with any selection. It allocates from
 * scratch, and must keep nothing there from one call to the next. */
#pragma once

#include "data/text_parse.h"
#include "format/format.h"

/* At least one function is set. */
typedef struct tr_field_source {
    void *context;
    uint32_t row_count;

    /* Fields from this number on are null, and are never asked for. Unused with `rows` alone. */
    uint32_t width;

    /* Optional: how many fields each whole row has, at most `width`. */
    const uint32_t *row_widths;

    /* One field of the selected rows as Pig's text, null where a row is too short. */
    tr_status (*text)(tr_task *task, void *context, uint32_t field, tr_sel sel, tr_slices *out);

    /* Or as values of any type, which are then cast. `wanted` is a hint that can save the cast. */
    tr_status (*values)(tr_task *task, void *context, uint32_t field, const tr_type *wanted,
                        tr_sel sel, const tr_vec **out);

    /* The selected rows whole, as rows or tuples. Without it they are put together from `width`
     * fields, which is wasteful if a few rows are far wider than the rest. */
    tr_status (*rows)(tr_task *task, void *context, tr_sel sel, const tr_vec **out);
} tr_field_source;

/* Sends the source's rows to the request's sink, in as many batches as it takes. Leaves scratch as
 * it found it. */
tr_status tr_scan_send(tr_task *task, const tr_scan_request *request,
                       const tr_field_source *source);

/* A column of the scan, from the text of its field. */
tr_status tr_scan_column_parse(tr_task *task, const tr_scan_column *column, tr_slices text,
                               const tr_vec **out);
