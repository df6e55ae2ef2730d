#include "func/regex_property.h"

#include <strings.h>
#include <unictype.h>

typedef struct property {
    const char *names; /* each followed by a space */
    const char *members;
    const char *members_ignoring_case; /* if they differ */
} property;

#define CASED "\\p{Lowercase}\\p{Uppercase}\\p{Lt}"
#define VISIBLE "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"

/* These need no prefix, and their case counts. */
static const property plain_properties[] = {
    {"ASCII ", "\\x00-\\x7f", NULL},
    {"Alnum ", "0-9A-Za-z", NULL},
    {"Alpha ", "A-Za-z", NULL},
    {"Blank ", "\\t\\x20", NULL},
    {"Cntrl ", "\\x00-\\x1f\\x7f", NULL},
    {"Digit ", "\\d", NULL},
    {"Graph ", "!-~", NULL},
    {"Lower ", "a-z", "A-Za-z"},
    {"Print ", "\\x20-~", NULL},
    {"Punct ", "!-/:-@\\[-`{-~", NULL},
    {"Space ", "\\s", NULL},
    {"Upper ", "A-Z", "A-Za-z"},
    {"XDigit ", "0-9A-Fa-f", NULL},
    {"all ", "\\p{Any}", NULL},
    {"L1 ", "\\x00-\\xff", NULL},
    {"LC ", "\\p{L&}", NULL},
    {"LD javaLetterOrDigit ", "\\p{L}\\p{Nd}", NULL},
    {"Ll ", "\\p{Ll}", "\\p{L&}"},
    {"Lt ", "\\p{Lt}", "\\p{L&}"},
    {"Lu ", "\\p{Lu}", "\\p{L&}"},
    {"javaAlphabetic ", "\\p{Alphabetic}", NULL},
    {"javaDefined ", "\\P{Cn}", NULL},
    {"javaDigit ", "\\p{Nd}", NULL},
    {"javaISOControl ", "\\p{Cc}", NULL},
    {"javaIdeographic ", "\\p{Ideographic}", NULL},
    {"javaLetter ", "\\p{L}", NULL},
    {"javaLowerCase ", "\\p{Lowercase}", CASED},
    {"javaSpaceChar ", "\\p{Z}", NULL},
    {"javaTitleCase ", "\\p{Lt}", CASED},
    {"javaUpperCase ", "\\p{Uppercase}", CASED},
    {"javaWhitespace ",
     "\\t-\\r\\x1c-\\x20\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}"
     "\\x{3000}",
     NULL},
    {0},
};

/* The other general categories, which PCRE2 spells the same. */
static const char categories[] = "C Cc Cf Cn Co Cs L Lm Lo M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi "
                                 "Po Ps S Sc Sk Sm So Z Zl Zp Zs ";

/* What the POSIX names mean after "Is" or under (?U). */
static const property unicode_posix_properties[] = {
    {"Alnum ", "\\p{Alphabetic}\\p{Nd}", NULL},
    {"Alpha ", "\\p{Alphabetic}", NULL},
    {"Blank ", "\\t\\p{Zs}", NULL},
    {"Cntrl ", "\\p{Cc}", NULL},
    {"Digit ", "\\p{Nd}", NULL},
    {"Graph ", VISIBLE, NULL},
    {"Lower ", "\\p{Lowercase}", CASED},
    {"Print ", VISIBLE "\\p{Zs}", NULL},
    {"Punct ", "\\p{P}", NULL},
    {"Space ", "\\p{White_Space}", NULL},
    {"Upper ", "\\p{Uppercase}", CASED},
    {"XDigit ", "\\p{Nd}\\p{Hex_Digit}", NULL},
    {0},
};

/* These follow "Is". */
static const property binary_properties[] = {
    {"Alphabetic ", "\\p{Alphabetic}", NULL},
    {"Assigned ", "\\P{Cn}", NULL},
    {"Control ", "\\p{Cc}", NULL},
    {"Emoji ", "\\p{Emoji}", NULL},
    {"Emoji_Component ", "\\p{Emoji_Component}", NULL},
    {"Emoji_Modifier ", "\\p{Emoji_Modifier}", NULL},
    {"Emoji_Modifier_Base ", "\\p{Emoji_Modifier_Base}", NULL},
    {"Emoji_Presentation ", "\\p{Emoji_Presentation}", NULL},
    {"Extended_Pictographic ", "\\p{Extended_Pictographic}", NULL},
    {"HexDigit Hex_Digit ", "\\p{Nd}\\p{Hex_Digit}", NULL},
    {"Ideographic ", "\\p{Ideographic}", NULL},
    {"JoinControl Join_Control ", "\\p{Join_Control}", NULL},
    {"Letter ", "\\p{L}", NULL},
    {"Lowercase ", "\\p{Lowercase}", CASED},
    {"NoncharacterCodePoint Noncharacter_Code_Point ", "\\p{Noncharacter_Code_Point}", NULL},
    {"Punctuation ", "\\p{P}", NULL},
    {"Titlecase ", "\\p{Lt}", CASED},
    {"Uppercase ", "\\p{Uppercase}", CASED},
    {"WhiteSpace White_Space ", "\\p{White_Space}", NULL},
    {"Word ", "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}", NULL},
    {0},
};

typedef int name_comparison(const char *a, const char *b, size_t length);

static bool is_listed(const char *names, const char *name, name_comparison *compare)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        if (length == strlen(name) && compare(names, name, length) == 0)
            return true;
        names += length + 1;
    }
    return false;
}

static const char *look_up(const tr_regex_reader *reader, const property *table, const char *name,
                           name_comparison *compare)
{
    for (const property *entry = table; entry->names; entry++) {
        if (!is_listed(entry->names, name, compare))
            continue;
        bool ignores_case = reader->flags & TR_REGEX_IGNORE_CASE;
        return ignores_case && entry->members_ignoring_case ? entry->members_ignoring_case
                                                            : entry->members;
    }
    return NULL;
}

static const char *find_plain(const tr_regex_reader *reader, const char *name)
{
    if (is_listed(categories, name, strncmp))
        return tr_pool_printf(reader->pool, "\\p{%s}", name);
    return look_up(reader, plain_properties, name, strncmp);
}

/* PCRE2 judges the name. Without "sc=" it would add characters that the script merely shares. */
static const char *find_script(const tr_regex_reader *reader, const char *name)
{
    for (const char *c = name; *c; c++) {
        if (!tr_is_letter(*c) && *c != '_')
            return NULL;
    }
    return tr_pool_printf(reader->pool, "\\p{sc=%s}", name);
}

static bool is_same_block_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!*a || strncasecmp(a, b, 1) != 0)
            return !*a && !*b;
    }
}

static const char *find_block(const tr_regex_reader *reader, const char *name)
{
    /* Java also knows the names that Unicode has since changed. */
    static const char *const renamed[][2] = {
        {"Greek", "Greek and Coptic"},
        {"Cyrillic Supplementary", "Cyrillic Supplement"},
        {"Combining Marks for Symbols", "Combining Diacritical Marks for Symbols"},
    };
    for (size_t i = 0; i < TR_LENGTH(renamed); i++) {
        if (is_same_block_name(name, renamed[i][0]))
            name = renamed[i][1];
    }
    const uc_block_t *blocks;
    size_t count;
    uc_all_blocks(&blocks, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_same_block_name(name, blocks[i].name))
            return tr_pool_printf(reader->pool, "\\x{%x}-\\x{%x}", blocks[i].start, blocks[i].end);
    }
    return NULL;
}

static const char *find_by_key(const tr_regex_reader *reader, const char *key, const char *value)
{
    if (is_listed("sc script ", key, strncasecmp))
        return find_script(reader, value);
    if (is_listed("blk block ", key, strncasecmp))
        return find_block(reader, value);
    return is_listed("gc general_category ", key, strncasecmp) ? find_plain(reader, value) : NULL;
}

static const char *find_after_is(const tr_regex_reader *reader, const char *name)
{
    const char *members = look_up(reader, binary_properties, name, strncasecmp);
    if (!members)
        members = look_up(reader, unicode_posix_properties, name, strncasecmp);
    if (!members)
        members = find_plain(reader, name);
    return members ? members : find_script(reader, name);
}

const char *tr_regex_property(const tr_regex_reader *reader, const char *name)
{
    const char *equals = strchr(name, '=');
    if (equals)
        return find_by_key(reader, tr_pool_copy(reader->pool, name, (size_t)(equals - name)),
                           equals + 1);
    if (strncmp(name, "In", 2) == 0)
        return find_block(reader, name + 2);
    if (strncmp(name, "Is", 2) == 0)
        return find_after_is(reader, name + 2);
    const char *members = NULL;
    if (reader->flags & TR_REGEX_UNICODE_CLASSES)
        members = look_up(reader, unicode_posix_properties, name, strncasecmp);
    return members ? members : find_plain(reader, name);
}
