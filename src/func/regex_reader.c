#include "func/regex_reader.h"

#include <unistr.h>

/* PCRE2 allows 250 levels, and translation adds some. */
enum { MAX_DEPTH = 200 };

tr_regex_reader tr_regex_reader_make(tr_pool *pool, const tr_str *pattern)
{
    uint32_t *symbols = TR_POOL_NEW(pool, uint32_t, (size_t)pattern->length + 1);
    size_t count = 0;
    const uint8_t *at = (const uint8_t *)tr_str_bytes(pattern);
    const uint8_t *end = at + pattern->length;
    bool is_quoted = false;
    bool is_escaped = false;
    while (at < end) {
        if (!is_escaped && end - at > 1 && at[0] == '\\' && at[1] == (is_quoted ? 'E' : 'Q')) {
            is_quoted = !is_quoted;
            at += 2;
            continue;
        }
        ucs4_t code_point;
        at += u8_mbtouc(&code_point, at, (size_t)(end - at));
        symbols[count++] = is_quoted ? code_point | TR_SYMBOL_QUOTED : code_point;
        is_escaped = !is_quoted && !is_escaped && code_point == '\\';
    }
    symbols[count] = TR_SYMBOL_END;
    return (tr_regex_reader){.pool = pool, .next = symbols};
}

static bool ends_comment(const tr_regex_reader *reader, uint32_t symbol)
{
    if (symbol == TR_SYMBOL_END || symbol == '\n')
        return true;
    return !(reader->flags & TR_REGEX_UNIX_LINES) &&
           (symbol == '\r' || symbol == 0x85 || symbol == 0x2028 || symbol == 0x2029);
}

uint32_t tr_regex_peek(tr_regex_reader *reader)
{
    while ((reader->flags & TR_REGEX_COMMENTS) &&
           tr_symbol_is_one_of(*reader->next, "# \t\n\v\f\r")) {
        bool is_comment = *reader->next++ == '#';
        while (is_comment && !ends_comment(reader, *reader->next))
            reader->next++;
    }
    return *reader->next;
}

uint32_t tr_regex_take_raw(tr_regex_reader *reader)
{
    return *reader->next == TR_SYMBOL_END ? TR_SYMBOL_END : *reader->next++;
}

uint32_t tr_regex_take(tr_regex_reader *reader)
{
    tr_regex_peek(reader);
    return tr_regex_take_raw(reader);
}

bool tr_regex_accept(tr_regex_reader *reader, uint32_t symbol)
{
    if (tr_regex_peek(reader) != symbol)
        return false;
    tr_regex_take_raw(reader);
    return true;
}

const char *tr_regex_take_name(tr_regex_reader *reader, uint32_t closer)
{
    tr_text name = {0};
    while (!tr_regex_accept(reader, closer)) {
        uint32_t symbol = tr_regex_take(reader);
        if (symbol < ' ' || symbol > '~') {
            tr_regex_set_malformed(reader, "a name is not closed");
            break;
        }
        tr_text_add(reader->pool, &name, &(char){(char)symbol}, 1);
    }
    return tr_text_get(&name);
}

/* Adds the next symbol to `value` if it is a digit in `base`. */
static bool accept_digit(tr_regex_reader *reader, uint32_t base, uint32_t *value)
{
    uint32_t symbol = tr_regex_peek(reader);
    uint32_t digit = tr_symbol_is_digit(symbol) ? symbol - '0' : base;
    if (tr_symbol_is_letter(symbol))
        digit = (symbol | 0x20) - 'a' + 10;
    if (digit >= base)
        return false;
    tr_regex_take_raw(reader);
    *value = *value * base + digit;
    return true;
}

static uint32_t take_digits(tr_regex_reader *reader, uint32_t base, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++) {
        if (!accept_digit(reader, base, &value))
            tr_regex_set_malformed(reader, "an escape lacks a digit");
    }
    return value;
}

/* Up to three digits, as long as the value fits a byte. */
static uint32_t take_octal(tr_regex_reader *reader)
{
    uint32_t value = take_digits(reader, 8, 1);
    if (accept_digit(reader, 8, &value) && value < 040)
        accept_digit(reader, 8, &value);
    return value;
}

static uint32_t take_hexadecimal(tr_regex_reader *reader)
{
    if (!tr_regex_accept(reader, '{'))
        return take_digits(reader, 16, 2);
    uint32_t value = take_digits(reader, 16, 1);
    while (value <= TR_MAX_CODE_POINT && accept_digit(reader, 16, &value))
        continue;
    if (value > TR_MAX_CODE_POINT || !tr_regex_accept(reader, '}'))
        tr_regex_set_malformed(reader, "\\x{...} holds no code point");
    return value;
}

/* Two escapes that form a surrogate pair stand for one character. */
static uint32_t take_utf16(tr_regex_reader *reader)
{
    uint32_t high = take_digits(reader, 16, 4);
    tr_regex_reader ahead = *reader;
    if ((high & 0xfc00) != 0xd800 || !tr_regex_accept(&ahead, '\\') ||
        !tr_regex_accept(&ahead, 'u'))
        return high;
    uint32_t low = take_digits(&ahead, 16, 4);
    if ((low & 0xfc00) != 0xdc00)
        return high;
    *reader = ahead;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

uint32_t tr_regex_take_escaped(tr_regex_reader *reader, uint32_t symbol)
{
    static const char control_names[] = "aefnrt";
    static const uint8_t controls[] = "\a\033\f\n\r\t";
    if (tr_symbol_is_one_of(symbol, control_names))
        return controls[strchr(control_names, (int)symbol) - control_names];
    if (symbol == '0')
        return take_octal(reader);
    if (symbol == 'x')
        return take_hexadecimal(reader);
    if (symbol == 'u')
        return take_utf16(reader);
    if (symbol == 'c' && tr_regex_peek(reader) != TR_SYMBOL_END)
        return tr_symbol_code_point(tr_regex_take(reader)) ^ 0x40;

    if (symbol == 'N') {
        tr_regex_set_unsupported(reader, "\\N{...} names a character; write \\x{...} instead");
    } else if (symbol == TR_SYMBOL_END) {
        tr_regex_set_malformed(reader, "it ends in a backslash");
    } else if (tr_symbol_is_letter(symbol) || tr_symbol_is_digit(symbol)) {
        tr_regex_set_malformed(
            reader, tr_pool_printf(reader->pool, "\\%c has no meaning there", (char)symbol));
    }
    return symbol;
}

void tr_regex_enter(tr_regex_reader *reader)
{
    if (++reader->depth > MAX_DEPTH)
        tr_regex_set_unsupported(reader, "it is nested too deeply");
}

void tr_regex_leave(tr_regex_reader *reader)
{
    reader->depth--;
}

static void set_problem(tr_regex_reader *reader, tr_regex_problem problem)
{
    if (!reader->problem.message)
        reader->problem = problem;
    while (*reader->next != TR_SYMBOL_END)
        reader->next++;
}

void tr_regex_set_malformed(tr_regex_reader *reader, const char *message)
{
    set_problem(reader, (tr_regex_problem){message, false});
}

void tr_regex_set_unsupported(tr_regex_reader *reader, const char *message)
{
    set_problem(reader, (tr_regex_problem){message, true});
}
