#include "data/type.h"

static const tr_type general_types[TR_KIND_COUNT];

static const tr_field any_value = {NULL, &general_types[TR_DYNAMIC]};
static const tr_field any_tuple = {NULL, &general_types[TR_ROW]};
static const tr_field any_pair[] = {
    {"key", &general_types[TR_CHARARRAY]},
    {"value", &general_types[TR_DYNAMIC]},
};
static const tr_type any_entry_type = {TR_TUPLE, 2, any_pair};
static const tr_field any_entry = {NULL, &any_entry_type};

static const tr_type general_types[TR_KIND_COUNT] = {
    [TR_BOOLEAN] = {.kind = TR_BOOLEAN},
    [TR_INT] = {.kind = TR_INT},
    [TR_LONG] = {.kind = TR_LONG},
    [TR_FLOAT] = {.kind = TR_FLOAT},
    [TR_DOUBLE] = {.kind = TR_DOUBLE},
    [TR_DATETIME] = {.kind = TR_DATETIME},
    [TR_BIGINTEGER] = {.kind = TR_BIGINTEGER},
    [TR_BIGDECIMAL] = {.kind = TR_BIGDECIMAL},
    [TR_BYTEARRAY] = {.kind = TR_BYTEARRAY},
    [TR_CHARARRAY] = {.kind = TR_CHARARRAY},
    [TR_DYNAMIC] = {.kind = TR_DYNAMIC},
    [TR_MAP] = {TR_MAP, 1, &any_entry},
    [TR_BAG] = {TR_BAG, 1, &any_tuple},
    [TR_ROW] = {TR_ROW, 1, &any_value},
};

const tr_type *tr_type_of(tr_kind kind)
{
    return &general_types[kind == TR_TUPLE ? TR_ROW : kind];
}

const tr_type *tr_type_text_row(void)
{
    static const tr_field text = {NULL, &general_types[TR_BYTEARRAY]};
    static const tr_type row = {TR_ROW, 1, &text};
    return &row;
}

const tr_type *tr_type_chararray_row(void)
{
    static const tr_field text = {NULL, &general_types[TR_CHARARRAY]};
    static const tr_type row = {TR_ROW, 1, &text};
    return &row;
}

static const tr_type *new_type(tr_pool *pool, tr_kind kind, const tr_field *fields, uint32_t count)
{
    tr_type *type = TR_POOL_NEW(pool, tr_type, 1);
    *type = (tr_type){kind, count, tr_pool_copy(pool, fields, count * sizeof *fields)};
    return type;
}

const tr_type *tr_type_tuple(tr_pool *pool, const tr_field *fields, uint32_t count)
{
    return new_type(pool, TR_TUPLE, fields, count);
}

const tr_type *tr_type_bag(tr_pool *pool, const char *element_name, const tr_type *element)
{
    assert(tr_kind_is_tuple(element->kind));
    return new_type(pool, TR_BAG, &(tr_field){element_name, element}, 1);
}

const tr_type *tr_type_map(tr_pool *pool, const tr_type *value)
{
    tr_field pair[] = {any_pair[0], {any_pair[1].name, value}};
    return new_type(pool, TR_MAP, &(tr_field){NULL, tr_type_tuple(pool, pair, 2)}, 1);
}

const tr_type *tr_type_field(const tr_type *tuple, uint32_t index)
{
    if (tuple->kind == TR_ROW)
        return tr_type_element(tuple);
    return index < tuple->field_count ? tuple->fields[index].type : NULL;
}

bool tr_type_equal(const tr_type *a, const tr_type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->field_count != b->field_count)
        return false;
    for (uint32_t i = 0; i < a->field_count; i++) {
        if (!tr_type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    }
    return true;
}

bool tr_type_contains(const tr_type *type, tr_kind kind)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (tr_type_contains(type->fields[i].type, kind))
            return true;
    }
    return type->kind == kind;
}

const char *tr_kind_name(tr_kind kind)
{
    static const char *const names[TR_KIND_COUNT] = {
        [TR_DATETIME] = "datetime",
        [TR_BIGINTEGER] = "biginteger",
        [TR_BIGDECIMAL] = "bigdecimal",
        [TR_BOOLEAN] = "boolean",
        [TR_INT] = "int",
        [TR_LONG] = "long",
        [TR_FLOAT] = "float",
        [TR_DOUBLE] = "double",
        [TR_BYTEARRAY] = "bytearray",
        [TR_CHARARRAY] = "chararray",
        [TR_MAP] = "map",
        [TR_TUPLE] = "tuple",
        [TR_BAG] = "bag",
        [TR_ROW] = "tuple",
        [TR_DYNAMIC] = "bytearray",
    };
    return names[kind];
}

const char *tr_type_describe_fields(tr_pool *pool, const tr_type *tuple)
{
    tr_text text = {0};
    for (uint32_t i = 0; i < tuple->field_count; i++) {
        const tr_field *field = &tuple->fields[i];
        tr_text_printf(pool, &text, "%s%s%s%s", i ? "," : "", field->name ? field->name : "",
                       field->name ? ": " : "", tr_type_describe(pool, field->type));
    }
    return tr_text_get(&text);
}

const char *tr_type_describe(tr_pool *pool, const tr_type *type)
{
    switch (type->kind) {
    case TR_ROW:
        return "()";
    case TR_TUPLE:
        return tr_pool_printf(pool, "(%s)", tr_type_describe_fields(pool, type));
    case TR_BAG:
        /* Pig tells a bag with no schema at all from one of tuples with none. */
        if (type == tr_type_of(TR_BAG))
            return "{}";
        return tr_pool_printf(pool, "{%s}", tr_type_describe_fields(pool, type));
    case TR_MAP: {
        const tr_type *value = tr_type_map_value(type);
        bool is_untyped = tr_kind_is_untyped(value->kind);
        tr_type named = {TR_TUPLE, 1, &(tr_field){type->fields[0].name, value}};
        return tr_pool_printf(pool, "map[%s]",
                              is_untyped ? "" : tr_type_describe_fields(pool, &named));
    }
    default:
        return tr_kind_name(type->kind);
    }
}
