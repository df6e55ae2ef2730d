/* GROUP, COGROUP, JOIN and CROSS: the operators that bring rows together by key. */
#include "plan/scope.h"

/* Each input's keys, cast to types that all inputs share. */
static tr_status bind_keys(tr_binder *binder, const tr_statement *statement,
                           const tr_relation *inputs, tr_bounds **out)
{
    uint32_t input_count = statement->inputs.count;
    tr_bounds *keys = TR_POOL_NEW(binder->pool, tr_bounds, input_count);
    for (uint32_t i = 0; i < input_count; i++) {
        const tr_ast_input *input = &statement->inputs.items[i];
        tr_scope scope = {.binder = binder, .schema = inputs[i].schema};
        bool is_open;
        for (uint32_t k = 0; k < input->keys.count; k++)
            TR_TRY(tr_scope_expand(&scope, input->keys.items[k], &keys[i], &is_open));
        if (keys[i].count != keys[0].count) {
            return TR_FAIL_AT(binder->task, input->position,
                              "every input needs the same number of keys; "
                              "this one has %u and the first has %u",
                              keys[i].count, keys[0].count);
        }
    }
    for (uint32_t k = 0; k < keys[0].count; k++) {
        const tr_type *type = NULL;
        for (uint32_t i = 0; i < input_count; i++)
            TR_TRY(tr_bind_common_type(binder, statement->inputs.items[i].position, "the keys",
                                       keys[i].items[k].type, &type));
        for (uint32_t i = 0; i < input_count; i++) {
            TR_TRY(tr_bind_cast(binder, statement->position, type, &keys[i].items[k]));
            tr_expr_share(keys[i].items[k].expr);
        }
    }
    *out = keys;
    return TR_OK;
}

static bool has_hint(const tr_statement *statement, const char *hint)
{
    return statement->hint && strcmp(statement->hint, hint) == 0;
}

static tr_status check_hint(tr_binder *binder, const tr_statement *statement,
                            const char *const *known, size_t count)
{
    tr_text listed = {0};
    for (size_t i = 0; i < count; i++) {
        if (!statement->hint || has_hint(statement, known[i]))
            return TR_OK;
        tr_text_printf(binder->pool, &listed, "%s'%s'", i ? ", " : "", known[i]);
    }
    return TR_FAIL_AT(binder->task, statement->position, "USING '%s' is not one of %s",
                      statement->hint, tr_text_get(&listed));
}

/* Other inputs, which Pig mostly refuses, give the same rows through a hash table. */
static void merge_if_possible(tr_node *node, tr_merging merging)
{
    bool is_possible = tr_node_key_count(node) > 0 && !tr_node_is_random(node);
    for (uint32_t i = 0; i < node->inputs.count; i++)
        is_possible &= tr_node_scan_below(node->inputs.items[i].node) != NULL;
    node->merging = is_possible ? merging : TR_MERGING_NONE;
}

/* COGROUP keeps the null keys of its inputs apart, so they get the input's number as a last key. */
static const tr_expr *null_key_tag(tr_pool *pool, tr_exprs keys, uint32_t input,
                                   tr_position position)
{
    tr_exprs tests = {0};
    for (uint32_t k = 0; k < keys.count; k++)
        TR_APPEND(pool, &tests, tr_expr_is_null(pool, keys.items[k]));
    return tr_expr_share(tr_expr_choose(pool, tr_expr_connect(pool, TR_EXPR_OR, tests),
                                        tr_expr_int(pool, (int32_t)input + 1, position),
                                        tr_expr_int(pool, 0, position)));
}

static tr_bound group_field(tr_pool *pool, const tr_node *group, tr_bounds keys)
{
    tr_exprs columns = tr_node_columns(pool, group, 0, keys.count);
    tr_bound field;
    if (keys.count == 0)
        field = tr_bound_of(
            tr_expr_constant(pool, tr_vec_constant_string(pool, "all", 3), group->position));
    else if (keys.count == 1)
        field = (tr_bound){.expr = columns.items[0], .type = keys.items[0].type};
    else
        field = (tr_bound){.expr = tr_expr_tuple(pool, columns, group->position),
                           .type = tr_bounds_schema(pool, keys)};
    field.name = "group";
    return field;
}

tr_status tr_bind_grouping(tr_binder *binder, const tr_statement *statement,
                           const tr_relation *inputs, const tr_bounds *keys, tr_exprs hidden_keys,
                           tr_relation *out)
{
    tr_pool *pool = binder->pool;
    tr_position position = statement->position;
    uint32_t input_count = statement->inputs.count;
    tr_node *group = tr_node_new(pool, TR_NODE_AGGREGATE, position, NULL);
    for (uint32_t i = 0; i < input_count; i++) {
        tr_exprs key_exprs = tr_bounds_exprs(pool, keys[i]);
        for (uint32_t k = 0; k < hidden_keys.count; k++)
            TR_APPEND(pool, &key_exprs, hidden_keys.items[k]);
        if (input_count > 1 && key_exprs.count > 0)
            TR_APPEND(pool, &key_exprs, null_key_tag(pool, key_exprs, i, position));
        tr_node_add_input(pool, group,
                          (tr_edge){inputs[i].node, key_exprs, .origin = i, .has_every_key = true});
        tr_exprs columns =
            tr_node_columns(pool, inputs[i].node, 0, tr_schema_width(inputs[i].schema));
        TR_APPEND(pool, &group->aggregates,
                  (tr_aggregation){i, NULL, columns, tr_type_bag(pool, NULL, inputs[i].schema)});
    }

    if (has_hint(statement, "merge"))
        merge_if_possible(group, TR_MERGING_SORTED);
    else if (has_hint(statement, "collected") && input_count == 1)
        merge_if_possible(group, TR_MERGING_CONTIGUOUS);

    tr_node *kept = group;
    tr_bounds fields = {0};
    TR_APPEND(pool, &fields, group_field(pool, group, keys[0]));
    for (uint32_t i = 0; i < input_count; i++) {
        tr_bound bag = tr_bound_of(tr_node_column(pool, group, tr_node_key_count(group) + i));
        bag.name = inputs[i].alias;
        TR_APPEND(pool, &fields, bag);
        if (!statement->inputs.items[i].is_inner)
            continue;
        const tr_expr *is_empty;
        TR_TRY(tr_bind_is_empty(binder, position, bag, &is_empty));
        kept = tr_node_new(pool, TR_NODE_FILTER, position, kept);
        tr_node_add_condition(pool, kept, tr_expr_not(pool, is_empty));
    }
    out->node = tr_node_project(pool, kept, tr_bounds_exprs(pool, fields), position);
    out->schema = tr_bounds_schema(pool, fields);
    out->is_reduced = !statement->hint || has_hint(statement, "regular");
    return TR_OK;
}

tr_status tr_bind_group(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                        tr_relation *out)
{
    static const char *const hints[] = {"regular", "collected", "merge"};
    tr_bounds *keys;
    TR_TRY(check_hint(binder, statement, hints, TR_LENGTH(hints)));
    TR_TRY(bind_keys(binder, statement, inputs, &keys));
    return tr_bind_grouping(binder, statement, inputs, keys, (tr_exprs){0}, out);
}

const tr_type *tr_joined_schema(tr_pool *pool, const tr_field *parts, uint32_t count)
{
    tr_fields fields = {0};
    for (uint32_t i = 0; i < count; i++) {
        const tr_type *part = parts[i].type;
        if (part->kind == TR_ROW)
            return part;
        for (uint32_t f = 0; f < part->field_count; f++)
            TR_APPEND(pool, &fields,
                      (tr_field){tr_name_qualify(pool, parts[i].name, part->fields[f].name),
                                 part->fields[f].type});
    }
    return tr_type_tuple(pool, fields.items, fields.count);
}

/* An input of a join: the relation's columns, and then those of its keys that are computed. */
typedef struct join_input {
    tr_edge edge; /* its keys are columns */
    uint32_t width;
    uint32_t first_column; /* in the joined rows */
} join_input;

static join_input prepare_input(tr_pool *pool, const tr_relation *input, tr_bounds keys,
                                tr_position position)
{
    uint32_t width = tr_schema_width(input->schema);
    tr_exprs columns = tr_node_columns(pool, input->node, 0, width);
    tr_edge edge = {.node = input->node};
    for (uint32_t k = 0; k < keys.count; k++) {
        const tr_expr *key = keys.items[k].expr;
        if (key->kind != TR_EXPR_COLUMN) {
            TR_APPEND(pool, &columns, key);
            key = tr_expr_column(pool, columns.count - 1, key->type, key->position);
        }
        TR_APPEND(pool, &edge.keys, key);
    }
    if (columns.count > width)
        edge.node = tr_node_project(pool, input->node, columns, position);
    return (join_input){edge, columns.count, 0};
}

static tr_node *order_by_key(tr_pool *pool, const tr_statement *statement, const join_input *sides,
                             tr_node *join)
{
    tr_node *sort = tr_node_new(pool, TR_NODE_SORT, statement->position, join);
    sort->is_only_if_small = true;
    for (uint32_t k = 0; k < sides[0].edge.keys.count; k++) {
        const tr_expr *key = sides[0].edge.keys.items[k];
        if (statement->keeps_right) {
            const tr_expr *right = tr_node_column(
                pool, join, sides[1].first_column + sides[1].edge.keys.items[k]->index);
            key = tr_expr_choose(pool, tr_expr_is_null(pool, key), right, key);
        }
        TR_APPEND(pool, &sort->exprs, key);
        TR_APPEND(pool, &sort->descending, false);
    }
    return sort;
}

/* Projects the joined rows back to the columns that the script knows. */
static void finish_join(tr_pool *pool, const tr_relation *inputs, const join_input *sides,
                        uint32_t count, tr_relation *out)
{
    tr_fields parts = {0};
    tr_exprs columns = {0};
    tr_exprs rows = {0};
    for (uint32_t i = 0; i < count; i++) {
        TR_APPEND(pool, &parts, (tr_field){inputs[i].alias, inputs[i].schema});
        TR_APPEND(pool, &rows,
                  tr_schema_row(pool, out->node, sides[i].first_column, inputs[i].schema));
        for (uint32_t c = 0; c < tr_schema_width(inputs[i].schema); c++)
            TR_APPEND(pool, &columns, tr_node_column(pool, out->node, sides[i].first_column + c));
    }
    out->schema = tr_joined_schema(pool, parts.items, count);
    if (out->schema->kind == TR_ROW) {
        columns = (tr_exprs){0};
        TR_APPEND(pool, &columns, tr_join_rows(pool, rows));
        out->schema = columns.items[0]->type;
    }
    out->node = tr_node_project(pool, out->node, columns, out->node->position);
}

static tr_status check_join_inputs(tr_binder *binder, const tr_statement *statement,
                                   const tr_relation *inputs)
{
    tr_name_map aliases = {0};
    for (uint32_t i = 0; i < statement->inputs.count; i++) {
        tr_position position = statement->inputs.items[i].position;
        const char *alias = inputs[i].alias;
        if (alias && tr_name_map_get(&aliases, alias) && inputs[i].schema->kind == TR_TUPLE) {
            return TR_FAIL_AT(binder->task, position,
                              "'%s' is an input twice, so its fields would share names; "
                              "give it a second alias, as in: other = %s;",
                              alias, alias);
        }
        if (alias)
            tr_name_map_set(binder->pool, &aliases, alias, alias);
        bool is_padded = i == 0 ? statement->keeps_right : statement->keeps_left;
        if (is_padded && inputs[i].schema->kind == TR_ROW)
            return TR_FAIL_AT(binder->task, position,
                              "an outer join needs this input's schema, to pad it with nulls");
    }
    return TR_OK;
}

tr_status tr_bind_join(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                       tr_relation *out)
{
    static const char *const hints[] = {"hash",   "default", "replicated",   "repl",
                                        "skewed", "merge",   "merge-sparse", "bloom"};
    tr_pool *pool = binder->pool;
    uint32_t input_count = statement->inputs.count;
    tr_bounds *keys;
    TR_TRY(check_hint(binder, statement, hints, TR_LENGTH(hints)));
    TR_TRY(check_join_inputs(binder, statement, inputs));
    TR_TRY(bind_keys(binder, statement, inputs, &keys));
    bool is_replicated = has_hint(statement, "replicated") || has_hint(statement, "repl");
    bool is_merged = has_hint(statement, "merge") || has_hint(statement, "merge-sparse");

    join_input *sides = TR_POOL_NEW(pool, join_input, input_count);
    sides[0] = prepare_input(pool, &inputs[0], keys[0], statement->position);
    tr_edge left = sides[0].edge;
    for (uint32_t i = 1; i < input_count; i++) {
        sides[i] = prepare_input(pool, &inputs[i], keys[i], statement->position);
        sides[i].first_column = sides[i - 1].first_column + sides[i - 1].width;
        tr_node *join = tr_node_new(pool, TR_NODE_JOIN, statement->position, NULL);
        tr_node_add_input(pool, join, left);
        tr_node_add_input(pool, join, sides[i].edge);
        tr_node_link_columns(pool, join, 0, sides[i].first_column);
        tr_node_link_columns(pool, join, 1, sides[i].width);
        join->join.gives_pairs = true;
        join->join.lone_rows[0] = statement->keeps_left ? TR_LONE_UNMATCHED : TR_LONE_NONE;
        join->join.lone_rows[1] = statement->keeps_right ? TR_LONE_UNMATCHED : TR_LONE_NONE;
        join->join.keeps_left_order = is_replicated;
        join->join.is_skewed = has_hint(statement, "skewed");
        join->join.partition_count = statement->parallel;
        join->join.build_side = 1;
        if (is_merged)
            merge_if_possible(join, TR_MERGING_SORTED);
        left.node = join;
    }
    out->node = is_replicated || keys[0].count == 0 || left.node->merging != TR_MERGING_NONE
                    ? left.node
                    : order_by_key(pool, statement, sides, left.node);
    out->is_reduced = is_replicated ? inputs[0].is_reduced : !is_merged;
    finish_join(pool, inputs, sides, input_count, out);
    return TR_OK;
}
