/* CUBE. Each row is repeated once for each level of each rollup, with the dimensions past that
 * level made null, and the copies are grouped. CUBE(a, b) is ROLLUP(a), ROLLUP(b). */
#include "plan/scope.h"

enum { MOST_COPIES = 1 << 20 };

typedef struct dimension {
    tr_bound value;
    uint32_t rollup;
    int32_t place; /* within its rollup */
} dimension;

typedef struct cube {
    TR_LIST(dimension) dimensions;
    TR_LIST(uint32_t) rollup_sizes;
} cube;

static tr_status bind_dimensions(tr_scope *scope, const tr_statement *statement, cube *out)
{
    tr_binder *binder = scope->binder;
    size_t copies = 1;
    for (uint32_t c = 0; c < statement->cubes.count; c++) {
        tr_ast_cube clause = statement->cubes.items[c];
        tr_bounds values = {0};
        bool is_open;
        for (uint32_t i = 0; i < clause.dimensions.count; i++)
            TR_TRY(tr_scope_expand(scope, clause.dimensions.items[i], &values, &is_open));
        for (uint32_t i = 0; i < values.count; i++) {
            if (i == 0 || !clause.is_rollup) {
                TR_APPEND(binder->pool, &out->rollup_sizes, clause.is_rollup ? values.count : 1);
                copies =
                    tr_min(copies * (clause.is_rollup ? values.count + 1 : 2), MOST_COPIES + 1);
            }
            TR_APPEND(binder->pool, &out->dimensions,
                      (dimension){values.items[i], out->rollup_sizes.count - 1,
                                  clause.is_rollup ? (int32_t)i : 0});
        }
    }
    if (copies > MOST_COPIES)
        return TR_FAIL_AT(binder->task, statement->position,
                          "this CUBE would repeat each row more than %d times", MOST_COPIES);
    for (uint32_t i = 0; i < out->dimensions.count; i++) {
        tr_bound value = out->dimensions.items[i].value;
        for (uint32_t j = 0; j < i; j++) {
            if (tr_expr_is_same(value.expr, out->dimensions.items[j].value.expr))
                return TR_FAIL_AT(binder->task, value.expr->position,
                                  "this is a dimension already");
        }
    }
    return TR_OK;
}

/* The bag {(size), ..., (1), (0)}: how many dimensions each copy keeps. */
static const tr_expr *levels_of(tr_pool *pool, uint32_t size, tr_position position)
{
    int32_t *levels = TR_POOL_NEW(pool, int32_t, size + 1);
    for (uint32_t i = 0; i <= size; i++)
        levels[i] = (int32_t)(size - i);
    const tr_type *tuple = tr_type_tuple(pool, &(tr_field){NULL, tr_type_of(TR_INT)}, 1);
    tr_vec *vecs = TR_POOL_NEW(pool, tr_vec, 3);
    const tr_vec **children = TR_POOL_NEW(pool, const tr_vec *, 2);
    children[0] = &vecs[1];
    children[1] = &vecs[2];
    vecs[0] = (tr_vec){.type = tr_type_bag(pool, NULL, tuple),
                       .count = 1,
                       .children = &children[0],
                       .spans = tr_pool_copy(pool, &(tr_span){0, size + 1}, sizeof(tr_span))};
    vecs[1] = (tr_vec){.type = tuple, .count = size + 1, .data = levels, .children = &children[1]};
    vecs[2] = (tr_vec){.type = tr_type_of(TR_INT), .count = size + 1, .ints = levels};
    return tr_expr_constant(pool, vecs, position);
}

/* Null stands for "all", so Pig turns a null dimension into 'unknown' (CubeDimensions). */
static const tr_expr *name_the_unknown(tr_pool *pool, const tr_expr *value)
{
    if (value->type->kind != TR_CHARARRAY && !tr_kind_is_untyped(value->type->kind))
        return value;
    const tr_expr *unknown = tr_expr_constant(
        pool, tr_vec_constant_string(pool, "unknown", strlen("unknown")), value->position);
    return tr_expr_choose(pool, tr_expr_is_null(pool, tr_expr_share(value)),
                          tr_expr_cast(pool, unknown, value->type), value);
}

static bool is_dimension(const cube *shape, uint32_t column)
{
    for (uint32_t i = 0; i < shape->dimensions.count; i++) {
        const tr_expr *expr = shape->dimensions.items[i].value.expr;
        if (expr->kind == TR_EXPR_COLUMN && expr->index == column)
            return true;
    }
    return false;
}

/* The dimensions, then the other fields, then each rollup's level. */
static tr_node *repeat_rows(const tr_scope *scope, const cube *shape, tr_node *input,
                            tr_position position, tr_bounds *fields)
{
    tr_pool *pool = scope->binder->pool;
    for (uint32_t i = 0; i < shape->dimensions.count; i++) {
        tr_bound value = shape->dimensions.items[i].value;
        value.expr = name_the_unknown(pool, value.expr);
        TR_APPEND(pool, fields, value);
    }
    for (uint32_t i = 0; scope->schema->kind == TR_TUPLE && i < scope->schema->field_count; i++) {
        if (!is_dimension(shape, i))
            TR_APPEND(pool, fields, tr_scope_field(scope, i, position));
    }
    tr_node *node = tr_node_project(pool, input, tr_bounds_exprs(pool, *fields), position);
    for (uint32_t r = 0; r < shape->rollup_sizes.count; r++) {
        node = tr_node_new(pool, TR_NODE_UNNEST, position, node);
        TR_APPEND(pool, &node->exprs, levels_of(pool, shape->rollup_sizes.items[r], position));
        tr_node_link_columns(pool, node, 0, fields->count + r);
        tr_node_link_columns(pool, node, 1, 1);
    }
    return node;
}

tr_status tr_bind_cube(tr_binder *binder, const tr_statement *statement, const tr_relation *input,
                       tr_relation *out)
{
    tr_pool *pool = binder->pool;
    tr_position position = statement->position;
    tr_scope scope = {.binder = binder, .schema = input->schema};
    cube shape = {0};
    TR_TRY(bind_dimensions(&scope, statement, &shape));
    tr_bounds fields = {0};
    tr_node *copies = repeat_rows(&scope, &shape, input->node, position, &fields);

    tr_exprs columns = tr_node_columns(pool, copies, 0, fields.count + shape.rollup_sizes.count);
    tr_bounds keys = {0};
    for (uint32_t i = 0; i < shape.dimensions.count; i++) {
        dimension each = shape.dimensions.items[i];
        tr_expr above = {.kind = TR_EXPR_COMPARE, .type = tr_type_of(TR_BOOLEAN), .op = TR_GREATER};
        const tr_expr *is_kept =
            tr_expr_apply(pool, above, columns.items[fields.count + each.rollup],
                          tr_expr_int(pool, each.place, position));
        columns.items[i] = tr_expr_choose(pool, is_kept, columns.items[i],
                                          tr_expr_null(pool, each.value.type, position));
        each.value.expr = tr_expr_column(pool, i, each.value.type, position);
        TR_APPEND(pool, &keys, each.value);
    }
    tr_relation blanked = {.node = tr_node_project(pool, copies, columns, position),
                           .schema = tr_bounds_schema(pool, fields),
                           .alias = "cube"};
    /* The levels keep a null that cannot be called 'unknown' apart from the totals. */
    tr_exprs levels = tr_node_columns(pool, blanked.node, fields.count, shape.rollup_sizes.count);
    return tr_bind_grouping(binder, statement, &blanked, &keys, levels, out);
}
