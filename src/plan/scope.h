/* What the binder's files share: scopes, bound values, and the entry to each file. */
#pragma once

#include "plan/bind.h"

/* An expression as the script sees it. */
typedef struct tr_bound {
    const tr_expr *expr;
    const tr_type *type; /* the expression's, with the script's names for its parts */
    const char *name;
    bool
        is_name_optional; /* it was not asked for, and so gives way where it would be a duplicate */
    const char *bag_name; /* of the bag that a nameless projection was taken from */
} tr_bound;

typedef TR_LIST(tr_bound) tr_bounds;

/* The names that an expression can use. */
typedef struct tr_scope tr_scope;
struct tr_scope {
    tr_binder *binder;
    const tr_type *schema;
    tr_name_map values; /* the aliases of a FOREACH block, to tr_bound */
    tr_scope *outer;    /* for an operator in a block: the block's scope */
    tr_exprs captured;  /* values of `outer`, which stand as columns after the schema's */
};

TR_INLINE tr_bound tr_bound_of(const tr_expr *expr)
{
    return (tr_bound){.expr = expr, .type = expr->type};
}

/* How many columns a schema takes. */
TR_INLINE uint32_t tr_schema_width(const tr_type *schema)
{
    return schema->field_count;
}

/* scope.c */

/* The field that a name or position means in a tuple or row. */
tr_status tr_schema_find(tr_binder *binder, const tr_type *schema, const tr_ast *reference,
                         uint32_t *out);

/* Whether `name` is `suffix` after one or more `alias::`. */
bool tr_name_ends_with(const char *name, const char *suffix);

/* `prefix::name`; either may be NULL. */
const char *tr_name_qualify(tr_pool *pool, const char *prefix, const char *name);

/* Refuses a type of too many parts, as a few statements that each nest the last twice would make.
 */
tr_status tr_check_type_size(tr_binder *binder, tr_position position, const tr_type *type);

/* A field of a tuple or row. */
tr_bound tr_bound_field(tr_pool *pool, tr_bound tuple, uint32_t index);

tr_bound tr_scope_field(const tr_scope *scope, uint32_t index, tr_position position);
bool tr_scope_knows(const tr_scope *scope, const char *name);
tr_status tr_scope_resolve(tr_scope *scope, const tr_ast *reference, tr_bound *out);

/* Appends the value of `ast`, or each value of a star or range. Without a schema an open range has
 * no known width: it is appended as one row, and `*is_open` is set. */
tr_status tr_scope_expand(tr_scope *scope, const tr_ast *ast, tr_bounds *values, bool *is_open);

tr_exprs tr_bounds_exprs(tr_pool *pool, tr_bounds values);
const tr_type *tr_bounds_schema(tr_pool *pool, tr_bounds values);

/* One row of all the fields of some tuples and rows. */
const tr_expr *tr_join_rows(tr_pool *pool, tr_exprs parts);

/* The columns of a relation from `first` on, as one tuple or row. */
const tr_expr *tr_schema_row(tr_pool *pool, const tr_node *node, uint32_t first,
                             const tr_type *schema);

/* bind_expr.c */

tr_status tr_bind_expr(tr_scope *scope, const tr_ast *ast, tr_bound *out);
tr_status tr_bind_condition(tr_scope *scope, const tr_ast *ast, const tr_expr **out);

/* Casts as the script may ask, or fails. */
tr_status tr_bind_cast(tr_binder *binder, tr_position position, const tr_type *type,
                       tr_bound *value);

/* Casts to a type written in the script. What that leaves unsaid stays as it is. */
tr_status tr_bind_written_type(tr_binder *binder, tr_position position, const tr_type *written,
                               tr_bound *value);

/* Widens `*common`, which may be NULL at first, to take in `type`; `what` names the values. */
tr_status tr_bind_common_type(tr_binder *binder, tr_position position, const char *what,
                              const tr_type *type, const tr_type **common);

/* bind_call.c */

/* A call, MATCHES, or a tuple, bag or map built from values. */
tr_status tr_bind_call(tr_scope *scope, const tr_ast *ast, tr_bound *out);
tr_status tr_bind_is_empty(tr_binder *binder, tr_position position, tr_bound bag,
                           const tr_expr **out);

/* bind_member.c */

/* `a.b`, `a.(b, c)` and `a#'key'`. */
tr_status tr_bind_members(tr_scope *scope, const tr_ast *ast, tr_bound *out);
tr_status tr_bind_lookup(tr_scope *scope, const tr_ast *ast, tr_bound *out);

/* A bag of the given fields of each tuple. */
tr_bound tr_bind_bag_projection(tr_pool *pool, tr_bound bag, tr_bounds fields);

/* bind_step.c: operators with one input, which serve both for relations and within a block. Each
 * turns `relation` from its input into its result. */

tr_status tr_bind_step(tr_scope *scope, const tr_statement *statement, tr_relation *relation);

/* bind_generate.c */

tr_status tr_bind_generate(tr_scope *scope, const tr_statement *statement, tr_relation *relation);

/* bind_block.c */

/* The start of steps over the tuples of a bag. */
tr_node *tr_bind_elements(tr_pool *pool, const tr_type *bag, tr_position position);

/* Resolves the statements of a FOREACH block into `scope->values`. */
tr_status tr_bind_block(tr_scope *scope, tr_statements block);

/* bind_combine.c: operators with several inputs. */

tr_status tr_bind_group(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                        tr_relation *out);
tr_status tr_bind_join(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                       tr_relation *out);

/* Groups by keys that are bound already. The hidden ones part groups too, but are not in `group`.
 */
tr_status tr_bind_grouping(tr_binder *binder, const tr_statement *statement,
                           const tr_relation *inputs, const tr_bounds *keys, tr_exprs hidden_keys,
                           tr_relation *out);

/* The schema of rows put end to end, with `alias::` before each name; a row if any has no schema.
 */
const tr_type *tr_joined_schema(tr_pool *pool, const tr_field *parts, uint32_t count);

/* bind_cube.c */

tr_status tr_bind_cube(tr_binder *binder, const tr_statement *statement, const tr_relation *input,
                       tr_relation *out);

/* bind_io.c */

tr_status tr_bind_load(tr_binder *binder, const tr_statement *statement, tr_relation *out);

/* bind_union.c */

tr_status tr_bind_union(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                        tr_relation *out);
