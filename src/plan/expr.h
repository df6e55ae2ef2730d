/* Typed expressions over the numbered columns of one input. They are immutable and may share
 * parts; rewriting copies what changes. */
#pragma once

#include "func/function.h"
#include "lang/ast.h"

typedef struct tr_node tr_node;
typedef struct tr_expr tr_expr;
typedef TR_LIST(const tr_expr *) tr_exprs;

typedef enum tr_expr_kind {
    TR_EXPR_COLUMN,     /* number `index` */
    TR_EXPR_CONSTANT,   /* `constant` */
    TR_EXPR_SCALAR,     /* the value that the SCALAR `node` kept */
    TR_EXPR_CAST,       /* args[0], to `type` */
    TR_EXPR_NEGATE,     /* args[0] */
    TR_EXPR_ARITHMETIC, /* args[0] `op` args[1], both of `type` */
    TR_EXPR_COMPARE,    /* args[0] `op` args[1], both of one type */
    TR_EXPR_IS_NULL,    /* args[0] */
    TR_EXPR_PRESENCE,   /* a boolean that is null where args[0] is */
    TR_EXPR_NOT,        /* args[0] */
    TR_EXPR_AND,        /* args */
    TR_EXPR_OR,         /* args */
    TR_EXPR_CASE,       /* condition, result, ... and the ELSE result */
    TR_EXPR_CALL,       /* `call`(args) */
    TR_EXPR_TUPLE,      /* (args) */
    TR_EXPR_FIELD,      /* field `index` of the tuple or row args[0] */
    TR_EXPR_LOOKUP,     /* args[0]#`constant` */
    TR_EXPR_ROW_TAIL,   /* the row args[0], from field `index` on */
    TR_EXPR_ROW_WIDTH,  /* the number of fields in the row args[0], as an int */
    TR_EXPR_ROW_PICK,   /* field number args[1] of the row args[0] */
    TR_EXPR_ROW_JOIN,   /* the rows in args, end to end; a null row counts as one null */
    TR_EXPR_AS_BAG,     /* what flattening the tuple or dynamic value args[0] gives, as a bag */
    TR_EXPR_AGGREGATE,  /* `call` over the first column of the bag args[0] */
    TR_EXPR_BAG_CROSS,  /* the tuples of bag args[0] paired with those of args[1] */

    /* The steps that end in `node`, run on the tuples of each bag args[0] as if on a relation.
     * The other args are values of the outer row, which the steps see as further columns. */
    TR_EXPR_NESTED,
} tr_expr_kind;

struct tr_expr {
    tr_expr_kind kind;
    const tr_type *type;
    tr_position position;
    tr_exprs args;

    uint32_t index;
    tr_operator op;
    const tr_vec *constant;
    const tr_call *call;
    tr_node *node;
    bool keeps_null;           /* NESTED: a null bag stays null, rather than becoming empty */
    atomic_bool *warning_flag; /* CAST: if given, it is set in place of any warning */

    bool is_constant; /* the same for all rows */
    bool is_random;
    bool reads_scalar;
    uint32_t depth;

    /* Notes that passes over the plan leave; only these change once it is made. */
    bool is_shared; /* used more than once, so worth remembering for a batch */
    bool is_referenced;
    const void *rewritten_by;
    const tr_expr *rewritten;
    const void *used_in;
    uint64_t use;
};

/* A copy of `model` with the given arguments, and with the flags that follow from them. */
const tr_expr *tr_expr_make(tr_pool *pool, tr_expr model, const tr_expr *const *args,
                            uint32_t count);

/* The position is that of `first`; `second` may be NULL. */
const tr_expr *tr_expr_apply(tr_pool *pool, tr_expr model, const tr_expr *first,
                             const tr_expr *second);

const tr_expr *tr_expr_column(tr_pool *pool, uint32_t index, const tr_type *type,
                              tr_position position);
const tr_expr *tr_expr_constant(tr_pool *pool, const tr_vec *value, tr_position position);
const tr_expr *tr_expr_int(tr_pool *pool, int32_t value, tr_position position);
const tr_expr *tr_expr_null(tr_pool *pool, const tr_type *type, tr_position position);
const tr_expr *tr_expr_tuple(tr_pool *pool, tr_exprs fields, tr_position position);
const tr_expr *tr_expr_field(tr_pool *pool, const tr_expr *tuple, uint32_t index);
const tr_expr *tr_expr_is_null(tr_pool *pool, const tr_expr *value);
const tr_expr *tr_expr_not(tr_pool *pool, const tr_expr *condition);
const tr_expr *tr_expr_choose(tr_pool *pool, const tr_expr *condition, const tr_expr *if_true,
                              const tr_expr *if_false);

/* AND or OR of one or more conditions. */
const tr_expr *tr_expr_connect(tr_pool *pool, tr_expr_kind kind, tr_exprs conditions);

/* `value` itself if its layout is that of `type` already. */
const tr_expr *tr_expr_cast(tr_pool *pool, const tr_expr *value, const tr_type *type);

/* Notes that `expr` will be used more than once, and returns it. */
const tr_expr *tr_expr_share(const tr_expr *expr);

/* Notes one use of an alias for `expr`; a second makes it shared. */
void tr_expr_refer(const tr_expr *expr);

/* Whether they are one expression, or the same column, or the presence of such. */
TR_INLINE bool tr_expr_is_same(const tr_expr *a, const tr_expr *b)
{
    if (a->kind == TR_EXPR_PRESENCE && b->kind == TR_EXPR_PRESENCE) {
        a = a->args.items[0];
        b = b->args.items[0];
    }
    return a == b ||
           (a->kind == TR_EXPR_COLUMN && b->kind == TR_EXPR_COLUMN && a->index == b->index);
}

/* Whether it only names or regroups values, so that repeating it costs nothing. */
bool tr_expr_is_trivial(const tr_expr *expr);

/* Whether it is an integer literal, perhaps widened; if so, which. */
bool tr_expr_is_integer(const tr_expr *expr, int64_t *out);

/* Returns what takes the place of `expr`, which may be `expr` itself. */
typedef const tr_expr *tr_expr_rewriter(const tr_expr *expr, void *context);

/* Rewrites from the leaves up, each shared part once. The steps of a NESTED are not entered. */
const tr_expr *tr_expr_rewrite(tr_pool *pool, const tr_expr *expr, tr_expr_rewriter *rewriter,
                               void *context);

/* Puts `columns[i]` in the place of column `i`. NULL if one that is used is NULL. */
const tr_expr *tr_expr_substitute(tr_pool *pool, const tr_expr *expr,
                                  const tr_expr *const *columns);
