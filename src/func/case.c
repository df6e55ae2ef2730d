/* UPPER and LOWER, by Unicode's full mappings and for no language in particular. */
#include <stdlib.h>
#include <unicase.h>

#include "func/builder.h"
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

const tr_function tr_case_functions[] = {
    {"UPPER", "The text in upper case.", TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = upper},
    {"LOWER", "The text in lower case.", TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = lower},
    {0},
};
