/* Reading packed values back, a column at a time. Each row has a cursor, which moves past the
 * value that was read; a NULL cursor reads as null. */
#include "data/big_text.h"
#include "data/list.h"
#include "data/pack.h"

enum { ESCAPE = 1 };

static uint32_t read_32(const char *cursor)
{
    uint32_t value;
    memcpy(&value, cursor, sizeof value);
    return __builtin_bswap32(value);
}

/* Finds a string's end a word at a time, since most are too short for a call to pay. */
TR_INLINE size_t string_length(const char *start, bool *has_escapes)
{
    *has_escapes = false;
    for (size_t length = 0;;) {
        uint64_t low_bytes =
            tr_match_byte(tr_load_word(start + length) | tr_repeat_byte(ESCAPE), ESCAPE);
        length += low_bytes ? (size_t)__builtin_ctzll(low_bytes) / 8 : 8;
        if (low_bytes && start[length] == 0)
            return length;
        *has_escapes |= low_bytes != 0;
        length += low_bytes != 0;
    }
}

static const char *skip_value(const char *cursor)
{
    assert(cursor);
    for (size_t remaining = 1; remaining > 0; remaining--) {
        char tag = *cursor++;
        if (tag == TR_PACKED_NULL)
            continue;
        tr_kind kind = (tr_kind)(tag - 1);
        if (tr_kind_is_nested(kind))
            remaining += read_32(cursor);
        bool has_escapes;
        if (tr_kind_is_view(kind))
            cursor += string_length(cursor, &has_escapes) + 1;
        else
            cursor += tr_kind_is_nested(kind) ? sizeof(uint32_t) : tr_kind_bytes(kind);
    }
    return cursor;
}

/* Reads the tag, and says whether a value follows it. */
TR_INLINE bool read_tag(const char **cursor)
{
    if (!*cursor)
        return false;
    return *(*cursor)++ != TR_PACKED_NULL;
}

TR_INLINE void read_number(tr_kind kind, const char *cursor, uint32_t row, tr_vec *numbers)
{
    if (kind == TR_BOOLEAN) {
        numbers->booleans[row] = (uint8_t)*cursor;
    } else if (tr_kind_bytes(kind) == 4) {
        int32_t order = (int32_t)read_32(cursor) ^ INT32_MIN;
        numbers->ints[row] = kind == TR_FLOAT ? tr_flip_float_bits(order) : order;
    } else {
        int64_t order = (int64_t)__builtin_bswap64(tr_load_word(cursor)) ^ INT64_MIN;
        numbers->longs[row] = kind == TR_DOUBLE ? tr_flip_double_bits(order) : order;
    }
}

TR_INLINE tr_status read_string(tr_task *task, const char **cursor, tr_str *out)
{
    const char *start = *cursor;
    bool has_escapes;
    size_t length = string_length(start, &has_escapes);
    *cursor += length + 1;
    if (has_escapes) {
        char *plain = TR_SCRATCH(task, char, length);
        size_t used = 0;
        for (size_t i = 0; i < length; i++)
            plain[used++] = (char)(start[i] == ESCAPE ? start[++i] - 1 : start[i]);
        start = plain;
        length = used;
    }
    *out = tr_str_view(start, (uint32_t)length);
    return TR_OK;
}

static TR_NOINLINE tr_status read_big_number(tr_task *task, const char **cursor, tr_str *out)
{
    tr_str sortable;
    tr_big_room room;
    TR_TRY(read_string(task, cursor, &sortable));
    *out = tr_big_of_sortable(&sortable, &room);
    return tr_str_keep(&task->scratch, out);
}

TR_INLINE tr_status read_flat_value(tr_task *task, tr_kind kind, const char **cursor, uint32_t row,
                                    tr_vec *values)
{
    const char *start = *cursor;
    if (!read_tag(cursor))
        return tr_vec_set_null(task, values, row);
    if (kind == TR_DYNAMIC) {
        *cursor = skip_value(start);
        values->strs[row] = tr_str_view(start, (uint32_t)(*cursor - start));
    } else if (tr_kind_is_string(kind)) {
        TR_TRY(read_string(task, cursor, &values->strs[row]));
    } else if (tr_kind_is_big(kind)) {
        TR_TRY(read_big_number(task, cursor, &values->strs[row]));
    } else {
        read_number(kind, *cursor, row, values);
        *cursor += tr_kind_bytes(kind);
    }
    return TR_OK;
}

static tr_status read_flat(tr_task *task, const char **cursors, tr_vec *values)
{
    tr_kind kind = values->type->kind;
    for (uint32_t row = 0; row < values->count; row++)
        TR_TRY(read_flat_value(task, kind, &cursors[row], row, values));
    return TR_OK;
}

static tr_status read_values(tr_task *task, const tr_type *type, const char **cursors,
                             uint32_t count, const tr_vec **out);

static tr_status read_tuples(tr_task *task, const char **cursors, tr_vec *tuples)
{
    const char **field_cursors = TR_SCRATCH(task, const char *, tuples->count);
    for (uint32_t row = 0; row < tuples->count; row++) {
        field_cursors[row] = read_tag(&cursors[row]) ? cursors[row] + sizeof(uint32_t) : NULL;
        if (!field_cursors[row])
            TR_TRY(tr_vec_set_null(task, tuples, row));
    }
    for (uint32_t i = 0; i < tuples->type->field_count; i++) {
        const tr_type *field = tuples->type->fields[i].type;
        TR_TRY(read_values(task, field, field_cursors, tuples->count, &tuples->children[i]));
    }
    for (uint32_t row = 0; row < tuples->count; row++) {
        if (field_cursors[row])
            cursors[row] = field_cursors[row];
    }
    return TR_OK;
}

/* Whether it is a flat value, or a tuple of such. */
static bool is_flat_record(const tr_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (tr_kind_is_nested(type->fields[i].type->kind))
            return false;
    }
    return !tr_kind_is_list(type->kind);
}

/* Reads the elements in one walk, with no first one to find where each starts. */
static tr_status read_flat_elements(tr_task *task, const char **cursors, uint32_t total,
                                    tr_vec *lists)
{
    const tr_type *type = tr_type_element(lists->type);
    bool is_tuple = type->kind == TR_TUPLE;
    uint32_t field_count = is_tuple ? type->field_count : 1;
    tr_vec *elements = TR_NEED(tr_vec_new(task, type, total));
    tr_vec **fields = is_tuple ? TR_SCRATCH(task, tr_vec *, field_count) : &elements;
    for (uint32_t i = 0; is_tuple && i < field_count; i++)
        elements->children[i] = fields[i] = TR_NEED(tr_vec_new(task, type->fields[i].type, total));
    lists->children[0] = elements;

    for (uint32_t row = 0, place = 0; row < lists->count; row++) {
        const char *cursor = cursors[row];
        for (uint32_t end = place + lists->spans[row].count; place < end; place++) {
            if (is_tuple && !read_tag(&cursor)) {
                TR_TRY(tr_vec_set_null(task, elements, place));
                for (uint32_t i = 0; i < field_count; i++)
                    TR_TRY(tr_vec_set_null(task, fields[i], place));
                continue;
            }
            cursor += is_tuple ? sizeof(uint32_t) : 0;
            for (uint32_t i = 0; i < field_count; i++)
                TR_TRY(read_flat_value(task, fields[i]->type->kind, &cursor, place, fields[i]));
        }
        cursors[row] = cursor;
    }
    return TR_OK;
}

static tr_status read_lists(tr_task *task, const char **cursors, tr_vec *lists)
{
    size_t total = 0;
    for (uint32_t row = 0; row < lists->count; row++) {
        if (read_tag(&cursors[row])) {
            lists->spans[row] = (tr_span){(uint32_t)total, read_32(cursors[row])};
            cursors[row] += sizeof(uint32_t);
            total += lists->spans[row].count;
        } else {
            TR_TRY(tr_vec_set_null(task, lists, row));
        }
    }
    TR_TRY(tr_vec_check_rows(task, total));
    const tr_type *element = tr_type_element(lists->type);
    if (is_flat_record(element))
        return read_flat_elements(task, cursors, (uint32_t)total, lists);
    const char **element_cursors = TR_SCRATCH(task, const char *, total);
    for (uint32_t row = 0; row < lists->count; row++) {
        for (uint32_t i = 0; i < lists->spans[row].count; i++) {
            element_cursors[lists->spans[row].start + i] = cursors[row];
            cursors[row] = skip_value(cursors[row]);
        }
    }
    return read_values(task, element, element_cursors, (uint32_t)total, &lists->children[0]);
}

static tr_status read_values(tr_task *task, const tr_type *type, const char **cursors,
                             uint32_t count, const tr_vec **out)
{
    tr_vec *values = TR_NEED(tr_vec_new(task, type, count));
    *out = values;
    if (type->kind == TR_TUPLE)
        return read_tuples(task, cursors, values);
    if (tr_kind_is_list(type->kind))
        return read_lists(task, cursors, values);
    return read_flat(task, cursors, values);
}

tr_status tr_unpack(tr_task *task, const tr_vec *packed, const tr_type *type, const tr_vec **out)
{
    const char **cursors = TR_SCRATCH(task, const char *, packed->count);
    for (uint32_t row = 0; row < packed->count; row++)
        cursors[row] = tr_vec_is_null(packed, row) ? NULL : tr_str_bytes(&packed->strs[row]);
    return read_values(task, type, cursors, packed->count, out);
}

tr_status tr_dynamic_apply(tr_task *task, const tr_vec *dynamic, tr_dynamic_visit *visit,
                           const void *context, const tr_type *result_type, const tr_vec **out)
{
    /* A null row is all zeros, so its first byte reads as the null tag. */
    uint32_t count = dynamic->count;
    uint32_t tags_seen = 0;
    for (uint32_t row = 0; row < count; row++)
        tags_seen |= 1U << dynamic->strs[row].inlined[0];

    const tr_vec *parts[TR_KIND_COUNT];
    tr_sel places[TR_KIND_COUNT];
    uint32_t part_count = 0;
    uint8_t *has_kind = TR_SCRATCH(task, uint8_t, count);
    for (int kind = 0; kind <= TR_BAG; kind++) {
        if (!(tags_seen & 1U << (kind + 1)))
            continue;
        for (uint32_t row = 0; row < count; row++)
            has_kind[row] = dynamic->strs[row].inlined[0] == kind + 1;
        const tr_vec *values;
        TR_TRY(tr_sel_where(task, has_kind, count, true, &places[part_count]));
        TR_TRY(tr_vec_take(task, dynamic, places[part_count], &values));
        TR_TRY(tr_unpack(task, values, tr_type_of((tr_kind)kind), &values));
        TR_TRY(visit(task, values, context, &parts[part_count++]));
    }
    return tr_vec_merge(task, result_type, count, parts, places, part_count, out);
}
