#include "format/avro_decode.h"

#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "format/avro_default.h"
#include "format/avro_to_pig.h"
#include "format/avro_walk.h"

enum { PIECE_BYTES = 32 };

/* What a null is decoded from: zero, or an empty string. */
static const char zeros[TR_PADDING_BYTES];

static tr_status fail_to_resolve(tr_avro_decoder decoder, const char *problem, const char *name)
{
    return TR_FAIL(decoder.task, "cannot read '%s' with this LOAD's Avro schema: field '%s' %s %s",
                   decoder.path, decoder.field_name ? decoder.field_name : "$0", problem, name);
}

static bool is_text(tr_avro_kind kind)
{
    return kind == TR_AVRO_BYTES || kind == TR_AVRO_STRING;
}

static bool resolves(tr_avro_decoder decoder, const tr_avro_schema *writer,
                     const tr_avro_schema *reader)
{
    tr_avro_kind from = writer->kind;
    tr_avro_kind to = reader->kind;
    if (from == to)
        return writer->fixed_bytes == reader->fixed_bytes;
    if (tr_avro_kind_is_number(from) && tr_avro_kind_is_number(to))
        return from < to;
    if (decoder.is_merged && to == TR_AVRO_STRING &&
        (tr_avro_kind_is_number(from) || from == TR_AVRO_ENUM))
        return true;
    return is_text(from) && is_text(to);
}

/* What a value that is not a union is read as. Among a union's branches the same kind and name
 * come first, then the same kind, then a promotion. NULL if nothing fits. */
static const tr_avro_schema *resolve(tr_avro_decoder decoder, const tr_avro_schema *writer,
                                     const tr_avro_schema *reader)
{
    if (reader->kind != TR_AVRO_UNION)
        return resolves(decoder, writer, reader) ? reader : NULL;
    const tr_avro_schema *best = NULL;
    int best_score = 0;
    for (uint32_t i = 0; i < reader->members.count; i++) {
        const tr_avro_schema *branch = reader->members.items[i].schema;
        if (branch == writer)
            return branch;
        if (!resolves(decoder, writer, branch))
            continue;
        int score = 1 + (branch->kind == writer->kind) + (strcmp(branch->name, writer->name) == 0);
        if (score > best_score) {
            best = branch;
            best_score = score;
        }
    }
    return best;
}

typedef uint64_t text_piece __attribute__((vector_size(PIECE_BYTES)));

/* ORs a string's bytes into `bits`. Most strings fit one piece, so their lengths cost no branch. */
TR_INLINE void fold_bytes(const char *text, size_t length, text_piece *bits)
{
    static const int64_t masks[2 * PIECE_BYTES / 8] = {-1, -1, -1, -1};
    text_piece piece;
    text_piece mask;
    for (; length > PIECE_BYTES; length -= PIECE_BYTES, text += PIECE_BYTES) {
        memcpy(&piece, text, sizeof piece);
        *bits |= piece;
    }
    memcpy(&piece, text, sizeof piece);
    memcpy(&mask, (const char *)masks + PIECE_BYTES - length, sizeof mask);
    *bits |= piece & mask;
}

/* With `nulls`, each value follows a byte that is `null_tag` if it is left out. */
TR_INLINE void read_rows(tr_avro_kind kind, tr_avro_places places, uint8_t *restrict nulls,
                         char null_tag, tr_vec *values)
{
    void *restrict data = values->data;
    text_piece bits = {0};
    for (size_t row = 0; row < places.count; row++) {
        const char *at = places.starts[row];
        if (nulls) {
            bool is_null = *at == null_tag;
            nulls[row] = is_null;
            at = is_null ? zeros : at + 1;
        }
        if (kind == TR_AVRO_BOOLEAN) {
            ((uint8_t *)data)[row] = *at == 1;
        } else if (kind == TR_AVRO_INT) {
            ((int32_t *)data)[row] = (int32_t)tr_avro_read_long(&at);
        } else if (kind == TR_AVRO_LONG) {
            ((int64_t *)data)[row] = tr_avro_read_long(&at);
        } else if (kind == TR_AVRO_FLOAT) {
            memcpy((float *)data + row, at, sizeof(float));
        } else if (kind == TR_AVRO_DOUBLE) {
            memcpy((double *)data + row, at, sizeof(double));
        } else {
            uint32_t length = (uint32_t)tr_avro_read_count(&at);
            fold_bytes(at, length, &bits);
            ((tr_str *)data)[row] = tr_str_view(at, length);
        }
    }
    values->is_ascii = !((bits[0] | bits[1] | bits[2] | bits[3]) & tr_repeat_byte(0x80));
}

TR_INLINE void read_kind(tr_avro_kind kind, tr_avro_places places, uint8_t *nulls, char null_tag,
                         tr_vec *values)
{
    if (nulls)
        read_rows(kind, places, nulls, null_tag, values);
    else
        read_rows(kind, places, NULL, 0, values);
}

TR_KERNEL void read_primitives(tr_avro_kind kind, tr_avro_places places, uint8_t *nulls,
                               char null_tag, tr_vec *values)
{
    if (kind == TR_AVRO_BOOLEAN)
        read_kind(TR_AVRO_BOOLEAN, places, nulls, null_tag, values);
    else if (kind == TR_AVRO_INT)
        read_kind(TR_AVRO_INT, places, nulls, null_tag, values);
    else if (kind == TR_AVRO_LONG)
        read_kind(TR_AVRO_LONG, places, nulls, null_tag, values);
    else if (kind == TR_AVRO_FLOAT)
        read_kind(TR_AVRO_FLOAT, places, nulls, null_tag, values);
    else if (kind == TR_AVRO_DOUBLE)
        read_kind(TR_AVRO_DOUBLE, places, nulls, null_tag, values);
    else
        read_kind(TR_AVRO_BYTES, places, nulls, null_tag, values);
}

/* `writer` is a primitive, or a union of one and null. */
static tr_status decode_primitives(tr_task *task, const tr_avro_schema *writer, tr_avro_kind reader,
                                   tr_avro_places places, const tr_vec **out)
{
    tr_avro_kind kind = tr_avro_without_null(writer)->kind;
    const tr_type *own_type = tr_avro_flat_type(is_text(kind) ? TR_AVRO_BYTES : kind);
    tr_vec *values = TR_NEED(tr_vec_new(task, own_type, places.count));
    int32_t null_branch = tr_avro_null_branch(writer);
    uint8_t *nulls = null_branch < 0 ? NULL : TR_SCRATCH(task, uint8_t, places.count);
    read_primitives(kind, places, nulls, (char)(2 * null_branch), values);
    if (nulls && memchr(nulls, 1, places.count))
        values->nulls = nulls;
    /* Other text goes through the cast, which checks that it is UTF-8. */
    if (is_text(kind) && values->is_ascii)
        values->type = tr_avro_flat_type(reader);
    return tr_cast(task, values, tr_avro_flat_type(reader), out);
}

static tr_status decode_fixed(tr_task *task, const tr_avro_schema *writer, tr_avro_places places,
                              const tr_vec **out)
{
    tr_vec *values = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), places.count));
    for (uint32_t row = 0; row < places.count; row++)
        values->strs[row] = tr_str_view(places.starts[row], writer->fixed_bytes);
    *out = values;
    return TR_OK;
}

static tr_status resolve_symbol(tr_avro_decoder decoder, const char *name,
                                const tr_avro_schema *reader, tr_str *out)
{
    if (!decoder.is_merged && !tr_avro_member_named(reader, name)) {
        const char *fallback = json_string_value(json_object_get(reader->json, "default"));
        const tr_avro_member *symbol = fallback ? tr_avro_member_named(reader, fallback) : NULL;
        if (!symbol)
            return fail_to_resolve(decoder, "has the unknown symbol", name);
        name = symbol->name;
    }
    *out = tr_str_view(name, (uint32_t)strlen(name));
    return TR_OK;
}

static tr_status decode_enums(tr_avro_decoder decoder, const tr_avro_schema *writer,
                              const tr_avro_schema *reader, tr_avro_places places,
                              const tr_vec **out)
{
    tr_vec *values = TR_NEED(tr_vec_new(decoder.task, tr_type_of(TR_CHARARRAY), places.count));
    tr_str *symbols = TR_SCRATCH_ZEROED(decoder.task, tr_str, writer->members.count);
    for (uint32_t row = 0; row < places.count; row++) {
        const char *at = places.starts[row];
        int64_t index = tr_avro_read_count(&at);
        if (symbols[index].length == 0)
            TR_TRY(resolve_symbol(decoder, writer->members.items[index].name, reader,
                                  &symbols[index]));
        values->strs[row] = symbols[index];
    }
    *out = values;
    return TR_OK;
}

/* A walk over values that an earlier one has checked. */
static tr_avro_walk walk_from(const char *at)
{
    return (tr_avro_walk){.end = at + TR_MAX_STRING_BYTES};
}

const tr_avro_member *tr_avro_source_of(const tr_avro_schema *writer, const tr_avro_member *field)
{
    const tr_avro_member *source = tr_avro_member_named(writer, field->name);
    const json_t *aliases = source ? NULL : json_object_get(field->json, "aliases");
    for (size_t i = 0; !source && i < json_array_size(aliases); i++) {
        const char *alias = json_string_value(json_array_get(aliases, i));
        source = alias ? tr_avro_member_named(writer, alias) : NULL;
    }
    return source;
}

tr_status tr_avro_decode_field(tr_avro_decoder decoder, const tr_avro_member *source,
                               const tr_avro_member *field, const tr_type *type,
                               tr_avro_places places, const tr_vec **out)
{
    tr_task *task = decoder.task;
    decoder.field_name = field->name;
    if (source)
        return tr_avro_decode(decoder, source->schema, field->schema, type, places, out);
    const json_t *fallback = json_object_get(field->json, "default");
    if (!fallback && !decoder.is_merged)
        return fail_to_resolve(decoder, "is not in the file,", "and has no default");
    if (!fallback || json_is_null(fallback))
        return tr_vec_all_null(task, type, places.count, out);

    const char *encoded;
    TR_TRY(tr_avro_encode_default(task, field->schema, fallback, &encoded));
    if (!encoded)
        return fail_to_resolve(decoder, "has a default that is no", field->schema->name);
    TR_TRY(tr_avro_decode(decoder, field->schema, field->schema, type,
                          (tr_avro_places){&encoded, 1}, out));
    return tr_vec_repeat(task, *out, places.count, out);
}

/* A tuple of `count` dynamic fields. */
static tr_status make_loose_tuple(tr_task *task, uint32_t count, const tr_type **out)
{
    tr_field *fields = TR_SCRATCH(task, tr_field, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (tr_field){NULL, tr_type_of(TR_DYNAMIC)};
    tr_type *type = TR_SCRATCH(task, tr_type, 1);
    *type = (tr_type){TR_TUPLE, count, fields};
    *out = type;
    return TR_OK;
}

static tr_status decode_records(tr_avro_decoder decoder, const tr_avro_schema *writer,
                                const tr_avro_schema *reader, const tr_type *type,
                                tr_avro_places places, const tr_vec **out)
{
    tr_task *task = decoder.task;
    uint32_t step_count = writer->members.count;
    tr_avro_step *steps = TR_SCRATCH(task, tr_avro_step, step_count);
    for (uint32_t i = 0; i < step_count; i++)
        steps[i] = tr_avro_step_over(writer->members.items[i].schema,
                                     TR_SCRATCH(task, const char *, places.count));
    for (uint32_t row = 0; row < places.count; row++) {
        tr_avro_walk walk = walk_from(places.starts[row]);
        tr_avro_walk_records(&walk, steps, step_count, places.starts[row], row, 1);
    }

    if (type->kind != TR_TUPLE)
        TR_TRY(make_loose_tuple(task, reader->members.count, &type));
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, reader->members.count);
    for (uint32_t i = 0; i < reader->members.count; i++) {
        const tr_avro_member *field = &reader->members.items[i];
        const tr_avro_member *source = tr_avro_source_of(writer, field);
        places.starts = source ? steps[source - writer->members.items].places : NULL;
        TR_TRY(
            tr_avro_decode_field(decoder, source, field, type->fields[i].type, places, &fields[i]));
    }
    return tr_tuple_make(task, type, places.count, fields, NULL, out);
}

/* The items of some arrays or maps. */
typedef struct item_places {
    uint32_t *offsets;
    const char **keys; /* of maps */
    const char **values;
    size_t count;
    size_t capacity;
} item_places;

static tr_status regrow(tr_task *task, const item_places *items, const char ***array)
{
    const char **grown = TR_SCRATCH(task, const char *, items->capacity);
    if (items->count > 0)
        memcpy(grown, *array, items->count * sizeof *grown);
    *array = grown;
    return TR_OK;
}

static tr_status reserve_items(tr_task *task, item_places *items, bool has_keys, size_t more)
{
    if (more <= items->capacity - items->count)
        return TR_OK;
    TR_TRY(tr_vec_check_rows(task, items->count + more));
    items->capacity = tr_max(items->count + more, 2 * items->capacity);
    if (has_keys)
        TR_TRY(regrow(task, items, &items->keys));
    return regrow(task, items, &items->values);
}

static tr_status locate_items(tr_task *task, const tr_avro_schema *list, tr_avro_places places,
                              item_places *items)
{
    bool has_keys = list->kind == TR_AVRO_MAP;
    *items = (item_places){.offsets = TR_SCRATCH(task, uint32_t, (size_t)places.count + 1)};
    TR_TRY(reserve_items(task, items, has_keys, places.count));
    items->offsets[0] = 0;
    for (uint32_t row = 0; row < places.count; row++) {
        const char *at = places.starts[row];
        tr_avro_walk walk = walk_from(at);
        for (uint64_t run = tr_avro_read_run(&at); run > 0; run = tr_avro_read_run(&at)) {
            TR_TRY(reserve_items(task, items, has_keys, run));
            for (; run > 0; run--) {
                if (has_keys) {
                    items->keys[items->count] = at;
                    at = tr_avro_skip(&walk, tr_avro_primitive(TR_AVRO_STRING), at);
                }
                items->values[items->count++] = at;
                at = tr_avro_skip(&walk, list->element, at);
            }
        }
        items->offsets[row + 1] = (uint32_t)items->count;
    }
    return TR_OK;
}

/* A bag holds tuples: records as they are, and anything else as a tuple's one field. */
static tr_status decode_elements(tr_avro_decoder decoder, const tr_avro_schema *writer,
                                 const tr_avro_schema *reader, const tr_type *type,
                                 tr_avro_places places, const tr_vec **out)
{
    const tr_vec *values;
    if (tr_avro_without_null(reader)->kind == TR_AVRO_RECORD) {
        TR_TRY(tr_avro_decode(decoder, writer, reader, type, places, &values));
        tr_vec *tuples = TR_NEED(tr_vec_share(decoder.task, values));
        tuples->nulls = NULL;
        *out = tuples;
        return TR_OK;
    }
    TR_TRY(tr_avro_decode(decoder, writer, reader, tr_type_field(type, 0), places, &values));
    if (type->kind == TR_ROW)
        return tr_list_from_columns(decoder.task, type, places.count, &values, 1, out);
    return tr_tuple_make(decoder.task, type, places.count, &values, NULL, out);
}

static tr_status decode_lists(tr_avro_decoder decoder, const tr_avro_schema *writer,
                              const tr_avro_schema *reader, const tr_type *type,
                              tr_avro_places places, const tr_vec **out)
{
    tr_task *task = decoder.task;
    if (type->kind == TR_DYNAMIC)
        type = tr_type_of(writer->kind == TR_AVRO_MAP ? TR_MAP : TR_BAG);
    item_places items;
    TR_TRY(locate_items(task, writer, places, &items));
    tr_avro_places value_places = {items.values, (uint32_t)items.count};
    const tr_vec *values;
    if (writer->kind == TR_AVRO_ARRAY) {
        TR_TRY(decode_elements(decoder, writer->element, reader->element, tr_type_element(type),
                               value_places, &values));
        return tr_list_make(task, type, places.count, items.offsets, values, NULL, out);
    }
    const tr_vec *keys;
    TR_TRY(decode_primitives(task, tr_avro_primitive(TR_AVRO_STRING), TR_AVRO_STRING,
                             (tr_avro_places){items.keys, value_places.count}, &keys));
    TR_TRY(tr_avro_decode(decoder, writer->element, reader->element, tr_type_map_value(type),
                          value_places, &values));
    return tr_map_make(task, type, places.count, items.offsets, keys, values, NULL, out);
}

/* Sorts the values by branch, decodes each branch's, and puts them back in their order. */
static tr_status decode_branches(tr_avro_decoder decoder, const tr_avro_schema *writer,
                                 const tr_avro_schema *reader, const tr_type *type,
                                 tr_avro_places places, const tr_vec **out)
{
    tr_task *task = decoder.task;
    uint32_t branch_count = writer->members.count;
    uint32_t *ends = TR_SCRATCH_ZEROED(task, uint32_t, (size_t)branch_count + 1);
    for (uint32_t row = 0; row < places.count; row++) {
        const char *at = places.starts[row];
        ends[tr_avro_read_count(&at) + 1]++;
    }
    for (uint32_t i = 0; i < branch_count; i++)
        ends[i + 1] += ends[i];
    uint32_t *rows = TR_SCRATCH(task, uint32_t, places.count);
    const char **starts = TR_SCRATCH(task, const char *, places.count);
    for (uint32_t row = 0; row < places.count; row++) {
        const char *at = places.starts[row];
        uint32_t place = ends[tr_avro_read_count(&at)]++;
        rows[place] = row;
        starts[place] = at;
    }

    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, branch_count);
    tr_sel *sels = TR_SCRATCH(task, tr_sel, branch_count);
    uint32_t part_count = 0;
    for (uint32_t i = 0, first = 0; i < branch_count; first = ends[i++]) {
        const tr_avro_schema *branch = writer->members.items[i].schema;
        tr_avro_places own = {starts + first, ends[i] - first};
        if (own.count == 0 || branch->kind == TR_AVRO_NULL)
            continue;
        sels[part_count] = (tr_sel){own.count == places.count ? NULL : rows + first, own.count};
        TR_TRY(tr_avro_decode(decoder, branch, reader, type, own, &parts[part_count++]));
    }
    return tr_vec_merge(task, type, places.count, parts, sels, part_count, out);
}

/* Gives `type` or something that casts to it. */
static tr_status decode_values(tr_avro_decoder decoder, const tr_avro_schema *writer,
                               const tr_avro_schema *reader, const tr_type *type,
                               tr_avro_places places, const tr_vec **out)
{
    const tr_avro_schema *value =
        writer->members.count == 2 ? tr_avro_without_null(writer) : writer;
    const tr_avro_schema *target =
        value->kind == TR_AVRO_UNION ? NULL : resolve(decoder, value, reader);
    if (target && value->kind <= TR_AVRO_STRING)
        return decode_primitives(decoder.task, writer, target->kind, places, out);
    if (writer->kind == TR_AVRO_UNION)
        return decode_branches(decoder, writer, reader, type, places, out);
    if (!target)
        return fail_to_resolve(decoder, "cannot take the file's", writer->name);
    if (writer->kind == TR_AVRO_FIXED)
        return decode_fixed(decoder.task, writer, places, out);
    if (writer->kind == TR_AVRO_ENUM)
        return decode_enums(decoder, writer, target, places, out);
    if (writer->kind == TR_AVRO_RECORD)
        return decode_records(decoder, writer, target, type, places, out);
    return decode_lists(decoder, writer, target, type, places, out);
}

tr_status tr_avro_decode(tr_avro_decoder decoder, const tr_avro_schema *writer,
                         const tr_avro_schema *reader, const tr_type *type, tr_avro_places places,
                         const tr_vec **out)
{
    if (places.count == 0 || writer->kind == TR_AVRO_NULL)
        return tr_vec_all_null(decoder.task, type, places.count, out);
    TR_TRY(decode_values(decoder, writer, reader, type, places, out));
    return tr_cast(decoder.task, *out, type, out);
}
