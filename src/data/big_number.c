#include "data/big_number.h"

#include "data/big_text.h"

tr_status tr_big_set(tr_task *task, tr_str number, tr_vec *numbers, uint32_t row)
{
    if (TR_UNLIKELY(tr_big_is_none(&number))) {
        tr_task_warn(task, TR_WARN_OUT_OF_RANGE, NULL, 0);
        return tr_vec_set_null(task, numbers, row);
    }
    numbers->strs[row] = number;
    return tr_str_keep(&task->scratch, &numbers->strs[row]);
}

tr_status tr_big_set_text(tr_task *task, const char *text, size_t length, tr_vec *numbers,
                          uint32_t row)
{
    tr_big_room room;
    tr_str number;
    bool is_number = tr_big_parse(numbers->type->kind, text, length, &room, &number);
    if (TR_LIKELY(is_number && !tr_big_is_none(&number)))
        return tr_big_set(task, number, numbers, row);
    if (length > 0)
        tr_task_warn(task, is_number ? TR_WARN_OUT_OF_RANGE : TR_WARN_NOT_A_NUMBER, text, length);
    return tr_vec_set_null(task, numbers, row);
}

/* Passes the leading bytes of two's complement that only repeat the sign. */
static const uint8_t *skip_filler(const uint8_t *bytes, size_t *length)
{
    for (; *length > 1 && bytes[0] == (bytes[1] > INT8_MAX ? UINT8_MAX : 0); --*length)
        bytes++;
    return bytes;
}

static tr_str number_of_bytes(const uint8_t *bytes, size_t length, int32_t scale, tr_big_room *room)
{
    bytes = skip_filler(bytes, &length);
    bool is_negative = length > 0 && bytes[0] > INT8_MAX;
    if (length <= sizeof(tr_int128)) {
        tr_uint128 bits = -(tr_uint128)is_negative;
        for (size_t i = 0; i < length; i++)
            bits = bits << 8 | bytes[i];
        return tr_big_of_int128((tr_int128)bits, scale, room);
    }
    if (length > sizeof room->bytes)
        return TR_BIG_NONE;
    mpz_t value;
    mpz_init(value);
    mpz_import(value, length, 1, 1, 0, 0, bytes);
    if (is_negative)
        mpz_cdiv_r_2exp(value, value, 8 * length); /* takes 256 to the power of `length` off */
    return tr_big_close(value, scale, room);
}

tr_status tr_big_set_bytes(tr_task *task, const void *bytes, size_t length, int64_t scale,
                           tr_vec *numbers, uint32_t row)
{
    assert(scale == 0 || numbers->type->kind == TR_BIGDECIMAL);
    tr_big_room room;
    tr_str number = TR_BIG_NONE;
    if (tr_big_scale_fits(scale))
        number = number_of_bytes(bytes, length, (int32_t)scale, &room);
    return tr_big_set(task, number, numbers, row);
}

tr_status tr_big_get_bytes(tr_task *task, const tr_str *number, tr_str *out)
{
    bool is_small = tr_str_is_inline(number);
    bool is_negative = tr_big_sign(number) < 0;
    const uint8_t *lowest_first = is_small ? (const uint8_t *)&number->tail
                                           : (const uint8_t *)number->pointer + TR_BIG_HEADER_BYTES;
    size_t length = is_small ? sizeof number->tail : number->length - TR_BIG_HEADER_BYTES;
    uint8_t *bytes = TR_SCRATCH(task, uint8_t, length + 1);
    bytes[0] = is_negative ? UINT8_MAX : 0;

    /* A large number holds its magnitude, which is negated by inverting it and adding one. */
    bool negates = is_negative && !is_small;
    unsigned carry = negates;
    for (size_t i = 0; i < length; i++, carry >>= 8) {
        carry += (uint8_t)(negates ? ~lowest_first[i] : lowest_first[i]);
        bytes[length - i] = (uint8_t)carry;
    }
    length++;
    const uint8_t *start = skip_filler(bytes, &length);
    *out = tr_str_view((const char *)start, (uint32_t)length);
    return TR_OK;
}

TR_NOINLINE tr_status tr_big_apply(tr_task *task, tr_big_change *change, const tr_vec *numbers,
                                   const tr_type *result_type, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, result_type, numbers->count));
    tr_big_room room;
    for (uint32_t row = 0; row < numbers->count; row++) {
        if (tr_vec_is_null(numbers, row))
            TR_TRY(tr_vec_set_null(task, result, row));
        else
            TR_TRY(tr_big_set(task, change(&numbers->strs[row], &room), result, row));
    }
    *out = result;
    return TR_OK;
}
