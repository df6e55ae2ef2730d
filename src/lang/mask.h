/* Keeps a macro's own aliases apart from the caller's. As in Pig's AliasMasker, `a` becomes
 * `macro_<macro>_a_<number of earlier calls>` unless the call itself names `a`. Scripts depend on
 * these names, since they show in the fields of a JOIN. */
#pragma once

#include "base/name_map.h"
#include "lang/parser.h"

/* Fill in the first five fields. */
typedef struct tr_mask {
    tr_task *task;
    tr_pool *pool;
    const tr_statement *call;
    uint32_t call_number;
    bool rewrites_text; /* whether `written` is to show the new names too */

    tr_name_map names;   /* from the aliases that the body may use, to what they are called */
    tr_name_map defined; /* the aliases that the body defines */
    size_t name_bytes;   /* of all the names that were replaced */
} tr_mask;

/* Renames the aliases in a call's statements, and checks that they define its results. */
tr_status tr_mask_aliases(tr_mask *mask, tr_statements body);
