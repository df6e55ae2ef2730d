#include "func/regex_literal.h"

#include <unistr.h>

#include "func/lanes.h"
#include "func/regex_reader.h"
#include "func/text.h"

/* Whether the text holds what a dot does not match: \n, \r, U+0085, U+2028 or U+2029. */
static bool has_line_terminator(const tr_str *str)
{
    const char *bytes = tr_str_bytes(str);
    for (size_t at = 0; at < str->length; at += TR_LANE_COUNT) {
        tr_lanes first = tr_lanes_load(bytes + at);
        tr_lanes second = tr_lanes_load(bytes + at + 1);
        tr_lanes third = tr_lanes_load(bytes + at + 2);
        tr_lanes found = tr_lanes_equal(first, '\n') | tr_lanes_equal(first, '\r');
        found |= tr_lanes_equal(first, '\xc2') & tr_lanes_equal(second, '\x85');
        found |= tr_lanes_equal(first, '\xe2') & tr_lanes_equal(second, '\x80') &
                 tr_lanes_equal(third | 1, '\xa9');
        if (tr_lanes_mask_first(found, str->length - at))
            return true;
    }
    return false;
}

static bool accept_wildcard(tr_regex_reader *reader)
{
    if (reader->next[0] != '.' || reader->next[1] != '*')
        return false;
    reader->next += 2;
    return true;
}

bool tr_regex_literal_parse(tr_pool *pool, const tr_str *pattern, tr_regex_literal *out)
{
    tr_regex_reader reader = tr_regex_reader_make(pool, pattern);
    /* No escape is shorter than the character that it stands for. */
    uint8_t *bytes = TR_POOL_NEW(pool, uint8_t, pattern->length);
    int length = 0;
    out->has_open_start = accept_wildcard(&reader);
    while (*reader.next != TR_SYMBOL_END && !tr_symbol_is_one_of(*reader.next, ".^$|?*+()[{")) {
        uint32_t symbol = tr_regex_take(&reader);
        if (symbol == '\\')
            symbol = tr_regex_take_escaped(&reader, tr_regex_take(&reader));
        int added =
            u8_uctomb(bytes + length, tr_symbol_code_point(symbol), (int)pattern->length - length);
        if (reader.problem.message || added < 0)
            return false;
        length += added;
    }
    out->has_open_end = accept_wildcard(&reader);
    out->text = tr_str_view((const char *)bytes, (uint32_t)length);
    bool is_open = out->has_open_start || out->has_open_end;
    return *reader.next == TR_SYMBOL_END && !(is_open && has_line_terminator(&out->text));
}

bool tr_regex_literal_matches(const tr_regex_literal *literal, const tr_str *subject)
{
    bool has_text;
    if (literal->has_open_start && literal->has_open_end)
        has_text = tr_str_find(subject, &literal->text, 0) != TR_NOT_FOUND;
    else if (literal->has_open_start)
        has_text = tr_str_ends_with(subject, &literal->text);
    else if (literal->has_open_end)
        has_text = tr_str_starts_with(subject, &literal->text);
    else
        return tr_str_equal(subject, &literal->text);
    return has_text && !has_line_terminator(subject);
}
