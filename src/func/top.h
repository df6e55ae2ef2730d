/* What the planner needs to know of TOP. */
#pragma once

#include "func/function.h"

/* Whether the call is one of TOP; if so, in which direction it sorts. */
bool tr_call_is_top(const tr_call *call, bool *is_descending);
