/* Upper and lower case, for no language in particular. UPPER and LOWER use Unicode's full mappings;
 * the others map one character to one, as Java's Character does. */
#include "func/case.h"

#include <stdlib.h>
#include <unicase.h>
#include <unistr.h>

#include "func/kernel.h"
#include "func/lanes.h"
#include "func/text.h"

/* No character's other case takes more than three times its bytes. */
enum { MOST_GROWTH = 3 };

TR_INLINE tr_lanes change_lanes(bool to_upper, tr_lanes bytes)
{
    signed char first = to_upper ? 'a' : 'A';
    signed char last = to_upper ? 'z' : 'Z';
    return bytes ^ ((tr_lanes)((bytes >= first) & (bytes <= last)) & ('a' - 'A'));
}

TR_INLINE tr_status change_ascii(bool to_upper, tr_builder *builder, const tr_str *str, tr_str *out)
{
    /* A short string changes within its view: no length up to 12 is the code of a letter. */
    if (tr_str_is_inline(str)) {
        tr_lanes changed = change_lanes(to_upper, tr_lanes_load((const char *)str));
        memcpy(out, &changed, sizeof changed);
        return TR_OK;
    }
    TR_TRY(tr_builder_reserve(builder, str->length));
    for (size_t at = 0; at < str->length; at += TR_LANE_COUNT) {
        tr_lanes changed = change_lanes(to_upper, tr_lanes_load(str->pointer + at));
        memcpy(builder->bytes + at, &changed, sizeof changed);
    }
    builder->length = str->length;
    *out = tr_builder_take(builder);
    return TR_OK;
}

static tr_status change_unicode(bool to_upper, tr_builder *builder, const tr_str *str, tr_str *out)
{
    /* The library asks for a few bytes more than it uses. */
    size_t length = MOST_GROWTH * ((size_t)str->length + 2);
    TR_TRY(tr_builder_reserve(builder, length));
    const uint8_t *from = (const uint8_t *)tr_str_bytes(str);
    uint8_t *to = (uint8_t *)builder->bytes;
    uint8_t *changed = to_upper ? u8_toupper(from, str->length, NULL, NULL, to, &length)
                                : u8_tolower(from, str->length, NULL, NULL, to, &length);
    if (changed != to) {
        free(changed);
        return TR_NO_MEMORY;
    }
    builder->length = length;
    *out = tr_builder_take(builder);
    return TR_OK;
}

tr_status tr_str_to_upper(tr_builder *builder, const tr_str *str, tr_str *out)
{
    if (tr_utf8_is_ascii(tr_str_bytes(str), str->length))
        return change_ascii(true, builder, str, out);
    return change_unicode(true, builder, str, out);
}

TR_INLINE tr_status change_case(bool to_upper, tr_task *task, const tr_call *call,
                                const tr_vec *const *args, uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        if (args[0]->is_ascii || tr_utf8_is_ascii(tr_str_bytes(str), str->length))
            TR_TRY(change_ascii(to_upper, &builder, str, &result->strs[row]));
        else
            TR_TRY(change_unicode(to_upper, &builder, str, &result->strs[row]));
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status upper(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    return change_case(true, task, call, args, count, out);
}

static tr_status lower(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    return change_case(false, task, call, args, count, out);
}

/* Reads the character at `*offset`, and moves past it. */
TR_INLINE ucs4_t take_character(const tr_str *str, size_t *offset)
{
    ucs4_t character;
    const uint8_t *at = (const uint8_t *)tr_str_bytes(str) + *offset;
    *offset += (size_t)u8_mbtouc_unsafe(&character, at, str->length - *offset);
    return character;
}

/* Pig changes the first UTF-16 unit, and so no character beyond U+FFFF. */
TR_INLINE tr_status change_first(bool to_upper, tr_task *task, const tr_call *call,
                                 const tr_vec *const *args, uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        size_t offset = 0;
        ucs4_t first = str->length ? take_character(str, &offset) : 0;
        ucs4_t changed = to_upper ? uc_toupper(first) : uc_tolower(first);
        result->strs[row] = *str;
        if (changed == first || first > UINT16_MAX)
            continue;
        TR_TRY(tr_builder_reserve(&builder, sizeof changed));
        builder.length = (size_t)u8_uctomb((uint8_t *)builder.bytes, changed, sizeof changed);
        TR_TRY(tr_builder_add(&builder, tr_str_bytes(str) + offset, str->length - offset));
        result->strs[row] = tr_builder_take(&builder);
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status upper_first(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    return change_first(true, task, call, args, count, out);
}

static tr_status lower_first(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    return change_first(false, task, call, args, count, out);
}

static bool ascii_equals_folded(const tr_str *a, const tr_str *b)
{
    if (a->length != b->length)
        return false;
    for (size_t at = 0; at < a->length; at += TR_LANE_COUNT) {
        tr_lanes x = change_lanes(true, tr_lanes_load(tr_str_bytes(a) + at));
        tr_lanes y = change_lanes(true, tr_lanes_load(tr_str_bytes(b) + at));
        if (tr_lanes_mask_first((tr_lanes)(x != y), a->length - at))
            return false;
    }
    return true;
}

static bool equals_folded(const tr_str *a, const tr_str *b)
{
    size_t i = 0;
    size_t j = 0;
    while (i < a->length && j < b->length) {
        ucs4_t x = take_character(a, &i);
        ucs4_t y = take_character(b, &j);
        if (x != y && uc_tolower(uc_toupper(x)) != uc_tolower(uc_toupper(y)))
            return false;
    }
    return i == a->length && j == b->length;
}

static tr_status equals_ignoring_case(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                      uint32_t count, const tr_vec **out)
{
    const tr_vec *texts[2];
    for (size_t i = 0; i < 2; i++) {
        tr_warn_of_nulls(task, args[i]);
        TR_TRY(tr_text_of(task, args[i], &texts[i]));
    }
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    bool is_ascii = texts[0]->is_ascii && texts[1]->is_ascii;
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *a = &texts[0]->strs[row];
        const tr_str *b = &texts[1]->strs[row];
        result->booleans[row] = is_ascii ? ascii_equals_folded(a, b) : equals_folded(a, b);
    }
    return tr_result_finish(task, call, args, result, out);
}

const tr_function tr_case_functions[] = {
    {"UPPER", "The text in upper case.", TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = upper},
    {"LOWER", "The text in lower case.", TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = lower},
    {"UCFIRST", "The text with its first character in upper case.", TR_TAKES(TR_CHARARRAY),
     .result = TR_CHARARRAY, .evaluate = upper_first},
    {"LCFIRST", "The text with its first character in lower case.", TR_TAKES(TR_CHARARRAY),
     .result = TR_CHARARRAY, .evaluate = lower_first},
    {"EqualsIgnoreCase", "Whether two values have the same text, apart from case.",
     TR_TAKES(TR_DYNAMIC, TR_DYNAMIC), .result = TR_BOOLEAN, .evaluate = equals_ignoring_case},
    {0},
};
