/* LOAD and STORE. */
#include "fs/path.h"
#include "plan/scope.h"

static tr_status bind_format(tr_binder *binder, const tr_statement *statement,
                             tr_format_setup setup, tr_format_use *out)
{
    tr_ast_using using = statement->using;
    binder->task->position = using.name ? using.position : statement->position;
    const tr_ast_using *defined =
        using.name ? tr_name_map_get(&binder->definitions, using.name) : NULL;
    if (defined)
        using = *defined;
    setup.pool = binder->pool;
    setup.name = using.name ? using.name : "PigStorage";
    setup.options = using.options;
    setup.properties = &binder->properties;
    setup.folder = binder->folder;
    return tr_format_find(binder->task, &setup, out);
}

static const tr_format_use *find_waiting_store(tr_binder *binder, const char *location)
{
    for (uint32_t i = binder->waiting_stores.count; i > 0; i--) {
        const tr_node *store = binder->waiting_stores.items[i - 1];
        if (store->store.location &&
            tr_location_reaches(binder->pool, location, store->store.location))
            return &store->store.storer;
    }
    return NULL;
}

static void scan_schema(tr_pool *pool, tr_node *scan, const tr_type *schema, tr_relation *out)
{
    bool is_row = schema->kind == TR_ROW;
    scan->scan.declared_width = is_row ? 0 : schema->field_count;
    if (is_row)
        TR_APPEND(
            pool, &scan->scan.columns,
            (tr_scan_column){.field = TR_WHOLE_ROW, .type = schema, .position = scan->position});
    for (uint32_t i = 0; i < scan->scan.declared_width; i++)
        TR_APPEND(pool, &scan->scan.columns,
                  (tr_scan_column){
                      .field = i, .type = schema->fields[i].type, .position = scan->position});
    out->node = scan;
    out->schema = schema;
}

/* Names and casts the values, one for each field after AS. */
static tr_status apply_written_schema(tr_binder *binder, tr_ast_schema as, tr_bounds values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        tr_field field = as.tuple->fields[i];
        TR_TRY(tr_bind_written_type(binder, as.position, field.type, &values.items[i]));
        values.items[i].name = field.name;
    }
    return TR_OK;
}

/* The loader has no schema, and is asked for the declared types. */
static tr_status scan_as_declared(tr_binder *binder, tr_node *scan, tr_ast_schema as,
                                  tr_relation *out)
{
    tr_pool *pool = binder->pool;
    const tr_type *element = tr_type_element(scan->scan.loader.schema);
    const tr_type *schema = as.tuple;
    if (element->kind != TR_BYTEARRAY) {
        /* What AS leaves untyped keeps the loader's type. */
        tr_bounds values = {0};
        for (uint32_t i = 0; i < schema->field_count; i++)
            TR_APPEND(pool, &values, tr_bound_of(tr_expr_null(pool, element, as.position)));
        TR_TRY(apply_written_schema(binder, as, values));
        schema = tr_bounds_schema(pool, values);
    }
    scan_schema(pool, scan, schema, out);
    return TR_OK;
}

static tr_status scan_and_cast(tr_binder *binder, tr_node *scan, tr_ast_schema as, tr_relation *out)
{
    tr_pool *pool = binder->pool;
    const tr_type *own = scan->scan.loader.schema;
    if (as.tuple->field_count != own->field_count) {
        return TR_FAIL_AT(binder->task, as.position, "AS has %u fields, but %s gives %u: (%s)",
                          as.tuple->field_count, scan->scan.loader.format->name, own->field_count,
                          tr_type_describe_fields(pool, own));
    }
    scan_schema(pool, scan, own, out);
    tr_bounds values = {0};
    for (uint32_t i = 0; i < own->field_count; i++)
        TR_APPEND(pool, &values, tr_bound_of(tr_node_column(pool, scan, i)));
    TR_TRY(apply_written_schema(binder, as, values));
    out->node = tr_node_project(pool, scan, tr_bounds_exprs(pool, values), scan->position);
    out->schema = tr_bounds_schema(pool, values);
    return TR_OK;
}

tr_status tr_bind_load(tr_binder *binder, const tr_statement *statement, tr_relation *out)
{
    tr_pool *pool = binder->pool;
    tr_node *scan = tr_node_new(pool, TR_NODE_SCAN, statement->position, NULL);
    scan->scan.location = tr_location_resolve(pool, binder->folder, statement->path);
    const tr_type *written = statement->as.tuple;
    bool has_as = written && written->kind == TR_TUPLE && written->field_count > 0;
    tr_format_setup setup = {
        .location = scan->scan.location,
        .schema = has_as ? written : NULL,
        .waiting_store = find_waiting_store(binder, scan->scan.location),
    };
    TR_TRY(bind_format(binder, statement, setup, &scan->scan.loader));
    const tr_type *own = scan->scan.loader.schema;
    if (!has_as) {
        scan_schema(pool, scan, own, out);
        return TR_OK;
    }
    return own->kind == TR_ROW ? scan_as_declared(binder, scan, statement->as, out)
                               : scan_and_cast(binder, scan, statement->as, out);
}

tr_status tr_bind_store(tr_binder *binder, const tr_statement *statement, tr_node **out)
{
    tr_relation input;
    TR_TRY(tr_bind_input(binder, &statement->inputs.items[0], &input));
    tr_node *store = tr_node_new(binder->pool, TR_NODE_STORE, statement->position, input.node);
    TR_APPEND(binder->pool, &store->exprs,
              tr_schema_row(binder->pool, input.node, 0, input.schema));
    store->alias = input.alias;
    store->store.storer = tr_format_for_dump();
    *out = store;
    if (statement->kind != TR_STATEMENT_STORE)
        return TR_OK;

    store->store.location = tr_path_resolve(binder->pool, binder->folder, statement->path);
    store->store.properties = &binder->properties;
    tr_format_setup setup = {
        .is_store = true,
        .location = store->store.location,
        .schema = input.schema,
    };
    TR_TRY(bind_format(binder, statement, setup, &store->store.storer));
    const char *ending = store->store.storer.part_ending;
    store->store.part_name = tr_pool_printf(binder->pool, "part-%c-00000%s",
                                            input.is_reduced ? 'r' : 'm', ending ? ending : "");
    return TR_OK;
}
