/* Piggybank's FixedWidthLoader and FixedWidthStorer: each field has a range of places in its line.
 * Places count UTF-16 units, as in Java. */
#pragma once

#include "format/format.h"

/* As the end of a range: the end of the line. */
#define TR_OPEN_END UINT32_MAX

/* Counted from 0; the end is not part of it. */
typedef struct tr_place_range {
    uint32_t start;
    uint32_t end;
} tr_place_range;

typedef struct tr_fixed_layout {
    TR_LIST(tr_place_range) ranges;
    const tr_type *schema; /* of a loader */
    const tr_name_map *properties;
    bool skips_header;
} tr_fixed_layout;

/* The formats' functions. Their settings are a tr_fixed_layout. */
tr_status tr_fixed_width_read(tr_task *task, const void *settings, const tr_scan_request *request,
                              tr_splits splits);
tr_status tr_fixed_width_write(tr_task *task, const void *settings, const tr_vec *rows,
                               tr_buffer *out);

/* Datetimes are both loaded and stored in UTC. */
tr_status tr_fixed_width_in_utc(tr_task *task, const tr_vec *datetimes, const tr_vec **out);
