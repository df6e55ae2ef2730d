#include "format/xml_scan.h"

typedef enum markup_kind { OTHER, START_TAG, END_TAG, EMPTY_TAG, SECTION } markup_kind;

typedef struct markup {
    markup_kind kind;
    const char *end; /* NULL if the text ends too early */
} markup;

typedef struct scanner {
    const char *name;
    size_t name_length;
    const char *end;
} scanner;

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static const char *skip_spaces(const scanner *s, const char *next)
{
    while (next < s->end && is_space(*next))
        next++;
    return next;
}

/* Whether the text has `word` at `place`, as far as it goes. */
static bool may_have(const scanner *s, const char *place, const char *word, size_t length)
{
    return memcmp(place, word, tr_min(length, (size_t)(s->end - place))) == 0;
}

/* Text in which tags do not count. */
static markup read_section(const scanner *s, const char *start)
{
    static const char *const brackets[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", ">"}};
    for (size_t i = 0; i < TR_LENGTH(brackets); i++) {
        size_t opening_length = strlen(brackets[i][0]);
        size_t closing_length = strlen(brackets[i][1]);
        if (!may_have(s, start, brackets[i][0], opening_length))
            continue;
        const char *inside = start + tr_min(opening_length, (size_t)(s->end - start));
        const char *closing =
            memmem(inside, (size_t)(s->end - inside), brackets[i][1], closing_length);
        return (markup){SECTION, closing ? closing + closing_length : NULL};
    }
    return (markup){OTHER, start + 1};
}

/* The place after a tag's `>`, which may also stand in the value of an attribute. */
static const char *end_of_tag(const scanner *s, const char *next)
{
    while (next && next < s->end) {
        char c = *next++;
        if (c == '>')
            return next;
        if (c != '=')
            continue;
        next = skip_spaces(s, next);
        if (next < s->end && (*next == '"' || *next == '\'')) {
            const char *closing = memchr(next + 1, *next, (size_t)(s->end - next - 1));
            next = closing ? closing + 1 : NULL;
        }
    }
    return NULL;
}

/* `start` is at a `<`. Tags of other names are not read, since they hold no `<`. */
static markup read_markup(const scanner *s, const char *start)
{
    const char *next = start + 1;
    if (next < s->end && (*next == '!' || *next == '?'))
        return read_section(s, start);
    bool is_end_tag = next < s->end && *next == '/';
    next = skip_spaces(s, next + is_end_tag);
    if (next < s->end && (*next != *s->name || !may_have(s, next, s->name, s->name_length)))
        return (markup){OTHER, next};
    if ((size_t)(s->end - next) <= s->name_length)
        return (markup){OTHER, NULL};
    next += s->name_length;
    if (!is_space(*next) && *next != '>' && *next != '/')
        return (markup){OTHER, next};
    const char *end = end_of_tag(s, next);
    if (is_end_tag)
        return (markup){END_TAG, end};
    return (markup){end && end[-2] == '/' ? EMPTY_TAG : START_TAG, end};
}

/* `*next` is just after the start tag, and becomes the end of the element. */
static tr_xml_finding find_end_tag(const scanner *s, const char **next)
{
    tr_xml_finding if_open = TR_XML_OPEN_ELEMENT;
    for (size_t depth = 1; depth > 0;) {
        const char *bracket = memchr(*next, '<', (size_t)(s->end - *next));
        if (!bracket)
            return if_open;
        markup found = read_markup(s, bracket);
        if (!found.end)
            return found.kind == SECTION ? TR_XML_OPEN_MARKUP : if_open;
        if (found.kind == START_TAG || found.kind == EMPTY_TAG)
            if_open = TR_XML_OPEN_MARKUP;
        depth += found.kind == START_TAG;
        depth -= found.kind == END_TAG;
        *next = found.end;
    }
    return TR_XML_ELEMENT;
}

tr_xml_finding tr_xml_find_element(const char *name, const char *text, size_t length, size_t limit,
                                   size_t *start, size_t *end)
{
    const scanner s = {name, strlen(name), text + length};
    limit = tr_min(limit, length);
    for (*start = 0; *start < limit;) {
        const char *bracket = memchr(text + *start, '<', limit - *start);
        *start = bracket ? (size_t)(bracket - text) : limit;
        if (!bracket)
            break;
        markup found = read_markup(&s, bracket);
        if (!found.end)
            return found.kind == SECTION ? TR_XML_OPEN_MARKUP : TR_XML_OPEN_ELEMENT;
        if (found.kind == START_TAG || found.kind == EMPTY_TAG) {
            tr_xml_finding finding =
                found.kind == START_TAG ? find_end_tag(&s, &found.end) : TR_XML_ELEMENT;
            *end = (size_t)(found.end - text);
            return finding;
        }
        *start = (size_t)(found.end - text);
    }
    return TR_XML_NOTHING;
}
