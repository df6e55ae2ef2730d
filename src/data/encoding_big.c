/* Big numbers in a block: as scales and longs if all are small, else as the bytes of their form. */
#include "data/big_form.h"
#include "data/encoding_parts.h"

tr_status tr_encode_big_numbers(tr_block_writer *writer, const tr_vec *numbers)
{
    uint32_t count = numbers->count;
    int32_t *scales = TR_SCRATCH(writer->task, int32_t, count);
    uint64_t *unscaled = TR_SCRATCH(writer->task, uint64_t, count);
    bool has_large = false;
    for (uint32_t i = 0; i < count; i++) {
        scales[i] = tr_big_scale(&numbers->strs[i]);
        unscaled[i] = numbers->strs[i].tail;
        has_large |= !tr_str_is_inline(&numbers->strs[i]);
    }
    TR_TRY(tr_put_varint(writer, has_large));
    if (has_large)
        return tr_encode_strings(writer, numbers);
    TR_TRY(tr_encode_integers(writer, sizeof *scales, scales, count));
    return tr_encode_integers(writer, sizeof *unscaled, unscaled, count);
}

static tr_status read_small_numbers(tr_block_reader *reader, tr_vec *numbers)
{
    uint32_t count = numbers->count;
    int32_t *scales = TR_SCRATCH(reader->task, int32_t, count);
    int64_t *unscaled = TR_SCRATCH(reader->task, int64_t, count);
    TR_TRY(tr_decode_integers(reader, sizeof *scales, count, scales));
    TR_TRY(tr_decode_integers(reader, sizeof *unscaled, count, unscaled));
    for (uint32_t i = 0; i < count; i++)
        numbers->strs[i] = tr_big_of_long(unscaled[i], scales[i]);
    return TR_OK;
}

/* A number has only one form, so a valid one comes back from GMP as it went in. */
static TR_NOINLINE bool is_valid_large(const tr_str *number)
{
    if (number->length % 8 != 0 || number->length <= TR_STR_INLINE_BYTES)
        return false;
    mpz_t unscaled;
    tr_big_room room;
    tr_big_open(number, unscaled);
    tr_str again = tr_big_close(unscaled, tr_big_scale(number), &room);
    return tr_str_equal(number, &again);
}

static bool is_valid(tr_kind kind, const tr_str *number)
{
    int32_t scale = tr_big_scale(number);
    if (kind == TR_BIGINTEGER ? scale != 0 : !tr_big_scale_fits(scale))
        return false;
    return number->length == TR_STR_INLINE_BYTES || is_valid_large(number);
}

tr_status tr_decode_big_numbers(tr_block_reader *reader, tr_vec *numbers)
{
    uint64_t has_large;
    TR_TRY(tr_get_varint(reader, 1, &has_large));
    TR_TRY(has_large ? tr_decode_strings(reader, numbers) : read_small_numbers(reader, numbers));
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (!is_valid(numbers->type->kind, &numbers->strs[i]))
            return TR_FAIL_DAMAGED(reader, "a big number is malformed");
    }
    return TR_OK;
}
