/* Piggybank's Over(bag, function, rows before, rows after, further arguments): SQL's window
 * functions. It gives a bag with one result for each tuple. */
#include <strings.h>

#include "data/cast.h"
#include "data/list.h"
#include "data/pack.h"
#include "func/kernel.h"
#include "func/window.h"

enum { BAG, FUNCTION, BEFORE, AFTER, FIRST_EXTRA, DEFAULT_VALUE };

typedef enum method {
    FIRST_VALUE,
    LAST_VALUE,
    LEAD,
    LAG,
    ROW_NUMBER,
    NTILE,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    AGGREGATE,
} method;

static const char *const method_names[AGGREGATE] = {
    "first_value", "last_value", "lead",       "lag",          "row_number",
    "ntile",       "rank",       "dense_rank", "percent_rank", "cume_dist",
};

typedef struct over {
    method method;
    const tr_type *value_type; /* what the first fields are cast to, where they are used */
    tr_call aggregate;
} over;

/* One batch of bags, opened. */
typedef struct frame {
    const tr_call *call;
    const tr_vec *const *args;
    const over *over;
    uint32_t count;
    const uint32_t *offsets;
    const tr_vec *tuples;
} frame;

static bool picks_a_value(method m)
{
    return m <= LAG;
}

static bool compares_keys(method m)
{
    return m == RANK || m == DENSE_RANK || m == PERCENT_RANK;
}

/* Such arguments are literals, and so the same for all rows. */
static int64_t integer_argument(const frame *f, uint32_t index, int64_t otherwise)
{
    return index < f->call->argument_count && f->count ? f->args[index]->ints[0] : otherwise;
}

static tr_window window_of(const frame *f)
{
    int64_t before = integer_argument(f, BEFORE, -1);
    int64_t after = integer_argument(f, AFTER, 0);
    return (tr_window){before == -1 ? TR_UNBOUNDED : before, after == -1 ? TR_UNBOUNDED : after};
}

/* The place in its bag, which may lie outside it, of the value that the tuple at `place` gets. */
static int64_t picked_place(method m, tr_window window, int64_t distance, int64_t place,
                            int64_t size)
{
    if (m == FIRST_VALUE)
        return window.before == TR_UNBOUNDED ? 0 : place - window.before;
    if (m == LAST_VALUE)
        return place + window.after < size ? place + window.after : size - 1;
    return m == LEAD ? place + distance : place - distance;
}

static tr_status pick_values(tr_task *task, const frame *f, const tr_vec *values,
                             const tr_vec **out)
{
    method m = f->over->method;
    tr_window window = window_of(f);
    int64_t distance = integer_argument(f, FIRST_EXTRA, 1);
    bool has_default = f->call->argument_count > DEFAULT_VALUE;
    uint32_t total = values->count;
    uint32_t *places = TR_SCRATCH(task, uint32_t, total);
    for (uint32_t row = 0; row < f->count; row++) {
        uint32_t start = f->offsets[row];
        uint32_t size = f->offsets[row + 1] - start;
        uint32_t outside = has_default ? total + row : TR_NO_ROW;
        for (uint32_t i = 0; i < size; i++) {
            int64_t place = picked_place(m, window, distance, i, size);
            places[start + i] = place >= 0 && place < size ? start + (uint32_t)place : outside;
        }
    }
    if (has_default)
        TR_TRY(tr_vec_concat(task, (const tr_vec *[]){values, f->args[DEFAULT_VALUE]}, 2, &values));
    return tr_vec_take_or_null(task, values, (tr_sel){places, total}, out);
}

/* Marks the tuples that differ from the one before in a field that the arguments name. */
static tr_status find_changes(tr_task *task, const frame *f, uint8_t *changes)
{
    for (uint32_t i = FIRST_EXTRA; i < f->call->argument_count && f->count > 0; i++) {
        int64_t number = integer_argument(f, i, 0);
        if (number < 0 || !tr_type_field(f->tuples->type, (uint32_t)number))
            return TR_FAIL_AT(task, f->call->position,
                              "the tuples given to Over have no field $%ld", (long)number);
        const tr_vec *keys;
        TR_TRY(tr_tuple_field(task, f->tuples, (uint32_t)number, &keys));
        TR_TRY(tr_pack_canonical(task, keys, &keys));
        for (uint32_t at = 1; at < keys->count; at++)
            changes[at] |= !tr_str_equal(&keys->strs[at], &keys->strs[at - 1]);
    }
    return TR_OK;
}

static void number_bag(method m, int64_t buckets, const uint8_t *changes, tr_span bag,
                       tr_vec *result)
{
    int32_t rank = 1;
    for (uint32_t i = 0, at = bag.start; i < bag.count; i++, at++) {
        if (i > 0 && (!compares_keys(m) || changes[at]))
            rank = m == DENSE_RANK ? rank + 1 : (int32_t)i + 1;
        if (m == PERCENT_RANK)
            result->doubles[at] = (rank - 1.0) / (bag.count - 1.0);
        else if (m == CUME_DIST)
            result->doubles[at] = rank / (double)bag.count;
        else if (m == NTILE && buckets < bag.count)
            result->ints[at] = (int32_t)(i * buckets / bag.count + 1);
        else
            result->ints[at] = rank;
    }
}

static const tr_type *computed_type(const over *o)
{
    if (o->method == AGGREGATE)
        return o->aggregate.result.type;
    if (picks_a_value(o->method))
        return o->value_type;
    return tr_type_of(o->method == PERCENT_RANK || o->method == CUME_DIST ? TR_DOUBLE : TR_INT);
}

static tr_status compute(tr_task *task, const frame *f, const tr_vec **out)
{
    method m = f->over->method;
    if (f->over->value_type) {
        const tr_vec *values;
        TR_TRY(tr_tuple_field(task, f->tuples, 0, &values));
        TR_TRY(tr_cast(task, values, f->over->value_type, &values));
        if (picks_a_value(m))
            return pick_values(task, f, values, out);
        return tr_window_aggregate(task, &f->over->aggregate, window_of(f), f->offsets, f->count,
                                   values, out);
    }
    uint8_t *changes = TR_SCRATCH_ZEROED(task, uint8_t, f->tuples->count);
    if (compares_keys(m))
        TR_TRY(find_changes(task, f, changes));
    tr_vec *result = TR_NEED(tr_vec_new(task, computed_type(f->over), f->tuples->count));
    for (uint32_t row = 0; row < f->count; row++) {
        tr_span bag = {f->offsets[row], f->offsets[row + 1] - f->offsets[row]};
        number_bag(m, integer_argument(f, FIRST_EXTRA, 1), changes, bag, result);
    }
    *out = result;
    return TR_OK;
}

static tr_status evaluate(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    frame f = {.call = call, .args = args, .over = call->state, .count = count};
    const tr_type *tuple_type = tr_type_element(call->result.type);
    const tr_vec *results;
    const tr_vec *tuples;
    tr_warn_of_nulls(task, args[BAG]);
    TR_TRY(tr_list_open(task, args[BAG], &f.offsets, &f.tuples));
    TR_TRY(compute(task, &f, &results));
    TR_TRY(tr_cast(task, results, tuple_type->fields[0].type, &results));
    TR_TRY(tr_tuple_make(task, tuple_type, results->count, &results, NULL, &tuples));
    return tr_list_make(task, call->result.type, count, f.offsets, tuples, args[BAG]->nulls, out);
}

/* The type of that name if it is a plain one, else NULL. */
static const tr_type *type_named(const char *name, size_t length)
{
    for (tr_kind kind = TR_BOOLEAN; kind < TR_MAP; kind++) {
        if (strlen(tr_kind_name(kind)) == length && !strncasecmp(tr_kind_name(kind), name, length))
            return tr_type_of(kind);
    }
    return NULL;
}

/* For `count`, and names such as `sum(int)`. The named type may widen a value, but never cuts it.
 */
static tr_status bind_aggregate(tr_task *task, tr_pool *pool, const tr_call *call, const char *name,
                                over *o)
{
    static const char *const typed_names[] = {"SUM", "AVG", "MIN", "MAX"};
    const char *function = strcasecmp(name, "count") == 0 ? "COUNT" : NULL;
    const tr_type *named = o->value_type;
    size_t length = strlen(name);
    for (size_t i = 0; i < TR_LENGTH(typed_names); i++) {
        if (strncasecmp(name, typed_names[i], 3) == 0 && name[3] == '(' &&
            name[length - 1] == ')') {
            function = typed_names[i];
            named = type_named(name + 4, length - 5);
        }
    }
    if (!function || !named)
        return TR_FAIL_AT(task, call->position, "Over has no function '%s'", name);

    const tr_type *common = tr_cast_common_type(pool, o->value_type, named);
    tr_field value = {NULL, common ? common : o->value_type};
    tr_field bag = {NULL, tr_type_bag(pool, NULL, tr_type_tuple(pool, &value, 1))};
    o->aggregate = (tr_call){.position = call->position,
                             .arguments = tr_pool_copy(pool, &bag, sizeof bag),
                             .constants = TR_POOL_NEW(pool, const tr_vec *, 1),
                             .argument_count = 1};
    TR_TRY(tr_function_resolve(task, pool, function, &o->aggregate));
    o->value_type = o->aggregate.arguments[0].type;
    return TR_OK;
}

/* Pig reads the numbers from the first row only, so only literals have a sound meaning. */
static tr_status bind_arguments(tr_task *task, tr_pool *pool, tr_call *call, over *o)
{
    bool is_shift = o->method == LEAD || o->method == LAG;
    if ((o->method == NTILE || compares_keys(o->method)) && call->argument_count <= FIRST_EXTRA) {
        return TR_FAIL_AT(task, call->position, "Over's %s needs %s after the window",
                          method_names[o->method],
                          o->method == NTILE ? "a number of buckets" : "field numbers");
    }
    for (uint32_t i = BEFORE; i < call->argument_count; i++) {
        const tr_type **type = &call->arguments[i].type;
        if (is_shift && i == DEFAULT_VALUE) {
            const tr_type *common = tr_cast_common_type(pool, o->value_type, *type);
            bool fits = common && tr_type_equal(common, o->value_type);
            *type = o->value_type = fits ? common : tr_type_of(TR_DYNAMIC);
        } else if ((*type)->kind != TR_INT || !call->constants[i]) {
            return TR_FAIL_AT(task, call->position, "argument %u of Over must be a literal int",
                              i + 1);
        } else if (i == DEFAULT_VALUE && picks_a_value(o->method)) {
            return TR_FAIL_AT(task, call->position, "Over's %s takes no default value",
                              method_names[o->method]);
        }
    }
    return TR_OK;
}

/* The constructor argument is `type`, `name:type`, or `true` for those of the bag's field. Pig
 * takes the type on trust; here it gives way where it could not hold the result. */
static tr_status bind_result(tr_task *task, tr_pool *pool, const over *o, tr_call *call)
{
    tr_field field = {NULL, tr_type_of(TR_DYNAMIC)};
    const char *option = call->options.count ? call->options.items[0] : NULL;
    const tr_type *tuple = tr_type_element(call->arguments[BAG].type);
    if (option && strcasecmp(option, "true") == 0) {
        if (tuple->kind == TR_TUPLE && tuple->field_count == 1 && tuple->fields[0].name)
            field.name = tr_pool_printf(pool, "%s_over", tuple->fields[0].name);
        field.type = tr_type_field(tuple, 0);
    } else if (option) {
        const char *colon = strchr(option, ':');
        const char *type_name = colon ? colon + 1 : option;
        field.name = colon ? tr_pool_copy(pool, option, (size_t)(colon - option)) : "result";
        field.type = type_named(type_name, strlen(type_name));
        if (!field.type)
            return TR_FAIL_AT(task, call->position, "Over cannot give the type '%s'", type_name);
    }
    if (tr_kind_is_untyped(field.type->kind)) {
        field.type = tr_type_of(TR_DYNAMIC);
    } else {
        const tr_type *common = tr_cast_common_type(pool, field.type, computed_type(o));
        field.type = common ? common : computed_type(o);
    }
    call->result.type = tr_type_bag(pool, NULL, tr_type_tuple(pool, &field, 1));
    return TR_OK;
}

static tr_status bind(tr_task *task, tr_pool *pool, tr_call *call)
{
    const tr_str *literal = tr_call_literal(call, FUNCTION);
    const tr_type *first = tr_type_field(tr_type_element(call->arguments[BAG].type), 0);
    if (!literal || !first) {
        return TR_FAIL_AT(task, call->position,
                          "Over takes a bag with fields, and the name of a function as a literal");
    }
    const char *name = tr_pool_copy(pool, tr_str_bytes(literal), literal->length);
    over *o = TR_POOL_NEW(pool, over, 1);
    while (o->method < AGGREGATE && strcasecmp(name, method_names[o->method]) != 0)
        o->method++;
    if (o->method == AGGREGATE || picks_a_value(o->method))
        o->value_type = first;
    if (o->method == AGGREGATE)
        TR_TRY(bind_aggregate(task, pool, call, name, o));
    TR_TRY(bind_arguments(task, pool, call, o));
    call->state = o;
    return bind_result(task, pool, o, call);
}

const tr_function tr_over_functions[] = {
    {TR_EVALUATION "Over",
     "For each tuple, one of count, sum(int) and likewise avg, min and max of any type, "
     "row_number, first_value, last_value, lead, lag or cume_dist.",
     TR_TAKES(TR_BAG, TR_CHARARRAY), .result = TR_BAG, .bind = bind, .evaluate = evaluate},
    {TR_EVALUATION "Over",
     "The same with the rows before and after (-1 is all), and then the distance and default of "
     "lead or lag, the buckets of ntile, or the field numbers of rank, dense_rank or percent_rank.",
     TR_TAKES(TR_BAG, TR_CHARARRAY, TR_DYNAMIC), .is_variadic = true, .result = TR_BAG,
     .bind = bind, .evaluate = evaluate},
    {0},
};
