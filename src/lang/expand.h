/* Replaces each IMPORT by its file's statements, and each call of a macro by its body. */
#pragma once

#include "lang/ast.h"
#include "lang/parameters.h"

/* Macros may call macros, so a few lines could otherwise ask for billions of statements. */
enum { TR_MAX_MACRO_DEPTH = 100, TR_MAX_MACRO_CALLS = 100000 };
#define TR_MAX_MACRO_BYTES (16 * TR_MIB)

/* One call. Positions in its body have a `file` of their own, which only the address tells from
 * that of the definition. */
typedef struct tr_expansion {
    const char *file;
    const tr_statement *call;
} tr_expansion;

/* What a script has defined so far. */
typedef struct tr_macros {
    tr_name_map definitions;
    tr_name_map imported; /* by real path */
    uint32_t call_count;
    size_t expanded_bytes;
} tr_macros;

typedef struct tr_expander {
    tr_task *task;
    tr_pool *pool;
    tr_macros macros;
    const char *search_path; /* folders with commas between them, or NULL */
    bool rewrites_text;      /* whether the statements' `written` must show the new aliases */
    TR_LIST(tr_expansion) expansions;
} tr_expander;

/* A macro may be called before it is defined, if both are among `statements`. */
tr_status tr_expand(tr_expander *expander, tr_parameters *parameters, tr_statements statements,
                    tr_statements *out);

/* The call whose body holds `position`, or NULL. */
const tr_statement *tr_expander_find_call(const tr_expander *expander, tr_position position);
