/* Joining, cutting and searching strings. Positions count UTF-16 units. */
#include "data/cast.h"
#include "data/list.h"
#include "data/number_parse.h"
#include "func/builder.h"
#include "func/kernel.h"
#include "func/lanes.h"
#include "func/text.h"

TR_INLINE void copy_parts(const tr_vec *const *args, uint32_t width, uint32_t count, char *to)
{
    for (size_t row = 0; row < count; row++) {
#pragma GCC unroll 3
        for (size_t i = 0; i < width; i++) {
            const tr_str *part = &args[i]->strs[row];
            size_t length = part->length;
            tr_copy_padded(tr_str_bytes(part), length, to);
            to += length;
        }
    }
}

static tr_status concat(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    size_t *lengths = TR_SCRATCH_ZEROED(task, size_t, count);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const tr_str *parts = args[i]->strs;
        for (size_t row = 0; row < count; row++)
            lengths[row] += parts[row].length;
    }
    char *bytes;
    TR_TRY(tr_strings_reserve(task, lengths, count, &bytes));
    /* The usual widths get loops of their own. */
    if (call->argument_count == 2)
        copy_parts(args, 2, count, bytes);
    else if (call->argument_count == 3)
        copy_parts(args, 3, count, bytes);
    else
        copy_parts(args, call->argument_count, count, bytes);
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_strings_cut(bytes, lengths, result);
    return tr_result_finish(task, call, args, result, out);
}

static tr_status concat_rows(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *parts;
    TR_TRY(tr_list_open(task, args[0], &offsets, &parts));
    TR_TRY(tr_cast(task, parts, call->result.type, &parts));
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++)
            TR_TRY(tr_builder_add_str(&builder, &parts->strs[i]));
        result->strs[row] = tr_builder_take(&builder);
        if (parts->nulls && memchr(parts->nulls + offsets[row], 1, args[0]->spans[row].count))
            TR_TRY(tr_vec_set_null(task, result, row));
    }
    return tr_result_finish(task, call, args, result, out);
}

typedef enum sides { LEFT = 1, RIGHT = 2, BOTH = LEFT | RIGHT } sides;

/* Java's String.trim removes control characters too, but no space beyond ASCII. Pig's LTRIM and
 * RTRIM remove only spaces. */
TR_INLINE bool is_trimmed(sides which, char byte)
{
    return which == BOTH ? (unsigned char)byte <= ' ' : byte == ' ';
}

TR_INLINE tr_status trim_ends(sides which, tr_task *task, const tr_call *call,
                              const tr_vec *const *args, uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        const char *bytes = tr_str_bytes(str);
        size_t start = 0;
        size_t end = str->length;
        while (which & LEFT && start < end && is_trimmed(which, bytes[start]))
            start++;
        while (which & RIGHT && start < end && is_trimmed(which, bytes[end - 1]))
            end--;
        result->strs[row] = tr_str_slice(str, start, end);
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status trim(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                      const tr_vec **out)
{
    return trim_ends(BOTH, task, call, args, count, out);
}

static tr_status trim_left(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    return trim_ends(LEFT, task, call, args, count, out);
}

static tr_status trim_right(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    return trim_ends(RIGHT, task, call, args, count, out);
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

/* The same for ASCII, without a branch. False if some row's positions are out of range. */
TR_KERNEL bool cut_ascii(const tr_str *texts, const int32_t *starts, const int32_t *ends,
                         size_t count, tr_str *restrict out)
{
    bool is_sound = true;
    for (size_t row = 0; row < count; row++) {
        size_t end = tr_min((uint32_t)ends[row], texts[row].length);
        size_t start = tr_min((uint32_t)starts[row], end);
        is_sound &= (start == (uint32_t)starts[row]) & (ends[row] >= 0);
        out[row] = tr_str_slice(&texts[row], start, end);
    }
    return is_sound;
}

static tr_status substring(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    if (args[0]->is_ascii &&
        cut_ascii(args[0]->strs, args[1]->ints, args[2]->ints, count, result->strs))
        return tr_result_finish(task, call, args, result, out);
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

/* Whether a short text holds the byte is a toss-up, so no branch depends on it. */
TR_KERNEL void index_of_byte(const tr_vec *texts, char wanted, int32_t *restrict out)
{
    for (size_t row = 0, count = texts->count; row < count; row++) {
        const tr_str *str = &texts->strs[row];
        const char *bytes = tr_str_bytes(str);
        size_t offset = 0;
        uint32_t lane;
        do {
            tr_lanes found = tr_lanes_equal(tr_lanes_load(bytes + offset), wanted);
            lane = (uint32_t)__builtin_ctz(tr_lanes_mask(found) | 1U << TR_LANE_COUNT);
            offset += lane;
        } while ((lane / TR_LANE_COUNT & (offset < str->length)) != 0);
        out[row] = (int32_t)offset | -(int32_t)(offset >= str->length);
    }
}

static tr_status index_of(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    const tr_str *wanted = tr_call_literal(call, 1);
    bool is_from_start =
        call->argument_count == 2 || (call->constants[2] && count > 0 && args[2]->ints[0] == 0);
    if (args[0]->is_ascii && wanted && wanted->length == 1 && is_from_start) {
        index_of_byte(args[0], wanted->inlined[0], result->ints);
        return tr_result_finish(task, call, args, result, out);
    }
    for (uint32_t row = 0; row < count; row++) {
        int32_t from = call->argument_count > 2 ? args[2]->ints[row] : 0;
        result->ints[row] = index_in_row(args[0], row, &args[1]->strs[row], from);
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status last_index_of(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        size_t offset = tr_str_find_last(str, &args[1]->strs[row]);
        if (offset != TR_NOT_FOUND && !args[0]->is_ascii)
            offset = tr_utf8_count_units(tr_str_bytes(str), offset);
        result->ints[row] = offset == TR_NOT_FOUND ? -1 : (int32_t)offset;
    }
    return tr_result_finish(task, call, args, result, out);
}

/* Piggybank's Stuff dies unless the start lies within the text. A null insertion is an empty one.
 */
static tr_status stuff_row(tr_builder *builder, const tr_vec *const *args, uint32_t row,
                           tr_vec *result)
{
    const tr_str *str = &args[0]->strs[row];
    int32_t from = tr_double_to_int(args[1]->doubles[row]);
    int32_t length = tr_double_to_int(args[2]->doubles[row]);
    tr_utf8_place start = locate(args[0], row, (size_t)from);
    if (from < 0 || length < 0 || start.offset - start.splits_pair >= str->length)
        return tr_result_refuse(builder->task, result, row, str);
    tr_utf8_place end = locate(args[0], row, (size_t)from + (size_t)length);
    end.offset = tr_min(end.offset, str->length);
    TR_TRY(tr_builder_add(builder, tr_str_bytes(str), start.offset - (start.splits_pair ? 4 : 0)));
    TR_TRY(tr_builder_add_literal(builder, start.splits_pair ? "?" : ""));
    TR_TRY(tr_builder_add_str(builder, &args[3]->strs[row]));
    TR_TRY(tr_builder_add_literal(builder, end.splits_pair ? "?" : ""));
    TR_TRY(tr_builder_add(builder, tr_str_bytes(str) + end.offset, str->length - end.offset));
    result->strs[row] = tr_builder_take(builder);
    return TR_OK;
}

static tr_status stuff(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    tr_call strict = *call;
    strict.argument_count = 3;
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        if (!tr_any_argument_is_null(&strict, args, row))
            TR_TRY(stuff_row(&builder, args, row, result));
    }
    TR_TRY(tr_result_finish(task, &strict, args, result, out));
    result->is_ascii &= args[3]->is_ascii;
    return TR_OK;
}

static tr_status reverse(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        const char *bytes = tr_str_bytes(str);
        TR_TRY(tr_builder_reserve(&builder, str->length));
        for (size_t at = 0, step; at < str->length; at += step) {
            step = tr_utf8_char_bytes(bytes[at]);
            for (size_t i = 0; i < step; i++)
                builder.bytes[str->length - at - step + i] = bytes[at + i];
        }
        builder.length = str->length;
        result->strs[row] = tr_builder_take(&builder);
    }
    return tr_result_finish(task, call, args, result, out);
}

/* FNV-1 with piggybank's own start, over signed bytes. */
static tr_status hash_fnv(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    enum { START = 33554467, PRIME = 0x01000193 };
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *str = &args[0]->strs[row];
        const int8_t *bytes = (const int8_t *)tr_str_bytes(str);
        uint32_t hash = START;
        for (size_t at = 0; at < str->length; at++)
            hash = hash * PRIME ^ (uint32_t)bytes[at];
        uint32_t magnitude = (int32_t)hash < 0 ? -hash : hash;
        int32_t modulus = call->argument_count > 1 ? args[1]->ints[row] : 0;
        result->longs[row] = modulus > 0 ? magnitude % (uint32_t)modulus : magnitude;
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
    {"CONCAT" TR_OF_ROW, concat_help, TR_TAKES(TR_ROW), .result = TR_BYTEARRAY,
     .evaluate = concat_rows},
    {"LTRIM", "The text without spaces at its start.", TR_TAKES(TR_CHARARRAY),
     .result = TR_CHARARRAY, .evaluate = trim_left},
    {"RTRIM", "The text without spaces at its end.", TR_TAKES(TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = trim_right},
    {"LAST_INDEX_OF", "Where the second text last occurs in the first, or -1.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_INT, .evaluate = last_index_of},
    {TR_EVALUATION "string.Stuff",
     "Of (text, start, length, insertion): the text with that range replaced.",
     TR_TAKES(TR_CHARARRAY, TR_DOUBLE, TR_DOUBLE, TR_CHARARRAY), .result = TR_CHARARRAY,
     .evaluate = stuff},
    {TR_EVALUATION "string.Reverse", "The characters in reverse order.", TR_TAKES(TR_CHARARRAY),
     .result = TR_CHARARRAY, .evaluate = reverse},
    {TR_EVALUATION "string.HashFNV", "A 32-bit FNV hash that is not negative.",
     TR_TAKES(TR_CHARARRAY), .result = TR_LONG, .evaluate = hash_fnv},
    {TR_EVALUATION "string.HashFNV", "The same, modulo a positive number.",
     TR_TAKES(TR_CHARARRAY, TR_INT), .result = TR_LONG, .evaluate = hash_fnv},
    {0},
};
