#include "format/avro_encode.h"

#include "data/cast.h"
#include "data/datetime.h"
#include "data/list.h"
#include "data/pack.h"
#include "data/text_print.h"
#include "format/avro_binary.h"
#include "format/avro_emit.h"
#include "format/avro_to_pig.h"

/* One place in the schema, and what goes there. */
typedef struct slot {
    const tr_avro_schema *schema;
    const char *name;       /* of the nearest field, for errors */
    const uint8_t *skipped; /* the rows whose enclosing record is null */
    size_t *most_bytes;     /* grows by a bound on what the values take */
} slot;

#define FAIL_SLOT(task, place, format, ...) \
    TR_FAIL(task, "cannot store the Avro field '%s': " format, (place).name, __VA_ARGS__)

static tr_status prepare(tr_task *task, slot place, const tr_vec *values, tr_avro_column *out);

/* How well a type goes into a schema. The best of a union's branches is taken. */
typedef enum fit { NO_FIT, BY_PARSING, BY_NARROWING, BY_WIDENING, EXACTLY } fit;

static fit fit_number(tr_avro_kind to, tr_kind from)
{
    if (to == TR_AVRO_BOOLEAN)
        return from == TR_INT ? BY_NARROWING : NO_FIT;
    if (!tr_avro_kind_is_number(to))
        return NO_FIT;
    tr_kind kind = tr_avro_flat_type(to)->kind;
    if (kind >= from)
        return kind == from ? EXACTLY : BY_WIDENING;
    return from == TR_LONG || kind == TR_FLOAT ? BY_NARROWING : NO_FIT;
}

static fit fit_string(tr_avro_kind to, tr_kind from)
{
    if (to == (from == TR_CHARARRAY ? TR_AVRO_STRING : TR_AVRO_BYTES))
        return EXACTLY;
    if (to == (from == TR_CHARARRAY ? TR_AVRO_ENUM : TR_AVRO_FIXED))
        return BY_WIDENING;
    if (to >= TR_AVRO_BYTES && to <= TR_AVRO_ENUM)
        return BY_NARROWING;
    return from == TR_CHARARRAY ? NO_FIT : BY_PARSING;
}

/* Pig writes milliseconds, which would be a wrong time under any other logical type. */
static bool holds_milliseconds(const tr_avro_schema *schema)
{
    const char *logical = json_string_value(json_object_get(schema->json, "logicalType"));
    return schema->kind == TR_AVRO_LONG && (!logical || strstr(logical, "timestamp-millis"));
}

static fit best_fit(const tr_avro_schema *schema, const tr_type *type, bool looks_inside,
                    int32_t *branch);

static fit fit_tuple(const tr_avro_schema *record, const tr_type *tuple, bool looks_inside)
{
    if (tuple->kind == TR_ROW || !looks_inside)
        return BY_WIDENING;
    fit worst = tuple->field_count == record->members.count ? EXACTLY : BY_PARSING;
    for (uint32_t i = 0; i < record->members.count && i < tuple->field_count; i++) {
        int32_t branch;
        fit own = best_fit(record->members.items[i].schema, tuple->fields[i].type, false, &branch);
        worst = own < worst ? own : worst;
    }
    /* Even a record that does not fit is tried, so that the error names the field. */
    return worst == NO_FIT ? BY_PARSING : worst;
}

static fit fit_value(const tr_avro_schema *schema, const tr_type *type, bool looks_inside)
{
    tr_avro_kind to = schema->kind;
    if (to == TR_AVRO_NULL)
        return NO_FIT;
    if (tr_kind_is_number(type->kind))
        return fit_number(to, type->kind);
    if (tr_kind_is_string(type->kind))
        return fit_string(to, type->kind);
    if (tr_kind_is_tuple(type->kind))
        return to == TR_AVRO_RECORD ? fit_tuple(schema, type, looks_inside) : NO_FIT;
    bool fits = (type->kind == TR_BOOLEAN && to == TR_AVRO_BOOLEAN) ||
                (type->kind == TR_BAG && to == TR_AVRO_ARRAY) ||
                (type->kind == TR_MAP && to == TR_AVRO_MAP) ||
                (type->kind == TR_DATETIME && holds_milliseconds(schema));
    return fits ? EXACTLY : NO_FIT;
}

static fit best_fit(const tr_avro_schema *schema, const tr_type *type, bool looks_inside,
                    int32_t *branch)
{
    *branch = -1;
    if (schema->kind != TR_AVRO_UNION)
        return fit_value(schema, type, looks_inside);
    fit best = NO_FIT;
    for (uint32_t i = 0; i < schema->members.count; i++) {
        fit own = fit_value(schema->members.items[i].schema, type, looks_inside);
        if (own > best) {
            best = own;
            *branch = (int32_t)i;
        }
    }
    return best;
}

static uint32_t count_records(const tr_avro_schema *schema)
{
    uint32_t count = schema->kind == TR_AVRO_RECORD;
    for (uint32_t i = 0; schema->kind == TR_AVRO_UNION && i < schema->members.count; i++)
        count += schema->members.items[i].schema->kind == TR_AVRO_RECORD;
    return count;
}

static bool has_one_field(const tr_vec *tuples)
{
    if (tuples->type->kind != TR_ROW)
        return tuples->type->kind == TR_TUPLE && tuples->type->field_count == 1;
    for (uint32_t row = 0; row < tuples->count; row++) {
        if (tuples->spans[row].count > 1)
            return false;
    }
    return true;
}

static tr_status take_nulls(tr_task *task, slot place, const tr_vec *values, tr_avro_column *out)
{
    out->null_branch = tr_avro_null_branch(place.schema);
    out->nulls = out->null_branch < 0 ? NULL : values->nulls;
    for (uint32_t row = 0; values->nulls && !out->nulls && row < values->count; row++) {
        if (values->nulls[row] && !(place.skipped && place.skipped[row]))
            return FAIL_SLOT(task, place, "a value is null, but its type %s is no union with null",
                             place.schema->name);
    }
    return TR_OK;
}

static void take_strings(slot place, const tr_vec *strings, tr_avro_form form, tr_avro_column *out)
{
    size_t bytes = 0;
    for (uint32_t row = 0; row < strings->count; row++)
        bytes += strings->strs[row].length;
    *place.most_bytes += bytes;
    out->form = form;
    out->values = strings->strs;
}

static tr_status check_sizes(tr_task *task, slot place, const tr_avro_schema *fixed,
                             const tr_vec *strings)
{
    for (uint32_t row = 0; row < strings->count; row++) {
        if (strings->strs[row].length != fixed->fixed_bytes && !tr_vec_is_null(strings, row))
            return FAIL_SLOT(task, place, "a value has %u bytes, but %s takes %u",
                             strings->strs[row].length, fixed->name, fixed->fixed_bytes);
    }
    return TR_OK;
}

static tr_status find_symbols(tr_task *task, slot place, const tr_avro_schema *schema,
                              const tr_vec *strings, tr_avro_column *out)
{
    int32_t *indexes = TR_SCRATCH_ZEROED(task, int32_t, strings->count);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (uint32_t row = 0; row < strings->count; row++) {
        const tr_str *str = &strings->strs[row];
        if (tr_vec_is_null(strings, row))
            continue;
        char *name = TR_SCRATCH_ZEROED(task, char, (size_t)str->length + 1);
        memcpy(name, tr_str_bytes(str), str->length);
        const tr_avro_member *symbol = tr_avro_member_named(schema, name);
        if (!symbol || strlen(name) != str->length)
            return FAIL_SLOT(task, place, "'%.100s' is not a symbol of %s", name, schema->name);
        indexes[row] = (int32_t)(symbol - schema->members.items);
    }
    tr_arena_release(&task->scratch, mark);
    out->form = TR_AVRO_EMIT_INT;
    out->values = indexes;
    return TR_OK;
}

static tr_status to_milliseconds(tr_task *task, const tr_vec *datetimes, const tr_vec **out)
{
    tr_vec *longs = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), datetimes->count));
    for (uint32_t row = 0; row < datetimes->count; row++)
        longs->longs[row] = tr_datetime_millis(datetimes->longs[row]);
    longs->nulls = datetimes->nulls;
    *out = longs;
    return TR_OK;
}

static tr_status check_int_range(tr_task *task, slot place, const tr_vec *longs)
{
    for (uint32_t row = 0; row < longs->count; row++) {
        if (longs->longs[row] != (int32_t)longs->longs[row])
            return FAIL_SLOT(task, place, "%lld does not fit an int", (long long)longs->longs[row]);
    }
    return TR_OK;
}

/* Gives the values the layout that `schema`, which is no union, is written from. */
static tr_status convert(tr_task *task, slot place, const tr_avro_schema *schema,
                         const tr_vec **values)
{
    tr_kind from = (*values)->type->kind;
    if (from == TR_DATETIME)
        return to_milliseconds(task, *values, values);
    if (from == TR_LONG && schema->kind == TR_AVRO_INT)
        TR_TRY(check_int_range(task, place, *values));
    if (from == TR_CHARARRAY || tr_kind_is_nested(from))
        return TR_OK;
    if (schema->kind <= TR_AVRO_ENUM)
        return tr_cast(task, *values, tr_avro_flat_type(schema->kind), values);
    if (schema->kind == TR_AVRO_RECORD)
        return tr_cast(task, *values, tr_type_of(TR_ROW), values);
    return tr_cast(task, *values, tr_type_of(schema->kind == TR_AVRO_MAP ? TR_MAP : TR_BAG),
                   values);
}

/* Fields past the record's last are left out, as in Pig. */
static tr_status prepare_fields(tr_task *task, slot place, const tr_avro_schema *record,
                                const tr_vec *tuples, tr_avro_column *out)
{
    uint32_t count = record->members.count;
    if (tuples->type->kind == TR_TUPLE && tuples->type->field_count < count)
        return TR_FAIL(task, "cannot store %u fields as the Avro record %s, which has %u",
                       tuples->type->field_count, record->name, count);
    tr_avro_column *fields = TR_SCRATCH(task, tr_avro_column, count);
    for (uint32_t i = 0; i < count; i++) {
        const tr_avro_member *field = &record->members.items[i];
        const tr_vec *values;
        TR_TRY(tr_tuple_field(task, tuples, i, &values));
        TR_TRY(prepare(task, (slot){field->schema, field->name, tuples->nulls, place.most_bytes},
                       values, &fields[i]));
    }
    out->form = TR_AVRO_EMIT_RECORD;
    out->children = fields;
    out->child_count = count;
    return TR_OK;
}

static tr_status prepare_items(tr_task *task, slot place, const tr_avro_schema *list,
                               const tr_vec *lists, tr_avro_column *out)
{
    const uint32_t *offsets;
    const tr_vec *items;
    TR_TRY(tr_list_open(task, lists, &offsets, &items));
    tr_avro_column *item = TR_SCRATCH(task, tr_avro_column, 1);
    out->form = TR_AVRO_EMIT_LIST;
    out->values = offsets;
    out->children = item;
    place.skipped = NULL;
    place.schema = list->element;
    if (list->kind == TR_AVRO_MAP) {
        tr_avro_member parts[] = {{place.name, tr_avro_primitive(TR_AVRO_STRING), NULL},
                                  {place.name, list->element, NULL}};
        tr_avro_schema entry = {.kind = TR_AVRO_RECORD, .members = {parts, TR_LENGTH(parts)}};
        *item = (tr_avro_column){.branch = -1};
        return prepare_fields(task, place, &entry, items, item);
    }
    /* The reverse of loading, which wraps every item but a record in a tuple. */
    if (tr_avro_without_null(list->element)->kind != TR_AVRO_RECORD && has_one_field(items))
        TR_TRY(tr_tuple_field(task, items, 0, &items));
    return prepare(task, place, items, item);
}

static tr_status prepare_values(tr_task *task, slot place, const tr_avro_schema *schema,
                                const tr_vec *values, tr_avro_column *out)
{
    static const tr_avro_form forms[] = {
        [TR_AVRO_BOOLEAN] = TR_AVRO_EMIT_BOOLEAN, [TR_AVRO_INT] = TR_AVRO_EMIT_INT,
        [TR_AVRO_LONG] = TR_AVRO_EMIT_LONG,       [TR_AVRO_FLOAT] = TR_AVRO_EMIT_FLOAT,
        [TR_AVRO_DOUBLE] = TR_AVRO_EMIT_DOUBLE,
    };
    switch (schema->kind) {
    case TR_AVRO_BYTES:
    case TR_AVRO_STRING:
        take_strings(place, values, TR_AVRO_EMIT_STRING, out);
        return TR_OK;
    case TR_AVRO_FIXED:
        take_strings(place, values, TR_AVRO_EMIT_RAW, out);
        return check_sizes(task, place, schema, values);
    case TR_AVRO_ENUM:
        return find_symbols(task, place, schema, values, out);
    case TR_AVRO_RECORD:
        return prepare_fields(task, place, schema, values, out);
    case TR_AVRO_ARRAY:
    case TR_AVRO_MAP:
        return prepare_items(task, place, schema, values, out);
    default:
        out->form = forms[schema->kind];
        out->values = values->data;
        return TR_OK;
    }
}

/* Encodes the dynamic values of one type, each into a string of its own. */
static tr_status encode_apart(tr_task *task, const tr_vec *values, const void *context,
                              const tr_vec **out)
{
    size_t most_bytes = 0;
    slot place = *(const slot *)context;
    place.skipped = NULL;
    place.most_bytes = &most_bytes;
    int32_t branch;
    if (tr_avro_without_null(place.schema)->kind == TR_AVRO_BYTES &&
        best_fit(place.schema, values->type, false, &branch) == NO_FIT)
        TR_TRY(tr_print_values(task, values, &values));
    tr_avro_column column;
    TR_TRY(prepare(task, place, values, &column));
    char *at = TR_SCRATCH(task, char, most_bytes + TR_PADDING_BYTES);
    tr_vec *encoded = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), values->count));
    for (uint32_t row = 0; row < values->count; row++) {
        char *end = tr_avro_emit(&column, row, row + 1, at);
        TR_TRY(tr_vec_check_string(task, (size_t)(end - at)));
        encoded->strs[row] = tr_str_view(at, (uint32_t)(end - at));
        at = end;
    }
    *out = encoded;
    return TR_OK;
}

static tr_status prepare_dynamic(tr_task *task, slot place, const tr_vec *values,
                                 tr_avro_column *out)
{
    const tr_vec *encoded;
    TR_TRY(
        tr_dynamic_apply(task, values, encode_apart, &place, tr_type_of(TR_BYTEARRAY), &encoded));
    take_strings(place, encoded, TR_AVRO_EMIT_RAW, out);
    return take_nulls(task, place, values, out);
}

static tr_status prepare_nulls(tr_task *task, slot place, const tr_vec *values, tr_avro_column *out)
{
    out->branch = tr_avro_null_branch(place.schema);
    if (values->count == 0 || (values->nulls && !memchr(values->nulls, 0, values->count)))
        return TR_OK;
    return FAIL_SLOT(task, place, "its type is null, but a %s has a value",
                     tr_kind_name(values->type->kind));
}

static tr_status prepare(tr_task *task, slot place, const tr_vec *values, tr_avro_column *out)
{
    *out = (tr_avro_column){.form = TR_AVRO_EMIT_NOTHING, .branch = -1};
    *place.most_bytes += (size_t)values->count * (TR_AVRO_INT_BYTES + TR_AVRO_LONG_BYTES);
    const tr_avro_schema *schema = place.schema;
    if (tr_avro_without_null(schema)->kind == TR_AVRO_NULL)
        return prepare_nulls(task, place, values, out);
    if (values->type->kind == TR_DYNAMIC)
        return prepare_dynamic(task, place, values, out);
    if (count_records(schema) == 0 && has_one_field(values)) {
        TR_TRY(tr_tuple_field(task, values, 0, &values));
        return prepare(task, place, values, out);
    }
    if (values->type->kind == TR_ROW && count_records(schema) > 1)
        return FAIL_SLOT(task, place,
                         "a %s without a schema is not supported in a union of records",
                         tr_kind_name(TR_ROW));
    if (best_fit(schema, values->type, true, &out->branch) == NO_FIT)
        return FAIL_SLOT(task, place, "Pig's %s does not fit its type, %s; cast it first",
                         tr_kind_name(values->type->kind), tr_avro_without_null(schema)->name);
    if (out->branch >= 0)
        schema = schema->members.items[out->branch].schema;
    TR_TRY(convert(task, place, schema, &values));
    TR_TRY(take_nulls(task, place, values, out));
    return prepare_values(task, place, schema, values, out);
}

tr_status tr_avro_encode(tr_task *task, const tr_avro_schema *schema, const tr_vec *values,
                         tr_buffer *out)
{
    size_t most_bytes = 0;
    tr_avro_column column;
    TR_TRY(prepare(task, (slot){schema, "$0", NULL, &most_bytes}, values, &column));
    TR_TRY(tr_buffer_reserve(out, most_bytes));
    char *end = tr_avro_emit(&column, 0, values->count, out->bytes + out->length);
    out->length = (size_t)(end - out->bytes);
    return TR_OK;
}
