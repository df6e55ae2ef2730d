/* Calls built-in functions as the planner and the executor do. Columns are written as text, with
 * '|' between the rows and '~' for null. */
#pragma once

#include "fixture.h"

#include "data/cast.h"
#include "data/text_print.h"
#include "func/function.h"

typedef struct argument {
    const tr_vec *values;
    bool is_literal;
    const char *name;
} argument;

typedef struct arguments {
    const argument *items;
    uint32_t count;
} arguments;

#define ARGS(...) ((arguments){(argument[]){__VA_ARGS__}, TR_LENGTH(((argument[]){__VA_ARGS__}))})
#define NO_ARGS ((arguments){0})

static inline argument typed_column(fixture *f, const tr_type *type, const char *text)
{
    uint32_t count = 1;
    for (const char *c = text; *c; c++)
        count += *c == '|';
    tr_vec *bytes = tr_vec_new(&f->task, tr_type_of(TR_BYTEARRAY), count);
    const char *at = tr_pool_copy(&f->pool, text, strlen(text));
    for (uint32_t row = 0; row < count; row++) {
        size_t length = strcspn(at, "|");
        bytes->strs[row] = tr_str_view(at, (uint32_t)length);
        if (length == 1 && *at == '~')
            assert_ok(f, tr_vec_set_null(&f->task, bytes, row));
        at += length + 1;
    }
    argument result = {0};
    assert_ok(f, tr_cast(&f->task, bytes, type, &result.values));
    assert(result.values);
    return result;
}

static inline argument column(fixture *f, tr_kind kind, const char *text)
{
    return typed_column(f, tr_type_of(kind), text);
}

static inline argument texts(fixture *f, const char *text)
{
    return column(f, TR_CHARARRAY, text);
}

static inline argument literal(fixture *f, const char *text)
{
    return (argument){tr_vec_constant_string(&f->pool, text, strlen(text)), .is_literal = true};
}

static inline argument number(fixture *f, int32_t value)
{
    return (argument){tr_vec_constant(&f->pool, TR_INT, &value), .is_literal = true};
}

static inline argument as_dynamic(fixture *f, argument typed)
{
    assert_ok(f, tr_cast(&f->task, typed.values, tr_type_of(TR_DYNAMIC), &typed.values));
    return typed;
}

/* The type of a bag whose tuples have one or two fields; TR_KIND_COUNT for no second. */
static inline const tr_type *bag_of(fixture *f, tr_kind first, tr_kind second)
{
    bool is_pair = second != TR_KIND_COUNT;
    tr_field fields[] = {{NULL, tr_type_of(first)}, {NULL, is_pair ? tr_type_of(second) : NULL}};
    return tr_type_bag(&f->pool, NULL, tr_type_tuple(&f->pool, fields, is_pair ? 2 : 1));
}

/* Keeps `call->options`. */
static inline tr_status resolve(fixture *f, const char *name, arguments args, tr_call *call)
{
    call->argument_count = args.count;
    call->arguments = TR_POOL_NEW(&f->pool, tr_field, args.count);
    call->constants = TR_POOL_NEW(&f->pool, const tr_vec *, args.count);
    for (uint32_t i = 0; i < args.count; i++) {
        call->arguments[i] = (tr_field){args.items[i].name, args.items[i].values->type};
        call->constants[i] = args.items[i].is_literal ? args.items[i].values : NULL;
    }
    return tr_function_resolve(&f->task, &f->pool, name, call);
}

/* Resolves, casts and evaluates. Literals are repeated to the length of the other arguments. */
static inline tr_status run_call(fixture *f, const char *name, arguments args, tr_call *call,
                                 const tr_vec **out)
{
    TR_TRY(resolve(f, name, args, call));
    uint32_t count = 1;
    for (uint32_t i = 0; i < args.count; i++)
        count = (uint32_t)tr_max(count, args.items[i].values->count);
    const tr_vec **values = TR_POOL_NEW(&f->pool, const tr_vec *, args.count);
    for (uint32_t i = 0; i < args.count; i++) {
        TR_TRY(tr_cast(&f->task, args.items[i].values, call->arguments[i].type, &values[i]));
        if (args.items[i].is_literal)
            TR_TRY(tr_vec_repeat(&f->task, values[i], count, &values[i]));
    }
    return call->function->evaluate(&f->task, call, values, count, out);
}

static inline tr_status try_call(fixture *f, const char *name, arguments args)
{
    const tr_vec *result;
    return run_call(f, name, args, &(tr_call){0}, &result);
}

static inline void check_invariants(const tr_vec *vec)
{
    static const char zeros[sizeof(tr_str)];
    size_t width = tr_kind_bytes(vec->type->kind);
    for (uint32_t row = 0; row < vec->count; row++) {
        if (width && tr_vec_is_null(vec, row))
            assert_memory_equal((const char *)vec->data + row * width, zeros, width);
        bool claims_ascii = vec->is_ascii && vec->type->kind == TR_CHARARRAY;
        for (uint32_t i = 0; claims_ascii && i < vec->strs[row].length; i++)
            assert_true((unsigned char)tr_str_bytes(&vec->strs[row])[i] < 0x80);
    }
    for (uint32_t i = 0; i < vec->type->field_count; i++) {
        assert_true(tr_type_equal(vec->children[i]->type, vec->type->fields[i].type));
        check_invariants(vec->children[i]);
    }
}

static inline const char *show(fixture *f, const tr_vec *vec)
{
    assert(vec);
    check_invariants(vec);
    const tr_vec *printed;
    assert_ok(f, tr_print_values(&f->task, vec, &printed));
    tr_text text = {0};
    for (uint32_t row = 0; row < vec->count; row++) {
        tr_text_printf(&f->pool, &text, "%s%s", row ? "|" : "",
                       tr_vec_is_null(vec, row) ? "~" : "");
        tr_text_add(&f->pool, &text, tr_str_bytes(&printed->strs[row]), printed->strs[row].length);
    }
    return tr_text_get(&text);
}

static inline argument result_of(fixture *f, const char *name, arguments args)
{
    tr_call call = {0};
    argument result = {0};
    assert_ok(f, run_call(f, name, args, &call, &result.values));
    assert(result.values);
    assert_true(tr_type_equal(result.values->type, call.result.type));
    return result;
}

static inline const char *type_of_call(fixture *f, const char *name, arguments args)
{
    tr_call call = {0};
    assert_ok(f, resolve(f, name, args, &call));
    return tr_type_describe(&f->pool, call.result.type);
}

#define assert_gives(f, name, args, expected) \
    assert_string_equal(show(f, result_of(f, name, args).values), expected)

#define assert_has_type(f, name, args, expected) \
    assert_string_equal(type_of_call(f, name, args), expected)

#define assert_warnings(f, expected) \
    assert_int_equal((f)->task.warnings[TR_WARN_BAD_ARGUMENT].count, expected)
