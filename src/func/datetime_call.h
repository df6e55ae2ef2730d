/* What Pig's and piggybank's datetime functions share: turning their arguments into datetimes.
 *
 * Pig's job dies on a text that it cannot read, and so do these. A date that is sound but too far
 * away is null, with a warning. */
#pragma once

#include "data/datetime_pattern.h"
#include "func/kernel.h"

/* Datetimes from milliseconds since 1970, in the default zone. */
tr_status tr_datetimes_of_millis(tr_task *task, const tr_vec *millis, const tr_vec **out);

/* Datetimes from ISO 8601 text. With `allows_bare_time`, "T10:30" is a time on 1970-01-01. */
tr_status tr_datetimes_of_iso(tr_task *task, const tr_call *call, const tr_vec *texts,
                              bool allows_bare_time, const tr_vec **out);

/* Binds a call whose second argument is a pattern. A literal one becomes the call's state. */
tr_status tr_bind_printing_pattern(tr_task *task, tr_pool *pool, tr_call *call);
tr_status tr_bind_parsing_pattern(tr_task *task, tr_pool *pool, tr_call *call);

/* Datetimes from a call's text, pattern and perhaps zone. With `forgives`, a text that has a fault
 * gives null and a warning. */
tr_status tr_datetimes_of_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                  tr_zone_choice choice, bool forgives, const tr_vec **out);

/* Chararrays from a call's datetime and pattern. */
tr_status tr_datetimes_to_pattern(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                  uint32_t count, const tr_vec **out);
