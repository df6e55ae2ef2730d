/* Joining, cutting and searching strings. Positions count UTF-16 units. */
#include "func/builder.h"
#include "func/kernel.h"
#include "func/text.h"

static tr_status concat(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = 0; i < call->argument_count; i++)
            TR_TRY(tr_builder_add_str(&builder, &args[i]->strs[row]));
        result->strs[row] = tr_builder_take(&builder);
    }
    return tr_result_finish(task, call, args, result, out);
}

/* Java's String.trim removes control characters too, but no space beyond ASCII. */
static tr_status trim(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                      const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        const unsigned char *bytes = (const unsigned char *)tr_str_bytes(str);
        size_t start = 0;
        size_t end = str->length;
        while (start < end && bytes[start] <= ' ')
            start++;
        while (start < end && bytes[end - 1] <= ' ')
            end--;
        result->strs[row] = tr_str_slice(str, start, end);
    }
    return tr_result_finish(task, call, args, result, out);
}

TR_INLINE tr_utf8_place locate(const tr_vec *texts, uint32_t row, size_t units)
{
    const tr_str *str = &texts->strs[row];
    if (texts->is_ascii)
        return (tr_utf8_place){units <= str->length ? units : TR_NOT_FOUND, false};
    return tr_utf8_locate(tr_str_bytes(str), str->length, units);
}

/* Half of a surrogate pair has no UTF-8 form. It becomes the '?' that Pig would print for it. */
static tr_status cut_through_pair(tr_builder *builder, const tr_str *str, tr_utf8_place start,
                                  tr_utf8_place end, tr_str *out)
{
    size_t whole_end = end.splits_pair ? end.offset - 4 : end.offset;
    TR_TRY(tr_builder_add_literal(builder, start.splits_pair ? "?" : ""));
    TR_TRY(tr_builder_add(builder, tr_str_bytes(str) + start.offset, whole_end - start.offset));
    TR_TRY(tr_builder_add_literal(builder, end.splits_pair ? "?" : ""));
    *out = tr_builder_take(builder);
    return TR_OK;
}

/* Pig's SUBSTRING forgives an end that is too far, but no other position out of range. */
TR_INLINE tr_status cut_row(tr_builder *builder, const tr_vec *texts, uint32_t row, int32_t from,
                            int32_t to, tr_vec *result)
{
    const tr_str *str = &texts->strs[row];
    tr_utf8_place start = locate(texts, row, (size_t)from);
    if (from < 0 || to < from || start.offset == TR_NOT_FOUND)
        return tr_result_refuse(builder->task, result, row, str);
    tr_utf8_place end = locate(texts, row, (size_t)to);
    end.offset = tr_min(end.offset, str->length);
    if ((start.splits_pair || end.splits_pair) && from < to)
        return cut_through_pair(builder, str, start, end, &result->strs[row]);
    result->strs[row] = tr_str_slice(str, start.offset, end.offset);
    return TR_OK;
}

static tr_status substring(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    bool has_nulls = args[0]->nulls || args[1]->nulls || args[2]->nulls;
    for (uint32_t row = 0; row < count; row++) {
        if (!has_nulls || !tr_any_argument_is_null(call, args, row))
            TR_TRY(cut_row(&builder, args[0], row, args[1]->ints[row], args[2]->ints[row], result));
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status starts_with(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->booleans[row] = tr_str_starts_with(&args[0]->strs[row], &args[1]->strs[row]);
    return tr_result_finish(task, call, args, result, out);
}

static tr_status ends_with(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->booleans[row] = tr_str_ends_with(&args[0]->strs[row], &args[1]->strs[row]);
    return tr_result_finish(task, call, args, result, out);
}

/* As in Java's String.indexOf, a start outside the text moves to its nearest end. */
static int32_t index_in_row(const tr_vec *texts, uint32_t row, const tr_str *wanted, int32_t from)
{
    const tr_str *str = &texts->strs[row];
    tr_utf8_place start = locate(texts, row, from < 0 ? 0 : (size_t)from);
    size_t offset = tr_str_find(str, wanted, tr_min(start.offset, str->length));
    if (offset == TR_NOT_FOUND)
        return -1;
    if (start.splits_pair && wanted->length == 0)
        return from;
    return (int32_t)(texts->is_ascii ? offset : tr_utf8_count_units(tr_str_bytes(str), offset));
}

static tr_status index_of(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        int32_t from = call->argument_count > 2 ? args[2]->ints[row] : 0;
        result->ints[row] = index_in_row(args[0], row, &args[1]->strs[row], from);
    }
    return tr_result_finish(task, call, args, result, out);
}

static const char concat_help[] = "The arguments joined end to end; null if any is null.";

const tr_function tr_string_functions[] = {
    {"CONCAT", concat_help, TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .is_variadic = true,
     .result = TR_CHARARRAY, .evaluate = concat},
    {"CONCAT", concat_help, TR_TAKES(TR_BYTEARRAY, TR_BYTEARRAY), .is_variadic = true,
     .result = TR_BYTEARRAY, .evaluate = concat},
    {"TRIM", "The text without spaces and control characters at its ends.", TR_TAKES(TR_CHARARRAY),
     .result = TR_CHARARRAY, .evaluate = trim},
    {"SUBSTRING", "The text from one position up to another, counted from 0.",
     TR_TAKES(TR_CHARARRAY, TR_INT, TR_INT), .result = TR_CHARARRAY, .evaluate = substring},
    {"STARTSWITH", "Whether the first text starts with the second.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_BOOLEAN, .evaluate = starts_with},
    {"ENDSWITH", "Whether the first text ends with the second.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_BOOLEAN, .evaluate = ends_with},
    {"INDEXOF", "Where the second text first occurs in the first, or -1.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_INT, .evaluate = index_of},
    {"INDEXOF", "Where the second text next occurs in the first from a position on, or -1.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY, TR_INT), .result = TR_INT, .evaluate = index_of},
    {0},
};
