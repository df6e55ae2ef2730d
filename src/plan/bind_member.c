/* Reaching into values: fields of tuples and bags, keys of maps, and relations used as scalars. */
#include "plan/scope.h"

tr_bound tr_bind_bag_projection(tr_pool *pool, tr_bound bag, tr_bounds fields)
{
    tr_position position = bag.expr->position;
    tr_node *elements = tr_bind_elements(pool, bag.type, position);
    tr_expr model = {
        .kind = TR_EXPR_NESTED,
        .type = tr_type_bag(pool, NULL, tr_bounds_schema(pool, fields)),
        .node = tr_node_project(pool, elements, tr_bounds_exprs(pool, fields), position),
        .keeps_null = true,
    };
    tr_bound projected = tr_bound_of(tr_expr_apply(pool, model, bag.expr, NULL));
    projected.bag_name = bag.name ? bag.name : bag.bag_name;
    return projected;
}

/* The fields named after the dot, over the columns of `schema`. */
static tr_status resolve_members(tr_binder *binder, const tr_type *schema, const tr_ast *ast,
                                 tr_bounds *out)
{
    tr_scope members = {.binder = binder, .schema = schema};
    *out = (tr_bounds){0};
    for (uint32_t i = 1; i < ast->args.count; i++) {
        tr_bound member;
        TR_TRY(tr_scope_resolve(&members, ast->args.items[i], &member));
        TR_APPEND(binder->pool, out, member);
    }
    return TR_OK;
}

static tr_bound one_or_tuple(tr_pool *pool, tr_bounds members, tr_position position)
{
    if (members.count == 1)
        return members.items[0];
    return (tr_bound){.expr = tr_expr_tuple(pool, tr_bounds_exprs(pool, members), position),
                      .type = tr_bounds_schema(pool, members)};
}

static tr_status bind_scalar(tr_binder *binder, const tr_relation *relation, const tr_ast *ast,
                             tr_bound *out)
{
    tr_bounds members;
    TR_TRY(resolve_members(binder, relation->schema, ast, &members));
    *out = one_or_tuple(binder->pool, members, ast->position);
    tr_node *scalar = tr_node_new(binder->pool, TR_NODE_SCALAR, ast->position, relation->node);
    scalar->alias = relation->alias;
    TR_APPEND(binder->pool, &scalar->exprs, out->expr);
    tr_expr model = {
        .kind = TR_EXPR_SCALAR, .type = out->type, .position = ast->position, .node = scalar};
    out->expr = tr_expr_make(binder->pool, model, NULL, 0);
    out->is_name_optional = true;
    return TR_OK;
}

static tr_status bind_tuple_members(tr_binder *binder, tr_bound tuple, const tr_ast *ast,
                                    tr_bound *out)
{
    if (ast->args.count > 2)
        tr_expr_share(tuple.expr);
    tr_bounds members = {0};
    for (uint32_t i = 1; i < ast->args.count; i++) {
        uint32_t index;
        TR_TRY(tr_schema_find(binder, tuple.type, ast->args.items[i], &index));
        TR_APPEND(binder->pool, &members, tr_bound_field(binder->pool, tuple, index));
    }
    *out = one_or_tuple(binder->pool, members, ast->position);
    return TR_OK;
}

tr_status tr_bind_members(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    const tr_ast *owner = ast->args.items[0];
    if (owner->kind == TR_AST_NAME && !tr_scope_knows(scope, owner->name)) {
        const tr_relation *relation = tr_name_map_get(&binder->relations, owner->name);
        if (relation)
            return bind_scalar(binder, relation, ast, out);
    }
    tr_bound value;
    TR_TRY(tr_bind_expr(scope, owner, &value));
    if (tr_kind_is_untyped(value.type->kind))
        TR_TRY(tr_bind_written_type(binder, ast->position, tr_type_text_row(), &value));
    if (tr_kind_is_tuple(value.type->kind))
        return bind_tuple_members(binder, value, ast, out);
    if (value.type->kind != TR_BAG) {
        return TR_FAIL_AT(binder->task, ast->position,
                          "only a tuple or a bag has fields, and this is %s",
                          tr_type_describe(binder->pool, value.type));
    }
    tr_bounds members;
    TR_TRY(resolve_members(binder, tr_type_element(value.type), ast, &members));
    *out = tr_bind_bag_projection(binder->pool, value, members);
    return TR_OK;
}

tr_status tr_bind_lookup(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    tr_bound map;
    TR_TRY(tr_bind_expr(scope, ast->args.items[0], &map));
    if (tr_kind_is_untyped(map.type->kind))
        TR_TRY(tr_bind_cast(binder, ast->position, tr_type_map(binder->pool, map.type), &map));
    if (map.type->kind != TR_MAP) {
        return TR_FAIL_AT(binder->task, ast->position, "only a map has keys, and this is %s",
                          tr_type_describe(binder->pool, map.type));
    }
    tr_expr model = {
        .kind = TR_EXPR_LOOKUP, .type = tr_type_map_value(map.type), .constant = ast->constant};
    if (tr_vec_is_null(ast->constant, 0))
        *out = tr_bound_of(tr_expr_null(binder->pool, model.type, ast->position));
    else
        *out = tr_bound_of(tr_expr_apply(binder->pool, model, map.expr, NULL));
    out->type = model.type;
    return TR_OK;
}
