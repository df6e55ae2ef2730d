#include "data/canonical.h"

#include "data/big_number.h"
#include "data/datetime.h"

bool tr_type_has_variants(const tr_type *type)
{
    static const tr_kind kinds[] = {TR_DATETIME, TR_BIGDECIMAL, TR_MAP, TR_BAG, TR_DYNAMIC};
    for (size_t i = 0; i < TR_LENGTH(kinds); i++) {
        if (tr_type_contains(type, kinds[i]))
            return true;
    }
    return false;
}

TR_KERNEL void drop_zones(const int64_t *datetimes, size_t count, int64_t *restrict out)
{
    for (size_t row = 0; row < count; row++)
        out[row] = tr_datetime_make(tr_datetime_millis(datetimes[row]), TR_ZONE_UTC);
}

tr_status tr_canonical(tr_task *task, const tr_vec *vec, const tr_vec **out)
{
    if (vec->type->kind == TR_BIGDECIMAL)
        return tr_big_apply(task, tr_big_strip_zeros, vec, vec->type, out);
    *out = vec;
    if (vec->type->kind != TR_DATETIME)
        return TR_OK;
    tr_vec *result = TR_NEED(tr_vec_new(task, vec->type, vec->count));
    result->nulls = vec->nulls;
    *out = result;
    drop_zones(vec->longs, vec->count, result->longs);
    return TR_OK;
}
