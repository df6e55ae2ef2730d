#include "format/avro_walk.h"

static const char *damaged(tr_avro_walk *walk, const char *how)
{
    walk->damage = how;
    return NULL;
}

static const char *skip_bytes(tr_avro_walk *walk, const char *at, uint64_t bytes)
{
    if (at > walk->end || bytes > (size_t)(walk->end - at))
        return damaged(walk, "a value runs past the end of its block");
    return at + bytes;
}

static const char *skip_number(tr_avro_walk *walk, const char *at, size_t most_bytes)
{
    size_t bytes = tr_avro_long_bytes(at);
    return bytes > most_bytes ? damaged(walk, "a number is too long") : skip_bytes(walk, at, bytes);
}

static const char *skip_string(tr_avro_walk *walk, const char *at)
{
    uint64_t length = (uint64_t)tr_avro_read_count(&at);
    return skip_bytes(walk, at, length);
}

static const char *skip_items(tr_avro_walk *walk, const tr_avro_schema *list, const char *at)
{
    bool has_keys = list->kind == TR_AVRO_MAP;
    const tr_avro_schema *first_part = has_keys ? tr_avro_primitive(TR_AVRO_STRING) : list->element;
    for (uint64_t empty_count = 0; at;) {
        uint64_t count = tr_avro_read_run(&at);
        at = skip_bytes(walk, at, 0);
        if (!at || count == 0)
            break;
        if (!tr_avro_count_is_sound(first_part, empty_count + count, (size_t)(walk->end - at)))
            return damaged(walk, "an array or map declares too many items");
        if (first_part->takes_no_bytes) {
            empty_count += count;
            continue;
        }
        for (; at && count > 0; count--) {
            at = tr_avro_skip(walk, first_part, at);
            if (at && has_keys)
                at = tr_avro_skip(walk, list->element, at);
        }
    }
    return at;
}

static const char *skip_nested(tr_avro_walk *walk, const tr_avro_schema *schema, const char *at)
{
    static_assert(TR_AVRO_MAX_DEPTH == 500, "the message names the limit");
    if (schema->takes_no_bytes)
        return at;
    if (++walk->depth > TR_AVRO_MAX_DEPTH)
        return damaged(walk, "a value nests more than 500 deep");
    if (schema->kind != TR_AVRO_RECORD)
        at = skip_items(walk, schema, at);
    for (uint32_t i = 0; at && i < schema->members.count; i++)
        at = tr_avro_skip(walk, schema->members.items[i].schema, at);
    walk->depth--;
    return at;
}

static const char *skip_choice(tr_avro_walk *walk, const tr_avro_schema *schema, const char *at)
{
    /* The decoder takes the choice of a union with null from one byte. */
    uint64_t index = (uint8_t)*at >> 1;
    if (*at++ & 0x81) {
        at--;
        index = schema->members.count > 2 ? (uint64_t)tr_avro_read_long(&at) : UINT64_MAX;
    }
    if (index >= schema->members.count)
        return damaged(walk, "the index of an enum or union is out of range");
    at = skip_bytes(walk, at, 0);
    const tr_avro_schema *branch = schema->members.items[index].schema;
    return at && branch ? tr_avro_skip(walk, branch, at) : at;
}

/* Of a boolean, float, double, fixed or null. */
static uint32_t fixed_bytes(const tr_avro_schema *schema)
{
    switch (schema->kind) {
    case TR_AVRO_BOOLEAN:
        return 1;
    case TR_AVRO_FLOAT:
        return sizeof(float);
    case TR_AVRO_DOUBLE:
        return sizeof(double);
    default:
        return schema->fixed_bytes;
    }
}

const char *tr_avro_skip(tr_avro_walk *walk, const tr_avro_schema *schema, const char *at)
{
    switch (schema->kind) {
    case TR_AVRO_INT:
        return skip_number(walk, at, TR_AVRO_INT_BYTES);
    case TR_AVRO_LONG:
        return skip_number(walk, at, TR_AVRO_LONG_BYTES);
    case TR_AVRO_BYTES:
    case TR_AVRO_STRING:
        return skip_string(walk, at);
    case TR_AVRO_ENUM:
    case TR_AVRO_UNION:
        return skip_choice(walk, schema, at);
    case TR_AVRO_RECORD:
    case TR_AVRO_ARRAY:
    case TR_AVRO_MAP:
        return skip_nested(walk, schema, at);
    default:
        return skip_bytes(walk, at, fixed_bytes(schema));
    }
}

tr_avro_step tr_avro_step_over(const tr_avro_schema *field, const char **places)
{
    tr_avro_step step = {.places = places, .schema = field, .stride = TR_AVRO_PAST_OTHER};
    const tr_avro_schema *value = field->members.count == 2 ? tr_avro_without_null(field) : field;
    if (value->kind >= TR_AVRO_ENUM)
        return step;
    step.is_nullable = value != field;
    step.value_tag = tr_avro_null_branch(field) == 0 ? 2 : 0;
    if (value->kind == TR_AVRO_INT || value->kind == TR_AVRO_LONG) {
        step.stride = TR_AVRO_PAST_NUMBER;
        step.bytes = value->kind == TR_AVRO_INT ? TR_AVRO_INT_BYTES : TR_AVRO_LONG_BYTES;
    } else if (value->kind == TR_AVRO_BYTES || value->kind == TR_AVRO_STRING) {
        step.stride = TR_AVRO_PAST_STRING;
    } else {
        step.stride = TR_AVRO_PAST_FIXED;
        step.bytes = fixed_bytes(value);
    }
    return step;
}

/* The size of a usual flat field, or SIZE_MAX for whatever needs the general way. */
TR_INLINE size_t measure_field(const tr_avro_step *step, const char *at)
{
    const char *value = at;
    if (step->is_nullable) {
        if (*value++ != step->value_tag)
            return *at == (step->value_tag ^ 2) ? 1 : SIZE_MAX;
    }
    size_t bytes = step->bytes;
    if (step->stride == TR_AVRO_PAST_NUMBER) {
        bytes = tr_avro_long_bytes(value);
        if (TR_UNLIKELY(bytes > step->bytes))
            return SIZE_MAX;
    } else if (step->stride == TR_AVRO_PAST_STRING) {
        if (TR_UNLIKELY(*value & 0x81))
            return SIZE_MAX;
        bytes = 1 + ((size_t)(uint8_t)*value >> 1);
    } else if (step->stride == TR_AVRO_PAST_OTHER) {
        return SIZE_MAX;
    }
    return (size_t)(value - at) + bytes;
}

TR_KERNEL const char *walk_records(tr_avro_walk *walk, const tr_avro_step *steps,
                                   uint32_t step_count, const char *at, size_t first, size_t count)
{
    const char *end = walk->end;
    for (size_t row = first; row < first + count; row++) {
        for (const tr_avro_step *step = steps; step < steps + step_count; step++) {
            step->places[row] = at;
            size_t bytes = measure_field(step, at);
            if (TR_LIKELY(bytes <= (size_t)(end - at))) {
                at += bytes;
                continue;
            }
            at = tr_avro_skip(walk, step->schema, at);
            if (!at)
                return NULL;
        }
    }
    return at;
}

const char *tr_avro_walk_records(tr_avro_walk *walk, const tr_avro_step *steps, uint32_t step_count,
                                 const char *at, uint32_t first, uint32_t count)
{
    return walk_records(walk, steps, step_count, at, first, count);
}
