/* Packing goes a column at a time, twice: once to add up each row's size, and once to write at
 * each row's cursor. */
#include "data/pack.h"

#include "data/big_text.h"
#include "data/canonical.h"
#include "data/list.h"
#include "data/sort.h"

enum { TAG_BYTES = 1, COUNT_BYTES = 4, ESCAPE = 1 };

/* A vector, with what both passes need. A tuple's members hold only its rows that are not null. */
typedef struct packer {
    const tr_vec *vec;
    bool needs_escapes;
    tr_sel present;          /* a tuple's rows that are not null */
    const uint32_t *offsets; /* a list's */
    size_t *member_sizes;    /* for each present tuple, or each element */
    struct packer *members;
} packer;

static size_t count_escapes(const tr_str *str)
{
    const char *bytes = tr_str_bytes(str);
    size_t escapes = 0;
    for (size_t done = 0; done < str->length; done += 8) {
        uint64_t low_bytes = tr_match_byte(tr_load_word(bytes + done) | tr_repeat_byte(1), 1);
        low_bytes <<= 64 - 8 * tr_min(str->length - done, 8);
        if (TR_UNLIKELY(low_bytes))
            escapes += (size_t)__builtin_popcountll(low_bytes);
    }
    return escapes;
}

static void measure_strings(packer *strings, size_t *sizes)
{
    const tr_vec *vec = strings->vec;
    size_t all_escapes = 0;
    for (uint32_t row = 0; row < vec->count; row++) {
        size_t escapes = count_escapes(&vec->strs[row]);
        sizes[row] += TAG_BYTES + vec->strs[row].length + escapes + !tr_vec_is_null(vec, row);
        all_escapes += escapes;
    }
    strings->needs_escapes = all_escapes > 0;
}

static tr_status measure(tr_task *task, const tr_vec *vec, bool is_canonical, size_t *sizes,
                         packer *out);

static tr_status measure_tuples(tr_task *task, bool is_canonical, size_t *sizes, packer *tuples)
{
    const tr_vec *vec = tuples->vec;
    tuples->present = tr_sel_all(vec->count);
    if (vec->nulls)
        TR_TRY(tr_sel_where(task, vec->nulls, vec->count, false, &tuples->present));
    tuples->member_sizes = TR_SCRATCH_ZEROED(task, size_t, tuples->present.count);
    for (uint32_t i = 0; i < vec->type->field_count; i++) {
        const tr_vec *field;
        TR_TRY(tr_vec_take(task, vec->children[i], tuples->present, &field));
        TR_TRY(measure(task, field, is_canonical, tuples->member_sizes, &tuples->members[i]));
    }
    for (uint32_t i = 0; i < tuples->present.count; i++)
        sizes[tr_sel_row(tuples->present, i)] += tuples->member_sizes[i];
    return TR_OK;
}

static tr_status measure_lists(tr_task *task, bool is_canonical, size_t *sizes, packer *lists)
{
    const tr_vec *vec = lists->vec;
    const tr_vec *elements;
    TR_TRY(tr_list_open(task, vec, &lists->offsets, &elements));
    if (is_canonical && vec->type->kind != TR_ROW) {
        const tr_str *keys;
        tr_sel order;
        TR_TRY(
            tr_pack_sort_keys(task, &(tr_sort_column){elements, false}, 1, elements->count, &keys));
        TR_TRY(tr_sort_segments(task, keys, lists->offsets, vec->count, &order));
        /* The keys are the packed elements, so deeper levels are not sorted a second time. */
        tr_vec *packed = TR_NEED(tr_vec_new(task, tr_type_of(TR_DYNAMIC), 0));
        packed->count = elements->count;
        packed->strs = (tr_str *)keys;
        TR_TRY(tr_vec_take(task, packed, order, &elements));
        is_canonical = false;
    }
    lists->member_sizes = TR_SCRATCH_ZEROED(task, size_t, elements->count);
    TR_TRY(measure(task, elements, is_canonical, lists->member_sizes, lists->members));
    for (uint32_t row = 0; row < vec->count; row++) {
        for (uint32_t i = lists->offsets[row]; i < lists->offsets[row + 1]; i++)
            sizes[row] += lists->member_sizes[i];
    }
    return TR_OK;
}

static tr_status repack_canonical(tr_task *task, const tr_vec *values, const void *context,
                                  const tr_vec **out)
{
    (void)context;
    return tr_pack_canonical(task, values, out);
}

bool tr_packed_has_variants(const tr_vec *packed)
{
    for (uint32_t row = 0; row < packed->count; row++) {
        int kind = packed->strs[row].inlined[0] - 1;
        if (kind == TR_DATETIME || kind >= TR_BIGDECIMAL)
            return true;
    }
    return false;
}

static tr_status measure(tr_task *task, const tr_vec *vec, bool is_canonical, size_t *sizes,
                         packer *out)
{
    tr_kind kind = vec->type->kind;
    if (kind == TR_DYNAMIC && is_canonical && tr_packed_has_variants(vec))
        TR_TRY(tr_dynamic_apply(task, vec, repack_canonical, NULL, vec->type, &vec));
    if (is_canonical)
        TR_TRY(tr_canonical(task, vec, &vec));
    if (tr_kind_is_big(kind))
        TR_TRY(tr_big_to_sortable(task, vec, &vec));
    *out = (packer){.vec = vec};
    if (kind == TR_DYNAMIC) {
        for (uint32_t row = 0; row < vec->count; row++)
            sizes[row] += tr_max(vec->strs[row].length, TAG_BYTES);
        return TR_OK;
    }
    if (tr_kind_is_view(kind)) {
        measure_strings(out, sizes);
        return TR_OK;
    }
    size_t body_bytes = tr_kind_is_nested(kind) ? COUNT_BYTES : tr_kind_bytes(kind);
    for (uint32_t row = 0; row < vec->count; row++)
        sizes[row] += TAG_BYTES + (tr_vec_is_null(vec, row) ? 0 : body_bytes);
    if (!tr_kind_is_nested(kind))
        return TR_OK;
    out->members = TR_SCRATCH(task, packer, vec->type->field_count);
    if (kind == TR_TUPLE)
        return measure_tuples(task, is_canonical, sizes, out);
    return measure_lists(task, is_canonical, sizes, out);
}

TR_INLINE char *write_32(uint32_t value, char *cursor)
{
    value = __builtin_bswap32(value);
    return (char *)memcpy(cursor, &value, sizeof value) + sizeof value;
}

TR_INLINE char *write_number(tr_kind kind, const void *values, uint32_t row, char *cursor)
{
    if (kind == TR_BOOLEAN) {
        *cursor = ((const char *)values)[row];
        return cursor + 1;
    }
    if (kind == TR_INT)
        return write_32((uint32_t)(((const int32_t *)values)[row] ^ INT32_MIN), cursor);
    if (kind == TR_FLOAT)
        return write_32((uint32_t)(tr_float_order(((const float *)values)[row]) ^ INT32_MIN),
                        cursor);
    int64_t order = kind == TR_DOUBLE ? tr_double_order(((const double *)values)[row])
                                      : ((const int64_t *)values)[row];
    tr_store_word(__builtin_bswap64((uint64_t)(order ^ INT64_MIN)), cursor);
    return cursor + 8;
}

/* Writes the tag, and says whether a value follows it. */
TR_INLINE bool write_tag(tr_kind kind, const uint8_t *nulls, uint32_t row, char **cursor)
{
    bool is_null = nulls && nulls[row];
    *(*cursor)++ = (char)(is_null ? TR_PACKED_NULL : 1 + (kind == TR_ROW ? TR_TUPLE : kind));
    return !is_null;
}

TR_INLINE void write_numbers(tr_kind kind, const tr_vec *vec, char **cursors)
{
    const uint8_t *nulls = vec->nulls;
    const void *values = vec->data;
    for (uint32_t row = 0, count = vec->count; row < count; row++) {
        char *cursor = cursors[row];
        if (write_tag(kind, nulls, row, &cursor))
            cursor = write_number(kind, values, row, cursor);
        cursors[row] = cursor;
    }
}

static char *write_escaped(const tr_str *str, char *cursor)
{
    const char *bytes = tr_str_bytes(str);
    for (uint32_t i = 0; i < str->length; i++) {
        bool is_low = bytes[i] == 0 || bytes[i] == ESCAPE;
        if (is_low)
            *cursor++ = ESCAPE;
        *cursor++ = (char)(bytes[i] + is_low);
    }
    return cursor;
}

/* Copies exactly `length` bytes, since what follows the cursor may be written already. */
TR_INLINE char *write_bytes(const tr_str *str, char *cursor)
{
    const char *bytes = tr_str_bytes(str);
    size_t length = str->length;
    if (length >= 8 && length <= 16) {
        memcpy(cursor, bytes, 8);
        memcpy(cursor + length - 8, bytes + length - 8, 8);
    } else {
        memcpy(cursor, bytes, length);
    }
    return cursor + length;
}

static void write_strings(const packer *strings, char **cursors)
{
    const tr_vec vec = *strings->vec;
    tr_kind kind = vec.type->kind;
    for (uint32_t row = 0; row < vec.count; row++) {
        const tr_str *str = &vec.strs[row];
        char *cursor = cursors[row];
        if (kind == TR_DYNAMIC && str->length > 0) {
            cursor = write_bytes(str, cursor);
        } else if (write_tag(kind, vec.nulls, row, &cursor)) {
            cursor = strings->needs_escapes ? write_escaped(str, cursor) : write_bytes(str, cursor);
            *cursor++ = 0;
        }
        cursors[row] = cursor;
    }
}

static tr_status write_values(tr_task *task, const packer *values, char **cursors);

static tr_status write_nested(tr_task *task, const packer *values, char **cursors)
{
    const tr_vec *vec = values->vec;
    const tr_type *type = vec->type;
    bool is_tuple = type->kind == TR_TUPLE;
    char **member_cursors =
        TR_SCRATCH(task, char *, is_tuple ? values->present.count : values->offsets[vec->count]);
    uint32_t member = 0;
    for (uint32_t row = 0; row < vec->count; row++) {
        if (!write_tag(type->kind, vec->nulls, row, &cursors[row]))
            continue;
        cursors[row] = write_32(is_tuple ? type->field_count : vec->spans[row].count, cursors[row]);
        for (uint32_t end = is_tuple ? member + 1 : values->offsets[row + 1]; member < end;
             member++) {
            member_cursors[member] = cursors[row];
            cursors[row] += values->member_sizes[member];
        }
    }
    for (uint32_t i = 0; i < type->field_count; i++)
        TR_TRY(write_values(task, &values->members[i], member_cursors));
    return TR_OK;
}

static tr_status write_values(tr_task *task, const packer *values, char **cursors)
{
    tr_kind kind = values->vec->type->kind;
    if (tr_kind_is_nested(kind))
        return write_nested(task, values, cursors);
    if (tr_kind_is_view(kind))
        write_strings(values, cursors);
    else if (kind == TR_DATETIME)
        write_numbers(TR_DATETIME, values->vec, cursors);
    else
        TR_WITH_FIXED_KIND(kind, fixed, write_numbers(fixed, values->vec, cursors))
    return TR_OK;
}

static void invert(char *start, const char *end)
{
    for (; start + 8 <= end; start += 8)
        tr_store_word(~tr_load_word(start), start);
    for (; start < end; start++)
        *start = (char)~*start;
}

static tr_status pack_columns(tr_task *task, const tr_sort_column *columns, uint32_t column_count,
                              bool is_canonical, uint32_t count, tr_str *out)
{
    size_t *sizes = TR_SCRATCH_ZEROED(task, size_t, count);
    packer *packers = TR_SCRATCH(task, packer, column_count);
    for (uint32_t i = 0; i < column_count; i++)
        TR_TRY(measure(task, columns[i].values, is_canonical, sizes, &packers[i]));
    size_t total = 0;
    size_t size_bits = 0;
    for (uint32_t row = 0; row < count; row++) {
        total += sizes[row];
        size_bits |= sizes[row];
    }
    TR_TRY(tr_vec_check_string(task, size_bits));

    char **cursors = TR_SCRATCH(task, char *, count);
    char **column_starts = TR_SCRATCH(task, char *, count);
    char *next = TR_SCRATCH(task, char, total);
    for (uint32_t row = 0; row < count; next += sizes[row++])
        cursors[row] = next;
    for (uint32_t i = 0; i < column_count; i++) {
        if (columns[i].is_descending)
            memcpy(column_starts, cursors, count * sizeof *cursors);
        TR_TRY(write_values(task, &packers[i], cursors));
        for (uint32_t row = 0; columns[i].is_descending && row < count; row++)
            invert(column_starts[row], cursors[row]);
    }
    for (uint32_t row = 0; row < count; row++)
        out[row] = tr_str_view(cursors[row] - sizes[row], (uint32_t)sizes[row]);
    return TR_OK;
}

static tr_status pack(tr_task *task, const tr_vec *vec, bool is_canonical, const tr_vec **out)
{
    tr_vec *packed = TR_NEED(tr_vec_new(task, tr_type_of(TR_DYNAMIC), vec->count));
    TR_TRY(pack_columns(task, &(tr_sort_column){vec, false}, 1, is_canonical, vec->count,
                        packed->strs));
    *out = packed;
    return tr_vec_add_nulls(task, packed, vec->nulls);
}

tr_status tr_pack(tr_task *task, const tr_vec *vec, const tr_vec **out)
{
    return pack(task, vec, false, out);
}

tr_status tr_pack_canonical(tr_task *task, const tr_vec *vec, const tr_vec **out)
{
    return pack(task, vec, true, out);
}

tr_status tr_pack_sort_keys(tr_task *task, const tr_sort_column *columns, uint32_t column_count,
                            uint32_t count, const tr_str **out)
{
    tr_str *keys = TR_SCRATCH(task, tr_str, count);
    *out = keys;
    return pack_columns(task, columns, column_count, true, count, keys);
}

tr_status tr_sort_key_as_tuple(tr_task *task, const tr_str *key, uint32_t field_count,
                               const tr_vec **out)
{
    uint32_t count = __builtin_bswap32(field_count);
    uint32_t length = TAG_BYTES + sizeof count + key->length;
    char *bytes = TR_SCRATCH(task, char, length);
    bytes[0] = 1 + TR_TUPLE;
    memcpy(mempcpy(bytes + TAG_BYTES, &count, sizeof count), tr_str_bytes(key), key->length);
    tr_vec *tuple = TR_NEED(tr_vec_new(task, tr_type_of(TR_DYNAMIC), 1));
    tuple->strs[0] = tr_str_view(bytes, length);
    *out = tuple;
    return TR_OK;
}
