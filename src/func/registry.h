/* The table of all built-in functions. */
#pragma once

#include "func/function.h"

typedef TR_LIST(const tr_function *) tr_overloads;

/* The entries that a name stands for, with or without Pig's package; none if it is unknown. */
tr_overloads tr_registry_find(tr_pool *pool, const char *name);
