/* Avro schemas, parsed from their JSON. A schema is immutable and lives in a pool. A recursive one
 * is a cycle of pointers, which always passes through a record. */
#pragma once

#include <jansson.h>

#include "base/name_map.h"
#include "base/task.h"

/* The deepest nesting of records, arrays and maps, in a schema or in a value. */
enum { TR_AVRO_MAX_DEPTH = 500 };

/* The most types in a schema when each name is replaced by its definition. A short text could
 * otherwise stand for a schema of exponential size. */
enum { TR_AVRO_MAX_TYPES = 200000 };

#define TR_AVRO_MAX_SCHEMA_BYTES (16 * TR_MIB)

typedef enum tr_avro_kind {
    TR_AVRO_NULL,
    TR_AVRO_BOOLEAN,
    TR_AVRO_INT,
    TR_AVRO_LONG,
    TR_AVRO_FLOAT,
    TR_AVRO_DOUBLE,
    TR_AVRO_BYTES,
    TR_AVRO_STRING,
    TR_AVRO_FIXED,
    TR_AVRO_ENUM,
    TR_AVRO_RECORD,
    TR_AVRO_ARRAY,
    TR_AVRO_MAP,
    TR_AVRO_UNION,
} tr_avro_kind;

typedef struct tr_avro_schema tr_avro_schema;

/* A record's field, an enum's symbol, or a union's branch. */
typedef struct tr_avro_member {
    const char *name;             /* NULL for a branch */
    const tr_avro_schema *schema; /* NULL for a symbol */
    json_t *json;                 /* a field's definition, with its default and aliases */
} tr_avro_member;

struct tr_avro_schema {
    tr_avro_kind kind;
    const char *name; /* without its namespace; the kind's name if the type has none */
    json_t *json;     /* its definition, if it was parsed */
    TR_LIST(tr_avro_member) members;
    tr_name_map members_by_name;
    const tr_avro_schema *element; /* of an array or map */
    uint32_t fixed_bytes;
    uint32_t type_count; /* see TR_AVRO_MAX_TYPES */
    bool takes_no_bytes;
};

/* Parses JSON that lives as long as the pool. `origin` says where the text is from, for errors. */
tr_status tr_avro_json_parse(tr_task *task, tr_pool *pool, const char *text, size_t length,
                             const char *origin, json_t **out);

/* Makes the pool own a reference. */
json_t *tr_avro_json_keep(tr_pool *pool, json_t *json);

const char *tr_avro_json_print(tr_pool *pool, const json_t *json);

/* `json` is borrowed for as long as the schema lives. */
tr_status tr_avro_schema_of_json(tr_task *task, tr_pool *pool, json_t *json, const char *origin,
                                 const tr_avro_schema **out);

tr_status tr_avro_schema_parse(tr_task *task, tr_pool *pool, const char *text, size_t length,
                               const char *origin, const tr_avro_schema **out);

/* Fills `members_by_name`, once all members are there. Returns a name that occurs twice, or NULL.
 */
const char *tr_avro_schema_index(tr_pool *pool, tr_avro_schema *schema);

/* The schema of a kind up to TR_AVRO_STRING. */
const tr_avro_schema *tr_avro_primitive(tr_avro_kind kind);

const char *tr_avro_kind_name(tr_avro_kind kind);

/* The one branch of a union that is not null, if it has just one; else the schema itself. */
const tr_avro_schema *tr_avro_without_null(const tr_avro_schema *schema);

/* The number of a union's null branch, or -1 if there is none or this is no union. */
int32_t tr_avro_null_branch(const tr_avro_schema *schema);

/* The field or symbol of that name, or NULL. */
TR_INLINE const tr_avro_member *tr_avro_member_named(const tr_avro_schema *schema, const char *name)
{
    return tr_name_map_get(&schema->members_by_name, name);
}

TR_INLINE bool tr_avro_kind_is_number(tr_avro_kind kind)
{
    return kind >= TR_AVRO_INT && kind <= TR_AVRO_DOUBLE;
}
