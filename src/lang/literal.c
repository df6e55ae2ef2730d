#include "lang/literal.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistr.h>

#include "base/charconv.h"
#include "data/big_text.h"
#include "lang/scan.h"

enum {
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
    UNICODE_ESCAPE_BYTES = 6,
};

static tr_status fail_range(tr_parser *parser, const char *what)
{
    return TR_PARSER_FAIL(parser, "%s is out of range for %s",
                          tr_token_describe(parser->pool, &parser->token), what);
}

/* The number that the digits at `text` make, or UINT64_MAX if it is larger. */
static uint64_t read_digits(const char *text)
{
    uint64_t value = 0;
    for (; tr_is_digit(*text); text++) {
        if (ckd_mul(&value, value, 10) || ckd_add(&value, value, *text - '0'))
            return UINT64_MAX;
    }
    return value;
}

static tr_status make_integer(tr_parser *parser, bool is_negative, bool is_long, const tr_vec **out)
{
    uint64_t magnitude = read_digits(parser->token.text);
    if (magnitude > (uint64_t)INT64_MAX + is_negative)
        return fail_range(parser, "a long");
    int64_t value = (int64_t)(is_negative ? -magnitude : magnitude);
    int32_t narrowed = (int32_t)value;
    if (is_long || narrowed != value)
        *out = tr_vec_constant(parser->pool, TR_LONG, &value);
    else
        *out = tr_vec_constant(parser->pool, TR_INT, &narrowed);
    return TR_OK;
}

static tr_status make_decimal(tr_parser *parser, bool is_negative, bool is_float,
                              const tr_vec **out)
{
    double value;
    if (!tr_charconv_parse(parser->token.text, parser->token.length - is_float, is_float, &value))
        return fail_range(parser, is_float ? "a float" : "a double");
    value = is_negative ? -value : value;
    if (is_float)
        *out = tr_vec_constant(parser->pool, TR_FLOAT, &(float){(float)value});
    else
        *out = tr_vec_constant(parser->pool, TR_DOUBLE, &value);
    return TR_OK;
}

static TR_NOINLINE tr_status make_big(tr_parser *parser, bool is_negative, tr_kind kind,
                                      size_t length, const tr_vec **out)
{
    const char *text = tr_pool_printf(parser->pool, "%s%.*s", is_negative ? "-" : "", (int)length,
                                      parser->token.text);
    tr_big_room room;
    tr_str number;
    if (!tr_big_parse(kind, text, strlen(text), &room, &number) || tr_big_is_none(&number)) {
        return fail_range(parser, tr_pool_printf(parser->pool, "a %s, which has at most %d digits",
                                                 tr_kind_name(kind), TR_BIG_MOST_DIGITS));
    }
    if (!tr_str_is_inline(&number))
        number.pointer = tr_pool_copy(parser->pool, number.pointer, number.length);
    *out = tr_vec_constant(parser->pool, kind, &number);
    return TR_OK;
}

tr_status tr_parse_number(tr_parser *parser, bool is_negative, const tr_vec **out)
{
    const tr_token *token = &parser->token;
    size_t number_length = tr_scan_number(token->text);
    tr_token suffix = {.text = token->text + number_length,
                       .length = token->length - number_length};
    bool is_whole = tr_scan_digits(token->text) == number_length;
    bool is_plain = suffix.length == 0;
    if (is_whole && (is_plain || tr_token_is(&suffix, "L")))
        TR_TRY(make_integer(parser, is_negative, !is_plain, out));
    else if (is_plain || tr_token_is(&suffix, "F"))
        TR_TRY(make_decimal(parser, is_negative, !is_plain, out));
    else if (tr_token_is(&suffix, "BD"))
        TR_TRY(make_big(parser, is_negative, TR_BIGDECIMAL, number_length, out));
    else if (is_whole && tr_token_is(&suffix, "BI"))
        TR_TRY(make_big(parser, is_negative, TR_BIGINTEGER, number_length, out));
    else
        return tr_parser_unexpected(parser, "a number such as 7, 7L, 7.5, 7.5F or 7.5e3");
    tr_parser_advance(parser);
    return TR_OK;
}

tr_status tr_parse_position(tr_parser *parser, uint32_t *out)
{
    uint64_t index = read_digits(parser->token.text + 1);
    if (index > INT32_MAX)
        return fail_range(parser, "a field position");
    *out = (uint32_t)index;
    tr_parser_advance(parser);
    return TR_OK;
}

/* Reads a \uXXXX, if `*at` has one. */
static bool read_code_unit(const char **at, ucs4_t *out)
{
    const char *escape = *at;
    if (escape[0] != '\\' || escape[1] != 'u')
        return false;
    char digits[5] = "";
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)escape[2 + i]))
            return false;
        digits[i] = escape[2 + i];
    }
    *out = (ucs4_t)strtoul(digits, NULL, 16);
    *at += UNICODE_ESCAPE_BYTES;
    return true;
}

static bool is_surrogate(ucs4_t unit, ucs4_t first_of_range)
{
    return unit >> SURROGATE_BITS == first_of_range >> SURROGATE_BITS;
}

static tr_status add_unicode_escape(tr_parser *parser, const char **at, tr_text *out)
{
    const char *escape = *at;
    ucs4_t character;
    if (!read_code_unit(at, &character))
        return TR_PARSER_FAIL(parser, "expected four hexadecimal digits after \\u in this string");

    ucs4_t low;
    if (is_surrogate(character, FIRST_HIGH_SURROGATE) && read_code_unit(at, &low) &&
        is_surrogate(low, FIRST_LOW_SURROGATE)) {
        ucs4_t high_bits = (character - FIRST_HIGH_SURROGATE) << SURROGATE_BITS;
        character = 0x10000 + high_bits + (low - FIRST_LOW_SURROGATE);
    }
    uint8_t bytes[4];
    int length = u8_uctomb(bytes, character, sizeof bytes);
    if (length < 0) {
        return TR_PARSER_FAIL(parser, "expected a surrogate pair, found %.*s alone in this string",
                              UNICODE_ESCAPE_BYTES, escape);
    }
    tr_text_add(parser->pool, out, (const char *)bytes, (size_t)length);
    return TR_OK;
}

/* What a backslash and `letter` stand for, or NULL. */
static const char *escape_meaning(char letter)
{
    static const struct {
        char letter;
        const char *meaning;
    } escapes[] = {
        {'n', "\n"},
        {'t', "\t"},
        {'r', "\r"},
        {'b', "\b"},
        {'f', "\f"},
        {'\\', "\\"},
        {'\'', "'"},
        /* Pig's lexer ignores case, but StringUtils.unescapeInputString does not. */
        {'N', "N"},
        {'T', "T"},
        {'R', "R"},
        {'B', "B"},
        {'F', "F"},
        {'U', "U"},
        /* This was written as \\$, and parameter substitution took one backslash. */
        {'$', "\\$"},
    };
    for (size_t i = 0; i < TR_LENGTH(escapes); i++) {
        if (escapes[i].letter == letter)
            return escapes[i].meaning;
    }
    return NULL;
}

static tr_status add_escape(tr_parser *parser, const char **at, tr_text *out)
{
    const char *letter = *at + 1;
    if (*letter == 'u')
        return add_unicode_escape(parser, at, out);
    const char *meaning = escape_meaning(*letter);
    if (!meaning) {
        return TR_PARSER_FAIL(parser,
                              "expected an escape such as \\t or \\u00e9, found \\%.*s in this "
                              "string; write \\\\ for a backslash",
                              u8_strmblen((const uint8_t *)letter), letter);
    }
    tr_text_add(parser->pool, out, meaning, strlen(meaning));
    *at += 2;
    return TR_OK;
}

/* Reads the string in hand, but does not take it. */
static tr_status decode(tr_parser *parser, const char *what, bool may_span_lines, tr_text *out)
{
    const tr_token *token = &parser->token;
    if (token->kind != TR_TOKEN_STRING)
        return tr_parser_unexpected(parser, what);
    if (u8_check((const uint8_t *)token->text, token->length))
        return TR_PARSER_FAIL(parser, "expected UTF-8, found other bytes in this string");

    const char *stops = may_span_lines ? "'\\" : "'\\" TR_LINE_BREAKS;
    const char *at = token->text + 1;
    for (;;) {
        size_t plain_length = strcspn(at, stops);
        tr_text_add(parser->pool, out, at, plain_length);
        at += plain_length;
        if (*at == '\'')
            return TR_OK;
        if (*at != '\\') {
            return TR_PARSER_FAIL(
                parser, "expected a closing quote for this string, found the end of the line");
        }
        TR_TRY(add_escape(parser, &at, out));
    }
}

tr_status tr_parse_string_constant(tr_parser *parser, const tr_vec **out)
{
    tr_text text = {0};
    TR_TRY(decode(parser, "a string in single quotes", false, &text));
    *out = tr_vec_constant_string(parser->pool, tr_text_get(&text), text.length);
    tr_parser_advance(parser);
    return TR_OK;
}

static tr_status parse_c_string(tr_parser *parser, const char *what, bool may_span_lines,
                                const char **out)
{
    tr_text text = {0};
    TR_TRY(decode(parser, what, may_span_lines, &text));
    *out = tr_text_get(&text);
    if (strlen(*out) != text.length)
        return tr_parser_refuse(parser, "\\u0000 outside an expression");
    tr_parser_advance(parser);
    return TR_OK;
}

tr_status tr_parse_string(tr_parser *parser, const char *what, const char **out)
{
    return parse_c_string(parser, what, false, out);
}

tr_status tr_parse_option(tr_parser *parser, const char **out)
{
    return parse_c_string(parser, "an argument in single quotes", true, out);
}
