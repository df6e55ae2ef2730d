/* PCRE2 looks behind only for alternatives of fixed length, while Java takes any pattern of bounded
 * length. The forms of a pattern are such alternatives that together match the same: those of
 * `ab?c{1,2}` are `ac`, `acc`, `abc` and `abcc`.
 *
 * An empty list means that there are too many forms, and every operation passes that on. */
#pragma once

#include "base/pool.h"

tr_strings tr_forms_single(tr_pool *pool, const char *pattern);
tr_strings tr_forms_either(tr_pool *pool, tr_strings a, tr_strings b);
tr_strings tr_forms_sequence(tr_pool *pool, tr_strings first, tr_strings second);

/* Each of `forms` must be able to take a quantifier. */
tr_strings tr_forms_repeat(tr_pool *pool, tr_strings forms, uint32_t least, uint32_t most);

/* Puts each form in a group that does not capture. */
tr_strings tr_forms_group(tr_pool *pool, tr_strings forms);

/* The forms as alternatives. */
const char *tr_forms_print(tr_pool *pool, tr_strings forms);
