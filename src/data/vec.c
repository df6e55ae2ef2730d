#include "data/vec.h"

/* The places of the set bits of each 4-bit number. */
static const uint32_t bit_places[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
};

/* Takes eight flags at a time, and writes whole groups of four of which only some count. */
TR_KERNEL uint32_t list_rows(const uint8_t *flags, size_t count, bool wanted,
                             uint32_t *restrict rows)
{
    uint64_t inversion = wanted ? 0 : tr_repeat_byte(1);
    size_t kept = 0;
    size_t row = 0;
    for (; row + 8 <= count; row += 8) {
        uint64_t bits = (tr_load_word(flags + row) ^ inversion) * 0x0102040810204080 >> 56;
        for (size_t half = 0; half < 8; half += 4) {
            uint64_t group = bits >> half & 15;
            for (size_t i = 0; i < 4; i++)
                rows[kept + i] = (uint32_t)(row + half) + bit_places[group][i];
            kept += (size_t)__builtin_popcountll(group);
        }
    }
    for (; row < count; row++) {
        rows[kept] = (uint32_t)row;
        kept += flags[row] == wanted;
    }
    return (uint32_t)kept;
}

tr_status tr_sel_where(tr_task *task, const uint8_t *flags, uint32_t count, bool wanted,
                       tr_sel *out)
{
    *out = tr_sel_all(count);
    if (memchr(flags, !wanted, count)) {
        uint32_t *rows = TR_SCRATCH(task, uint32_t, (size_t)count + 8);
        *out = (tr_sel){rows, list_rows(flags, count, wanted, rows)};
    }
    return TR_OK;
}

TR_INLINE void take_values(size_t width, const char *from, tr_sel sel, char *restrict to)
{
    for (size_t i = 0; i < sel.count; i++)
        memcpy(to + i * width, from + sel.rows[i] * width, width);
}

tr_status tr_sel_compose(tr_task *task, tr_sel outer, tr_sel inner, tr_sel *out)
{
    if (!outer.rows || !inner.rows) {
        *out = (tr_sel){outer.rows ? outer.rows : inner.rows, inner.count};
        return TR_OK;
    }
    uint32_t *rows = TR_SCRATCH(task, uint32_t, inner.count);
    take_values(sizeof *rows, (const char *)outer.rows, inner, (char *)rows);
    *out = (tr_sel){rows, inner.count};
    return TR_OK;
}

tr_vec *tr_vec_new(tr_task *task, const tr_type *type, uint32_t count)
{
    size_t header_bytes = sizeof(tr_vec) + type->field_count * sizeof(tr_vec *);
    tr_vec *vec = tr_arena_take(&task->scratch, header_bytes + count * tr_kind_bytes(type->kind));
    if (vec) {
        *vec = (tr_vec){
            .type = type,
            .count = count,
            .data = (char *)vec + header_bytes,
            .children = (const tr_vec **)(vec + 1),
        };
    }
    return vec;
}

tr_vec *tr_vec_share(tr_task *task, const tr_vec *vec)
{
    tr_vec *copy = tr_vec_new(task, vec->type, 0);
    if (!copy)
        return NULL;
    const tr_vec **children = copy->children;
    for (uint32_t i = 0; i < vec->type->field_count; i++)
        children[i] = vec->children[i];
    *copy = *vec;
    copy->children = children;
    return copy;
}

const tr_vec *tr_vec_constant(tr_pool *pool, tr_kind kind, const void *value)
{
    tr_vec *vec = TR_POOL_NEW(pool, tr_vec, 1);
    *vec = (tr_vec){.type = tr_type_of(kind), .count = 1, .data = TR_POOL_NEW(pool, tr_str, 1)};
    if (value)
        memcpy(vec->data, value, tr_kind_bytes(kind));
    else
        vec->nulls = tr_pool_copy(pool, "\1", 1);
    return vec;
}

const tr_vec *tr_vec_constant_string(tr_pool *pool, const char *bytes, size_t length)
{
    tr_str str = tr_str_view(tr_pool_copy(pool, bytes, length), (uint32_t)length);
    tr_vec *vec = (tr_vec *)tr_vec_constant(pool, TR_CHARARRAY, &str);
    vec->is_ascii = true;
    for (size_t i = 0; i < length; i++)
        vec->is_ascii &= (unsigned char)bytes[i] < 0x80;
    return vec;
}

tr_status tr_vec_all_null(tr_task *task, const tr_type *type, uint32_t count, const tr_vec **out)
{
    tr_vec *vec = TR_NEED(tr_vec_new(task, type, count));
    memset(vec->data, 0, count * tr_kind_bytes(type->kind));
    vec->nulls = memset(TR_SCRATCH(task, uint8_t, count), 1, count);
    vec->is_ascii = true;
    uint32_t child_rows = type->kind == TR_TUPLE ? count : 0;
    for (uint32_t i = 0; i < type->field_count; i++)
        TR_TRY(tr_vec_all_null(task, type->fields[i].type, child_rows, &vec->children[i]));
    *out = vec;
    return TR_OK;
}

tr_status tr_vec_set_null(tr_task *task, tr_vec *vec, uint32_t row)
{
    if (!vec->nulls)
        vec->nulls = TR_SCRATCH_ZEROED(task, uint8_t, vec->count);
    vec->nulls[row] = 1;
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(vec->type->kind),
                        memset((char *)vec->data + row * width, 0, width))
    return TR_OK;
}

TR_INLINE void zero_null_values(size_t width, const uint8_t *nulls, size_t count, char *values)
{
    char unused[16];
    for (size_t row = 0; row < count; row++)
        memset(nulls[row] ? values + row * width : unused, 0, width);
}

/* A tuple's fields are borrowed, so they are copied before they change. */
static tr_status add_nulls_to_field(tr_task *task, const uint8_t *nulls, const tr_vec **field)
{
    tr_vec *copy = TR_NEED(tr_vec_share(task, *field));
    size_t bytes = copy->count * tr_kind_bytes(copy->type->kind);
    copy->data = memcpy(TR_SCRATCH(task, char, bytes), copy->data, bytes);
    *field = copy;
    return tr_vec_add_nulls(task, copy, nulls);
}

tr_status tr_vec_add_nulls(tr_task *task, tr_vec *vec, const uint8_t *nulls)
{
    uint32_t count = vec->count;
    if (!nulls || !memchr(nulls, 1, count))
        return TR_OK;
    uint8_t *merged = memcpy(TR_SCRATCH(task, uint8_t, count), nulls, count);
    const uint8_t *earlier = vec->nulls;
    for (uint32_t row = 0; earlier && row < count; row++)
        merged[row] |= earlier[row];
    vec->nulls = merged;
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(vec->type->kind),
                        zero_null_values(width, nulls, count, vec->data))
    for (uint32_t i = 0; vec->type->kind == TR_TUPLE && i < vec->type->field_count; i++)
        TR_TRY(add_nulls_to_field(task, nulls, &vec->children[i]));
    return TR_OK;
}

tr_status tr_vec_check_rows(tr_task *task, size_t count)
{
    if (count > TR_MAX_VECTOR_ROWS)
        return TR_FAIL(task, "a bag would hold more than %zu tuples", TR_MAX_VECTOR_ROWS);
    return TR_OK;
}

tr_status tr_vec_check_string(tr_task *task, size_t bytes)
{
    if (bytes > TR_MAX_STRING_BYTES)
        return TR_FAIL(task, "a value would take more than %zu bytes", TR_MAX_STRING_BYTES);
    return TR_OK;
}

typedef tr_status take_function(tr_task *, const tr_vec *, tr_sel, const tr_vec **);

static tr_status take_children(tr_task *task, take_function *take, const tr_vec *vec, tr_sel sel,
                               tr_vec *taken)
{
    taken->is_ascii = vec->is_ascii;
    if (tr_kind_is_list(vec->type->kind))
        taken->children[0] = vec->children[0];
    for (uint32_t i = 0; vec->type->kind == TR_TUPLE && i < vec->type->field_count; i++)
        TR_TRY(take(task, vec->children[i], sel, &taken->children[i]));
    return TR_OK;
}

static tr_status take_prefix(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out)
{
    if (sel.count == vec->count) {
        *out = vec;
        return TR_OK;
    }
    tr_vec *prefix = TR_NEED(tr_vec_share(task, vec));
    prefix->count = sel.count;
    *out = prefix;
    return take_children(task, take_prefix, vec, sel, prefix);
}

tr_status tr_vec_take(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out)
{
    if (!sel.rows)
        return take_prefix(task, vec, sel, out);
    tr_vec *taken = TR_NEED(tr_vec_new(task, vec->type, sel.count));
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(vec->type->kind),
                        take_values(width, vec->data, sel, taken->data))
    if (vec->nulls) {
        taken->nulls = TR_SCRATCH(task, uint8_t, sel.count);
        take_values(1, (const char *)vec->nulls, sel, (char *)taken->nulls);
    }
    *out = taken;
    return take_children(task, tr_vec_take, vec, sel, taken);
}

TR_INLINE void take_values_or_zero(size_t width, const char *from, tr_sel sel, char *restrict to)
{
    static const char zeros[16];
    for (size_t i = 0; i < sel.count; i++) {
        uint32_t row = sel.rows[i];
        memcpy(to + i * width, row == TR_NO_ROW ? zeros : from + row * width, width);
    }
}

tr_status tr_vec_take_or_null(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out)
{
    if (!sel.rows)
        return take_prefix(task, vec, sel, out);
    tr_vec *taken = TR_NEED(tr_vec_new(task, vec->type, sel.count));
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(vec->type->kind),
                        take_values_or_zero(width, vec->data, sel, taken->data))
    uint8_t *nulls = TR_SCRATCH(task, uint8_t, sel.count);
    for (uint32_t i = 0; i < sel.count; i++)
        nulls[i] = sel.rows[i] == TR_NO_ROW || tr_vec_is_null(vec, sel.rows[i]);
    taken->nulls = memchr(nulls, 1, sel.count) ? nulls : NULL;
    *out = taken;
    return take_children(task, tr_vec_take_or_null, vec, sel, taken);
}

TR_INLINE void repeat_value(size_t width, const char *value, size_t count, char *restrict to)
{
    for (size_t row = 0; row < count; row++)
        memcpy(to + row * width, value, width);
}

TR_KERNEL void fill(const tr_vec *vec, tr_vec *repeated)
{
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(vec->type->kind),
                        repeat_value(width, vec->data, repeated->count, repeated->data))
}

static tr_status take_first(tr_task *task, const tr_vec *vec, tr_sel sel, const tr_vec **out)
{
    if (tr_vec_is_null(vec, 0))
        return tr_vec_all_null(task, vec->type, sel.count, out);
    tr_vec *repeated = TR_NEED(tr_vec_new(task, vec->type, sel.count));
    fill(vec, repeated);
    *out = repeated;
    return take_children(task, take_first, vec, sel, repeated);
}

tr_status tr_vec_repeat(tr_task *task, const tr_vec *vec, uint32_t count, const tr_vec **out)
{
    return take_first(task, vec, tr_sel_all(count), out);
}

/* Appends `part` at row `at`. A list's elements will start at `element_base` in the new child. */
static tr_status append_part(tr_task *task, const tr_vec *part, size_t at, uint32_t element_base,
                             tr_vec *joined)
{
    size_t width = tr_kind_bytes(part->type->kind);
    memcpy((char *)joined->data + at * width, part->data, part->count * width);
    if (part->nulls) {
        if (!joined->nulls)
            joined->nulls = TR_SCRATCH_ZEROED(task, uint8_t, joined->count);
        memcpy(joined->nulls + at, part->nulls, part->count);
    }
    for (size_t row = 0; element_base && row < part->count; row++)
        joined->spans[at + row].start += element_base;
    joined->is_ascii &= part->is_ascii;
    return TR_OK;
}

tr_status tr_vec_concat(tr_task *task, const tr_vec *const *parts, uint32_t part_count,
                        const tr_vec **out)
{
    if (part_count == 1) {
        *out = parts[0];
        return TR_OK;
    }
    const tr_type *type = parts[0]->type;
    size_t count = 0;
    for (uint32_t p = 0; p < part_count; p++)
        count += parts[p]->count;
    TR_TRY(tr_vec_check_rows(task, count));
    tr_vec *joined = TR_NEED(tr_vec_new(task, type, (uint32_t)count));
    joined->is_ascii = true;

    size_t at = 0;
    uint32_t element_base = 0;
    for (uint32_t p = 0; p < part_count; p++) {
        TR_TRY(append_part(task, parts[p], at, element_base, joined));
        at += parts[p]->count;
        element_base += tr_kind_is_list(type->kind) ? parts[p]->children[0]->count : 0;
    }
    const tr_vec **child_parts = TR_SCRATCH(task, const tr_vec *, part_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        for (uint32_t p = 0; p < part_count; p++)
            child_parts[p] = parts[p]->children[i];
        TR_TRY(tr_vec_concat(task, child_parts, part_count, &joined->children[i]));
    }
    *out = joined;
    return TR_OK;
}

tr_status tr_vec_merge(tr_task *task, const tr_type *type, uint32_t count,
                       const tr_vec *const *parts, const tr_sel *places, uint32_t part_count,
                       const tr_vec **out)
{
    if (part_count == 0)
        return tr_vec_all_null(task, type, count, out);
    if (part_count == 1 && !places[0].rows && places[0].count == count) {
        *out = parts[0];
        return TR_OK;
    }
    const tr_vec *joined;
    TR_TRY(tr_vec_concat(task, parts, part_count, &joined));
    uint32_t *sources = memset(TR_SCRATCH(task, uint32_t, count), 0xff, count * sizeof *sources);
    uint32_t next = 0;
    for (uint32_t p = 0; p < part_count; p++) {
        for (uint32_t i = 0; i < places[p].count; i++)
            sources[tr_sel_row(places[p], i)] = next++;
    }
    take_function *take = next == count ? tr_vec_take : tr_vec_take_or_null;
    return take(task, joined, (tr_sel){sources, count}, out);
}

/* By masks, since a branch would be mispredicted. */
TR_INLINE void blend(size_t width, const uint8_t *flags, const char *if_true, const char *if_false,
                     size_t count, char *restrict out)
{
    size_t step = tr_min(width, sizeof(uint64_t));
    for (size_t row = 0; row < count; row++) {
        uint64_t mask = -(uint64_t)flags[row];
        for (size_t at = row * width; at < (row + 1) * width; at += step) {
            uint64_t first = 0;
            uint64_t second = 0;
            memcpy(&first, if_true + at, step);
            memcpy(&second, if_false + at, step);
            memcpy(out + at, &(uint64_t){(first & mask) | (second & ~mask)}, step);
        }
    }
}

TR_KERNEL void blend_values(size_t value_bytes, const uint8_t *flags, const void *if_true,
                            const void *if_false, size_t count, void *out)
{
    TR_WITH_FIXED_WIDTH(value_bytes, blend(width, flags, if_true, if_false, count, out))
}

tr_status tr_vec_choose(tr_task *task, const tr_type *type, const tr_vec *conditions,
                        const tr_vec *if_true, const tr_vec *if_false, const tr_vec **out)
{
    uint32_t count = conditions->count;
    const uint8_t *flags = conditions->booleans;
    tr_vec *result = TR_NEED(tr_vec_new(task, type, count));
    result->is_ascii = if_true->is_ascii && if_false->is_ascii;
    blend_values(tr_kind_bytes(type->kind), flags, if_true->data, if_false->data, count,
                 result->data);
    if (if_true->nulls || if_false->nulls) {
        const uint8_t *none = TR_SCRATCH_ZEROED(task, uint8_t, count);
        uint8_t *nulls = TR_SCRATCH(task, uint8_t, count);
        blend_values(1, flags, if_true->nulls ? if_true->nulls : none,
                     if_false->nulls ? if_false->nulls : none, count, nulls);
        result->nulls = memchr(nulls, 1, count) ? nulls : NULL;
    }
    *out = result;
    return tr_vec_add_nulls(task, result, conditions->nulls);
}
