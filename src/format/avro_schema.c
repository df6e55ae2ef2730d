#include "format/avro_schema.h"

typedef struct schema_parser {
    tr_task *task;
    tr_pool *pool;
    const char *origin;
    tr_name_map named; /* by full name */
    uint32_t depth;
} schema_parser;

#define FAIL_SCHEMA(parser, format, ...)                                                  \
    TR_FAIL((parser)->task, "the Avro schema %s is not valid: " format, (parser)->origin, \
            __VA_ARGS__)

static const tr_avro_schema unnamed[] = {
    {.kind = TR_AVRO_NULL, .name = "null", .type_count = 1, .takes_no_bytes = true},
    {.kind = TR_AVRO_BOOLEAN, .name = "boolean", .type_count = 1},
    {.kind = TR_AVRO_INT, .name = "int", .type_count = 1},
    {.kind = TR_AVRO_LONG, .name = "long", .type_count = 1},
    {.kind = TR_AVRO_FLOAT, .name = "float", .type_count = 1},
    {.kind = TR_AVRO_DOUBLE, .name = "double", .type_count = 1},
    {.kind = TR_AVRO_BYTES, .name = "bytes", .type_count = 1},
    {.kind = TR_AVRO_STRING, .name = "string", .type_count = 1},
    {.kind = TR_AVRO_FIXED, .name = "fixed", .type_count = 1},
    {.kind = TR_AVRO_ENUM, .name = "enum", .type_count = 1},
    {.kind = TR_AVRO_RECORD, .name = "record", .type_count = 1},
    {.kind = TR_AVRO_ARRAY, .name = "array", .type_count = 1},
    {.kind = TR_AVRO_MAP, .name = "map", .type_count = 1},
    {.kind = TR_AVRO_UNION, .name = "union", .type_count = 1},
};

const tr_avro_schema *tr_avro_primitive(tr_avro_kind kind)
{
    assert(kind <= TR_AVRO_STRING);
    return &unnamed[kind];
}

const char *tr_avro_kind_name(tr_avro_kind kind)
{
    return unnamed[kind].name;
}

int32_t tr_avro_null_branch(const tr_avro_schema *schema)
{
    for (uint32_t i = 0; schema->kind == TR_AVRO_UNION && i < schema->members.count; i++) {
        if (schema->members.items[i].schema->kind == TR_AVRO_NULL)
            return (int32_t)i;
    }
    return -1;
}

const tr_avro_schema *tr_avro_without_null(const tr_avro_schema *schema)
{
    if (schema->kind != TR_AVRO_UNION || schema->members.count > 2)
        return schema;
    if (schema->members.count == 1)
        return schema->members.items[0].schema;
    int32_t null_branch = tr_avro_null_branch(schema);
    return null_branch < 0 ? schema : schema->members.items[1 - null_branch].schema;
}

const char *tr_avro_schema_index(tr_pool *pool, tr_avro_schema *schema)
{
    for (uint32_t i = 0; i < schema->members.count; i++) {
        const tr_avro_member *member = &schema->members.items[i];
        if (tr_avro_member_named(schema, member->name))
            return member->name;
        tr_name_map_set(pool, &schema->members_by_name, member->name, member);
    }
    return NULL;
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static tr_status require(schema_parser *parser, const tr_avro_schema *schema, const char *key,
                         json_type type, json_t **out)
{
    *out = json_object_get(schema->json, key);
    if (*out && json_typeof(*out) == type)
        return TR_OK;
    return FAIL_SCHEMA(parser, "%s lacks a proper \"%s\"", schema->name, key);
}

static const char *full_name(tr_pool *pool, const char *space, const char *name)
{
    return *space && !strchr(name, '.') ? tr_pool_printf(pool, "%s.%s", space, name) : name;
}

/* Changes `space` to the namespace of what is defined inside. */
static tr_status define_name(schema_parser *parser, tr_avro_schema *schema, const char **space)
{
    json_t *given;
    TR_TRY(require(parser, schema, "name", JSON_STRING, &given));
    const char *own_space = string_at(schema->json, "namespace");
    const char *name =
        full_name(parser->pool, own_space ? own_space : *space, json_string_value(given));
    if (tr_name_map_get(&parser->named, name))
        return FAIL_SCHEMA(parser, "%s is defined twice", name);
    tr_name_map_set(parser->pool, &parser->named, name, schema);
    const char *dot = strrchr(name, '.');
    schema->name = dot ? dot + 1 : name;
    *space = dot ? tr_pool_copy(parser->pool, name, (size_t)(dot - name)) : "";
    return TR_OK;
}

static tr_status find_name(schema_parser *parser, const char *name, const char *space,
                           const tr_avro_schema **out)
{
    *out = tr_name_map_get(&parser->named, full_name(parser->pool, space, name));
    if (!*out)
        *out = tr_name_map_get(&parser->named, name);
    return *out ? TR_OK : FAIL_SCHEMA(parser, "the type '%s' is not defined", name);
}

static tr_status parse_schema(schema_parser *parser, json_t *json, const char *space,
                              const tr_avro_schema **out);

static tr_status parse_part(schema_parser *parser, tr_avro_schema *whole, json_t *json,
                            const char *space, const tr_avro_schema **out)
{
    if (!json)
        return FAIL_SCHEMA(parser, "a type is missing in %s", whole->name);
    uint32_t step = whole->kind != TR_AVRO_UNION;
    parser->depth += step;
    if (parser->depth > TR_AVRO_MAX_DEPTH)
        return FAIL_SCHEMA(parser, "it nests more than %d deep", TR_AVRO_MAX_DEPTH);
    TR_TRY(parse_schema(parser, json, space, out));
    parser->depth -= step;
    return TR_OK;
}

/* A record that is still being parsed counts as one, so recursion adds nothing. */
static tr_status count_types(schema_parser *parser, tr_avro_schema *schema)
{
    uint64_t count = 1 + (schema->element ? schema->element->type_count : 0);
    for (uint32_t i = 0; schema->kind != TR_AVRO_ENUM && i < schema->members.count; i++)
        count += schema->members.items[i].schema->type_count;
    if (count > TR_AVRO_MAX_TYPES)
        return FAIL_SCHEMA(parser, "it expands to more than %d types", TR_AVRO_MAX_TYPES);
    schema->type_count = (uint32_t)count;
    return TR_OK;
}

static tr_status index_members(schema_parser *parser, tr_avro_schema *schema)
{
    const char *repeated = tr_avro_schema_index(parser->pool, schema);
    return repeated ? FAIL_SCHEMA(parser, "%s has '%s' twice", schema->name, repeated) : TR_OK;
}

static tr_status parse_fields(schema_parser *parser, tr_avro_schema *record, const char *space)
{
    json_t *fields;
    TR_TRY(require(parser, record, "fields", JSON_ARRAY, &fields));
    bool takes_no_bytes = true;
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *json = json_array_get(fields, i);
        tr_avro_member field = {.name = string_at(json, "name"), .json = json};
        if (!field.name)
            return FAIL_SCHEMA(parser, "a field of %s has no name", record->name);
        TR_TRY(parse_part(parser, record, json_object_get(json, "type"), space, &field.schema));
        takes_no_bytes &= field.schema->takes_no_bytes;
        TR_APPEND(parser->pool, &record->members, field);
    }
    record->takes_no_bytes = takes_no_bytes;
    return index_members(parser, record);
}

static tr_status parse_symbols(schema_parser *parser, tr_avro_schema *schema)
{
    json_t *symbols;
    TR_TRY(require(parser, schema, "symbols", JSON_ARRAY, &symbols));
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        const char *symbol = json_string_value(json_array_get(symbols, i));
        if (!symbol)
            return FAIL_SCHEMA(parser, "a symbol of %s is not a string", schema->name);
        /* Strings in vectors point to the copy, which is padded as they need. */
        symbol = tr_pool_copy(parser->pool, symbol, strlen(symbol));
        TR_APPEND(parser->pool, &schema->members, (tr_avro_member){.name = symbol});
    }
    return index_members(parser, schema);
}

static tr_status parse_size(schema_parser *parser, tr_avro_schema *fixed)
{
    json_t *given;
    TR_TRY(require(parser, fixed, "size", JSON_INTEGER, &given));
    json_int_t size = json_integer_value(given);
    if (size < 0 || size > INT32_MAX)
        return FAIL_SCHEMA(parser, "%s cannot have the size %lld", fixed->name, size);
    fixed->fixed_bytes = (uint32_t)size;
    fixed->takes_no_bytes = size == 0;
    return TR_OK;
}

static tr_status parse_branches(schema_parser *parser, tr_avro_schema *schema, const char *space)
{
    uint32_t kinds_seen = 0;
    for (size_t i = 0; i < json_array_size(schema->json); i++) {
        json_t *json = json_array_get(schema->json, i);
        if (json_is_array(json))
            return FAIL_SCHEMA(parser, "a union holds a %s", schema->name);
        tr_avro_member branch = {0};
        TR_TRY(parse_part(parser, schema, json, space, &branch.schema));
        tr_avro_kind kind = branch.schema->kind;
        bool is_named = kind >= TR_AVRO_FIXED && kind <= TR_AVRO_RECORD;
        if (!is_named && kinds_seen & 1U << kind)
            return FAIL_SCHEMA(parser, "a union has %s twice", branch.schema->name);
        kinds_seen |= 1U << kind;
        TR_APPEND(parser->pool, &schema->members, branch);
    }
    return TR_OK;
}

static tr_status parse_details(schema_parser *parser, tr_avro_schema *schema, const char *space)
{
    if (schema->kind >= TR_AVRO_FIXED && schema->kind <= TR_AVRO_RECORD)
        TR_TRY(define_name(parser, schema, &space));
    switch (schema->kind) {
    case TR_AVRO_FIXED:
        return parse_size(parser, schema);
    case TR_AVRO_ENUM:
        return parse_symbols(parser, schema);
    case TR_AVRO_RECORD:
        return parse_fields(parser, schema, space);
    case TR_AVRO_ARRAY:
    case TR_AVRO_MAP: {
        const char *key = schema->kind == TR_AVRO_MAP ? "values" : "items";
        return parse_part(parser, schema, json_object_get(schema->json, key), space,
                          &schema->element);
    }
    case TR_AVRO_UNION:
        return parse_branches(parser, schema, space);
    default:
        return TR_OK;
    }
}

static tr_status parse_schema(schema_parser *parser, json_t *json, const char *space,
                              const tr_avro_schema **out)
{
    tr_avro_kind kind = TR_AVRO_UNION;
    if (!json_is_array(json)) {
        const char *word = json_is_string(json) ? json_string_value(json) : string_at(json, "type");
        if (!word)
            return FAIL_SCHEMA(parser, "%.100s is not a type",
                               tr_avro_json_print(parser->pool, json));
        tr_avro_kind last = json_is_string(json) ? TR_AVRO_STRING : TR_AVRO_MAP;
        if (json_is_object(json) && strcmp(word, "error") == 0)
            word = "record";
        for (kind = 0; kind <= last && strcmp(word, unnamed[kind].name) != 0;)
            kind++;
        if (kind > last)
            return find_name(parser, word, space, out);
    }
    tr_avro_schema *schema = tr_pool_copy(parser->pool, &unnamed[kind], sizeof *schema);
    schema->json = json;
    *out = schema;
    TR_TRY(parse_details(parser, schema, space));
    return count_types(parser, schema);
}

tr_status tr_avro_schema_of_json(tr_task *task, tr_pool *pool, json_t *json, const char *origin,
                                 const tr_avro_schema **out)
{
    schema_parser parser = {.task = task, .pool = pool, .origin = origin};
    return parse_schema(&parser, json, "", out);
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *tr_avro_json_keep(tr_pool *pool, json_t *json)
{
    tr_pool_defer(pool, release_json, json);
    return json;
}

const char *tr_avro_json_print(tr_pool *pool, const json_t *json)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY;
    size_t length = json_dumpb(json, NULL, 0, flags);
    char *text = TR_POOL_NEW(pool, char, length + 1);
    json_dumpb(json, text, length, flags);
    return text;
}

/* Java's Avro allows comments, and schema files often open with a licence in one. */
static void blank_comments(char *text)
{
    bool is_quoted = false;
    while (*text) {
        if (is_quoted || text[0] != '/' || (text[1] != '/' && text[1] != '*')) {
            is_quoted ^= *text == '"';
            text += text[0] == '\\' && text[1] ? 2 : 1;
            continue;
        }
        const char *closing = text[1] == '*' ? "*/" : "\n";
        const char *end = strstr(text + 2, closing);
        for (end = end ? end + strlen(closing) : text + strlen(text); text < end; text++)
            *text = *text == '\n' ? '\n' : ' ';
    }
}

tr_status tr_avro_json_parse(tr_task *task, tr_pool *pool, const char *text, size_t length,
                             const char *origin, json_t **out)
{
    char *plain = tr_pool_copy(pool, text, length);
    blank_comments(plain);
    json_error_t error;
    *out = json_loadb(plain, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!*out)
        return TR_FAIL(task, "the JSON %s is not valid: %s, at line %d, column %d", origin,
                       error.text, error.line, error.column);
    tr_avro_json_keep(pool, *out);
    return TR_OK;
}

tr_status tr_avro_schema_parse(tr_task *task, tr_pool *pool, const char *text, size_t length,
                               const char *origin, const tr_avro_schema **out)
{
    json_t *json;
    TR_TRY(tr_avro_json_parse(task, pool, text, length, origin, &json));
    return tr_avro_schema_of_json(task, pool, json, origin, out);
}
