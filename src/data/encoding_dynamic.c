/* Dynamic values in a portable block: a tag for each, then a typed vector for each tag in use.
 * That is as compact as typed data, names the zones, and lets no malformed packed value in. */
#include "data/encoding_parts.h"
#include "data/pack.h"

/* As in packed values: null, then 1 plus the kind. */
enum { TAG_COUNT = TR_BAG + 2 };

static const tr_type *type_of_tag(uint32_t tag)
{
    return tr_type_of((tr_kind)(tag - 1));
}

/* For each tag, the rows that have it. */
static tr_status group_by_tag(tr_task *task, const uint32_t *tags, uint32_t count,
                              tr_sel out[TAG_COUNT])
{
    uint32_t tags_seen = 0;
    for (uint32_t row = 0; row < count; row++)
        tags_seen |= 1U << tags[row];
    uint8_t *has_tag = TR_SCRATCH(task, uint8_t, count);
    for (uint32_t tag = 0; tag < TAG_COUNT; tag++) {
        out[tag] = tr_sel_all(0);
        if (!(tags_seen & 1U << tag))
            continue;
        for (uint32_t row = 0; row < count; row++)
            has_tag[row] = tags[row] == tag;
        TR_TRY(tr_sel_where(task, has_tag, count, true, &out[tag]));
    }
    return TR_OK;
}

tr_status tr_encode_dynamic(tr_block_writer *writer, const tr_vec *dynamic)
{
    if (writer->scope == TR_BLOCK_PRIVATE)
        return tr_encode_strings(writer, dynamic);
    tr_task *task = writer->task;
    uint32_t *tags = TR_SCRATCH(task, uint32_t, dynamic->count);
    for (uint32_t row = 0; row < dynamic->count; row++)
        tags[row] = (uint8_t)dynamic->strs[row].inlined[0];
    TR_TRY(tr_encode_integers(writer, sizeof *tags, tags, dynamic->count));
    tr_sel *places = TR_SCRATCH(task, tr_sel, TAG_COUNT);
    TR_TRY(group_by_tag(task, tags, dynamic->count, places));
    for (uint32_t tag = TR_PACKED_NULL + 1; tag < TAG_COUNT; tag++) {
        if (places[tag].count == 0)
            continue;
        const tr_vec *values;
        TR_TRY(tr_vec_take(task, dynamic, places[tag], &values));
        TR_TRY(tr_unpack(task, values, type_of_tag(tag), &values));
        TR_TRY(tr_encode_vec(writer, values));
    }
    return TR_OK;
}

tr_status tr_decode_dynamic(tr_block_reader *reader, tr_vec *dynamic)
{
    if (reader->scope == TR_BLOCK_PRIVATE)
        return tr_decode_strings(reader, dynamic);
    tr_task *task = reader->task;
    uint32_t *tags;
    TR_TRY(tr_decode_codes(reader, dynamic->count, TAG_COUNT, &tags));
    tr_sel *places = TR_SCRATCH(task, tr_sel, TAG_COUNT);
    TR_TRY(group_by_tag(task, tags, dynamic->count, places));
    const tr_vec **parts = TR_SCRATCH(task, const tr_vec *, TAG_COUNT);
    uint32_t part_count = 0;
    for (uint32_t tag = TR_PACKED_NULL + 1; tag < TAG_COUNT; tag++) {
        if (places[tag].count == 0)
            continue;
        const tr_vec *values;
        TR_TRY(tr_decode_vec(reader, type_of_tag(tag), places[tag].count, &values));
        TR_TRY(tr_pack(task, values, &parts[part_count]));
        places[part_count++] = places[tag];
    }
    const tr_vec *merged;
    TR_TRY(tr_vec_merge(task, dynamic->type, dynamic->count, parts, places, part_count, &merged));
    *dynamic = *merged;
    return TR_OK;
}
