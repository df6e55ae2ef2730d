#include "format/avro_from_pig.h"

/* The pool holds a reference to each piece of JSON, so that a failure leaks none. */
typedef struct avro_deriver {
    tr_task *task;
    tr_pool *pool;
    const tr_avro_options *options;
    tr_name_map records; /* each name in use, to the Pig schema of its fields */
    uint32_t record_count;
} avro_deriver;

#define PACK(deriver, ...) tr_avro_json_keep((deriver)->pool, TR_NEED(json_pack(__VA_ARGS__)))

static tr_status derive(avro_deriver *deriver, tr_field field, bool is_nullable, json_t **out);

static tr_status make_name(avro_deriver *deriver, const char *pig_name, const char **out)
{
    char *name = tr_pool_copy(deriver->pool, pig_name, strlen(pig_name));
    *out = name;
    for (char *at = name; *at; at++) {
        if (*at == ':' && deriver->options->dialect.renames_double_colons)
            *at = '_';
        if (tr_is_letter(*at) || *at == '_' || (at > name && tr_is_digit(*at)))
            continue;
        bool has_option = *at == ':' && !deriver->options->dialect.is_piggybank;
        return TR_FAIL(deriver->task, "Avro does not allow the name '%s'%s", pig_name,
                       has_option ? "; rename it, or have AvroStorage('', '-d') write __ for ::"
                                  : "");
    }
    return TR_OK;
}

static tr_status refuse_type(avro_deriver *deriver, tr_field field, const char *problem)
{
    return TR_FAIL(deriver->task, "AvroStorage cannot store '%s' without an Avro schema: %s",
                   field.name, problem);
}

/* Returns whether an earlier record has the same name and fields, so that it can be referred to. */
static bool name_record(avro_deriver *deriver, const tr_type *tuple, const char **name)
{
    tr_pool *pool = deriver->pool;
    if (deriver->options->dialect.is_piggybank) {
        *name = tr_pool_printf(pool, "TUPLE_%u", deriver->record_count++);
        return false;
    }
    const char *wanted = *name;
    const char *fields = tr_type_describe(pool, tuple);
    for (uint32_t suffix = 1;; suffix++) {
        const char *known = tr_name_map_get(&deriver->records, *name);
        if (known && strcmp(known, fields) == 0)
            return true;
        if (!known)
            break;
        *name = tr_pool_printf(pool, "%s_%u", wanted, suffix);
    }
    tr_name_map_set(pool, &deriver->records, *name, fields);
    return false;
}

static tr_status derive_field(avro_deriver *deriver, tr_field field, uint32_t index, bool is_top,
                              json_t **out)
{
    const tr_avro_options *options = deriver->options;
    bool is_nullable = options->is_nullable;
    for (uint32_t i = 0; is_top && i < options->fields.count; i++) {
        if (options->fields.items[i].index != index)
            continue;
        *out = options->fields.items[i].type;
        if (*out)
            return TR_OK;
        is_nullable = false;
    }
    return derive(deriver, field, is_nullable, out);
}

static tr_status derive_record(avro_deriver *deriver, tr_field record, bool is_top, json_t **out)
{
    const tr_avro_options *options = deriver->options;
    if (record.type->kind == TR_ROW)
        return refuse_type(deriver, record, "its fields are not known; declare them with AS");
    const char *name = record.name;
    if (name_record(deriver, record.type, &name)) {
        *out = PACK(deriver, "s", name);
        return TR_OK;
    }
    json_t *fields = PACK(deriver, "[]");
    for (uint32_t i = 0; i < record.type->field_count; i++) {
        tr_field field = record.type->fields[i];
        if (!field.name)
            field.name = tr_pool_printf(deriver->pool, "%s_%u",
                                        options->dialect.is_piggybank ? "FIELD" : name, i);
        TR_TRY(make_name(deriver, field.name, &field.name));
        json_t *type;
        TR_TRY(derive_field(deriver, field, i, is_top, &type));
        json_array_append(fields, PACK(deriver, "{ss sO}", "name", field.name, "type", type));
    }
    *out = PACK(deriver, "{ss ss ss* sO}", "type", "record", "name", name, "namespace",
                is_top ? options->namespace : NULL, "fields", fields);
    return TR_OK;
}

static tr_status derive_array(avro_deriver *deriver, tr_field bag, json_t **out)
{
    const tr_avro_options *options = deriver->options;
    tr_field element = bag.type->fields[0];
    /* Piggybank undoes the tuple that its loader put round an item. */
    if (options->dialect.is_piggybank && element.name && strcmp(element.name, "PIG_WRAPPER") == 0 &&
        element.type->kind == TR_TUPLE && element.type->field_count == 1)
        element = element.type->fields[0];
    element.name = bag.name;
    json_t *items;
    TR_TRY(derive(deriver, element, options->dialect.is_piggybank && options->is_nullable, &items));
    *out = PACK(deriver, "{ss sO}", "type", "array", "items", items);
    return TR_OK;
}

static tr_status derive_value(avro_deriver *deriver, tr_field field, json_t **out)
{
    static const char *const flat_names[TR_KIND_COUNT] = {
        [TR_BOOLEAN] = "boolean", [TR_INT] = "int",          [TR_LONG] = "long",
        [TR_FLOAT] = "float",     [TR_DOUBLE] = "double",    [TR_DATETIME] = "long",
        [TR_BYTEARRAY] = "bytes", [TR_CHARARRAY] = "string", [TR_DYNAMIC] = "bytes",
    };
    tr_kind kind = field.type->kind;
    if (tr_kind_is_tuple(kind))
        return derive_record(deriver, field, false, out);
    if (kind == TR_BAG)
        return derive_array(deriver, field, out);
    if (kind == TR_MAP) {
        json_t *values;
        field.type = tr_type_map_value(field.type);
        TR_TRY(derive(deriver, field, deriver->options->is_nullable, &values));
        *out = PACK(deriver, "{ss sO}", "type", "map", "values", values);
        return TR_OK;
    }
    if (!flat_names[kind])
        return refuse_type(deriver, field, "big numbers are not supported; cast it to chararray");
    *out = PACK(deriver, "s", flat_names[kind]);
    return TR_OK;
}

static tr_status derive(avro_deriver *deriver, tr_field field, bool is_nullable, json_t **out)
{
    TR_TRY(derive_value(deriver, field, out));
    if (is_nullable)
        *out = PACK(deriver, "[sO]", "null", *out);
    return TR_OK;
}

tr_status tr_avro_from_pig(tr_task *task, tr_pool *pool, const tr_avro_options *options,
                           const tr_type *tuple, json_t **out)
{
    avro_deriver deriver = {.task = task, .pool = pool, .options = options};
    if (tuple->kind == TR_ROW)
        return TR_FAIL(task, "AvroStorage needs a relation with a schema, or an Avro schema");
    tr_field top = {"$0", tuple};
    if (!options->dialect.is_piggybank)
        TR_TRY(make_name(&deriver, options->record_name, &top.name));
    else if (tuple->field_count == 1 && options->fields.count == 0) /* written without a record */
        return derive(&deriver, (tr_field){top.name, tuple->fields[0].type}, options->is_nullable,
                      out);
    return derive_record(&deriver, top, true, out);
}
