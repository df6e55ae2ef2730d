/* GENERATE. Without a flattened bag or map it is one projection. With any, it is a projection of
 * the items, an UNNEST for each, and a projection that puts the columns in order. */
#include "plan/scope.h"

/* One value of an item, before flattening. A star or range has several. */
typedef struct source {
    tr_bound value;
    bool is_open;
    uint32_t first_element_column; /* of a flattened bag or map, after the UNNESTs */
} source;

typedef TR_LIST(source) sources;

/* An output column, or with `is_open` a row of unknown width. */
typedef struct output {
    tr_bound value;
    bool is_open;
} output;

typedef TR_LIST(output) outputs;

static bool is_unnested(const tr_ast_item *item, const source *from)
{
    tr_kind kind = from->value.type->kind;
    return item->is_flattened && (kind == TR_BAG || kind == TR_MAP);
}

static tr_status bind_sources(tr_scope *scope, const tr_ast_item *item, sources *out)
{
    tr_pool *pool = scope->binder->pool;
    tr_bounds values = {0};
    bool is_open;
    TR_TRY(tr_scope_expand(scope, item->value, &values, &is_open));
    for (uint32_t i = 0; i < values.count; i++) {
        tr_bound value = values.items[i];
        if (item->is_flattened && value.type->kind == TR_DYNAMIC) {
            /* Only at run time is it known what this holds. Like Pig, expect one field. */
            tr_expr model = {.kind = TR_EXPR_AS_BAG, .type = tr_type_of(TR_BAG)};
            tr_field only_field = {value.name, value.type};
            value = tr_bound_of(tr_expr_apply(pool, model, value.expr, NULL));
            const tr_type *one_field = tr_type_bag(pool, NULL, tr_type_tuple(pool, &only_field, 1));
            if (!item->as.tuple)
                TR_TRY(tr_bind_cast(scope->binder, item->value->position, one_field, &value));
        }
        TR_APPEND(pool, out, (source){.value = value, .is_open = is_open});
    }
    return TR_OK;
}

/* Projects every source, unnests the flattened lists, and points the sources at the result. */
static tr_node *unnest_sources(tr_pool *pool, const tr_statement *statement, tr_node *input,
                               sources *by_item)
{
    tr_node *node = tr_node_new(pool, TR_NODE_PROJECT, statement->position, input);
    for (uint32_t i = 0; i < statement->items.count; i++) {
        for (uint32_t s = 0; s < by_item[i].count; s++) {
            tr_bound *value = &by_item[i].items[s].value;
            TR_APPEND(pool, &node->exprs, value->expr);
            value->expr =
                tr_expr_column(pool, node->exprs.count - 1, value->type, value->expr->position);
        }
    }
    for (uint32_t i = 0; i < statement->items.count; i++) {
        for (uint32_t s = 0; s < by_item[i].count; s++) {
            source *from = &by_item[i].items[s];
            if (!is_unnested(&statement->items.items[i], from))
                continue;
            from->first_element_column = tr_node_width(node);
            node = tr_node_new(pool, TR_NODE_UNNEST, from->value.expr->position, node);
            TR_APPEND(pool, &node->exprs, from->value.expr);
            tr_node_link_columns(pool, node, 0, from->first_element_column);
            tr_node_link_columns(pool, node, 1, tr_element_width(from->value.type));
        }
    }
    return node;
}

static void flatten_source(tr_pool *pool, const tr_ast_item *item, const tr_node *node, source from,
                           outputs *out)
{
    tr_bound tuple = from.value;
    if (is_unnested(item, &from)) {
        tuple.type = tr_type_element(from.value.type);
        tuple.expr = tr_schema_row(pool, node, from.first_element_column, tuple.type);
    } else if (!from.is_open && !(item->is_flattened && tr_kind_is_tuple(tuple.type->kind))) {
        TR_APPEND(pool, out, (output){from.value, false});
        return;
    }
    if (tuple.type->kind == TR_ROW && !item->as.tuple) {
        TR_APPEND(pool, out, (output){tuple, true});
        return;
    }
    tr_expr_share(tuple.expr);
    uint32_t width = (tuple.type->kind == TR_ROW ? item->as.tuple : tuple.type)->field_count;
    for (uint32_t i = 0; i < width; i++) {
        tr_bound field = tr_bound_field(pool, tuple, i);
        field.name = tr_name_qualify(pool, tuple.name ? tuple.name : tuple.bag_name, field.name);
        field.is_name_optional = !tuple.name || tuple.is_name_optional;
        TR_APPEND(pool, out, (output){field, false});
    }
}

static tr_status apply_as(tr_binder *binder, const tr_ast_item *item, output *columns,
                          uint32_t count)
{
    const tr_type *written = item->as.tuple;
    if (count == 1 && written->field_count > 1 && !item->is_flattened &&
        tr_kind_is_tuple(columns->value.type->kind))
        return tr_bind_written_type(binder, item->as.position, written, &columns->value);
    if (count != written->field_count) {
        return TR_FAIL_AT(binder->task, item->as.position, "AS names %u field%s, but this gives %u",
                          written->field_count, written->field_count == 1 ? "" : "s", count);
    }
    for (uint32_t i = 0; i < count; i++) {
        tr_bound *value = &columns[i].value;
        TR_TRY(tr_bind_written_type(binder, item->as.position, written->fields[i].type, value));
        if (written->fields[i].name) {
            value->name = written->fields[i].name;
            value->is_name_optional = false;
        }
    }
    return TR_OK;
}

static tr_status check_names(tr_binder *binder, tr_bounds values)
{
    tr_name_map taken = {0};
    for (int takes_optional = 0; takes_optional <= 1; takes_optional++) {
        for (uint32_t i = 0; i < values.count; i++) {
            tr_bound *value = &values.items[i];
            if (!value->name || value->is_name_optional != takes_optional)
                continue;
            if (!tr_name_map_get(&taken, value->name))
                tr_name_map_set(binder->pool, &taken, value->name, value);
            else if (takes_optional)
                value->name = NULL;
            else
                return TR_FAIL_AT(binder->task, value->expr->position,
                                  "two fields would be named '%s'; rename one with AS",
                                  value->name);
        }
    }
    return TR_OK;
}

/* All the outputs as one row, for when the width of some is not known. */
static const tr_expr *join_outputs(tr_pool *pool, outputs columns)
{
    tr_exprs parts = {0};
    for (uint32_t i = 0; i < columns.count; i++) {
        const tr_expr *expr = columns.items[i].value.expr;
        TR_APPEND(pool, &parts,
                  columns.items[i].is_open
                      ? expr
                      : tr_expr_tuple(pool, (tr_exprs){&expr, 1}, expr->position));
    }
    /* A relation's own row is never null, and so needs no joining. */
    return parts.count == 1 && parts.items[0]->kind == TR_EXPR_COLUMN ? parts.items[0]
                                                                      : tr_join_rows(pool, parts);
}

static tr_status project_outputs(tr_binder *binder, tr_position position, outputs columns,
                                 tr_relation *relation)
{
    tr_bounds values = {0};
    for (uint32_t i = 0; i < columns.count; i++) {
        if (columns.items[i].is_open) {
            const tr_expr *row = join_outputs(binder->pool, columns);
            relation->node =
                tr_node_project(binder->pool, relation->node, (tr_exprs){&row, 1}, position);
            relation->schema = row->type;
            return TR_OK;
        }
        TR_APPEND(binder->pool, &values, columns.items[i].value);
    }
    TR_TRY(check_names(binder, values));
    relation->node = tr_node_project(binder->pool, relation->node,
                                     tr_bounds_exprs(binder->pool, values), position);
    relation->schema = tr_bounds_schema(binder->pool, values);
    return TR_OK;
}

tr_status tr_bind_generate(tr_scope *scope, const tr_statement *statement, tr_relation *relation)
{
    tr_binder *binder = scope->binder;
    const tr_ast_item *items = statement->items.items;
    sources *by_item = TR_POOL_NEW(binder->pool, sources, statement->items.count);
    bool has_unnest = false;
    for (uint32_t i = 0; i < statement->items.count; i++) {
        TR_TRY(bind_sources(scope, &items[i], &by_item[i]));
        for (uint32_t s = 0; s < by_item[i].count; s++)
            has_unnest |= is_unnested(&items[i], &by_item[i].items[s]);
    }
    if (has_unnest)
        relation->node = unnest_sources(binder->pool, statement, relation->node, by_item);

    outputs columns = {0};
    for (uint32_t i = 0; i < statement->items.count; i++) {
        uint32_t first = columns.count;
        for (uint32_t s = 0; s < by_item[i].count; s++)
            flatten_source(binder->pool, &items[i], relation->node, by_item[i].items[s], &columns);
        if (items[i].as.tuple)
            TR_TRY(apply_as(binder, &items[i], columns.items + first, columns.count - first));
    }
    return project_outputs(binder, statement->position, columns, relation);
}
