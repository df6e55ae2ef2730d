/* One pass cuts the text into slices for the leaves of the type; then each leaf is parsed as a
 * column. */
#include "data/nested_parse.h"

#include "base/simd_bits.h"
#include "data/list.h"
#include "data/map.h"

/* The values read so far of one node of the type. */
typedef struct column {
    const tr_type *type;
    bool is_leaf;
    uint32_t count;
    uint32_t capacity;
    const char **starts; /* a leaf's */
    uint32_t *numbers;   /* a leaf's lengths; a list's offsets, from index 1 */
    uint8_t *nulls;
    struct column *children; /* a map has two: keys and values */
    uint32_t child_count;
} column;

/* Once `next` has met bad text, `is_malformed` is set and the value is thrown away. */
typedef struct reader {
    tr_task *task;
    const char *next;
    const char *end;
    bool is_malformed;
} reader;

static tr_status init_column(tr_task *task, const tr_type *type, bool is_leaf, column *out)
{
    *out = (column){.type = type, .is_leaf = is_leaf || !tr_kind_is_nested(type->kind)};
    out->numbers = TR_SCRATCH_ZEROED(task, uint32_t, 1);
    if (out->is_leaf)
        return TR_OK;
    const tr_type *parts = type->kind == TR_MAP ? tr_type_element(type) : type;
    out->child_count = parts->field_count;
    out->children = TR_SCRATCH(task, column, parts->field_count);
    for (uint32_t i = 0; i < parts->field_count; i++)
        TR_TRY(init_column(task, parts->fields[i].type, type->kind == TR_MAP, &out->children[i]));
    return TR_OK;
}

static TR_NOINLINE tr_status grow_column(tr_task *task, column *values)
{
    size_t count = values->count;
    size_t capacity = tr_max(256, 4 * count);
    TR_TRY(tr_vec_check_rows(task, capacity));
    const char **starts = TR_SCRATCH(task, const char *, values->is_leaf ? capacity : 0);
    uint32_t *numbers = TR_SCRATCH(task, uint32_t, capacity + 1);
    uint8_t *nulls = TR_SCRATCH(task, uint8_t, capacity);
    memcpy(numbers, values->numbers, (count + 1) * sizeof *numbers);
    if (count) {
        memcpy(starts, values->starts, values->is_leaf ? count * sizeof *starts : 0);
        memcpy(nulls, values->nulls, count);
    }
    values->starts = starts;
    values->numbers = numbers;
    values->nulls = nulls;
    values->capacity = (uint32_t)capacity;
    return TR_OK;
}

TR_INLINE tr_status add_leaf(tr_task *task, column *leaf, const char *start, const char *end,
                             bool is_null)
{
    uint32_t count = leaf->count;
    if (TR_UNLIKELY(count == leaf->capacity))
        TR_TRY(grow_column(task, leaf));
    leaf->starts[count] = start;
    leaf->numbers[count] = (uint32_t)(end - start);
    leaf->nulls[count] = is_null;
    leaf->count = count + 1;
    return TR_OK;
}

/* Adds a tuple or list whose members were added before. */
TR_INLINE tr_status add_nested(tr_task *task, column *values, bool is_null)
{
    uint32_t count = values->count;
    if (TR_UNLIKELY(count == values->capacity))
        TR_TRY(grow_column(task, values));
    values->nulls[count] = is_null;
    values->numbers[count + 1] = values->child_count ? values->children[0].count : 0;
    values->count = count + 1;
    return TR_OK;
}

static tr_status add_null(tr_task *task, column *values, const char *readable)
{
    if (values->is_leaf)
        return add_leaf(task, values, readable, readable, true);
    for (uint32_t i = 0; values->type->kind == TR_TUPLE && i < values->child_count; i++)
        TR_TRY(add_null(task, &values->children[i], readable));
    return add_nested(task, values, true);
}

static void truncate_column(column *values, uint32_t count)
{
    values->count = count;
    for (uint32_t i = 0; i < values->child_count; i++)
        truncate_column(&values->children[i], values->numbers[count]);
}

TR_INLINE void skip_spaces(reader *text)
{
    while (text->next < text->end && *text->next == ' ')
        text->next++;
}

TR_INLINE bool is_at(const reader *text, char wanted)
{
    return text->next < text->end && *text->next == wanted;
}

TR_INLINE bool accept(reader *text, char wanted)
{
    bool is_there = is_at(text, wanted);
    text->next += is_there;
    return is_there;
}

TR_INLINE void expect(reader *text, char wanted)
{
    text->is_malformed |= !accept(text, wanted);
}

/* Moves to the next `wanted`, or if `stops_at_brackets` to any bracket, or to the end. */
TR_INLINE void skip_to(reader *text, char wanted, bool stops_at_brackets)
{
    for (; TR_LIKELY(text->next < text->end); text->next += sizeof(tr_byte_vector)) {
        tr_byte_vector bytes;
        memcpy(&bytes, text->next, sizeof bytes);
        tr_byte_vector matches = bytes == (signed char)wanted;
        if (stops_at_brackets)
            matches |= ((bytes | 1) == ')') | ((bytes | 0x20) == '{') | ((bytes | 0x20) == '}');
        uint64_t bits = tr_top_bits_of(matches);
        if (TR_LIKELY(bits)) {
            text->next += __builtin_ctzll(bits);
            if (TR_LIKELY(text->next < text->end))
                return;
            break;
        }
    }
    text->next = text->end;
}

TR_INLINE bool is_opening(char c)
{
    return c == '(' || c == '[' || c == '{';
}

/* Moves to the next comma or closing bracket that is outside all brackets. */
TR_INLINE void skip_balanced(reader *text)
{
    for (size_t depth = 0;; text->next++) {
        skip_to(text, ',', true);
        if (text->next == text->end || (depth == 0 && !is_opening(*text->next)))
            return;
        if (*text->next != ',')
            depth += is_opening(*text->next) ? 1 : -1;
    }
}

/* The last field ends at its tuple's bracket: `f(x)` keeps its own, and `:(` needs no partner. */
TR_INLINE void skip_last_field(reader *text)
{
    const char *first_closing = NULL;
    for (size_t depth = 0;; text->next++) {
        skip_to(text, ',', true);
        if (text->next == text->end || *text->next == ',')
            break;
        if (*text->next == ')' && depth == 0)
            return;
        if (*text->next == ')' && !first_closing)
            first_closing = text->next;
        depth += (*text->next == '(') - (*text->next == ')');
    }
    if (first_closing)
        text->next = first_closing;
}

static tr_status read_value(reader *outer, column *values);

/* The call gets a copy, so that the caller's reader can stay in registers. */
TR_INLINE tr_status read_inner_value(reader *text, column *values)
{
    reader inner = *text;
    tr_status status = read_value(&inner, values);
    *text = inner;
    return status;
}

TR_INLINE tr_status read_field(reader *text, column *field, bool is_last)
{
    if (!field->is_leaf) {
        skip_spaces(text);
        if (is_at(text, is_last ? ')' : ','))
            return add_null(text->task, field, text->next);
        return read_inner_value(text, field);
    }
    const char *start = text->next;
    if (tr_kind_is_untyped(field->type->kind) && start < text->end && is_opening(*start)) {
        skip_balanced(text);
    } else if (is_last) {
        skip_last_field(text);
    } else {
        skip_to(text, ',', false);
        /* A short tuple in a bag must not swallow the next one. */
        text->is_malformed |= text->end - text->next > 1 && memcmp(text->next - 1, "),(", 3) == 0;
    }
    return add_leaf(text->task, field, start, text->next, false);
}

TR_INLINE tr_status read_tuple(reader *text, column *tuples)
{
    expect(text, '(');
    for (uint32_t i = 0; i < tuples->child_count && !text->is_malformed; i++) {
        bool is_last = i + 1 == tuples->child_count;
        TR_TRY(read_field(text, &tuples->children[i], is_last));
        if (!is_last)
            expect(text, ',');
    }
    expect(text, ')');
    return TR_OK;
}

TR_INLINE tr_status read_row(reader *text, column *rows)
{
    expect(text, '(');
    do {
        const char *start = text->next;
        skip_balanced(text);
        TR_TRY(add_leaf(text->task, &rows->children[0], start, text->next, false));
    } while (accept(text, ','));
    expect(text, ')');
    return TR_OK;
}

TR_INLINE tr_status read_bag(reader *text, column *bags)
{
    expect(text, '{');
    skip_spaces(text);
    if (accept(text, '}'))
        return TR_OK;
    column *elements = &bags->children[0];
    do {
        skip_spaces(text);
        TR_TRY(elements->type->kind == TR_TUPLE ? read_tuple(text, elements)
                                                : read_row(text, elements));
        skip_spaces(text);
        TR_TRY(add_nested(text->task, elements, false));
    } while (!text->is_malformed && accept(text, ','));
    expect(text, '}');
    return TR_OK;
}

typedef struct entry {
    const char *key;
    const char *value; /* the key ends just before it */
    const char *end;
} entry;

/* Reads the opening bracket, and says whether an entry follows. */
TR_INLINE bool open_map(reader *text)
{
    expect(text, '[');
    return !text->is_malformed && !accept(text, ']');
}

/* Says whether another entry follows. */
TR_INLINE bool read_entry(reader *text, entry *out)
{
    out->key = text->next;
    skip_to(text, '#', false);
    text->is_malformed |= text->next == out->key;
    expect(text, '#');
    out->value = text->next;
    skip_balanced(text);
    out->end = text->next;
    if (accept(text, ','))
        return true;
    expect(text, ']');
    return false;
}

TR_INLINE tr_status read_map(reader *text, column *maps)
{
    for (bool has_more = open_map(text); has_more;) {
        entry pair;
        has_more = read_entry(text, &pair);
        if (text->is_malformed)
            break;
        TR_TRY(add_leaf(text->task, &maps->children[0], pair.key, pair.value - 1, false));
        TR_TRY(
            add_leaf(text->task, &maps->children[1], pair.value, pair.end, pair.value == pair.end));
    }
    return TR_OK;
}

static tr_status read_value(reader *outer, column *values)
{
    assert(!values->is_leaf);
    reader local = *outer;
    reader *text = &local;
    skip_spaces(text);
    switch (values->type->kind) {
    case TR_TUPLE:
        TR_TRY(read_tuple(text, values));
        break;
    case TR_ROW:
        TR_TRY(read_row(text, values));
        break;
    case TR_BAG:
        TR_TRY(read_bag(text, values));
        break;
    default:
        TR_TRY(read_map(text, values));
    }
    skip_spaces(text);
    *outer = local;
    return add_nested(text->task, values, false);
}

static tr_status build(tr_task *task, const column *values, bool is_ascii, const tr_vec **out)
{
    const tr_type *type = values->type;
    uint32_t count = values->count;
    if (values->is_leaf) {
        tr_slices text = {count, values->starts, values->numbers, values->nulls,
                          .is_ascii = is_ascii};
        return tr_parse_text(task, &text, type, out);
    }
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, values->child_count);
    for (uint32_t i = 0; i < values->child_count; i++)
        TR_TRY(build(task, &values->children[i], is_ascii, &parts[i]));
    if (type->kind == TR_TUPLE)
        return tr_tuple_make(task, type, count, parts, values->nulls, out);
    if (type->kind == TR_MAP)
        return tr_map_make(task, type, count, values->numbers, parts[0], parts[1], values->nulls,
                           out);
    return tr_list_make(task, type, count, values->numbers, parts[0], values->nulls, out);
}

/* Text that was held, as by a sort, lies scattered, so a later row's is fetched meanwhile. */
TR_INLINE reader reader_of(tr_task *task, const tr_slices *text, uint32_t row)
{
    enum { LEAD_ROWS = 8 };
    uint32_t later = (uint32_t)tr_min(row + LEAD_ROWS, text->count - 1);
    __builtin_prefetch(text->starts[later]);
    __builtin_prefetch(text->starts[later] + text->lengths[later]);
    return (reader){task, text->starts[row], text->starts[row] + text->lengths[row], false};
}

/* Whether a whole value was read; warns if the text held something else. */
TR_INLINE bool is_well_formed(reader *text, const char *start)
{
    skip_spaces(text);
    if (!text->is_malformed && text->next == text->end)
        return true;
    if (start < text->end)
        tr_task_warn(text->task, TR_WARN_MALFORMED_NESTED, start, (size_t)(text->end - start));
    return false;
}

tr_status tr_parse_nested(tr_task *task, const tr_slices *text, const tr_type *type,
                          const tr_vec **out)
{
    column values;
    TR_TRY(init_column(task, type, false, &values));
    for (uint32_t row = 0; row < text->count; row++) {
        reader value = reader_of(task, text, row);
        TR_TRY(read_value(&value, &values));
        if (!is_well_formed(&value, text->starts[row])) {
            truncate_column(&values, row);
            TR_TRY(add_null(task, &values, text->starts[row]));
        }
    }
    return build(task, &values, text->is_ascii, out);
}

tr_status tr_parse_map_value(tr_task *task, const tr_slices *maps, const tr_str *key,
                             tr_slices *out)
{
    tr_slices values;
    TR_TRY(tr_slices_new(task, maps->count, &values));
    values.empty_is_null = true;
    values.is_ascii = maps->is_ascii;
    for (uint32_t row = 0; row < maps->count; row++) {
        reader map = reader_of(task, maps, row);
        entry found = {map.next, map.next, map.next};
        skip_spaces(&map);
        for (bool has_more = open_map(&map); has_more && !map.is_malformed;) {
            entry pair;
            has_more = read_entry(&map, &pair);
            if (pair.value - pair.key == key->length + 1 &&
                memcmp(pair.key, tr_str_bytes(key), key->length) == 0)
                found = pair;
        }
        values.starts[row] = found.value;
        values.lengths[row] =
            is_well_formed(&map, maps->starts[row]) ? (uint32_t)(found.end - found.value) : 0;
    }
    *out = values;
    return TR_OK;
}
