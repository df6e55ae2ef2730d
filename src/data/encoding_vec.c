/* A vector in a block: its nulls, then the values of the other rows. A tuple's values are its
 * fields' vectors, and a list's are its lengths and one vector of all elements. A vector without
 * rows takes no bytes. */
#include "data/encoding_parts.h"
#include "data/list.h"

static tr_status write_tuples(tr_block_writer *writer, const tr_vec *tuples)
{
    for (uint32_t i = 0; i < tuples->type->field_count; i++)
        TR_TRY(tr_encode_vec(writer, tuples->children[i]));
    return TR_OK;
}

static tr_status read_tuples(tr_block_reader *reader, tr_vec *tuples)
{
    const tr_field *fields = tuples->type->fields;
    for (uint32_t i = 0; i < tuples->type->field_count; i++)
        TR_TRY(tr_decode_vec(reader, fields[i].type, tuples->count, &tuples->children[i]));
    return TR_OK;
}

static tr_status write_lists(tr_block_writer *writer, const tr_vec *lists)
{
    size_t count = lists->count;
    uint32_t *lengths = TR_SCRATCH(writer->task, uint32_t, count);
    const tr_span *spans = lists->spans;
    for (size_t row = 0; row < count; row++)
        lengths[row] = spans[row].count;
    const tr_vec *elements;
    TR_TRY(tr_encode_integers(writer, sizeof *lengths, lengths, lists->count));
    TR_TRY(tr_list_open(writer->task, lists, NULL, &elements));
    return tr_encode_vec(writer, elements);
}

static tr_status read_lists(tr_block_reader *reader, tr_vec *lists)
{
    size_t count = lists->count;
    uint32_t *lengths = TR_SCRATCH(reader->task, uint32_t, count);
    TR_TRY(tr_decode_integers(reader, sizeof *lengths, lists->count, lengths));
    tr_span *spans = lists->spans;
    size_t total = 0;
    for (size_t row = 0; row < count; row++) {
        spans[row] = (tr_span){(uint32_t)total, lengths[row]};
        total += lengths[row];
    }
    if (total > TR_MAX_VECTOR_ROWS)
        return TR_FAIL_DAMAGED(reader, "its lists are too long");
    return tr_decode_vec(reader, tr_type_element(lists->type), (uint32_t)total, lists->children);
}

static tr_status write_values(tr_block_writer *writer, const tr_vec *vec)
{
    tr_kind kind = vec->type->kind;
    switch (kind) {
    case TR_BOOLEAN:
        return tr_encode_flags(writer, vec->booleans, vec->count);
    case TR_INT:
    case TR_LONG:
    case TR_FLOAT:
        return tr_encode_integers(writer, tr_kind_bytes(kind), vec->data, vec->count);
    case TR_DOUBLE:
        return tr_encode_doubles(writer, vec);
    case TR_DATETIME:
        return tr_encode_datetimes(writer, vec);
    case TR_BYTEARRAY:
    case TR_CHARARRAY:
        return tr_encode_strings(writer, vec);
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return tr_encode_big_numbers(writer, vec);
    case TR_DYNAMIC:
        return tr_encode_dynamic(writer, vec);
    case TR_TUPLE:
        return write_tuples(writer, vec);
    default:
        return write_lists(writer, vec);
    }
}

static tr_status read_values(tr_block_reader *reader, tr_vec *vec)
{
    tr_kind kind = vec->type->kind;
    switch (kind) {
    case TR_BOOLEAN:
        return tr_decode_flags(reader, vec->count, &vec->booleans);
    case TR_INT:
    case TR_LONG:
    case TR_FLOAT:
        return tr_decode_integers(reader, tr_kind_bytes(kind), vec->count, vec->data);
    case TR_DOUBLE:
        return tr_decode_doubles(reader, vec);
    case TR_DATETIME:
        return tr_decode_datetimes(reader, vec);
    case TR_BYTEARRAY:
    case TR_CHARARRAY:
        return tr_decode_strings(reader, vec);
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        return tr_decode_big_numbers(reader, vec);
    case TR_DYNAMIC:
        return tr_decode_dynamic(reader, vec);
    case TR_TUPLE:
        return read_tuples(reader, vec);
    default:
        return read_lists(reader, vec);
    }
}

tr_status tr_encode_vec(tr_block_writer *writer, const tr_vec *vec)
{
    uint32_t count = vec->count;
    if (count == 0)
        return TR_OK;
    if (writer->depth == TR_BLOCK_MAX_DEPTH)
        return TR_FAIL(writer->task, "a value is nested too deeply to be encoded");
    tr_sel present = tr_sel_all(count);
    if (vec->nulls)
        TR_TRY(tr_sel_where(writer->task, vec->nulls, count, false, &present));
    TR_TRY(tr_put_varint(writer, count - present.count));
    if (present.count == 0)
        return TR_OK;
    if (vec->nulls && present.count < count) {
        TR_TRY(tr_encode_flags(writer, vec->nulls, count));
        TR_TRY(tr_vec_take(writer->task, vec, present, &vec));
    }
    writer->depth++;
    tr_status status = write_values(writer, vec);
    writer->depth--;
    return status;
}

/* For each row, its place among those that are not null, or TR_NO_ROW. */
static tr_status read_places(tr_block_reader *reader, uint32_t count, uint32_t present_count,
                             tr_sel *out)
{
    uint8_t *nulls;
    TR_TRY(tr_decode_flags(reader, count, &nulls));
    uint32_t *places = TR_SCRATCH(reader->task, uint32_t, count);
    uint32_t next = 0;
    for (uint32_t row = 0; row < count; row++) {
        places[row] = next | (TR_NO_ROW * nulls[row]);
        next += 1U - nulls[row];
    }
    *out = (tr_sel){places, count};
    return next == present_count ? TR_OK : TR_FAIL_DAMAGED(reader, "its nulls are miscounted");
}

tr_status tr_decode_vec(tr_block_reader *reader, const tr_type *type, uint32_t count,
                        const tr_vec **out)
{
    uint64_t null_count = 0;
    if (count > 0)
        TR_TRY(tr_get_varint(reader, count, &null_count));
    if (null_count == count)
        return tr_vec_all_null(reader->task, type, count, out);
    if (reader->depth == TR_BLOCK_MAX_DEPTH)
        return TR_FAIL_DAMAGED(reader, "a value is nested too deeply");
    uint32_t present_count = count - (uint32_t)null_count;
    tr_sel places = tr_sel_all(count);
    if (null_count > 0)
        TR_TRY(read_places(reader, count, present_count, &places));
    tr_vec *values = TR_NEED(tr_vec_new(reader->task, type, present_count));
    reader->depth++;
    TR_TRY(read_values(reader, values));
    reader->depth--;
    *out = values;
    return null_count > 0 ? tr_vec_take_or_null(reader->task, values, places, out) : TR_OK;
}
