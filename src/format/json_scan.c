#include "format/json_scan.h"

#include <unistr.h>

enum { UNIT_ESCAPE_BYTES = 6 };

/* What a backslash and `letter` stand for, or 0. */
static char short_escape(char letter)
{
    static const char meanings[UINT8_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    return meanings[(unsigned char)letter];
}

/* The UTF-16 unit of a `\uXXXX`, or -1 if there is none. */
static int32_t unit_escape(const char *escape)
{
    if (escape[0] != '\\' || escape[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t i = 2; i < UNIT_ESCAPE_BYTES; i++) {
        int lower = escape[i] | 0x20;
        if (tr_is_digit(escape[i]))
            unit = unit * 16 + (escape[i] - '0');
        else if (lower >= 'a' && lower <= 'f')
            unit = unit * 16 + (lower - 'a' + 10);
        else
            return -1;
    }
    return unit;
}

const char *tr_json_finish_string(const char *next, tr_json_value *string)
{
    string->flags |= TR_JSON_MAY_PASS_ASCII;
    for (;;) {
        tr_byte_vector bytes = tr_json_load(next);
        size_t count = tr_json_first((bytes == '"') | (bytes == '\\') | ((bytes & ~0x1f) == 0));
        next += count;
        if (count == sizeof bytes)
            continue;
        if (*next != '\\')
            break;
        string->flags |= TR_JSON_HAS_ESCAPES;
        if (short_escape(next[1]))
            next += 2;
        else if (unit_escape(next) >= 0)
            next += UNIT_ESCAPE_BYTES;
        else
            return NULL;
    }
    string->length = (uint32_t)(next - string->start);
    return *next == '"' ? next + 1 : NULL;
}

const char *tr_json_read_key(const char *start, tr_json_value *out)
{
    const char *next = tr_json_skip_blanks(start);
    next = *next == '"' ? tr_json_read_string(next, out) : NULL;
    if (!next)
        return NULL;
    next = tr_json_skip_blanks(next);
    return *next == ':' ? tr_json_skip_blanks(next + 1) : NULL;
}

static bool is_opening(char c)
{
    return c == '{' || c == '[';
}

static const char *read_non_finite(const char *start)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < TR_LENGTH(words); i++) {
        if (memcmp(start, words[i], strlen(words[i])) == 0)
            return start + strlen(words[i]);
    }
    return NULL;
}

static const char *skip_flat_value(const char *start)
{
    tr_json_value unused;
    if (*start == '"')
        return tr_json_read_string(start, &unused);
    const char *end = tr_is_letter(*start) ? tr_json_read_word(start) : tr_json_read_number(start);
    return end ? end : read_non_finite(start);
}

/* From after an opening bracket or a comma, to the start of the member's value. */
static const char *skip_to_value(const char *next, char closing)
{
    tr_json_value unused;
    return closing == '}' ? tr_json_read_key(next, &unused) : tr_json_skip_blanks(next);
}

static TR_NOINLINE const char *skip_nested(const char *next)
{
    char closings[TR_JSON_MAX_DEPTH];
    size_t depth = 0;
    while (next) {
        if (is_opening(*next)) {
            if (depth == TR_JSON_MAX_DEPTH)
                return NULL;
            char closing = *next == '{' ? '}' : ']';
            closings[depth++] = closing;
            next = tr_json_skip_blanks(next + 1);
            if (*next != closing) {
                next = skip_to_value(next, closing);
                continue;
            }
        } else {
            next = skip_flat_value(next);
            if (!next || depth == 0)
                return next;
        }
        for (next = tr_json_skip_blanks(next); *next == closings[depth - 1];) {
            if (--depth == 0)
                return next + 1;
            next = tr_json_skip_blanks(next + 1);
        }
        next = *next == ',' ? skip_to_value(next + 1, closings[depth - 1]) : NULL;
    }
    return NULL;
}

const char *tr_json_read_any(const char *start, tr_json_value *out)
{
    start = tr_json_skip_blanks(start);
    if (*start == '"')
        return tr_json_read_string(start, out);
    *out = (tr_json_value){start, .kind = *start == 'n' ? TR_JSON_NULL : TR_JSON_BARE};
    if (is_opening(*start)) {
        out->kind = *start == '{' ? TR_JSON_OBJECT : TR_JSON_ARRAY;
        out->flags |= TR_JSON_MAY_PASS_ASCII;
    }
    const char *end = is_opening(*start) ? skip_nested(start) : skip_flat_value(start);
    out->length = end ? (uint32_t)(end - start) : 0;
    return end;
}

bool tr_json_next_member(tr_json_members *members, tr_json_value *key, tr_json_value *value)
{
    const char *next = tr_json_skip_blanks(members->next);
    if (*next == ',' || is_opening(*next))
        next = tr_json_skip_blanks(next + 1);
    if (*next == '}' || *next == ']')
        return false;
    if (members->has_keys)
        next = tr_json_read_key(next, key);
    assert(next);
    members->next = tr_json_read_value(next, value);
    return true;
}

/* Reads a `\uXXXX`, or two that are a pair. Half a pair is '?', as Java encodes it. */
static ucs4_t read_character(const char **next)
{
    ucs4_t unit = (ucs4_t)unit_escape(*next);
    *next += UNIT_ESCAPE_BYTES;
    if (unit < 0xd800 || unit > 0xdfff)
        return unit;
    int32_t low = unit_escape(*next);
    if (unit >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return '?';
    *next += UNIT_ESCAPE_BYTES;
    return 0x10000 + ((unit - 0xd800) << 10) + (ucs4_t)(low - 0xdc00);
}

tr_status tr_json_unescape(tr_task *task, tr_json_value *string)
{
    char *text = TR_SCRATCH(task, char, string->length);
    char *out = text;
    const char *end = string->start + string->length;
    for (const char *next = string->start; next < end;) {
        if (*next != '\\') {
            *out++ = *next++;
        } else if (next[1] == 'u') {
            out += u8_uctomb((uint8_t *)out, read_character(&next), UNIT_ESCAPE_BYTES);
        } else {
            *out++ = short_escape(next[1]);
            next += 2;
        }
    }
    string->start = text;
    string->length = (uint32_t)(out - text);
    return TR_OK;
}
