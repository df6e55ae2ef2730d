/* Calls of functions, and the syntax that stands for one. */
#include "func/registry.h"
#include "plan/scope.h"

static tr_status resolve(tr_binder *binder, tr_ast_using function, tr_bounds args, tr_call **out)
{
    tr_call *call = TR_POOL_NEW(binder->pool, tr_call, 1);
    *call = (tr_call){
        .position = function.position,
        .options = function.options,
        .arguments = TR_POOL_NEW(binder->pool, tr_field, args.count),
        .constants = TR_POOL_NEW(binder->pool, const tr_vec *, args.count),
        .argument_count = args.count,
    };
    for (uint32_t i = 0; i < args.count; i++) {
        tr_bound arg = args.items[i];
        call->arguments[i] = (tr_field){arg.name, arg.type};
        call->constants[i] = arg.expr->kind == TR_EXPR_CONSTANT ? arg.expr->constant : NULL;
    }
    *out = call;
    return tr_function_resolve(binder->task, binder->pool, function.name, call);
}

/* The bag whose first column holds what the aggregate wants. */
static tr_status feed_aggregate(tr_binder *binder, const tr_call *call, tr_bound *bag)
{
    const tr_type *element = tr_type_element(bag->type);
    const tr_type *wanted = call->arguments[0].type;
    if (call->function->aggregate->counts_rows_only ||
        (element->kind == TR_TUPLE && tr_type_equal(element->fields[0].type, wanted)))
        return TR_OK;
    tr_bound first =
        tr_scope_field(&(tr_scope){.binder = binder, .schema = element}, 0, call->position);
    TR_TRY(tr_bind_cast(binder, call->position, wanted, &first));
    *bag = tr_bind_bag_projection(binder->pool, *bag, (tr_bounds){&first, 1});
    return TR_OK;
}

static tr_status bind_function(tr_binder *binder, tr_ast_using function, tr_bounds args,
                               tr_bound *out);

static tr_status bind_bag_size(tr_binder *binder, tr_position position, tr_bound bag, tr_bound *out)
{
    return bind_function(binder, (tr_ast_using){.name = "COUNT_STAR", .position = position},
                         (tr_bounds){&bag, 1}, out);
}

tr_status tr_bind_is_empty(tr_binder *binder, tr_position position, tr_bound bag,
                           const tr_expr **out)
{
    tr_bound size;
    TR_TRY(bind_bag_size(binder, position, bag, &size));
    const tr_expr *zero =
        tr_expr_cast(binder->pool, tr_expr_int(binder->pool, 0, position), size.type);
    tr_expr model = {.kind = TR_EXPR_COMPARE, .type = tr_type_of(TR_BOOLEAN), .op = TR_EQUAL};
    *out = tr_expr_apply(binder->pool, model, size.expr, zero);
    return TR_OK;
}

/* A function that takes no bytearray may be an aggregate, which can read one as a bag. */
static tr_status resolve_or_read_bag(tr_binder *binder, tr_ast_using function, tr_bounds args,
                                     tr_call **out)
{
    if (args.count == 1 && tr_kind_is_untyped(args.items[0].type->kind)) {
        tr_bound bag = args.items[0];
        TR_TRY(tr_bind_written_type(binder, function.position,
                                    tr_type_bag(binder->pool, NULL, tr_type_text_row()), &bag));
        if (resolve(binder, function, (tr_bounds){&bag, 1}, out) == TR_OK &&
            (*out)->function->aggregate) {
            args.items[0] = bag;
            return TR_OK;
        }
    }
    return resolve(binder, function, args, out);
}

/* Pig declares a schema for Stitch, but gives shorter tuples where a bag runs out. No type can do
 * both. The schema stays where Over is stitched on, whose bags are as long as its input's. */
static bool stitches_ragged_tuples(const tr_call *call, tr_bounds args)
{
    if (strcmp(call->function->name, TR_EVALUATION "Stitch") != 0)
        return false;
    for (uint32_t i = 0; i < args.count; i++) {
        const tr_expr *bag = args.items[i].expr;
        if (bag->kind == TR_EXPR_CALL &&
            strcmp(bag->call->function->name, TR_EVALUATION "Over") == 0)
            return false;
    }
    return args.count > 1;
}

static tr_status bind_function(tr_binder *binder, tr_ast_using function, tr_bounds args,
                               tr_bound *out)
{
    tr_call *call;
    TR_TRY(resolve_or_read_bag(binder, function, args, &call));
    /* As aggregates, these need no bag to be built. */
    bool is_of_bag = args.count == 1 && args.items[0].type->kind == TR_BAG;
    if (is_of_bag && strcmp(call->function->name, "SIZE") == 0)
        return bind_bag_size(binder, function.position, args.items[0], out);
    if (is_of_bag && strcmp(call->function->name, "IsEmpty") == 0) {
        const tr_expr *is_empty;
        TR_TRY(tr_bind_is_empty(binder, function.position, args.items[0], &is_empty));
        *out = tr_bound_of(is_empty);
        return TR_OK;
    }

    if (stitches_ragged_tuples(call, args))
        call->result.type = tr_type_of(TR_BAG);

    tr_expr model = {.kind = TR_EXPR_CALL,
                     .type = call->result.type,
                     .position = function.position,
                     .call = call};
    if (call->function->aggregate) {
        assert(args.count == 1);
        model.kind = TR_EXPR_AGGREGATE;
        TR_TRY(feed_aggregate(binder, call, &args.items[0]));
    }
    for (uint32_t i = 0; model.kind == TR_EXPR_CALL && i < args.count; i++)
        TR_TRY(tr_bind_cast(binder, function.position, call->arguments[i].type, &args.items[i]));
    *out = tr_bound_of(
        tr_expr_make(binder->pool, model, tr_bounds_exprs(binder->pool, args).items, args.count));
    out->name = call->result.name;
    out->is_name_optional = true;
    const tr_type *hidden = tr_type_of(out->type->kind == TR_BAG ? TR_BAG : TR_ROW);
    return call->hides_schema ? tr_bind_cast(binder, function.position, hidden, out) : TR_OK;
}

static tr_ast_using function_of(const tr_binder *binder, const tr_ast *ast)
{
    tr_ast_using function = {.name = ast->name, .position = ast->position};
    if (ast->kind == TR_AST_CALL) {
        const tr_ast_using *defined = tr_name_map_get(&binder->definitions, ast->name);
        if (defined)
            function = (tr_ast_using){defined->name, defined->options, ast->position};
    } else if (ast->kind == TR_AST_MATCHES) {
        function.name = "MATCHES";
    } else if (ast->kind == TR_AST_TUPLE) {
        function.name = "TOTUPLE";
    } else {
        function.name = ast->kind == TR_AST_BAG ? "TOBAG" : "TOMAP";
    }
    return function;
}

/* How many arguments every signature takes; 0 if they differ, or are aggregates. */
static uint32_t fixed_argument_count(tr_overloads overloads)
{
    uint32_t count = overloads.items[0]->parameter_count;
    for (uint32_t i = 0; i < overloads.count; i++) {
        const tr_function *entry = overloads.items[i];
        if (entry->is_variadic || entry->aggregate || entry->parameter_count != count)
            return 0;
    }
    return count;
}

/* Pig passes each field of an open range as an argument of its own. A function that takes a fixed
 * number reads that many; others need an entry that takes them as one row. */
static tr_status bind_open_call(tr_binder *binder, tr_ast_using function, tr_overloads overloads,
                                tr_exprs row_parts, tr_bound *out)
{
    tr_pool *pool = binder->pool;
    const char *row_name = tr_pool_printf(pool, "%s" TR_OF_ROW, overloads.items[0]->name);
    if (tr_registry_find(pool, row_name).count > 0) {
        tr_bound row =
            tr_bound_of(row_parts.count > 1 ? tr_join_rows(pool, row_parts) : row_parts.items[0]);
        function.name = row_name;
        return bind_function(binder, function, (tr_bounds){&row, 1}, out);
    }
    uint32_t count = fixed_argument_count(overloads);
    tr_bounds args = {0};
    for (uint32_t i = 0; count > 0 && i < row_parts.count; i++) {
        tr_bound part = tr_bound_of(row_parts.items[i]);
        bool is_open = part.type->kind == TR_ROW;
        if (is_open && i + 1 < row_parts.count)
            count = 0;
        for (uint32_t j = 0; is_open ? args.count < count : j < part.type->field_count; j++)
            TR_APPEND(pool, &args, tr_bound_field(pool, part, j));
    }
    if (count > 0)
        return bind_function(binder, function, args, out);
    return TR_FAIL_AT(
        binder->task, function.position,
        "passing %s an open range of rows without a schema is not supported; name the fields",
        function.name);
}

tr_status tr_bind_call(tr_scope *scope, const tr_ast *ast, tr_bound *out)
{
    tr_binder *binder = scope->binder;
    tr_pool *pool = binder->pool;
    tr_ast_using function = function_of(binder, ast);
    tr_bounds args = {0};
    tr_exprs row_parts = {0};
    bool has_open_range = false;
    for (uint32_t i = 0; i < ast->args.count; i++) {
        uint32_t first = args.count;
        bool is_open;
        TR_TRY(tr_scope_expand(scope, ast->args.items[i], &args, &is_open));
        tr_exprs added = tr_bounds_exprs(pool, (tr_bounds){args.items + first, args.count - first});
        TR_APPEND(pool, &row_parts,
                  is_open ? added.items[0] : tr_expr_tuple(pool, added, ast->position));
        has_open_range |= is_open;
    }

    tr_overloads overloads = tr_registry_find(pool, function.name);
    bool is_tuple = overloads.count > 0 && strcmp(overloads.items[0]->name, "TOTUPLE") == 0;
    if (has_open_range && is_tuple) {
        *out = tr_bound_of(tr_join_rows(pool, row_parts));
    } else if (has_open_range && overloads.count > 0) {
        TR_TRY(bind_open_call(binder, function, overloads, row_parts, out));
    } else if (is_tuple && args.count > 0) {
        *out = (tr_bound){.expr = tr_expr_tuple(pool, tr_bounds_exprs(pool, args), ast->position),
                          .type = tr_bounds_schema(pool, args)};
    } else {
        TR_TRY(bind_function(binder, function, args, out));
    }
    if (ast->kind == TR_AST_MAP_LITERAL)
        return tr_bind_cast(binder, ast->position, tr_type_of(TR_MAP), out);
    return TR_OK;
}
