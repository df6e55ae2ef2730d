#include "format/avro_to_pig.h"

typedef struct pig_mapper {
    tr_task *task;
    tr_pool *pool;
    tr_avro_dialect dialect;
    const tr_avro_schema *enclosing[TR_AVRO_MAX_DEPTH];
    uint32_t depth;
    uint32_t type_count;
} pig_mapper;

const tr_type *tr_avro_flat_type(tr_avro_kind kind)
{
    static const tr_kind kinds[] = {
        [TR_AVRO_NULL] = TR_BYTEARRAY,  [TR_AVRO_BOOLEAN] = TR_BOOLEAN,
        [TR_AVRO_INT] = TR_INT,         [TR_AVRO_LONG] = TR_LONG,
        [TR_AVRO_FLOAT] = TR_FLOAT,     [TR_AVRO_DOUBLE] = TR_DOUBLE,
        [TR_AVRO_BYTES] = TR_BYTEARRAY, [TR_AVRO_STRING] = TR_CHARARRAY,
        [TR_AVRO_FIXED] = TR_BYTEARRAY, [TR_AVRO_ENUM] = TR_CHARARRAY,
    };
    return tr_type_of(kinds[kind]);
}

static tr_status map_value(pig_mapper *mapper, const tr_avro_schema *schema, const tr_type **out);

static tr_status map_record(pig_mapper *mapper, const tr_avro_schema *record, const tr_type **out)
{
    tr_field *fields = TR_POOL_NEW(mapper->pool, tr_field, record->members.count);
    for (uint32_t i = 0; i < record->members.count; i++) {
        fields[i].name = record->members.items[i].name;
        TR_TRY(map_value(mapper, record->members.items[i].schema, &fields[i].type));
    }
    *out = tr_type_tuple(mapper->pool, fields, record->members.count);
    return TR_OK;
}

/* The name that the built-in gives an array's item or a map's value, if any. */
static const char *item_name(const tr_avro_schema *item)
{
    return item->kind >= TR_AVRO_RECORD && item->kind <= TR_AVRO_MAP ? item->name : NULL;
}

static tr_status map_array(pig_mapper *mapper, const tr_avro_schema *array, const tr_type **out)
{
    const tr_avro_schema *item = tr_avro_without_null(array->element);
    bool is_piggybank = mapper->dialect.is_piggybank;
    tr_field element = {.name = is_piggybank ? "ARRAY_ELEM" : item_name(item)};
    TR_TRY(map_value(mapper, item, &element.type));
    if (item->kind != TR_AVRO_RECORD) {
        const tr_type *wrapper = tr_type_tuple(mapper->pool, &element, 1);
        element = (tr_field){is_piggybank ? "PIG_WRAPPER" : element.name, wrapper};
    } else if (element.type->kind == TR_DYNAMIC) {
        element.type = tr_type_of(TR_ROW);
    }
    *out = tr_type_bag(mapper->pool, element.name, element.type);
    return TR_OK;
}

static tr_status map_map(pig_mapper *mapper, const tr_avro_schema *map, const tr_type **out)
{
    *out = tr_type_of(TR_MAP);
    if (mapper->dialect.is_piggybank)
        return TR_OK;
    const tr_type *value;
    TR_TRY(map_value(mapper, map->element, &value));
    /* The name goes on the map's element, since FLATTEN needs the pair's own names. */
    tr_field *element = TR_POOL_NEW(mapper->pool, tr_field, 1);
    element->name = item_name(tr_avro_without_null(map->element));
    element->type = tr_type_element(tr_type_map(mapper->pool, value));
    *out = tr_pool_copy(mapper->pool, &(tr_type){TR_MAP, 1, element}, sizeof(tr_type));
    return TR_OK;
}

/* A record inside itself has no schema: the built-in calls it a tuple, piggybank a bytearray. */
static tr_status map_recursion(pig_mapper *mapper, const tr_avro_schema *record,
                               const tr_type **out)
{
    *out = tr_type_of(mapper->dialect.is_piggybank ? TR_DYNAMIC : TR_ROW);
    if (mapper->dialect.allows_recursion)
        return TR_OK;
    return TR_FAIL(mapper->task,
                   "the Avro record %s is recursive; AvroStorage('', '-r') loads it, with the "
                   "inner records as tuples without a schema",
                   record->name);
}

static tr_status map_nested(pig_mapper *mapper, const tr_avro_schema *schema, const tr_type **out)
{
    for (uint32_t i = 0; schema->kind == TR_AVRO_RECORD && i < mapper->depth; i++) {
        if (mapper->enclosing[i] == schema)
            return map_recursion(mapper, schema, out);
    }
    if (mapper->depth == TR_AVRO_MAX_DEPTH)
        return TR_FAIL(mapper->task, "the Avro schema nests more than %d deep", TR_AVRO_MAX_DEPTH);
    mapper->enclosing[mapper->depth++] = schema;
    if (schema->kind == TR_AVRO_RECORD)
        TR_TRY(map_record(mapper, schema, out));
    else if (schema->kind == TR_AVRO_ARRAY)
        TR_TRY(map_array(mapper, schema, out));
    else
        TR_TRY(map_map(mapper, schema, out));
    mapper->depth--;
    return TR_OK;
}

static tr_status map_value(pig_mapper *mapper, const tr_avro_schema *schema, const tr_type **out)
{
    if (++mapper->type_count > TR_AVRO_MAX_TYPES)
        return TR_FAIL(mapper->task, "the Avro schema expands to more than %d types",
                       TR_AVRO_MAX_TYPES);
    schema = tr_avro_without_null(schema);
    if (schema->kind == TR_AVRO_UNION)
        *out = tr_type_of(TR_DYNAMIC);
    else if (schema->kind == TR_AVRO_NULL && mapper->dialect.is_piggybank)
        *out = tr_type_of(TR_INT);
    else if (schema->kind <= TR_AVRO_ENUM)
        *out = tr_avro_flat_type(schema->kind);
    else
        return map_nested(mapper, schema, out);
    return TR_OK;
}

tr_status tr_avro_to_pig(tr_task *task, tr_pool *pool, tr_avro_dialect dialect,
                         const tr_avro_schema *schema, const tr_type **out)
{
    pig_mapper mapper = {.task = task, .pool = pool, .dialect = dialect};
    TR_TRY(map_value(&mapper, schema, out));
    if (tr_avro_without_null(schema)->kind != TR_AVRO_RECORD)
        *out = tr_type_tuple(pool, &(tr_field){dialect.is_piggybank ? "FIELD" : schema->name, *out},
                             1);
    return TR_OK;
}
