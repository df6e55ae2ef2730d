/* Plain numbers of up to 16 characters are read 8 digits at a time, without a branch on their
 * length. Everything else takes the general path, which holds all of Pig's rules. */
#include "data/number_parse.h"

#include <math.h>
#include <stdlib.h>

#include "base/charconv.h"

static const uint64_t powers_of_ten[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000,
};

/* The first `length` (1 to 8) characters as digit values, with zeros in front. */
TR_INLINE uint64_t load_digits(const char *text, uint32_t length)
{
    return (tr_load_word(text) ^ tr_repeat_byte('0')) << (64 - 8 * length);
}

TR_INLINE bool are_digits(uint64_t digits)
{
    return (((digits + tr_repeat_byte(0x80 - 10)) | digits) & tr_repeat_byte(0x80)) == 0;
}

/* Joins neighbours into pairs, then fours, then all eight. */
TR_INLINE uint64_t value_of_digits(uint64_t digits)
{
    uint64_t pairs = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    return fours * (1 + (10000ULL << 32)) >> 32;
}

TR_INLINE bool read_plain_integer(const char *text, uint32_t length, int64_t *out)
{
    bool is_negative = *text == '-';
    text += is_negative;
    length -= is_negative;
    uint64_t value;
    if (length - 1 < 8) {
        uint64_t digits = load_digits(text, length);
        if (!are_digits(digits))
            return false;
        value = value_of_digits(digits);
    } else if (length - 1 < 16) {
        uint64_t high = load_digits(text, length - 8);
        uint64_t low = load_digits(text + length - 8, 8);
        if (!are_digits(high) || !are_digits(low))
            return false;
        value = value_of_digits(high) * powers_of_ten[8] + value_of_digits(low);
    } else {
        return false;
    }
    *out = is_negative ? -(int64_t)value : (int64_t)value;
    return true;
}

/* Both sides of the division are exact, so its one rounding gives the nearest double. With only
 * 8 digits that is never so near the middle of two floats that rounding again could go wrong. */
TR_INLINE bool read_short_decimal(const char *text, uint32_t length, double *out)
{
    uint64_t digits = load_digits(text, length);
    uint64_t points = tr_match_byte(digits, '.' ^ '0');
    uint32_t fraction_length = 0;
    if (points) {
        uint64_t point = (points & -points) >> 7;
        digits = (digits & -(point << 8)) | ((digits & (point - 1)) << 8);
        fraction_length = (uint32_t)__builtin_clzll(point) / 8;
    }
    *out =
        (double)(int64_t)value_of_digits(digits) / (double)(int64_t)powers_of_ten[fraction_length];
    return are_digits(digits) && length > (points != 0);
}

/* Up to 7 digits, a point, and up to 8 more. */
TR_INLINE bool read_long_decimal(const char *text, uint32_t length, double *out)
{
    uint64_t points = tr_match_byte(tr_load_word(text), '.');
    uint32_t whole_length = points ? (uint32_t)__builtin_ctzll(points) / 8 : 0;
    uint32_t fraction_length = length - whole_length - 1;
    if (whole_length == 0 || fraction_length - 1 >= 8)
        return false;
    uint64_t whole = load_digits(text, whole_length);
    uint64_t fraction = load_digits(text + whole_length + 1, fraction_length);
    uint64_t scale = powers_of_ten[fraction_length];
    uint64_t scaled = value_of_digits(whole) * scale + value_of_digits(fraction);
    *out = (double)(int64_t)scaled / (double)(int64_t)scale;
    return are_digits(whole) && are_digits(fraction);
}

TR_INLINE bool read_plain_decimal(tr_kind kind, const char *text, uint32_t length, double *out)
{
    bool is_negative = *text == '-';
    text += is_negative;
    length -= is_negative;
    double value;
    if (length - 1 < 8) {
        if (!read_short_decimal(text, length, &value))
            return false;
    } else if (kind == TR_FLOAT || length - 1 >= 16 || !read_long_decimal(text, length, &value)) {
        return false;
    }
    *out = is_negative ? -value : value;
    return true;
}

typedef struct numeral {
    const char *start;
    const char *end;
    bool is_negative;
} numeral;

/* Drops the blanks around the text, as Java's trim does, and the sign. */
static numeral read_sign(const char *text, size_t length)
{
    numeral number = {text, text + length, false};
    while (number.start < number.end && (unsigned char)*number.start <= ' ')
        number.start++;
    while (number.start < number.end && (unsigned char)number.end[-1] <= ' ')
        number.end--;
    if (number.start < number.end && (*number.start == '-' || *number.start == '+'))
        number.is_negative = *number.start++ == '-';
    return number;
}

static bool is_spelled(numeral number, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(number.end - number.start) == length && memcmp(number.start, word, length) == 0;
}

static void drop_suffix(numeral *number, const char *letters)
{
    if (number->start < number->end && number->end[-1] && strchr(letters, number->end[-1]))
        number->end--;
}

/* Hexadecimal numbers and those beyond the range, which only the C library rounds. */
static tr_status read_rare_real(tr_task *task, numeral number, bool is_float, double *value,
                                bool *is_valid)
{
    size_t length = (size_t)(number.end - number.start);
    char *copy = memcpy(TR_SCRATCH(task, char, length + 1), number.start, length);
    copy[length] = '\0';
    bool lacks_exponent = strpbrk(copy, "xX") && !strpbrk(copy, "pP");
    char *end;
    *value = is_float ? strtof(copy, &end) : strtod(copy, &end);
    *is_valid = end == copy + length && !lacks_exponent;
    return TR_OK;
}

static tr_status read_real(tr_task *task, numeral number, bool is_float, double *value,
                           bool *is_valid)
{
    *is_valid = true;
    *value = 0;
    if (is_spelled(number, "NaN")) {
        *value = NAN;
    } else if (is_spelled(number, "Infinity")) {
        *value = INFINITY;
    } else {
        drop_suffix(&number, "fFdD");
        size_t length = (size_t)(number.end - number.start);
        if (length == 0 || !(tr_is_digit(*number.start) || *number.start == '.'))
            *is_valid = false;
        else if (!tr_charconv_parse(number.start, length, is_float, value))
            TR_TRY(read_rare_real(task, number, is_float, value, is_valid));
    }
    if (number.is_negative)
        *value = -*value;
    return TR_OK;
}

/* Reads digits with an optional fraction, which is dropped. Pig goes through a double here, and
 * garbles large longs. */
static bool read_exact_integer(numeral number, __int128 *out)
{
    const __int128 far_beyond_long = (__int128)1 << 100;
    const char *next = number.start;
    __int128 value = 0;
    for (; next < number.end && tr_is_digit(*next); next++)
        value = value < far_beyond_long ? value * 10 + (*next - '0') : value;
    if (next == number.start)
        return false;
    if (next < number.end && *next == '.') {
        /* Pig's double rounds a long run of nines up; that sound result stays. */
        if (value < (__int128)1 << 53)
            return false;
        for (next++; next < number.end && tr_is_digit(*next);)
            next++;
    }
    *out = number.is_negative ? -value : value;
    return next == number.end;
}

static tr_status set_null(tr_task *task, tr_warning_kind warning, const tr_slices *text,
                          uint32_t row, tr_vec *numbers)
{
    tr_task_warn(task, warning, text->starts[row], text->lengths[row]);
    return tr_vec_set_null(task, numbers, row);
}

/* Bytes out of range become null (Utf8StorageConverter). A chararray does so only if it is more
 * than one above the range, and is otherwise clamped (CastUtils). */
static tr_status set_integer(tr_task *task, __int128 value, const tr_slices *text, uint32_t row,
                             tr_vec *numbers)
{
    bool is_int = numbers->type->kind == TR_INT;
    __int128 most = is_int ? INT32_MAX : INT64_MAX;
    __int128 least = -most - 1;
    if (value < least || value > most) {
        if (!text->is_chararray || value > most + 1)
            return set_null(task, TR_WARN_OUT_OF_RANGE, text, row, numbers);
        tr_task_warn(task, TR_WARN_OUT_OF_RANGE, text->starts[row], text->lengths[row]);
        value = value < 0 ? least : most;
    }
    if (is_int)
        numbers->ints[row] = (int32_t)value;
    else
        numbers->longs[row] = (int64_t)value;
    return TR_OK;
}

static TR_NOINLINE tr_status parse_any_number(tr_task *task, const tr_slices *text, uint32_t row,
                                              tr_vec *numbers)
{
    if (text->lengths[row] == 0)
        return tr_vec_set_null(task, numbers, row);
    tr_kind kind = numbers->type->kind;
    numeral number = read_sign(text->starts[row], text->lengths[row]);
    if (kind == TR_LONG && !text->is_chararray)
        drop_suffix(&number, "lL");
    __int128 exact;
    if ((kind == TR_INT || kind == TR_LONG) && read_exact_integer(number, &exact))
        return set_integer(task, exact, text, row, numbers);

    double value;
    bool is_valid;
    TR_TRY(read_real(task, number, kind == TR_FLOAT, &value, &is_valid));
    /* Utf8StorageConverter finds NaN too large for an integer; CastUtils makes it 0. */
    bool is_integer = kind == TR_INT || kind == TR_LONG;
    if (!is_valid || (is_integer && isnan(value) && !text->is_chararray))
        return set_null(task, TR_WARN_NOT_A_NUMBER, text, row, numbers);
    if (is_integer) {
        exact = isnan(value) ? 0 : (__int128)fmax(-0x1p100, fmin(value, 0x1p100));
        return set_integer(task, exact, text, row, numbers);
    }
    if (kind == TR_FLOAT)
        numbers->floats[row] = (float)value;
    else
        numbers->doubles[row] = value;
    return TR_OK;
}

TR_INLINE bool parse_plain_number(tr_kind kind, const char *text, uint32_t length, uint32_t row,
                                  void *values)
{
    int64_t integer;
    double real;
    if (kind == TR_INT && read_plain_integer(text, length, &integer) && integer == (int32_t)integer)
        ((int32_t *)values)[row] = (int32_t)integer;
    else if (kind == TR_LONG && read_plain_integer(text, length, &integer))
        ((int64_t *)values)[row] = integer;
    else if (kind == TR_FLOAT && read_plain_decimal(kind, text, length, &real))
        ((float *)values)[row] = (float)real;
    else if (kind == TR_DOUBLE && read_plain_decimal(kind, text, length, &real))
        ((double *)values)[row] = real;
    else
        return false;
    return true;
}

TR_INLINE tr_status parse_rows(tr_task *task, tr_kind kind, const tr_slices *text, tr_vec *numbers)
{
    const char *const *starts = text->starts;
    const uint32_t *lengths = text->lengths;
    void *values = numbers->data;
    for (uint32_t row = 0, count = text->count; row < count; row++) {
        if (TR_UNLIKELY(!parse_plain_number(kind, starts[row], lengths[row], row, values)))
            TR_TRY(parse_any_number(task, text, row, numbers));
    }
    return TR_OK;
}

TR_KERNEL tr_status parse_numbers(tr_task *task, const tr_slices *text, tr_vec *numbers)
{
    switch (numbers->type->kind) {
    case TR_INT:
        return parse_rows(task, TR_INT, text, numbers);
    case TR_LONG:
        return parse_rows(task, TR_LONG, text, numbers);
    case TR_FLOAT:
        return parse_rows(task, TR_FLOAT, text, numbers);
    default:
        return parse_rows(task, TR_DOUBLE, text, numbers);
    }
}

tr_status tr_parse_numbers(tr_task *task, const tr_slices *text, tr_vec *numbers)
{
    return parse_numbers(task, text, numbers);
}
