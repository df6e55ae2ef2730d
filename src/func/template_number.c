#include "func/template_number.h"

#include <math.h>

#include "data/number_print.h"

enum { DEFAULT_PRECISION = 6, LEAST_PLAIN_EXPONENT = -4, GROUP_DIGITS = 3 };

tr_status tr_format_pad(tr_builder *builder, size_t offset, size_t count, char filler)
{
    TR_TRY(tr_builder_reserve(builder, count));
    memmove(builder->bytes + offset + count, builder->bytes + offset, builder->length - offset);
    memset(builder->bytes + offset, filler, count);
    builder->length += count;
    return TR_OK;
}

/* The number starts at `start`, and its digits at `digits_start`. */
static tr_status add_zeros(tr_builder *builder, const tr_piece *piece, size_t start,
                           size_t digits_start)
{
    size_t length = builder->length - start;
    if (!(piece->flags & TR_FLAG_ZEROS) || length >= piece->width)
        return TR_OK;
    return tr_format_pad(builder, digits_start, piece->width - length, '0');
}

static tr_status open_sign(tr_builder *builder, const tr_piece *piece, bool is_negative)
{
    if (is_negative)
        return tr_builder_add_literal(builder, piece->flags & TR_FLAG_PARENTHESES ? "(" : "-");
    if (piece->flags & (TR_FLAG_PLUS | TR_FLAG_SPACE))
        return tr_builder_add_literal(builder, piece->flags & TR_FLAG_PLUS ? "+" : " ");
    return TR_OK;
}

static tr_status close_sign(tr_builder *builder, const tr_piece *piece, bool is_negative)
{
    bool is_open = is_negative && piece->flags & TR_FLAG_PARENTHESES;
    return is_open ? tr_builder_add_literal(builder, ")") : TR_OK;
}

/* Writes the digits with the point after the first `point` of them. */
static tr_status add_digits(tr_builder *builder, const tr_piece *piece, const tr_numeral *number,
                            int64_t point, int64_t places)
{
    int64_t first = point > 0 ? 0 : point - 1;
    TR_TRY(tr_builder_reserve(builder, (size_t)(2 * (point - first) + places)));
    char *at = builder->bytes + builder->length;
    for (int64_t i = first; i < point; i++) {
        if (piece->flags & TR_FLAG_GROUPS && i > first && (point - i) % GROUP_DIGITS == 0)
            *at++ = ',';
        *at++ = tr_numeral_digit(number, i);
    }
    if (places > 0 || piece->flags & TR_FLAG_ALTERNATE)
        *at++ = '.';
    for (int64_t i = point; i < point + places; i++)
        *at++ = tr_numeral_digit(number, i);
    builder->length = (size_t)(at - builder->bytes);
    return TR_OK;
}

static tr_status add_scientific(tr_builder *builder, const tr_piece *piece,
                                const tr_numeral *number, int64_t places)
{
    TR_TRY(add_digits(builder, piece, number, 1, places));
    TR_TRY(tr_builder_add_literal(builder, piece->is_upper ? "E" : "e"));
    static const tr_piece exponent = {
        .conversion = 'd', .flags = TR_FLAG_PLUS | TR_FLAG_ZEROS, .width = 3};
    return tr_format_integer(builder, &exponent, number->point - 1, 64);
}

static tr_status add_magnitude(tr_builder *builder, const tr_piece *piece, tr_numeral *number)
{
    int64_t precision = piece->precision < 0 ? DEFAULT_PRECISION : piece->precision;
    switch (piece->conversion) {
    case 'd':
        return add_digits(builder, piece, number, number->point, 0);
    case 'f':
        tr_numeral_round(number, number->point + precision, TR_ROUND_HALF_UP);
        return add_digits(builder, piece, number, number->point, precision);
    case 'e':
        tr_numeral_round(number, precision + 1, TR_ROUND_HALF_UP);
        return add_scientific(builder, piece, number, precision);
    default:
        precision += precision == 0;
        tr_numeral_round(number, precision, TR_ROUND_HALF_UP);
        if (number->point <= LEAST_PLAIN_EXPONENT || number->point > precision)
            return add_scientific(builder, piece, number, precision - 1);
        return add_digits(builder, piece, number, number->point, precision - number->point);
    }
}

tr_status tr_format_numeral(tr_builder *builder, const tr_piece *piece, tr_numeral *number)
{
    size_t start = builder->length;
    TR_TRY(open_sign(builder, piece, number->is_negative));
    size_t digits_start = builder->length;
    TR_TRY(add_magnitude(builder, piece, number));
    TR_TRY(close_sign(builder, piece, number->is_negative));
    return add_zeros(builder, piece, start, digits_start);
}

tr_status tr_format_double(tr_builder *builder, const tr_piece *piece, double value)
{
    if (isnan(value))
        return tr_builder_add_literal(builder, piece->is_upper ? "NAN" : "NaN");
    if (isinf(value)) {
        TR_TRY(open_sign(builder, piece, value < 0));
        TR_TRY(tr_builder_add_literal(builder, piece->is_upper ? "INFINITY" : "Infinity"));
        return close_sign(builder, piece, value < 0);
    }
    char space[TR_SCIENTIFIC_BYTES];
    tr_numeral number = tr_numeral_of_double(value, space);
    return tr_format_numeral(builder, piece, &number);
}

static tr_status add_bits(tr_builder *builder, const tr_piece *piece, uint64_t bits)
{
    bool is_octal = piece->conversion == 'o';
    size_t start = builder->length;
    const char *hex_prefix = piece->is_upper ? "0X" : "0x";
    if (piece->flags & TR_FLAG_ALTERNATE)
        TR_TRY(tr_builder_add_literal(builder, is_octal ? "0" : hex_prefix));
    size_t digits_start = builder->length;

    const char *digits = piece->is_upper ? "0123456789ABCDEF" : "0123456789abcdef";
    size_t step = is_octal ? 3 : 4;
    size_t count = (size_t)(63 - __builtin_clzll(bits | 1)) / step + 1;
    TR_TRY(tr_builder_reserve(builder, count));
    while (count-- > 0)
        builder->bytes[builder->length++] = digits[bits >> (count * step) & ((1U << step) - 1)];
    return add_zeros(builder, piece, start, digits_start);
}

tr_status tr_format_integer(tr_builder *builder, const tr_piece *piece, int64_t value,
                            uint32_t bit_count)
{
    if (piece->conversion != 'd')
        return add_bits(builder, piece, (uint64_t)value & UINT64_MAX >> (64 - bit_count));
    char text[2 * TR_NUMBER_BYTES];
    size_t length = (size_t)(tr_print_number(TR_LONG, &value, 0, text) - text);
    if ((piece->flags & ~(uint32_t)TR_FLAG_LEFT) == 0)
        return tr_builder_add(builder, text, length);
    tr_numeral number = tr_numeral_read(text, length, text);
    return tr_format_numeral(builder, piece, &number);
}
