/* Java's regular expressions, run by PCRE2 or, for plain text, by simple searches.
 *
 * A compiled regex is shared between threads. Each thread matches through a matcher of its own:
 * open it, then for each text call tr_matcher_start and tr_matcher_next, and at last close it. */
#pragma once

#include "data/vec.h"
#include "func/regex_reader.h"

typedef struct tr_regex tr_regex;
typedef struct tr_matcher tr_matcher;

/* NULL if the pattern has a problem. With `is_whole` it matches only a whole text. */
tr_regex *tr_regex_compile(tr_pool *pool, const tr_str *pattern, bool is_whole,
                           tr_regex_problem *problem);

/* Generates machine code, which pays for itself after some dozens of matches. */
void tr_regex_accelerate(tr_pool *pool, tr_regex *regex);

/* One entry for each group from 1 on: its name, or NULL. */
tr_strings tr_regex_group_names(const tr_regex *regex);

/* The text that the pattern stands for, if it is plain text and not empty; else NULL. */
const tr_str *tr_regex_plain_text(const tr_regex *regex);

/* `is_ascii` promises that every text will be. Returns NULL if memory is refused. */
tr_matcher *tr_matcher_open(const tr_regex *regex, bool is_ascii);

/* NULL is ignored. */
void tr_matcher_close(tr_matcher *matcher);

const tr_regex *tr_matcher_regex(const tr_matcher *matcher);

/* `text` is borrowed until the next start. */
void tr_matcher_start(tr_matcher *matcher, const tr_str *text);

/* Finds the first match, or the one after the last. Fails if that takes too much time or memory. */
tr_status tr_matcher_next(tr_task *task, tr_matcher *matcher, bool *found);

/* Where a group of the last match lies, in bytes; group 0 is the whole match. */
typedef struct tr_group {
    size_t start; /* TR_NOT_FOUND if the group took no part */
    size_t end;
} tr_group;

tr_group tr_matcher_group(const tr_matcher *matcher, uint32_t number);
