/* Doubles in a block: as whole numbers if all are short decimals, such as prices, else as bits. */
#include "data/encoding_parts.h"

enum { MOST_DECIMALS = 6, AS_BITS = MOST_DECIMALS + 1, SAMPLED_VALUES = 8, MOST_ATTEMPTS = 2 };

static const double powers_of_ten[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

/* Near this number, doubles are 1 apart. Adding it rounds and converts in a way that vectorises. */
#define PIVOT 0x1.8p52

TR_INLINE uint64_t bits_of(double value)
{
    return tr_load_word(&value);
}

TR_INLINE double unscale(uint64_t whole, double power)
{
    double shifted;
    tr_store_word(whole + bits_of(PIVOT), &shifted);
    return (shifted - PIVOT) / power;
}

/* Whether every value comes back with the same bits. */
TR_INLINE bool scale(const double *restrict values, size_t count, double power,
                     uint64_t *restrict wholes)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        wholes[i] = bits_of(values[i] * power + PIVOT) - bits_of(PIVOT);
        differences |= bits_of(unscale(wholes[i], power)) ^ bits_of(values[i]);
    }
    return differences == 0;
}

/* The number of decimals by which `wholes` are scaled, or AS_BITS. */
TR_KERNEL unsigned find_decimals(const double *values, size_t count, uint64_t *wholes)
{
    unsigned attempts = 0;
    for (unsigned decimals = 0; decimals <= MOST_DECIMALS && attempts < MOST_ATTEMPTS; decimals++) {
        if (!scale(values, tr_min(count, SAMPLED_VALUES), powers_of_ten[decimals], wholes))
            continue;
        if (scale(values, count, powers_of_ten[decimals], wholes))
            return decimals;
        attempts++;
    }
    return AS_BITS;
}

TR_KERNEL void unscale_in_place(size_t count, double power, double *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = unscale(tr_load_word(&values[i]), power);
}

tr_status tr_encode_doubles(tr_block_writer *writer, const tr_vec *doubles)
{
    uint64_t *wholes = TR_SCRATCH(writer->task, uint64_t, doubles->count);
    unsigned decimals = find_decimals(doubles->doubles, doubles->count, wholes);
    TR_TRY(tr_put_varint(writer, decimals));
    const void *words = decimals == AS_BITS ? doubles->data : wholes;
    return tr_encode_integers(writer, sizeof(double), words, doubles->count);
}

tr_status tr_decode_doubles(tr_block_reader *reader, tr_vec *doubles)
{
    uint64_t decimals;
    TR_TRY(tr_get_varint(reader, AS_BITS, &decimals));
    TR_TRY(tr_decode_integers(reader, sizeof(double), doubles->count, doubles->data));
    if (decimals != AS_BITS)
        unscale_in_place(doubles->count, powers_of_ten[decimals], doubles->doubles);
    return TR_OK;
}
