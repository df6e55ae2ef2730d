#include "lang/scan.h"

#include <strings.h>

size_t tr_scan_word(const char *text)
{
    size_t length = 0;
    while (tr_is_word_start(text[length]) || tr_is_digit(text[length]))
        length++;
    return length;
}

size_t tr_scan_digits(const char *text)
{
    return strspn(text, "0123456789");
}

size_t tr_scan_number(const char *text)
{
    const char *at = text + tr_scan_digits(text);
    if (at[0] == '.' && tr_is_digit(at[1]))
        at += 1 + tr_scan_digits(at + 1);
    if (at[0] == 'e' || at[0] == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (tr_is_digit(*exponent))
            at = exponent + tr_scan_digits(exponent);
    }
    return (size_t)(at - text);
}

bool tr_scan_is_keyword(const char *text, const char *keyword)
{
    size_t length = strlen(keyword);
    return strncasecmp(text, keyword, length) == 0 && tr_scan_word(text + length) == 0;
}

size_t tr_scan_comment(const char *text, bool *is_closed)
{
    *is_closed = true;
    if ((text[0] == '-' && text[1] == '-') || (text[0] == '#' && text[1] == '!'))
        return strcspn(text, TR_LINE_BREAKS);
    if (text[0] != '/' || text[1] != '*')
        return 0;

    size_t length = 2;
    for (; text[length]; length++) {
        if (text[length] == '*' && text[length + 1] == '/')
            return length + 2;
    }
    *is_closed = false;
    return length;
}

size_t tr_scan_string(const char *text, bool *is_closed)
{
    size_t length = 1;
    while (text[length] && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    *is_closed = text[length] != '\0';
    return length + *is_closed;
}

size_t tr_scan_space(const char *text)
{
    size_t length = 0;
    bool is_closed;
    for (size_t step = 1; step; length += step)
        step = tr_max(strspn(text + length, TR_BLANKS TR_LINE_BREAKS),
                      tr_scan_comment(text + length, &is_closed));
    return length;
}

size_t tr_scan_block(const char *text, bool *is_closed)
{
    const char *at = text;
    size_t depth = 0;
    do {
        depth += *at == '{';
        depth -= *at == '}';
        at += *at == '\'' || *at == '`' ? tr_scan_string(at, is_closed) : 1;
        if (depth)
            at += tr_scan_space(at);
    } while (*at && depth);
    *is_closed = depth == 0;
    return (size_t)(at - text);
}

size_t tr_scan_argument(const char *text)
{
    bool is_closed;
    if (tr_scan_comment(text, &is_closed))
        return 0;

    const char *at = text;
    for (char quote = '\0'; *at && !strchr(TR_LINE_BREAKS, *at); at++) {
        if (!quote && strchr(TR_BLANKS ";", *at))
            break;
        if (*at == '\\' && at[1] && !strchr(TR_LINE_BREAKS, at[1]))
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("'\"`", *at))
            quote = *at;
    }
    return (size_t)(at - text);
}
