/* A cursor over a pattern in Java's syntax. It hides \Q...\E and, under (?x), comments.
 *
 * The first problem is recorded and moves the cursor to the end, so parsers need no error paths:
 * they run out of input, and their result is thrown away. */
#pragma once

#include "base/pool.h"
#include "data/str.h"

enum { TR_MAX_CODE_POINT = 0x10ffff };

/* A symbol is a code point, or one of these. */
enum {
    TR_SYMBOL_END = 1 << 21,
    TR_SYMBOL_QUOTED = 1 << 22, /* added to a code point, so that it equals no metacharacter */
};

typedef enum tr_regex_flag {
    TR_REGEX_IGNORE_CASE = 1 << 0,     /* (?i) */
    TR_REGEX_UNICODE_CASE = 1 << 1,    /* (?u) */
    TR_REGEX_UNICODE_CLASSES = 1 << 2, /* (?U) */
    TR_REGEX_MULTILINE = 1 << 3,       /* (?m) */
    TR_REGEX_DOT_ALL = 1 << 4,         /* (?s) */
    TR_REGEX_UNIX_LINES = 1 << 5,      /* (?d) */
    TR_REGEX_COMMENTS = 1 << 6,        /* (?x) */
} tr_regex_flag;

typedef struct tr_regex_problem {
    const char *message; /* NULL if there is none */
    bool is_unsupported; /* Java may well accept the pattern */
} tr_regex_problem;

typedef struct tr_regex_reader {
    tr_pool *pool;
    const uint32_t *next;
    uint32_t flags;
    bool for_ascii; /* the translation will meet only ASCII text */
    uint32_t depth;
    tr_regex_problem problem;
} tr_regex_reader;

tr_regex_reader tr_regex_reader_make(tr_pool *pool, const tr_str *pattern);

uint32_t tr_regex_peek(tr_regex_reader *reader);
uint32_t tr_regex_take(tr_regex_reader *reader);

/* Takes the next symbol even if it is white space, as after a backslash. */
uint32_t tr_regex_take_raw(tr_regex_reader *reader);

/* Takes the next symbol if it is `symbol`. */
bool tr_regex_accept(tr_regex_reader *reader, uint32_t symbol);

/* The printable ASCII text up to `closer`, which is taken too. */
const char *tr_regex_take_name(tr_regex_reader *reader, uint32_t closer);

/* The character that a backslash and `symbol` begin, as in \t, \x41 and \. */
uint32_t tr_regex_take_escaped(tr_regex_reader *reader, uint32_t symbol);

/* Brackets a group or class, to bound the recursion. */
void tr_regex_enter(tr_regex_reader *reader);
void tr_regex_leave(tr_regex_reader *reader);

void tr_regex_set_malformed(tr_regex_reader *reader, const char *message);
void tr_regex_set_unsupported(tr_regex_reader *reader, const char *message);

TR_INLINE uint32_t tr_symbol_code_point(uint32_t symbol)
{
    return symbol & ~(uint32_t)TR_SYMBOL_QUOTED;
}

TR_INLINE bool tr_symbol_is_digit(uint32_t symbol)
{
    return symbol >= '0' && symbol <= '9';
}

TR_INLINE bool tr_symbol_is_letter(uint32_t symbol)
{
    return symbol < 0x80 && tr_is_letter((char)symbol);
}

TR_INLINE bool tr_symbol_is_one_of(uint32_t symbol, const char *characters)
{
    return symbol > 0 && symbol < 0x80 && strchr(characters, (int)symbol);
}
