#include "format/avro_default.h"

#include <unistr.h>

#include "base/buffer.h"
#include "format/avro_binary.h"

/* Defaults refer to the defaults of inner fields, so one can be endless or of exponential size. */
typedef struct default_encoder {
    tr_buffer bytes;
    uint32_t depth;
    uint32_t values_left;
} default_encoder;

/* In this file TR_FAILED means that a value does not fit, and comes without a message. */
static tr_status put_value(default_encoder *encoder, const tr_avro_schema *schema,
                           const json_t *value);

static tr_status put_long(default_encoder *encoder, int64_t value)
{
    char number[TR_AVRO_LONG_BYTES];
    size_t length = (size_t)(tr_avro_write_long(value, number) - number);
    return tr_buffer_append(&encoder->bytes, number, length);
}

static tr_status put_string(default_encoder *encoder, const char *text, size_t length)
{
    TR_TRY(put_long(encoder, (int64_t)length));
    return tr_buffer_append(&encoder->bytes, text, length);
}

/* Each character stands for one byte. */
static tr_status put_bytes(default_encoder *encoder, const tr_avro_schema *schema,
                           const json_t *value)
{
    const uint8_t *text = (const uint8_t *)json_string_value(value);
    size_t length = json_string_length(value);
    size_t count = u8_mbsnlen(text, length);
    if (schema->kind == TR_AVRO_BYTES)
        TR_TRY(put_long(encoder, (int64_t)count));
    else if (count != schema->fixed_bytes)
        return TR_FAILED;
    for (size_t done = 0; done < length;) {
        ucs4_t character;
        done += (size_t)u8_mbtouc(&character, text + done, length - done);
        if (character > UINT8_MAX)
            return TR_FAILED;
        TR_TRY(tr_buffer_append(&encoder->bytes, &(uint8_t){character}, 1));
    }
    return TR_OK;
}

static tr_status put_text(default_encoder *encoder, const tr_avro_schema *schema,
                          const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text)
        return TR_FAILED;
    if (schema->kind == TR_AVRO_STRING)
        return put_string(encoder, text, json_string_length(value));
    if (schema->kind != TR_AVRO_ENUM)
        return put_bytes(encoder, schema, value);
    const tr_avro_member *symbol = tr_avro_member_named(schema, text);
    return symbol ? put_long(encoder, symbol - schema->members.items) : TR_FAILED;
}

static tr_status put_number(default_encoder *encoder, tr_avro_kind kind, const json_t *value)
{
    double real = json_number_value(value);
    if (!json_is_number(value))
        return TR_FAILED;
    if (kind == TR_AVRO_DOUBLE)
        return tr_buffer_append(&encoder->bytes, &real, sizeof real);
    if (kind == TR_AVRO_FLOAT)
        return tr_buffer_append(&encoder->bytes, &(float){(float)real}, sizeof(float));
    json_int_t integer = json_integer_value(value);
    bool fits = json_is_integer(value) && (kind == TR_AVRO_LONG || integer == (int32_t)integer);
    return fits ? put_long(encoder, integer) : TR_FAILED;
}

static tr_status put_record(default_encoder *encoder, const tr_avro_schema *record,
                            const json_t *object)
{
    for (uint32_t i = 0; i < record->members.count; i++) {
        const tr_avro_member *field = &record->members.items[i];
        const json_t *value = json_object_get(object, field->name);
        TR_TRY(put_value(encoder, field->schema,
                         value ? value : json_object_get(field->json, "default")));
    }
    return TR_OK;
}

/* Each item is a run of its own. */
static tr_status put_items(default_encoder *encoder, const tr_avro_schema *list, json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        TR_TRY(put_long(encoder, 1));
        TR_TRY(put_value(encoder, list->element, json_array_get(items, i)));
    }
    for (void *entry = json_object_iter(items); entry;
         entry = json_object_iter_next(items, entry)) {
        const char *key = json_object_iter_key(entry);
        TR_TRY(put_long(encoder, 1));
        TR_TRY(put_string(encoder, key, strlen(key)));
        TR_TRY(put_value(encoder, list->element, json_object_iter_value(entry)));
    }
    return put_long(encoder, 0);
}

static tr_status put_first_branch_that_fits(default_encoder *encoder, const tr_avro_schema *schema,
                                            const json_t *value)
{
    size_t length = encoder->bytes.length;
    tr_status status = TR_FAILED;
    for (uint32_t i = 0; status == TR_FAILED && i < schema->members.count; i++) {
        encoder->bytes.length = length;
        TR_TRY(put_long(encoder, i));
        status = put_value(encoder, schema->members.items[i].schema, value);
    }
    return status;
}

static tr_status put_by_kind(default_encoder *encoder, const tr_avro_schema *schema,
                             const json_t *value)
{
    switch (schema->kind) {
    case TR_AVRO_NULL:
        return json_is_null(value) ? TR_OK : TR_FAILED;
    case TR_AVRO_BOOLEAN:
        if (!json_is_boolean(value))
            return TR_FAILED;
        return tr_buffer_append(&encoder->bytes, &(uint8_t){json_is_true(value)}, 1);
    case TR_AVRO_RECORD:
        return json_is_object(value) ? put_record(encoder, schema, value) : TR_FAILED;
    case TR_AVRO_ARRAY:
        return json_is_array(value) ? put_items(encoder, schema, (json_t *)value) : TR_FAILED;
    case TR_AVRO_MAP:
        return json_is_object(value) ? put_items(encoder, schema, (json_t *)value) : TR_FAILED;
    case TR_AVRO_UNION:
        return put_first_branch_that_fits(encoder, schema, value);
    default:
        if (tr_avro_kind_is_number(schema->kind))
            return put_number(encoder, schema->kind, value);
        return put_text(encoder, schema, value);
    }
}

static tr_status put_value(default_encoder *encoder, const tr_avro_schema *schema,
                           const json_t *value)
{
    if (!value || encoder->values_left == 0 || encoder->depth == TR_AVRO_MAX_DEPTH)
        return TR_FAILED;
    encoder->values_left--;
    encoder->depth++;
    tr_status status = put_by_kind(encoder, schema, value);
    encoder->depth--;
    return status;
}

tr_status tr_avro_encode_default(tr_task *task, const tr_avro_schema *schema, const json_t *value,
                                 const char **out)
{
    default_encoder encoder = {tr_buffer_make(task->budget), .values_left = TR_AVRO_MAX_TYPES};
    tr_status status = put_value(&encoder, schema, value);
    size_t length = encoder.bytes.length;
    char *copy = status == TR_OK ? tr_arena_take(&task->scratch, length) : NULL;
    if (copy && length > 0)
        memcpy(copy, encoder.bytes.bytes, length);
    tr_buffer_clear(&encoder.bytes);
    *out = copy;
    return copy || status == TR_FAILED ? TR_OK : TR_NO_MEMORY;
}
