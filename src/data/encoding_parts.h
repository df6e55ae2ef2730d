/* What the files behind encoding.h share: the header, a writer and a reader of a column's bytes,
 * and a pair of functions for each kind of value. No other code needs this. */
#pragma once

#include "data/encoding.h"

typedef struct tr_block_header {
    char magic[4];
    uint8_t version;
    uint8_t codec;
    uint16_t size_check; /* so that a damaged length is noticed before it is acted on */
    uint64_t checksum;   /* of all that follows it in the block */
    uint64_t bytes;
    uint32_t row_count;
    uint32_t layout; /* a hash of the scope and the types */
} tr_block_header;

static_assert(sizeof(tr_block_header) == TR_BLOCK_HEADER_BYTES, "the header has no gaps");

/* Vectors within vectors. Dynamic values let the data choose the depth, and so the stack's. */
enum { TR_BLOCK_MAX_DEPTH = 4096 };

typedef struct tr_block_writer {
    tr_task *task;
    tr_buffer *out;
    tr_block_scope scope;
    uint32_t depth;
} tr_block_writer;

typedef struct tr_block_reader {
    tr_task *task;
    const char *origin;
    const char *next;
    const char *end;
    tr_block_scope scope;
    uint32_t depth;
} tr_block_reader;

/* Sets the task's error, and gives TR_FAILED. */
#define TR_FAIL_DAMAGED(reader, cause) \
    TR_FAIL((reader)->task, "%s: a block is damaged: %s", (reader)->origin, cause)

/* Appends `length` bytes for the caller to fill. TR_PADDING_BYTES more may be overwritten. */
TR_INLINE tr_status tr_put_room(tr_block_writer *writer, size_t length, char **out)
{
    TR_TRY(tr_buffer_reserve(writer->out, length));
    *out = writer->out->bytes + writer->out->length;
    writer->out->length += length;
    return TR_OK;
}

/* Seven bits to a byte, lowest first. */
TR_INLINE tr_status tr_put_varint(tr_block_writer *writer, uint64_t value)
{
    size_t length = (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
    char *bytes;
    TR_TRY(tr_put_room(writer, length, &bytes));
    for (; value >= 0x80; value >>= 7)
        *bytes++ = (char)(value | 0x80);
    *bytes = (char)value;
    return TR_OK;
}

TR_INLINE tr_status tr_get_bytes(tr_block_reader *reader, uint64_t length, const char **out)
{
    if (TR_UNLIKELY(length > (size_t)(reader->end - reader->next)))
        return TR_FAIL_DAMAGED(reader, "its content ends too soon");
    *out = reader->next;
    reader->next += length;
    return TR_OK;
}

/* Fails if the number is above `most`. */
TR_INLINE tr_status tr_get_varint(tr_block_reader *reader, uint64_t most, uint64_t *out)
{
    uint64_t value = 0;
    bool has_more = true;
    for (unsigned shift = 0; has_more && shift < 64; shift += 7) {
        const char *byte;
        TR_TRY(tr_get_bytes(reader, 1, &byte));
        value |= (uint64_t)(*byte & 0x7f) << shift;
        has_more = *byte & 0x80;
    }
    if (TR_UNLIKELY(has_more || value > most))
        return TR_FAIL_DAMAGED(reader, "a number is out of range");
    *out = value;
    return TR_OK;
}

/* Bytes that are 0 or 1. */
tr_status tr_encode_flags(tr_block_writer *writer, const uint8_t *flags, uint32_t count);
tr_status tr_decode_flags(tr_block_reader *reader, uint32_t count, uint8_t **out);

/* Signed integers of `width` bytes, which is 4 or 8. */
tr_status tr_encode_integers(tr_block_writer *writer, size_t width, const void *values,
                             uint32_t count);
tr_status tr_decode_integers(tr_block_reader *reader, size_t width, uint32_t count, void *out);

/* Reads 4-byte integers that must all be below `limit`. */
tr_status tr_decode_codes(tr_block_reader *reader, uint32_t count, uint32_t limit, uint32_t **out);

/* A vector of any type. */
tr_status tr_encode_vec(tr_block_writer *writer, const tr_vec *vec);
tr_status tr_decode_vec(tr_block_reader *reader, const tr_type *type, uint32_t count,
                        const tr_vec **out);

/* These take vectors without nulls. The decoders fill in a new vector. */
tr_status tr_encode_doubles(tr_block_writer *writer, const tr_vec *doubles);
tr_status tr_decode_doubles(tr_block_reader *reader, tr_vec *doubles);
tr_status tr_encode_datetimes(tr_block_writer *writer, const tr_vec *datetimes);
tr_status tr_decode_datetimes(tr_block_reader *reader, tr_vec *datetimes);
tr_status tr_encode_strings(tr_block_writer *writer, const tr_vec *strings);
tr_status tr_decode_strings(tr_block_reader *reader, tr_vec *strings);
tr_status tr_encode_big_numbers(tr_block_writer *writer, const tr_vec *numbers);
tr_status tr_decode_big_numbers(tr_block_reader *reader, tr_vec *numbers);
tr_status tr_encode_dynamic(tr_block_writer *writer, const tr_vec *dynamic);
tr_status tr_decode_dynamic(tr_block_reader *reader, tr_vec *dynamic);

/* The distinct strings of a column, and for each row the number of its string. */
typedef struct tr_dictionary {
    tr_str *entries;
    uint32_t entry_count; /* 0 if a dictionary would not pay */
    uint32_t *codes;
} tr_dictionary;

tr_status tr_dictionary_try(tr_task *task, const tr_str *strs, uint32_t count, tr_dictionary *out);

/* Compresses the writer's bytes from `start` on in place, or else sets `*codec` to plain. */
tr_status tr_block_compress(tr_block_writer *writer, size_t start, tr_block_codec *codec);

/* Expands all that the reader has left into scratch, and moves the reader there. */
tr_status tr_block_expand(tr_block_reader *reader, tr_block_codec codec);
