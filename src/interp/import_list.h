/* The property udf.import.list: packages, with colons between them, whose functions a script may
 * call by their short names. */
#pragma once

#include "plan/bind.h"

/* Gives the functions in a statement that is not bound yet their full names. */
tr_status tr_apply_import_list(tr_binder *binder, const tr_statement *statement);
