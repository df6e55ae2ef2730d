/* All objects are read in step: the first member of each, then the second, and so on. Within one
 * object every read waits for the one before, but the processor can overlap the reads of many. And
 * neighbours mostly have the same key and kind of value, so branches are foreseen. */
#include "format/json_record.h"

#include "base/hash.h"

#define NO_FIELD UINT32_MAX

enum { LEAD_BYTES = 48 };

/* The text from the end of one value to the start of the next, such as `, "name": `. If the next
 * object repeats it, no key needs reading or looking up. */
typedef struct lead {
    const char *text;
    uint32_t length; /* 0 if it is too long to be compared */
    uint32_t field;
} lead;

typedef struct matcher {
    tr_json_records records;
    uint32_t *slots; /* a hash table of the named fields' numbers */
    size_t slot_mask;
    const char **cursors;
    uint32_t *open_rows; /* those whose objects go on */
    uint32_t open_count;
} matcher;

static uint32_t *find_slot(const matcher *state, const char *name, size_t length)
{
    for (size_t place = tr_hash_bytes(name, length);; place++) {
        uint32_t *slot = &state->slots[place & state->slot_mask];
        if (*slot == NO_FIELD)
            return slot;
        const char *other = state->records.tuple->fields[*slot].name;
        if (strlen(other) == length && memcmp(other, name, length) == 0)
            return slot;
    }
}

static tr_status index_names(tr_task *task, const tr_type *tuple, matcher *state)
{
    size_t slot_count = tr_next_power_of_two(4 * (size_t)tuple->field_count);
    state->slots = TR_SCRATCH(task, uint32_t, slot_count);
    state->slot_mask = slot_count - 1;
    memset(state->slots, 0xff, slot_count * sizeof *state->slots);
    for (uint32_t i = 0; i < tuple->field_count; i++) {
        const char *name = tuple->fields[i].name;
        if (name)
            *find_slot(state, name, strlen(name)) = i;
    }
    return TR_OK;
}

TR_INLINE bool starts_with_lead(const char *text, lead expected)
{
    for (size_t done = 0; done < expected.length; done += sizeof(tr_byte_vector)) {
        size_t same =
            tr_json_first(tr_json_load(text + done) != tr_json_load(expected.text + done));
        if (TR_LIKELY(done + same >= expected.length))
            return true;
        if (same < sizeof(tr_byte_vector))
            return false;
    }
    return false;
}

/* Moves the cursor over a lead, which is put in `out`. If there is none, `out` has no text, and the
 * cursor is past the object's end, or NULL. */
static TR_NOINLINE tr_status read_lead(tr_task *task, const matcher *state, bool is_first,
                                       const char **cursor, lead *out)
{
    *out = (lead){0};
    const char *start = *cursor;
    const char *next = tr_json_skip_blanks(start + is_first);
    if (*next == '}') {
        *cursor = next + 1;
        return TR_OK;
    }
    tr_json_value key;
    *cursor = is_first || *next == ',' ? tr_json_read_key(next + !is_first, &key) : NULL;
    if (!*cursor)
        return TR_OK;
    if (key.flags & TR_JSON_HAS_ESCAPES)
        TR_TRY(tr_json_unescape(task, &key));
    uint32_t length = (uint32_t)(*cursor - start);
    *out =
        (lead){start, length <= LEAD_BYTES ? length : 0, *find_slot(state, key.start, key.length)};
    return TR_OK;
}

/* For a member whose key names no field. A later key may still name the field at its position. */
static void keep_by_position(matcher *state, uint32_t position, uint32_t row, tr_json_value value)
{
    if (position >= state->records.tuple->field_count)
        return;
    tr_json_field *field = &state->records.fields[position];
    if (field->values[row].kind == TR_JSON_ABSENT) {
        value.flags |= TR_JSON_IS_BY_POSITION;
        field->values[row] = value;
        field->may_be_by_position = true;
    }
}

/* Reads the member at `position` of each open object. */
TR_KERNEL tr_status read_members(tr_task *task, matcher *state, uint32_t position)
{
    const char **cursors = state->cursors;
    uint32_t *rows = state->open_rows;
    lead expected = {0};
    tr_json_value *named_values = NULL;
    size_t kept = 0;
    for (size_t i = 0, count = state->open_count; i < count; i++) {
        uint32_t row = rows[i];
        const char *next = cursors[row];
        if (TR_LIKELY(starts_with_lead(next, expected))) {
            next += expected.length;
        } else {
            lead found;
            TR_TRY(read_lead(task, state, position == 0, &cursors[row], &found));
            if (!found.text)
                continue;
            next = cursors[row];
            expected = found;
            named_values =
                found.field == NO_FIELD ? NULL : state->records.fields[found.field].values;
        }

        tr_json_value unnamed;
        tr_json_value *value = named_values ? &named_values[row] : &unnamed;
        next = tr_json_read_value(next, value);
        if (TR_UNLIKELY(!next)) {
            *value = (tr_json_value){0};
            cursors[row] = NULL;
            continue;
        }
        if (!named_values)
            keep_by_position(state, position, row, unnamed);
        if (*next == '}')
            next++;
        else
            rows[kept++] = row;
        cursors[row] = next;
    }
    state->open_count = (uint32_t)kept;
    return TR_OK;
}

tr_status tr_json_match(tr_task *task, const tr_type *tuple, const char **cursors, uint32_t count,
                        tr_json_records *out)
{
    *out = (tr_json_records){tuple, TR_SCRATCH_ZEROED(task, tr_json_field, tuple->field_count)};
    for (uint32_t i = 0; i < tuple->field_count; i++)
        out->fields[i].values = TR_SCRATCH_ZEROED(task, tr_json_value, count);
    matcher state = {*out, .cursors = cursors, .open_rows = TR_SCRATCH(task, uint32_t, count)};
    TR_TRY(index_names(task, tuple, &state));
    for (uint32_t row = 0; row < count; row++) {
        if (cursors[row])
            state.open_rows[state.open_count++] = row;
    }
    for (uint32_t position = 0; state.open_count > 0; position++)
        TR_TRY(read_members(task, &state, position));
    return TR_OK;
}
