#include "func/regex_translate.h"

#include "func/regex_class.h"
#include "func/regex_forms.h"

enum { MAX_CALLOUT = 255, MAX_REPEAT = 65535, UNBOUNDED = INT32_MAX };

#define NOT_WITHIN_CRLF "(?!(?<=\\r)\\n)"

typedef struct translator {
    tr_regex_reader reader;
    tr_pool *pool;
    bool is_behind; /* within a lookbehind, where forms are needed */
    tr_strings group_names;
    bool has_callouts;
} translator;

/* A translated part of the pattern. */
typedef struct piece {
    const char *text;
    tr_strings forms;
} piece;

static piece translate_choice(translator *t);

/* A piece that always matches the same number of characters. */
static piece fixed(translator *t, const char *text)
{
    return (piece){text, t->is_behind ? tr_forms_single(t->pool, text) : (tr_strings){0}};
}

static bool has_flag(const translator *t, tr_regex_flag flag)
{
    return t->reader.flags & flag;
}

static bool is_at_quantifier(translator *t)
{
    return tr_symbol_is_one_of(tr_regex_peek(&t->reader), "*+?{");
}

static const char *line_terminators(const translator *t)
{
    if (has_flag(t, TR_REGEX_UNIX_LINES))
        return "\\n";
    return t->reader.for_ascii ? "\\n\\r" : "\\n\\r\\x{85}\\x{2028}\\x{2029}";
}

static const char *any_character(translator *t)
{
    if (has_flag(t, TR_REGEX_DOT_ALL))
        return "[\\s\\S]";
    return tr_pool_printf(t->pool, "[^%s]", line_terminators(t));
}

/* In Java no line starts at the end of the text, even of an empty one. */
static const char *line_start(translator *t)
{
    if (!has_flag(t, TR_REGEX_MULTILINE))
        return "(?:\\A)";
    return tr_pool_printf(t->pool, "(?:(?<![^%s])(?!\\z)%s)", line_terminators(t),
                          has_flag(t, TR_REGEX_UNIX_LINES) ? "" : NOT_WITHIN_CRLF);
}

static const char *line_end(translator *t, bool of_any_line)
{
    if (has_flag(t, TR_REGEX_UNIX_LINES))
        return of_any_line ? "(?:(?![^\\n]))" : "(?:(?=\\n?\\z))";
    if (of_any_line)
        return tr_pool_printf(t->pool, "(?:(?![^%s])" NOT_WITHIN_CRLF ")", line_terminators(t));
    return tr_pool_printf(t->pool, "(?:(?=(?:\\r\\n|[%s])?\\z)" NOT_WITHIN_CRLF ")",
                          line_terminators(t));
}

/* For Java, an accent on any letter or digit is part of a word. */
static const char *word_boundary(translator *t, bool is_wanted)
{
    if (t->reader.for_ascii)
        return is_wanted ? "(?:\\b)" : "(?:\\B)";
    const char *word = tr_regex_translate_escape(&t->reader, 'w');
    const char *base = "[\\p{L}\\p{Nd}\\p{Mn}]";
    const char *before = tr_pool_printf(t->pool, "%s|%s\\p{Mn}", word, base);
    const char *after = tr_pool_printf(t->pool, "%s|(?<=%s)\\p{Mn}", word, base);
    return tr_pool_printf(t->pool, "(?:(?<=%s)(?%c%s)|(?<!%s)(?%c%s))", before,
                          is_wanted ? '!' : '=', after, before, is_wanted ? '=' : '!', after);
}

static piece back_reference(translator *t, uint32_t group)
{
    if (!has_flag(t, TR_REGEX_IGNORE_CASE))
        return (piece){.text = tr_pool_printf(t->pool, "\\g{%u}", group)};
    if (has_flag(t, TR_REGEX_UNICODE_CASE) || t->reader.for_ascii)
        return (piece){.text = tr_pool_printf(t->pool, "(?i:\\g{%u})", group)};
    if (group > MAX_CALLOUT)
        tr_regex_set_unsupported(&t->reader, "it has too many groups");
    t->has_callouts = true;
    return (piece){.text = tr_pool_printf(t->pool, "(?:(?i:\\g{%u})(?C%u))", group, group)};
}

/* Further digits belong to the number only while such a group has been opened. */
static piece numbered_reference(translator *t, uint32_t group)
{
    while (tr_symbol_is_digit(tr_regex_peek(&t->reader))) {
        uint32_t longer = group * 10 + tr_regex_peek(&t->reader) - '0';
        if (longer > t->group_names.count)
            break;
        tr_regex_take(&t->reader);
        group = longer;
    }
    return back_reference(t, group);
}

static piece named_reference(translator *t)
{
    const char *name = tr_regex_accept(&t->reader, '<') ? tr_regex_take_name(&t->reader, '>') : "";
    uint32_t group = tr_regex_group_number(t->group_names, name, strlen(name));
    if (!group)
        tr_regex_set_malformed(&t->reader, "\\k does not name an earlier group");
    return back_reference(t, group);
}

/* When Java repeats \R, it does not go back to split a CR LF. */
static piece line_break(translator *t)
{
    if (is_at_quantifier(t))
        return (piece){.text = "(?>\\r\\n|\\v)"};
    tr_strings forms =
        tr_forms_either(t->pool, fixed(t, "(?:\\r\\n)").forms, fixed(t, "\\v").forms);
    return (piece){"(?:\\r\\n|\\v)", forms};
}

static piece translate_escape(translator *t)
{
    uint32_t symbol = tr_regex_take_raw(&t->reader);
    switch (symbol) {
    case 'A':
        return fixed(t, "(?:\\A)");
    case 'z':
        return fixed(t, "(?:\\z)");
    case 'Z':
        return fixed(t, line_end(t, false));
    case 'G':
        t->has_callouts = true;
        return fixed(t, tr_pool_printf(t->pool, "(?:(?C%d))", TR_CALLOUT_PREVIOUS_END));
    case 'b':
    case 'B':
        if (t->reader.next[0] == '{' && t->reader.next[1] == 'g')
            tr_regex_set_unsupported(&t->reader, "\\b{g} has no equivalent");
        return fixed(t, word_boundary(t, symbol == 'b'));
    case 'R':
        return line_break(t);
    case 'X':
        return (piece){.text = "\\X"};
    case 'k':
        return named_reference(t);
    default:
        if (tr_symbol_is_digit(symbol) && symbol != '0')
            return numbered_reference(t, symbol - '0');
        return fixed(t, tr_regex_translate_escape(&t->reader, symbol));
    }
}

/* Reads up to the closing bracket, where the flags become `outer_flags` again. */
static piece translate_group_body(translator *t, uint32_t outer_flags)
{
    tr_regex_enter(&t->reader);
    piece body = translate_choice(t);
    if (!tr_regex_accept(&t->reader, ')'))
        tr_regex_set_malformed(&t->reader, "a group is not closed");
    tr_regex_leave(&t->reader);
    t->reader.flags = outer_flags;
    return body;
}

/* A group whose meaning would change if it were split into forms, so it has none. */
static piece translate_whole_group(translator *t, const char *opening)
{
    piece body = translate_group_body(t, t->reader.flags);
    return (piece){.text = tr_pool_printf(t->pool, "%s%s)", opening, body.text)};
}

static piece translate_capture(translator *t, const char *name)
{
    TR_APPEND(t->pool, &t->group_names, name);
    return translate_whole_group(t, "(");
}

static piece translate_named_capture(translator *t)
{
    const char *name = tr_regex_take_name(&t->reader, '>');
    bool is_valid = tr_is_letter(name[0]);
    for (const char *c = name; *c; c++)
        is_valid &= tr_is_letter(*c) || tr_is_digit(*c);
    if (!is_valid)
        tr_regex_set_malformed(&t->reader,
                               "a group's name must be a letter, then letters or digits");
    if (tr_regex_group_number(t->group_names, name, strlen(name)))
        tr_regex_set_malformed(&t->reader, "two groups have the same name");
    return translate_capture(t, name);
}

/* A lookbehind without forms goes to PCRE2 as it is, to be refused unless its length is fixed. */
static piece translate_lookaround(translator *t, bool is_behind)
{
    char sense = (char)tr_regex_take(&t->reader);
    uint32_t groups_before = t->group_names.count;
    bool was_behind = t->is_behind;
    t->is_behind = is_behind;
    piece body = translate_group_body(t, t->reader.flags);
    t->is_behind = was_behind;

    const char *text = body.forms.count ? tr_forms_print(t->pool, body.forms) : body.text;
    text = tr_pool_printf(t->pool, "(?:(?%s%c%s))", is_behind ? "<" : "", sense, text);
    /* Forms would repeat a capturing group, and so change the numbers. */
    return t->group_names.count == groups_before ? fixed(t, text) : (piece){.text = text};
}

static uint32_t flags_of_letter(uint32_t letter)
{
    switch (letter) {
    case 'i':
        return TR_REGEX_IGNORE_CASE;
    case 'u':
        return TR_REGEX_UNICODE_CASE;
    case 'U':
        return TR_REGEX_UNICODE_CLASSES | TR_REGEX_UNICODE_CASE;
    case 'm':
        return TR_REGEX_MULTILINE;
    case 's':
        return TR_REGEX_DOT_ALL;
    case 'd':
        return TR_REGEX_UNIX_LINES;
    case 'x':
        return TR_REGEX_COMMENTS;
    default:
        return 0;
    }
}

/* `(?flags:...)`, or `(?flags)`, which gives a piece without text. */
static piece translate_flag_group(translator *t)
{
    tr_regex_reader *reader = &t->reader;
    uint32_t outer_flags = reader->flags;
    while (flags_of_letter(tr_regex_peek(reader)))
        reader->flags |= flags_of_letter(tr_regex_take(reader));
    if (tr_regex_accept(reader, '-')) {
        while (flags_of_letter(tr_regex_peek(reader)))
            reader->flags &= ~flags_of_letter(tr_regex_take(reader));
    }
    if (tr_regex_accept(reader, ')'))
        return (piece){0};
    if (tr_regex_accept(reader, 'c'))
        tr_regex_set_unsupported(reader, "(?c) has no equivalent");
    if (!tr_regex_accept(reader, ':'))
        tr_regex_set_malformed(reader, "(? is followed by no known flag or kind of group");
    piece body = translate_group_body(t, outer_flags);
    return (piece){tr_pool_printf(t->pool, "(?:%s)", body.text),
                   tr_forms_group(t->pool, body.forms)};
}

static piece translate_group(translator *t)
{
    tr_regex_reader *reader = &t->reader;
    if (!tr_regex_accept(reader, '?'))
        return translate_capture(t, NULL);
    if (tr_regex_accept(reader, '>'))
        return translate_whole_group(t, "(?>");
    bool is_behind = tr_regex_accept(reader, '<');
    if (tr_symbol_is_one_of(tr_regex_peek(reader), "=!"))
        return translate_lookaround(t, is_behind);
    return is_behind ? translate_named_capture(t) : translate_flag_group(t);
}

static piece translate_atom(translator *t)
{
    /* Java lets a count in braces repeat nothing. */
    if (tr_regex_peek(&t->reader) == '{')
        return fixed(t, "(?:)");
    uint32_t symbol = tr_regex_take(&t->reader);
    switch (symbol) {
    case '(':
        return translate_group(t);
    case '[':
        return fixed(t, tr_regex_translate_class(&t->reader));
    case '\\':
        return translate_escape(t);
    case '.':
        return fixed(t, any_character(t));
    case '^':
        return fixed(t, line_start(t));
    case '$':
        return fixed(t, line_end(t, has_flag(t, TR_REGEX_MULTILINE)));
    default:
        if (tr_symbol_is_one_of(symbol, "*+?"))
            tr_regex_set_malformed(&t->reader, "a quantifier has nothing to repeat");
        return fixed(t, tr_regex_translate_character(&t->reader, tr_symbol_code_point(symbol)));
    }
}

static uint32_t take_count(tr_regex_reader *reader)
{
    if (!tr_symbol_is_digit(tr_regex_peek(reader)))
        tr_regex_set_malformed(reader, "'{' is not followed by a count");
    uint32_t count = 0;
    while (tr_symbol_is_digit(tr_regex_peek(reader))) {
        count = count * 10 + tr_regex_take(reader) - '0';
        if (count > MAX_REPEAT)
            tr_regex_set_unsupported(reader, "a count is above 65535");
    }
    return count;
}

static void take_bounds(tr_regex_reader *reader, uint32_t *least, uint32_t *most)
{
    uint32_t symbol = tr_regex_take(reader);
    if (symbol != '{') {
        *least = symbol == '+';
        *most = symbol == '?' ? 1 : UNBOUNDED;
        return;
    }
    *least = *most = take_count(reader);
    if (tr_regex_accept(reader, ','))
        *most = tr_regex_peek(reader) == '}' ? UNBOUNDED : take_count(reader);
    if (!tr_regex_accept(reader, '}') || *most < *least)
        tr_regex_set_malformed(reader, "braces hold no range of counts");
}

static piece translate_quantifier(translator *t, piece atom)
{
    if (!is_at_quantifier(t))
        return atom;
    uint32_t least;
    uint32_t most;
    take_bounds(&t->reader, &least, &most);
    tr_text text = {0};
    if (most == UNBOUNDED)
        tr_text_printf(t->pool, &text, "%s{%u,}", atom.text, least);
    else
        tr_text_printf(t->pool, &text, "%s{%u,%u}", atom.text, least, most);

    bool is_possessive = tr_regex_peek(&t->reader) == '+';
    if (tr_symbol_is_one_of(tr_regex_peek(&t->reader), "+?"))
        tr_text_printf(t->pool, &text, "%c", (char)tr_regex_take(&t->reader));
    if (is_possessive)
        return (piece){.text = text.chars};
    return (piece){text.chars, tr_forms_repeat(t->pool, atom.forms, least, most)};
}

static piece translate_sequence(translator *t)
{
    tr_text text = {0};
    tr_strings forms = fixed(t, "").forms;
    while (tr_regex_peek(&t->reader) != TR_SYMBOL_END &&
           !tr_symbol_is_one_of(tr_regex_peek(&t->reader), "|)")) {
        piece item = translate_atom(t);
        if (!item.text)
            continue;
        item = translate_quantifier(t, item);
        tr_text_add(t->pool, &text, item.text, strlen(item.text));
        forms = tr_forms_sequence(t->pool, forms, item.forms);
    }
    return (piece){tr_text_get(&text), forms};
}

static piece translate_choice(translator *t)
{
    piece first = translate_sequence(t);
    tr_text text = {0};
    tr_text_add(t->pool, &text, first.text, strlen(first.text));
    tr_strings forms = first.forms;
    while (tr_regex_accept(&t->reader, '|')) {
        piece next = translate_sequence(t);
        tr_text_printf(t->pool, &text, "|%s", next.text);
        forms = tr_forms_either(t->pool, forms, next.forms);
    }
    return (piece){tr_text_get(&text), forms};
}

tr_regex_translation tr_regex_translate(tr_pool *pool, const tr_str *pattern, bool for_ascii)
{
    translator t = {tr_regex_reader_make(pool, pattern), .pool = pool};
    t.reader.for_ascii = for_ascii;
    piece whole = translate_choice(&t);
    if (tr_regex_peek(&t.reader) != TR_SYMBOL_END)
        tr_regex_set_malformed(&t.reader, "a ')' closes no group");
    return (tr_regex_translation){whole.text, t.group_names, t.has_callouts, t.reader.problem};
}

uint32_t tr_regex_group_number(tr_strings group_names, const char *name, size_t length)
{
    for (uint32_t i = 0; i < group_names.count; i++) {
        const char *known = group_names.items[i];
        if (known && strlen(known) == length && memcmp(known, name, length) == 0)
            return i + 1;
    }
    return 0;
}
