#include "fs/glob.h"

#include <unistr.h>

/* Each pair of braces can double the patterns. Every hour of ten years takes a tenth of this. */
#define MAX_EXPANSION_BYTES (64 * TR_MIB)

/* No file name is longer, and the bound keeps a run of `[` from taking quadratic time. */
enum { MAX_CLASS_BYTES = 255 };

static bool is_escape(const char *at)
{
    return at[0] == '\\' && at[1];
}

static bool is_negation(char c)
{
    return c == '^' || c == '!';
}

/* The `]` that closes the class at `at`, or NULL if no class starts there. */
static const char *class_end(const char *at)
{
    if (*at != '[')
        return NULL;
    const char *first = at + 1 + is_negation(at[1]);
    for (const char *end = first; *end && *end != '/' && end - at < MAX_CLASS_BYTES; end++) {
        if (*end == ']' && end > first)
            return end;
        end += is_escape(end);
    }
    return NULL;
}

/* Moves over one byte, escape or class. */
static const char *skip_atom(const char *at)
{
    const char *end = class_end(at);
    return end ? end + 1 : at + 1 + is_escape(at);
}

/* The first of `stops` that is outside all braces, or the end. */
static const char *find_outside_braces(const char *at, const char *stops)
{
    for (size_t depth = 0; *at && (depth || !strchr(stops, *at)); at = skip_atom(at)) {
        if (*at == '{')
            depth++;
        else if (*at == '}' && depth)
            depth--;
    }
    return at;
}

tr_strings tr_glob_split_list(tr_pool *pool, const char *list)
{
    tr_strings entries = {0};
    for (const char *at = list;; at++) {
        const char *start = at;
        at = find_outside_braces(start, ",");
        const char *end = at;
        while (start < end && (unsigned char)*start <= ' ')
            start++;
        while (start < end && (unsigned char)end[-1] <= ' ')
            end--;
        TR_APPEND(pool, &entries, tr_pool_copy(pool, start, (size_t)(end - start)));
        if (!*at)
            return entries;
    }
}

bool tr_glob_expand_braces(tr_pool *pool, const char *pattern, tr_strings *out)
{
    *out = (tr_strings){0};
    tr_strings queue = {0};
    TR_APPEND(pool, &queue, pattern);
    size_t total_bytes = 0;
    for (uint32_t i = 0; i < queue.count; i++) {
        const char *text = queue.items[i];
        const char *open = find_outside_braces(text, "{");
        const char *close = *open ? find_outside_braces(open + 1, "}") : open;
        if (!*close) {
            TR_APPEND(pool, out, text);
            continue;
        }
        for (const char *separator = open; separator != close;) {
            const char *choice = separator + 1;
            separator = find_outside_braces(choice, ",}");
            const char *expanded = tr_pool_printf(pool, "%.*s%.*s%s", (int)(open - text), text,
                                                  (int)(separator - choice), choice, close + 1);
            total_bytes += strlen(expanded) + sizeof expanded;
            if (total_bytes > MAX_EXPANSION_BYTES)
                return false;
            TR_APPEND(pool, &queue, expanded);
        }
    }
    return true;
}

const char *tr_glob_literal(tr_pool *pool, const char *segment)
{
    char *name = TR_POOL_NEW(pool, char, strlen(segment) + 1);
    char *end = name;
    for (const char *at = segment; *at; at++) {
        if (*at == '*' || *at == '?' || class_end(at))
            return NULL;
        at += is_escape(at);
        *end++ = *at;
    }
    return name;
}

/* Takes one UTF-8 character. A stray byte is a character of its own, beyond Unicode. */
static ucs4_t take_character(const char **at)
{
    ucs4_t character;
    int length = u8_strmbtouc(&character, (const uint8_t *)*at);
    if (length <= 0)
        return 0x110000 + (uint8_t)(*(*at)++);
    *at += length;
    return character;
}

static ucs4_t take_pattern_character(const char **at)
{
    *at += is_escape(*at);
    return take_character(at);
}

static bool class_contains(const char *start, const char *end, ucs4_t character)
{
    bool is_negated = is_negation(start[1]);
    for (const char *at = start + 1 + is_negated; at < end;) {
        ucs4_t low = take_pattern_character(&at);
        ucs4_t high = low;
        if (*at == '-' && at + 1 < end) {
            at++;
            high = take_pattern_character(&at);
        }
        if (low <= character && character <= high)
            return !is_negated;
    }
    return is_negated;
}

/* Matches one character of the name against what is next in the pattern, and takes both. */
static bool take_match(const char **pattern, const char **name)
{
    const char *start = *pattern;
    if (!*start)
        return false;
    ucs4_t character = take_character(name);
    const char *end = class_end(start);
    if (!end)
        return take_pattern_character(pattern) == character || *start == '?';
    *pattern = end + 1;
    return class_contains(start, end, character);
}

bool tr_glob_matches(const char *segment, const char *name)
{
    if (tr_name_is_hidden(name) && segment[is_escape(segment)] != name[0])
        return false;

    /* On a mismatch only the last star need take more, so the time is never exponential. */
    const char *pattern = segment;
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (!take_match(&pattern, &name)) {
            if (!after_star)
                return false;
            take_character(&star_end);
            pattern = after_star;
            name = star_end;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
