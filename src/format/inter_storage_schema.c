/* A type is a byte for its kind, then its fields, then END. A field is FIELD, a name that
 * may be empty, a zero byte and a type. */
#include "format/inter_storage_schema.h"

enum { END = 0, FIELD = 1, MAX_DEPTH = 4096 };

typedef struct schema_reader {
    tr_pool *pool;
    const char *next;
    const char *end;
} schema_reader;

static void add_byte(tr_pool *pool, int byte, tr_text *out)
{
    tr_text_add(pool, out, &(char){(char)byte}, 1);
}

void tr_inter_write_schema(tr_pool *pool, const tr_type *type, tr_text *out)
{
    add_byte(pool, type->kind, out);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name ? type->fields[i].name : "";
        add_byte(pool, FIELD, out);
        tr_text_add(pool, out, name, strlen(name) + 1);
        tr_inter_write_schema(pool, type->fields[i].type, out);
    }
    add_byte(pool, END, out);
}

static bool take_byte(schema_reader *reader, int byte)
{
    bool is_there = reader->next < reader->end && *reader->next == byte;
    reader->next += is_there;
    return is_there;
}

static bool read_name(schema_reader *reader, const char **out)
{
    size_t room = (size_t)(reader->end - reader->next);
    size_t length = strnlen(reader->next, room);
    if (length == room)
        return false;
    *out = length ? tr_pool_copy(reader->pool, reader->next, length) : NULL;
    reader->next += length + 1;
    return true;
}

/* Whether its fields are those that its kind calls for. */
static bool is_well_formed(const tr_type *type)
{
    if (!tr_kind_is_list(type->kind))
        return type->kind == TR_TUPLE || type->field_count == 0;
    if (type->field_count != 1)
        return false;
    const tr_type *element = tr_type_element(type);
    if (type->kind == TR_ROW)
        return tr_kind_is_string(element->kind);
    if (type->kind == TR_BAG)
        return tr_kind_is_tuple(element->kind);
    return element->kind == TR_TUPLE && element->field_count == 2 &&
           element->fields[0].type->kind == TR_CHARARRAY;
}

static const tr_type *read_type(schema_reader *reader, uint32_t depth)
{
    if (depth == MAX_DEPTH || reader->next == reader->end ||
        (uint8_t)*reader->next >= TR_KIND_COUNT)
        return NULL;
    tr_kind kind = (tr_kind)*reader->next++;
    tr_fields fields = {0};
    while (take_byte(reader, FIELD)) {
        tr_field field = {0};
        if (read_name(reader, &field.name))
            field.type = read_type(reader, depth + 1);
        if (!field.type)
            return NULL;
        TR_APPEND(reader->pool, &fields, field);
    }
    tr_type type = {kind, fields.count, fields.items};
    if (!take_byte(reader, END) || !is_well_formed(&type))
        return NULL;
    return tr_kind_is_nested(kind) ? tr_pool_copy(reader->pool, &type, sizeof type)
                                   : tr_type_of(kind);
}

const tr_type *tr_inter_read_schema(tr_pool *pool, tr_bytes bytes)
{
    schema_reader reader = {pool, bytes.bytes, bytes.bytes + bytes.length};
    const tr_type *type = read_type(&reader, 0);
    return type && tr_kind_is_tuple(type->kind) && reader.next == reader.end ? type : NULL;
}
