#include "lang/lexer.h"

#include <strings.h>
#include <unistr.h>

#include "lang/scan.h"

/* How much of a token a message shows. */
enum { SHOWN_BYTES = 40 };

static size_t scan_name(const char *text)
{
    size_t length = tr_scan_word(text);
    while (text[length] == ':' && text[length + 1] == ':' && tr_is_word_start(text[length + 2]))
        length += 2 + tr_scan_word(text + length + 2);
    return length;
}

static size_t scan_symbol(const char *text)
{
    static const char *const pairs[] = {"==", "!=", "<=", ">=", "=>", ".."};
    for (size_t i = 0; i < TR_LENGTH(pairs); i++) {
        if (text[0] == pairs[i][0] && text[1] == pairs[i][1])
            return 2;
    }
    int character_bytes = u8_strmblen((const uint8_t *)text);
    return character_bytes > 0 ? (size_t)character_bytes : 1;
}

/* Sets the kind and length of a token that has only its start. */
static void scan_token(tr_token *token)
{
    const char *text = token->text;
    bool is_closed;
    if (!*text) {
        token->kind = TR_TOKEN_END;
    } else if (tr_is_word_start(*text)) {
        token->kind = TR_TOKEN_NAME;
        token->length = scan_name(text);
    } else if (tr_is_digit(*text) || (*text == '.' && tr_is_digit(text[1]))) {
        token->kind = TR_TOKEN_NUMBER;
        token->length = tr_scan_number(text);
        token->length += tr_scan_word(text + token->length);
    } else if (*text == '$' && tr_is_digit(text[1])) {
        token->kind = TR_TOKEN_POSITION;
        token->length = 1 + tr_scan_digits(text + 1);
    } else if (*text == '\'') {
        token->length = tr_scan_string(text, &is_closed);
        token->kind = is_closed ? TR_TOKEN_STRING : TR_TOKEN_UNCLOSED;
    } else if (text[0] == '/' && text[1] == '*') {
        token->kind = TR_TOKEN_UNCLOSED;
        token->length = strlen(text);
    } else {
        token->kind = TR_TOKEN_SYMBOL;
        token->length = scan_symbol(text);
    }
}

/* Moves over white space and closed comments. */
static const char *skip_space(const char *at, bool *passed_line_break)
{
    for (;;) {
        at += strspn(at, TR_BLANKS);
        bool is_closed;
        size_t comment_length = tr_scan_comment(at, &is_closed);
        if (comment_length && is_closed) {
            at += comment_length;
        } else if (*at == '\n' || *at == '\r') {
            *passed_line_break = true;
            at++;
        } else {
            return at;
        }
    }
}

tr_token tr_lexer_next(tr_lexer *lexer)
{
    const char *text = tr_text_get(&lexer->source->text);
    tr_token token = {0};
    token.text = skip_space(text + lexer->offset, &token.starts_line);
    scan_token(&token);

    size_t start = (size_t)(token.text - text);
    token.position = tr_source_locate(lexer->source, &lexer->cursor, start);
    lexer->offset = start + token.length;
    return token;
}

bool tr_token_is(const tr_token *token, const char *spelling)
{
    return token->length == strlen(spelling) &&
           strncasecmp(token->text, spelling, token->length) == 0;
}

bool tr_token_is_any(const tr_token *token, const char *const *spellings)
{
    while (*spellings && !tr_token_is(token, *spellings))
        spellings++;
    return *spellings != NULL;
}

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

const char *tr_token_describe(tr_pool *pool, const tr_token *token)
{
    if (token->kind == TR_TOKEN_END)
        return "the end of the script";
    if (token->kind == TR_TOKEN_UNCLOSED)
        return *token->text == '\'' ? "a string that is not closed"
                                    : "a comment that is not closed";
    if (!is_printable(*token->text)) {
        /* Curly quotes and no-break spaces look just like what was meant. */
        ucs4_t character;
        u8_mbtouc(&character, (const uint8_t *)token->text, token->length);
        return tr_pool_printf(pool, "the character U+%04X", character);
    }

    int shown = 0;
    while ((size_t)shown < tr_min(token->length, SHOWN_BYTES) && is_printable(token->text[shown]))
        shown++;
    const char *rest = (size_t)shown < token->length ? "..." : "";
    if (token->kind == TR_TOKEN_STRING)
        return tr_pool_printf(pool, "the string %.*s%s", shown, token->text, rest);
    return tr_pool_printf(pool, "'%.*s%s'", shown, token->text, rest);
}
