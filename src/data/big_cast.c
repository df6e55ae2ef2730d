#include "data/big_cast.h"

#include <math.h>

#include "data/big_number.h"
#include "data/cast.h"
#include "data/number_parse.h"

static tr_status cast_by_way_of(tr_task *task, const tr_vec *vec, tr_kind between,
                                const tr_type *to, const tr_vec **out)
{
    TR_TRY(tr_cast(task, vec, tr_type_of(between), &vec));
    return tr_cast(task, vec, to, out);
}

/* The lowest 64 bits of the whole part, as Java's longValue gives. */
static int64_t wrap_to_long(const tr_str *number)
{
    uint64_t factor = 1;
    tr_big_room room;
    tr_str whole = tr_big_scale(number) > 0 ? tr_big_truncate(number, &room) : *number;
    for (int32_t scale = tr_big_scale(&whole); scale < 0 && factor != 0; scale++)
        factor *= 10;
    if (tr_str_is_inline(&whole))
        return (int64_t)(whole.tail * factor);
    uint64_t low = tr_load_word(whole.pointer + TR_BIG_HEADER_BYTES) * factor;
    return (int64_t)(tr_big_sign(&whole) < 0 ? -low : low);
}

/* Pig stops at the ends of a long; here a larger value stays what it is. */
static tr_str whole_part(double value, tr_big_room *room)
{
    if (isnan(value) || fabs(value) < 0x1p63)
        return tr_big_of_long(tr_double_to_long(value), 0);
    if (isinf(value))
        return TR_BIG_NONE;
    mpz_t wide;
    mpz_init_set_d(wide, value);
    return tr_big_close(wide, 0, room);
}

static tr_status cast_to_big(tr_task *task, const tr_vec *vec, const tr_type *to,
                             const tr_vec **out)
{
    tr_kind from = vec->type->kind;
    if (from != TR_LONG && from != TR_DOUBLE)
        return cast_by_way_of(task, vec, from == TR_FLOAT ? TR_DOUBLE : TR_LONG, to, out);
    /* As BigDecimal.valueOf: the digits that the double prints. */
    if (from == TR_DOUBLE && to->kind == TR_BIGDECIMAL)
        return cast_by_way_of(task, vec, TR_CHARARRAY, to, out);
    tr_vec *numbers = TR_NEED(tr_vec_new(task, to, vec->count));
    tr_big_room room;
    for (uint32_t row = 0; row < vec->count; row++) {
        if (from == TR_LONG)
            numbers->strs[row] = tr_big_of_long(vec->longs[row], 0);
        else
            TR_TRY(tr_big_set(task, whole_part(vec->doubles[row], &room), numbers, row));
    }
    *out = numbers;
    return tr_vec_add_nulls(task, numbers, vec->nulls);
}

static tr_status cast_from_big(tr_task *task, const tr_vec *numbers, const tr_type *to,
                               const tr_vec **out)
{
    /* Reading the text rounds just once. */
    if (to->kind == TR_FLOAT || to->kind == TR_DOUBLE)
        return cast_by_way_of(task, numbers, TR_CHARARRAY, to, out);
    tr_vec *longs = TR_NEED(tr_vec_new(task, tr_type_of(TR_LONG), numbers->count));
    longs->nulls = numbers->nulls;
    for (uint32_t row = 0; row < numbers->count; row++) {
        const tr_str *number = &numbers->strs[row];
        longs->longs[row] = to->kind == TR_BOOLEAN ? tr_big_sign(number) : wrap_to_long(number);
    }
    return tr_cast(task, longs, to, out);
}

TR_NOINLINE tr_status tr_cast_big(tr_task *task, const tr_vec *vec, const tr_type *to,
                                  const tr_vec **out)
{
    if (!tr_kind_is_big(vec->type->kind))
        return cast_to_big(task, vec, to, out);
    if (!tr_kind_is_big(to->kind))
        return cast_from_big(task, vec, to, out);
    if (to->kind == TR_BIGINTEGER)
        return tr_big_apply(task, tr_big_truncate, vec, to, out);
    tr_vec *decimals = TR_NEED(tr_vec_share(task, vec));
    decimals->type = to;
    *out = decimals;
    return TR_OK;
}
