#include "data/big_form.h"

static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "GMP's limbs are copied as words");

tr_str tr_big_of_words(bool is_negative, const void *words, size_t count, int32_t scale,
                       tr_big_room *room)
{
    uint64_t low = count ? tr_load_word(words) : 0;
    if (count <= 1 && low <= (uint64_t)INT64_MAX + is_negative)
        return tr_big_of_long((int64_t)(is_negative ? -low : low), scale);
    tr_store_word((uint64_t)is_negative << 32 | (uint32_t)scale, room->bytes);
    memcpy(room->bytes + TR_BIG_HEADER_BYTES, words, 8 * count);
    return tr_str_view(room->bytes, (uint32_t)(TR_BIG_HEADER_BYTES + 8 * count));
}

void tr_big_open(const tr_str *number, mpz_t out)
{
    if (tr_str_is_inline(number)) {
        mpz_init_set_si(out, (int64_t)number->tail);
        return;
    }
    size_t bytes = number->length - TR_BIG_HEADER_BYTES;
    mp_size_t count = (mp_size_t)(bytes / 8);
    mpz_init(out);
    memcpy(mpz_limbs_write(out, count), number->pointer + TR_BIG_HEADER_BYTES, bytes);
    mpz_limbs_finish(out, count * tr_big_sign(number));
}

tr_str tr_big_close(mpz_t unscaled, int32_t scale, tr_big_room *room)
{
    tr_str number = TR_BIG_NONE;
    size_t estimate = mpz_sizeinbase(unscaled, 10);
    if (estimate <= TR_BIG_MOST_DIGITS ||
        (estimate == TR_BIG_MOST_DIGITS + 1 && tr_mpz_precision(unscaled) == TR_BIG_MOST_DIGITS)) {
        number = tr_big_of_words(mpz_sgn(unscaled) < 0, mpz_limbs_read(unscaled),
                                 mpz_size(unscaled), scale, room);
    }
    mpz_clear(unscaled);
    return number;
}

int32_t tr_mpz_precision(const mpz_t value)
{
    /* GMP's count may be one too high. */
    size_t count = mpz_sizeinbase(value, 10);
    mpz_t least;
    mpz_init(least);
    mpz_ui_pow_ui(least, 10, count - 1);
    count -= count > 1 && mpz_cmpabs(value, least) < 0;
    mpz_clear(least);
    return (int32_t)count;
}
