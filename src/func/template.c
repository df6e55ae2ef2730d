#include "func/template.h"

#include "func/text.h"

/* The greatest width or precision. */
enum { MOST_CHARACTERS = 1000000 };

typedef struct reader {
    const char *at;
    const char *end;
    uint32_t next_argument;
    uint32_t last_argument;
} reader;

/* What each conversion allows. */
typedef struct conversion_rule {
    const char *letters;
    const char *flags;
    bool has_precision;
} conversion_rule;

static const conversion_rule rules[] = {
    {"sSbB", "-<", true},    {"cC", "-<", false},     {"d", "-+ 0,(<", false},
    {"oxX", "-#0<", false},  {"eE", "-#+ 0(<", true}, {"f", "-#+ 0,(<", true},
    {"gG", "-+ 0,(<", true}, {"%", "-", false},       {"n", "", false},
};

static bool is_one_of(char c, const char *letters)
{
    return c && strchr(letters, c);
}

static char peek(const reader *r)
{
    return (char)(r->at < r->end ? *r->at : 0);
}

static uint32_t take_number(reader *r)
{
    size_t number = 0;
    while (tr_is_digit(peek(r)))
        number = tr_min(number * 10 + (size_t)(*r->at++ - '0'), MOST_CHARACTERS + 1);
    return (uint32_t)number;
}

static bool has_flags(const tr_piece *piece, uint32_t flags)
{
    return (piece->flags & flags) == flags;
}

static const char *check_piece(const tr_piece *piece, char letter)
{
    const conversion_rule *rule = rules;
    while (rule < rules + TR_LENGTH(rules) && !is_one_of(letter, rule->letters))
        rule++;
    if (rule == rules + TR_LENGTH(rules))
        return is_one_of(letter, "aAhHtT") ? "is not supported" : "has no known conversion";
    for (uint32_t i = 0; TR_FLAG_LETTERS[i]; i++) {
        if (has_flags(piece, 1U << i) && !is_one_of(TR_FLAG_LETTERS[i], rule->flags))
            return "has a flag that does not suit its conversion";
    }
    if (has_flags(piece, TR_FLAG_PLUS | TR_FLAG_SPACE) ||
        has_flags(piece, TR_FLAG_LEFT | TR_FLAG_ZEROS))
        return "has flags that exclude each other";
    if (piece->flags & (TR_FLAG_LEFT | TR_FLAG_ZEROS) && piece->width == 0)
        return "needs a width";
    if (piece->precision >= 0 && !rule->has_precision)
        return "cannot have a precision";
    if (piece->width > MOST_CHARACTERS || piece->precision > MOST_CHARACTERS)
        return "asks for more than a million characters";
    return NULL;
}

/* Reads what follows a percent sign. Gives what is wrong with it, or NULL. */
static const char *take_specifier(reader *r, tr_piece *piece)
{
    const char *start = r->at;
    piece->argument = take_number(r);
    if (piece->argument > 0 && peek(r) == '$') {
        r->at++;
    } else {
        piece->argument = 0;
        r->at = start;
    }
    static const char flag_letters[] = TR_FLAG_LETTERS;
    while (is_one_of(peek(r), flag_letters))
        piece->flags |= 1U << (strchr(flag_letters, *r->at++) - flag_letters);
    piece->width = take_number(r);
    if (peek(r) == '.' && r->at + 1 < r->end && tr_is_digit(r->at[1])) {
        r->at++;
        piece->precision = (int32_t)take_number(r);
    }
    char letter = peek(r);
    r->at += r->at < r->end ? tr_utf8_char_bytes(letter) : 0;
    piece->conversion = (char)(letter | ('a' - 'A'));
    piece->is_upper = piece->conversion != letter;
    return check_piece(piece, letter);
}

static const char *assign_argument(reader *r, uint32_t value_count, tr_piece *piece)
{
    if (piece->conversion == '%' || piece->conversion == 'n') {
        piece->text = (tr_str){.length = 1, .inlined = {piece->conversion == '%' ? '%' : '\n'}};
        piece->conversion = 0;
        return NULL;
    }
    if (has_flags(piece, TR_FLAG_PREVIOUS))
        piece->argument = r->last_argument;
    else if (piece->argument == 0)
        piece->argument = ++r->next_argument;
    r->last_argument = piece->argument;
    return piece->argument == 0 || piece->argument > value_count ? "has no argument" : NULL;
}

tr_status tr_template_parse(tr_task *task, tr_position position, const tr_str *format,
                            uint32_t value_count, tr_template *out)
{
    reader r = {.at = tr_str_bytes(format), .end = tr_str_bytes(format) + format->length};
    size_t most_pieces = 1;
    for (const char *c = r.at; c < r.end; c++)
        most_pieces += *c == '%' ? 2 : 0;
    *out = (tr_template){.pieces = TR_SCRATCH(task, tr_piece, most_pieces)};

    while (r.at < r.end) {
        const char *start = r.at++;
        tr_piece *piece = &out->pieces[out->count++];
        *piece = (tr_piece){.precision = -1};
        const char *problem = *start == '%' ? take_specifier(&r, piece) : NULL;
        while (*start != '%' && r.at < r.end && *r.at != '%')
            r.at++;
        piece->text = tr_str_view(start, (uint32_t)(r.at - start));
        if (*start == '%' && !problem)
            problem = assign_argument(&r, value_count, piece);
        if (problem) {
            return TR_FAIL_AT(task, position, "in the format of SPRINTF, '%.*s' %s",
                              (int)tr_min(piece->text.length, TR_KIB), start, problem);
        }
    }
    return TR_OK;
}
