#include "format/schema_file.h"

#include <jansson.h>
#include <stdlib.h>

#include "fs/byte_stream.h"

static const char schema_name[] = ".pig_schema";

/* The numbers of Pig's DataType. */
static const int type_codes[TR_KIND_COUNT] = {
    [TR_BOOLEAN] = 5,     [TR_INT] = 10,        [TR_LONG] = 15,      [TR_FLOAT] = 20,
    [TR_DOUBLE] = 25,     [TR_DATETIME] = 30,   [TR_BYTEARRAY] = 50, [TR_CHARARRAY] = 55,
    [TR_BIGINTEGER] = 65, [TR_BIGDECIMAL] = 70, [TR_MAP] = 100,      [TR_TUPLE] = 110,
    [TR_BAG] = 120,       [TR_ROW] = 110,       [TR_DYNAMIC] = 50,
};
enum { CODE_UNKNOWN = 0, CODE_NULL = 1 };

static const tr_type *read_fields(tr_pool *pool, const json_t *schema);

/* NULL if it is malformed. Jansson limits the depth. */
static const tr_type *read_type(tr_pool *pool, const json_t *field)
{
    const json_t *number = json_object_get(field, "type");
    json_int_t code = json_integer_value(number);
    if (code == CODE_UNKNOWN || code == CODE_NULL)
        code = type_codes[TR_BYTEARRAY];
    tr_kind kind = 0;
    while (kind < TR_KIND_COUNT && type_codes[kind] != code)
        kind++;
    if (!json_is_integer(number) || kind == TR_KIND_COUNT)
        return NULL;
    if (!tr_kind_is_nested(kind))
        return tr_type_of(kind);

    const json_t *schema = json_object_get(field, "schema");
    const tr_type *inner = json_is_object(schema) ? read_fields(pool, schema) : tr_type_text_row();
    if (!inner || kind == TR_TUPLE)
        return inner;
    tr_field first = inner->fields[0];
    if (kind == TR_MAP)
        return tr_type_map(pool, first.type);
    /* Old versions of Pig leave out the tuple between a bag and its fields. */
    bool has_tuple = inner->field_count == 1 && tr_kind_is_tuple(first.type->kind);
    return has_tuple ? tr_type_bag(pool, first.name, first.type) : tr_type_bag(pool, NULL, inner);
}

/* A tuple; a row if there are no fields; NULL if it is malformed. */
static const tr_type *read_fields(tr_pool *pool, const json_t *schema)
{
    const json_t *list = json_object_get(schema, "fields");
    if (!json_is_array(list))
        return NULL;
    tr_fields fields = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *field = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(field, "name"));
        const tr_type *type = read_type(pool, field);
        if (!type)
            return NULL;
        TR_APPEND(pool, &fields,
                  (tr_field){name ? tr_pool_copy(pool, name, strlen(name)) : NULL, type});
    }
    return fields.count ? tr_type_tuple(pool, fields.items, fields.count) : tr_type_text_row();
}

static tr_status parse(tr_task *task, tr_pool *pool, const char *path, tr_bytes text,
                       const tr_type **out)
{
    json_error_t error;
    json_t *schema = json_loadb(text.bytes, text.length, JSON_DISABLE_EOF_CHECK, &error);
    if (!schema)
        return TR_FAIL(task, "the schema file '%s' is not JSON: %s", path, error.text);
    const tr_type *type = read_fields(pool, schema);
    json_decref(schema);
    if (!type || type->kind != TR_TUPLE)
        return TR_FAIL(task, "the schema file '%s' does not list fields with Pig's types", path);
    *out = type;
    return TR_OK;
}

static tr_status find(tr_task *task, const tr_format_setup *setup, const tr_type **out)
{
    const tr_format_use *store = setup->waiting_store;
    for (uint32_t i = 0; store && i < store->side_files.count; i++) {
        tr_side_file file = store->side_files.items[i];
        if (strcmp(file.name, schema_name) == 0)
            return parse(task, setup->pool, schema_name, file.content, out);
    }
    const char *path = NULL;
    if (!store || !store->overwrites)
        TR_TRY(tr_find_side_file(task, setup->pool, setup->location, schema_name, &path));
    if (!path)
        return TR_FAIL(task, "there is no schema file %s for '%s'", schema_name, setup->location);
    tr_bytes text;
    TR_TRY(tr_read_small_file(task, setup->pool, path, &text.bytes, &text.length));
    return parse(task, setup->pool, path, text, out);
}

tr_status tr_schema_file_find(tr_task *task, const tr_format_setup *setup, bool is_required,
                              const tr_type **out)
{
    *out = NULL;
    tr_status status = find(task, setup, out);
    return is_required ? status : TR_OK;
}

static json_t *describe_fields(const tr_field *fields, uint32_t count);

static json_t *describe_parts(const tr_type *type)
{
    if (type->kind == TR_TUPLE || type->kind == TR_BAG)
        return describe_fields(type->fields, type->field_count);
    if (type->kind == TR_MAP && !tr_kind_is_untyped(tr_type_map_value(type)->kind))
        return describe_fields(&(tr_field){NULL, tr_type_map_value(type)}, 1);
    return json_null();
}

/* NULL if a name is not UTF-8, or memory is refused. */
static json_t *describe_fields(const tr_field *fields, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_t *field = json_pack("{s:s?,s:i,s:s,s:o}", "name", fields[i].name, "type",
                                  type_codes[fields[i].type->kind], "description",
                                  "autogenerated from Pig Field Schema", "schema",
                                  describe_parts(fields[i].type));
        if (json_array_append_new(list, field) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return json_pack("{s:o,s:i,s:[],s:[]}", "fields", list, "version", 0, "sortKeys",
                     "sortKeyOrders");
}

static tr_bytes header_line(tr_pool *pool, const tr_type *schema, tr_bytes delimiter)
{
    tr_text line = {0};
    for (uint32_t i = 0; i < schema->field_count; i++) {
        if (i > 0)
            tr_text_add(pool, &line, delimiter.bytes, delimiter.length);
        if (schema->fields[i].name)
            tr_text_printf(pool, &line, "%s", schema->fields[i].name);
        else
            tr_text_printf(pool, &line, "$%u", i);
    }
    tr_text_add(pool, &line, "\n", 1);
    return (tr_bytes){line.chars, line.length};
}

tr_status tr_schema_file_add(tr_task *task, const tr_format_setup *setup, tr_bytes delimiter,
                             tr_format_use *use)
{
    const tr_type *schema = setup->schema;
    if (schema->kind != TR_TUPLE)
        return TR_OK;
    json_t *description = describe_fields(schema->fields, schema->field_count);
    char *json = description ? json_dumps(description, JSON_COMPACT) : NULL;
    json_decref(description);
    if (!json)
        return TR_FAIL(task, "cannot write the schema as JSON; is a field's name not UTF-8?");
    tr_pool *pool = setup->pool;
    tr_pool_defer(pool, free, json);
    TR_APPEND(pool, &use->side_files, (tr_side_file){schema_name, {json, strlen(json)}});
    TR_APPEND(pool, &use->side_files,
              (tr_side_file){".pig_header", header_line(pool, schema, delimiter)});
    return TR_OK;
}
