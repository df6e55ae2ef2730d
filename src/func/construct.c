/* TOTUPLE, TOBAG and TOMAP, which also stand behind the brackets of Pig Latin. Values of one type
 * keep it; values of several become dynamic, since Pig converts none of them. */
#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "func/kernel.h"

static const tr_type *same_or_dynamic(const tr_type *a, const tr_type *b)
{
    return tr_type_equal(a, b) ? a : tr_type_of(TR_DYNAMIC);
}

/* Asks for one type for every `step`th argument from `first` on, and returns it. */
static const tr_type *unify_arguments(tr_call *call, uint32_t first, uint32_t step)
{
    const tr_type *type = call->arguments[first].type;
    for (uint32_t i = first; i < call->argument_count; i += step)
        type = same_or_dynamic(type, call->arguments[i].type);
    for (uint32_t i = first; i < call->argument_count; i += step)
        call->arguments[i].type = type;
    return type;
}

static tr_status make_empty(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    return tr_list_from_columns(task, call->result.type, count, args, 0, out);
}

static tr_status bind_empty(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    if (call->function->result == TR_TUPLE)
        call->result.type = tr_type_text_row();
    else if (call->function->result == TR_BAG)
        call->result.type = tr_type_bag(pool, NULL, tr_type_text_row());
    else
        call->result.type = tr_type_map(pool, tr_type_of(TR_BYTEARRAY));
    return TR_OK;
}

static tr_status make_tuple(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    return tr_tuple_make(task, call->result.type, count, args, NULL, out);
}

static tr_status bind_tuple(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    call->result.type = tr_type_tuple(pool, call->arguments, call->argument_count);
    return TR_OK;
}

/* TOBAG wraps all that is not a tuple in one. A null tuple becomes a tuple of nulls. */
static tr_status make_bag_element(tr_task *task, const tr_type *type, const tr_vec *values,
                                  const tr_vec **out)
{
    if (tr_kind_is_tuple(values->type->kind)) {
        tr_vec *tuples = TR_NEED(tr_vec_share(task, values));
        tuples->nulls = NULL;
        *out = tuples;
        return TR_OK;
    }
    if (type->kind == TR_ROW)
        return tr_list_from_columns(task, type, values->count, &values, 1, out);
    return tr_tuple_make(task, type, values->count, &values, NULL, out);
}

static tr_status make_bag(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    const tr_type *type = call->result.type;
    TR_TRY(tr_vec_check_rows(task, (size_t)count * call->argument_count));
    const tr_vec **elements = TR_SCRATCH(task, const tr_vec *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++)
        TR_TRY(make_bag_element(task, tr_type_element(type), args[i], &elements[i]));
    return tr_list_from_columns(task, type, count, elements, call->argument_count, out);
}

/* A type for the tuples of both `a` and `b`: a row, unless they have one fixed width. */
static const tr_type *unify_tuples(tr_pool *pool, const tr_type *a, const tr_type *b)
{
    if (tr_kind_is_tuple(a->kind) && tr_type_equal(a, b))
        return a;
    if (a->kind != TR_TUPLE || b->kind != TR_TUPLE || a->field_count != b->field_count)
        return tr_type_of(TR_ROW);
    tr_field *fields = tr_pool_copy(pool, a->fields, a->field_count * sizeof *fields);
    for (uint32_t i = 0; i < a->field_count; i++)
        fields[i].type = same_or_dynamic(fields[i].type, b->fields[i].type);
    return tr_type_tuple(pool, fields, a->field_count);
}

static bool has_tuple_argument(const tr_call *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (tr_kind_is_tuple(call->arguments[i].type->kind))
            return true;
    }
    return false;
}

static tr_status bind_bag(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    const tr_type *element = call->arguments[0].type;
    if (has_tuple_argument(call)) {
        for (uint32_t i = 1; i < call->argument_count; i++)
            element = unify_tuples(pool, element, call->arguments[i].type);
        for (uint32_t i = 0; i < call->argument_count; i++) {
            bool is_tuple = tr_kind_is_tuple(call->arguments[i].type->kind);
            call->arguments[i].type = is_tuple ? element : tr_type_of(TR_DYNAMIC);
        }
    } else {
        element = tr_type_tuple(pool, &(tr_field){NULL, unify_arguments(call, 0, 1)}, 1);
    }
    call->result.type = tr_type_bag(pool, NULL, element);
    return TR_OK;
}

/* Maps from lists of pairs. A map cannot hold a null key, so such a map is null. */
static tr_status make_map_of_lists(tr_task *task, const tr_type *type, const tr_vec *lists,
                                   const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *pairs;
    const tr_vec *keys;
    const tr_vec *values;
    TR_TRY(tr_list_open(task, lists, &offsets, &pairs));
    for (uint32_t i = 0; pairs->type->kind == TR_ROW && i < pairs->count; i++) {
        if (pairs->spans[i].count != 2) {
            return TR_FAIL(task, "TOMAP takes tuples of two fields, but met one of %u",
                           pairs->spans[i].count);
        }
    }
    TR_TRY(tr_tuple_field(task, pairs, 0, &keys));
    TR_TRY(tr_tuple_field(task, pairs, 1, &values));
    TR_TRY(tr_cast(task, keys, tr_type_of(TR_CHARARRAY), &keys));
    if (!keys->nulls || !memchr(keys->nulls, 1, keys->count))
        return tr_map_make(task, type, lists->count, offsets, keys, values, lists->nulls, out);

    uint8_t *refused = TR_SCRATCH(task, uint8_t, lists->count);
    for (uint32_t row = 0; row < lists->count; row++) {
        refused[row] = memchr(keys->nulls + offsets[row], 1, lists->spans[row].count) != NULL;
        if (refused[row])
            tr_task_warn(task, TR_WARN_BAD_ARGUMENT, "null key", strlen("null key"));
    }
    tr_vec *sound = TR_NEED(tr_vec_share(task, lists));
    size_t span_bytes = lists->count * sizeof(tr_span);
    sound->data = memcpy(TR_SCRATCH(task, char, span_bytes), lists->spans, span_bytes);
    TR_TRY(tr_vec_add_nulls(task, sound, refused));
    return make_map_of_lists(task, type, sound, out);
}

static tr_status make_map_of_bag(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                 uint32_t count, const tr_vec **out)
{
    (void)count;
    return make_map_of_lists(task, call->result.type, args[0], out);
}

static tr_status make_map(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    const tr_type *type = call->result.type;
    uint32_t pair_count = call->argument_count / 2;
    TR_TRY(tr_vec_check_rows(task, (size_t)count * pair_count));
    const tr_vec **pairs = TR_SCRATCH(task, const tr_vec *, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        TR_TRY(tr_tuple_make(task, tr_type_element(type), count, &args[2 * i], NULL, &pairs[i]));
    const tr_vec *lists;
    TR_TRY(tr_list_from_columns(task, type, count, pairs, pair_count, &lists));
    return make_map_of_lists(task, type, lists, out);
}

static tr_status check_key_type(tr_task *task, tr_pool *pool, const tr_call *call,
                                const tr_type *type)
{
    if (tr_kind_is_string(type->kind))
        return TR_OK;
    return TR_FAIL_AT(task, call->position, "the key of a map must be a chararray, not %s",
                      tr_type_describe(pool, type));
}

static tr_status bind_map_of_bag(tr_task *task, tr_pool *pool, tr_call *call)
{
    const tr_type *pair = tr_type_element(call->arguments[0].type);
    if (pair->kind == TR_TUPLE && pair->field_count != 2) {
        return TR_FAIL_AT(task, call->position, "TOMAP takes tuples of two fields, not %s",
                          tr_type_describe(pool, pair));
    }
    call->result.type = tr_type_map(pool, tr_type_field(pair, 1));
    return check_key_type(task, pool, call, tr_type_field(pair, 0));
}

static tr_status bind_map(tr_task *task, tr_pool *pool, tr_call *call)
{
    if (call->argument_count % 2)
        return TR_FAIL_AT(task, call->position, "the last key of this map has no value");
    for (uint32_t i = 0; i < call->argument_count; i += 2) {
        TR_TRY(check_key_type(task, pool, call, call->arguments[i].type));
        call->arguments[i].type = tr_type_of(TR_CHARARRAY);
    }
    call->result.type = tr_type_map(pool, unify_arguments(call, 1, 2));
    return TR_OK;
}

static tr_status make_bag_of_row(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                 uint32_t count, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *fields;
    const tr_vec *tuples;
    TR_TRY(tr_list_open(task, args[0], &offsets, &fields));
    TR_TRY(make_bag_element(task, tr_type_element(call->result.type), fields, &tuples));
    return tr_list_make(task, call->result.type, count, offsets, tuples, NULL, out);
}

static tr_status bind_bag_of_row(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    tr_field field = {NULL, tr_type_element(call->arguments[0].type)};
    call->result.type = tr_type_bag(pool, NULL, tr_type_tuple(pool, &field, 1));
    return TR_OK;
}

/* A row whose last key has no value gives null. */
static tr_status make_map_of_row(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                 uint32_t count, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *fields;
    TR_TRY(tr_list_open(task, args[0], &offsets, &fields));
    tr_vec *pairs = TR_NEED(tr_vec_new(task, args[0]->type, fields->count / 2));
    tr_vec *lists = TR_NEED(tr_vec_new(task, call->state, count));
    pairs->children[0] = fields;
    pairs->count = 0;
    lists->children[0] = pairs;
    for (uint32_t row = 0; row < count; row++) {
        lists->spans[row] = (tr_span){pairs->count, args[0]->spans[row].count / 2};
        for (uint32_t i = offsets[row]; i + 1 < offsets[row + 1]; i += 2)
            pairs->spans[pairs->count++] = (tr_span){i, 2};
        if (args[0]->spans[row].count % 2)
            TR_TRY(tr_result_refuse(task, lists, row, NULL));
    }
    return make_map_of_lists(task, call->result.type, lists, out);
}

static tr_status bind_map_of_row(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    call->state = tr_type_bag(pool, NULL, call->arguments[0].type);
    call->result.type = tr_type_map(pool, tr_type_element(call->arguments[0].type));
    return TR_OK;
}

const tr_function tr_construct_functions[] = {
    {"TOTUPLE", "An empty tuple.", .result = TR_TUPLE, .bind = bind_empty, .evaluate = make_empty},
    {"TOTUPLE", "A tuple of the arguments.", TR_TAKES(TR_DYNAMIC), .is_variadic = true,
     .result = TR_TUPLE, .bind = bind_tuple, .evaluate = make_tuple},
    {"TOBAG", "An empty bag.", .result = TR_BAG, .bind = bind_empty, .evaluate = make_empty},
    {"TOBAG", "A bag with a tuple for each argument.", TR_TAKES(TR_DYNAMIC), .is_variadic = true,
     .result = TR_BAG, .bind = bind_bag, .evaluate = make_bag},
    {"TOMAP", "An empty map.", .result = TR_MAP, .bind = bind_empty, .evaluate = make_empty},
    {"TOMAP", "A map from a bag of keys with their values.", TR_TAKES(TR_BAG), .result = TR_MAP,
     .bind = bind_map_of_bag, .evaluate = make_map_of_bag},
    {"TOMAP", "A map from keys and values in turn.", TR_TAKES(TR_DYNAMIC, TR_DYNAMIC),
     .is_variadic = true, .result = TR_MAP, .bind = bind_map, .evaluate = make_map},
    {"TOBAG" TR_OF_ROW, "A bag with a tuple for each argument.", TR_TAKES(TR_ROW), .result = TR_BAG,
     .bind = bind_bag_of_row, .evaluate = make_bag_of_row},
    {"TOMAP" TR_OF_ROW, "A map from keys and values in turn.", TR_TAKES(TR_ROW), .result = TR_MAP,
     .bind = bind_map_of_row, .evaluate = make_map_of_row},
    {0},
};
