/* What the functions share that take a text and then a pattern. A literal pattern is compiled when
 * the call is bound; one from a field is compiled whenever it changes from row to row. */
#pragma once

#include "func/function.h"
#include "func/regex.h"

/* The state of such a call. */
typedef struct tr_regex_call {
    bool is_whole;           /* the pattern must match the whole text */
    bool forgives_malformed; /* a malformed pattern from a field gives null, not an error */
    const tr_regex *literal; /* NULL if patterns come from a field */
} tr_regex_call;

/* Sets the call's state to `settings`, with `pattern` compiled unless that is NULL. */
tr_status tr_regex_call_bind(tr_task *task, tr_pool *pool, tr_regex_call settings,
                             const tr_str *pattern, tr_call *call);

/* What the call's pattern stands for, if it is a literal of plain text; else NULL. */
TR_INLINE const tr_str *tr_regex_call_plain_text(const tr_call *call)
{
    const tr_regex_call *state = call->state;
    return state->literal ? tr_regex_plain_text(state->literal) : NULL;
}

/* Does one row. The matcher has been started on the row's text; it is NULL if the row's pattern is
 * malformed and forgiven. */
typedef tr_status tr_regex_visit(tr_task *task, tr_matcher *matcher, uint32_t row, void *context);

/* Visits, in order, each row in which no argument is null. */
tr_status tr_regex_call_run(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, tr_regex_visit *visit, void *context);
