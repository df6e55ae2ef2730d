#include "plan/scope.h"

bool tr_name_ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    size_t suffix_length = strlen(suffix);
    if (length < suffix_length + 2)
        return false;
    const char *tail = name + length - suffix_length;
    return tail[-1] == ':' && strcmp(tail, suffix) == 0;
}

const char *tr_name_qualify(tr_pool *pool, const char *prefix, const char *name)
{
    return prefix && name ? tr_pool_printf(pool, "%s::%s", prefix, name) : name;
}

/* Counts the fields that `name` can mean, and gives the last two. An exact match wins. */
static uint32_t match_fields(const tr_type *schema, const char *name, uint32_t found[2])
{
    uint32_t field_count = schema->kind == TR_TUPLE ? schema->field_count : 0;
    for (uint32_t i = 0; i < field_count; i++) {
        if (schema->fields[i].name && strcmp(schema->fields[i].name, name) == 0) {
            found[0] = i;
            return 1;
        }
    }
    /* Pig puts this prefix on the fields of a flattened value that has no name. */
    if (strncmp(name, "null::", 6) == 0)
        return match_fields(schema, name + 6, found);
    uint32_t count = 0;
    for (uint32_t i = 0; i < field_count; i++) {
        if (schema->fields[i].name && tr_name_ends_with(schema->fields[i].name, name))
            found[count++ > 0] = i;
    }
    return count;
}

static const char *list_names(tr_pool *pool, const tr_type *schema)
{
    tr_text names = {0};
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const char *name = schema->fields[i].name;
        tr_text_printf(pool, &names, "%s%s", i ? ", " : "",
                       name ? name : tr_pool_printf(pool, "$%u", i));
    }
    return tr_text_get(&names);
}

tr_status tr_schema_find(tr_binder *binder, const tr_type *schema, const tr_ast *reference,
                         uint32_t *out)
{
    tr_task *task = binder->task;
    tr_position position = reference->position;
    if (reference->kind == TR_AST_POSITION) {
        *out = reference->index;
        if (tr_type_field(schema, *out))
            return TR_OK;
        return TR_FAIL_AT(task, position, "there is no field $%u; the fields are: %s", *out,
                          list_names(binder->pool, schema));
    }
    const char *name = reference->name;
    if (schema->kind == TR_ROW) {
        return TR_FAIL_AT(task, position,
                          "there is no field '%s', since these rows have no schema; "
                          "name the fields with AS, or use a position such as $0",
                          name);
    }
    uint32_t found[2];
    uint32_t count = match_fields(schema, name, found);
    if (count == 0) {
        return TR_FAIL_AT(task, position, "there is no field '%s'; the fields are: %s", name,
                          list_names(binder->pool, schema));
    }
    if (count > 1) {
        return TR_FAIL_AT(task, position, "'%s' is ambiguous: it could be %s or %s", name,
                          schema->fields[found[0]].name, schema->fields[found[1]].name);
    }
    *out = found[0];
    return TR_OK;
}

static void count_parts(const tr_type *type, size_t most, size_t *count)
{
    *count += type->field_count;
    for (uint32_t i = 0; i < type->field_count && *count <= most; i++)
        count_parts(type->fields[i].type, most, count);
}

tr_status tr_check_type_size(tr_binder *binder, tr_position position, const tr_type *type)
{
    enum { MOST_PARTS = 1000000 };
    size_t count = 0;
    count_parts(type, MOST_PARTS, &count);
    if (count > MOST_PARTS)
        return TR_FAIL_AT(binder->task, position,
                          "this has more than %d fields, with the nested ones counted", MOST_PARTS);
    return TR_OK;
}

tr_bound tr_bound_field(tr_pool *pool, tr_bound tuple, uint32_t index)
{
    return (tr_bound){
        .expr = tr_expr_field(pool, tuple.expr, index),
        .type = tr_type_field(tuple.type, index),
        .name = tuple.type->kind == TR_TUPLE ? tuple.type->fields[index].name : NULL,
    };
}

tr_bound tr_scope_field(const tr_scope *scope, uint32_t index, tr_position position)
{
    tr_pool *pool = scope->binder->pool;
    if (scope->schema->kind == TR_ROW)
        return tr_bound_field(pool, tr_bound_of(tr_expr_column(pool, 0, scope->schema, position)),
                              index);
    tr_field field = scope->schema->fields[index];
    return (tr_bound){.expr = tr_expr_column(pool, index, field.type, position),
                      .type = field.type,
                      .name = field.name};
}

static bool has_field(const tr_scope *scope, const char *name)
{
    uint32_t found[2];
    return match_fields(scope->schema, name, found) > 0;
}

bool tr_scope_knows(const tr_scope *scope, const char *name)
{
    return tr_name_map_get(&scope->values, name) || has_field(scope, name) ||
           (scope->outer && tr_scope_knows(scope->outer, name));
}

tr_status tr_scope_resolve(tr_scope *scope, const tr_ast *reference, tr_bound *out)
{
    tr_pool *pool = scope->binder->pool;
    if (reference->kind == TR_AST_NAME) {
        const tr_bound *value = tr_name_map_get(&scope->values, reference->name);
        if (value) {
            tr_expr_refer(value->expr);
            *out = *value;
            return TR_OK;
        }
        if (scope->outer && !has_field(scope, reference->name) &&
            tr_scope_knows(scope->outer, reference->name)) {
            TR_TRY(tr_scope_resolve(scope->outer, reference, out));
            uint32_t column = tr_schema_width(scope->schema) + scope->captured.count;
            TR_APPEND(pool, &scope->captured, out->expr);
            out->expr = tr_expr_column(pool, column, out->type, reference->position);
            return TR_OK;
        }
    }
    uint32_t index;
    TR_TRY(tr_schema_find(scope->binder, scope->schema, reference, &index));
    *out = tr_scope_field(scope, index, reference->position);
    return TR_OK;
}

tr_status tr_scope_expand(tr_scope *scope, const tr_ast *ast, tr_bounds *values, bool *is_open)
{
    enum { WIDEST_RANGE = 1000000 };
    tr_binder *binder = scope->binder;
    *is_open = false;
    if (ast->kind != TR_AST_STAR && ast->kind != TR_AST_RANGE) {
        tr_bound value;
        TR_TRY(tr_bind_expr(scope, ast, &value));
        TR_APPEND(binder->pool, values, value);
        return TR_OK;
    }
    const tr_ast *from = ast->kind == TR_AST_RANGE ? ast->args.items[0] : NULL;
    const tr_ast *to = ast->kind == TR_AST_RANGE ? ast->args.items[1] : NULL;
    uint32_t first = 0;
    uint32_t last = scope->schema->field_count - 1;
    if (from)
        TR_TRY(tr_schema_find(binder, scope->schema, from, &first));
    if (to)
        TR_TRY(tr_schema_find(binder, scope->schema, to, &last));
    if (!to && scope->schema->kind == TR_ROW) {
        const tr_expr *row = tr_expr_column(binder->pool, 0, scope->schema, ast->position);
        tr_expr tail = {.kind = TR_EXPR_ROW_TAIL, .type = row->type, .index = first};
        TR_APPEND(binder->pool, values,
                  tr_bound_of(first ? tr_expr_apply(binder->pool, tail, row, NULL) : row));
        *is_open = true;
        return TR_OK;
    }
    if (first > last)
        return TR_FAIL_AT(binder->task, ast->position, "this range starts after its end");
    if (last - first >= WIDEST_RANGE)
        return TR_FAIL_AT(binder->task, ast->position, "a range may have at most %d fields",
                          WIDEST_RANGE);
    for (uint32_t index = first; index <= last; index++)
        TR_APPEND(binder->pool, values, tr_scope_field(scope, index, ast->position));
    return TR_OK;
}

tr_exprs tr_bounds_exprs(tr_pool *pool, tr_bounds values)
{
    tr_exprs exprs = {0};
    for (uint32_t i = 0; i < values.count; i++)
        TR_APPEND(pool, &exprs, values.items[i].expr);
    return exprs;
}

const tr_type *tr_bounds_schema(tr_pool *pool, tr_bounds values)
{
    tr_fields fields = {0};
    for (uint32_t i = 0; i < values.count; i++)
        TR_APPEND(pool, &fields, (tr_field){values.items[i].name, values.items[i].type});
    return tr_type_tuple(pool, fields.items, fields.count);
}

const tr_expr *tr_join_rows(tr_pool *pool, tr_exprs parts)
{
    const tr_type *type = tr_type_text_row();
    for (uint32_t i = 0; i < parts.count; i++) {
        const tr_type *part = parts.items[i]->type;
        for (uint32_t field = 0; field < part->field_count; field++) {
            if (part->fields[field].type->kind != TR_BYTEARRAY)
                type = tr_type_of(TR_ROW);
        }
    }
    tr_exprs rows = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        TR_APPEND(pool, &rows, tr_expr_cast(pool, parts.items[i], type));
    tr_expr model = {.kind = TR_EXPR_ROW_JOIN, .type = type, .position = parts.items[0]->position};
    return tr_expr_make(pool, model, rows.items, rows.count);
}

const tr_expr *tr_schema_row(tr_pool *pool, const tr_node *node, uint32_t first,
                             const tr_type *schema)
{
    if (schema->kind == TR_ROW)
        return tr_node_column(pool, node, first);
    return tr_expr_tuple(pool, tr_node_columns(pool, node, first, schema->field_count),
                         node->position);
}
