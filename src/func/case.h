/* Changes of case, for the functions of other families. */
#pragma once

#include "func/builder.h"

/* The builder has no string in hand. `out` may be `str`. */
tr_status tr_str_to_upper(tr_builder *builder, const tr_str *str, tr_str *out);
