/* PCRE2's classes neither nest nor intersect, so those operations become lookaheads. And it has no
 * way to ignore the case of ASCII only, as Java's (?i) does, so both cases are written out. */
#include "func/regex_class.h"

#include "func/regex_property.h"

/* A union of characters. */
typedef struct character_set {
    tr_text members;          /* what fits between one pair of square brackets */
    tr_text caseless_members; /* likewise, matched in any of Unicode's cases */
    tr_text others;           /* patterns for the rest, each after a '|' */
} character_set;

static bool is_empty(const character_set *set)
{
    return !set->members.length && !set->caseless_members.length && !set->others.length;
}

static bool has_only_members(const character_set *set)
{
    return !set->caseless_members.length && !set->others.length;
}

static void add_pattern(tr_pool *pool, character_set *set, const char *pattern)
{
    tr_text_printf(pool, &set->others, "|%s", pattern);
}

static void add_set(tr_pool *pool, character_set *set, const character_set *other)
{
    tr_text_printf(pool, &set->members, "%s", tr_text_get(&other->members));
    tr_text_printf(pool, &set->caseless_members, "%s", tr_text_get(&other->caseless_members));
    tr_text_printf(pool, &set->others, "%s", tr_text_get(&other->others));
}

static const char *print_set(tr_pool *pool, const character_set *set)
{
    if (has_only_members(set))
        return tr_pool_printf(pool, "[%s]", tr_text_get(&set->members));
    tr_text choices = {0};
    if (set->members.length)
        tr_text_printf(pool, &choices, "|[%s]", set->members.chars);
    if (set->caseless_members.length)
        tr_text_printf(pool, &choices, "|(?i:[%s])", set->caseless_members.chars);
    tr_text_printf(pool, &choices, "%s", tr_text_get(&set->others));
    /* Atomic, or a character that is in several choices would be retried for each. */
    return tr_pool_printf(pool, "(?>%s)", tr_text_get(&choices) + 1);
}

static const char *print_complement(tr_pool *pool, const character_set *set)
{
    if (has_only_members(set))
        return tr_pool_printf(pool, "[^%s]", tr_text_get(&set->members));
    return tr_pool_printf(pool, "(?:(?!%s)(?s:.))", print_set(pool, set));
}

static void print_range(tr_pool *pool, tr_text *members, size_t first, size_t last)
{
    if (first == last)
        tr_text_printf(pool, members, "\\x{%zx}", first);
    else
        tr_text_printf(pool, members, "\\x{%zx}-\\x{%zx}", first, last);
}

/* Adds the other case of the range's part in the alphabet that starts at `a`. */
static void add_other_case(tr_pool *pool, character_set *set, size_t first, size_t last, size_t a)
{
    first = tr_max(first, a);
    last = tr_min(last, a + ('z' - 'a'));
    if (first <= last)
        print_range(pool, &set->members, first ^ 0x20, last ^ 0x20);
}

static void add_range(tr_regex_reader *reader, character_set *set, uint32_t first, uint32_t last)
{
    bool ignores_case = reader->flags & TR_REGEX_IGNORE_CASE;
    if (ignores_case && (reader->flags & TR_REGEX_UNICODE_CASE)) {
        print_range(reader->pool, &set->caseless_members, first, last);
        return;
    }
    print_range(reader->pool, &set->members, first, last);
    if (ignores_case) {
        add_other_case(reader->pool, set, first, last, 'a');
        add_other_case(reader->pool, set, first, last, 'A');
    }
}

static void add_property(tr_regex_reader *reader, character_set *set, const char *name,
                         bool is_negated)
{
    const char *members = tr_regex_property(reader, name);
    if (!members) {
        tr_regex_set_unsupported(reader, tr_pool_printf(reader->pool, "\\p{%s} is unknown", name));
    } else if (is_negated) {
        add_pattern(reader->pool, set, tr_pool_printf(reader->pool, "[^%s]", members));
    } else {
        tr_text_printf(reader->pool, &set->members, "%s", members);
    }
}

static const char *take_property_name(tr_regex_reader *reader)
{
    if (tr_regex_accept(reader, '{'))
        return tr_regex_take_name(reader, '}');
    uint32_t letter = tr_regex_take(reader);
    if (!tr_symbol_is_letter(letter))
        tr_regex_set_malformed(reader, "\\p lacks a name");
    return tr_pool_printf(reader->pool, "%c", (char)letter);
}

static const char *unicode_name_of_shorthand(uint32_t letter)
{
    if (letter == 'd')
        return "IsDigit";
    return letter == 's' ? "IsWhite_Space" : "IsWord";
}

/* \D, \S and \W are spelled out: next to a property, PCRE2 10.42 misjudges wide characters. */
static void add_negated_shorthand(tr_regex_reader *reader, character_set *set, uint32_t letter)
{
    const char *ranges = "\\x00-/:-@\\[-\\^`{-";
    if (letter == 'd')
        ranges = "\\x00-/:-";
    else if (letter == 's')
        ranges = "\\x00-\\x08\\x0e-\\x1f!-";
    tr_text_printf(reader->pool, &set->members, "%s\\x{%x}", ranges,
                   reader->for_ascii ? 0xff : TR_MAX_CODE_POINT);
}

/* Adds the class that a backslash and `symbol` begin; false if they begin none. */
static bool add_named_class(tr_regex_reader *reader, character_set *set, uint32_t symbol)
{
    if (!tr_symbol_is_one_of(symbol, "dDhHpPsSvVwW"))
        return false;
    uint32_t letter = symbol | 0x20;
    if (letter == 'p')
        add_property(reader, set, take_property_name(reader), symbol != letter);
    else if ((reader->flags & TR_REGEX_UNICODE_CLASSES) && tr_symbol_is_one_of(letter, "dsw"))
        add_property(reader, set, unicode_name_of_shorthand(letter), symbol != letter);
    else if (tr_symbol_is_one_of(symbol, "DSW"))
        add_negated_shorthand(reader, set, letter);
    else
        tr_text_printf(reader->pool, &set->members, "\\%c", (char)symbol);
    return true;
}

/* A hyphen before a square bracket is an ordinary character. */
static bool accept_range_hyphen(tr_regex_reader *reader)
{
    if (tr_regex_peek(reader) != '-' || tr_symbol_is_one_of(reader->next[1], "[]"))
        return false;
    return tr_regex_accept(reader, '-');
}

/* At either end of a range, Java reads \v as the vertical tab. */
static uint32_t take_escaped_range_end(tr_regex_reader *reader, uint32_t symbol)
{
    return symbol == 'v' ? '\v' : tr_regex_take_escaped(reader, symbol);
}

static void add_member(tr_regex_reader *reader, character_set *set)
{
    uint32_t first = tr_regex_take(reader);
    if (first == '\\') {
        uint32_t symbol = tr_regex_take_raw(reader);
        bool is_tab = symbol == 'v' && *reader->next == '-';
        if (!is_tab && add_named_class(reader, set, symbol))
            return;
        first = take_escaped_range_end(reader, symbol);
    }
    uint32_t last = first;
    if (accept_range_hyphen(reader)) {
        last = tr_regex_take(reader);
        if (last == '\\')
            last = take_escaped_range_end(reader, tr_regex_take_raw(reader));
    }
    if (tr_symbol_code_point(last) < tr_symbol_code_point(first))
        tr_regex_set_malformed(reader, "a range of characters runs backwards");
    add_range(reader, set, tr_symbol_code_point(first), tr_symbol_code_point(last));
}

static bool accept_intersection(tr_regex_reader *reader)
{
    tr_regex_reader ahead = *reader;
    if (!tr_regex_accept(&ahead, '&') || tr_regex_take(&ahead) != '&')
        return false;
    *reader = ahead;
    return true;
}

static void add_nested_class(tr_regex_reader *reader, character_set *set);

/* Reads up to the closing bracket, which in first place is an ordinary character. */
static character_set take_class_body(tr_regex_reader *reader)
{
    tr_pool *pool = reader->pool;
    tr_text conditions = {0}; /* a lookahead for each operand before the last && */
    character_set set = {0};
    while (is_empty(&set) || !tr_regex_accept(reader, ']')) {
        if (tr_regex_peek(reader) == TR_SYMBOL_END) {
            tr_regex_set_malformed(reader, "a character class is not closed");
            break;
        }
        if (tr_regex_accept(reader, '[')) {
            add_nested_class(reader, &set);
        } else if (accept_intersection(reader)) {
            if (is_empty(&set) || tr_symbol_is_one_of(tr_regex_peek(reader), "&]"))
                tr_regex_set_unsupported(reader, "&& lacks a class on one side");
            tr_text_printf(pool, &conditions, "(?=%s)", print_set(pool, &set));
            set = (character_set){0};
        } else {
            add_member(reader, &set);
        }
    }
    if (!conditions.length)
        return set;
    character_set common = {0};
    add_pattern(pool, &common,
                tr_pool_printf(pool, "%s%s", conditions.chars, print_set(pool, &set)));
    return common;
}

static void add_nested_class(tr_regex_reader *reader, character_set *set)
{
    tr_regex_enter(reader);
    if (*reader->next == '^') {
        add_pattern(reader->pool, set, tr_regex_translate_class(reader));
    } else {
        character_set nested = take_class_body(reader);
        add_set(reader->pool, set, &nested);
    }
    tr_regex_leave(reader);
}

/* A '^' negates the whole class, with all that is nested in it. */
const char *tr_regex_translate_class(tr_regex_reader *reader)
{
    bool is_negated = *reader->next == '^' && tr_regex_accept(reader, '^');
    character_set set = take_class_body(reader);
    return is_negated ? print_complement(reader->pool, &set) : print_set(reader->pool, &set);
}

const char *tr_regex_translate_character(tr_regex_reader *reader, uint32_t code_point)
{
    character_set set = {0};
    add_range(reader, &set, code_point, code_point);
    return print_set(reader->pool, &set);
}

const char *tr_regex_translate_escape(tr_regex_reader *reader, uint32_t symbol)
{
    character_set set = {0};
    if (add_named_class(reader, &set, symbol))
        return print_set(reader->pool, &set);
    return tr_regex_translate_character(reader, tr_regex_take_escaped(reader, symbol));
}
