/* Casts between a big number and a boolean or any other number. */
#pragma once

#include "data/vec.h"

tr_status tr_cast_big(tr_task *task, const tr_vec *vec, const tr_type *to, const tr_vec **out);
