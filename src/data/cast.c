#include "data/cast.h"

#include "data/big_cast.h"
#include "data/datetime.h"
#include "data/list.h"
#include "data/number_parse.h"
#include "data/pack.h"
#include "data/text_print.h"

static bool members_cast(const tr_type *from, const tr_type *to)
{
    if (from->kind == TR_TUPLE && to->kind == TR_TUPLE && from->field_count != to->field_count)
        return false;
    uint32_t count = from->kind == TR_TUPLE ? from->field_count : to->field_count;
    for (uint32_t i = 0; i < count; i++) {
        if (!tr_cast_exists(tr_type_field(from, i), tr_type_field(to, i)))
            return false;
    }
    return true;
}

bool tr_cast_exists(const tr_type *from, const tr_type *to)
{
    if (tr_kind_is_untyped(from->kind) || to->kind == TR_DYNAMIC)
        return true;
    if (tr_kind_is_tuple(from->kind) && tr_kind_is_tuple(to->kind))
        return members_cast(from, to);
    if (tr_kind_is_nested(from->kind) || tr_kind_is_nested(to->kind))
        return from->kind == to->kind && tr_cast_exists(tr_type_element(from), tr_type_element(to));
    if (from->kind == TR_DATETIME || to->kind == TR_DATETIME)
        return from->kind != TR_BOOLEAN && to->kind != TR_BOOLEAN && to->kind != TR_BYTEARRAY;
    return to->kind != TR_BYTEARRAY;
}

static const tr_type *common_tuple_type(tr_pool *pool, const tr_type *a, const tr_type *b)
{
    if (a->kind == TR_ROW || b->kind == TR_ROW || a->field_count != b->field_count)
        return tr_type_of(TR_ROW);
    tr_field *fields = tr_pool_copy(pool, a->fields, a->field_count * sizeof *fields);
    for (uint32_t i = 0; i < a->field_count; i++) {
        fields[i].type = tr_cast_common_type(pool, a->fields[i].type, b->fields[i].type);
        if (!fields[i].type)
            return NULL;
    }
    return tr_type_tuple(pool, fields, a->field_count);
}

const tr_type *tr_cast_common_type(tr_pool *pool, const tr_type *a, const tr_type *b)
{
    if (tr_type_equal(a, b))
        return a;
    if (tr_kind_is_untyped(a->kind))
        return b->kind == TR_BYTEARRAY ? a : b;
    if (tr_kind_is_untyped(b->kind))
        return a;
    if (tr_kind_is_numeric(a->kind) && tr_kind_is_numeric(b->kind))
        return a->kind > b->kind ? a : b;
    if (tr_kind_is_tuple(a->kind) && tr_kind_is_tuple(b->kind))
        return common_tuple_type(pool, a, b);
    if (a->kind == TR_BAG && b->kind == TR_BAG) {
        const tr_type *element = tr_cast_common_type(pool, tr_type_element(a), tr_type_element(b));
        return element ? tr_type_bag(pool, a->fields[0].name, element) : NULL;
    }
    if (a->kind == TR_MAP && b->kind == TR_MAP) {
        const tr_type *x = tr_type_map_value(a);
        const tr_type *y = tr_type_map_value(b);
        bool are_typed = !tr_kind_is_untyped(x->kind) && !tr_kind_is_untyped(y->kind);
        const tr_type *value = are_typed ? tr_cast_common_type(pool, x, y) : NULL;
        return value ? tr_type_map(pool, value) : tr_type_of(TR_MAP);
    }
    return NULL;
}

TR_INLINE void convert_rows(tr_kind from, tr_kind to, const void *in, size_t count,
                            void *restrict out)
{
    bool is_real = from == TR_FLOAT || from == TR_DOUBLE;
    for (size_t row = 0; row < count; row++) {
        int64_t integer = 0;
        double real = 0;
        if (from == TR_BOOLEAN)
            integer = ((const uint8_t *)in)[row];
        else if (from == TR_INT)
            integer = ((const int32_t *)in)[row];
        else if (from == TR_LONG)
            integer = ((const int64_t *)in)[row];
        else
            real = from == TR_FLOAT ? ((const float *)in)[row] : ((const double *)in)[row];

        if (to == TR_BOOLEAN)
            ((uint8_t *)out)[row] = is_real ? real != 0 : integer != 0;
        else if (to == TR_INT)
            ((int32_t *)out)[row] = is_real ? tr_double_to_int(real) : (int32_t)integer;
        else if (to == TR_LONG)
            ((int64_t *)out)[row] = is_real ? tr_double_to_long(real) : integer;
        else if (to == TR_FLOAT)
            ((float *)out)[row] = is_real ? (float)real : (float)integer;
        else
            ((double *)out)[row] = is_real ? real : (double)integer;
    }
}

TR_INLINE void convert_from(tr_kind from, const tr_vec *in, tr_vec *out)
{
    TR_WITH_FIXED_KIND(out->type->kind, to, convert_rows(from, to, in->data, in->count, out->data))
}

TR_KERNEL void convert(const tr_vec *in, tr_vec *out)
{
    TR_WITH_FIXED_KIND(in->type->kind, from, convert_from(from, in, out))
}

/* Numbers and datetimes meet in a long of milliseconds. */
static tr_status cast_from_datetimes(tr_task *task, const tr_vec *datetimes, const tr_type *to,
                                     const tr_vec **out)
{
    tr_vec *millis = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), datetimes->count));
    millis->nulls = datetimes->nulls;
    for (uint32_t row = 0; row < datetimes->count; row++)
        millis->longs[row] = tr_datetime_millis(datetimes->longs[row]);
    return tr_cast(task, millis, to, out);
}

static tr_status cast_to_datetimes(tr_task *task, const tr_vec *numbers, const tr_vec **out)
{
    const tr_vec *millis;
    TR_TRY(tr_cast(task, numbers, tr_type_of(TR_LONG), &millis));
    tr_vec *datetimes = TR_NEED(tr_vec_new(task, tr_type_of(TR_DATETIME), millis->count));
    tr_zone zone = tr_zone_default();
    for (uint32_t row = 0; row < millis->count; row++) {
        datetimes->longs[row] = tr_datetime_make(millis->longs[row], zone);
        if (TR_UNLIKELY(!tr_datetime_fits(millis->longs[row]))) {
            tr_task_warn(task, TR_WARN_OUT_OF_RANGE, NULL, 0);
            TR_TRY(tr_vec_set_null(task, datetimes, row));
        }
    }
    *out = datetimes;
    return tr_vec_add_nulls(task, datetimes, millis->nulls);
}

static tr_status cast_visited(tr_task *task, const tr_vec *values, const void *to,
                              const tr_vec **out)
{
    tr_kind kind = ((const tr_type *)to)->kind;
    if (tr_cast_exists(values->type, to))
        return tr_cast(task, values, to, out);
    if (kind == TR_BYTEARRAY || kind == TR_CHARARRAY) {
        TR_TRY(tr_print_values(task, values, &values));
        tr_slices text;
        TR_TRY(tr_slices_of_strings(task, values, &text));
        return tr_parse_text(task, &text, to, out);
    }
    const char *name = tr_kind_name(values->type->kind);
    for (uint32_t row = 0; row < values->count; row++)
        tr_task_warn(task, TR_WARN_WRONG_TYPE, name, strlen(name));
    return tr_vec_all_null(task, to, values->count, out);
}

static tr_status cast_fields(tr_task *task, const tr_vec *tuples, const tr_type *to,
                             const tr_vec **out)
{
    uint32_t count = to->kind == TR_TUPLE ? to->field_count : tuples->type->field_count;
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, count);
    for (uint32_t i = 0; i < count; i++) {
        TR_TRY(tr_tuple_field(task, tuples, i, &fields[i]));
        TR_TRY(tr_cast(task, fields[i], tr_type_field(to, i), &fields[i]));
    }
    if (to->kind == TR_TUPLE)
        return tr_tuple_make(task, to, tuples->count, fields, tuples->nulls, out);
    const tr_vec *rows;
    TR_TRY(tr_list_from_columns(task, to, tuples->count, fields, count, &rows));
    *out = rows;
    return tr_vec_add_nulls(task, (tr_vec *)rows, tuples->nulls);
}

static tr_status cast_elements(tr_task *task, const tr_vec *lists, const tr_type *to,
                               const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *elements;
    TR_TRY(tr_list_open(task, lists, &offsets, &elements));
    TR_TRY(tr_cast(task, elements, tr_type_element(to), &elements));
    return tr_list_make(task, to, lists->count, offsets, elements, lists->nulls, out);
}

tr_status tr_cast(tr_task *task, const tr_vec *vec, const tr_type *to, const tr_vec **out)
{
    tr_kind from = vec->type->kind;
    if (tr_type_equal(vec->type, to)) {
        *out = vec;
        return TR_OK;
    }
    if (to->kind == TR_DYNAMIC)
        return tr_pack(task, vec, out);
    if (from == TR_DYNAMIC)
        return tr_dynamic_apply(task, vec, cast_visited, to, to, out);
    if (tr_kind_is_string(from)) {
        tr_slices text;
        TR_TRY(tr_slices_of_strings(task, vec, &text));
        return tr_parse_text(task, &text, to, out);
    }
    if (from == TR_TUPLE || to->kind == TR_TUPLE)
        return cast_fields(task, vec, to, out);
    if (tr_kind_is_list(from))
        return cast_elements(task, vec, to, out);
    if (to->kind == TR_CHARARRAY)
        return tr_print_values(task, vec, out);
    if (from == TR_DATETIME)
        return cast_from_datetimes(task, vec, to, out);
    if (to->kind == TR_DATETIME)
        return cast_to_datetimes(task, vec, out);
    if (tr_kind_is_big(from) || tr_kind_is_big(to->kind))
        return tr_cast_big(task, vec, to, out);

    tr_vec *converted = TR_NEED(tr_vec_new(task, to, vec->count));
    converted->nulls = vec->nulls;
    convert(vec, converted);
    *out = converted;
    return TR_OK;
}
