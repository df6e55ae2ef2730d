/* The operators of expressions, over whole vectors. A null operand gives null. */
#pragma once

#include "lang/ast.h"

/* Ints and longs wrap round. A zero divisor gives null, as does a big number beyond its limits. */
tr_status tr_arithmetic(tr_task *task, tr_operator op, const tr_vec *a, const tr_vec *b,
                        const tr_vec **out);
tr_status tr_negate(tr_task *task, const tr_vec *a, const tr_vec **out);

/* `b` may have a single row, which then stands for all. */
tr_status tr_compare(tr_task *task, tr_operator op, const tr_vec *a, const tr_vec *b,
                     const tr_vec **out);
