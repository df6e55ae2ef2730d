/* The schema of BinStorage's records. Pig takes it from the first record, and later values keep
 * their own types whatever it says. Vectors cannot do that, so what the next records contradict is
 * left untyped. */
#pragma once

#include "format/bin_storage_decode.h"

/* A tuple type without names, or a row if the records differ in width. There is a record at least.
 */
tr_status tr_bin_guess_schema(tr_task *task, tr_pool *pool, tr_bin_values records,
                              const tr_type **out);
