#include "data/big_number.h"
#include "exec/kernels.h"

/* Unsigned, so that overflow wraps as in Java. MIN / -1 would trap, so -1 is taken apart. */
#define INTEGER_RESULT(Unsigned, op, x, y)                            \
    ((op) == TR_ADD        ? (Unsigned)(x) + (Unsigned)(y)            \
     : (op) == TR_SUBTRACT ? (Unsigned)(x) - (Unsigned)(y)            \
     : (op) == TR_MULTIPLY ? (Unsigned)(x) * (Unsigned)(y)            \
     : (y) == 0            ? 0                                        \
     : (y) == -1           ? ((op) == TR_DIVIDE ? -(Unsigned)(x) : 0) \
     : (op) == TR_DIVIDE   ? (Unsigned)((x) / (y))                    \
                           : (Unsigned)((x) % (y)))

#define REAL_RESULT(op, x, y)          \
    ((op) == TR_ADD        ? (x) + (y) \
     : (op) == TR_SUBTRACT ? (x) - (y) \
     : (op) == TR_MULTIPLY ? (x) * (y) \
                           : (x) / (y))

TR_INLINE void compute_rows(tr_kind kind, tr_operator op, const tr_vec a, const tr_vec b,
                            void *restrict out)
{
    for (size_t row = 0; row < a.count; row++) {
        if (kind == TR_INT)
            ((uint32_t *)out)[row] = INTEGER_RESULT(uint32_t, op, a.ints[row], b.ints[row]);
        else if (kind == TR_LONG)
            ((uint64_t *)out)[row] = INTEGER_RESULT(uint64_t, op, a.longs[row], b.longs[row]);
        else if (kind == TR_FLOAT)
            ((float *)out)[row] = REAL_RESULT(op, a.floats[row], b.floats[row]);
        else if (kind == TR_DOUBLE)
            ((double *)out)[row] = REAL_RESULT(op, a.doubles[row], b.doubles[row]);
    }
}

TR_INLINE void compute_kind(tr_kind kind, tr_operator op, const tr_vec *a, const tr_vec *b,
                            void *out)
{
    if (op == TR_ADD)
        compute_rows(kind, TR_ADD, *a, *b, out);
    else if (op == TR_SUBTRACT)
        compute_rows(kind, TR_SUBTRACT, *a, *b, out);
    else if (op == TR_MULTIPLY)
        compute_rows(kind, TR_MULTIPLY, *a, *b, out);
    else if (op == TR_DIVIDE)
        compute_rows(kind, TR_DIVIDE, *a, *b, out);
    else
        compute_rows(kind, TR_MODULO, *a, *b, out);
}

TR_KERNEL void compute(tr_operator op, const tr_vec *a, const tr_vec *b, void *out)
{
    TR_WITH_FIXED_KIND(a->type->kind, kind, compute_kind(kind, op, a, b, out))
}

/* By bits, so -0.0 is no zero here and gives an infinity, as in Pig's Divide. */
TR_KERNEL void find_zeros(const tr_vec *divisors, uint8_t *restrict is_zero)
{
    const tr_vec values = *divisors;
    bool is_narrow = tr_kind_bytes(values.type->kind) == sizeof(int32_t);
    for (size_t row = 0; row < values.count; row++)
        is_zero[row] = is_narrow ? values.ints[row] == 0 : values.longs[row] == 0;
}

static tr_status null_zero_divisors(tr_task *task, const tr_vec *divisors, tr_vec *result)
{
    uint8_t *is_zero = TR_SCRATCH(task, uint8_t, divisors->count);
    find_zeros(divisors, is_zero);
    if (!memchr(is_zero, 1, divisors->count))
        return TR_OK;
    for (uint32_t row = 0; row < divisors->count; row++) {
        if (is_zero[row] && !tr_vec_is_null(result, row))
            tr_task_warn(task, TR_WARN_DIVIDE_BY_ZERO, NULL, 0);
    }
    return tr_vec_add_nulls(task, result, is_zero);
}

static tr_big_operation *big_operation(tr_kind kind, tr_operator op)
{
    switch (op) {
    case TR_ADD:
        return tr_big_add;
    case TR_SUBTRACT:
        return tr_big_subtract;
    case TR_MULTIPLY:
        return tr_big_multiply;
    case TR_DIVIDE:
        return kind == TR_BIGINTEGER ? tr_big_divide_whole : tr_big_divide_decimal;
    default:
        return tr_big_modulo;
    }
}

static TR_NOINLINE tr_status compute_big(tr_task *task, tr_operator op, const tr_vec *a,
                                         const tr_vec *b, tr_vec *result)
{
    tr_big_operation *operation = big_operation(a->type->kind, op);
    bool divides = op == TR_DIVIDE || op == TR_MODULO;
    tr_big_room room;
    for (uint32_t row = 0; row < a->count; row++) {
        if (tr_vec_is_null(a, row) || tr_vec_is_null(b, row)) {
            TR_TRY(tr_vec_set_null(task, result, row));
        } else if (divides && tr_big_sign(&b->strs[row]) == 0) {
            tr_task_warn(task, TR_WARN_DIVIDE_BY_ZERO, NULL, 0);
            TR_TRY(tr_vec_set_null(task, result, row));
        } else {
            TR_TRY(tr_big_set(task, operation(&a->strs[row], &b->strs[row], &room), result, row));
        }
    }
    return TR_OK;
}

tr_status tr_arithmetic(tr_task *task, tr_operator op, const tr_vec *a, const tr_vec *b,
                        const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, a->type, a->count));
    *out = result;
    if (tr_kind_is_big(a->type->kind))
        return compute_big(task, op, a, b, result);
    compute(op, a, b, result->data);
    TR_TRY(tr_vec_add_nulls(task, result, a->nulls));
    TR_TRY(tr_vec_add_nulls(task, result, b->nulls));
    return op == TR_DIVIDE || op == TR_MODULO ? null_zero_divisors(task, b, result) : TR_OK;
}

TR_INLINE void negate_rows(tr_kind kind, const tr_vec a, void *restrict out)
{
    for (size_t row = 0; row < a.count; row++) {
        if (kind == TR_INT)
            ((uint32_t *)out)[row] = -(uint32_t)a.ints[row];
        else if (kind == TR_LONG)
            ((uint64_t *)out)[row] = -(uint64_t)a.longs[row];
        else if (kind == TR_FLOAT)
            ((float *)out)[row] = -a.floats[row];
        else if (kind == TR_DOUBLE)
            ((double *)out)[row] = -a.doubles[row];
    }
}

tr_status tr_negate(tr_task *task, const tr_vec *a, const tr_vec **out)
{
    if (tr_kind_is_big(a->type->kind))
        return tr_big_apply(task, tr_big_negate, a, a->type, out);
    tr_vec *result = TR_NEED(tr_vec_new(task, a->type, a->count));
    TR_WITH_FIXED_KIND(a->type->kind, kind, negate_rows(kind, *a, result->data))
    *out = result;
    return tr_vec_add_nulls(task, result, a->nulls);
}
