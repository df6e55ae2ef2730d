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
