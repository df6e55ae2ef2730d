/* The statements of a FOREACH block. Each becomes an expression over the outer row. */
#include "plan/scope.h"

tr_node *tr_bind_elements(tr_pool *pool, const tr_type *bag, tr_position position)
{
    tr_node *elements = tr_node_new(pool, TR_NODE_ELEMENTS, position, NULL);
    for (uint32_t i = 0; i < tr_element_width(bag); i++)
        TR_APPEND(pool, &elements->exprs,
                  tr_expr_column(pool, i, tr_element_column_type(bag, i), position));
    return elements;
}

static tr_status bind_bag(tr_scope *scope, const tr_ast_input *input, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    TR_TRY(tr_bind_expr(scope, input->bag, out));
    if (tr_kind_is_untyped(out->type->kind))
        return tr_bind_written_type(binder, input->position,
                                    tr_type_bag(binder->pool, NULL, tr_type_text_row()), out);
    if (out->type->kind == TR_BAG)
        return TR_OK;
    return TR_FAIL_AT(binder->task, input->position,
                      "an operator within FOREACH needs a bag, not %s",
                      tr_type_describe(binder->pool, out->type));
}

static tr_bound nested_value(tr_pool *pool, const tr_relation *result, tr_exprs args,
                             tr_position position)
{
    tr_expr model = {.kind = TR_EXPR_NESTED,
                     .type = tr_type_bag(pool, NULL, result->schema),
                     .position = position,
                     .node = result->node};
    return tr_bound_of(tr_expr_make(pool, model, args.items, args.count));
}

typedef struct hoisting {
    tr_pool *pool;
    tr_exprs outer_values; /* by column; NULL for the element's own */
    tr_exprs *captured;
} hoisting;

static const tr_expr *hoist_aggregate(const tr_expr *expr, void *context)
{
    hoisting *job = context;
    if (expr->kind != TR_EXPR_AGGREGATE || expr->is_random)
        return expr;
    const tr_expr *outer = tr_expr_substitute(job->pool, expr, job->outer_values.items);
    if (!outer)
        return expr;
    uint32_t column = job->outer_values.count;
    TR_APPEND(job->pool, &job->outer_values, outer);
    TR_APPEND(job->pool, job->captured, outer);
    return tr_expr_column(job->pool, column, expr->type, expr->position);
}

/* In `FILTER b BY x > AVG(b.x)`, the mean is computed once for the bag and not for each tuple. */
static void hoist_aggregates(tr_pool *pool, tr_node *step, uint32_t width, tr_exprs *captured)
{
    while (step->inputs.count > 0 && tr_node_input(step)->kind != TR_NODE_ELEMENTS)
        step = tr_node_input(step);
    hoisting job = {.pool = pool, .captured = captured};
    for (uint32_t i = 0; i < width + captured->count; i++)
        TR_APPEND(pool, &job.outer_values, i < width ? NULL : captured->items[i - width]);
    for (uint32_t i = 0; step->inputs.count > 0 && i < step->exprs.count; i++)
        step->exprs.items[i] = tr_expr_rewrite(pool, step->exprs.items[i], hoist_aggregate, &job);
}

static tr_status bind_nested_step(tr_scope *scope, const tr_statement *statement, tr_bound *out)
{
    tr_pool *pool = scope->binder->pool;
    tr_bound bag;
    TR_TRY(bind_bag(scope, &statement->inputs.items[0], &bag));
    tr_node *elements = tr_bind_elements(pool, bag.type, statement->position);
    tr_relation result = {.node = elements, .schema = tr_type_element(bag.type)};
    tr_scope inner = {.binder = scope->binder, .schema = result.schema, .outer = scope};
    TR_TRY(tr_bind_step(&inner, statement, &result));

    if (inner.captured.count > 0)
        hoist_aggregates(pool, result.node, tr_element_width(bag.type), &inner.captured);

    tr_exprs args = {0};
    TR_APPEND(pool, &args, bag.expr);
    for (uint32_t i = 0; i < inner.captured.count; i++) {
        TR_APPEND(pool, &args, inner.captured.items[i]);
        TR_APPEND(pool, &elements->exprs, inner.captured.items[i]);
    }
    *out = nested_value(pool, &result, args, statement->position);
    return TR_OK;
}

/* Pairs the bags up as tuples of two tuples, then puts each pair's fields side by side. */
static tr_bound cross_two(tr_pool *pool, const tr_bound bags[2], tr_position position)
{
    tr_field sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = (tr_field){bags[i].name ? bags[i].name : bags[i].bag_name,
                              tr_type_element(bags[i].type)};
    tr_expr model = {.kind = TR_EXPR_BAG_CROSS,
                     .type = tr_type_bag(pool, NULL, tr_type_tuple(pool, sides, 2))};
    const tr_expr *pairs = tr_expr_apply(pool, model, bags[0].expr, bags[1].expr);

    tr_node *elements = tr_bind_elements(pool, pairs->type, position);
    tr_relation result = {.schema = tr_joined_schema(pool, sides, 2)};
    tr_exprs columns = {0};
    if (result.schema->kind == TR_ROW) {
        TR_APPEND(pool, &columns, tr_join_rows(pool, elements->exprs));
        result.schema = columns.items[0]->type;
    }
    for (int i = 0; i < 2 && result.schema->kind == TR_TUPLE; i++) {
        for (uint32_t field = 0; field < sides[i].type->field_count; field++)
            TR_APPEND(pool, &columns, tr_expr_field(pool, elements->exprs.items[i], field));
    }
    result.node = tr_node_project(pool, elements, columns, position);
    return nested_value(pool, &result, (tr_exprs){&pairs, 1}, position);
}

static tr_status bind_nested_cross(tr_scope *scope, const tr_statement *statement, tr_bound *out)
{
    TR_TRY(bind_bag(scope, &statement->inputs.items[0], out));
    for (uint32_t i = 1; i < statement->inputs.count; i++) {
        tr_bound bags[2] = {*out};
        TR_TRY(bind_bag(scope, &statement->inputs.items[i], &bags[1]));
        *out = cross_two(scope->binder->pool, bags, statement->position);
    }
    return TR_OK;
}

tr_status tr_bind_block(tr_scope *scope, tr_statements block)
{
    tr_pool *pool = scope->binder->pool;
    for (uint32_t i = 0; i < block.count; i++) {
        const tr_statement *statement = block.items[i];
        tr_bound *value = TR_POOL_NEW(pool, tr_bound, 1);
        if (statement->kind == TR_STATEMENT_VALUE)
            TR_TRY(tr_bind_expr(scope, statement->value, value));
        else if (statement->kind == TR_STATEMENT_CROSS)
            TR_TRY(bind_nested_cross(scope, statement, value));
        else
            TR_TRY(bind_nested_step(scope, statement, value));
        TR_TRY(tr_check_type_size(scope->binder, statement->position, value->type));
        *value = (tr_bound){.expr = value->expr, .type = value->type, .name = statement->alias};
        tr_name_map_set(pool, &scope->values, statement->alias, value);
    }
    return TR_OK;
}
