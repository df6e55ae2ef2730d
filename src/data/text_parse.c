#include "data/text_parse.h"

#include <strings.h>
#include <unistr.h>

#include "data/big_number.h"
#include "data/datetime.h"
#include "data/nested_parse.h"
#include "data/number_parse.h"
#include "data/pack.h"

tr_status tr_slices_new(tr_task *task, uint32_t count, tr_slices *out)
{
    *out = (tr_slices){.count = count};
    out->starts = TR_SCRATCH(task, const char *, count);
    out->lengths = TR_SCRATCH(task, uint32_t, count);
    return TR_OK;
}

tr_status tr_slices_of_strings(tr_task *task, const tr_vec *strings, tr_slices *out)
{
    TR_TRY(tr_slices_new(task, strings->count, out));
    for (uint32_t row = 0; row < strings->count; row++) {
        out->starts[row] = tr_str_bytes(&strings->strs[row]);
        out->lengths[row] = strings->strs[row].length;
    }
    out->nulls = strings->nulls;
    out->is_ascii = strings->is_ascii;
    out->is_chararray = strings->type->kind == TR_CHARARRAY;
    return TR_OK;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static tr_status parse_booleans(tr_task *task, const tr_slices *text, tr_vec *booleans)
{
    for (uint32_t row = 0; row < text->count; row++) {
        const char *start = text->starts[row];
        uint32_t length = text->lengths[row];
        booleans->booleans[row] = is_word(start, length, "true");
        if (booleans->booleans[row] || is_word(start, length, "false"))
            continue;
        if (length > 0)
            tr_task_warn(task, TR_WARN_NOT_A_BOOLEAN, start, length);
        TR_TRY(tr_vec_set_null(task, booleans, row));
    }
    return TR_OK;
}

static tr_status parse_big_numbers(tr_task *task, const tr_slices *text, tr_vec *numbers)
{
    for (uint32_t row = 0; row < text->count; row++)
        TR_TRY(tr_big_set_text(task, text->starts[row], text->lengths[row], numbers, row));
    return TR_OK;
}

/* Returns whether any string is empty. */
TR_KERNEL bool make_views(const tr_slices *text, tr_str *restrict views)
{
    const char *const *starts = text->starts;
    const uint32_t *lengths = text->lengths;
    uint32_t shortest = UINT32_MAX;
    for (uint32_t row = 0, count = text->count; row < count; row++) {
        views[row] = tr_str_view(starts[row], lengths[row]);
        shortest = lengths[row] < shortest ? lengths[row] : shortest;
    }
    return shortest == 0;
}

static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;
    size_t done = 0;
    for (; done + 8 < length; done += 8)
        bits |= tr_load_word(text + done);
    if (done < length)
        bits |= tr_load_word(text + done) << (64 - 8 * (length - done));
    return (bits & tr_repeat_byte(0x80)) == 0;
}

/* Puts U+FFFD for each broken sequence, as Java's decoder does. */
static tr_status repair_utf8(tr_task *task, const char *text, size_t length, tr_str *out)
{
    enum { MOST_GROWTH = 3, LONGEST_CHARACTER = 4 };
    tr_task_warn(task, TR_WARN_INVALID_UTF8, text, length);
    uint8_t *repaired = TR_SCRATCH(task, uint8_t, (MOST_GROWTH * length));
    size_t used = 0;
    for (size_t done = 0; done < length;) {
        ucs4_t character;
        done += (size_t)u8_mbtouc(&character, (const uint8_t *)text + done, length - done);
        used += (size_t)u8_uctomb(repaired + used, character, LONGEST_CHARACTER);
    }
    TR_TRY(tr_vec_check_string(task, used));
    *out = tr_str_view((const char *)repaired, (uint32_t)used);
    return TR_OK;
}

static tr_status check_utf8(tr_task *task, const tr_slices *text, tr_vec *strings)
{
    strings->is_ascii = true;
    for (uint32_t row = 0; row < text->count; row++) {
        const char *start = text->starts[row];
        uint32_t length = text->lengths[row];
        if (is_ascii(start, length))
            continue;
        strings->is_ascii = false;
        if (u8_check((const uint8_t *)start, length))
            TR_TRY(repair_utf8(task, start, length, &strings->strs[row]));
    }
    return TR_OK;
}

static tr_status parse_strings(tr_task *task, const tr_slices *text, tr_vec *strings)
{
    bool has_empty = make_views(text, strings->strs);
    strings->is_ascii = text->is_ascii;
    if (strings->type->kind == TR_CHARARRAY && !text->is_ascii)
        TR_TRY(check_utf8(task, text, strings));
    if (!has_empty || !text->empty_is_null)
        return tr_vec_add_nulls(task, strings, text->nulls);
    strings->nulls = TR_SCRATCH(task, uint8_t, text->count);
    for (uint32_t row = 0; row < text->count; row++)
        strings->nulls[row] = text->lengths[row] == 0;
    return TR_OK;
}

tr_status tr_parse_text(tr_task *task, const tr_slices *text, const tr_type *type,
                        const tr_vec **out)
{
    if (tr_kind_is_nested(type->kind))
        return tr_parse_nested(task, text, type, out);
    if (type->kind == TR_DYNAMIC) {
        TR_TRY(tr_parse_text(task, text, tr_type_of(TR_BYTEARRAY), out));
        return tr_pack(task, *out, out);
    }
    tr_vec *values = TR_NEED(tr_vec_new(task, type, text->count));
    *out = values;
    if (type->kind == TR_BOOLEAN)
        return parse_booleans(task, text, values);
    if (tr_kind_is_number(type->kind))
        return tr_parse_numbers(task, text, values);
    if (tr_kind_is_big(type->kind))
        return parse_big_numbers(task, text, values);
    if (type->kind == TR_DATETIME)
        return tr_parse_datetimes(task, text, values);
    return parse_strings(task, text, values);
}
