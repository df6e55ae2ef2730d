/* Name and type resolution: from statements to plan nodes. The nodes of a script are never changed
 * afterwards; each run plans a copy. */
#pragma once

#include "base/name_map.h"
#include "plan/node.h"

/* What an alias stands for. */
typedef struct tr_relation {
    tr_node *node;
    const tr_type *schema; /* a tuple with a field for each column; or a row, the only column */
    const char *alias;
    bool is_reduced;          /* Pig would write it from a reducer, which names the part files */
    tr_name_map inner_values; /* the aliases of its FOREACH block, to tr_bound */
} tr_relation;

typedef struct tr_binder {
    tr_task *task;
    tr_pool *pool;
    tr_name_map relations;
    tr_name_map definitions; /* to tr_ast_using */
    const tr_relation *latest;
    tr_name_map properties;  /* every property that has been set, to its text */
    const char *folder;      /* where relative paths start after `cd`; NULL for the process's own */
    tr_nodes waiting_stores; /* bound, but not run yet */
} tr_binder;

/* Resolves a statement that defines relations or a function, and remembers their names. */
tr_status tr_bind_definition(tr_binder *binder, const tr_statement *statement);

tr_status tr_bind_input(tr_binder *binder, const tr_ast_input *input, tr_relation *out);

/* The STORE node of a STORE, DUMP or EXPLAIN statement. It has no output yet. */
tr_status tr_bind_store(tr_binder *binder, const tr_statement *statement, tr_node **out);

/* The line that DESCRIBE prints. */
tr_status tr_bind_describe(tr_binder *binder, const tr_ast_input *input, const char **out);
