/* Some values are equal although they are not the same: datetimes in different zones, decimals of
 * different scales, and bags or maps in different orders. One value stands for all that are equal
 * to it, so that they can be compared and hashed as bytes. */
#pragma once

#include "data/vec.h"

/* Whether equal values of this type may differ. */
bool tr_type_has_variants(const tr_type *type);

/* Datetimes in UTC, and decimals without trailing zeros. Other vectors stay as they are: for nested
 * and dynamic values see tr_pack_canonical. */
tr_status tr_canonical(tr_task *task, const tr_vec *vec, const tr_vec **out);
