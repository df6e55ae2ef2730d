/* Plain numbers of up to 16 characters are read by arithmetic on words, with no branch, so that the
 * compiler can do several rows in one instruction. Everything else then takes the general path,
 * which holds all of Pig's rules. */
#include "data/number_parse.h"

#include <math.h>
#include <stdlib.h>

#include "base/charconv.h"

enum { STEP_ROWS = 256 };

/* A number's characters, less '0', at the end of 16 bytes with zeros in front. */
typedef struct digits {
    uint64_t high;
    uint64_t low;
} digits;

TR_INLINE uint64_t mask_if(bool condition)
{
    return -(uint64_t)condition;
}

/* Nonzero if any byte is not a digit. */
TR_INLINE uint64_t non_digits(uint64_t word)
{
    return ((word + tr_repeat_byte(0x80 - 10)) | word) & tr_repeat_byte(0x80);
}

/* Joins neighbours into pairs, then fours, then all eight. */
TR_INLINE uint64_t value_of_digits(uint64_t word)
{
    uint64_t pairs = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
    return (fours & UINT32_MAX) * 10000 + (fours >> 32);
}

/* Closes the gap at `point`, the lowest bit of a byte or 0, by moving the bytes before it up. */
TR_INLINE uint64_t drop_point(uint64_t word, uint64_t point)
{
    uint64_t before = (point - 1) & mask_if(point != 0);
    uint64_t after = ~(before | (point * 0xff));
    return (word & after) | (word & before) << 8;
}

TR_INLINE uint64_t find_point(uint64_t word)
{
    uint64_t points = tr_match_byte(word, '.' ^ '0');
    return (points & -points) >> 7;
}

TR_INLINE double real_of_bits(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

TR_INLINE uint64_t bits_of_real(double real)
{
    return tr_load_word(&real);
}

TR_INLINE double factor_if(uint64_t test, double factor)
{
    uint64_t one = bits_of_real(1);
    return real_of_bits(one ^ ((one ^ bits_of_real(factor)) & mask_if(test != 0)));
}

/* Both sides of the division are exact, so its one rounding gives the nearest double. With only
 * 8 digits that is never so near the middle of two floats that rounding again could go wrong. */
TR_INLINE double decimal_value(uint64_t value, uint64_t point, uint64_t high_point)
{
    double scale = factor_if(point & 0x0001000100010001, 1e1) *
                   factor_if(point & 0x0000010100000101, 1e2) *
                   factor_if(point & 0x0000000001010101, 1e4) * factor_if(high_point, 1e8);
    /* A conversion that vector units without AVX-512 can do too. */
    double exact = real_of_bits(value | bits_of_real(0x1p52)) - 0x1p52;
    return exact / scale;
}

/* Reads an optional minus, digits and, for a real, an optional point. `first` and `last` are the
 * text's first and last 8 bytes; only a wide number has more than 8. Empty text gives 0. Nonzero if
 * that fails. */
TR_INLINE uint64_t read_plain(tr_kind kind, bool is_wide, uint64_t first, uint64_t last,
                              uint64_t length, size_t row, void *values)
{
    uint64_t is_present = mask_if(length != 0);
    first = (first & is_present) | (tr_repeat_byte('0') & ~is_present);
    uint64_t is_negative = mask_if((first & 0xff) == '-');
    first = ((first ^ tr_repeat_byte('0')) & ~(is_negative & 0xff)) << (-8 * length & 63);
    uint64_t is_long = is_wide ? mask_if(length > 8) : 0;
    digits number = {first & is_long,
                     (first & ~is_long) | ((last ^ tr_repeat_byte('0')) & is_long)};

    bool is_real = kind == TR_FLOAT || kind == TR_DOUBLE;
    uint64_t low_point = is_real ? find_point(number.low) : 0;
    uint64_t high_point = is_real ? find_point(number.high) : 0;
    uint64_t has_low_point = mask_if(low_point != 0);
    number.low = drop_point(number.low, low_point) | (number.high >> 56 & has_low_point);
    number.high =
        (number.high << 8 & has_low_point) | (drop_point(number.high, high_point) & ~has_low_point);

    uint64_t value = value_of_digits(number.high) * 100000000 + value_of_digits(number.low);
    uint64_t digit_count = length + is_negative + mask_if((low_point | high_point) != 0);
    uint64_t faults = non_digits(number.high) | non_digits(number.low) |
                      mask_if(length > (is_wide ? 16 : 8)) |
                      (mask_if(digit_count - 1 >= (is_real ? 15 : 16)) & is_present);
    if (is_real) {
        double real = decimal_value(value, low_point | high_point, high_point);
        real = real_of_bits(bits_of_real(real) | is_negative << 63);
        if (kind == TR_FLOAT)
            ((float *)values)[row] = (float)real;
        else
            ((double *)values)[row] = real;
        return faults;
    }
    if (kind == TR_INT)
        ((uint32_t *)values)[row] = (uint32_t)((value ^ is_negative) - is_negative);
    else
        ((uint64_t *)values)[row] = (value ^ is_negative) - is_negative;
    return faults | (kind == TR_INT ? value >> 31 : 0);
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

/* Returns whether any row has faults. */
TR_INLINE bool read_plain_rows(tr_kind kind, bool is_wide, const char *const *starts,
                               const uint32_t *lengths, size_t count, void *restrict values,
                               uint64_t *restrict faults)
{
    uint64_t firsts[STEP_ROWS];
    uint64_t lasts[STEP_ROWS];
    for (size_t i = 0; i < count; i++) {
        firsts[i] = tr_load_word(starts[i]);
        if (is_wide)
            lasts[i] = tr_load_word(starts[i] + tr_max(lengths[i], 8) - 8);
    }
    uint64_t any_faults = 0;
    for (size_t i = 0; i < count; i++) {
        faults[i] =
            read_plain(kind, is_wide, firsts[i], is_wide ? lasts[i] : 0, lengths[i], i, values);
        any_faults |= faults[i];
    }
    return any_faults != 0;
}

TR_INLINE tr_status parse_rows(tr_task *task, tr_kind kind, const tr_slices *text, tr_vec *numbers)
{
    for (size_t first = 0; first < text->count; first += STEP_ROWS) {
        size_t count = tr_min(STEP_ROWS, text->count - first);
        const char *const *starts = text->starts + first;
        const uint32_t *lengths = text->lengths + first;
        void *values = (char *)numbers->data + first * tr_kind_bytes(kind);
        uint32_t longest = 0;
        for (size_t i = 0; i < count; i++)
            longest = lengths[i] > longest ? lengths[i] : longest;
        uint64_t faults[STEP_ROWS];
        bool has_faults =
            longest > 8 && kind != TR_FLOAT
                ? read_plain_rows(kind, true, starts, lengths, count, values, faults)
                : read_plain_rows(kind, false, starts, lengths, count, values, faults);
        for (size_t i = 0; has_faults && i < count; i++) {
            if (faults[i])
                TR_TRY(parse_any_number(task, text, (uint32_t)(first + i), numbers));
        }
    }
    return TR_OK;
}

TR_KERNEL tr_status parse_numbers(tr_task *task, const tr_slices *text, tr_vec *numbers)
{
    const uint32_t *lengths = text->lengths;
    uint8_t *is_empty = TR_SCRATCH(task, uint8_t, text->count);
    for (size_t row = 0, count = text->count; row < count; row++)
        is_empty[row] = lengths[row] == 0;
    numbers->nulls = memchr(is_empty, 1, text->count) ? is_empty : NULL;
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
