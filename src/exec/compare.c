#include "data/big_math.h"
#include "data/datetime.h"
#include "data/pack.h"
#include "exec/kernels.h"

/* What an operator gives for each outcome, so that one loop serves all six. */
typedef struct outcomes {
    uint8_t if_less;
    uint8_t if_equal;
    uint8_t if_greater;
} outcomes;

static outcomes outcomes_of(tr_operator op)
{
    return (outcomes){
        .if_less = op == TR_LESS || op == TR_LESS_OR_EQUAL || op == TR_NOT_EQUAL,
        .if_equal = op == TR_EQUAL || op == TR_LESS_OR_EQUAL || op == TR_GREATER_OR_EQUAL,
        .if_greater = op == TR_GREATER || op == TR_GREATER_OR_EQUAL || op == TR_NOT_EQUAL,
    };
}

TR_INLINE uint8_t outcome(outcomes wanted, bool is_less, bool is_greater)
{
    uint8_t changes_if_less = wanted.if_less ^ wanted.if_equal;
    uint8_t changes_if_greater = wanted.if_greater ^ wanted.if_equal;
    return wanted.if_equal ^ (is_less & changes_if_less) ^ (is_greater & changes_if_greater);
}

TR_INLINE int64_t order_of(tr_kind kind, const void *values, size_t row)
{
    if (kind == TR_BOOLEAN)
        return ((const uint8_t *)values)[row];
    if (kind == TR_INT)
        return ((const int32_t *)values)[row];
    if (kind == TR_LONG)
        return ((const int64_t *)values)[row];
    if (kind == TR_DATETIME)
        return tr_datetime_millis(((const int64_t *)values)[row]);
    if (kind == TR_FLOAT)
        return tr_float_order(((const float *)values)[row]);
    return tr_double_order(((const double *)values)[row]);
}

TR_INLINE void compare_rows(tr_kind kind, size_t b_step, outcomes wanted, const tr_vec a,
                            const void *b, uint8_t *restrict out)
{
    for (size_t row = 0; row < a.count; row++) {
        int64_t x = order_of(kind, a.data, row);
        int64_t y = order_of(kind, b, row * b_step);
        out[row] = outcome(wanted, x < y, y < x);
    }
}

TR_KERNEL void compare_numbers(outcomes wanted, const tr_vec *a, const tr_vec *b, uint8_t *out)
{
    if (a->type->kind == TR_DATETIME && b->count == 1)
        compare_rows(TR_DATETIME, 0, wanted, *a, b->data, out);
    else if (a->type->kind == TR_DATETIME)
        compare_rows(TR_DATETIME, 1, wanted, *a, b->data, out);
    else if (b->count == 1)
        TR_WITH_FIXED_KIND(a->type->kind, kind, compare_rows(kind, 0, wanted, *a, b->data, out))
    else
        TR_WITH_FIXED_KIND(a->type->kind, kind, compare_rows(kind, 1, wanted, *a, b->data, out))
}

TR_KERNEL void test_equality(bool wants_equal, const tr_vec *a, const tr_vec *b,
                             uint8_t *restrict out)
{
    const tr_str *left = a->strs;
    const tr_str *right = b->strs;
    size_t count = a->count;
    if (b->count == 1 && tr_str_is_inline(right)) {
        const tr_str constant = *right;
        for (size_t row = 0; row < count; row++)
            out[row] = (((left[row].head ^ constant.head) | (left[row].tail ^ constant.tail)) ==
                        0) == wants_equal;
        return;
    }
    size_t step = b->count > 1;
    for (size_t row = 0; row < count; row++)
        out[row] = tr_str_equal(&left[row], &right[row * step]) == wants_equal;
}

/* Java compares UTF-16 units, which puts the characters beyond U+FFFF before U+E000 to U+FFFF. */
static int compare_as_utf16(const tr_str *a, const tr_str *b)
{
    const unsigned char *x = (const unsigned char *)tr_str_bytes(a);
    const unsigned char *y = (const unsigned char *)tr_str_bytes(b);
    size_t shared = tr_min(a->length, b->length);
    size_t i = 0;
    while (i < shared && x[i] == y[i])
        i++;
    bool is_swapped =
        i < shared && x[i] >= 0xee && y[i] >= 0xee && (x[i] >= 0xf0) != (y[i] >= 0xf0);
    return is_swapped ? tr_str_compare(b, a) : tr_str_compare(a, b);
}

static void order_strings(outcomes wanted, const tr_vec *a, const tr_vec *b, uint8_t *restrict out)
{
    bool is_utf16 = a->type->kind == TR_CHARARRAY && !a->is_ascii && !b->is_ascii;
    size_t step = b->count > 1;
    for (size_t row = 0; row < a->count; row++) {
        const tr_str *x = &a->strs[row];
        const tr_str *y = &b->strs[row * step];
        int order = is_utf16 ? compare_as_utf16(x, y) : tr_str_compare(x, y);
        out[row] = outcome(wanted, order < 0, 0 < order);
    }
}

static void compare_big_numbers(outcomes wanted, const tr_vec *a, const tr_vec *b,
                                uint8_t *restrict out)
{
    size_t step = b->count > 1;
    for (size_t row = 0; row < a->count; row++) {
        int order = tr_big_compare(&a->strs[row], &b->strs[row * step]);
        out[row] = outcome(wanted, order < 0, 0 < order);
    }
}

tr_status tr_compare(tr_task *task, tr_operator op, const tr_vec *a, const tr_vec *b,
                     const tr_vec **out)
{
    if (b->count == 1 && tr_vec_is_null(b, 0))
        return tr_vec_all_null(task, tr_type_of(TR_BOOLEAN), a->count, out);
    if (tr_kind_is_nested(a->type->kind) || a->type->kind == TR_DYNAMIC) {
        TR_TRY(tr_pack_canonical(task, a, &a));
        TR_TRY(tr_pack_canonical(task, b, &b));
    }
    tr_vec *result = TR_NEED(tr_vec_new(task, tr_type_of(TR_BOOLEAN), a->count));
    if (tr_kind_is_big(a->type->kind))
        compare_big_numbers(outcomes_of(op), a, b, result->booleans);
    else if (!tr_kind_is_string(a->type->kind))
        compare_numbers(outcomes_of(op), a, b, result->booleans);
    else if (op == TR_EQUAL || op == TR_NOT_EQUAL)
        test_equality(op == TR_EQUAL, a, b, result->booleans);
    else
        order_strings(outcomes_of(op), a, b, result->booleans);
    *out = result;
    TR_TRY(tr_vec_add_nulls(task, result, a->nulls));
    return tr_vec_add_nulls(task, result, b->count == 1 ? NULL : b->nulls);
}
