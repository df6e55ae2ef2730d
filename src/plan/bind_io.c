/* LOAD and STORE. */
#include "plan/scope.h"

static tr_status bind_format(tr_binder *binder, const tr_statement *statement, tr_format_use *out)
{
    tr_ast_using using = statement->using;
    binder->task->position = using.name ? using.position : statement->position;
    const tr_ast_using *defined =
        using.name ? tr_name_map_get(&binder->definitions, using.name) : NULL;
    if (defined)
        using = *defined;
    return tr_format_find(binder->task, binder->pool, using.name, using.options, out);
}

tr_status tr_bind_load(tr_binder *binder, const tr_statement *statement, tr_relation *out)
{
    tr_pool *pool = binder->pool;
    tr_node *scan = tr_node_new(pool, TR_NODE_SCAN, statement->position, NULL);
    scan->scan.location = statement->path;
    TR_TRY(bind_format(binder, statement, &scan->scan.loader));
    const tr_type *schema = statement->as.tuple;
    if (schema && schema->kind == TR_TUPLE && schema->field_count > 0) {
        scan->scan.declared_width = schema->field_count;
        for (uint32_t i = 0; i < schema->field_count; i++)
            TR_APPEND(pool, &scan->scan.columns,
                      (tr_scan_column){i, NULL, schema->fields[i].type, statement->position});
    } else {
        schema = tr_type_text_row();
        TR_APPEND(pool, &scan->scan.columns,
                  (tr_scan_column){TR_WHOLE_ROW, NULL, schema, statement->position});
    }
    out->node = scan;
    out->schema = schema;
    return TR_OK;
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

    store->store.location = statement->path;
    store->store.part_name = input.is_reduced ? "part-r-00000" : "part-m-00000";
    TR_TRY(bind_format(binder, statement, &store->store.storer));
    if (!store->store.storer.format->write)
        return TR_FAIL(binder->task, "%s can load, but not store",
                       store->store.storer.format->name);
    return tr_format_refuse_compressed(binder->task, statement->path);
}
