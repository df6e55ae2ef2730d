/* UNION, by position or by name. */
#include "data/cast.h"
#include "plan/scope.h"

static bool look_alike(const tr_type *a, const tr_type *b)
{
    if (tr_kind_is_untyped(a->kind) && tr_kind_is_untyped(b->kind))
        return true;
    bool is_alike = a->kind == b->kind && a->field_count == b->field_count;
    for (uint32_t i = 0; is_alike && i < a->field_count; i++)
        is_alike = look_alike(a->fields[i].type, b->fields[i].type);
    return is_alike;
}

/* Pig widens only at the top: nested values that differ keep their members, and lose their schema.
 */
static tr_status merge_field(tr_binder *binder, tr_position position, tr_field other,
                             tr_field *merged)
{
    const tr_type *general = tr_type_of(other.type->kind);
    if (!merged->name || (other.name && tr_name_ends_with(merged->name, other.name)))
        merged->name = other.name;
    if (tr_kind_is_nested(general->kind) && general == tr_type_of(merged->type->kind) &&
        !look_alike(merged->type, other.type)) {
        merged->type =
            general->kind == TR_BAG ? tr_type_bag(binder->pool, NULL, tr_type_of(TR_ROW)) : general;
        return TR_OK;
    }
    const char *what = merged->name
                           ? tr_pool_printf(binder->pool, "the fields named '%s'", merged->name)
                           : "two fields";
    return tr_bind_common_type(binder, position, what, other.type, &merged->type);
}

/* Inputs that do not line up make rows without a schema, as in Pig. */
static tr_status merge_by_position(tr_binder *binder, const tr_statement *statement,
                                   const tr_relation *inputs, const tr_type **out)
{
    const tr_type *first = inputs[0].schema;
    bool are_all_text = true;
    bool do_line_up = true;
    for (uint32_t i = 0; i < statement->inputs.count; i++) {
        const tr_type *schema = inputs[i].schema;
        do_line_up &= schema->kind == TR_TUPLE && schema->field_count == first->field_count;
        for (uint32_t f = 0; f < schema->field_count; f++)
            are_all_text &= schema->fields[f].type->kind == TR_BYTEARRAY;
    }
    if (!do_line_up) {
        *out = are_all_text ? tr_type_text_row() : tr_type_of(TR_ROW);
        return TR_OK;
    }
    tr_field *fields =
        tr_pool_copy(binder->pool, first->fields, first->field_count * sizeof *fields);
    for (uint32_t i = 1; i < statement->inputs.count; i++) {
        for (uint32_t f = 0; f < first->field_count; f++)
            TR_TRY(merge_field(binder, statement->inputs.items[i].position,
                               inputs[i].schema->fields[f], &fields[f]));
    }
    *out = tr_type_tuple(binder->pool, fields, first->field_count);
    return TR_OK;
}

/* The field called `name`, or else the one that differs from it only by a prefix. */
static uint32_t find_by_name(const tr_field *fields, uint32_t count, const char *name)
{
    uint32_t found = count;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(fields[i].name, name) == 0)
            return i;
        if (found == count &&
            (tr_name_ends_with(fields[i].name, name) || tr_name_ends_with(name, fields[i].name)))
            found = i;
    }
    return found;
}

/* Adds an input's fields to `merged`, and notes in `places` where each went. */
static tr_status merge_by_name(tr_binder *binder, tr_position position, const tr_type *schema,
                               tr_fields *merged, uint32_t *places)
{
    uint32_t earlier_count = merged->count;
    bool *is_taken = TR_POOL_NEW(binder->pool, bool, earlier_count);
    for (uint32_t f = 0; f < schema->field_count; f++) {
        tr_field field = schema->fields[f];
        if (schema->kind == TR_ROW || !field.name)
            return TR_FAIL_AT(binder->task, position,
                              "UNION ONSCHEMA needs a name for every field of this input");
        places[f] = find_by_name(merged->items, earlier_count, field.name);
        if (places[f] == earlier_count) {
            places[f] = merged->count;
            TR_APPEND(binder->pool, merged, field);
            continue;
        }
        tr_field *match = &merged->items[places[f]];
        if (is_taken[places[f]])
            return TR_FAIL_AT(binder->task, position, "two fields of this input both match '%s'",
                              match->name);
        is_taken[places[f]] = true;
        TR_TRY(merge_field(binder, position, field, match));
    }
    return TR_OK;
}

/* An input's value for each column of `schema`. Without `places`, its fields go by position. */
static tr_exprs union_columns(tr_pool *pool, const tr_relation *input, const tr_type *schema,
                              const uint32_t *places)
{
    tr_exprs columns = {0};
    if (schema->kind == TR_ROW) {
        TR_APPEND(pool, &columns,
                  tr_expr_cast(pool, tr_schema_row(pool, input->node, 0, input->schema), schema));
        return columns;
    }
    for (uint32_t f = 0; f < schema->field_count; f++)
        TR_APPEND(pool, &columns,
                  tr_expr_null(pool, schema->fields[f].type, input->node->position));
    for (uint32_t f = 0; f < input->schema->field_count; f++) {
        uint32_t place = places ? places[f] : f;
        columns.items[place] =
            tr_expr_cast(pool, tr_node_column(pool, input->node, f), schema->fields[place].type);
    }
    return columns;
}

tr_status tr_bind_union(tr_binder *binder, const tr_statement *statement, const tr_relation *inputs,
                        tr_relation *out)
{
    tr_pool *pool = binder->pool;
    uint32_t count = statement->inputs.count;
    uint32_t **places = TR_POOL_NEW(pool, uint32_t *, count);
    tr_fields merged = {0};
    for (uint32_t i = 0; statement->is_by_name && i < count; i++) {
        places[i] = TR_POOL_NEW(pool, uint32_t, inputs[i].schema->field_count);
        TR_TRY(merge_by_name(binder, statement->inputs.items[i].position, inputs[i].schema, &merged,
                             places[i]));
    }
    out->schema = tr_type_tuple(pool, merged.items, merged.count);
    if (!statement->is_by_name)
        TR_TRY(merge_by_position(binder, statement, inputs, &out->schema));
    out->node = tr_node_new(pool, TR_NODE_UNION, statement->position, NULL);
    for (uint32_t i = 0; i < count; i++)
        tr_node_add_input(
            pool, out->node,
            (tr_edge){.node = inputs[i].node,
                      .keys = union_columns(pool, &inputs[i], out->schema, places[i])});
    return TR_OK;
}
