/* FixedWidthStorer. A value stands at the right of its range. One that is too wide is rounded if
 * it is a float or double, and else left out, either way with a warning. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "data/number_print.h"
#include "format/fixed_width.h"
#include "format/piggybank_text.h"
#include "func/text.h"

/* Only text of at most TR_NUMBER_BYTES can be too wide, so a longer rounding is of no use. */
enum { ROUNDING_BYTES = 2 * TR_NUMBER_BYTES };

/* Java rounds a decimal half up, where C rounds the nearest binary number. */
static int print_rounded(double value, int decimals, char *out)
{
    int length = snprintf(out, ROUNDING_BYTES, "%.*f", decimals + 1, value);
    if (length < ROUNDING_BYTES && out[length - 1] == '5' && strtod(out, NULL) == value)
        value = nextafter(value, copysign(INFINITY, value));
    return snprintf(out, ROUNDING_BYTES, "%.*f", decimals, value);
}

/* The length of the rounding with the most decimals that fits, or 0. */
static size_t round_to_fit(const tr_vec *values, uint32_t row, int width, char *out)
{
    tr_kind kind = values->type->kind;
    if (kind != TR_FLOAT && kind != TR_DOUBLE)
        return 0;
    double value = kind == TR_FLOAT ? (double)values->floats[row] : values->doubles[row];
    if (!isfinite(value))
        return 0;
    for (int decimals = width > 2 ? width - 2 : 0; decimals >= 0; decimals--) {
        int length = print_rounded(value, decimals, out);
        if (length <= width)
            return (size_t)length;
    }
    return 0;
}

static tr_status append_after_spaces(tr_buffer *out, size_t spaces, const char *text, size_t length)
{
    TR_TRY(tr_buffer_reserve(out, spaces + length));
    memset(out->bytes + out->length, ' ', spaces);
    memcpy(out->bytes + out->length + spaces, text, length);
    out->length += spaces + length;
    return TR_OK;
}

/* `gap` is the room between this range and the one before. */
static tr_status write_field(tr_task *task, const tr_vec *values, const tr_vec *texts, uint32_t row,
                             size_t gap, tr_place_range range, tr_buffer *out)
{
    const char *text = tr_str_bytes(&texts->strs[row]);
    size_t length = texts->strs[row].length;
    size_t units = texts->is_ascii ? length : tr_utf8_count_units(text, length);
    size_t width = range.end == TR_OPEN_END ? units : range.end - range.start;
    if (TR_LIKELY(units <= width))
        return append_after_spaces(out, gap + width - units, text, length);
    char rounded[ROUNDING_BYTES];
    size_t rounded_length = round_to_fit(values, row, (int)width, rounded);
    tr_task_warn(task, TR_WARN_TOO_WIDE, text, length);
    return append_after_spaces(out, gap + width - rounded_length, rounded, rounded_length);
}

tr_status tr_fixed_width_write(tr_task *task, const void *settings, const tr_vec *rows,
                               tr_buffer *out)
{
    const tr_place_range *ranges = ((const tr_fixed_layout *)settings)->ranges.items;
    uint32_t count = rows->type->field_count;
    const tr_vec **texts = TR_SCRATCH(task, const tr_vec *, count);
    for (uint32_t i = 0; i < count; i++) {
        const tr_vec *values = rows->children[i];
        if (values->type->kind == TR_DATETIME)
            TR_TRY(tr_fixed_width_in_utc(task, values, &values));
        TR_TRY(tr_print_as_java(task, values, &texts[i]));
    }
    for (uint32_t row = 0; row < rows->count; row++) {
        for (uint32_t i = 0; i < count; i++) {
            size_t gap = ranges[i].start - tr_min(ranges[i].start, i ? ranges[i - 1].end : 0);
            TR_TRY(write_field(task, rows->children[i], texts[i], row, gap, ranges[i], out));
        }
        TR_TRY(tr_buffer_append(out, "\n", 1));
    }
    return TR_OK;
}
