/* Strings in a block: their lengths, then their bytes end to end. With a dictionary, only the
 * distinct ones are stored that way, and a code for each row follows. */
#include "data/encoding_parts.h"
#include "data/text_parse.h"

/* Most strings are no longer, and so are copied without a branch on their length. */
enum { BLIND_COPY_BYTES = 32 };

/* Returns their sum. */
TR_KERNEL size_t list_lengths(const tr_str *restrict strs, size_t count, uint32_t *restrict lengths)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = (uint32_t)strs[i].head;
        total += lengths[i];
    }
    return total;
}

TR_KERNEL void join_bytes(const tr_str *restrict strs, size_t count, char *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        const char *bytes = tr_str_bytes(&strs[i]);
        size_t length = strs[i].length;
        memcpy(out, bytes, BLIND_COPY_BYTES);
        if (length > 2 * BLIND_COPY_BYTES)
            memcpy(out, bytes, length);
        else if (length > BLIND_COPY_BYTES)
            memcpy(out + BLIND_COPY_BYTES, bytes + BLIND_COPY_BYTES, BLIND_COPY_BYTES);
        out += length;
    }
}

static tr_status write_plain(tr_block_writer *writer, const tr_str *strs, uint32_t count)
{
    uint32_t *lengths = TR_SCRATCH(writer->task, uint32_t, count);
    size_t total = list_lengths(strs, count, lengths);
    char *bytes;
    TR_TRY(tr_encode_integers(writer, sizeof *lengths, lengths, count));
    TR_TRY(tr_put_room(writer, total, &bytes));
    join_bytes(strs, count, bytes);
    return TR_OK;
}

tr_status tr_encode_strings(tr_block_writer *writer, const tr_vec *strings)
{
    tr_dictionary dictionary;
    TR_TRY(tr_dictionary_try(writer->task, strings->strs, strings->count, &dictionary));
    TR_TRY(tr_put_varint(writer, dictionary.entry_count));
    if (dictionary.entry_count == 0)
        return write_plain(writer, strings->strs, strings->count);
    TR_TRY(write_plain(writer, dictionary.entries, dictionary.entry_count));
    return tr_encode_integers(writer, sizeof *dictionary.codes, dictionary.codes, strings->count);
}

TR_KERNEL size_t add_lengths(const uint32_t *lengths, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += lengths[i];
    return total;
}

TR_KERNEL void make_views(const char *bytes, const uint32_t *lengths, size_t count,
                          tr_str *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = tr_str_view(bytes, lengths[i]);
        bytes += lengths[i];
    }
}

TR_KERNEL bool is_all_ascii(const char *bytes, size_t length)
{
    uint8_t all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= (uint8_t)bytes[i];
    return all_bits < 0x80;
}

/* Treats chararrays as any that come from a file: broken UTF-8 is repaired, with a warning. */
static tr_status check_utf8(tr_task *task, tr_vec *strings)
{
    tr_slices text;
    const tr_vec *checked;
    TR_TRY(tr_slices_of_strings(task, strings, &text));
    TR_TRY(tr_parse_text(task, &text, strings->type, &checked));
    strings->strs = checked->strs;
    return TR_OK;
}

static tr_status read_plain(tr_block_reader *reader, tr_vec *strings)
{
    uint32_t *lengths;
    TR_TRY(tr_decode_codes(reader, strings->count, TR_MAX_STRING_BYTES + 1, &lengths));
    size_t total = add_lengths(lengths, strings->count);
    const char *bytes;
    TR_TRY(tr_get_bytes(reader, total, &bytes));
    make_views(bytes, lengths, strings->count, strings->strs);
    if (strings->type->kind != TR_CHARARRAY)
        return TR_OK;
    strings->is_ascii = is_all_ascii(bytes, total);
    if (strings->is_ascii || reader->scope == TR_BLOCK_PRIVATE)
        return TR_OK;
    return check_utf8(reader->task, strings);
}

tr_status tr_decode_strings(tr_block_reader *reader, tr_vec *strings)
{
    uint64_t entry_count;
    TR_TRY(tr_get_varint(reader, strings->count, &entry_count));
    if (entry_count == 0)
        return read_plain(reader, strings);
    tr_vec *entries = TR_NEED(tr_vec_new(reader->task, strings->type, (uint32_t)entry_count));
    uint32_t *codes;
    TR_TRY(read_plain(reader, entries));
    TR_TRY(tr_decode_codes(reader, strings->count, entries->count, &codes));
    const tr_str *from = entries->strs;
    tr_str *to = strings->strs;
    for (size_t i = 0, count = strings->count; i < count; i++)
        to[i] = from[codes[i]];
    strings->is_ascii = entries->is_ascii;
    return TR_OK;
}
