/* STRSPLIT and STRSPLITTOBAG, which are Java's String.split. A positive limit is the most fields; a
 * limit of zero drops empty fields at the end; a negative one keeps all. */
#include "func/kernel.h"
#include "func/lanes.h"
#include "func/regex_call.h"
#include "func/row_builder.h"
#include "func/text.h"

typedef struct splitting {
    const tr_vec *const *args;
    const int32_t *limits; /* NULL for zero */
    tr_row_builder builder;
} splitting;

static tr_status split_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    splitting *s = context;
    if (!matcher)
        return tr_result_refuse(task, s->builder.rows, row, &s->args[1]->strs[row]);
    const tr_str *text = &s->args[0]->strs[row];
    int32_t limit = s->limits ? s->limits[row] : 0;

    size_t start = 0;
    while (limit <= 0 || s->builder.rows->spans[row].count + 1 < (uint32_t)limit) {
        bool found;
        TR_TRY(tr_matcher_next(task, matcher, &found));
        if (!found)
            break;
        tr_group match = tr_matcher_group(matcher, 0);
        /* An empty match at the very start makes no empty first field. */
        if (match.end == 0)
            continue;
        tr_str field = tr_str_slice(text, start, match.start);
        TR_TRY(tr_row_builder_add(task, &s->builder, row, &field));
        start = match.end;
    }
    tr_str rest = tr_str_slice(text, start, text->length);
    TR_TRY(tr_row_builder_add(task, &s->builder, row, &rest));
    /* A text that was not split stays, even if it is empty. */
    if (limit == 0 && start > 0)
        tr_row_builder_trim(&s->builder, row);
    return TR_OK;
}

static const tr_str white_space = {.length = 2, .inlined = "\\s"};

/* The usual cases need no matcher: one byte, and with `at_white_space` the others of `\s` too. */
TR_INLINE tr_status split_at_byte(bool at_white_space, tr_task *task, splitting *s, char separator,
                                  uint32_t row)
{
    tr_vec *fields = s->builder.fields;
    const char *bytes = tr_str_bytes(&s->args[0]->strs[row]);
    uint32_t length = s->args[0]->strs[row].length;
    int32_t limit = s->limits ? s->limits[row] : 0;
    size_t first = fields->count;
    size_t last = limit > 0 ? first + (size_t)limit - 1 : SIZE_MAX;
    size_t next = first;
    uint32_t start = 0;
    uint32_t at = 0;
    do {
        if (TR_UNLIKELY(next + TR_LANE_COUNT >= s->builder.capacity)) {
            fields->count = (uint32_t)next;
            TR_TRY(tr_row_builder_grow(task, &s->builder, TR_LANE_COUNT + 1));
        }
        tr_str *strs = fields->strs;
        tr_lanes lanes = tr_lanes_load(bytes + at);
        tr_lanes found = tr_lanes_equal(lanes, separator);
        if (at_white_space)
            found |= (tr_lanes)((lanes >= '\t') & (lanes <= '\r'));
        for (uint32_t mask = tr_lanes_mask_first(found, length - at); mask && next < last;
             mask &= mask - 1) {
            uint32_t end = at + (uint32_t)__builtin_ctz(mask);
            strs[next++] = tr_str_view(bytes + start, end - start);
            start = end + 1;
        }
        at += TR_LANE_COUNT;
    } while (at < length);
    fields->strs[next++] = tr_str_view(bytes + start, length - start);
    fields->count = (uint32_t)next;
    s->builder.rows->spans[row] = (tr_span){(uint32_t)first, (uint32_t)(next - first)};
    if (TR_UNLIKELY(start == length) && limit == 0 && start > 0)
        tr_row_builder_trim(&s->builder, row);
    return TR_OK;
}

static const tr_str *literal_pattern(const tr_call *call)
{
    return call->argument_count > 1 ? tr_call_literal(call, 1) : &white_space;
}

static tr_status split(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    splitting s = {.args = args};
    if (call->argument_count > 2) {
        tr_warn_of_nulls(task, args[2]);
        s.limits = args[2]->ints;
    }
    TR_TRY(tr_row_builder_init(task, args[0], &s.builder));
    const tr_str *separator = tr_regex_call_plain_text(call);
    if (separator && separator->length == 1) {
        for (uint32_t row = 0; row < count; row++)
            TR_TRY(split_at_byte(false, task, &s, separator->inlined[0], row));
    } else if (literal_pattern(call) && tr_str_equal(&white_space, literal_pattern(call))) {
        for (uint32_t row = 0; row < count; row++)
            TR_TRY(split_at_byte(true, task, &s, ' ', row));
    } else {
        TR_TRY(tr_regex_call_run(task, call, args, count, split_row, &s));
    }
    tr_row_builder_finish(&s.builder);
    if (call->result.type->kind == TR_BAG)
        TR_TRY(tr_rows_to_bags(task, call->result.type, s.builder.rows));
    return tr_result_finish(task, call, args, s.builder.rows, out);
}

static tr_status bind_split(tr_task *task, tr_pool *pool, tr_call *call)
{
    tr_regex_call settings = {.forgives_malformed = true};
    call->result.type = call->function->result == TR_BAG ? tr_type_chararray_bag(pool, NULL)
                                                         : tr_type_chararray_row();
    call->hides_schema = true;
    return tr_regex_call_bind(task, pool, settings, literal_pattern(call), call);
}

#define ENTRY(name, kind, help, ...) \
    {name, help, TR_TAKES(__VA_ARGS__), .result = (kind), .bind = bind_split, .evaluate = split}

const tr_function tr_split_functions[] = {
    ENTRY("STRSPLIT", TR_ROW, "A tuple of the parts between white space characters.", TR_CHARARRAY),
    ENTRY("STRSPLIT", TR_ROW, "A tuple of the parts between the matches of a pattern.",
          TR_CHARARRAY, TR_CHARARRAY),
    ENTRY("STRSPLIT", TR_ROW,
          "A tuple of the parts between the matches of a pattern, up to a limit.", TR_CHARARRAY,
          TR_CHARARRAY, TR_INT),
    ENTRY("STRSPLITTOBAG", TR_BAG, "A bag of the parts between white space characters.",
          TR_CHARARRAY),
    ENTRY("STRSPLITTOBAG", TR_BAG, "A bag of the parts between the matches of a pattern.",
          TR_CHARARRAY, TR_CHARARRAY),
    ENTRY("STRSPLITTOBAG", TR_BAG,
          "A bag of the parts between the matches of a pattern, up to a limit.", TR_CHARARRAY,
          TR_CHARARRAY, TR_INT),
    {0},
};
