/* What a built-in function is, and how a call is matched to one.
 *
 * A function works on whole vectors. A name may have several entries in the registry, one for
 * each signature; each family of functions has a file and one line in registry.c. */
#pragma once

#include "data/vec.h"
#include "func/families.h"

typedef struct tr_call tr_call;

enum { TR_MAX_PARAMETERS = 4 };

/* The start of the names of piggybank's functions. */
#define TR_EVALUATION "org.apache.pig.piggybank.evaluation."

/* After a name, marks the entry that serves when the number of arguments varies from row to row, as
 * with `*` where there is no schema. It gets them all as one row. */
#define TR_OF_ROW "(*)"

/* A function that folds the first field of a bag's tuples into one value. The planner can feed
 * it the rows of a GROUP directly, so that no bag is built.
 *
 * A state is `state_bytes` (a multiple of 8) of memory that starts as zeros and may be moved with
 * memcpy. The state of item `i` is at `records[i] + offset`; a record may occur more than once.
 * Strings that a state keeps are copied into `keep`. */
typedef struct tr_aggregate {
    size_t state_bytes;
    bool counts_rows_only; /* if set, `update` gets NULL for `values` */
    tr_status (*update)(tr_arena *keep, char *const *records, size_t offset, uint32_t count,
                        const tr_vec *values);
    tr_status (*merge)(tr_arena *keep, char *const *records, char *const *others, size_t offset,
                       uint32_t count);
    /* `result` is a new vector of the call's result type, with one row for each record. It may
     * borrow strings from the states. */
    tr_status (*finish)(tr_task *task, char *const *records, size_t offset, tr_vec *result);
} tr_aggregate;

typedef struct tr_function {
    const char *name;
    const char *help; /* one line */

    /* The signature. TR_DYNAMIC as a parameter takes any type as it is. TR_TUPLE also takes a row.
     * For an aggregate, the one parameter is the kind of the bag's first field. */
    tr_kind parameters[TR_MAX_PARAMETERS];
    uint32_t parameter_count;
    bool is_variadic; /* the last parameter may repeat */
    tr_kind result;   /* `bind` must give the type of a nested result */

    bool is_random; /* equal arguments may give different results */

    /* The result is the best tuple or tuples of the last argument, so a bag can come in parts. */
    bool picks_best_tuples;

    /* Optional, and called once, after the signature was matched. It may check constants, change
     * the wanted argument types, and set the result and `state`. It fails at `call->position`. */
    tr_status (*bind)(tr_task *task, tr_pool *pool, tr_call *call);

    /* Gives `count` rows. Arguments have the types in `call->arguments`. It runs on many threads
     * at once, so `call->state` is read-only here. NULL for an aggregate. */
    tr_status (*evaluate)(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out);

    const tr_aggregate *aggregate;
} tr_function;

#define TR_DECLARE_FAMILY(name, topic) extern const tr_function tr_##name##_functions[];
TR_FAMILIES(TR_DECLARE_FAMILY)

struct tr_call {
    const tr_function *function;
    tr_position position;
    tr_strings options; /* constructor arguments, from DEFINE */

    /* Names and types. Resolving replaces each type with the one that the caller must cast to. For
     * an aggregate that is the type of the values to feed it, not of the bag. */
    tr_field *arguments;
    const tr_vec **constants; /* each literal argument as one uncast row; NULL for the others */
    uint32_t argument_count;

    tr_field result;
    bool hides_schema; /* Pig declares only "a tuple" or "a bag", so the script sees untyped fields
                        */
    const void *state;
};

/* Matches a call to the best entry of that name, which may be qualified with Pig's package, and
 * binds it. The caller fills in all of `call` but `function`, `result` and `state`. */
tr_status tr_function_resolve(tr_task *task, tr_pool *pool, const char *name, tr_call *call);

/* The parameters in brackets, such as `(chararray, int)`. */
const char *tr_function_signature(tr_pool *pool, const tr_function *function);
