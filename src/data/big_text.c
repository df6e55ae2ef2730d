#include "data/big_text.h"

#include <limits.h>

#include "data/number_print.h"

enum { LONG_DIGITS = 18, INT128_DIGITS = 38, LEAST_PLAIN_EXPONENT = -6 };

/* Far beyond the limit of scales, and far from overflow. */
#define HIGHEST_EXPONENT ((int64_t)1 << 40)

/* A number spelled out: its digits, without leading zeros unless it is zero. */
typedef struct spelling {
    bool is_negative;
    int64_t scale;
    size_t count; /* digits beyond the limit are counted, but not held */
    char digits[TR_BIG_TEXT_BYTES];
} spelling;

static tr_str number_of(spelling *spelled, tr_big_room *room)
{
    int32_t scale = (int32_t)spelled->scale;
    if (spelled->count <= INT128_DIGITS) {
        tr_int128 value = 0;
        for (size_t i = 0; i < spelled->count; i++)
            value = value * 10 + (spelled->digits[i] - '0');
        return tr_big_of_int128(spelled->is_negative ? -value : value, scale, room);
    }
    spelled->digits[spelled->count] = '\0';
    mpz_t value;
    mpz_init_set_str(value, spelled->digits, 10);
    if (spelled->is_negative)
        mpz_neg(value, value);
    return tr_big_close(value, scale, room);
}

static char *put_long(int64_t value, char *out)
{
    return tr_print_number(TR_LONG, &value, 0, out);
}

static char *put_magnitude(tr_uint128 value, char *out)
{
    if (TR_LIKELY(value <= INT64_MAX))
        return put_long((int64_t)value, out);
    const uint64_t unit = (uint64_t)1e18;
    out = put_magnitude(value / unit, out);
    uint64_t rest = (uint64_t)(value % unit);
    for (size_t i = LONG_DIGITS; i-- > 0; rest /= 10)
        out[i] = (char)('0' + rest % 10);
    return out + LONG_DIGITS;
}

static void spell(const tr_str *number, spelling *out)
{
    out->is_negative = tr_big_sign(number) < 0;
    out->scale = tr_big_scale(number);
    tr_int128 narrow;
    if (tr_big_to_int128(number, &narrow)) {
        out->count =
            (size_t)(put_magnitude(tr_int128_magnitude(narrow), out->digits) - out->digits);
        return;
    }
    mpz_t wide;
    tr_big_open(number, wide);
    mpz_abs(wide, wide);
    out->count = strlen(mpz_get_str(out->digits, 10, wide));
    mpz_clear(wide);
}

/* Most numbers: an optional minus and a few digits, perhaps with a point among them. */
TR_INLINE bool parse_short(tr_kind kind, const char *text, size_t length, tr_str *out)
{
    if (length == 0 || length > LONG_DIGITS)
        return false;
    const char *end = text + length;
    const char *point = NULL;
    bool is_negative = *text == '-';
    int64_t value = 0;
    for (const char *at = text + is_negative; at < end; at++) {
        if (tr_is_digit(*at))
            value = value * 10 + (*at - '0');
        else if (*at == '.' && !point && kind == TR_BIGDECIMAL)
            point = at;
        else
            return false;
    }
    *out = tr_big_of_long(is_negative ? -value : value, point ? (int32_t)(end - point - 1) : 0);
    return tr_is_digit(end[-1]);
}

/* Passes a sign if there is one, and says whether it is a minus. */
static bool read_sign(const char **at, const char *end)
{
    if (*at == end || (**at != '-' && **at != '+'))
        return false;
    return *(*at)++ == '-';
}

/* Returns how many digits it passed. */
static size_t read_digits(const char **at, const char *end, spelling *out)
{
    const char *start = *at;
    for (; *at < end && tr_is_digit(**at); ++*at) {
        out->digits[tr_min(out->count, TR_BIG_MOST_DIGITS)] = **at;
        out->count += out->count > 0 || **at != '0';
    }
    return (size_t)(*at - start);
}

static bool read_exponent(const char *at, const char *end, spelling *out)
{
    bool is_negative = read_sign(&at, end);
    const char *start = at;
    int64_t exponent = 0;
    for (; at < end && tr_is_digit(*at); at++)
        exponent = exponent < HIGHEST_EXPONENT ? exponent * 10 + (*at - '0') : exponent;
    out->scale += is_negative ? exponent : -exponent;
    return at == end && at > start;
}

static TR_NOINLINE bool parse_any(tr_kind kind, const char *at, const char *end, tr_big_room *room,
                                  tr_str *out)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    while (at < end && (unsigned char)end[-1] <= ' ')
        end--;
    spelling spelled;
    spelled.count = 0;
    spelled.scale = 0;
    spelled.is_negative = read_sign(&at, end);
    size_t whole_digits = read_digits(&at, end, &spelled);
    if (kind == TR_BIGDECIMAL && at < end && *at == '.') {
        at++;
        spelled.scale = (int64_t)read_digits(&at, end, &spelled);
    }
    if (whole_digits == 0 && spelled.scale == 0)
        return false;
    bool has_exponent = kind == TR_BIGDECIMAL && at < end && (*at == 'e' || *at == 'E');
    if (has_exponent ? !read_exponent(at + 1, end, &spelled) : at < end)
        return false;
    bool fits = spelled.count <= TR_BIG_MOST_DIGITS && tr_big_scale_fits(spelled.scale);
    *out = fits ? number_of(&spelled, room) : TR_BIG_NONE;
    return true;
}

bool tr_big_parse(tr_kind kind, const char *text, size_t length, tr_big_room *room, tr_str *out)
{
    return parse_short(kind, text, length, out) || parse_any(kind, text, text + length, room, out);
}

static char *put_text(const char *text, size_t length, char *out)
{
    tr_copy_padded(text, length, out);
    return out + length;
}

/* The digits, with a point after the first `whole` unless that is all of them. */
static char *put_with_point(const spelling *spelled, size_t whole, char *out)
{
    out = put_text(spelled->digits, whole, out);
    if (whole == spelled->count)
        return out;
    *out++ = '.';
    return put_text(spelled->digits + whole, spelled->count - whole, out);
}

char *tr_big_print(const tr_str *number, char *out)
{
    spelling spelled;
    spell(number, &spelled);
    *out = '-';
    out += spelled.is_negative;
    int64_t exponent = (int64_t)spelled.count - 1 - spelled.scale;
    if (spelled.scale < 0 || exponent < LEAST_PLAIN_EXPONENT) {
        out = put_with_point(&spelled, 1, out);
        *out++ = 'E';
        *out = '+';
        return put_long(exponent, out + (exponent > 0));
    }
    if (exponent >= 0)
        return put_with_point(&spelled, (size_t)exponent + 1, out);
    memcpy(out, "0.00000", sizeof "0.00000");
    return put_text(spelled.digits, spelled.count, out + 1 - exponent);
}

/* The sortable form is a byte for the sign, two for the place of the point, and one for every two
 * digits. For a negative number these are inverted, and a highest byte follows so that fewer digits
 * sort later. The offsets avoid the bytes that packing would escape. */
enum { SIGN_OF_ZERO = 3, POINT_OFFSET = 0x8080, PAIR_OFFSET = 3, PAIR_BASE = 11, HEAD_BYTES = 3 };

static char *put_sortable(const tr_str *number, char *out)
{
    spelling spelled;
    spell(number, &spelled);
    unsigned inversion = spelled.is_negative ? UINT_MAX : 0;
    unsigned point = (unsigned)((int64_t)spelled.count - spelled.scale + POINT_OFFSET) ^ inversion;
    *out++ = (char)(SIGN_OF_ZERO + tr_big_sign(number));
    *out++ = (char)(point >> 8);
    *out++ = (char)point;
    /* A missing second digit comes before 0. */
    spelled.digits[spelled.count] = '0' - 1;
    for (size_t i = 0; i < spelled.count; i += 2) {
        int pair = (spelled.digits[i] - '0') * PAIR_BASE + (spelled.digits[i + 1] - '0' + 1);
        *out++ = (char)((unsigned)(pair + PAIR_OFFSET) ^ inversion);
    }
    *out = (char)UINT8_MAX;
    return out + spelled.is_negative;
}

tr_str tr_big_of_sortable(const tr_str *sortable, tr_big_room *room)
{
    const uint8_t *bytes = (const uint8_t *)tr_str_bytes(sortable);
    spelling spelled;
    spelled.is_negative = bytes[0] < SIGN_OF_ZERO;
    spelled.count = 0;
    int inversion = spelled.is_negative ? UINT8_MAX : 0;
    for (size_t i = HEAD_BYTES; i < sortable->length - spelled.is_negative; i++) {
        int pair = (bytes[i] ^ inversion) - PAIR_OFFSET;
        spelled.digits[spelled.count++] = (char)('0' + pair / PAIR_BASE);
        if (pair % PAIR_BASE > 0)
            spelled.digits[spelled.count++] = (char)('0' + pair % PAIR_BASE - 1);
    }
    int point = ((bytes[1] ^ inversion) << 8 | (bytes[2] ^ inversion)) - POINT_OFFSET;
    spelled.scale = (int64_t)spelled.count - point;
    return number_of(&spelled, room);
}

typedef char *number_writer(const tr_str *number, char *out);

static tr_status write_strings(tr_task *task, number_writer *write, const tr_vec *numbers,
                               const tr_type *type, const tr_vec **out)
{
    tr_vec *strings = TR_NEED(tr_vec_new(task, type, numbers->count));
    strings->nulls = numbers->nulls;
    strings->is_ascii = type->kind == TR_CHARARRAY;
    char text[TR_BIG_TEXT_BYTES];
    memset(text, 0, TR_STR_INLINE_BYTES);
    for (uint32_t row = 0; row < numbers->count; row++) {
        const char *end = tr_vec_is_null(numbers, row) ? text : write(&numbers->strs[row], text);
        strings->strs[row] = tr_str_view(text, (uint32_t)(end - text));
        TR_TRY(tr_str_keep(&task->scratch, &strings->strs[row]));
    }
    *out = strings;
    return TR_OK;
}

tr_status tr_print_big_numbers(tr_task *task, const tr_vec *numbers, const tr_vec **out)
{
    return write_strings(task, tr_big_print, numbers, tr_type_of(TR_CHARARRAY), out);
}

tr_status tr_big_to_sortable(tr_task *task, const tr_vec *numbers, const tr_vec **out)
{
    return write_strings(task, put_sortable, numbers, numbers->type, out);
}
